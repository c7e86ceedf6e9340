"""Tab-separated corpora."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from casemt.corpus.opening import File
from casemt.corpus.reading import Fault, Row, text_lines
from casemt.errors import CasemtError

_ROWS_TO_LOOK_AT = 200
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_ROLE = re.compile(
    r"(source|target|src|tgt|trg|original|translation|text|sentence|segment)([ _-]?\w{1,8})?"
)


def _language_named(cell: str, langs: Sequence[str]) -> str | None:
    """Which language a header cell names: `de`, `de-DE`, `text_de`, `German` or `Deutsch`."""
    from pycld2 import LANGUAGES

    names = {name.lower(): code for name, code in LANGUAGES}
    names |= {"deutsch": "de", "englisch": "en", "français": "fr", "español": "es"}
    words = re.findall(r"[^\W_]+", cell.lower())
    codes = [names.get(word, word) for word in words] if len(words) <= 2 else []
    return next((code for code in codes if code in langs), None)


def _is_header(file: File, cells: list[str], columns: Sequence[int], langs: Sequence[str]) -> bool:
    if len(cells) <= max(columns):
        return False
    named = [_language_named(cells[column], langs) for column in columns]
    if named == list(reversed(langs)):
        raise CasemtError(
            f"{file}: the header has the languages the other way round. Check 'columns'."
        )
    roles = [cells[column].strip('" ').lower() for column in columns]
    return named == list(langs) or (roles[0] != roles[1] and all(map(_ROLE.fullmatch, roles)))


def _is_quoted(rows: list[list[str]], columns: Sequence[int]) -> bool:
    """Whether a spreadsheet wrote these rows. Ordinary quotation marks must stay text."""
    cells = [row[at] for row in rows for at in columns if at < len(row) and row[at]]
    with_quotes = [cell for cell in cells if '"' in cell]
    if not all(map(_QUOTED.fullmatch, with_quotes)):
        return False
    return any('""' in cell for cell in with_quotes) or len(with_quotes) == len(cells) > 2


def _unquote(cell: str) -> str | None:
    quoted = _QUOTED.fullmatch(cell)
    if quoted:
        return quoted[1].replace('""', '"')
    return None if cell.startswith('"') else cell


def tsv_rows(
    file: File,
    columns: Sequence[int],
    langs: Sequence[str],
    header: bool | None = None,
    quoted: bool | None = None,
) -> Iterator[Row]:
    """`header` and `quoted` are worked out from the first rows unless given."""
    lines = (
        (number, line)
        for number, line in enumerate(text_lines(file), 1)
        if isinstance(line, Fault) or line.strip()
    )
    head = list(islice(lines, _ROWS_TO_LOOK_AT))
    first_rows = [line.split("\t") for _, line in head if isinstance(line, str)]
    needed = max(columns) + 1
    widths = Counter(len(cells) for cells in first_rows if len(cells) >= needed)
    width = min(widths, key=lambda width: (-widths[width], width), default=needed)
    if header is None:
        header = bool(head) and _is_header(file, str(head[0][1]).split("\t"), columns, langs)
    if header and first_rows:
        width = max(width, len(first_rows[0]))
    if quoted is None:
        quoted = _is_quoted(first_rows[header:], columns)

    for number, line in chain(head[header:], lines):
        if isinstance(line, Fault):
            yield line
            continue
        cells = line.split("\t")
        # One cell too many may be a tab inside a sentence, which would shift the columns.
        if len(cells) < needed or any(cells[width:]):
            yield Fault(str(file), number, f"{len(cells)} tab-separated columns instead of {width}")
        elif not quoted:
            yield tuple([cells[at] for at in columns])
        elif None in (row := tuple(_unquote(cells[at]) for at in columns)):
            yield Fault(str(file), number, "an unclosed quote; set 'quoted: false' if it is text")
        else:
            yield row  # type: ignore[misc]
