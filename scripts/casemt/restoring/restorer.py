"""Gives a line its natural case before translation, and its capitals back afterwards."""

import random
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from casemt.errors import CasemtError
from casemt.io import stored
from casemt.restoring import recasing
from casemt.restoring.alignment import Alignment
from casemt.restoring.capitals import recapitalized
from casemt.restoring.context import ContextModel
from casemt.restoring.judging import Judge, Verdict, rules_out_title_case
from casemt.restoring.lexicon import Lexicon, count_forms
from casemt.restoring.line import Line
from casemt.restoring.recasing import RecasingModel
from casemt.restoring.words import WORD, Split
from casemt.text.case import case_of
from casemt.text.memo import Memo
from casemt.text.title import MINOR_WORDS

MANIFEST = "restorer.json"
SAMPLE_CHARACTERS = 60_000_000
_ROW_OVERHEAD = 20  # so that very short rows are bounded in number too
_LONGEST_TRAINING_LINE = 5000
_SMALL_AFTER_STOP = re.compile(r"[.!?¿¡。！？](?:(?<![.!?])|\W{1,9}+[^\W\dA-Z]|<)").search
_DOUBTFUL, _SMALL, _PLAIN = range(3)


@dataclass(frozen=True, slots=True)
class Restored:
    typed: str
    """The line as given."""
    text: str
    """The line in natural case."""
    verdict: Verdict | None = field(default=None, repr=False, compare=False)


class Restorer:
    def __init__(
        self,
        langs: tuple[str, str],
        lexicon: Lexicon,
        model: ContextModel | RecasingModel,
        ties: Alignment,
    ) -> None:
        self.langs = langs
        self._lexicon, self._model, self._alignment = lexicon, model, ties
        self._glance = Memo(self._glance_at)

    @classmethod
    def fit(cls, langs: tuple[str, str], rows: Callable[[], Iterable[Sequence[str]]]) -> "Restorer":
        """Learn from an even sample of rows: a source line and, optionally, its translation."""
        sample = _sample(rows())
        lines = [row[0] for row in sample if _looks_natural(row[0])]
        lexicon = Lexicon.of(langs[0], count_forms(lines))
        model = ContextModel.fit(lexicon, lines)
        random.Random(0).shuffle(sample)
        return cls(langs, lexicon, model, Alignment.fit(row for row in sample if len(row) > 1))

    def save(self, folder: Path) -> None:
        assert isinstance(self._model, ContextModel), "one of format 1 is copied, never saved"
        folder.mkdir(parents=True, exist_ok=True)
        for part in (self._lexicon, self._model, self._alignment):
            part.save(folder)
        stored.seal(folder / MANIFEST, {"src": self.langs[0], "tgt": self.langs[1]})

    @classmethod
    def load(cls, folder: Path, langs: tuple[str, str] | None = None) -> "Restorer":
        """Open a saved restorer. One of format 1 has no manifest, and needs `langs`."""
        if langs and not (folder / MANIFEST).exists() and (folder / recasing.FILE).exists():
            try:
                model = RecasingModel(langs[0], folder)
                return cls(langs, model.lexicon, model, Alignment({}))
            except (OSError, ValueError, LookupError, EOFError) as error:
                raise CasemtError(f"The restorer in {folder} is damaged ({error!r}).") from error
        with stored.unsealed(folder / MANIFEST, "a restorer") as manifest:
            langs = manifest["src"], manifest["tgt"]
            lexicon = Lexicon.load(langs[0], folder)
            return cls(langs, lexicon, ContextModel.load(lexicon, folder), Alignment.load(folder))

    def restore(self, line: str) -> Restored:
        return Restored(line, line) if self._is_plainly_natural(line) else self._judged(line)

    def recapitalize(self, restored: Restored, translation: str) -> str:
        """The translation of `restored.text`, with the capitals of `restored.typed`."""
        if not (restored.verdict and restored.verdict.shouted):
            return translation
        case = case_of(self.langs[1])
        return recapitalized(restored.typed, restored.verdict, translation, self._alignment, case)

    def _judged(self, line: str) -> Restored:
        split = Split(line)
        if not split.words:
            return Restored(line, line)
        words = Line(split, self._lexicon)
        verdict = Judge(words, self._model.odds(words), self._lexicon).verdict()
        return Restored(line, split.rewritten(verdict.spellings), verdict)

    def _is_plainly_natural(self, line: str) -> bool:
        """A quick look that spares most ordinary lines the model."""
        if line.isupper() or not line.lstrip("\"'“„‘«»(-– ")[:1].isupper():
            return False
        glances = set(map(self._glance.__getitem__, line.split()))
        return _SMALL in glances and _DOUBTFUL not in glances and not _SMALL_AFTER_STOP(line)

    def _glance_at(self, token: str) -> int:
        words = [token] if token.isalpha() else WORD.findall(token.replace("_", " "))
        if any(map(self._lexicon.may_be_wrong, words)):
            return _DOUBTFUL
        return _SMALL if rules_out_title_case(token.rstrip(".,;:!?")) else _PLAIN


def _looks_natural(line: str) -> bool:
    """Neither ALL CAPS, all lower case nor Title Case, or nearly so."""
    tokens = line.split()
    capitals = sum(map(str.isupper, tokens))
    small = sum(token.islower() and token not in MINOR_WORDS for token in tokens)
    return not line.islower() and (small > capitals // 2 or (len(tokens) < 3 and not capitals))


def _sample(rows: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    """Every row, or every second, or fourth, and so on: as many as the limit allows."""

    def size(row: Sequence[str]) -> int:
        return sum(map(len, row)) + _ROW_OVERHEAD

    sample: list[Sequence[str]] = []
    step, characters = 1, 0
    for number, row in enumerate(rows):
        if number % step == 0:
            sample.append(tuple(side[:_LONGEST_TRAINING_LINE] for side in row[:2]))
            characters += size(sample[-1])
            if characters > SAMPLE_CHARACTERS * len(sample[-1]):
                sample, step = sample[::2], step * 2
                characters = sum(map(size, sample))
    return sample
