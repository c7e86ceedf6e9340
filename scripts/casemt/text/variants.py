"""The case variants of a text, for robustness tests and for augmentation.

Random choices are seeded by the source line, so a line has the same variant wherever it stands.
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from casemt.text.case import Case, case_of, has_case
from casemt.text.title import TOKEN, title_case

Row = Sequence[str]
"""A source line, then its references, if any."""

ORIGINAL = "original"
_MOST_WORDS_SHOUTED = 4


def _unchanged(row: Row, _source: Case, _target: Case) -> Row:
    return row


@dataclass(frozen=True)
class Variant:
    name: str
    label: str
    convert: Callable[[Row, Case, Case], Row] = _unchanged
    applies: Callable[[str], bool] = has_case
    """Whether it makes sense for a source language."""
    minds_case: bool = True
    """Whether BLEU and chrF are scored with case."""
    default_rate: int = 0
    """`+aug` gives it to one line in so many; 0 means to none."""

    def make(self, row: Row, src: str, tgt: str) -> Row:
        return self.convert(row, case_of(src), case_of(tgt))


def _upper(row: Row, source: Case, target: Case) -> Row:
    return source.upper(row[0]), *map(target.upper, row[1:])


def _lower(row: Row, source: Case, _target: Case) -> Row:
    return source.lower(row[0]), *row[1:]


def _title(row: Row, source: Case, _target: Case) -> Row:
    return title_case(row[0], source), *row[1:]


def _has_small_letter(word: str) -> bool:
    return word != word.upper()


def _upper_but_for(word: str, line: str, case: Case) -> str:
    spared = next((match for match in TOKEN.finditer(line) if match[2] == word), None)
    if not spared:
        return case.upper(line)
    return case.upper(line[: spared.start(2)]) + word + case.upper(line[spared.end(2) :])


def _mostly_upper(row: Row, source: Case, target: Case) -> Row:
    """Spare one word, if possible one that the first reference has too."""
    words = [word for _, word in TOKEN.findall(row[0]) if _has_small_letter(word)]
    translated = {word for reference in row[1:2] for _, word in TOKEN.findall(reference)}
    shared = [word for word in words if word in translated]
    spared = random.Random(row[0]).choice(shared or words or [""])
    references = (_upper_but_for(spared, reference, target) for reference in row[1:])
    return _upper_but_for(spared, row[0], source), *references


def _shouted(row: Row, source: Case, _target: Case) -> Row:
    line, chance = row[0], random.Random(row[0])
    words = [word for word in re.finditer(r"\S+", line) if word[0].lower() != word[0].upper()]
    starts = [number for number, word in enumerate(words) if _has_small_letter(word[0])]
    if not starts:
        return row
    run = words[chance.choice(starts) :][: chance.randint(1, _MOST_WORDS_SHOUTED)]
    start, end = run[0].start(), run[-1].end()
    return line[:start] + source.upper(line[start:end]) + line[end:], *row[1:]


def _random(row: Row, source: Case, _target: Case) -> Row:
    chance = random.Random(row[0])

    def either_case(char: str) -> str:
        small = source.lower(char)
        capital = source.raise_letters(small)
        if len(small) > 1 or char not in (small, capital) or source.lower(capital) != small:
            return char  # ß would become SS, which is another spelling
        return chance.choice((small, capital))

    return "".join(map(either_case, row[0])), *row[1:]


# Augmentation deals lines out in this order, so a new variant goes last.
VARIANTS = {
    variant.name: variant
    for variant in (
        Variant(ORIGINAL, "Original", applies=lambda _lang: True),
        Variant("upper", "ALL CAPS", _upper, default_rate=33),
        Variant("lower", "lower case", _lower, default_rate=33),
        Variant("title", "Title Case", _title, lambda lang: lang == "en", default_rate=33),
        Variant("mostly-upper", "MOSTLY caps", _mostly_upper),
        # Keeping and dropping the emphasis are both right.
        Variant("shouted", "some SHOUTED", _shouted, minds_case=False),
        Variant("random", "rAnDoM", _random),
    )
}


def variant_named(name: str) -> Variant:
    """One of the above, or else a test set's own: a source of its own with the same references."""
    return VARIANTS.get(name) or Variant(name, name)
