"""How often each word was seen in each class of spelling, and what that says about a typed word."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from casemt.casing.letters import letters_of
from casemt.casing.spellings import MAX_SPELLINGS, by_frequency, count_bounded
from casemt.io.lines import read_lines, write_lines
from casemt.restoring.words import CASELESS, LETTER, LOWER, MIXED, TITLE, UPPER, Split, shape_of
from casemt.text.case import case_of
from casemt.text.memo import Memo

SMALL, CAPITALISED, OTHER = range(3)
"""The classes of natural spelling. NATO and iPad are both of the last."""
CLASS_OF = {
    **dict.fromkeys((CASELESS, LOWER), SMALL),
    **dict.fromkeys((TITLE, LETTER), CAPITALISED),
    **dict.fromkeys((UPPER, MIXED), OTHER),
}
INITIAL, DOTTED = "^", "."
"""Prefixes of counted forms: where a sentence might start, and before a dot in mid-line."""
_CACHED_WORDS = 1 << 16
_FILE = "spellings.txt"
_PRIOR = (0.12, 0.07, 0.01)  # added to the counts of the classes
_UNSEEN = "0,0,0,0,0"
_DIGIT = re.compile(r"\d")


def count_forms(lines: Iterable[str], limit: int = MAX_SPELLINGS) -> Counter[str]:
    """The words of natural text, some with a prefix for their place."""

    def forms(line: Split) -> list[str]:
        words, gaps = line.words, line.gaps
        found = [
            INITIAL + w if gap.stop else w for w, gap in zip(words[1:], gaps[1:-1], strict=True)
        ]
        found += [
            DOTTED + w for w, gap in zip(words, gaps[1:-1], strict=False) if gap.text[0] == "."
        ]
        return [*found, INITIAL + words[0]] if words else []

    return count_bounded(map(forms, map(Split, lines)), limit)


@lru_cache(_CACHED_WORDS)
def _parsed(numbers: str) -> tuple[tuple[int, int, int], int, tuple[float, float, float], bool]:
    """An entry's counts by class, total and odds, and whether a dot mostly follows the word."""
    small, capitalised, other, initial, dotted = map(int, numbers.split(","))
    total = small + capitalised + other + initial
    odds = small + _PRIOR[SMALL], capitalised + _PRIOR[CAPITALISED], other + _PRIOR[OTHER]
    return (small, capitalised, other), total, odds, dotted * 2 > total


@dataclass(slots=True)
class Word:
    typed: str
    key: str
    shape: str
    counts: tuple[int, int, int]
    """By class, without the capitals that a sentence's start may explain."""
    total: int
    odds: tuple[float, float, float]
    """The counts, smoothed."""
    spellings: tuple[str, str, str]
    """The typed letters in each class."""
    others: tuple[str, ...]
    """The seen spellings of the last class, commonest first."""
    is_abbreviation: bool
    traits: bytes = b""
    """The context model keeps its description of the word here."""


