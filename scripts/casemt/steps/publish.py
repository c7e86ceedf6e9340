"""Tables, plots and the page, from the result tables alone."""

from pathlib import Path

from casemt.errors import CasemtError
from casemt.report.catalogue import all_tables
from casemt.report.findings import findings
from casemt.report.results import Results
from casemt.report.writing import SUMMARY, write_tables
from casemt.text.files import atomic_folder, write_text


def tables(scores: Path, out: Path) -> None:
    results = Results.load(scores.parent)
    made = all_tables(results)
    main = [table for table in made if table.name.startswith("robustness-")][:8]
    verdicts = [f"{finding.title}: {finding.verdict}" for finding in findings(results)]
    where = f"All tables: {out}\nAll scores: {scores}\nThe report: {out.parent / 'report.html'}"
    write_tables(made, main, "\n\n".join([*verdicts, where]), out)


def page(scores: Path, plots: Path, out: Path) -> None:
    from casemt.report.page import render_page
    from casemt.report.plots import draw_plots

    results = Results.load(scores.parent)
    with atomic_folder(plots) as folder:
        html = render_page(results, draw_plots(results, folder))
    write_text(out, html)


def everything(study: Path, out: Path) -> None:
    is_ours = (out / "tables" / SUMMARY).exists()
    for name in ("tables", "plots", "report.html"):
        if (out / name).exists() and not is_ours:
            raise CasemtError(f"{out / name} exists and is not casemt's. Name another folder.")
    tables(study / "scores.tsv", out / "tables")
    page(study / "scores.tsv", out / "plots", out / "report.html")
