"""Tab-separated corpora."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from casemt.errors import CasemtError
from casemt.formats.opening import File
from casemt.formats.reading import Fault, Row, text_lines

Numbered = tuple[int, str | Fault]

_ROWS_TO_LOOK_AT = 200
_ROWS_UP_TO_A_HEADER = 6
_MAX_BREAKS_IN_A_CELL = 10
_UNCLOSED = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+$')
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_ROLE = re.compile(
    r"(source|target|src|tgt|trg|original|translation|text|sentence|segment)([ _-]\w{1,8}|\d)?"
)


def _language_named(cell: str, langs: Sequence[str]) -> str | None:
    """Which language a header cell names: `de`, `de-DE`, `text_de`, `German` or `Deutsch`."""
    from pycld2 import LANGUAGES

    names = {name.lower(): code for name, code in LANGUAGES}
    names |= {"deutsch": "de", "englisch": "en", "français": "fr", "español": "es"}
    words = re.findall(r"[^\W_]+", cell.lower())
    if len(words) > 2 or (" " in cell.strip() and not any(map(_ROLE.fullmatch, words))):
        return None  # "In English" is text
    return next((code for word in words if (code := names.get(word, word)) in langs), None)


def _is_header(file: File, cells: list[str], columns: Sequence[int], langs: Sequence[str]) -> bool:
    everywhere = [_language_named(cell, langs) for cell in cells]
    named = [everywhere[column] for column in columns]
    if named != list(langs) and set(langs) <= set(everywhere):
        places = " and ".join(f"{lang} in column {everywhere.index(lang) + 1}" for lang in langs)
        raise CasemtError(f"{file}: the header has {places}. Check 'columns'.")
    roles = [cells[column].strip('" ').lower() for column in columns]
    return named == list(langs) or (roles[0] != roles[1] and all(map(_ROLE.fullmatch, roles)))


def _is_quoted(rows: list[list[str]], columns: Sequence[int]) -> bool:
    """Whether a spreadsheet wrote these rows. Ordinary quotation marks must stay text."""
    cells = [row[at] for row in rows for at in columns if at < len(row) and row[at]]
    with_quotes = [cell for cell in cells if '"' in cell]
    if not all(map(_QUOTED.fullmatch, with_quotes)):
        return False
    return (
        any('""' in cell or "\n" in cell for cell in with_quotes)
        or len(with_quotes) == len(cells) > 2
    )


def _unquote(cell: str) -> str | None:
    quoted = _QUOTED.fullmatch(cell)
    if quoted:
        return quoted[1].replace('""', '"')
    return None if cell.startswith('"') else cell


def _rest_of_cell(line: str, following: Iterable[Numbered], needed: int) -> list[str]:
    """The lines that continue a quoted cell. If all look like rows, the quote is just text."""
    rest = []
    for _, more in following:
        if isinstance(more, Fault):
            break
        rest.append(more)
        if '"' in more.replace('""', ""):
            cell = "\n".join([line.rpartition("\t")[2], *rest]).partition("\t")[0]
            is_split = any(part.count("\t") + 1 < needed for part in [line, *rest])
            return rest if is_split and _QUOTED.fullmatch(cell) else []
    return []


def _joined(lines: Iterator[Numbered], needed: int) -> Iterator[Numbered]:
    """A spreadsheet keeps a line break inside a quoted cell, which spreads a row over lines."""
    ahead: deque[Numbered] = deque()
    while numbered := (ahead.popleft() if ahead else next(lines, None)):
        number, line = numbered
        while isinstance(line, str) and '"' in line and _UNCLOSED.search(line):
            ahead.extend(islice(lines, _MAX_BREAKS_IN_A_CELL - len(ahead)))
            rest = _rest_of_cell(line, ahead, needed)
            if not rest:
                break
            line = "\n".join([line, *rest])
            for _ in rest:
                ahead.popleft()
        yield number, line


def _header_rows(
    file: File, head: list[Numbered], columns: Sequence[int], langs: Sequence[str]
) -> int:
    """How many rows to skip: a header, and any title above it."""
    for count, (_, line) in enumerate(head[:_ROWS_UP_TO_A_HEADER], 1):
        cells = str(line).split("\t")
        if len(cells) > max(columns) and all(cells[column] for column in columns):
            return count if _is_header(file, cells, columns, langs) else 0
    return 0


def tsv_rows(
    file: File,
    columns: Sequence[int],
    langs: Sequence[str],
    header: bool | None = None,
    quoted: bool | None = None,
) -> Iterator[Row]:
    """`header` and `quoted` are worked out from the first rows unless given."""
    needed = max(columns) + 1
    lines: Iterator[Numbered] = (
        (number, line)
        for number, line in enumerate(text_lines(file), 1)
        if isinstance(line, Fault) or line.strip()
    )
    if quoted is not False:
        lines = _joined(lines, needed)
    head = list(islice(lines, _ROWS_TO_LOOK_AT))
    skipped = _header_rows(file, head, columns, langs) if header is None else int(header)
    first_rows = [line.split("\t") for _, line in head[skipped:] if isinstance(line, str)]
    widths = Counter(len(cells) for cells in first_rows if len(cells) >= needed)
    width = min(widths, key=lambda width: (-widths[width], width), default=needed)
    if skipped and head:
        width = max(width, str(head[skipped - 1][1]).count("\t") + 1)
    if quoted is None:
        quoted = _is_quoted([cells for cells in first_rows if len(cells) == width], columns)

    for number, line in chain(head[skipped:], lines):
        if isinstance(line, Fault):
            yield line
            continue
        cells = line.split("\t")
        # One cell too many may be a tab inside a sentence, which would shift the columns.
        if len(cells) < needed or (len(cells) > width and (width > needed or any(cells[width:]))):
            yield Fault(str(file), number, f"{len(cells)} tab-separated columns instead of {width}")
        elif not quoted:
            yield tuple([cells[at] for at in columns])
        elif None in (row := tuple(_unquote(cells[at]) for at in columns)):
            yield Fault(str(file), number, "an unclosed quote; set 'quoted: false' if it is text")
        else:
            yield row  # type: ignore[misc]
