"""Streams of UTF-8 lines. A line ends at a line feed and nowhere else."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, TypeVar, cast

from isal import igzip

from casemt.errors import CasemtError
from casemt.io.files import atomic

T = TypeVar("T")

BATCH_LINES = 2000
_BLOCK_CHARACTERS = 1 << 16
_ASCII_CONTROL = re.compile("[\x00-\x1f\x7f]")


def tidy(line: str) -> str:
    """The line with no ASCII control character and no leading, trailing or doubled space."""
    if not line.isprintable():
        line = _ASCII_CONTROL.sub(" ", line)
    if "  " in line:
        return " ".join(filter(None, line.split(" ")))
    return line.strip(" ")


def tidy_all(lines: list[str]) -> list[str]:
    """One look at the whole batch usually shows that there is nothing to do."""
    import numpy as np  # here, so that jobs that only move data start sooner

    codes = np.frombuffer(f" {' '.join(lines)} ".encode(), np.uint8)
    is_space = codes == ord(" ")
    is_tidy = not (codes.min() < 0x20 or 0x7F in codes or (is_space[1:] & is_space[:-1]).any())
    return lines if is_tidy else list(map(tidy, lines))


def as_lines(lines: Iterable[str]) -> Iterable[str]:
    """Refuse a string where lines are expected, since it would pass for its characters."""
    if isinstance(lines, str):
        raise CasemtError("Pass a list or stream of lines, not one string: [line].")
    return lines


def count_tokens(line: str) -> int:
    return line.count(" ") + 1 if line else 0


def batched(items: Iterable[T], size: int = BATCH_LINES) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def read_lines(path: Path) -> Iterator[str]:
    """Lines of a file that casemt wrote. Users' files go through `io.decoding`."""
    opener = igzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="\n") as stream:
        while block := stream.read(_BLOCK_CHARACTERS) + stream.readline():
            yield from block.removesuffix("\n").split("\n")


class LineWriter:
    def __init__(self, stream: IO[bytes], errors: str = "strict") -> None:
        self._stream, self._errors = stream, errors
        self.count = 0

    def write(self, lines: Iterable[str]) -> None:
        for batch in batched(lines):
            data = ("\n".join(batch) + "\n").encode(errors=self._errors)
            if data.count(b"\n") != len(batch):
                raise ValueError("A line contains a line feed, which would shift later lines.")
            self._stream.write(data)
            self.count += len(batch)


@contextmanager
def line_writer(path: Path) -> Iterator[LineWriter]:
    """Write atomically, compressed if the name ends in `.gz`."""
    with atomic(path) as scratch, ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(scratch.open("wb"))
        if path.suffix == ".gz":
            # No name or time in the header, so that equal text gives equal files.
            compressed = igzip.IGzipFile("", "wb", 1, stream, mtime=0)  # type: ignore[no-untyped-call]
            stream = cast(IO[bytes], stack.enter_context(compressed))
        yield LineWriter(stream)


def write_lines(path: Path, lines: Iterable[str]) -> int:
    with line_writer(path) as writer:
        writer.write(lines)
    return writer.count


def expect_lines(what: object, found: int, expected: int) -> None:
    if found != expected:
        raise CasemtError(f"{what} has {found} lines where {expected} were expected.")
