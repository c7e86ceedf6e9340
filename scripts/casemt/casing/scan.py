"""A batch of lines as one array of characters.

Most words need nothing from a case scheme. Finding the few that do with numpy, and leaving only
those to Python, is what makes the encoders several times faster than a loop over words.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from unicodedata import category

import numpy as np
from numpy.typing import NDArray

from casemt.casing.letters import LAST_CASED_OR_PUNCTUATION, Letters

Codes = NDArray[np.uint32]
Positions = NDArray[np.intp]
Flags = NDArray[np.bool_]

CAPITAL, SMALL, WORD, SEPARATOR, VISIBLE, LINE_END, ODD = (1 << bit for bit in range(7))
_CODE_POINTS = 0x110000
_HASH_BITS = 21
_CUT = "\x01"  # clean lines have no control characters


def _codes(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@cache
def _kinds_of(letters: Letters) -> NDArray[np.uint8]:
    kinds = np.full(_CODE_POINTS, VISIBLE, np.uint8)
    kinds[np.char.isalnum(np.arange(_CODE_POINTS, dtype=np.uint32).view("U1"))] |= WORD
    kinds[0x300:0x370] |= WORD  # as `letters.WORD` has it
    kinds[_codes(letters.capitals)] |= CAPITAL
    kinds[_codes(letters.smalls)] |= SMALL
    kinds[_codes(letters.odd)] |= ODD
    others = np.flatnonzero(kinds[: LAST_CASED_OR_PUNCTUATION + 1] == VISIBLE).tolist()
    kinds[[code for code in others if category(chr(code))[0] == "P"]] |= SEPARATOR
    kinds[ord(" ")], kinds[ord("\n")] = SEPARATOR, LINE_END
    return kinds


@cache
def _small_of(letters: Letters) -> Codes:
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
        return (self.kinds[positions] & kind).astype(np.bool_)

    def runs(self, kind: int) -> tuple[Positions, Positions]:
        """Where each maximal run of this kind of character starts, and where it has ended."""
        edges = np.flatnonzero(np.diff((self.kinds & kind) != 0, prepend=False))
        return edges[0::2], edges[1::2]

    @cached_property
    def capitals(self) -> Positions:
        return np.flatnonzero((self.kinds & CAPITAL) != 0)

    def _holding(self, starts: Positions, ends: Positions, positions: Positions) -> Flags:
        run = np.searchsorted(ends, positions, "right")
        flags = np.zeros(len(starts) + 1, bool)
        flags[run[np.append(starts, len(self.text))[run] <= positions]] = True
        return flags[:-1]

    def have_capitals(self, starts: Positions, ends: Positions) -> Flags:
        """Which of these runs hold a capital."""
        return self._holding(starts, ends, self.capitals)

    def are_plainly_capitalised(self, starts: Positions, ends: Positions) -> Flags:
        """Which of these words start with their only capital, and hold nothing odd."""
        inner = self.capitals[self.at(self.capitals - 1, WORD)]
        spoilers = np.concatenate([inner, np.flatnonzero(self.kinds >= ODD)])
        return self.at(starts, CAPITAL) & ~self._holding(starts, ends, spoilers)

    def folded(self) -> Codes:
        """The characters with every capital lowered, as `Letters.fold` does it."""
        capitals, codes = self.capitals, self.codes.copy()
        codes[capitals] = _small_of(self._letters)[codes[capitals]]
        sigmas = capitals[self.codes[capitals] == ord("Σ")]
        is_final = self.at(sigmas - 1, CAPITAL | SMALL) & ~self.at(sigmas + 1, CAPITAL | SMALL)
        codes[sigmas[is_final]] = ord("ς")
        return codes

    @cached_property
    def _line_kinds(self) -> NDArray[np.uint8]:
        return np.asarray(np.bitwise_or.reduceat(self.kinds, self.line_starts))

    def lines_without(self, kind: int) -> list[int]:
        """The numbers of the lines that are cased, yet hold no character of this kind."""
        is_cased = (self._line_kinds & (CAPITAL | SMALL)) != 0
        return list(np.flatnonzero(is_cased & ((self._line_kinds & kind) == 0)).tolist())

    @staticmethod
    def first_from(starts: Positions, positions: Positions) -> Flags:
        """Which runs are the first at or after one of the positions."""
        flags = np.zeros(len(starts) + 1, bool)
        flags[np.searchsorted(starts, positions)] = True
        return flags[:-1]


def text_of(codes: Codes) -> str:
    return str(codes.data, "utf-32-le")


def cut(codes: Codes, starts: Positions, ends: Positions) -> list[str]:
    """The text in parts; those at odd indices are the given runs."""
    return text_of(inserted(codes, np.column_stack([starts, ends]).ravel(), _CUT)).split(_CUT)


def inserted(codes: Codes, positions: Positions, char: str) -> Codes:
    """`np.insert` for positions that are in order already."""
    is_old = np.ones(len(codes) + len(positions), bool)
    is_old[positions + np.arange(len(positions))] = False
    longer = np.full(len(is_old), ord(char), np.uint32)
    longer[is_old] = codes
    return longer


def lines_of(parts: Iterable[str]) -> list[str]:
    return "".join(parts).split("\n")[:-1]


class WordFilter:
    """Tells which runs of a text may be among some words, or end in one of some endings.

    It compares hashes, so it lets a few others through, but it never misses one.
    """

    def __init__(self, words: Iterable[str], endings: Iterable[str] = ()) -> None:
        self._words = _table(_word_hashes, words)
        endings = list(endings)
        lengths = sorted(set(map(len, endings)))
        self._endings = {
            length: _table(
                partial(_ending_hashes, length), (e for e in endings if len(e) == length)
            )
            for length in lengths
        }
        # One look at the last few letters rules most words out.
        self._shortest = min(lengths, default=0)
        self._last_letters = _table(partial(_ending_hashes, self._shortest), endings)

    def matches(self, codes: Codes, starts: Positions, ends: Positions) -> Flags:
        found = self._words.take(_word_hashes(codes, starts, ends))
        if self._endings:
            hashes = _ending_hashes(self._shortest, codes, starts, ends)
            left = np.flatnonzero(self._last_letters.take(hashes))
            for length, table in self._endings.items():
                found[left] |= table.take(_ending_hashes(length, codes, starts[left], ends[left]))
        return found


def _table(
    hashes_of: Callable[[Codes, Positions, Positions], Codes], texts: Iterable[str]
) -> Flags:
    codes = _codes("".join(f"{text}\n" for text in texts))
    ends = np.flatnonzero(codes == ord("\n"))
    table = np.zeros(1 << _HASH_BITS, bool)
    table[hashes_of(codes, np.concatenate([[0], ends + 1])[:-1], ends)] = True
    return table


def _hash(mixed: Codes, codes: Codes, places: Iterable[Positions]) -> Codes:
    for place in places:
        mixed ^= codes.take(place, mode="clip")
        mixed *= np.uint32(0x9E3779B1)
    return mixed >> np.uint32(32 - _HASH_BITS)


def _word_hashes(codes: Codes, starts: Positions, ends: Positions) -> Codes:
    lengths = ends - starts
    places = (starts, starts + (lengths >> 2), starts + (lengths >> 1), ends - 1)
    return _hash(lengths.astype(np.uint32) << np.uint32(21), codes, places)


def _ending_hashes(length: int, codes: Codes, _starts: Positions, ends: Positions) -> Codes:
    return _hash(np.zeros(len(ends), np.uint32), codes, (ends - n for n in range(1, length + 1)))
