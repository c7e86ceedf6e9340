"""Keeps the modules of earlier releases importable under the names that they had."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "experiment.job": "runtime.job",
    "experiment.checks": "study.checks",
    "experiment.config": "config.schema",
    "experiment.downloads": "study.downloads",
    "experiment.launch": "runtime.launch",
    "experiment.layout": "study.layout",
    "experiment.loading": "config.loading",
    "experiment.notices": "runtime.notices",
    "experiment.packaged": "config.packaged",
    "experiment.plan": "study.plan",
    "experiment.records": "runtime.records",
    "experiment.sets": "study.sets",
    "experiment.study": "study.planning",
    "experiment.system_checks": "study.system_checks",
    "experiment.systems": "study.systems",
    "experiment.yaml_text": "config.yaml_text",
    "report.doubts": "analysis.warnings",
    "report.findings": "analysis.findings",
    "report.ranking": "analysis.ranking",
    "report.results": "analysis.results",
    "restoring.context": "restoring.models.context",
    "restoring.features": "restoring.models.features",
    "restoring.recasing": "restoring.models.trigram",
    "sources.spreading": "sources.parallel",
    "text.decoding": "io.decoding",
    "text.files": "io.files",
    "text.lines": "io.lines",
    "text.owned": "io.owned",
    "text.progress": "io.progress",
    "text.stored": "io.stored",
    "text.tsv": "io.tsv",
}
"""The present name of each module that has moved, within the package."""

_REMOVED_FOLDERS = {"experiment"}


class MovedModules:
    """A finder and loader that answers an import of an old name with the module of the new one.

    It does without the base classes in importlib.abc, whose import would slow every job's start.
    """

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        package, _dot, inner = name.partition(".")
        if package != "casemt":
            return None
        if inner in _REMOVED_FOLDERS:
            return ModuleSpec(name, None, is_package=True)
        return ModuleSpec(name, self) if inner in MOVED else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        new_name = MOVED[module.__name__.removeprefix("casemt.")]
        sys.modules[module.__name__] = importlib.import_module(f"casemt.{new_name}")
