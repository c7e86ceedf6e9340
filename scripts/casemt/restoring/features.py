"""Describes a word among its neighbours by hashed features, without looking at typed case."""

import re
import struct
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from math import log
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from casemt.restoring.lexicon import CACHED_WORDS, OTHER, Lexicon
from casemt.restoring.line import Line
from casemt.restoring.words import CASELESS

Table = NDArray[np.uint32]

REACH = 2  # words on either side
_TRAITS = "gap counts word kind end2 end3 end4 start outline stem head".split()  # noqa: SIM905
_CODES = struct.Struct(f"<{len(_TRAITS) - 1}I3f")  # of a word's traits, then its log odds by class
_ROW_SIZE = 4 + _CODES.size
"""A place in a line is a row of the gap before it, then of its word."""
_WINDOW_SIZE = (2 * REACH + 1) * _ROW_SIZE
NO_WORD = bytes(_CODES.size)
# A feature joins traits. "word-1" is the word before, and "gap+1" the gap after this word.
_TEMPLATES = (
    "counts", "word", "end2", "end3", "end4", "start", "outline", "stem", "head", "stem head",
    "gap kind", "gap word", "gap gap+1 kind", "word gap+1",
    "word-1 gap", "word-1 gap kind", "word-1 gap word", "word-2 word-1 gap", "word-1 end2",
    "gap+1 word+1", "kind gap+1 word+1", "word gap+1 word+1",
    "kind-1 gap kind", "kind gap+1 kind+1", "kind-1 gap kind gap+1 kind+1",
    "kind-2 gap-1 kind-1 gap kind", "kind gap+1 kind+1 gap+2 kind+2",
    "kind-2 word-1 kind", "kind word+1 kind+2", "word-1 kind gap+1 kind+1",
    "end2-1 gap kind", "end2 gap+1 kind+1",
)  # fmt: skip
_RARE = 8  # a word seen less often is described by its letters too
_SURE_COUNT, _SURE_SHARE = 12, 0.97
_SHORTEST_RELATIVE = 3
_VOWEL = re.compile("[AEIOUYАЕИОУЫЭЮЯІΑΕΗΙΟΥΩ]")
_NO_VOWEL = re.compile("[^a]")


def _terms() -> tuple[NDArray[np.intp], Table, NDArray[np.intp]]:
    """Each term's column in a window and its factor, and where each template's terms start."""
    columns: list[int] = []
    factors, starts = [], []
    for template in _TEMPLATES:
        starts.append(len(columns))
        for trait, offset in re.findall(r"(\w+)([-+]\d)?", template):
            columns.append((int(offset or 0) + REACH) * _ROW_SIZE // 4 + _TRAITS.index(trait))
            factors.append(crc32(f"{template}/{trait}{offset}".encode()) | 1)
    return np.array(columns), np.array(factors, np.uint32)[:, None], np.array(starts)


_COLUMNS, _FACTORS, _STARTS = _terms()


def rows(line: Line, described: list["Description"]) -> bytes:
    """The rows of a line's places, and of those beyond its ends."""
    parts = [NO_WORD] * (2 * len(described) + 2)
    parts[0::2] = [gap.code for gap in line.gaps]
    parts[1:-1:2] = [word.codes for word in described]
    for number in line.starts:
        parts[2 * number] = parts[2 * number][::-1]  # a code of its own
    return bytes(_ROW_SIZE * REACH) + b"".join(parts) + bytes(_ROW_SIZE * (REACH - 1))


def windows(line_rows: bytes, numbers: Iterable[int]) -> list[bytes]:
    """The rows around each of some words."""
    return [line_rows[n * _ROW_SIZE : n * _ROW_SIZE + _WINDOW_SIZE] for n in numbers]


def stacked(some_windows: list[bytes]) -> Table:
    return np.ndarray((len(some_windows), _WINDOW_SIZE // 4), "<u4", b"".join(some_windows))


def hashed(table: Table) -> Table:
    """The features of the middle word of each window, as a column."""
    terms = table.T.take(_COLUMNS, axis=0) * _FACTORS
    return np.add.reduceat(terms, _STARTS, dtype=np.uint32)


def log_odds(table: Table) -> NDArray[np.float32]:
    end = (REACH + 1) * _ROW_SIZE // 4
    return table.view("<f4")[:, end - 3 : end]


def _kind(small: int, capitalised: int, other: int, total: int) -> str:
    """Roughly how a word is spelled."""
    seen = small + capitalised + other
    if not seen:
        return "initial" if total else "unknown"
    if other * 2 > seen:
        return "other"
    if capitalised * 2 > seen:
        return "mostly capitalised" if small else "capitalised"
    return "either" if capitalised * 8 > seen else "mostly small" if capitalised else "small"


class Description(NamedTuple):
    codes: bytes
    sure: tuple[float, float, float] | None
    """The chances by class, if context would not change the guess."""


class Describer:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.describe = lru_cache(CACHED_WORDS)(self._describe)

    def _describe(self, typed: str) -> Description:
        word = self._lexicon.word(typed)
        key, total, odds = word.key, word.total, word.odds
        small, capitalised, other = word.counts
        kind = CASELESS if word.shape == CASELESS else _kind(small, capitalised, other, total)
        sizes = 0
        for count in (small, capitalised, other, total):
            sizes = sizes * 8 + (count.bit_length() if count < 16 else 5)
        letters = self._letters(key) if total < _RARE else [f".{key[-2:]}"]
        codes = [crc32(trait.encode()) for trait in (key if total > 1 else kind, kind, *letters)]
        codes += [0] * (len(_TRAITS) - 2 - len(codes))
        whole, most = sum(odds), max(odds)
        is_acronym_too = other > 2 and most != odds[OTHER]
        is_sure = most > _SURE_COUNT and most > _SURE_SHARE * whole and not is_acronym_too
        chances = odds[0] / whole, odds[1] / whole, odds[2] / whole
        packed = _CODES.pack(sizes, *codes, *map(log, odds))
        return Description(packed, chances if is_sure or kind == CASELESS else None)

    def _letters(self, key: str) -> list[str]:
        """A rare word's ends, its vowels, and the longest known words that start and end it."""
        known, length = self._lexicon.entries, len(key)
        outline = str(length)
        if length < 6:
            outline = _NO_VOWEL.sub("b", _VOWEL.sub("a", unicodedata.normalize("NFD", key)))
        stem = head = ""
        for cut in range(1, length - _SHORTEST_RELATIVE + 1):
            if not stem and key[:-cut] in known:
                ending = key[-cut:] if cut < 4 else ""
                stem = f"{_kind(*self._lexicon.counts(key[:-cut]))} {min(length - cut, 6)} {ending}"
            if not head and key[cut:] in known:
                head = f"{_kind(*self._lexicon.counts(key[cut:]))} {min(length - cut, 7)}"
        return [key[-2:], key[-3:], key[-4:], key[:3], outline, stem, head]
