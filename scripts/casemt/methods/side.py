"""One side of a method: from text in one language to the model's tokens and back."""

from collections.abc import Iterable, Iterator
from itertools import chain

from casemt.casing.handling import Coder
from casemt.io.lines import batched, tidy, tidy_all
from casemt.methods.tokenizers import Tokenizer


class Side:
    """Cleans and tokenises lines, and has a coder do the rest."""

    def __init__(self, tokenizer: Tokenizer, coder: Coder) -> None:
        self._tokenizer, self._coder = tokenizer, coder

    def _batches(self, lines: Iterable[str], is_tokenized: bool) -> Iterator[list[str]]:
        for batch in batched(lines):
            yield self._tokenizer.tokenize_all(tidy_all(batch), is_tokenized)

    def tokenize(self, lines: Iterable[str], is_tokenized: bool = False) -> Iterator[str]:
        return chain.from_iterable(self._batches(lines, is_tokenized))

    def before_segmentation(self, lines: Iterable[str], is_tokenized: bool) -> Iterator[str]:
        batches = self._batches(lines, is_tokenized)
        return chain.from_iterable(map(self._coder.before_segmentation, batches))

    def encode(self, lines: Iterable[str], is_tokenized: bool = False) -> Iterator[str]:
        return chain.from_iterable(map(self._coder.encode, self._batches(lines, is_tokenized)))

    def decode(self, line: str) -> str:
        return tidy(self._tokenizer.detokenize(tidy(self._coder.decode(tidy(line)))))
