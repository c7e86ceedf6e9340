"""Text files as people have them: any line ends, UTF-8 or UTF-16, with the odd broken line."""

import codecs
import html
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html.entities import html5
from typing import TypeVar

from casemt.errors import CasemtError
from casemt.formats.opening import File
from casemt.text.lines import aligned, tidy

T = TypeVar("T")

MAX_LINE_CHARACTERS = 100_000

_UNDECODABLE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|([A-Za-z][A-Za-z0-9]{1,31}));")

codecs.register_error("casemt-mark", lambda error: ("\udcff", getattr(error, "end")))  # noqa: B009


@dataclass(frozen=True)
class Fault:
    """Stands in for a line or row that cannot be read, so that the rest keep their places."""

    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}"


Row = tuple[str, ...] | Fault


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Without a mark, UTF-16 shows in the zero bytes of its spaces and line ends, all on one side.
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) * 20 > len(start) and min(even, odd) * 4 < max(even, odd) > 2:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def text_lines(file: File, limit: int = MAX_LINE_CHARACTERS) -> Iterator[str | Fault]:
    """Each line without its line end or byte order mark."""
    with file.open() as binary:
        encoding = _encoding(binary.peek(4096)[:4096])
        stream = io.TextIOWrapper(binary, encoding, errors="casemt-mark", newline="\n")
        number, first_has_cr = 0, False
        while line := stream.readline(limit + 2):
            number += 1
            is_whole = line[-1] == "\n"
            line = line.rstrip("\r\n")
            if number == 1 and "\r" in line:
                first_has_cr = True
                if not is_whole:
                    break
            if len(line) > limit:
                while not is_whole and (rest := stream.readline(limit)):
                    is_whole = rest[-1] == "\n"
                yield Fault(str(file), number, f"longer than {limit:,} characters")
            elif line.isascii() or line.isprintable():
                yield line
            elif _UNDECODABLE.search(line):
                yield Fault(str(file), number, f"not valid {encoding.upper()}; save it as UTF-8")
            else:
                yield line.lstrip("\ufeff")
        if number == 1 and first_has_cr:
            raise CasemtError(f"{file}: its lines end in CR alone. Save it with LF or CRLF.")


def parallel_rows(files: list[File]) -> Iterator[Row]:
    for row in aligned(*((file, text_lines(file)) for file in files)):
        for cell in row:
            if isinstance(cell, Fault):
                yield cell
                break
        else:
            yield row  # type: ignore[misc]


def strictly(items: Iterable[T | Fault]) -> Iterator[T]:
    """Stop at the first fault, where every line counts."""
    for item in items:
        if isinstance(item, Fault):
            raise CasemtError(f"{item}.")
        yield item


def respace(text: str) -> str:
    """Control characters and Unicode's line separators become spaces; runs of spaces become one."""
    if not text.isprintable():
        text = _CONTROL.sub(" ", text)
    return tidy(text)


def _unescape(entity: re.Match[str]) -> str:
    # `html.unescape` alone would also rewrite the start of an unknown name, and `&copy=1` in a URL.
    return html5.get(entity[1] + ";", entity[0]) if entity[1] else html.unescape(entity[0])


def clean(text: str) -> str:
    return respace(_ENTITY.sub(_unescape, text) if "&" in text else text)
