"""Writing a study's tables, plots and page from its result tables."""

from pathlib import Path

from casemt.analysis.findings import findings
from casemt.analysis.results import Results
from casemt.compat import make_room_for_plots
from casemt.errors import CasemtError
from casemt.io.files import write_text
from casemt.io.owned import owned_folder
from casemt.report.catalogue import all_tables
from casemt.report.writing import write_tables
from casemt.study.layout import PRINTED, SCORES

_MOST_PRINTED = 8
_OUR_HEADING = b": how should this system handle letter case?</h1>"


def _refuse_to_replace_anothers_page(path: Path) -> None:
    if path.exists() and not (path.is_file() and _OUR_HEADING in path.read_bytes()):
        raise CasemtError(f"{path} exists and is not casemt's. Move it, or name another folder.")


def tables(scores: Path, out: Path) -> None:
    results = Results.load(scores.parent)
    made = all_tables(results)
    main = [table for table in made if table.name.startswith("variants-")][:_MOST_PRINTED]
    verdicts = [f"{finding.title}: {finding.verdict}" for finding in findings(results)]
    where = f"All tables: {out}\nAll scores: {scores}"
    write_tables(made, main, "\n\n".join([*verdicts, where]), out)


def page(scores: Path, plots: Path, out: Path) -> None:
    from casemt.report.page import render_page
    from casemt.report.plots import draw_plots

    _refuse_to_replace_anothers_page(out)
    results = Results.load(scores.parent)
    with owned_folder(plots) as scratch:
        html = render_page(results, draw_plots(results, scratch))
        make_room_for_plots(plots, scratch)
    write_text(out, html)


def everything(study: Path, out: Path) -> str:
    """Returns what a run would print."""
    _refuse_to_replace_anothers_page(out / "report.html")
    tables(study / SCORES, out / "tables")
    page(study / SCORES, out / "plots", out / "report.html")
    summary = (out / "tables" / PRINTED).read_text(encoding="utf-8")
    return f"{summary.rstrip()}\nThe report: {out / 'report.html'}"
