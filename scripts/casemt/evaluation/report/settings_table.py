"""The table of the settings that the study's models were trained with."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from casemt.evaluation.analysis.results import Results
from casemt.evaluation.analysis.wording import arrow
from casemt.evaluation.report.building import new_table
from casemt.evaluation.report.table import Cell, Table

Model = tuple[str, str]  # its direction and system

_LEFT_OUT = ("method", "restore", "restorer")
_NOTE = (
    "An option that is not listed has Marian's default. A system with +restore has the model of "
    "the one without."
)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_as_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _flat(settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each setting's name, such as `marian.dim-emb`, and its value."""
    for key, value in settings.items():
        if key not in _LEFT_OUT:
            for name, each in value.items() if isinstance(value, dict) else [("", value)]:
                if each is not None:
                    text = f"1 in {each}" if key == "augment" else _as_text(each)
                    yield f"{key}.{name}" if name else key, text


def _described(results: Results, some: list[Model], every: list[Model]) -> str:
    """Name some of the models, by their directions or systems alone where that says it all."""
    if some == every:
        return "all"
    directions, systems = (dict.fromkeys(part) for part in zip(*some, strict=True))
    if some == [model for model in every if model[0] in directions]:
        return f"all of {', '.join(map(arrow, directions))}"
    if some == [model for model in every if model[1] in systems]:
        others = dict.fromkeys(system for _, system in every if system not in systems)
        if len(others) < len(systems):
            return f"all but {', '.join(map(results.label, others))}"
        return ", ".join(map(results.label, systems))
    return ", ".join(f"{results.label(system)} ({arrow(direction)})" for direction, system in some)


def training_settings(results: Results) -> Iterator[Table]:
    """Yield a table with a row for each value of each setting, and the systems that have it."""
    models = {
        (direction, system.removesuffix("+restore")): settings
        for direction, systems in results.study.get("settings", {}).items()
        for system, settings in systems.items()
        if system not in results.external and "marian" in settings
    }
    seeds = {"seeds": results.study.get("shared_settings", {}).get("seeds")}
    users: dict[str, dict[str, list[Model]]] = defaultdict(lambda: defaultdict(list))
    for model, settings in models.items():
        for name, value in _flat(seeds | settings):
            users[name][value].append(model)
    table = new_table(results, "settings", "Training settings", ("Setting", "Systems"))
    for name in sorted(users, key=lambda name: name.rpartition(".")[0]):
        for value, some in users[name].items():
            table.put((name, _described(results, some, list(models))), ("", "Value"), Cell(value))
    table.notes.insert(0, _NOTE)
    if results.older_note():
        table.notes.append("These are today's settings, from which an older model's may differ.")
        table.notes += [results.older_note()] if not results.mixes_older_and_newer() else []
    table.has_prose = True
    yield table
