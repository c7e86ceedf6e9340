"""Making a trained system into one folder that works anywhere."""

from pathlib import Path
from typing import Any

from casemt.compat import export_files
from casemt.engines.exported import SCORES, Parts
from casemt.io.owned import owned_folder
from casemt.io.tsv import write_tsv
from casemt.marian.checkpoints import require_intact
from casemt.steps.collect import SCORE_COLUMNS, score_rows


def export(system: Parts, measures: list[Path], description: dict[str, Any], out: Path) -> None:
    require_intact(system.model)  # or its damage would get a checksum
    with owned_folder(out, export_files) as folder:
        system.export(folder, description)
        # After the checksums: the system translates alike without its scores.
        rows = (row for path in measures for row in score_rows(description, path))
        write_tsv(folder / SCORES, SCORE_COLUMNS, rows)
