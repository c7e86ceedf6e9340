"""Writing a study's tables, plots and page from its result tables."""

from collections.abc import Sequence
from pathlib import Path

from casemt.errors import CasemtError
from casemt.evaluation.analysis.findings import findings
from casemt.evaluation.analysis.results import REHEARSAL, Results
from casemt.evaluation.report.building import labels_note
from casemt.evaluation.report.claim_tables import claims_as_text, claims_counted
from casemt.evaluation.report.render import as_plain_text, write_tables
from casemt.evaluation.report.several import all_tables, load_studies
from casemt.io.files import write_text
from casemt.io.layout import PRINTED, SCORES
from casemt.io.legacy import make_room_for_plots
from casemt.io.owned import owned_folder

_MOST_PRINTED = 8
_OUR_HEADING = b": how should this system handle letter case?</h1>"


def _refuse_to_replace_anothers_page(path: Path) -> None:
    if path.exists() and not (path.is_file() and _OUR_HEADING in path.read_bytes()):
        raise CasemtError(f"{path} exists and is not casemt's. Move it, or name another folder.")


def publish_tables(studies: Sequence[Results], out: Path) -> None:
    made = all_tables(*studies)
    printed = "variants-" if len(studies) == 1 else "studies-"
    overviews = [table for table in made if table.name.startswith(printed)][:_MOST_PRINTED]
    main, closing = list(map(as_plain_text, overviews)), []
    for study in studies:
        prefix = f"{study.name}, " if len(studies) > 1 else ""
        verdicts = [f"{prefix}{each.title}: {each.verdict}" for each in findings(study)]
        closing += [*verdicts, labels_note(study) if verdicts else ""]
        closing += [prefix + note for note in (study.missing_note(), study.older_note()) if note]
    if len(studies) == 1 and (claims := next((t for t in made if t.name == "claims"), None)):
        if studies[0].study.get("published") or studies[0].citation:
            main.append(claims_as_text(claims))
        else:
            closing.append(claims_counted(claims))
    if all(REHEARSAL in study.study_caveats for study in studies):  # no advice from such figures
        main, closing = [], [studies[0].study_caveats[REHEARSAL]]
    closing.append(f"All tables: {out}")
    closing[-1] += "".join(f"\nAll scores: {study.folder / SCORES}" for study in studies)
    write_tables(made, main, "\n\n".join(filter(None, closing)), out)


def publish_page(studies: Sequence[Results], plots: Path, out: Path) -> None:
    from casemt.evaluation.report.page import render_page
    from casemt.evaluation.report.plots import draw_plots

    _refuse_to_replace_anothers_page(out)
    with owned_folder(plots) as scratch:
        drawn: dict[str, bytes] = {}
        for study in studies:
            drawn |= draw_plots(study, scratch, is_named=len(studies) > 1)
        html = render_page(studies, drawn)
        make_room_for_plots(plots, scratch)
    write_text(out, html)


def everything(folders: Sequence[Path], out: Path) -> str:
    """Write the tables, plots and page of one or more studies, and return the text to print."""
    _refuse_to_replace_anothers_page(out / "report.html")
    studies = load_studies(folders)
    publish_tables(studies, out / "tables")
    publish_page(studies, out / "plots", out / "report.html")
    summary = (out / "tables" / PRINTED).read_text(encoding="utf-8")
    return f"{summary.rstrip()}\nThe report: {out / 'report.html'}"
