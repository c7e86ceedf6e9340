"""What every case scheme offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from casemt.casing.letters import Letters, letters_of
from casemt.text.case import case_of


class Scheme:
    """Rewrites clean lines of one language before segmentation, and restores them after it.

    The base class changes nothing, which is the `raw` method.
    """

    tags: ClassVar[tuple[str, ...]] = ()
    """Symbols that must each be exactly one token."""
    markers: ClassVar[str] = ""
    """Letters glued to words, which the segmenter may merge with letters of any script."""
    space_as_suffix: ClassVar[bool] = False
    """Whether a SentencePiece piece carries the space after a word, not the one before."""
    learns: ClassVar[bool] = False
    """Whether `fit` needs text."""

    def __init__(self, lang: str) -> None:
        self.lang = lang
        self.case = case_of(lang)

    @cached_property
    def letters(self) -> Letters:
        return letters_of(self.lang)

    def fit(self, lines: Iterable[str]) -> None:
        """Learn from naturally cased text, in one pass."""

    def save(self, folder: Path) -> None:
        """Write what `fit` learned."""

    def load(self, folder: Path) -> None:
        """Read what `save` wrote."""

    def encode(self, line: str) -> str:
        return line

    def encode_batch(self, lines: Sequence[str]) -> list[str]:
        return list(map(self.encode, lines))

    def decode(self, line: str) -> str:
        """Accepts any string. The caller tidies the spaces that dropped tags leave."""
        return line


class BatchScheme(Scheme, ABC):
    """A scheme that is fast by working on many lines at once."""

    def encode(self, line: str) -> str:
        return self.encode_batch([line])[0]

    @abstractmethod
    def encode_batch(self, lines: Sequence[str]) -> list[str]: ...
