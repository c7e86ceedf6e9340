"""Users' text as lines: any UTF, LF or CRLF, and the odd broken line."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TypeVar

from casemt.errors import CasemtError

T = TypeVar("T")

MAX_LINE_CHARACTERS = 100_000
TOO_LONG = f"longer than {MAX_LINE_CHARACTERS:,} characters"
_BLOCK_CHARACTERS = 1 << 20

# json tells the UTFs apart by a byte order mark or an ASCII character, so it is shown the first.
_TELLTALE = re.compile(rb"\A(?:\xff\xfe|\xfe\xff|\0\0|.\0\0\0)|\0[\n\r -@]\0")


@dataclass(frozen=True)
class Fault:
    """Stands in for a line or row that cannot be read, so that the rest keep their places."""

    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}"


@dataclass(frozen=True)
class Block:
    """Some whole lines of a file."""

    file: str
    first_line: int
    text: str

    def lines(self) -> list[str]:
        """Each line without its line end or byte order mark."""
        lines = self.text.removesuffix("\n").split("\n")
        if "\r" in self.text or "\ufeff" in self.text:
            return [line.rstrip("\r").lstrip("\ufeff") for line in lines]
        return lines

    def checked_lines(self) -> Iterable[str | Fault]:
        lines = self.lines()
        if max(map(len, lines)) <= MAX_LINE_CHARACTERS and _is_decoded(self.text):
            return lines
        return (
            Fault(self.file, number, cause) if (cause := cause_of_fault(line)) else line
            for number, line in enumerate(lines, self.first_line)
        )


def _is_decoded(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def cause_of_fault(text: str) -> str | None:
    if len(text) > MAX_LINE_CHARACTERS:
        return TOO_LONG
    if not _is_decoded(text):
        return "not valid UTF-8, nor in an 'encoding' that was named; save it as UTF-8, or name one"
    return None


class Text:
    """A binary stream as text. Undecodable bytes become lone surrogates, which spoil one line."""

    def __init__(self, name: object, binary: io.BufferedReader, encoding: str | None = None):
        self.name, self.binary = str(name), binary
        start = binary.peek()
        telltale = _TELLTALE.search(start, 0, 4096)
        utf = json.detect_encoding(start[telltale.start() & ~1 :] if telltale else start)
        encoding = (encoding or utf) if utf == "utf-8" else utf
        errors = "surrogatepass" if re.match("(?i)utf.?(16|32)", encoding) else "surrogateescape"
        self.stream = io.TextIOWrapper(binary, encoding, errors, newline="\n")
        self.start = start.decode(encoding, "ignore").lstrip("\ufeff")
        """The first few thousand characters, which show the format."""

    def allow_cr(self) -> None:
        """Let lines end in CR alone, as in the tables that Excel saves for a Macintosh."""
        if "\r" in self.start and "\n" not in self.start:
            self.stream.reconfigure(newline=None)

    def read(self, size: int, up_to_line_end: int = MAX_LINE_CHARACTERS + 2) -> str:
        try:
            return (self.stream.read(size) if size else "") + self.stream.readline(up_to_line_end)
        except UnicodeError as error:
            problem = f"is cut short, or not {self.stream.encoding}"
            raise CasemtError(f"{self.name} {problem}.") from error

    def _refuse_cr(self, only_line: str) -> None:
        """A lone CR is a space, unless it is all that ends the lines of a file."""
        if "\r" in only_line.rstrip("\r\n"):
            raise CasemtError(f"{self.name}: its lines end in CR alone. Save it with LF or CRLF.")

    def blocks(self, size: int = _BLOCK_CHARACTERS) -> Iterator[Block]:
        """A line that is far past the limit is cut, and the rest of it passed over."""
        number = 1
        while text := self.read(size):
            if number == 1 and "\n" not in text[:-1]:
                self._refuse_cr(text)
            yield Block(self.name, number, text)
            number += text.count("\n", 0, -1) + 1
            while text[-1] != "\n" and (text := self.read(0)):
                pass

    def lines(self) -> Iterator[str | Fault]:
        return chain.from_iterable(map(Block.checked_lines, self.blocks()))

    def arriving_lines(self) -> Iterator[str]:
        """Each line as soon as it is there. One that cannot be read is an error."""
        for number, line in enumerate(iter(partial(self.read, 0), ""), 1):
            if number == 1 and line[-1] != "\n":
                self._refuse_cr(line)
            line = line.rstrip("\r\n").lstrip("\ufeff")
            if cause := cause_of_fault(line):
                raise CasemtError(f"{Fault(self.name, number, cause)}.")
            yield line


def check_encoding(name: str) -> str:
    try:
        "a".encode(name, "surrogateescape")
    except (LookupError, ValueError) as error:
        raise CasemtError(f"'{name}' is not an encoding such as cp1252 or shift_jis.") from error
    return name


def strictly(items: Iterable[T | Fault]) -> Iterator[T]:
    """Stop at the first fault, where every line counts."""
    for item in items:
        if isinstance(item, Fault):
            raise CasemtError(f"{item}.")
        yield item
