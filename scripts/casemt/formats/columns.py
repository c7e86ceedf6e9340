"""Which columns of a table hold the text, and where its data begins."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from casemt.errors import CasemtError
from casemt.formats.header import (
    Cells,
    find_header,
    is_language_code,
    language_columns,
    named_columns,
    role_columns,
    tag_named,
)
from casemt.text.languages import code_of

logger = logging.getLogger(__name__)

FIRST_TWO = (0, 1)
FIRST_ROWS = 200  # from which a table's layout is worked out
_ADVICE = "Name the columns in a header, or under 'columns' in a config."


@dataclass(frozen=True)
class TableOptions:
    """What the user has said of a table. The rest is worked out from its first rows."""

    columns: Sequence[int] | None = None
    width: int = 0
    """How many columns the user has counted."""
    header: bool | None = None
    quoted: bool | None = None
    needs_header: bool = False
    """Whether, without `columns`, only a header may give the order of the languages."""


def _holds_only(test: Callable[[str], bool], rows: Sequence[Cells], column: int) -> bool:
    cells = [row[column] for row in rows if column < len(row) and row[column].strip()]
    return bool(cells) and all(map(test, cells))


def _is_no_text(cell: str) -> bool:
    return is_language_code(cell) or not any(map(str.isalpha, cell))


def _by_header(name: str, rows: Sequence[Cells], langs: Sequence[str]) -> list[int] | None:
    """The columns that the first row names, if it names any."""
    named = named_columns(rows[0], langs)
    if not named:
        return None
    columns = [found[0] for found in named]
    if any(len(found) > 1 for found in named) or columns[0] == columns[1]:
        rivals = ", ".join(dict.fromkeys(rows[0][at] for found in named for at in found))
        raise CasemtError(f"{name}: the header fits more than one way ({rivals}). {_ADVICE}")
    # In Wordfast's tables each text follows a column of language codes, which bears the name.
    is_labelled = all(_holds_only(is_language_code, rows[1:], at) for at in columns)
    return [at + 1 for at in columns] if is_labelled else columns


def _check_first_two(name: str, rows: Sequence[Cells], langs: Sequence[str]) -> None:
    """Refuse a table without a header of ours whose first columns cannot be the two languages."""
    filled = [row for row in rows if "".join(row).strip()]
    if filled and max(map(len, filled)) < len(FIRST_TWO):
        raise CasemtError(
            f"{name} has only one column. Give a file for each language, or both in columns "
            "separated by tabs; commas and semicolons need a header, or a name ending in .csv."
        )
    first = next((row for row in filled if sum(map(bool, row)) > 1), ())
    languages = {code_of(tag_named(cell).partition("-")[0]) for cell in first} - {None}
    names_ours = any(language_columns(first, langs))
    if names_ours and len(languages) > 1 and not all(language_columns(first, langs)):
        raise CasemtError(f"{name}: the header has {', '.join(first)}, not {' and '.join(langs)}.")
    if len(first) > len(FIRST_TWO) or names_ours or any(role_columns(first)):
        for at in FIRST_TWO:
            if _holds_only(_is_no_text, filled[filled.index(first) + 1 :], at):
                raise CasemtError(f"{name}: column {at + 1} holds numbers or codes. {_ADVICE}")
    logger.info("%s: no header names the languages; read %s.", name, _places(langs, FIRST_TWO))


def _check_given(
    name: str, rows: Sequence[Cells], langs: Sequence[str], given: Sequence[int]
) -> None:
    """Refuse columns that the header, the first row, contradicts."""
    named = language_columns(rows[0], langs)
    # "Source" and "target" say nothing of which language is which, so only languages count.
    if all(named) and not all(at in found for at, found in zip(given, named, strict=True)):
        columns = _by_header(name, rows, langs)
        if columns and columns != list(given):
            raise CasemtError(f"{name}: the header has {_places(langs, columns)}. Check 'columns'.")


def _places(langs: Sequence[str], columns: Sequence[int]) -> str:
    return " and ".join(f"{x} in column {at + 1}" for x, at in zip(langs, columns, strict=True))


def lay_out(
    name: str, rows: Sequence[Cells], langs: Sequence[str], options: TableOptions
) -> tuple[int, Sequence[int]]:
    """From a table's first rows: how many precede the data, and each language's column."""
    given = options.columns
    at = None if options.header is False else find_header(rows, langs, given or FIRST_TWO)
    if options.needs_header and not given and (at is None or not named_columns(rows[at], langs)):
        raise CasemtError(
            f"{name} has no header that names its languages, so 'tsv' needs 'columns', "
            "the language of each column: [de, en]."
        )
    if options.header and at is None:
        at = next((at for at, row in enumerate(rows) if "".join(row).strip()), None)
    if at is None:
        if not given:
            _check_first_two(name, rows, langs)
        if options.header is None and rows and sum(map(bool, rows[0])) == 1 < len(rows[0]):
            logger.warning("%s: row 1 has one cell. If it is a title, set 'header: true'.", name)
        return 0, given or FIRST_TWO
    if given and not options.header:
        _check_given(name, rows[at:], langs, given)
    columns = given or _by_header(name, rows[at:], langs) or FIRST_TWO
    logger.info("%s: skipped the header in row %d; read %s.", name, at + 1, _places(langs, columns))
    return at + 1, columns
