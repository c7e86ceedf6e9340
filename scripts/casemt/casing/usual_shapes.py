"""Whether each of a batch of words is usually lower case, or capitalised: an exact look-up."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from casemt.casing.scan import Codes, Flags, Positions, codes_of
from casemt.casing.spellings import Endings
from casemt.casing.word_filter import WordFilter
from casemt.text.case import Case

Shapes = NDArray[np.uint8]
Keys = NDArray[np.uint64]

_ABSENT, _LOWER, _CAPITALISED, _OTHER = range(4)
_KEY_LENGTH = 16
_LAST_CODE = 0xFFFF
_MASKS = np.tri(_KEY_LENGTH + 1, _KEY_LENGTH, -1, np.uint16) * np.uint16(_LAST_CODE)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Text:
    """Gives any run of a text as a key: its first 16 characters, in 16 bits each."""

    def __init__(self, codes: Codes) -> None:
        narrow = np.zeros(len(codes) + _KEY_LENGTH, np.uint16)
        narrow[: len(codes)] = np.minimum(codes, _LAST_CODE)
        self._windows = sliding_window_view(narrow, _KEY_LENGTH)

    def keys(self, starts: Positions, ends: Positions) -> Keys:
        kept = self._windows[starts] & _MASKS.take(ends - starts, axis=0, mode="clip")
        return np.asarray(kept).view(np.uint64)


def _hashes(keys: Keys) -> Keys:
    mixed = np.zeros(len(keys), np.uint64)
    for part in keys.T:
        mixed = (mixed ^ (mixed >> np.uint64(29)) ^ part) * _MIXER
    return mixed


class _Table:
    """Each word's shape. Where a key or a hash may stand for several words, it says _OTHER."""

    def __init__(self, shapes: Mapping[str, int]) -> None:
        shapes = {"": _ABSENT, **shapes}
        codes = codes_of("\n".join(shapes) + "\n")
        ends = np.flatnonzero(codes == ord("\n"))
        keys = _Text(codes).keys(np.append(0, ends[:-1] + 1), ends)
        values = np.fromiter(shapes.values(), np.uint8)
        characters = keys.view(np.uint16)
        values[(characters[:, -1] != 0) | (characters == _LAST_CODE).any(axis=1)] = _OTHER
        hashes = _hashes(keys)
        order = np.argsort(hashes)
        self._hashes, self._keys, self._values = hashes[order], keys[order], values[order]

    def look_up(self, keys: Keys) -> Shapes:
        hashes = _hashes(keys)
        order, rows = np.argsort(hashes), np.empty(len(keys), np.intp)
        rows[order] = np.searchsorted(self._hashes[:-1], hashes[order])  # much faster in order
        differs = (self._keys.take(rows, axis=0) != keys).view(np.uint32).ravel()
        shapes = np.where(differs, np.uint8(_OTHER), self._values.take(rows))
        return np.where(self._hashes.take(rows) == hashes, shapes, np.uint8(_ABSENT))


class UsualShapes:
    """A word is spelled as the dictionary says, or else as its ending says, or in lower case."""

    def __init__(self, spellings: Mapping[str, str], endings: Endings, case: Case) -> None:
        def shape_of(folded: str, word: str) -> int:
            if word == folded:
                return _LOWER
            return _CAPITALISED if word == case.capitalize(folded) else _OTHER

        words = {folded: shape_of(folded, word) for folded, word in spellings.items()}
        verdicts = endings.verdicts()
        self._words = _Table(words)
        self._endings = _Table(
            {e: _CAPITALISED if is_so else _LOWER for e, is_so in verdicts.items()}
        )
        self._may_have_capital = WordFilter(
            (folded for folded, shape in words.items() if shape != _LOWER),
            filter(verdicts.get, verdicts),
        )

    def of(self, folded: Codes, starts: Positions, ends: Positions) -> tuple[Flags, Flags]:
        """Which words are usually lower case, and which capitalised. Neither: look it up alone."""
        shapes, text = np.zeros(len(starts), np.uint8), _Text(folded)
        left = np.flatnonzero(self._may_have_capital.matches(folded, starts, ends))
        shapes[left] = self._words.look_up(text.keys(starts[left], ends[left]))
        for length in Endings.LENGTHS:
            left = left[shapes[left] == _ABSENT]
            firsts = np.maximum(starts[left], ends[left] - length)
            shapes[left] = self._endings.look_up(text.keys(firsts, ends[left]))
        return shapes <= _LOWER, shapes == _CAPITALISED
