"""How often each word was seen in each class of spelling, and what that says about a typed word."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

from casemt.io.streams import read_lines, write_lines
from casemt.methods.casing.letters import letters_of
from casemt.methods.casing.spellings import MAX_SPELLINGS, by_frequency, count_bounded
from casemt.restorer import names
from casemt.restorer.words import CASELESS, LETTER, LOWER, MIXED, TITLE, UPPER, Split, shape_of
from casemt.text.case import Case, case_of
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
UNSEEN = "0,0,0,0,0"
_DOTS_LIKELIER = 10  # times, before a known word with I is read as one with İ
_COMMON_LETTER = 1000  # a letter that is one word in so many is an article or the like
_COMMON_WORD = 50_000
_LONGEST_NEW_ACRONYM = 3
_DIGIT = re.compile(r"\d")


def key_of(case: Case, word: str) -> str:
    """Return the word in upper case, as `Straße` and `STRASSE` share it, with 0 for digits."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).replace("ẞ", "ß")
    return case.upper(word if word.isalpha() else _DIGIT.sub("0", word))


def count_forms(lines: Iterable[str], limit: int = MAX_SPELLINGS) -> Counter[str]:
    """Count the words of natural text, some with a prefix for their place."""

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
    """Return an entry's counts by class, total and odds, and whether a dot mostly follows."""
    small, capitalised, other, initial, dotted = map(int, numbers.split(","))
    total = small + capitalised + other + initial
    odds = small + _PRIOR[SMALL], capitalised + _PRIOR[CAPITALISED], other + _PRIOR[OTHER]
    return (small, capitalised, other), total, odds, dotted * 2 > total


@dataclass(slots=True)
class Word:
    """A typed word, and what the lexicon knows of it."""

    typed: str
    key: str
    shape: str
    counts: tuple[int, int, int]
    """The counts by class, without the capitals that a sentence's start may explain."""
    total: int
    odds: tuple[float, float, float]
    """The counts, smoothed."""
    spellings: tuple[str, str, str]
    """The typed letters in each class."""
    others: tuple[str, ...]
    """The seen spellings of the last class, commonest first."""
    is_abbreviation: bool
    is_typing_error: bool
    traits: bytes = b""
    """The context model keeps its description of the word here."""

    @property
    def is_known_exception(self) -> bool:
        """Whether it is typed as it usually is, although as NATO, iPad or XIV are."""
        is_usual = self.typed in self.others and self.counts[OTHER] * 2 > sum(self.counts)
        return is_usual or self.spellings == (self.typed,) * 3


