"""Tables that show several studies side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from casemt.errors import CasemtError
from casemt.evaluation.analysis.results import Results
from casemt.evaluation.analysis.wording import heading_of
from casemt.evaluation.metrics.registry import QUALITY
from casemt.evaluation.report.building import UNEQUAL_NOTE, score_cell, variants_note
from casemt.evaluation.report.catalogue import SECTIONS, section_tables
from casemt.evaluation.report.table import SIGNIFICANT, UNEQUAL, Table, file_name

_WITHIN_A_STUDY = "Marks and comparisons hold within each study, not between them."


def load_studies(folders: Sequence[Path]) -> list[Results]:
    """Load each folder's results. Studies of the same name are called by their folders."""
    for folder, count in Counter(folder.resolve() for folder in folders).items():
        if count > 1:
            raise CasemtError(f"{folder} is named twice.")
    studies = [Results.load(folder) for folder in folders]
    uses = Counter(study.name for study in studies)
    for study in studies:
        if uses[study.name] > 1:
            study.name = str(study.folder)
    return studies


def unlike_sets(studies: Sequence[Results]) -> list[str]:
    """Return a warning for each test set whose name stands for different texts."""
    digests: dict[str, set[str]] = defaultdict(set)
    for view in (view for study in studies for view in study.views):
        known = view.results.study.get("test_sets", {}).get(view.direction, {})
        digests[view.title] |= {known.get(view.testset)} - {None}
    return [
        f"Warning: the studies have different texts for {title}, so their scores do not compare."
        for title, found in digests.items()
        if len(found) > 1
    ]


def _older_models(studies: Sequence[Results]) -> list[str]:
    """Name each study's older models, since here they stand beside those of other studies."""
    return [f"In {study.name}: {note}" for study in studies if (note := study.older_note())]


def _caveat(caveats: dict[str, str]) -> str:
    """Return one caveat for a table, given that of each study in it."""
    if len(set(caveats.values())) == 1:
        return next(iter(caveats.values()))
    return "; ".join(f"{name}: {caveat}" for name, caveat in caveats.items() if caveat)


def _overviews(studies: Sequence[Results]) -> Iterator[Table]:
    """Yield each variant's quality, with a column for each study, direction and test set."""
    views = [view for study in studies for view in study.views]
    for variant in dict.fromkeys(variant for view in views for variant in view.variants):
        title = f"{QUALITY.label} in each study: {heading_of(variant)}"
        table = Table(file_name("studies", variant), title, ("System",))
        shown = [view for view in views if variant in view.variants]
        for view in shown:
            column = (view.title, view.results.name)
            for system in view.systems:
                cell = score_cell(view, system, variant, QUALITY.name)
                cell = replace(cell, marks=cell.marks.replace(SIGNIFICANT, ""))
                table.put((view.results.label(system),), column, cell)
            table.mark_best_in(column)
        table.caveat = _caveat({view.results.name: view.results.caveat() for view in shown})
        notes = ["Bold is the best of its column.", variants_note([variant])]
        if any(cell.spread for cell in table.cells):
            notes.append("± is the standard deviation over seeds.")
        if any(UNEQUAL in cell.marks for cell in table.cells):
            notes.append(UNEQUAL_NOTE)
        notes += [f"In {s.name}: {s.missing_note()}" for s in studies if s.missing()]
        table.notes = [*filter(None, notes), *unlike_sets(studies), *_older_models(studies)]
        if table.columns:
            yield table


def _merged(tables: dict[str, Table]) -> Table:
    """Return the studies' tables of one name as one, in which a system's rows are adjacent."""
    first = next(iter(tables.values()))
    merged = replace(first, row_headings=(*first.row_headings, "Study"), rows={})
    merged.caveat = _caveat({name: table.caveat for name, table in tables.items()})
    for key in dict.fromkeys(key for table in tables.values() for key in table.rows):
        for name, table in tables.items():
            if key in table.rows:
                merged.rows[*key, name] = table.rows[key]
    shared = [note for note in first.notes if all(note in t.notes for t in tables.values())]
    merged.notes = [*shared, _WITHIN_A_STUDY] if len(tables) > 1 else shared
    for name, table in tables.items():
        own = [f"{table.title}."] if table.title != first.title else []
        if own := own + [note for note in table.notes if note not in shared]:
            merged.notes.append(f"In {name}: {' '.join(own)}")
    return merged


def joint_tables(studies: Sequence[Results], section: str) -> list[Table]:
    """Return a section's tables for one study, or for several side by side."""
    if len(studies) == 1:
        return section_tables(studies[0], section)
    by_name: dict[str, dict[str, Table]] = defaultdict(dict)
    for study in studies:
        for table in section_tables(study, section):
            by_name[table.name][study.name] = table
    tables = list(map(_merged, by_name.values()))
    if section != "scores":
        return tables
    for table in tables:
        table.notes += [*unlike_sets(studies), *_older_models(studies)]
    return [*_overviews(studies), *tables]


def all_tables(*studies: Results) -> list[Table]:
    return [table for section in SECTIONS for table in joint_tables(studies, section)]
