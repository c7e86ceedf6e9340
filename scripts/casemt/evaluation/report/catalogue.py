"""Every table that a study has the data for, and a paper's own figures beside them."""

from dataclasses import replace

from casemt.evaluation.analysis.results import Results
from casemt.evaluation.report import data_tables, score_tables, variant_tables
from casemt.evaluation.report.claim_tables import claim_tables, papers
from casemt.evaluation.report.settings_table import training_settings
from casemt.evaluation.report.table import MISSING, SIGNIFICANT, UNEQUAL, Cell, Table, number

_MAKERS = {
    "scores": (
        variant_tables.overview,
        variant_tables.beside_parents,
        score_tables.robustness,
        score_tables.all_caps,
        score_tables.cased_bleu,
        score_tables.case_accuracy,
        score_tables.metrics,
        variant_tables.failed_lines,
        variant_tables.intervals,
        data_tables.examples,
    ),
    "data": (
        data_tables.corpora,
        data_tables.filtering,
        data_tables.by_corpus,
        data_tables.overlap,
        data_tables.training,
        training_settings,
    ),
}
SECTIONS = ("claims", *_MAKERS)


def _difference(measured: Cell, published: Cell) -> Cell:
    if measured.value is None or published.value is None:
        return MISSING
    decimals = len(published.text.rstrip("%").partition(".")[2])
    return number(measured.value - published.value, f"+,.{decimals}f", "", measured.is_disturbed)


def _side_by_side(measured: Table, published: Table, paper: Results) -> Table:
    """Return a table with three rows for each of the paper's: published, measured, difference."""

    def bare(cell: Cell) -> Cell:
        return replace(cell, spread="", is_best=False, marks=cell.marks.replace(SIGNIFICANT, ""))

    table = Table(
        f"compared-{measured.name}",
        f"{measured.title}, beside {paper.study['authors']}",
        (*measured.row_headings, "Figure"),
        measured.caveat,
        [f"Published: {paper.citation}", "Difference: measured minus published."],
        in_paper=measured.in_paper,
        groups_are_systems=measured.groups_are_systems,
    )
    table.notes += [note for note in measured.notes if note.startswith(("?", UNEQUAL))]
    if any(heading == "Time" for _, heading in published.columns):
        table.notes.append(f"The paper's times are from {'; '.join(paper.study['hardware'])}.")
    for key, theirs in published.rows.items():
        for column in published.columns:
            ours = measured.rows.get(key, {}).get(column, MISSING)
            cell = theirs.get(column, MISSING)
            table.put((*key, "published"), column, bare(cell))
            table.put((*key, "measured"), column, bare(ours))
            table.put((*key, "difference"), column, _difference(ours, cell))
    return table


def _own_tables(results: Results, section: str, paper: Results) -> list[Table]:
    """Return a section's tables. Those that `paper` has too are given their numbers there."""
    tables = [table for make in _MAKERS[section] for table in make(results) if table.columns]
    for table in tables:
        if in_paper := paper.study.get("tables", {}).get(table.name):
            elsewhere = f"as {in_paper} of {paper.study['authors']}"
            table.in_paper = in_paper if paper is results else elsewhere
    return tables


def section_tables(results: Results, section: str) -> list[Table]:
    """Return the tables of one of the `SECTIONS`, and those that compare them with a paper's."""
    if section == "claims":
        return claim_tables(results)
    preset = results.study.get("published")
    paper = papers()[preset] if preset else results
    tables = _own_tables(results, section, paper)
    if preset:
        overviews = {table.name for table in variant_tables.overview(paper)}
        theirs = {t.name: t for t in _own_tables(paper, section, paper) if t.name not in overviews}
        tables += [_side_by_side(t, theirs[t.name], paper) for t in tables if t.name in theirs]
    return [table.labelled(results.labels) for table in tables]
