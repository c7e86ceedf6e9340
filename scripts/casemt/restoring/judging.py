"""Decides which words of a line were not typed in their natural case, and respells them."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log, prod
from typing import NamedTuple

from casemt.restoring.lexicon import CAPITALISED, CLASS_OF, OTHER, SMALL, Lexicon, Word
from casemt.restoring.line import Line
from casemt.restoring.words import CASELESS, DOT, LETTER, LOWER, MIXED, PAUSE, TITLE, UPPER
from casemt.text.title import MINOR_WORDS

# Typed case is overruled when its chance in natural text is below these.
_SHOUTED = 0.02
_MISSING_CAPITAL = 0.04
_MISSING_RARE_CAPITAL = 0.01
_TITLE_CASE = 0.02
_TITLE_CASE_UNFINISHED = 0.001  # with no full stop, the line may be a name
_BENEFIT_OF_DOUBT = 15
_LONGEST_ACRONYM = 8
_LONGEST_UNIT = 3
_ARTICLE = 1000  # a letter that is one word in so many is an article or the like
_SCRAMBLED, _SLIP, _ODD_WORD = 5, 4, 3  # log odds of random case: enough, and what words add

_NAME_LIKE = re.compile(r"(?!AAa{2,}$)(?:a{1,3}AA+|a?Aa?|(?:a*|A+a?)(?:Aaa+)+A*|AA+a|(?:Aa+)+A+)")
_CAPITALS = UPPER + LETTER
_RUN_OF_CAPITALS = re.compile(f"[{_CAPITALS}][{_CAPITALS}{CASELESS}]*")
_LETTER_AFTER_NUMBER = re.compile(CASELESS + LETTER)
_IS_ONLY_CAPITALS = re.compile(f"[{_CAPITALS}{CASELESS}]+").fullmatch
_HAS_SMALL_WORD = re.compile(f"[{LOWER}{TITLE}]").search
_MAY_BE_LOWER_CASE = re.compile(f"{LOWER}[{LOWER}{LETTER}{CASELESS}]*").fullmatch


class Verdict(NamedTuple):
    spellings: list[str]
    shouted: Sequence[int]
    """The numbers of the words that were put in capitals on purpose."""
    in_capitals: list[range]
    """The sentences and labels, or the whole line, that were."""


def rules_out_title_case(word: str) -> bool:
    return word.islower() and word.isalpha() and word not in MINOR_WORDS


def _is_name_like(word: Word) -> bool:
    """As iPad, macOS, PowerPoint, PhD and CDs are, and THe and balL are not."""
    outline = "".join(["A" if char.isupper() else "a" for char in word.typed])
    return bool(_NAME_LIKE.fullmatch(outline))


def _is_inverted(word: Word) -> bool:
    """Capitalised with the caps lock on."""
    if not (word.typed[0].islower() and word.typed[1:].isupper()):
        return False
    return not any(other[0].islower() for other in word.others)  # iPAD


class Judge:
    """Judges one line, given the odds of each class of spelling for each word."""

    def __init__(self, line: Line, odds: list[Sequence[float]], lexicon: Lexicon) -> None:
        self._line, self._words, self._shapes = line, line.words, line.shapes
        self._odds, self._lexicon = odds, lexicon
        self._everything = range(len(line.words))
        for number in line.starts:
            small, capitalised, other = odds[number]
            odds[number] = 0.0, small + capitalised, other
        self._guesses = [
            word.spellings[
                OTHER if small < other > capital else CAPITALISED if capital > small else SMALL
            ]
            for word, (small, capital, other) in zip(line.words, odds, strict=True)
        ]
        for found in _LETTER_AFTER_NUMBER.finditer(line.shapes):
            word = line.words[found.end() - 1]
            if self._is_unit(found.end() - 1) and word.total * _ARTICLE < lexicon.size:
                self._guesses[found.end() - 1] = word.typed  # 5 V

    def verdict(self) -> Verdict:
        guesses, words, everything = self._guesses, self._words, self._everything
        if _IS_ONLY_CAPITALS(self._shapes) and self._are_shouted(everything):
            return Verdict(guesses, everything, [everything])
        if self._had_caps_lock_on():
            pairs = zip(words, guesses, strict=True)
            kept = [w.spellings[CAPITALISED] if _is_inverted(w) else guess for w, guess in pairs]
            return Verdict(kept, [], [])
        if self._is_scrambled() or self._is_lower_case():
            return Verdict(guesses, [], [])
        parts = self._parts_in_capitals()
        runs = (range(*run.span()) for run in _RUN_OF_CAPITALS.finditer(self._shapes))
        louds = [*parts, *filter(self._are_shouted, runs)]
        loud = {n for part in louds for n in part if self._shapes[n] in _CAPITALS}
        titled = self._title_cased()
        spellings = [
            guesses[n] if n in loud else self._untitled(n) if n in titled else self._mended(n)
            for n in everything
        ]
        self._complete_names(spellings)
        return Verdict(spellings, [n for n in sorted(loud) if guesses[n] != words[n].typed], parts)

    def _complete_names(self, spellings: list[str]) -> None:
        """A word that lacked its capital may have company, as in "new york"."""
        for number in reversed(self._everything[1:]):
            is_mended = spellings[number] != self._words[number].typed
            is_pair = self._shapes[number - 1 : number + 1] == LOWER * 2
            if is_mended and is_pair and number not in self._line.starts:
                spellings[number - 1] = self._guesses[number - 1]

    def _natural(self, number: int) -> float:
        """The chance that a word is naturally spelled as it was typed."""
        word = self._words[number]
        kind = CLASS_OF[word.shape]
        is_possible = word.typed == word.spellings[kind] or word.typed in word.others
        return self._odds[number][kind] / sum(self._odds[number]) if is_possible else 0.0

    def _is_unit(self, number: int) -> bool:
        return len(self._words[number].typed) <= _LONGEST_UNIT and self._line.follows_number(number)

    def _is_odd(self, number: int) -> bool:
        word = self._words[number]
        is_new = word.shape == MIXED and word.typed not in word.others
        return is_new and not (self._is_unit(number) and not self._lexicon.is_common(word))

    def _is_slip(self, number: int) -> bool:
        word = self._words[number]
        if not (word.total and self._is_odd(number)):
            return False
        return self._lexicon.is_common(word) or not _is_name_like(word)

    def _had_caps_lock_on(self) -> bool:
        shapes = self._shapes.replace(CASELESS, "")
        if len(shapes) < 2 or shapes[0] not in (LOWER, MIXED):
            return False
        first = self._words[self._shapes.index(shapes[0])]
        is_sure = _is_inverted(first) and (first.total or len(first.typed) > 4)  # not iOS, mRNA
        if not (is_sure or first.typed in ("a", "i")):
            return False
        capitals = sum(word.shape == UPPER or _is_inverted(word) for word in self._words)
        return capitals * 3 >= len(shapes) * 2

    def _is_scrambled(self) -> bool:
        if MIXED not in self._shapes:
            return False
        odds = 0.0
        for number, word in enumerate(self._words):
            if self._is_slip(number):
                odds += _SLIP
            elif self._is_odd(number):
                odds += 0 if _is_name_like(word) else _ODD_WORD
            elif word.shape in (LOWER, TITLE, UPPER):  # three of its 2^n spellings look regular
                odds += min(0, log(3) - len(word.typed) * log(2))
                odds += _ODD_WORD if word.shape == TITLE and self._natural(number) < _SHOUTED else 0
        return odds > _SCRAMBLED

    def _is_lower_case(self) -> bool:
        """But perhaps for "I", which keyboards and habit capitalise."""
        if not _MAY_BE_LOWER_CASE(self._shapes.lstrip(CASELESS)):
            return False
        letters = {word.typed for word in self._words if word.shape == LETTER}
        return letters <= {"I"} and self._shapes[0] == LOWER

    def _are_shouted(self, numbers: Iterable[int]) -> bool:
        """Whether the words in capitals among these are too unlikely to be acronyms."""
        chance = 1.0
        for number in numbers:
            word = self._words[number]
            is_evidence = word.shape == UPPER and (word.total or len(word.typed) > _LONGEST_ACRONYM)
            if is_evidence and self._lexicon.may_be_wrong(word.typed):
                chance *= min(self._natural(number) * self._benefit_of_doubt(word), 1)
            if chance < _SHOUTED:
                return True
        return False

    def _benefit_of_doubt(self, word: Word) -> float:
        """Counts understate how often unknown and short words, such as RAM, are acronyms."""
        length, is_common = len(word.typed), self._lexicon.is_common(word)
        if not is_common and length <= (3 if word.counts[SMALL] else 5):
            return _BENEFIT_OF_DOUBT**2
        is_likely = length < 5 and (word.counts[OTHER] > 2 or not is_common)
        return _BENEFIT_OF_DOUBT if is_likely or not word.total else 1

    def _parts_in_capitals(self) -> list[range]:
        line, shapes = self._line, self._shapes
        if UPPER not in shapes:
            return []
        cuts = [n for n in line.stops if n in line.starts or line.gaps[n].stop == PAUSE]
        parts = [range(start, stop) for start, stop in pairwise([0, *cuts, len(shapes)])]
        of_parts = (shapes[part.start : part.stop] for part in parts)
        has_quiet_part = any(UPPER not in part and _HAS_SMALL_WORD(part) for part in of_parts)
        if not has_quiet_part and self._is_in_capitals(self._everything):
            return [self._everything]
        return list(filter(self._is_in_capitals, parts)) if cuts else []

    def _is_in_capitals(self, part: range) -> bool:
        """Units, names such as iPad, and about one other word in five may have small letters."""
        gaps, shapes = self._line.gaps, self._shapes
        capitals = [n for n in part if shapes[n] in _CAPITALS]
        small = {n for n in part if shapes[n] in (LOWER, TITLE) and not self._is_unit(n)}
        loud = sum(n == part.start or gaps[n].has_space for n in capitals)
        quiet = sum(gaps[n].has_space or n - 1 not in small for n in small)
        if loud < 4 * quiet - 1:
            return False
        letters = sum(len(self._words[n].typed) for n in capitals if self._natural(n) < 0.5)
        return self._are_shouted(capitals) or (not quiet and letters > _LONGEST_ACRONYM)

    def _title_cased(self) -> set[int]:
        """The words that have a capital only because the line is in Title Case, if it is."""
        gaps, words = self._line.gaps, self._words
        heads = [n for n in self._everything if n == 0 or gaps[n].has_space]
        if any(rules_out_title_case(words[number].typed) for number in heads):
            return set()
        titled = {n for n in heads if self._shapes[n] in (TITLE, LETTER)}
        known = (number for number in sorted(titled) if words[number].total)
        limit = _TITLE_CASE if set(".?!") & set(gaps[-1].text) else _TITLE_CASE_UNFINISHED
        return titled if prod(map(self._natural, known)) < limit else set()

    def _untitled(self, number: int) -> str:
        word, odds = self._words[number], self._odds[number]
        return word.spellings[SMALL] if odds[SMALL] > odds[CAPITALISED] else word.typed

    def _mended(self, number: int) -> str:
        """A word of ordinary text, with a slip of the shift key put right."""
        word, guess = self._words[number], self._guesses[number]
        if guess == word.typed:
            return guess
        is_wrong = self._lacks_capital(number) if word.shape == LOWER else self._is_slip(number)
        return guess if is_wrong else word.typed

    def _lacks_capital(self, number: int) -> bool:
        word, (before, after) = self._words[number], self._line.gaps[number : number + 2]
        if len(word.typed) == 1 and after.text in (".", ")", ") "):  # i.e., (i)
            return False
        if number in self._line.starts:  # unless an unknown abbreviation came before
            return number == 0 or before.stop != DOT or self._words[number - 1].total > 0
        if self._is_unit(number) or (len(word.typed) == 1 and not before.has_space):
            return False
        limit = _MISSING_CAPITAL if self._lexicon.is_common(word) else _MISSING_RARE_CAPITAL
        return self._lexicon.may_be_wrong(word.typed) and self._natural(number) < limit
