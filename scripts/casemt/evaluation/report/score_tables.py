"""The tables of scores, laid out as in the two papers."""

from collections.abc import Iterator

from casemt.evaluation.analysis.results import Results
from casemt.evaluation.analysis.wording import arrow, heading_of
from casemt.evaluation.metrics.case_accuracy import CLASSES
from casemt.evaluation.metrics.registry import BLEU, CHRF, METRICS, UNCASED_BLEU
from casemt.evaluation.report.building import (
    annotated,
    new_table,
    put_scores,
    score_cell,
    table_of,
    timing_note,
    variants_note,
)
from casemt.evaluation.report.table import Table, file_name, number
from casemt.text.variants import ORIGINAL


def robustness(results: Results) -> Iterator[Table]:
    """Jain et al. 2023, Tables 4 and 7 to 11."""
    for view in results.views:
        table = table_of(view, "robustness", "Quality, length and time")
        for variant in view.variants:
            group = heading_of(variant)
            put_scores(table, (group, CHRF.label), view, variant, CHRF.name)
            for system in view.systems:
                length = view.value(system, variant, "target_length")
                table.put((system,), (group, "Length"), number(length))
            table.mark_best_in((group, "Length"), lowest=True)
            put_scores(table, (group, "Time"), view, variant, "decode_seconds")
            for system in view.systems:
                change = view.against_base(system, variant, "decode_seconds")
                is_in_doubt = view.is_disturbed_against_base(system, variant)
                table.put((system,), (group, "vs base"), number(change, "+.0f", "%", is_in_doubt))
        if any(heading == CHRF.label for _, heading in table.columns):
            yield annotated(table, results, variants_note(view.variants), timing_note(view))


def all_caps(results: Results) -> Iterator[Table]:
    """Jain et al. 2023, Table 1."""
    for view in results.views:
        table = table_of(view, "all-caps", "What ALL CAPS costs")
        for variant in (ORIGINAL, "upper"):
            put_scores(table, (heading_of(variant), BLEU.label), view, variant, BLEU.name)
            put_scores(table, (heading_of(variant), "Time"), view, variant, "decode_seconds")
        if (heading_of("upper"), BLEU.label) in table.columns:
            yield annotated(table, results, timing_note(view))


def cased_bleu(results: Results) -> Iterator[Table]:
    """Etchegoyhen and Gete 2020, Tables 2 to 5."""
    for direction, views in results.by_direction.items():
        title = f"Cased and decased BLEU on original text: {arrow(direction)}"
        table = new_table(results, file_name("bleu", direction), title, ("System",), direction)
        for view in views:
            put_scores(table, (view.testset, "Cased"), view, ORIGINAL, BLEU.name)
            put_scores(table, (view.testset, "Decased"), view, ORIGINAL, UNCASED_BLEU.name)
        if any(heading == "Decased" for _, heading in table.columns):
            yield annotated(table, results)


def case_accuracy(results: Results) -> Iterator[Table]:
    """Etchegoyhen and Gete 2020, Tables 6 to 9."""
    for direction, views in results.by_direction.items():
        name, title = file_name("case-accuracy", direction), f"Case accuracy: {arrow(direction)}"
        table = new_table(results, name, title, ("Test set", "Words"), direction)
        table.groups_are_systems = True
        for view in views:
            for kind in CLASSES:
                row = (view.testset, kind.upper())
                counts = [view.value(s, ORIGINAL, f"case.{kind}.refs") for s in view.systems]
                count = next((count for count in counts if count is not None), None)
                table.put(row, ("", "#refs"), number(count, ",.0f"))
                for system in view.systems:
                    for heading, part in (("%CS", "cs"), ("CS-CI", "cs_ci")):
                        value = view.value(system, ORIGINAL, f"case.{kind}.{part}")
                        table.put(row, (system, heading), number(value, ".2f"))
                table.mark_best((row, (system, "%CS")) for system in view.systems)
        yield annotated(table, results)


def metrics(results: Results) -> Iterator[Table]:
    """Jain et al. 2023, Table 12."""
    for testset in dict.fromkeys(view.testset for view in results.views):
        views = [view for view in results.views if view.testset == testset]
        planned = [run["direction"] for run in results.missing() if run["testset"] == testset]
        directions = dict.fromkeys([*(view.direction for view in views), *planned])
        title = f"All metrics on original text: {testset}"
        table = new_table(results, file_name("metrics", testset), title, ("System",), *directions)
        for view in views:
            for metric in (metric for metric in METRICS.values() if metric.label):
                column = (arrow(view.direction), metric.label)
                # A paper may print two different figures for one score.
                own = f"{metric.name}_in_metrics_table"
                for system in view.systems:
                    shown = own if view.figure(system, ORIGINAL, own) else metric.name
                    cell = score_cell(view, system, ORIGINAL, shown)
                    table.put((system,), column, cell)
                table.mark_best_in(column, lowest=metric.lower_is_better)
        yield annotated(table, results)
