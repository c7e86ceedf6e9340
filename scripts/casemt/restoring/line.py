"""A line whose words have been looked up."""

from casemt.restoring.lexicon import Lexicon
from casemt.restoring.words import DOT, END, Split


class Line:
    def __init__(self, split: Split, lexicon: Lexicon) -> None:
        self.gaps = split.gaps
        self.words = lexicon.words(split.words)
        self.shapes = "".join([word.shape for word in self.words])
        self.stops = [n for n, gap in enumerate(self.gaps[1:-1], 1) if gap.stop]
        self.starts = set(filter(self._starts_sentence, self.stops))
        """The numbers of the words that start a sentence."""
        opening = self.gaps[0].text
        if self.words and ".." not in opening and "…" not in opening:
            self.starts.add(0)

    def _starts_sentence(self, number: int) -> bool:
        stop, before = self.gaps[number].stop, self.words[number - 1]
        return stop == END or (stop == DOT and not before.is_abbreviation)

    def follows_number(self, number: int) -> bool:
        """Whether a word stands where a unit would."""
        return (
            number > 0
            and self.gaps[number].text in (" ", " °", "°")
            and not self.words[number - 1].typed[-1].isalpha()
        )
