"""The rules that decide which training pairs are kept, after Thompson and Post's Prism filter."""

from collections.abc import Collection, Sequence
from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from casemt.corpus.shards import Pair
from casemt.filtering.language import Identifier
from casemt.settings import Block
from casemt.subwords.segmenter import Segmenter
from casemt.text.case import case_of

RULES = ("malformed", "duplicate", "excluded", "length", "copy", "language", "chunks", "margin")
_MAX_SHARED_NGRAMS = {3: 0.6, 4: 0.4}
_CHUNK_UNITS = 5


class Margin(Block):
    model: str = "sentence-transformers/LaBSE"
    threshold: float | None = None
    block: PositiveInt = 1_000_000


class FilterSettings(Block):
    duplicates: bool = True
    length: bool = True
    min_length: NonNegativeInt = 1
    max_length: PositiveInt = 200
    unit: Literal["subwords", "words"] = "subwords"
    copies: bool = True
    language: bool = True
    language_chunks: bool = False
    language_model: str | None = None
    margin: Margin | None = None

    @property
    def counts_subwords(self) -> bool:
        return self.unit == "subwords" and (self.length or self.copies or self.language_chunks)


def is_copy(first: list[str], second: list[str]) -> bool:
    shorter, longer = sorted((first, second), key=len)
    for order, most in _MAX_SHARED_NGRAMS.items():
        ngrams, others = (
            set(zip(*(side[start:] for start in range(order)), strict=False))
            for side in (shorter, longer)
        )
        shared = len(ngrams & others)
        if shared > most * len(ngrams) or not shared:  # no shared 3-gram, no shared 4-gram
            return bool(shared)
    return False


class PairFilter:
    """Lengths and n-grams are in the segmenter's pieces, or in words if there is none."""

    def __init__(
        self,
        settings: FilterSettings,
        langs: tuple[str, str],
        identifiers: Sequence[Identifier] = (),
        segmenter: Segmenter | None = None,
        excluded: Sequence[Collection[str]] = ((), ()),
    ) -> None:
        self._settings, self._identifiers = settings, identifiers
        self._segmenter, self._excluded = segmenter, excluded
        self._lower = [case_of(lang).lower for lang in langs]

    def verdicts(self, pairs: Sequence[Pair], is_exempt: bool = False) -> list[str | None]:
        """For each pair the first rule that drops it, or None. Exempt ones face `exclude` alone."""
        lowered = [[lower(pair[side]) for pair in pairs] for side, lower in enumerate(self._lower)]
        split = map(self._segmenter.split, lowered) if self._segmenter else lowered
        rows = zip(*lowered, *split, strict=True)
        return [self._verdict(is_exempt, *row) for row in rows]

    def _join(self, units: list[str]) -> str:
        return "".join(self._segmenter.surfaces(units)) if self._segmenter else " ".join(units)

    def _verdict(
        self, is_exempt: bool, first: str, second: str, first_split: str, second_split: str
    ) -> str | None:
        settings = self._settings
        if first in self._excluded[0] or second in self._excluded[1]:
            return "excluded"
        if is_exempt:
            return None
        units = first_split.split(), second_split.split()
        shortest, longest = sorted(map(len, units))
        if settings.length and (shortest < settings.min_length or longest > settings.max_length):
            return "length"
        if settings.copies and is_copy(*units):
            return "copy"
        if settings.language and not (self._identifiers[0](first) and self._identifiers[1](second)):
            return "language"
        if settings.language_chunks and not all(map(self._in_language, units, self._identifiers)):
            return "chunks"
        return None

    def _in_language(self, units: list[str], identifier: Identifier) -> bool:
        starts = range(len(units) - _CHUNK_UNITS + 1)
        passed = sum(identifier(self._join(units[at : at + _CHUNK_UNITS])) for at in starts)
        return bool(starts) and passed * 2 >= len(starts)
