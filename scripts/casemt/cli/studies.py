"""The commands that work on a study."""

import importlib
import json
import logging
import os
import sys
from argparse import Namespace
from pathlib import Path

from casemt.config.loading import read_yaml
from casemt.config.packaged import DEMO, PRESETS, SNAKEFILE
from casemt.errors import CasemtError, suggest
from casemt.io.files import cache_home, require_writable, write_text
from casemt.io.layout import PUBLISHED, SCORES, WORKFLOW
from casemt.study.plan import Plan
from casemt.study.planning import plan_study

logger = logging.getLogger(__name__)

_TARGETS = ("data", "screen", "check", "tables", "report")
_CLONES_CONFIG, _CLONES_RULES = Path("config/config.yaml"), Path("rules/internals.smk")
_PROFILES = ("gpu", "slurm")
_PROFILE_FLAGS = ("--profile", "--workflow-profile")


def _presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(PRESETS.glob("*.yaml")) if path != DEMO} | {
        "demo": DEMO
    }


def _config_file(name: str | None) -> Path:
    presets = _presets()
    if name is None:  # in a clone, casemt may be installed from elsewhere
        return _CLONES_CONFIG if _CLONES_CONFIG.is_file() and _CLONES_RULES.is_file() else DEMO
    if Path(name).is_file():
        return Path(name)
    preset = name.removeprefix("config/").removesuffix(".yaml")
    if preset not in presets:
        raise CasemtError(f"There is no config file or preset '{name}'. {suggest(name, presets)}")
    return presets[preset]


def _plan(arguments: Namespace) -> Plan:
    config = read_yaml(_config_file(arguments.config))
    if arguments.settings:
        from casemt.study.runtime.graph import with_overrides

        config = with_overrides(config, arguments.settings)
    return plan_study(config)


def _profile(name: str) -> str:
    """Snakemake would silently ignore a workflow profile that it cannot find."""
    packaged = WORKFLOW / "profiles" / name.removeprefix("profiles/")
    if name == "none" or Path(name).exists():
        return name
    if not packaged.is_dir():
        raise CasemtError(f"There is no profile '{name}'. Use default, gpu, slurm or a folder.")
    return str(packaged)


def init(arguments: Namespace) -> None:
    path, presets = Path(arguments.folder, "config.yaml"), _presets()
    if path.exists():
        raise CasemtError(f"{path} exists already, and is left as it is.")
    if (name := arguments.preset) and name not in presets:
        raise CasemtError(f"There is no preset '{name}'. {suggest(name, presets)}")
    model = presets[name] if name else Path(__file__).with_name("starter.yaml")
    write_text(path, model.read_text(encoding="utf-8"))
    print(f"Wrote {path}. Edit it, and then, in its folder: casemt run config.yaml")


def _names_a_config(words: list[str]) -> bool:
    return bool(words) and not words[0].startswith("-") and words[0] not in _TARGETS


def config_and_options(words: list[str]) -> tuple[Path, list[str]]:
    """Split the words after `casemt run` into the config file and what Snakemake is handed."""
    is_named = _names_a_config(words)
    return _config_file(words[0] if is_named else None), words[is_named:]


def snakemake_arguments(words: list[str]) -> list[str]:
    """Return Snakemake's arguments for the words after `casemt run`."""
    config, given = config_and_options(words)
    read_yaml(config)
    importlib.import_module("snakemake")  # a light install has none
    options = [
        part
        for word in given
        for part in (word.split("=", 1) if word.startswith(_PROFILE_FLAGS) else [word])
    ]
    for position, word in enumerate(options[:-1]):
        is_ours = options[position + 1].removeprefix("profiles/") in _PROFILES
        if word == "--workflow-profile" or (word == "--profile" and is_ours):
            options[position + 1] = _profile(options[position + 1])
    if not {"--directory", "-d"} & set(options):
        require_writable(Path())  # Snakemake would fail on its own log, with a traceback
    # --snakefile ends the list of config files, so that a target may come next.
    is_chosen = _names_a_config(words) or (config != DEMO and "--configfile" not in options)
    named = ["--configfile", str(config)] if is_chosen else []
    return [*named, "--snakefile", str(SNAKEFILE), *options]


def run(words: list[str]) -> None:
    cache = cache_home()
    try:
        require_writable(cache / "snakemake")
    except CasemtError:  # a read-only home
        os.environ.setdefault("HF_HOME", str(cache / "huggingface"))
        os.environ["XDG_CACHE_HOME"] = os.path.abspath(".snakemake/cache")
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(words)])


def estimate(arguments: Namespace) -> None:
    from casemt.study.estimate import telling
    from casemt.study.estimate.cost import Cost
    from casemt.study.runtime.forecast import Forecast

    whole = _plan(arguments)
    plan, progress = whole.selected, Forecast.read(whole) if whole.layout.root.exists() else None
    cost = Cost(plan, progress, asks_servers=True)
    print(
        json.dumps(telling.as_json(cost), indent=2)
        if arguments.json
        else telling.as_text(plan, cost)
    )


def urls(arguments: Namespace) -> None:

    for url in _plan(arguments).selected.urls():
        print(url)


def status(arguments: Namespace) -> None:
    from casemt.cli.status import Status
    from casemt.evaluation.report import publishing

    plan = _plan(arguments)
    study = Status(plan)
    print(study.as_text())
    if arguments.tables:
        folder = plan.layout.partial()
        study.gather(folder)
        print(publishing.everything([folder], folder))


def tables(arguments: Namespace) -> None:
    from casemt.evaluation.report import publishing

    def folder(name: str) -> Path:
        is_preset = not Path(name).exists() and (PUBLISHED / name).is_dir()
        return PUBLISHED / name if is_preset else Path(name)

    studies, out = list(map(folder, arguments.studies)), Path(arguments.out)
    if (out / SCORES).exists() and out.resolve() not in map(Path.resolve, studies):
        logger.warning("%s holds a study, but is named last, so the tables are written there.", out)
    print(publishing.everything(studies, out))
