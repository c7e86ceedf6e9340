"""Imports run one way through the package's folders."""

import ast
import importlib

import pytest
from casemt.moved import MOVED
from support import ROOT

PACKAGE = ROOT / "scripts" / "casemt"
LAYERS = [
    {"errors", "settings", "moved", "__version__"},
    {"io", "text"},
    {"subwords", "compat"},
    {"casing", "machine", "formats", "synthetic", "corpus", "metrics"},
    {"marian", "restoring", "sources", "filtering"},
    {"methods"},
    {"engines"},
    {"config", "probing", "tuning"},
    {"study"},
    {"analysis", "estimate"},
    {"report", "runtime"},
    {"steps", "api", "rehearsal"},
    {"__init__"},
    {"cli"},
    {"__main__"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_folder_imports_only_from_those_below_it():
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for module in imports(path):
            top, other, *_ = [*module.split("."), "__init__"]
            assert top != "snakemake" or path == PACKAGE / "runtime/graph.py", path
            if top == "casemt" and other != own:
                assert HEIGHT[other] < HEIGHT[own], f"{path} imports {module}"


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_a_module_that_has_moved_is_still_found_under_its_old_name(old, new):
    assert importlib.import_module(f"casemt.{old}") is importlib.import_module(f"casemt.{new}")


def test_the_snakefile_is_found_as_the_first_releases_documented():
    from casemt.experiment.packaged import SNAKEFILE

    assert SNAKEFILE == ROOT / "Snakefile"
