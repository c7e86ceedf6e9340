"""The word model of format 1 restorers, which hold the `recase` method's words and trigrams."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from casemt.errors import CasemtError
from casemt.methods.casing.recaser import Recase
from casemt.methods.casing.spellings import WORDS
from casemt.restorer.lexicon import CLASS_OF, INITIAL, Lexicon
from casemt.restorer.line import Line, Odds
from casemt.restorer.words import shape_of
from casemt.text.case import case_of

FILE = "words.txt"
_TRUST = 0.55  # just enough for the recaser's choice to win


class RecaserModel:
    """Turns the recaser's best guess into odds."""

    def __init__(self, lang: str, folder: Path) -> None:
        self._recaser = Recase(lang)
        try:
            self._recaser.load(folder)
            first_words = self._recaser.first_words()
        except (OSError, ValueError, LookupError, EOFError) as error:
            raise CasemtError(f"The restorer in {folder} is damaged ({error!r}).") from error
        self._upper = case_of(lang).upper
        counts = Counter({w: n for w, n in self._recaser.counts.items() if WORDS.fullmatch(w)})
        for word, count in first_words.items():
            if word in counts:
                counts.update({word: -count, INITIAL + word: count})
        self.lexicon = Lexicon.of(lang, +counts)

    def odds(self, lines: Sequence[Line]) -> list[Odds]:
        return list(map(self._line_odds, lines))

    def _line_odds(self, line: Line) -> Odds:
        keys = (word.key if WORDS.fullmatch(word.key) else "0" for word in line.words)
        text = "".join(f"{gap.text} {key}" for gap, key in zip(line.gaps, keys, strict=False))
        guesses = WORDS.findall(self._recaser.recase(text + line.gaps[-1].text, self._upper))
        found: Odds = []
        for word, guess in zip(line.words, guesses, strict=True):
            chances = [(1 - _TRUST) * share / sum(word.odds) for share in word.odds]
            chances[CLASS_OF[shape_of(guess)]] += _TRUST
            found.append(chances)
        return found