class Lexicon:
    """An entry has five counts (the classes, initial capitals, dots), then the word's usual
    letters in lower case, then its spellings of the last class. It is parsed when looked up."""

    def __init__(self, lang: str, entries: dict[str, str], size: int) -> None:
        self.lang, self._case, self._fold = lang, case_of(lang), letters_of(lang).fold
        self.entries, self.size = entries, size
        self._words = Memo(self._word)
        self.word = self._words.__getitem__

    @classmethod
    def of(cls, lang: str, forms: Mapping[str, int]) -> "Lexicon":
        lexicon = cls(lang, {}, sum(forms.values()))
        counts: dict[str, list[int]] = defaultdict(lambda: [0] * 5)
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for form, count in forms.items():
            word = form.lstrip(INITIAL + DOTTED)
            key, kind = lexicon.key(word), CLASS_OF[lexicon._shape_of(word)]
            is_initial = form[0] == INITIAL and kind == CAPITALISED
            counts[key][4 if form[0] == DOTTED else 3 if is_initial else kind] += count
            if word.isalpha():
                spellings[key][word] += count
        for key, numbers in counts.items():
            seen = by_frequency(spellings.pop(key, {}))
            small = next((lexicon._fold(word) for word in seen if not word.isupper()), "-")
            others = (word for word in seen if CLASS_OF[lexicon._shape_of(word)] == OTHER)
            lexicon.entries[key] = " ".join([",".join(map(str, numbers)), small, *others])
        return lexicon

    def without(self, forms: Mapping[str, int]) -> "Lexicon":
        """The counts as they would be had some of the text not been seen."""
        entries = self.entries.copy()
        for key, entry in Lexicon.of(self.lang, forms).entries.items():
            both = (e.split()[0].split(",") for e in (entries.pop(key, _UNSEEN), entry))
            rest = [max(int(whole) - int(part), 0) for whole, part in zip(*both, strict=True)]
            if any(rest):
                entries[key] = ",".join(map(str, rest))
        return Lexicon(self.lang, entries, self.size)

    def save(self, folder: Path) -> None:
        write_lines(folder / _FILE, [str(self.size), *map("\t".join, self.entries.items())])

    @classmethod
    def load(cls, lang: str, folder: Path) -> "Lexicon":
        size, *lines = read_lines(folder / _FILE)
        return cls(lang, dict(line.split("\t") for line in lines), int(size))

    def words(self, typed: list[str]) -> list[Word]:
        if len(self._words) > _CACHED_WORDS:
            self._words.clear()
        return list(map(self.word, typed))

    def key(self, word: str) -> str:
        """Upper case, which is all that `Straße` and `STRASSE` have in common, and no numbers."""
        if not word.isascii():
            word = unicodedata.normalize("NFC", word).replace("ẞ", "ß")
        return self._case.upper(word if word.isalpha() else _DIGIT.sub("0", word))

    def counts(self, key: str) -> tuple[tuple[int, int, int], int]:
        """By class, and in all."""
        return _parsed(self.entries.get(key, _UNSEEN).partition(" ")[0])[:2]

    def is_common(self, word: Word) -> bool:
        return word.total * 50_000 > self.size

    def may_be_wrong(self, typed: str) -> bool:
        """Whether a word could be respelled in the middle of an otherwise ordinary sentence."""
        shape = shape_of(typed)
        if shape == LOWER:
            (small, capitalised, other), _ = self.counts(self.key(typed))
            return capitalised + other > max(9 * small, 2)
        if shape not in (UPPER, MIXED):
            return False
        word = self.word(typed)
        return not (word.counts[OTHER] * 2 > sum(word.counts) and typed in word.others)

    def _shape_of(self, word: str) -> str:
        shape = shape_of(word)
        is_title = shape == MIXED and self._case.capitalize(self._fold(word)) == word
        return TITLE if is_title else shape  # Dutch IJs

    def _word(self, typed: str) -> Word:
        key, shape = self.key(typed), self._shape_of(typed)
        numbers, *seen = self.entries.get(key, _UNSEEN).split()
        counts, total, odds, is_dotted = _parsed(numbers)
        is_short = len(typed) <= (2 if typed.isdigit() else 1 if total else 3)  # 3. Mai, J. Smith
        spellings = (typed,) * 3 if shape == CASELESS else self._spellings(typed, shape, seen)
        others = tuple(seen[1:])
        return Word(
            typed, key, shape, counts, total, odds, spellings, others, is_short or is_dotted
        )

    def _spellings(self, typed: str, shape: str, seen: list[str]) -> tuple[str, str, str]:
        fold, case = self._fold, self._case
        small = fold(typed.replace("ẞ", "ß"))
        # Only capitals can hide a ß or a Greek accent.
        may_hide = seen and seen[0] != small and case.upper(seen[0]) == typed
        if may_hide and (self.lang == "el" or seen[0].replace("ß", "ss") == small):
            small = seen[0]
        capitalised = case.capitalize(small)
        other = typed if shape in (UPPER, LETTER) else case.raise_letters(small)
        if not small.isascii():  # some letters, such as ŉ, have no capital of their own
            capitalised = capitalised if fold(capitalised) == small else small
            other = other if other == typed or fold(other) == small else small
        for spelling in seen[1:]:
            if fold(spelling) == small:
                return small, capitalised, spelling
        return small, capitalised, other
