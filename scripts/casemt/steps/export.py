"""Making a trained system into one folder that works anywhere."""

from pathlib import Path
from typing import Any

from casemt.experiment.translator import Parts
from casemt.steps.collect import SCORE_COLUMNS, score_rows
from casemt.text.files import atomic_folder
from casemt.text.tsv import write_tsv


def export(
    method: Path,
    model: Path,
    restorer: Path | None,
    decoder: dict[str, Any],
    measures: list[Path],
    description: dict[str, Any],
    out: Path,
) -> None:
    with atomic_folder(out) as folder:
        Parts(method, model, decoder, restorer).export(folder, description)
        rows = (row for path in measures for row in score_rows(description, path))
        write_tsv(folder / "scores.tsv", SCORE_COLUMNS, rows)
