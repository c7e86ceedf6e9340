"""The tables of scores that the papers do not have."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from statistics import fmean

from casemt.evaluation.analysis.ranking import (
    Ranking,
    Trial,
    highest_cost,
    is_time_in_doubt,
    trials_of,
)
from casemt.evaluation.analysis.results import UNRANKED_VARIANT, Results, View
from casemt.evaluation.analysis.wording import heading_of, label_of
from casemt.evaluation.metrics.failures import FAILURES
from casemt.evaluation.metrics.registry import BOOTSTRAPPED, QUALITY
from casemt.evaluation.report.building import (
    UNEQUAL_NOTE,
    annotated,
    new_table,
    put_scores,
    score_cell,
    table_of,
    variants_note,
)
from casemt.evaluation.report.table import MISSING, SIGNIFICANT, UNEQUAL, Cell, Table, number
from casemt.text.variants import ORIGINAL

_FAILURES_EXPLAINED = (
    "Empty: no letter or digit. Untranslated: mostly words of the source that no reference has. "
    "Looping: a stretch said three times or more, unlike the source and the references."
)


def _put_costs(table: Table, trials: list[Trial], system: str) -> None:
    for heading, metric in (("Length", "target_length"), ("Time", "decode_seconds")):
        is_in_doubt = metric == "decode_seconds" and is_time_in_doubt(trials, system)
        cell = number(highest_cost(trials, system, metric), "+.0f", "%", is_in_doubt)
        table.put((system,), ("Highest cost", heading), cell)


def overview(results: Results) -> Iterator[Table]:
    """Yield the tables that a run prints."""
    for view in results.views:
        table = table_of(view, "variants", f"{QUALITY.label} in each variant, and cost")
        for variant in view.variants:
            put_scores(table, (QUALITY.label, heading_of(variant)), view, variant, QUALITY.name)
        trials = trials_of([view])
        for system in view.systems:
            shouts = number(view.value(system, "shouted", "shouts_kept"), ".0f", "%")
            table.put((system,), ("", "Shouts kept"), shouts)
            _put_costs(table, trials, system)
        if any(group == QUALITY.label for group, _ in table.columns):
            yield annotated(table, results, variants_note(view.variants))


def _updates(view: View, system: str) -> float | None:
    """Return the mean over the seeds, unless the system was not trained here."""
    model = view.direction, system.removesuffix("+restore")
    rows = view.results.rows("training")
    counts = [int(row["updates"]) for row in rows if (row["direction"], row["system"]) == model]
    return fmean(counts) if counts else None


def _put_tuned(table: Table, view: View, system: str, parent: str | None) -> None:
    updates, parents = _updates(view, system), _updates(view, parent) if parent else None
    share = 100 * updates / parents if updates and parents else None
    table.put((system,), ("", "Started from"), Cell(view.results.label(parent) if parent else ""))
    table.put((system,), ("Updates", "Its own"), number(updates, ",.0f"))
    table.put((system,), ("Updates", "As a share of the parent's"), number(share, ".0f", "%"))
    for variant in view.variants:
        cell = score_cell(view, system, variant, QUALITY.name)
        table.put((system,), (QUALITY.label, heading_of(variant)), cell)
    own, theirs = (view.quality(each or "", ORIGINAL) for each in (system, parent))
    gap = None if own is None or theirs is None else own - theirs
    table.put((system,), (QUALITY.label, "Against the parent"), number(gap, "+.1f"))


def beside_parents(results: Results) -> Iterator[Table]:
    """Yield tables with each parent, and under it the systems that were tuned from it."""
    for view in results.views:
        parents = {system: view.settings(system).get("start") for system in view.systems}
        table = table_of(view, "tuning", "Tuned systems")
        for parent in dict.fromkeys(filter(None, parents.values())):
            children = [system for system in parents if parents[system] == parent]
            for system in [parent, *children] if parent in parents else children:
                _put_tuned(table, view, system, parents[system])
            if parent not in parents:
                table.notes.append(f"{parent} has no scores, since it is not among the systems.")
        yield annotated(table, results)


def failed_lines(results: Results) -> Iterator[Table]:
    """Yield the counts of empty, untranslated and looping translations."""
    for view in results.views:
        table, lines = table_of(view, "failures", "Translations that failed outright"), 0
        for variant, system in product(view.variants, view.systems):
            seeds = results.failures.get((view.direction, view.testset, variant, system), [])
            lines = int(seeds[0]["lines"]) if seeds else lines
            for kind in FAILURES:
                count = fmean(int(row[kind]) for row in seeds) if seeds else None
                cell = number(count, ".1f" if count and count % 1 else ".0f")
                table.put((system,), (heading_of(variant), kind.capitalize()), cell)
        note = f"Lines out of {lines:,}, as the mean over seeds. {_FAILURES_EXPLAINED}"
        yield annotated(table, results, note)


def intervals(results: Results) -> Iterator[Table]:
    for view in results.views if results.tests else []:
        title = f"Intervals and tests against {results.label(results.baseline)}"
        table = table_of(view, "intervals", title, ("Variant", "System"))
        for variant, system in product(view.variants, view.systems):
            if not any(view.figure(system, variant, metric.name) for metric in BOOTSTRAPPED):
                continue
            row = (heading_of(variant), system)
            for tested in BOOTSTRAPPED:
                for heading, cell in _uncertainty(view, system, variant, tested.name).items():
                    table.put(row, (tested.label, heading), cell)
            for heading, metric in (("Mean", "decode_seconds"), ("SD", "decode_seconds_sd")):
                is_in_doubt = heading == "Mean" and view.is_disturbed(system, variant)
                cell = number(view.value(system, variant, metric), ".3f", "", is_in_doubt)
                table.put(row, ("Seconds", heading), cell)
            cell = number(view.value(system, variant, "restored_percent"))
            table.put(row, ("+restore", "Changed %"), cell)
        yield annotated(table, results, variants_note(view.variants))


def _uncertainty(view: View, system: str, variant: str, metric: str) -> dict[str, Cell]:
    baseline, figure = view.results.baseline, view.figure(system, variant, metric)
    mean = score_cell(view, system, variant, metric, ".2f")
    own = view.test(system, system, variant, metric)
    test = view.test(system, baseline, variant, metric) if system != baseline else {}
    return {
        "Mean": replace(mean, spread="", marks=mean.marks.replace(SIGNIFICANT, "")),
        "95%": number(float(own["interval"]) if own else None, ".2f"),
        "Seed SD": number(figure.spread if figure else None, ".2f"),
        "Gap": number(float(test["difference"]) if test else None, "+.2f"),
        "p": number(float(test["p_value"]) if test else None, ".3f"),
        "Significant": Cell(("no", "yes")[test["significant"] == "1"]) if test else MISSING,
    }


def ranking_table(ranking: Ranking) -> Table:
    """Return the table that stands below a finding."""

    def put(system: str, group: str, gap: float, trial: Trial, marks: str = "") -> None:
        table.put((system,), (group, QUALITY.label), replace(number(max(0, gap)), marks=marks))
        table.put((system,), (group, "On"), Cell(trial.place if gap >= 0.05 else ""))

    results, direction = ranking.views[0].results, ranking.views[0].direction
    table = new_table(results, "finding", "The ranking", ("System",), direction)
    for system in ranking.systems:
        if len(ranking.systems) > 1:
            gap, trial = ranking.behind(system)
            saw_more = (trial.view.saw_more(s, trial.variant, [system]) for s in ranking.systems)
            put(system, "Furthest behind", gap, trial, UNEQUAL if any(saw_more) else "")
        if falls := ranking.falls(system):
            put(system, "Largest fall", *falls[0])
        _put_costs(table, ranking.trials, system)
    table.mark_best_in(("Furthest behind", QUALITY.label), lowest=True)
    variants = variants_note(list(dict.fromkeys(trial.variant for trial in ranking.trials)))
    unequal = f"{UNEQUAL} had less of this variant in training than another +aug system."
    has_unranked = any(UNRANKED_VARIANT in view.variants for view in ranking.views)
    left_out = f"{label_of(UNRANKED_VARIANT)} is left out." if has_unranked else ""
    notes = annotated(table, results, left_out, variants).notes
    table.notes = [unequal if note == UNEQUAL_NOTE else note for note in notes]
    return table.labelled(results.labels)
