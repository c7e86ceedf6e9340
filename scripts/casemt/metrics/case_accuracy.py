"""Etchegoyhen and Gete's targeted evaluation: which reference words come out, and in what case."""

import string
from collections import Counter
from collections.abc import Iterable

from casemt.text.case import Case, case_of

CLASSES = ("lower", "upper", "title", "mixed")
_PUNCTUATION_TO_SPACE = str.maketrans(dict.fromkeys(string.punctuation, " "))


def words_of(line: str) -> list[str]:
    return [word for word in line.translate(_PUNCTUATION_TO_SPACE).split() if not word.isdigit()]


def class_of(word: str, case: Case) -> str:
    if word.islower():
        return "lower"
    if word.isupper():
        return "upper"
    is_dutch_title = word.startswith("IJ") and word == case.capitalize(case.lower(word))
    return "title" if word.istitle() or is_dutch_title else "mixed"


def case_accuracy(
    hypotheses: Iterable[str], references: Iterable[str], lang: str
) -> dict[str, dict[str, float | None]]:
    """Per class: `refs`, `cs` and `cs_ci`. The last two are None for a class with no words."""
    case = case_of(lang)
    total: Counter[str] = Counter()
    cased: Counter[str] = Counter()
    caseless: Counter[str] = Counter()
    for hypothesis, reference in zip(hypotheses, references, strict=True):
        words = words_of(hypothesis)
        produced, folded = Counter(words), Counter(map(case.lower, words))
        for word, count in Counter(words_of(reference)).items():
            kind = class_of(word, case)
            total[kind] += count
            cased[kind] += min(count, produced[word])
            caseless[kind] += min(count, folded[case.lower(word)])
    return {
        kind: {
            "refs": total[kind],
            "cs": 100 * cased[kind] / total[kind] if total[kind] else None,
            "cs_ci": 100 * (cased[kind] - caseless[kind]) / total[kind] if total[kind] else None,
        }
        for kind in CLASSES
    }


def miscased_words(hypothesis: str, reference: str, lang: str) -> list[str]:
    """The words of a translation that the reference has too, but only in another case."""
    upper = case_of(lang).upper
    right = set(words_of(reference))
    known = set(map(upper, right))
    return [word for word in words_of(hypothesis) if word not in right and upper(word) in known]
