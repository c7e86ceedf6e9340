"""Choosing the test lines that the report's sentence browser shows."""

import heapq
from collections.abc import Iterator
from typing import Any

from casemt.metrics.case_accuracy import miscased_words
from casemt.study.sets import Set

SENTENCE_COLUMNS = ("line", "system", "source", "reference", "translation", "miscased")
_SENTENCES_PER_VARIANT = 50


def telling_sentences(
    test: Set, variant: str, outputs: dict[str, list[str]]
) -> Iterator[dict[str, Any]]:
    """Yield a row for each system's translation of the lines with the most case errors."""
    source, reference, lang = test.source(variant), test.references(variant)[0], test.langs[1]
    wrong = [
        {s: miscased_words(output[line], reference[line], lang) for s, output in outputs.items()}
        for line in range(test.lines)
    ]
    errors = [sum(map(len, words.values())) for words in wrong]
    for line in heapq.nlargest(_SENTENCES_PER_VARIANT, range(test.lines), errors.__getitem__):
        for system, output in outputs.items():
            yield {
                "line": line + 1,
                "system": system,
                "source": source[line],
                "reference": reference[line],
                "translation": output[line],
                "miscased": " ".join(wrong[line][system]),
            }
