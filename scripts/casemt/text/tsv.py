"""Result tables on disk, safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from casemt.errors import CasemtError
from casemt.text.files import atomic

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]?\d+)?%?")


def _is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def as_text(cell: object) -> str:
    """A cell that no spreadsheet evaluates: a would-be formula gets a leading apostrophe."""
    text = str(cell)
    return "'" + text if _is_formula(text) else text


def _as_written(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([as_text(row[column]) for column in columns] for row in rows)


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        reader = csv.reader(stream, delimiter="\t")
        columns = next(reader, [])
        rows = []
        for cells in filter(None, reader):
            if len(cells) != len(columns):
                raise CasemtError(
                    f"{path}, line {reader.line_num}: {len(cells)} cells, not {len(columns)}."
                )
            rows.append(dict(zip(columns, map(_as_written, cells), strict=True)))
        return rows
