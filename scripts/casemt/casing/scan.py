"""A batch of lines as one array of characters.

Most words need nothing from a case scheme. Finding the few that do with numpy, and leaving only
those to Python, is what makes the encoders several times faster than a loop over words.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from unicodedata import category

import numpy as np
from numpy.typing import NDArray

from casemt.casing.letters import LAST_CASED_OR_PUNCTUATION, Letters

Positions = NDArray[np.intp]
Flags = NDArray[np.bool_]

CAPITAL, SMALL, WORD, SEPARATOR, VISIBLE, LINE_END = (1 << bit for bit in range(6))
_CODE_POINTS = 0x110000


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@cache
def _kinds_of(letters: Letters) -> NDArray[np.uint8]:
    kinds = np.full(_CODE_POINTS, VISIBLE, np.uint8)
    kinds[np.char.isalnum(np.arange(_CODE_POINTS, dtype=np.uint32).view("U1"))] |= WORD
    kinds[0x300:0x370] |= WORD  # as `letters.WORD` has it
    kinds[_codes(letters.capitals)] |= CAPITAL
    kinds[_codes(letters.smalls)] |= SMALL
    others = np.flatnonzero(kinds[: LAST_CASED_OR_PUNCTUATION + 1] == VISIBLE).tolist()
    kinds[[code for code in others if category(chr(code))[0] == "P"]] |= SEPARATOR
    kinds[ord(" ")], kinds[ord("\n")] = SEPARATOR, LINE_END
    return kinds


@cache
def _small_of(letters: Letters) -> NDArray[np.uint32]:
    table = np.zeros(LAST_CASED_OR_PUNCTUATION + 1, np.uint32)
    table[_codes(letters.capitals)] = _codes("".join(map(letters.fold, letters.capitals)))
    return table


class Scan:
    def __init__(self, lines: Sequence[str], letters: Letters) -> None:
        self._letters = letters
        self.text = "\n".join(lines) + "\n"
        self.codes = _codes(self.text)
        self.kinds = _kinds_of(letters).take(self.codes)
        self.line_ends = np.flatnonzero(self.kinds == LINE_END)
        self.line_starts = np.concatenate([[0], self.line_ends[:-1] + 1])

    def at(self, positions: Positions, kind: int) -> Flags:
        return (self.kinds[positions] & kind) != 0

    def runs(self, kind: int) -> tuple[Positions, Positions]:
        """Where each maximal run of this kind of character starts, and where it has ended."""
        edges = np.flatnonzero(np.diff((self.kinds & kind) != 0, prepend=False))
        return edges[0::2], edges[1::2]

    def holding(self, starts: Positions, ends: Positions, kind: int) -> Flags:
        """Which of these runs hold a character of a kind. Quick for rare kinds."""
        found = np.flatnonzero((self.kinds & kind) != 0)
        run = np.searchsorted(ends, found, "right")
        inside = run < len(starts)
        inside[inside] = starts[run[inside]] <= found[inside]
        flags = np.zeros(len(starts), bool)
        flags[run[inside]] = True
        return flags

    def folded(self) -> NDArray[np.uint32]:
        """The characters with every capital lowered, as `Letters.fold` does it."""
        capitals = np.flatnonzero((self.kinds & CAPITAL) != 0)
        codes = self.codes.copy()
        codes[capitals] = _small_of(self._letters)[codes[capitals]]
        sigmas = capitals[self.codes[capitals] == ord("Σ")]
        is_final = self.at(sigmas - 1, CAPITAL | SMALL) & ~self.at(sigmas + 1, CAPITAL | SMALL)
        codes[sigmas[is_final]] = ord("ς")
        return codes

    def lines_without(self, kind: int) -> list[int]:
        """The numbers of the lines that are cased, yet hold no character of this kind."""
        kinds = np.bitwise_or.reduceat(self.kinds, self.line_starts)
        is_cased = (kinds & (CAPITAL | SMALL)) != 0
        return list(np.flatnonzero(is_cased & ((kinds & kind) == 0)).tolist())

    @staticmethod
    def first_from(starts: Positions, positions: Positions) -> Flags:
        """Which runs are the first at or after one of the positions."""
        flags = np.zeros(len(starts) + 1, bool)
        flags[np.searchsorted(starts, positions)] = True
        return flags[:-1]

    def cut(self, starts: Positions, ends: Positions) -> list[str]:
        """The text in parts; those at odd indices are the given runs."""
        cuts = [0, *np.column_stack([starts, ends]).ravel().tolist(), len(self.text)]
        text = self.text
        return [text[start:end] for start, end in zip(cuts, cuts[1:], strict=False)]


def lines_of(parts: Iterable[str]) -> list[str]:
    return "".join(parts).split("\n")[:-1]


class WordFilter:
    """Tells which runs of a scan may be among some words, or end in one of some endings.

    It compares hashes, so it lets a few others through, but it never misses one.
    """

    _BITS = 22
    _ENDING_LENGTH = 3

    def __init__(self, words: Iterable[str], endings: Iterable[str] = ()) -> None:
        self._words = np.zeros(1 << self._BITS, bool)
        self._endings = np.zeros(1 << self._BITS, bool)
        for table, texts, hash_of in (
            (self._words, words, self._word_hashes),
            (self._endings, endings, self._ending_hashes),
        ):
            codes = _codes("".join(f"{text}\n" for text in texts))
            ends = np.flatnonzero(codes == ord("\n"))
            table[hash_of(codes, np.concatenate([[0], ends + 1])[:-1], ends)] = True
        self._has_endings = bool(self._endings.any())

    def _hash(self, *features: NDArray[np.integer]) -> NDArray[np.uint32]:
        mixed = np.zeros(len(features[0]), np.uint32)
        for feature in features:
            mixed = (mixed ^ feature.astype(np.uint32, copy=False)) * np.uint32(0x9E3779B1)
        return mixed >> np.uint32(32 - self._BITS)

    def _word_hashes(
        self, codes: NDArray[np.uint32], starts: Positions, ends: Positions
    ) -> NDArray[np.uint32]:
        middles = (starts + ends) >> 1
        places = (starts, (starts + middles) >> 1, middles, (middles + ends) >> 1, ends - 1)
        return self._hash(ends - starts, *(codes.take(np.minimum(at, ends - 1)) for at in places))

    def _ending_hashes(
        self, codes: NDArray[np.uint32], starts: Positions, ends: Positions
    ) -> NDArray[np.uint32]:
        backs = range(1, self._ENDING_LENGTH + 1)
        return self._hash(*(codes.take(np.maximum(ends - back, starts)) for back in backs))

    def matches(self, scan: Scan, starts: Positions, ends: Positions) -> Flags:
        found = self._words.take(self._word_hashes(scan.codes, starts, ends))
        if self._has_endings:
            found |= self._endings.take(self._ending_hashes(scan.codes, starts, ends))
        return found