class Lexicon:
    """The words of a text, by key.

    An entry has five counts (the classes, initial capitals, dots), then the word's usual letters in
    lower case, then its spellings of the last class. It is parsed when it is looked up.
    """

    def __init__(self, lang: str, entries: dict[str, str], size: int) -> None:
        self.lang, self._case, self._fold = lang, case_of(lang), letters_of(lang).fold
        self.entries, self.size = entries, size
        self._has_dotless_i = self._case.lower("I") == "ı"
        self.key = partial(key_of, self._case)
        self.word = Memo(self._word, _CACHED_WORDS).__getitem__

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
        """Return the counts as they would be had some of the text not been seen."""
        entries = self.entries.copy()
        for key, entry in Lexicon.of(self.lang, forms).entries.items():
            both = (e.split()[0].split(",") for e in (entries.pop(key, UNSEEN), entry))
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

    def entry(self, key: str) -> str:
        return self.entries.get(key, UNSEEN)

    def counts(self, key: str) -> tuple[tuple[int, int, int], int]:
        """Return how often a word was seen in each class, and in all."""
        return _parsed(self.entry(key).partition(" ")[0])[:2]

    def is_usually_raised(self, small_word: str) -> bool:
        """Return whether a word that was typed in small letters nearly always has a capital."""
        (small, capitalised, other), _ = self.counts(self.key(small_word))
        return capitalised + other > max(9 * small, 2)

    def may_be_wrong(self, typed: str) -> bool:
        """Return whether a word could be respelled inside an otherwise ordinary sentence."""
        shape = shape_of(typed)
        if shape == LOWER:
            return self.is_usually_raised(typed)
        return shape in (UPPER, MIXED) and not self.word(typed).is_known_exception

    def is_abbreviation(self, typed: str, total: int) -> bool:
        """Return whether a word is so short that a dot after it may not end the sentence."""
        return len(typed) <= (2 if typed.isdigit() else 1 if total else 3)  # 3. Mai, J. Smith

    def _shape_of(self, word: str) -> str:
        shape = shape_of(word)
        if shape != MIXED:
            return shape
        if self._case.capitalize(self._fold(word)) == word:  # Dutch IJs
            return TITLE
        return UPPER if names.prefix_length(word, self.lang) else MIXED

    @cached_property
    def _dotted_keys(self) -> dict[str, str]:
        """The commonest key with İ for each key that capitals without the dot would give."""
        dotted = {key: self.counts(key)[1] for key in self.entries if "İ" in key}
        return {key.replace("İ", "I"): key for key in reversed(by_frequency(dotted))}

    def _with_dots(self, typed: str) -> str:
        """Return Turkish capitals with the dots that a foreign name or a wrong locale left out."""
        dotted = self._dotted_keys.get(typed.replace("İ", "I"), typed)
        seen = self.counts(typed)[1]
        if self.counts(dotted)[1] > _DOTS_LIKELIER * seen:
            return dotted
        return typed if seen else names.with_guessed_dots(typed)

    def _word(self, typed: str) -> Word:
        shape = self._shape_of(typed)
        may_lack_dots = self._has_dotless_i and shape == UPPER and "I" in typed
        letters = self._with_dots(typed) if may_lack_dots else typed
        key = self.key(letters)
        numbers, *seen = self.entry(key).split()
        counts, total, odds, is_dotted = _parsed(numbers)
        is_numeral = not typed.strip(names.NUMERAL_LETTERS) and self._is_numeral(
            typed.upper(), total
        )
        if shape == CASELESS or (is_numeral and shape in (UPPER, LETTER)):
            spellings = typed, typed, typed
        elif is_numeral and shape == LOWER and len(typed) > 1:
            spellings = typed, typed.upper(), typed.upper()
        else:
            spellings = self._spellings(letters, shape, seen)
        is_abbreviation = is_dotted or self.is_abbreviation(typed, total)
        is_error = shape == LOWER and not total and self._is_typing_error(key)
        others = tuple(seen[1:])
        return Word(
            typed, key, shape, counts, total, odds, spellings, others, is_abbreviation, is_error
        )

    def _is_typing_error(self, key: str) -> bool:
        """Return whether an unknown word is a common small one with two letters swapped."""
        swaps = range(1 if len(key) > _LONGEST_NEW_ACRONYM else 0, len(key) - 1)
        meant = (key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in swaps)
        counts = (self.counts(word)[0] for word in meant if word in self.entries)
        return any(small > max(capital, self.size / _COMMON_WORD) for small, capital, _ in counts)

    def _is_numeral(self, typed: str, total: int) -> bool:
        """Return whether capitals are a Roman numeral, and no known word such as MIX."""
        if typed in ("V", "X"):  # but "v" is a preposition in Czech
            return total * _COMMON_LETTER < self.size or not total
        if not names.is_roman_numeral(typed):
            return False
        small, capitalised, other = self.counts(typed)[0]
        may_be_name = capitalised > other + 1  # Xi
        is_sure = names.is_surely_numeral(typed, self.lang) and not may_be_name
        return is_sure or not (small or capitalised)

    def _spellings(self, typed: str, shape: str, seen: list[str]) -> tuple[str, str, str]:
        fold, case = self._fold, self._case
        # Most words are the ASCII spelling that is usual, and need none of the care below.
        small, raised = typed.lower(), typed.upper()
        is_plain = seen == [small] and typed in (small, raised) and typed.isascii()
        if is_plain and not (self._has_dotless_i or small.startswith("mc")):
            return small, case.capitalize(small), typed
        small = fold(typed.replace("ẞ", "ß"))
        # Only capitals can hide a ß or a Greek accent.
        may_hide = seen and seen[0] != small and case.upper(seen[0]) == typed
        if may_hide and (self.lang == "el" or seen[0].replace("ß", "ss") == small):
            small = seen[0]
        other = next((spelling for spelling in seen[1:] if fold(spelling) == small), None)
        name = (
            None if other or shape == TITLE else names.prefixed_name(typed, small, self.lang, case)
        )
        if name and fold(name) == small:
            return name, name, name
        capitalised = case.capitalize(small)
        raised = typed if shape in (UPPER, LETTER) else case.raise_letters(small)
        if not small.isascii():  # some letters, such as ŉ, have no capital of their own
            capitalised = capitalised if fold(capitalised) == small else small
            raised = raised if raised == typed or fold(raised) == small else small
        # A longer word in small letters is more likely a typing error than a new acronym.
        may_be_acronym = shape != LOWER or (len(small) <= _LONGEST_NEW_ACRONYM and not seen)
        return small, capitalised, other or (raised if may_be_acronym else small)
