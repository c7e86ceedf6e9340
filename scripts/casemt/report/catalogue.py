"""Every table that a study has the data for."""

from casemt.analysis.results import Results
from casemt.report import data_tables, score_tables, variant_tables
from casemt.report.published import PUBLISHED, side_by_side
from casemt.report.table import Table

_SECTIONS = {
    "scores": (
        variant_tables.overview,
        score_tables.robustness,
        score_tables.all_caps,
        score_tables.cased_bleu,
        score_tables.case_accuracy,
        score_tables.metrics,
        variant_tables.intervals,
        data_tables.examples,
    ),
    "data": (
        data_tables.corpora,
        data_tables.filtering,
        data_tables.by_corpus,
        data_tables.overlap,
        data_tables.training,
    ),
}


def _own_tables(results: Results, section: str) -> list[Table]:
    return [table for make in _SECTIONS[section] for table in make(results) if table.columns]


def section_tables(results: Results, section: str) -> list[Table]:
    tables = _own_tables(results, section)
    if preset := results.study.get("published"):
        paper = Results.load(PUBLISHED / preset)
        ours_alone = {table.name for table in variant_tables.overview(paper)}
        theirs = {t.name: t for t in _own_tables(paper, section) if t.name not in ours_alone}
        tables += [side_by_side(t, theirs[t.name], paper) for t in tables if t.name in theirs]
    return tables


def all_tables(results: Results) -> list[Table]:
    return [table for section in _SECTIONS for table in section_tables(results, section)]
