"""`+restore`: give a source line its natural case back before it is translated."""

from functools import partial

from casemt.casing.recaser import Recaser
from casemt.casing.spellings import WORDS
from casemt.text.case import case_of
from casemt.text.title import title_case, title_word


class Restorer:
    def __init__(self, lang: str, recaser: Recaser) -> None:
        self._case = case_of(lang)
        self._recaser = recaser

    def variant_of(self, line: str) -> str:
        if sum(word.lower() != word.upper() for word in WORDS.findall(line)) < 2:
            return "original"
        # Typed capitals often keep ß, and Greek ones their accents.
        if self._case.raise_letters(line).replace("SS", "ß") == line.replace("SS", "ß"):
            return "upper"
        if self._case.lower(line) == line:
            return "lower"
        return "title" if title_case(line, self._case) == line else "original"

    def restore(self, line: str) -> tuple[str, str]:
        """The line in natural case, and the variant that it was in."""
        variant = self.variant_of(line)
        if variant == "upper":
            line = self._recaser.recase(self._case.upper(line), self._case.upper)
        elif variant == "lower":
            line = self._recaser.recase(line, self._case.lower)
        elif variant == "title":
            line = self._recaser.recase(line, partial(title_word, case=self._case))
        return line, variant
