"""Fitting, saving and loading a method for one translation direction."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

from casemt.casing.pieces import Factors, Notation
from casemt.casing.scheme import Scheme
from casemt.errors import CasemtError
from casemt.methods.registry import SEGMENTERS, TOKENIZERS, look_up
from casemt.methods.side import PieceLevelSide, Side
from casemt.subwords.bpe import WholeWords
from casemt.subwords.segmenter import SPECIALS, Demands
from casemt.text.lines import write_lines
from casemt.text.stored import seal, unsealed

SideName = Literal["src", "tgt"]
SIDES: tuple[SideName, SideName] = ("src", "tgt")
MANIFEST = "method.json"
SUBWORD_SAMPLE = 200_000

TextOf = Callable[[SideName], Iterable[str]]


@dataclass(frozen=True)
class Settings:
    method: str
    src: str
    tgt: str
    vocab_size: int
    tokenizer: str = "none"
    segmenter: str = "spm-unigram"


class Method:
    """Both sides share one subword model, so that a model can tie its embeddings."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.spec = look_up(settings.method, settings.tokenizer, settings.segmenter)
        self._langs = {"src": settings.src, "tgt": settings.tgt}
        self._handling = {"src": self.spec.source, "tgt": self.spec.target}
        self.schemes = {
            side: handling(self._langs[side])
            for side, handling in self._handling.items()
            if issubclass(handling, Scheme)
        }
        schemes = self.schemes.values()
        demands = Demands(
            tags=tuple(dict.fromkeys(tag for scheme in schemes for tag in scheme.tags)),
            markers="".join(dict.fromkeys("".join(scheme.markers for scheme in schemes))),
            space_as_suffix=any(scheme.space_as_suffix for scheme in schemes),
        )
        self.segmenter = SEGMENTERS[settings.segmenter](demands)
        self._sides: dict[tuple[SideName, bool], Side] = {}

    def side(self, name: SideName, subwords: bool = True) -> Side:
        if name not in SIDES:
            raise CasemtError(f"Unknown side '{name}'. Choose src or tgt.")
        if (name, subwords) not in self._sides:
            self._sides[name, subwords] = self._build_side(name, subwords)
        return self._sides[name, subwords]

    def _build_side(self, name: SideName, subwords: bool) -> Side:
        tokenizer = TOKENIZERS[self.settings.tokenizer](self._langs[name])
        handling = self._handling[name]
        if issubclass(handling, Notation):
            segmenter = self.segmenter if subwords else WholeWords(Demands())
            return PieceLevelSide(tokenizer, handling(), segmenter)
        segments = subwords and not self.spec.marian_vocabulary
        return Side(tokenizer, self.schemes[name], self.segmenter if segments else None)

    def fit_case(self, text: TextOf, is_tokenized: bool = False) -> None:
        """Fit the case models, on naturally cased text."""
        for name in SIDES:
            side = self.side(name)
            if side.scheme.learns:
                side.scheme.fit(side.tokenize(text(name), is_tokenized))

    def fit_subwords(self, text: TextOf, is_tokenized: bool = False) -> None:
        """Fit the segmenter on a sample, after `fit_case`."""
        sides = (self.side(name).before_segmentation(text(name), is_tokenized) for name in SIDES)
        self.segmenter.fit(chain.from_iterable(sides), self.settings.vocab_size)

    def save(self, folder: Path) -> None:
        for name, scheme in self.schemes.items():
            if scheme.learns:
                (folder / name).mkdir()
                scheme.save(folder / name)
        if not self.spec.marian_vocabulary:
            self.segmenter.save(folder)
            self._save_vocabularies(folder)
        seal(folder / MANIFEST, asdict(self.settings))

    def _save_vocabularies(self, folder: Path) -> None:
        notations = [kind for kind in self._handling.values() if issubclass(kind, Notation)]
        extra = dict.fromkeys(token for kind in notations for token in kind.extra_tokens)
        pieces = [*self.segmenter.vocabulary(), *extra]
        # Tied embeddings pair the two files' entries by position, so both come from one list.
        files = {
            "vocab.txt": chain(SPECIALS, pieces),
            "vocab.fsv": Factors.vocabulary(SPECIALS, pieces),
        }
        for name in set(self.spec.vocabularies):
            write_lines(folder / name, files[name])

    @staticmethod
    def strangers_in(folder: Path) -> list[str]:
        """The entries of a method's folder that `save` would not have written."""
        ours = {MANIFEST, *SIDES, "characters.txt", "subwords.bpe", "subwords.spm"}
        return sorted({path.name for path in folder.iterdir()} - ours - {"vocab.txt", "vocab.fsv"})

    @classmethod
    def load(cls, folder: Path) -> "Method":
        with unsealed(folder / MANIFEST, "a fitted method") as manifest:
            method = cls(Settings(**manifest))
            for name, scheme in method.schemes.items():
                scheme.load(folder / name)
            if not method.spec.marian_vocabulary:
                method.segmenter.load(folder)
        return method
