"""A line whose words have been looked up, where its sentences start, and what predicts its case."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

from casemt.restorer.lexicon import Lexicon
from casemt.restorer.words import BRANCH, DOT, END, LOWER, PAUSE, UPPER, Split
from casemt.text.title import MINOR_WORDS

_LONGEST_BARE_FRAGMENT = 3  # words; a longer one is translated better as a sentence
_LONGEST_CONTINUATION = 6
_FINAL_STOP = re.compile("[.!?…。！？;]").search
_CODE = re.compile(r"[-%{$`:]|<?[^\W_]*_|[\w.-]+\.(?!com|org|net)[a-z]{2,9}$").match
_CONTINUING = MINOR_WORDS - {"a", "an", "the"}  # "and 3 more items in your cart"
# A speaker or a sound, as in subtitles, or a list's marker. [NAME] and [user_1] are placeholders.
_LABELS = re.compile(
    r"(?:^|(?<=[.!?] )|(?<=\\N))(?:[-–>♪\s]|<\w>|\{\\\w++\}){0,9}+"
    r"(?:[\[(](?!\w{0,60}?(?i:name|_|\d))[^\])]{2,60}[\])]|\(?\w{1,3}\)|\[\d++\])\s"
).finditer


class Line:
    """The words of a line, with what the lexicon knows of each."""

    def __init__(self, split: Split, lexicon: Lexicon) -> None:
        self.split, self.gaps = split, split.gaps
        self.words = list(map(lexicon.word, split.words))
        self.shapes = "".join([word.shape for word in self.words])
        self.is_finished = bool(_FINAL_STOP(self.gaps[-1].text))
        self.is_open = not self.is_finished or self.gaps[-1].text.rstrip().endswith(("...", "…"))
        self.is_fragment = self.is_open and self.shapes[:1] == LOWER
        """Whether the line has neither a first capital nor a final stop, like "per month"."""
        self.stops = [n for n, gap in enumerate(self.gaps[1:-1], 1) if gap.stop]
        """The numbers of the words after punctuation that may start a sentence."""
        self.starts = set(filter(self._starts_sentence, self.stops))
        """The numbers of the words that do start one."""
        if self.words and self._opens_with_sentence():
            self.starts.add(0)
        if ")" in split.text or "]" in split.text:
            offsets = split.offsets()
            after = (bisect_left(offsets, label.end()) for label in _LABELS(split.text))
            self.starts.update(n for n in after if self.shapes[n : n + 1] not in ("", LOWER))

    @cached_property
    def has_code(self) -> bool:
        """Whether it has a placeholder, an option or an identifier, as a program's text has."""
        return any(_CODE(self.split.text[start:end]) for start, end, _ in self.split.spans)

    def is_boundary(self, number: int) -> bool:
        """Return whether a sentence or a label ends before this word, or the line does."""
        is_edge = number in (0, len(self.words))
        return is_edge or number in self.starts or self.gaps[number].stop == PAUSE

    def _starts_sentence(self, number: int) -> bool:
        stop, before = self.gaps[number].stop, self.words[number - 1]
        if stop == BRANCH:
            return not self.is_fragment
        if number == 1 and stop == DOT and before.typed.isdigit():  # a list's, unless as in 3. und
            return self.shapes[1] != LOWER
        return stop == END or (stop == DOT and not before.is_abbreviation)

    def _opens_with_sentence(self) -> bool:
        opening, first = self.gaps[0].text, self.words[0].typed
        if ".." in opening or "…" in opening:
            return False
        if self.shapes[0] != LOWER:
            return True
        is_label = "[" in opening or ("(" in opening and UPPER in self.shapes)
        if is_label or (len(first) == 1 and self.gaps[1].text == "."):  # e.g.
            return False
        longest = _LONGEST_CONTINUATION if first in _CONTINUING else _LONGEST_BARE_FRAGMENT
        return self.is_finished or len(self.words) > longest


Odds = list[Sequence[float]]
"""For each word of a line, the odds that it is naturally small, capitalised or otherwise."""


class WordModel(Protocol):
    """Predicts the natural case of words from their letters and context. Any thread may call it."""

    @property
    def lexicon(self) -> Lexicon:
        """The known spellings, which also decide whether a line needs the model at all."""

    def odds(self, lines: Sequence[Line]) -> list[Odds]:
        """Return the odds for each of a batch of lines, whatever case they were typed in."""
