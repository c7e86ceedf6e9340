"""What the tables of scores share: their captions, their cells and the notes below them."""

from dataclasses import replace

from casemt.evaluation.analysis.results import Results, View
from casemt.evaluation.analysis.warnings import TIME_AGAIN
from casemt.evaluation.analysis.wording import label_of
from casemt.evaluation.metrics.registry import METRICS, UNCASED_BLEU
from casemt.evaluation.report.table import (
    MISSING,
    SIGNIFICANT,
    UNEQUAL,
    Cell,
    Column,
    Key,
    Table,
    file_name,
    number,
)
from casemt.text.variants import ORIGINAL, VARIANTS, variant_named

UNEQUAL_NOTE = f"{UNEQUAL} had more of this variant in training than another +aug system."
# A table gets the note on each of these that is one of its groups, or else one of its headings.
_GLOSSARY = {
    "Furthest behind": "Furthest behind: against the best of these systems in the same variant and "
    "set, as some variants are easier than others. A variant that all fail is left out.",
    "Against the parent": "Against the parent: on original text.",
    "Largest fall": "Largest fall: from its own score on original text, with case alone.",
    "Shouts kept": "Shouts kept: translations of shouted lines that shout a word too.",
    "Highest cost": "Highest cost: over the variants, against {baseline} on original text.",
    "Length": "Length: tokens per translation.",
    "vs base": "vs base: against {baseline} on original text.",
    "%CS": "%CS: reference words matched in case. CS-CI: minus those matched in any case.",
    "95%": "95%: half-width of the bootstrap interval.",
    "Seed SD": "Seed SD: standard deviation over seeds.",
    "Significant": "Significant: p < 0.05 in the paired bootstrap, and every seed of one system "
    "above every seed of the other.",
    "SD": "The seconds' SD is over repeated runs.",
    "Changed %": "Changed: source lines that the restorer changed.",
}


def new_table(
    results: Results, name: str, title: str, row_headings: Key, *directions: str
) -> Table:
    """Return an empty table, which says what these directions (default: all) lack or mix."""
    older = results.older_note(*directions) if results.mixes_older_and_newer(*directions) else ""
    notes = list(filter(None, [results.missing_note(*directions), older]))
    return Table(name, title, row_headings, results.caveat(*directions), notes)


def table_of(view: View, kind: str, title: str, row_headings: Key = ("System",)) -> Table:
    """Return an empty table for one direction and test set."""
    name = file_name(kind, view.direction, view.testset)
    return new_table(view.results, name, f"{title}: {view.title}", row_headings, view.direction)


def signature_of(view: View, variant: str, metric: str) -> tuple[str, str] | None:
    """Return what a score is called and its signature, if sacreBLEU has measured it."""
    if metric not in METRICS or not METRICS[metric].sacrebleu:
        return None
    label = "decased BLEU" if metric == UNCASED_BLEU.name else METRICS[metric].label or metric
    key = f"{view.direction} {view.testset} {metric}"
    if not variant_named(variant).minds_case:
        label, key = f"{label} on {label_of(variant)}", f"{key} ({variant})"
    signature = view.results.study.get("signatures", {}).get(key)
    return (label, signature) if signature else None


def score_cell(view: View, system: str, variant: str, metric: str, form: str = "") -> Cell:
    if not (figure := view.figure(system, variant, metric)):
        return MISSING
    is_time = metric == "decode_seconds"
    form = form or (".2f" if is_time and not view.results.citation else ".1f")
    marks = {
        SIGNIFICANT: view.differs(system, view.results.baseline, variant, metric),
        UNEQUAL: not is_time and view.saw_more(system, variant, view.systems),
    }
    return replace(
        number(figure.mean, form),
        spread=format(figure.spread, form) if figure.spread is not None else "",
        marks="".join(filter(marks.get, marks)),
        is_disturbed=is_time and view.is_disturbed(system, variant),
        signature=signature_of(view, variant, metric),
    )


def put_scores(table: Table, column: Column, view: View, variant: str, metric: str) -> None:
    """Fill a column with each system's score, and mark the best."""
    for system in view.systems:
        table.put((system,), column, score_cell(view, system, variant, metric))
    if metric != "decode_seconds":
        table.mark_best_in(column, lowest=METRICS[metric].lower_is_better)
    elif not view.results.has_mixed_hardware:  # an external command's hardware is unknown too
        own = [system for system in view.systems if system not in view.results.external]
        table.mark_best([((system,), column) for system in own], lowest=True)


def annotated(table: Table, results: Results, *notes: str) -> Table:
    """Give the table these notes, and explain the headings and marks that it turns out to have."""
    cells = table.cells
    marks = "".join(cell.marks for cell in cells)
    baseline = results.label(results.baseline)
    terms = dict.fromkeys(group if group in _GLOSSARY else own for group, own in table.columns)
    explained = [_GLOSSARY[term].format(baseline=baseline) for term in terms if term in _GLOSSARY]
    legend = {
        "Bold is the best.": any(cell.is_best for cell in cells),
        "± is the standard deviation over seeds.": any(cell.spread for cell in cells),
        f"† differs significantly from {baseline}.": SIGNIFICANT in marks,
        UNEQUAL_NOTE: UNEQUAL in marks,
        f"? rests on a disturbed timing. {TIME_AGAIN}": any(cell.is_disturbed for cell in cells),
        "For an external system, – is not known or was not supplied.": MISSING in cells
        and any(system in key for key in table.rows for system in results.external),
    }
    table.notes[:0] = [*filter(None, notes), *explained, *filter(legend.get, legend)]
    return table


def variants_note(variants: list[str]) -> str:
    """Return what sets the scores of some variants apart from the others."""
    notes = []
    for name in variants:
        if not variant_named(name).minds_case:
            notes.append(f"Uncased: {label_of(name)} is scored ignoring case.")
        if name not in VARIANTS:
            notes.append(f"The source of {label_of(name)} may differ in more than case.")
    return " ".join(notes)


def labels_note(results: Results) -> str:
    """Return the key from the finding, which names systems as the config does, to the tables."""
    renamed = [
        f"{system} is '{label}'" for system, label in results.labels.items() if system != label
    ]
    return f"In the tables of {results.name}, {', '.join(renamed)}." if renamed else ""


def timing_note(view: View) -> str:
    results = view.results
    timed = [
        system
        for system in view.systems
        if any(view.value(system, variant, "decode_seconds") for variant in view.variants)
    ]
    if not timed:
        return ""
    note = "Time: seconds"
    if lines := next(filter(None, (view.value(s, ORIGINAL, "timed_lines") for s in timed)), 0):
        note += f" for {lines:,.0f} lines"
    if (hardware := results.study.get("hardware")) and set(timed) - set(results.external):
        note += f" on {'; '.join(hardware)}"
        if results.has_mixed_hardware:
            note += ". They cannot be compared: time again with --forcerun time_decoding"
    if set(timed) & set(results.external):
        note += ". An external command's hardware is unknown, and its start-up is left out"
    return f"{note}."
