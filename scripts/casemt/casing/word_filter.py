"""Looking a whole batch of words up at once, roughly."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from casemt.casing.scan import Codes, Flags, Positions, codes_of

_SPARE_BITS = 4  # a table has 16 to 32 places a word: it is sparse, and no larger than needed
_MOST_BITS = 24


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
        found = _holds(self._words, _word_hashes(codes, starts, ends))
        if self._endings:
            hashes = _ending_hashes(self._shortest, codes, starts, ends)
            left = np.flatnonzero(_holds(self._last_letters, hashes))
            last = ends[left]
            for length, table in self._endings.items():
                found[left] |= _holds(table, _ending_hashes(length, codes, starts, last))
        return found


def _table(
    hashes_of: Callable[[Codes, Positions, Positions], Codes], texts: Iterable[str]
) -> Flags:
    codes = codes_of("".join(f"{text}\n" for text in texts))
    ends = np.flatnonzero(codes == ord("\n"))
    table = np.zeros(1 << min(len(ends).bit_length() + _SPARE_BITS, _MOST_BITS), bool)
    table[_places(table, hashes_of(codes, np.concatenate([[0], ends + 1])[:-1], ends))] = True
    return table


def _places(table: Flags, hashes: Codes) -> Codes:
    return hashes >> np.uint32(33 - len(table).bit_length())


def _holds(table: Flags, hashes: Codes) -> Flags:
    return table.take(_places(table, hashes))


def _hash(mixed: Codes, codes: Codes, places: Iterable[Positions]) -> Codes:
    for place in places:
        mixed ^= codes.take(place, mode="clip")
        mixed *= np.uint32(0x9E3779B1)
    return mixed


def _word_hashes(codes: Codes, starts: Positions, ends: Positions) -> Codes:
    lengths = ends - starts
    places = (starts, starts + (lengths >> 2), starts + (lengths >> 1), ends - 1)
    return _hash(lengths.astype(np.uint32) << np.uint32(21), codes, places)


def _ending_hashes(length: int, codes: Codes, _starts: Positions, ends: Positions) -> Codes:
    return _hash(np.zeros(len(ends), np.uint32), codes, (ends - n for n in range(1, length + 1)))
