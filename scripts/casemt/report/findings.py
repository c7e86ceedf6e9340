"""What the scores say, in plain words. Quality means chrF here."""

from collections.abc import Sequence
from dataclasses import dataclass

from casemt.report.results import VARIANT_NAMES, Results, View
from casemt.report.table import Cell, Table, number

_CLOSE = 1.0  # chrF
_UNUSABLE = 15.0  # chrF; below it, ranking systems means nothing


@dataclass(frozen=True)
class Finding:
    title: str
    choice: str
    verdict: str
    points: list[str]
    table: Table


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _highest(view: View, system: str, metric: str) -> float | None:
    changes = [view.against_base(system, variant, metric) for variant in view.variants]
    return max((change for change in changes if change is not None), default=None)


def _ordinary_text(view: View, ordinary: dict[str, float], level: list[str]) -> str:
    best, *others = level
    text = f"On ordinary text {best} scores highest, with chrF {ordinary[best]:.1f}."
    if len(ordinary) == 1:
        return text
    if not view.results.tests:
        return f"{text} These scores have no significance tests, so small gaps may be chance."
    if others:
        return f"{text} {_listed(others)} cannot be told apart from it."
    return f"{text} Every other system is significantly behind."


def _cost(view: View, system: str) -> str:
    parts = [
        f"{what} at most {number(change, '+.0f', '%').text}"
        for what, metric in (("length", "target_length"), ("time", "decode_seconds"))
        if (change := _highest(view, system, metric)) is not None
    ]
    base = f"Against {view.results.baseline} on ordinary text"
    return f"{base}, {system} costs {' and '.join(parts)}, in any variant." if parts else ""


def _finding(view: View) -> Finding | None:
    scores = {s: view.value(s, "original", "chrf") for s in view.systems}
    ordinary = {system: score for system, score in scores.items() if score is not None}
    if not ordinary:
        return None
    ranked = sorted(ordinary, key=ordinary.__getitem__, reverse=True)
    level = [s for s in ranked if not view.differs(s, ranked[0], "original", "chrf")]
    variant = {system: view.worst_variant(system) or "original" for system in ranked}
    worst = {system: view.value(system, variant[system], "chrf") or 0.0 for system in ranked}
    sturdy = sorted(ranked, key=worst.__getitem__, reverse=True)
    choice, baseline = sturdy[0], view.results.baseline

    points = [_ordinary_text(view, ordinary, level)]
    if ordinary[ranked[0]] < _UNUSABLE:
        verdict = "No system has learned to translate this set. Train longer, or on more data."
    elif len(view.variants) == 1:
        verdict = f"{choice} scores highest. No case variant was tested."
    else:
        verdict = (
            f"Use {choice} if input case varies: it scores chrF {ordinary[choice]:.1f} on ordinary "
            f"text and never less than {worst[choice]:.1f}."
        )
        if choice not in level:
            gap = ordinary[ranked[0]] - ordinary[choice]
            verdict += f" For ordinary text alone, {ranked[0]} is {gap:.1f} better."
        close = [system for system in sturdy[1:] if worst[choice] - worst[system] <= _CLOSE]
        text = f"{choice} holds up best in its worst variant"
        text += f", with {_listed(close)} within {_CLOSE:.0f} chrF of it." if close else "."
        if baseline in worst and baseline != choice:
            name = VARIANT_NAMES.get(variant[baseline], variant[baseline])
            text += f" The worst for {baseline} is {name}, at {worst[baseline]:.1f}."
        points.append(text)
    points.append(_cost(view, choice))
    if not view.results.citation and max(f.seeds for f in view.results.figures.values()) == 1:
        points.append(
            "One seed does not show the luck of training: add seeds before trusting a small gap."
        )

    caveat = view.results.caveat(view.direction)
    table = Table("finding", f"Systems by their worst variant: {view.title}", ("System",), caveat)
    for system in sturdy:
        for column, cell in {
            ("chrF", "Ordinary"): number(ordinary[system]),
            ("chrF", "Worst"): number(worst[system]),
            ("chrF", "Worst in"): Cell(VARIANT_NAMES.get(variant[system], variant[system])),
            ("Highest cost", "Length"): number(
                _highest(view, system, "target_length"), "+.0f", "%"
            ),
            ("Highest cost", "Time"): number(_highest(view, system, "decode_seconds"), "+.0f", "%"),
        }.items():
            table.put((system,), column, cell)
    table.mark_best_in(("chrF", "Ordinary"))
    table.mark_best_in(("chrF", "Worst"))
    table.notes = [f"Cost: the highest over the variants, against {baseline} on ordinary text."]
    title = f"{view.title} ({caveat})" if caveat else view.title
    return Finding(title, choice, verdict, list(filter(None, points)), table)


def findings(results: Results) -> list[Finding]:
    return list(filter(None, map(_finding, results.views)))
