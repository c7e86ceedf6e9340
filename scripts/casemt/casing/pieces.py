"""Case said after segmentation, piece by piece: Berard et al.'s tags and Marian's factors."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from enum import IntEnum

from casemt.casing.letters import Letters
from casemt.text.escaping import Escaper


class Shape(IntEnum):
    LOWER = 0
    TITLE = 1
    UPPER = 2


def shapes_of(chunks: list[str], surfaces: Iterable[str], letters: Letters) -> Iterator[Shape]:
    """The shape of each piece of a word, given the text that each stands for.

    No piece reaches across two chunks. All pieces of an UPPER chunk are UPPER, one letter or many.
    """
    remaining = iter(chunks)
    chunk, position, is_upper = "", 0, False
    for surface in surfaces:
        length = len(surface.strip(" "))
        if length and position == len(chunk):
            chunk, position = next(remaining), 0
            is_upper = letters.title(letters.fold(chunk)) != chunk
        cased = chunk[position : position + length]
        position += length
        if not letters.has_capital(cased):
            yield Shape.LOWER
        else:
            yield Shape.UPPER if is_upper else Shape.TITLE


def apply_shape(shape: Shape, text: str, letters: Letters) -> str:
    if shape == Shape.LOWER:
        return text
    return letters.title(text) if shape == Shape.TITLE else letters.upper(text)


class Notation(ABC):
    """How a piece's shape is written for the model."""

    extra_tokens: tuple[str, ...] = ()

    @abstractmethod
    def write(self, piece: str, shape: Shape) -> str: ...

    @abstractmethod
    def read(self, tokens: list[str]) -> list[tuple[str, Shape]]:
        """Accepts any sequence of tokens."""


class InlineTags(Notation):
    """`<T>` or `<U>` after each cased piece. Pieces have no capitals, so none is a tag."""

    extra_tokens = ("<T>", "<U>")
    _SUFFIXES = ("", " <T>", " <U>")

    def write(self, piece: str, shape: Shape) -> str:
        return piece + self._SUFFIXES[shape]

    def read(self, tokens: list[str]) -> list[tuple[str, Shape]]:
        pieces: list[tuple[str, Shape]] = []
        for token in tokens:
            if token not in self.extra_tokens:
                pieces.append((token, Shape.LOWER))
            elif pieces:
                pieces[-1] = (pieces[-1][0], Shape(self.extra_tokens.index(token) + 1))
        return pieces


class Factors(Notation):
    """`piece|c0`, `|c1` or `|c2`, with the characters of Marian's factor syntax escaped."""

    _ESCAPER = Escaper("|\\#_")
    _NAMES = ("c0", "c1", "c2")

    @classmethod
    def lemma(cls, piece: str) -> str:
        return cls._ESCAPER.escape(piece)

    @classmethod
    def vocabulary(cls, specials: Iterable[str], pieces: Iterable[str]) -> Iterator[str]:
        """The lines of an `.fsv` file."""
        yield from ("_lemma", "_c", *(f"{name} : _c" for name in cls._NAMES), "_has_c")
        yield from (f"{special} : _lemma" for special in specials)
        yield from (f"{cls.lemma(piece)} : _lemma _has_c" for piece in pieces)

    def write(self, piece: str, shape: Shape) -> str:
        return f"{self.lemma(piece)}|{self._NAMES[shape]}"

    def read(self, tokens: list[str]) -> list[tuple[str, Shape]]:
        pieces = []
        for token in tokens:
            lemma, _, factor = token.partition("|")
            shape = Shape(self._NAMES.index(factor)) if factor in self._NAMES else Shape.LOWER
            pieces.append((self._ESCAPER.unescape(lemma), shape))
        return pieces
