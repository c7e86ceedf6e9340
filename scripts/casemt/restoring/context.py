"""The chance of each class of spelling for a word, from its letters and its neighbours."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from casemt.restoring import features
from casemt.restoring.features import Describer, Description
from casemt.restoring.lexicon import CAPITALISED, CLASS_OF, SMALL, Lexicon, count_forms
from casemt.restoring.line import Line
from casemt.restoring.words import CASELESS, Split
from casemt.text.lines import batched

_FILE = "context.npy"
_PARTS = 8
_BATCH = 512
_RATE = 0.08
_BITS = range(12, 22)  # of a feature's hash, by the size of the text

Floats = NDArray[np.float32]


def _doubtful(line: Line, described: list[Description]) -> list[int]:
    """The words that need the model: any word may be capitalised after a colon or quote."""
    found = [number for number, word in enumerate(described) if not word.sure]
    return found + [n for n in line.stops if described[n].sure and n not in line.starts]


def _predict(weights: Floats, windows: list[bytes]) -> tuple[Floats, NDArray[np.integer]]:
    """The chances for the middle word of each window, and the rows of weights that gave them."""
    table = features.stacked(windows)
    used = features.hashed(table) >> (33 - len(weights).bit_length())
    odds = np.exp(np.add.reduce(weights.take(used, axis=0)) + features.log_odds(table))
    return odds / np.add.reduce(odds, axis=1, keepdims=True), used


class ContextModel:
    """A logistic regression that corrects the odds that a word's own counts give."""

    def __init__(self, lexicon: Lexicon, weights: Floats) -> None:
        self._describe, self._weights = Describer(lexicon).describe, weights

    def chances(self, line: Line) -> list[Sequence[float]]:
        """For each word, by class."""
        described = list(map(self._describe, line.typed))
        found: list[Sequence[float]] = [word.sure or () for word in described]
        doubtful, rows = _doubtful(line, described), features.rows(line, described)
        for start in range(0, len(doubtful), _BATCH):
            batch = doubtful[start : start + _BATCH]
            predicted, _ = _predict(self._weights, features.windows(rows, batch))
            for number, chances in zip(batch, predicted.tolist(), strict=True):
                found[number] = chances
        return found

    @classmethod
    def fit(cls, lexicon: Lexicon, lines: Sequence[str]) -> "ContextModel":
        """One pass of AdaGrad over the natural lines that the lexicon was counted on."""
        shape = 1 << min(max(lexicon.size.bit_length() - 1, _BITS[0]), _BITS[-1]), 3
        weights, squares = np.zeros(shape, np.float32), np.full(shape, 0.1, np.float32)
        for batch in batched(_examples(lexicon, lines), _BATCH):
            chances, used = _predict(weights, [window for window, _ in batch])
            labels = np.array([label for _, label in batch])
            right = chances * (labels[:, None] >> np.arange(3) & 1) + 1e-30
            errors = np.tile((chances - right / right.sum(axis=1, keepdims=True)).T, len(used))
            touched, which = np.unique(used.ravel(), return_inverse=True)
            slope = np.stack([np.bincount(which, by_class) for by_class in errors], axis=1)
            squares[touched] = summed = squares[touched] + slope**2
            weights[touched] -= _RATE * slope / np.sqrt(summed)
        return cls(lexicon, weights.astype(np.float16).astype(np.float32))  # as it is stored

    def save(self, folder: Path) -> None:
        np.save(folder / _FILE, self._weights.astype(np.float16))

    @classmethod
    def load(cls, lexicon: Lexicon, folder: Path) -> "ContextModel":
        return cls(lexicon, np.load(folder / _FILE).astype(np.float32))


def _examples(lexicon: Lexicon, lines: Sequence[str]) -> Iterator[tuple[bytes, int]]:
    """The window of each doubtful word, and its right classes as bits.

    Each part of the text is described by a lexicon that lacks that part, so that the model meets
    unknown and rare words about as often as it will in use.
    """
    size = len(lines) // _PARTS + 1
    for first in range(0, len(lines), size):
        part = list(lines[first : first + size])
        rest = lexicon.without(count_forms(part))
        describe = Describer(rest).describe
        random.Random(0).shuffle(part)
        for text in part:
            line = Line(Split(text), rest)
            described = list(map(describe, line.typed))
            numbers = [n for n in _doubtful(line, described) if line.shapes[n] != CASELESS]
            windows = features.windows(features.rows(line, described), numbers)
            for number, window in zip(numbers, windows, strict=True):
                kind = CLASS_OF[line.shapes[number]]
                may_be_small = kind == CAPITALISED and number in line.starts
                yield window, 1 << kind | (1 << SMALL if may_be_small else 0)
