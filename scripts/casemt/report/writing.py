"""A folder of tables, each in three formats."""

import textwrap
from pathlib import Path

from casemt.report.render import as_csv, as_latex, as_markdown, as_plain_text, latex_document
from casemt.report.table import Table
from casemt.text.files import atomic_folder, write_text

SUMMARY = "summary.txt"


def write_tables(tables: list[Table], main: list[Table], closing: str, out: Path) -> None:
    """The main tables and the closing words are what a run prints when it ends."""
    lines = (
        textwrap.fill(line, 100, break_on_hyphens=False, break_long_words=False)
        for line in closing.split("\n")
    )
    with atomic_folder(out) as folder:
        for table in tables:
            write_text(folder / f"{table.name}.md", as_markdown(table))
            write_text(folder / f"{table.name}.csv", as_csv(table))
            write_text(folder / f"{table.name}.tex", as_latex(table))
        write_text(folder / "all.tex", latex_document(tables))
        write_text(folder / SUMMARY, "\n".join([*map(as_plain_text, main), *lines]) + "\n")
