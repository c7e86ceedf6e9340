"""A bounded cache for work done per word."""

from collections.abc import Callable
from typing import Generic, TypeVar

V = TypeVar("V")

MAX_ENTRIES = 500_000
MAX_CHARACTERS = 10_000_000


class Memo(dict[str, V], Generic[V]):
    """`memo[word]` computes what is missing, and starts afresh when full.

    A hit is one dictionary look-up, with none of `functools.lru_cache`'s bookkeeping, and the
    bound covers characters too: in unspaced scripts a "word" is a whole line.
    """

    def __init__(self, compute: Callable[[str], V], most_entries: int | None = None) -> None:
        super().__init__()
        self._compute, self._most_entries = compute, most_entries
        self._characters = 0

    def __missing__(self, word: str) -> V:
        self._characters += len(word)
        if self._characters > MAX_CHARACTERS or len(self) >= (self._most_entries or MAX_ENTRIES):
            self.clear()
            self._characters = len(word)
        value = self[word] = self._compute(word)
        return value
