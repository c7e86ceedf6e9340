"""The tables of scores, laid out as in the two papers."""

from collections.abc import Iterator
from dataclasses import replace

from casemt.metrics.case_accuracy import CLASSES
from casemt.report.results import VARIANT_NAMES, Results, View, arrow
from casemt.report.table import Cell, Table, file_name, number

_METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF", "comet": "COMET"}


def _score(view: View, system: str, variant: str, metric: str, form: str = ".1f") -> Cell:
    figure = view.figure(system, variant, metric)
    return replace(
        number(figure.mean if figure else None, form),
        spread=format(figure.spread, form) if figure and figure.spread is not None else "",
        is_significant=view.differs(system, view.results.baseline, variant, metric),
    )


def _finish(table: Table, results: Results, *notes: str) -> Table:
    """Explain the marks that the table turns out to have."""
    cells = [cell for _, row in table.body() for cell in row]
    legend = {
        "Bold is the best.": any(cell.is_best for cell in cells),
        "± is the standard deviation over seeds.": any(cell.spread for cell in cells),
        f"† differs significantly from {results.baseline}.": any(c.is_significant for c in cells),
        "– has not finished; some means may lack seeds.": bool(results.study.get("missing")),
    }
    table.notes = [*filter(None, notes), *(note for note, applies in legend.items() if applies)]
    return table


def _timing_note(view: View) -> str:
    lines = next(filter(None, (view.value(s, "original", "timed_lines") for s in view.systems)), 0)
    if not any(
        view.value(system, v, "decode_seconds") for system in view.systems for v in view.variants
    ):
        return ""
    hardware = "; ".join(view.results.study.get("hardware", []))
    note = (
        "Time: seconds"
        + f" for {lines:,.0f} lines" * bool(lines)
        + f" on {hardware}" * bool(hardware)
    )
    if view.results.has_mixed_hardware:
        return f"{note}. They cannot be compared: time again with --forcerun time_decoding."
    return f"{note}. vs base: against {view.results.baseline} on original text."


def _seconds_form(results: Results) -> str:
    return ".1f" if results.citation else ".2f"


def robustness(results: Results) -> Iterator[Table]:
    """Jain et al. 2023, Tables 4 and 7 to 11."""
    for view in results.views:
        name = file_name("robustness", view.direction, view.testset)
        title = f"Quality, length and time: {view.title}"
        table = Table(name, title, ("System",), results.caveat(view.direction))
        for variant in view.variants:
            group = VARIANT_NAMES.get(variant, variant)
            for system in view.systems:
                # Papers work this out before rounding, so theirs is given, not derived.
                change = view.value(system, variant, "decode_percent")
                if change is None and not results.citation:
                    change = view.against_base(system, variant, "decode_seconds")
                seconds = _score(view, system, variant, "decode_seconds", _seconds_form(results))
                for heading, cell in {
                    "chrF": _score(view, system, variant, "chrf"),
                    "Length": number(view.value(system, variant, "target_length")),
                    "Time": seconds,
                    "vs base": number(change, "+.0f", "%"),
                }.items():
                    table.put((system,), (group, heading), cell)
            for heading in ("chrF", "Length", "Time"):
                table.mark_best_in((group, heading), lowest=heading != "chrF")
        if any(heading == "chrF" for _, heading in table.columns):
            yield _finish(table, results, "Length: tokens per translation.", _timing_note(view))


def all_caps(results: Results) -> Iterator[Table]:
    """Jain et al. 2023, Table 1."""
    for view in results.views:
        name = file_name("all-caps", view.direction, view.testset)
        title = f"What ALL CAPS costs: {view.title}"
        table = Table(name, title, ("System",), results.caveat(view.direction))
        for variant in ("original", "upper"):
            group = VARIANT_NAMES[variant]
            for system in view.systems:
                seconds = _score(view, system, variant, "decode_seconds", _seconds_form(results))
                table.put((system,), (group, "BLEU"), _score(view, system, variant, "bleu"))
                table.put((system,), (group, "Time"), seconds)
            table.mark_best_in((group, "BLEU"))
            table.mark_best_in((group, "Time"), lowest=True)
        if (VARIANT_NAMES["upper"], "BLEU") in table.columns:
            yield _finish(table, results, _timing_note(view).partition(" vs base")[0])


def _by_direction(results: Results) -> dict[str, list[View]]:
    directions = results.distinct("direction")
    return {d: [view for view in results.views if view.direction == d] for d in directions}


