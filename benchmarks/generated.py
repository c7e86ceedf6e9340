"""Text of any size with a realistic long tail of word types, for the benchmarks of scale."""

import numpy as np
from casemt.data.synthetic.grammar import synthetic_rows
from casemt.io.streams import batched

SYLLABLES = [c + v for c in "bdfghklmnprstvwz" for v in ("a", "e", "i", "o", "u", "an", "er", "el")]


def invented_word(rank):
    word = ""
    while rank:
        rank, digit = divmod(rank, len(SYLLABLES))
        word += SYLLABLES[digit]
    return word


def pairs(count, seed):
    """Sentences of the demo's grammar, each with an invented name that makes it distinct."""
    sentences = list(synthetic_rows("train", ("en", "de"), 20_000, seed))
    random = np.random.default_rng(seed)
    for batch in batched(range(count), 100_000):
        picks = random.integers((len(sentences), 10**6), size=(len(batch), 2)).tolist()
        for sentence, rank in picks:
            name = invented_word(rank + 1).capitalize()
            yield tuple(f"{name}: {side}" for side in sentences[sentence])
