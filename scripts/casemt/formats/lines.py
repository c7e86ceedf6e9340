"""One file as lines of text in one language."""

from collections.abc import Callable, Iterator

from casemt.formats.opening import File
from casemt.formats.reading import parallel_rows, respace, strictly, text_lines
from casemt.formats.tally import Tally


def strict_lines(file: File) -> Iterator[str]:
    """For a file in which every line counts."""
    return map(respace, strictly(text_lines(file)))


def readable_lines(file: File, convert: Callable[[str], str] = respace) -> Iterator[str]:
    """The lines that have text. A few unreadable ones are dropped and counted."""
    tally = Tally()
    for (line,) in tally.readable(parallel_rows([file]), convert):
        yield line
    tally.judge(file)
