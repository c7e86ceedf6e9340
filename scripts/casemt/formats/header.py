"""Recognising a table's header, and the columns that it names."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from casemt.formats.tags import best_fits
from casemt.text.languages import code_of

Cells = Sequence[str]

_ROWS_UP_TO_A_HEADER = 15
_MAX_COLUMNS = 1000
_LONGEST_NAME = 50
_ROLES = (
    "source|src|original|ausgangstext|quelltext|quelle",
    "target|tgt|trg|translation|translated|zieltext|ziel|übersetzung",
)
_TEXT = "text|sentence|segment|term|string"
_ROLE_NAMES = [re.compile(f"({role})([ _-]?({_TEXT}))?s?") for role in _ROLES]
_COLUMN_WORD = re.compile("|".join([*_ROLES, _TEXT]))
_VAGUE_NAME = re.compile(
    r"(source|target|src|tgt|trg|original|translation|text|sentence|segment)([ _-]\w{1,8}|\d)?"
)
_CODE = re.compile(r"%?([a-z]{2,3})([-_]\w{2,4})*")


def _name(cell: str) -> str:
    return normalize("NFC", cell).strip().strip('"').lower() if len(cell) < _LONGEST_NAME else ""


def is_language_code(cell: str) -> bool:
    code = _CODE.fullmatch(_name(cell))
    return bool(code and code_of(code[1]))


def tag_named(cell: str) -> str:
    """The language tag in a cell such as `de-DE`, `text_de`, `German` or `German (Germany)`."""
    name, _, aside = _name(cell).partition("(")
    words = [word for word in re.findall(r"[^\W_]+", name) if not _COLUMN_WORD.fullmatch(word)]
    if name.endswith((".", "!", "?")) or (len(words) > 1 and " " in name.strip()):
        return ""  # "In English" is text
    if len(words) == 2 and not code_of(words[0]):
        words.reverse()  # "title_de"
    first, *rest = [*words, *re.findall(r"[^\W_]+", aside)] or [""]
    return "-".join([code_of(first) or first, *rest])


def language_columns(cells: Cells, langs: Sequence[str]) -> list[list[int]]:
    """For each language, the columns named after it. `de` goes before `de_comment`."""
    found = [best_fits([tag_named(cell) for cell in cells[:_MAX_COLUMNS]], lang) for lang in langs]
    return [[at for at in some if "_" not in cells[at]] or some for some in found]


def role_columns(cells: Cells) -> list[list[int]]:
    """The columns named as the source, and those named as the target."""
    names = list(map(_name, cells[:_MAX_COLUMNS]))
    return [[at for at, name in enumerate(names) if role.fullmatch(name)] for role in _ROLE_NAMES]


def named_columns(cells: Cells, langs: Sequence[str]) -> list[list[int]] | None:
    """The columns that a header gives to each language, or else to source and target."""
    return next(filter(all, (language_columns(cells, langs), role_columns(cells))), None)


def _is_vague_header(cells: Cells, columns: Sequence[int]) -> bool:
    names = {_name(cells[at]) for at in columns if at < len(cells)}
    return len(names) == 2 and all(map(_VAGUE_NAME.fullmatch, names))


def _is_label(rows: Sequence[Cells], columns: Sequence[int]) -> bool:
    """Whether different rows give the same languages, as `en, Hello, de, Hallo` does."""
    labels = [[row[at : at + 1] for at in columns] for row in rows]
    return rows[0] != rows[-1] and labels[0] == labels[-1]


def find_header(rows: Sequence[Cells], langs: Sequence[str], columns: Sequence[int]) -> int | None:
    """The header's index. Titles above it have fewer cells, or are set off by an empty row."""
    widest_title = 0
    for index, cells in enumerate(rows[:_ROWS_UP_TO_A_HEADER]):
        filled = sum(1 for cell in cells if cell.strip())
        named = named_columns(cells, langs)
        if named and _is_label(rows[index : index + 2], [found[0] for found in named]):
            return None
        # Two codes are never a sentence and its translation, as "English" and "Englisch" may be.
        is_sure = filled > widest_title or any(map(is_language_code, cells))
        if is_sure and (named or _is_vague_header(cells, columns)):
            return index
        widest_title = max(widest_title, filled) if filled else 0
    return None