def cased_bleu(results: Results) -> Iterator[Table]:
    """Etchegoyhen and Gete 2020, Tables 2 to 5."""
    for direction, views in _by_direction(results).items():
        title = f"Cased and decased BLEU on original text: {arrow(direction)}"
        table = Table(file_name("bleu", direction), title, ("System",), results.caveat(direction))
        for view in views:
            for heading, metric in (("Cased", "bleu"), ("Decased", "bleu_lc")):
                for system in view.systems:
                    cell = _score(view, system, "original", metric)
                    table.put((system,), (view.testset, heading), cell)
                table.mark_best_in((view.testset, heading))
        if any(heading == "Decased" for _, heading in table.columns):
            yield _finish(table, results)


def case_accuracy(results: Results) -> Iterator[Table]:
    """Etchegoyhen and Gete 2020, Tables 6 to 9."""
    for direction, views in _by_direction(results).items():
        name, title = file_name("case-accuracy", direction), f"Case accuracy: {arrow(direction)}"
        table = Table(name, title, ("Test set", "Words"), results.caveat(direction))
        for view in views:
            for kind in CLASSES:
                row = (view.testset, kind.upper())
                counts = [view.value(s, "original", f"case.{kind}.refs") for s in view.systems]
                count = next((count for count in counts if count is not None), None)
                table.put(row, ("", "#refs"), number(count, ",.0f"))
                for system in view.systems:
                    for heading, part in (("%CS", "cs"), ("CS-CI", "cs_ci")):
                        value = view.value(system, "original", f"case.{kind}.{part}")
                        table.put(row, (system, heading), number(value, ".2f"))
                table.mark_best((row, (system, "%CS")) for system in view.systems)
        note = "%CS: reference words matched in case. CS-CI: minus those matched in any case."
        yield _finish(table, results, note)


def metrics(results: Results) -> Iterator[Table]:
    """Jain et al. 2023, Table 12."""
    for testset in results.distinct("testset"):
        views = [view for view in results.views if view.testset == testset]
        caveat = results.caveat(*(view.direction for view in views))
        title = f"All metrics on original text: {testset}"
        table = Table(file_name("metrics", testset), title, ("System",), caveat)
        for view in views:
            for metric, heading in _METRIC_NAMES.items():
                # A paper may print two different figures for one score.
                own = f"{metric}_in_metrics_table"
                for system in view.systems:
                    shown = own if view.figure(system, "original", own) else metric
                    cell = _score(view, system, "original", shown)
                    table.put((system,), (arrow(view.direction), heading), cell)
                table.mark_best_in((arrow(view.direction), heading))
        yield _finish(table, results)


def intervals(results: Results) -> Iterator[Table]:
    for view in results.views if results.tests else []:
        name = file_name("intervals", view.direction, view.testset)
        title = f"Intervals and tests against {results.baseline}: {view.title}"
        table = Table(name, title, ("Variant", "System"), results.caveat(view.direction))
        for variant in view.variants:
            for system in view.systems:
                row = (VARIANT_NAMES.get(variant, variant), system)
                for metric in ("bleu", "chrf"):
                    for heading, cell in _uncertainty(view, system, variant, metric).items():
                        table.put(row, (_METRIC_NAMES[metric], heading), cell)
                for heading, metric in (("Mean", "decode_seconds"), ("SD", "decode_seconds_sd")):
                    cell = number(view.value(system, variant, metric), ".3f")
                    table.put(row, ("Seconds", heading), cell)
                cell = number(view.value(system, variant, "restored_percent"))
                table.put(row, ("+restore", "Fired %"), cell)
        note = (
            "95%: half-width of the bootstrap interval. Seed SD: standard deviation over seeds. "
            "Significant: p < 0.05 in the paired bootstrap, and every seed of one system above "
            "every seed of the other. The seconds' SD is over repeated runs."
        )
        yield _finish(table, results, note)


def _uncertainty(view: View, system: str, variant: str, metric: str) -> dict[str, Cell]:
    baseline, figure = view.results.baseline, view.figure(system, variant, metric)
    own = view.test(system, system, variant, metric)
    test = view.test(system, baseline, variant, metric) if system != baseline else {}
    return {
        "Mean": number(figure.mean if figure else None, ".2f"),
        "95%": number(float(own["interval"]) if own else None, ".2f"),
        "Seed SD": number(figure.spread if figure else None, ".2f"),
        "Gap": number(float(test["difference"]) if test else None, "+.2f"),
        "p": number(float(test["p_value"]) if test else None, ".3f"),
        "Significant": Cell(("no", "yes")[test["significant"] == "1"]) if test else number(None),
    }
