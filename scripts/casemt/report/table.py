"""A table as data, apart from how it is written."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby

from casemt.io.files import json_digest

Key = tuple[str, ...]
Column = tuple[str, str]  # its group, which may be empty, and its own heading

_MOST_COLUMNS = 18  # as in the 2023 paper's widest table


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    spread: str = ""
    is_best: bool = False
    is_significant: bool = False

    def decorated(self, text: str, plus_minus: str = "±", dagger: str = "†") -> str:
        """The text as some format writes it, followed by the spread and the dagger, if any."""
        if self.spread:
            text += f" {plus_minus}{self.spread}"
        return text + dagger if self.is_significant else text


MISSING = Cell("–")


def number(value: float | None, form: str = ".1f", unit: str = "") -> Cell:
    if value is None:
        return MISSING
    text = format(value, form)
    if not text.strip("+-0."):  # no "-0.0"
        text = text.lstrip("+-")
    return Cell(text + unit, value)


def file_name(*parts: str) -> str:
    """Plain enough for any shell and for LaTeX. A name that had to change gets a hash."""
    name = "-".join(parts)
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")
    return plain if plain == name else f"{plain[:80]}-{json_digest(name)[:6]}"


@dataclass
class Table:
    name: str
    title: str
    row_headings: Key
    caveat: str = ""
    notes: list[str] = field(default_factory=list)
    rows: dict[Key, dict[Column, Cell]] = field(default_factory=dict)

    def put(self, row: Key, column: Column, cell: Cell) -> None:
        self.rows.setdefault(row, {})[column] = cell

    @property
    def caption(self) -> str:
        return f"{self.title} ({self.caveat})" if self.caveat else self.title

    @property
    def columns(self) -> list[Column]:
        """Those that hold anything, each group's together."""
        every = dict.fromkeys(column for cells in self.rows.values() for column in cells)
        used = [c for c in every if any(r.get(c, MISSING) != MISSING for r in self.rows.values())]
        groups = list(dict.fromkeys(group for group, _ in used))
        return sorted(used, key=lambda column: groups.index(column[0]))

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each group of columns with its width; nothing if no column is in a group."""
        spans = [(name, len(list(run))) for name, run in groupby(self.columns, lambda c: c[0])]
        return spans if any(name for name, _ in spans) else []

    def body(self) -> list[tuple[Key, list[Cell]]]:
        columns = self.columns
        return [(key, [row.get(c, MISSING) for c in columns]) for key, row in self.rows.items()]

    def _only(self, columns: list[Column]) -> "Table":
        rows = {key: {c: row.get(c, MISSING) for c in columns} for key, row in self.rows.items()}
        return replace(self, rows=rows)

    def panels(
        self, fits: Callable[["Table"], bool] = lambda panel: len(panel.columns) <= _MOST_COLUMNS
    ) -> list["Table"]:
        """The table cut into narrower ones, to be stacked. A group stays whole if it fits."""
        parts: list[list[Column]] = []
        for name, run in groupby(self.columns, lambda column: column[0]):
            group = list(run)
            for more in [group] if name and fits(self._only(group)) else [[c] for c in group]:
                if parts and fits(self._only(parts[-1] + more)):
                    parts[-1] += more
                else:
                    parts.append(more)
        return list(map(self._only, parts)) or [self]

    def mark_best(self, places: Iterable[tuple[Key, Column]], lowest: bool = False) -> None:
        """Cells that read the same as the best are marked with it."""
        cells = {(row, column): self.rows[row][column] for row, column in places}
        known = [cell for cell in cells.values() if cell.value is not None]
        if len(known) > 1:
            best = (min if lowest else max)(known, key=lambda cell: cell.value or 0)
            for (row, column), cell in cells.items():
                self.put(row, column, replace(cell, is_best=cell.text == best.text))

    def mark_best_in(self, column: Column, lowest: bool = False) -> None:
        self.mark_best([(row, column) for row in self.rows if column in self.rows[row]], lowest)
