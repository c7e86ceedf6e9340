"""A fastText classifier's verdicts on one label, for many short texts at once.

fastText spends its time on each word's character n-grams, anew in every text, and the chunk rule
shows it each word several times. So each word's share is computed once here, and numpy does the
rest. Whatever that leaves in doubt goes to fastText itself, so the verdicts are always its own.
"""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casemt.text.memo import Memo

_END = "</s>"  # the word that fastText adds to every text
_TOLERANCE = 0.002  # far more than rounding, and fastText's adding 1e-5 to each factor, can do
_TEXTS_AT_ONCE = 2000


def _path_to(label: int, counts: list[int]) -> list[tuple[int, int]]:
    """The way down fastText's Huffman tree: each fork's number, and -1 for left or 1 for right."""
    leaves = len(counts)
    weights, parents = list(counts), {}
    leaf, node = leaves - 1, leaves
    for fork in range(leaves - 1):
        weight = 0
        for turn in (-1, 1):
            if leaf >= 0 and (node == len(weights) or weights[leaf] < weights[node]):
                child, leaf = leaf, leaf - 1
            else:
                child, node = node, node + 1
            parents[child] = fork, turn
            weight += weights[child]
        weights.append(weight)
    path = []
    while label in parents:
        path.append(parents[label])
        label = leaves + parents[label][0]
    return path[::-1]


def _forks_of(model: Any, label: str) -> NDArray[np.float32] | None:
    """For each fork above the label, the vector that leads towards it.

    Only a model like lid.176 has them: a hierarchical softmax over single words.
    """
    settings = model.f.getArgs()
    if settings.loss.name != "hs" or settings.wordNgrams > 1:
        return None
    try:
        output = np.array(model.f.getOutputMatrix())
    except RuntimeError:  # it is quantised
        return None
    labels, counts = model.get_labels(include_freq=True)
    path = _path_to(labels.index(label), counts.tolist())
    return np.array([output[fork] * turn for fork, turn in path]) if path else None


class FastTextIdentifier:
    def __init__(self, model: Any, label: str) -> None:
        from fasttext_pybind import Vector

        self._model, self._label = model, label
        # The Python wrapper's own work would double the cost of a new word.
        self._native, self._vector = model.f, Vector(model.get_dimension())
        self._vector_view = memoryview(self._vector)
        self._forks = _forks_of(model, label)
        self._shares = Memo(self._share_of)

    def __call__(self, texts: list[str], confidence: float) -> list[bool]:
        if self._forks is None:
            return self._ask(texts, confidence)
        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        return [
            v for at in starts for v in self._judge(texts[at : at + _TEXTS_AT_ONCE], confidence)
        ]

    def _ask(self, texts: list[str], confidence: float) -> list[bool]:
        found, _ = self._model.predict(texts, threshold=confidence)
        return [self._label in labels for labels in found]

    def _share_of(self, word: str) -> bytes:
        """The mean of the word's vectors, how many they are, and whether it ends a text."""
        name = _END if word == "\n" else word
        self._native.getWordVector(self._vector, name)
        count: float = len(self._native.getSubwords(name, "strict")[1]) if word else 0
        if word == _END or word.startswith("__label__") or not name.isprintable():
            count = np.nan  # fastText may not take it for one plain word
        return self._vector_view.tobytes() + struct.pack("2f", count, word == "\n")

    def _judge(self, texts: list[str], confidence: float) -> list[bool]:
        assert self._forks is not None
        words = (" \n ".join(texts) + " \n").split(" ")
        table = np.frombuffer(b"".join(map(self._shares.__getitem__, words)), np.float32)
        table = table.reshape(len(words), -1)
        counts, starts = table[:, -2], np.append(0, np.flatnonzero(table[:-1, -1]) + 1)
        leanings = np.einsum("fd,wd->fw", self._forks, table[:, :-2]) * counts
        means = np.add.reduceat(leanings, starts, axis=1) / np.add.reduceat(counts, starts)
        reached = np.cumprod((1 + np.tanh(means / 2)) / 2, axis=0)
        # No other label is likelier than all that turn off at its fork.
        rivals = -np.diff(reached, axis=0, prepend=1).min(axis=0)
        passed = reached[-1] > np.maximum(rivals, confidence) + _TOLERANCE
        doubtful = np.flatnonzero(~passed & ~(reached[-1] < confidence - _TOLERANCE))
        passed[doubtful] = self._ask([texts[number] for number in doubtful], confidence)
        return list(passed.tolist())
