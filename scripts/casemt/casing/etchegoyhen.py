"""Etchegoyhen and Gete 2020: a separate tag before each cased word."""

import re
from collections.abc import Sequence

from casemt.casing.scan import VISIBLE, Scan, cut, lines_of
from casemt.casing.scheme import BatchScheme
from casemt.text.escaping import Escaper
from casemt.text.memo import Memo

TITLE, UPPER, JOIN = "°", "°°", "ˇ"
_ESCAPER = Escaper(TITLE + JOIN)
_TAG_OR_WORD = re.compile(f"{UPPER}|{TITLE}|{JOIN}|[^ {TITLE}{JOIN}]+")


class Etchegoyhen(BatchScheme):
    tags = (TITLE, UPPER, JOIN)

    def __init__(self, lang: str) -> None:
        super().__init__(lang)
        self._words = Memo(self._encode_word)

    def _encode_word(self, word: str) -> str:
        folded = self.letters.fold(word)
        if word[1:] == folded[1:] and word[1:2].islower() and self.letters.title(folded) == word:
            return f"{TITLE} {folded}"  # the common case, without looking for chunks
        return f" {JOIN} ".join(map(self._tag, self.letters.chunks(word)))

    def _tag(self, chunk: str) -> str:
        folded = self.letters.fold(chunk)
        if folded == chunk:
            return chunk
        return f"{TITLE if self.letters.has_small(chunk) else UPPER} {folded}"

    def encode_batch(self, lines: Sequence[str]) -> list[str]:
        scan = Scan(_ESCAPER.escape_all(lines), self.letters)
        starts, ends = scan.runs(VISIBLE)
        is_cased = scan.have_capitals(starts, ends)
        parts = cut(scan.codes, starts[is_cased], ends[is_cased])
        parts[1::2] = map(self._words.__getitem__, parts[1::2])
        return lines_of(parts)

    def decode(self, line: str) -> str:
        recase = {TITLE: self.letters.title, UPPER: self.letters.upper}
        text: list[str] = []
        tag = gap = ""
        for token in _TAG_OR_WORD.findall(line):
            if token == JOIN:
                gap = ""
            elif token in recase:
                tag = token
            else:
                text += [gap, recase[tag](token) if tag else token]
                tag, gap = "", " "
        return _ESCAPER.unescape("".join(text))
