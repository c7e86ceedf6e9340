"""One side of a method: from text in one language to the model's tokens and back."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from casemt.casing.letters import letters_of
from casemt.casing.pieces import Notation, apply_shape, shapes_of
from casemt.casing.scheme import Scheme
from casemt.methods.tokenizers import Tokenizer
from casemt.subwords.segmenter import BREAK, Segmenter, WordCache
from casemt.text.lines import batched, tidy, tidy_all

_BATCH_LINES = 1000  # few enough that a batch's arrays stay in the processor's cache


class Side:
    """Tokenise, apply the case scheme, segment. Without a segmenter, the last is left out."""

    def __init__(self, tokenizer: Tokenizer, scheme: Scheme, segmenter: Segmenter | None) -> None:
        self.tokenizer, self.scheme, self.segmenter = tokenizer, scheme, segmenter

    def _batches(self, lines: Iterable[str], is_tokenized: bool) -> Iterator[list[str]]:
        for batch in batched(lines, _BATCH_LINES):
            yield self.tokenizer.tokenize_all(tidy_all(batch), is_tokenized)

    def tokenize(self, lines: Iterable[str], is_tokenized: bool = False) -> Iterator[str]:
        return chain.from_iterable(self._batches(lines, is_tokenized))

    def before_segmentation(self, lines: Iterable[str], is_tokenized: bool) -> Iterator[str]:
        return chain.from_iterable(map(self._apply_scheme, self._batches(lines, is_tokenized)))

    def encode(self, lines: Iterable[str], is_tokenized: bool = False) -> Iterator[str]:
        return chain.from_iterable(map(self._encode_batch, self._batches(lines, is_tokenized)))

    def decode(self, line: str) -> str:
        text = tidy(self.scheme.decode(tidy(self._join(tidy(line)))))
        return tidy(self.tokenizer.detokenize(text))

    def _apply_scheme(self, lines: Sequence[str]) -> list[str]:
        return self.scheme.encode_batch(lines)

    def _encode_batch(self, lines: Sequence[str]) -> list[str]:
        cased = self._apply_scheme(lines)
        return self.segmenter.split(cased) if self.segmenter else cased

    def _join(self, line: str) -> str:
        return "".join(self.segmenter.surfaces(line.split(" "))) if self.segmenter else line


class PieceLevelSide(Side):
    """Tokenise, lower-case, segment, then note each piece's case."""

    segmenter: Segmenter

    def __init__(self, tokenizer: Tokenizer, notation: Notation, segmenter: Segmenter) -> None:
        super().__init__(tokenizer, Scheme(tokenizer.lang), segmenter)
        self._notation = notation
        self._letters = letters_of(tokenizer.lang)
        self._words = WordCache(self._encode_words)

    def _fold(self, chunks: list[str]) -> str:
        return BREAK.join(map(self._letters.fold, chunks))

    def _apply_scheme(self, lines: Sequence[str]) -> list[str]:
        chunks = self._letters.chunks
        return [" ".join(self._fold(chunks(word)) for word in line.split(" ")) for line in lines]

    def _encode_batch(self, lines: Sequence[str]) -> list[str]:
        return self._words.convert(lines)

    def _encode_words(self, words: Sequence[str]) -> list[str]:
        chunked = list(map(self._letters.chunks, words))
        segmented = self.segmenter.split(list(map(self._fold, chunked)))
        written = []
        for chunks, split in zip(chunked, segmented, strict=True):
            pieces = split.split(" ")
            shapes = shapes_of(chunks, self.segmenter.surfaces(pieces), self._letters)
            written.append(" ".join(map(self._notation.write, pieces, shapes)))
        return written

    def _join(self, line: str) -> str:
        read = self._notation.read(line.split(" "))
        surfaces = self.segmenter.surfaces([piece for piece, _ in read])
        return "".join(
            apply_shape(shape, surface, self._letters)
            for (_, shape), surface in zip(read, surfaces, strict=True)
        )
