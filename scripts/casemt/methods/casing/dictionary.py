"""The dictionary of `inca` and `relative`, and an exact look-up in it for a batch of words.

The table is hand-made because it looks words up without making a Python string of each. With it,
`relative` encodes German 2.2 to 2.6 times as fast as with a dict.
"""

from abc import ABC
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from casemt.methods.casing.scan import Codes, Flags, Positions, codes_of
from casemt.methods.casing.scheme import BatchScheme
from casemt.methods.casing.spellings import Endings
from casemt.text.case import Case

Shapes = NDArray[np.uint8]
Number = NDArray[np.uint64]

_ABSENT, _LOWER, _CAPITALISED, _OTHER = range(4)
_EIGHT = 8  # characters in one number
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(_EIGHT + 1)], np.uint64)
_RARE = 255  # the byte of every character that has none of its own
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SPARE_BITS, _MOST_BITS = 4, 24  # 16 to 32 slots a word, so that few have to share one


class _Alphabet:
    """A byte for each of a text's commonest characters."""

    def __init__(self, text: str) -> None:
        counts = np.bincount(codes_of(text), minlength=1)
        commonest = np.argsort(-counts)[: min(_RARE - 1, np.count_nonzero(counts))]
        self._bytes = np.full(len(counts) + 1, _RARE, np.uint8)
        self._bytes[commonest] = 1 + np.arange(len(commonest))

    def numbers(self, codes: Codes) -> Number:
        """At each position, the eight characters from there on."""
        narrow = np.zeros(len(codes) + 2 * _EIGHT, np.uint8)
        self._bytes.take(codes, mode="clip", out=narrow[: len(codes)])
        return np.ndarray(len(codes) + _EIGHT, "<u8", narrow, strides=[1])


class _Table:
    """Each word's shape. Where a key or a slot may stand for several words, it says _OTHER."""

    def __init__(self, shapes: Mapping[str, int], alphabet: _Alphabet, longest: int) -> None:
        self._offsets = range(0, longest, _EIGHT)
        self._bits = min(len(shapes).bit_length() + _SPARE_BITS, _MOST_BITS)
        # Row 0 is for empty slots, and row 1 for crowded ones.
        codes = codes_of("\n".join(["", "", *shapes, ""]))
        ends = np.flatnonzero(codes == ord("\n"))
        starts, numbers = np.append(0, ends[:-1] + 1), alphabet.numbers(codes)
        self._keys = self._keys_of(numbers, starts, ends)
        self._shapes = np.array([_ABSENT, _OTHER, *shapes.values()], np.uint8)
        characters = np.column_stack(self._keys).view(np.uint8)
        self._shapes[(characters[:, -1] != 0) | (characters == _RARE).any(axis=1)] = _OTHER
        slots, rows, counts = np.unique(self._slots(self._keys)[2:], True, return_counts=True)
        self._rows = np.zeros(1 << self._bits, np.int32)
        self._rows[slots] = np.where(counts == 1, rows + 2, 1)

    def _keys_of(self, numbers: Number, starts: Positions, ends: Positions) -> list[Number]:
        lengths = ends - starts
        return [numbers[starts + n] & _MASKS.take(lengths - n, mode="clip") for n in self._offsets]

    def _slots(self, keys: list[Number]) -> Positions:
        mixed = keys[0] * _MIXER
        for key in keys[1:]:
            mixed = (mixed ^ (mixed >> np.uint64(29)) ^ key) * _MIXER
        return (mixed >> np.uint64(64 - self._bits)).view(np.intp)

    def look_up(self, numbers: Number, starts: Positions, ends: Positions) -> Shapes:
        keys = self._keys_of(numbers, starts, ends)
        rows = self._rows.take(self._slots(keys)).astype(np.intp)
        is_same = [own.take(rows) == key for own, key in zip(self._keys, keys, strict=True)]
        return np.asarray(self._shapes.take(rows) * (np.all(is_same, axis=0) | (rows == 1)))


class UsualShapes:
    """A word is spelled as the dictionary says, or else as its ending says, or in lower case."""

    def __init__(self, spellings: Mapping[str, str], endings: Endings, case: Case) -> None:
        def shape_of(folded: str, word: str) -> int:
            if word == folded:
                return _LOWER
            return _CAPITALISED if word == case.capitalize(folded) else _OTHER

        words = {folded: shape_of(folded, word) for folded, word in spellings.items()}
        ends = {e: _CAPITALISED if is_so else _LOWER for e, is_so in endings.verdicts().items()}
        self._alphabet = _Alphabet("".join([*words, *ends]))
        self._words = _Table(words, self._alphabet, 2 * _EIGHT)
        self._endings = _Table(ends, self._alphabet, _EIGHT)
        self._lengths = Endings.LENGTHS if ends else ()

    def of(self, folded: Codes, starts: Positions, ends: Positions) -> tuple[Flags, Flags]:
        """Which words are usually lower case, and which capitalised. Neither: look it up alone."""
        numbers = self._alphabet.numbers(folded)
        shapes = self._words.look_up(numbers, starts, ends)
        for length in self._lengths:
            left = np.flatnonzero((shapes == _ABSENT) & (ends - starts >= length))
            last = ends[left]
            shapes[left] = self._endings.look_up(numbers, last - length, last)
        return shapes <= _LOWER, shapes == _CAPITALISED


class DictionaryScheme(BatchScheme, ABC):
    """A scheme in which a word that is spelled as usual needs no mark."""

    learns = True

    def __init__(self, lang: str) -> None:
        super().__init__(lang)
        self._spellings: dict[str, str] = {}
        self._endings = Endings({})

    def _guess(self, folded: str) -> str:
        return self.case.capitalize(folded) if self._endings.is_capitalised(folded) else folded

    def usual(self, folded: str) -> str:
        """How a word is spelled inside a sentence."""
        return self._spellings.get(folded) or self._guess(folded)

    @cached_property
    def _usual_shapes(self) -> UsualShapes:
        return UsualShapes(self._spellings, self._endings, self.case)
