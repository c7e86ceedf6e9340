"""The method `recase`: translate in lower case, and guess the natural case of the output."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from math import log
from pathlib import Path

from casemt.io.streams import read_lines, write_lines
from casemt.methods.casing.letters import WORD
from casemt.methods.casing.scheme import Scheme
from casemt.methods.casing.spellings import Endings, by_frequency
from casemt.methods.casing.trigram import BOUNDARY, MAX_IDS, TrigramModel
from casemt.text.title import title_word

_TOKEN = re.compile(rf"({WORD}+|\S)")
_UNKNOWN = 1
_FIRST_ID = 2
_MAX_WORDS = MAX_IDS - _FIRST_ID
_MAX_CANDIDATES = 4
_SPELLING_WEIGHT = 0.3  # low, since the language model already favours common spellings
_SHORTEST_WORD_BEFORE_A_FULL_STOP = 4  # anything shorter may be an abbreviation or an ordinal

Candidate = tuple[str, int, float]  # spelling, id, log probability of the spelling
Trail = tuple[str, "Trail"] | None


class Lowercase(Scheme):
    def encode(self, line: str) -> str:
        return self.case.lower(line)


class Recase(Lowercase):
    """Decodes by Viterbi search over each word's observed spellings, with a cased trigram model."""

    learns = True

    def fit(self, lines: Iterable[str]) -> None:
        ids: dict[str, int] = {}
        counts = [0] * _FIRST_ID

        def number(token: str) -> int:
            found = ids.get(token)
            if found is None:
                if len(ids) == _MAX_WORDS:
                    return _UNKNOWN
                found = ids[token] = len(counts)
                counts.append(0)
            counts[found] += 1
            return found

        numbered = (list(map(number, _TOKEN.findall(line))) for line in lines)
        self._trigrams = TrigramModel.estimate(numbered)
        self.counts = dict(zip(ids, counts[_FIRST_ID:], strict=True))
        usual = {self.case.lower(word): word for word in reversed(by_frequency(self.counts))}
        self._endings = Endings.learn(usual)

    def save(self, folder: Path) -> None:
        write_lines(folder / "words.txt", (f"{n} {word}" for word, n in self.counts.items()))
        self._trigrams.save(folder)
        self._endings.save(folder)

    def load(self, folder: Path) -> None:
        entries = (line.split(" ") for line in read_lines(folder / "words.txt"))
        self.counts = {word: int(count) for count, word in entries}
        self._trigrams, self._endings = TrigramModel.load(folder), Endings.load(folder)

    def decode(self, line: str) -> str:
        return self.recase(line, self.case.lower)

    def first_words(self) -> dict[str, int]:
        """How many lines each word starts."""
        words = list(self.counts)
        found = self._trigrams.first_words().items()
        return {words[number - _FIRST_ID]: count for number, count in found if number >= _FIRST_ID}

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.counts, _FIRST_ID)}

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """By upper case, which is all that `Straße` and `STRASSE` have in common."""
        spellings = defaultdict(list)
        for word in by_frequency(self.counts):
            spellings[self.case.upper(word)].append(word)
        return dict(spellings)

    def _candidates(
        self, token: str, damage: Callable[[str], str], starts: bool
    ) -> list[Candidate]:
        seen = self._spellings.get(self.case.upper(token), ())
        fitting = [word for word in seen if token in (word, damage(word))][:_MAX_CANDIDATES]
        weights = {word: self.counts[word] for word in fitting}
        if not weights:
            lower = self.case.lower(token)
            guess = self.case.capitalize(lower) if self._endings.is_capitalised(lower) else lower
            weights = {guess if damage(guess) == token else token: 1}
        if starts:
            capitalised: dict[str, int] = defaultdict(int)
            for word, weight in weights.items():
                capitalised[title_word(word, self.case)] += weight
            weights = capitalised
        total = sum(weights.values())
        return [
            (word, self._ids.get(word, _UNKNOWN), _SPELLING_WEIGHT * log(weight / total))
            for word, weight in weights.items()
        ]

    def recase(self, line: str, damage: Callable[[str], str]) -> str:
        """The likeliest line that `damage`, applied to each word, would turn into this one."""
        parts = _TOKEN.split(line)
        tokens, gaps = parts[1::2], parts[0::2]
        paths: dict[tuple[int, int], tuple[float, Trail]] = {(BOUNDARY, BOUNDARY): (0.0, None)}
        starts, previous = True, ""
        for token, gap_after in zip(tokens, gaps[1:], strict=True):
            paths = self._extend(paths, self._candidates(token, damage, starts))
            ends = token in "?!" or (
                token == "."
                and previous.isalpha()
                and len(previous) >= _SHORTEST_WORD_BEFORE_A_FULL_STOP
            )
            starts = (ends and bool(gap_after)) or (starts and not token.isalnum())
            previous = token
        _, trail = max(self._extend(paths, [("", BOUNDARY, 0.0)]).values(), key=lambda p: p[0])
        words = []
        while trail:
            word, trail = trail
            words.append(word)
        parts[1::2] = reversed(words[1:])
        return "".join(parts)

    def _extend(
        self, paths: dict[tuple[int, int], tuple[float, Trail]], candidates: list[Candidate]
    ) -> dict[tuple[int, int], tuple[float, Trail]]:
        has_choice = len(paths) > 1 or len(candidates) > 1
        extended: dict[tuple[int, int], tuple[float, Trail]] = {}
        for (first, second), (score, trail) in paths.items():
            for word, number, spelling_score in candidates:
                total = score + spelling_score
                if has_choice:
                    total += log(self._trigrams.probability(first, second, number))
                if (second, number) not in extended or total > extended[second, number][0]:
                    extended[second, number] = (total, (word, trail))
        return extended
