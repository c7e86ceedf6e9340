"""Every method, segmenter and tokeniser, by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from casemt.casing.etchegoyhen import Etchegoyhen
from casemt.casing.inca import Inca
from casemt.casing.marker import Marker
from casemt.casing.pieces import Factors, InlineTags, Notation
from casemt.casing.recase import Lowercase, Recase
from casemt.casing.relative import Relative
from casemt.casing.scheme import Scheme
from casemt.casing.truecase import Truecase
from casemt.errors import CasemtError, suggest
from casemt.methods.tokenizers import Moses, MosesWmt, Tokenizer
from casemt.subwords.bpe import SubwordNmt
from casemt.subwords.segmenter import Segmenter
from casemt.subwords.spm import SentencePiece, SentencePieceBpe

TOKENIZERS: dict[str, type[Tokenizer]] = {"none": Tokenizer, "moses": Moses, "moses-wmt": MosesWmt}
SEGMENTERS: dict[str, type[Segmenter]] = {
    "spm-unigram": SentencePiece,
    "spm-bpe": SentencePieceBpe,
    "subword-nmt": SubwordNmt,
}

Handling = type[Scheme] | type[Notation]
"""Case is handled before segmentation (a scheme) or after it (a notation)."""


@dataclass(frozen=True)
class Spec:
    source: Handling
    target: Handling
    segmenters: tuple[str, ...] = tuple(SEGMENTERS)
    training: Mapping[str, object] = field(default_factory=dict)
    """Marian options that the method needs, and for `decoding` likewise."""
    decoding: Mapping[str, object] = field(default_factory=dict)
    needs_gpu: bool = False
    marian_vocabulary: str = ""
    """If set, Marian reads plain text and makes the vocabulary with these SentencePiece options."""

    @property
    def vocabularies(self) -> list[str]:
        """The files of a saved method that Marian takes for the source and the target."""
        if self.marian_vocabulary:
            return ["vocab.spm"] * 2
        sides = (self.source, self.target)
        return ["vocab.fsv" if issubclass(side, Factors) else "vocab.txt" for side in sides]


_SENTENCEPIECE = ("spm-unigram", "spm-bpe")

METHODS: dict[str, Spec] = {
    "raw": Spec(Scheme, Scheme),
    "truecase": Spec(Truecase, Truecase),
    "recase": Spec(Lowercase, Recase),
    "factors": Spec(
        Factors,
        Scheme,
        training={"factors-combine": "concat", "factors-dim-emb": 8},
        # ALL CAPS is long on the raw target side, and short on the lower-cased source side.
        decoding={"max-length-factor": 6},
    ),
    "berard": Spec(InlineTags, InlineTags),
    "etchegoyhen": Spec(Etchegoyhen, Etchegoyhen),
    "marker": Spec(Marker, Marker),
    "marker-native": Spec(
        Scheme,
        Scheme,
        segmenters=_SENTENCEPIECE,
        marian_vocabulary="--encode_unicode_case=true --treat_whitespace_as_suffix=true",
    ),
    "factors-both": Spec(
        Factors,
        Factors,
        training={"factors-combine": "sum", "lemma-dependency": "soft-transformer-layer"},
        needs_gpu=True,
    ),
    "inca": Spec(Inca, Inca),
    "relative": Spec(Relative, Relative),
}


def look_up(name: str, tokenizer: str = "none", segmenter: str = "spm-unigram") -> Spec:
    """The method's spec, if it exists and works with this tokeniser and segmenter."""
    for kind, value, known in (
        ("method", name, METHODS),
        ("tokenizer", tokenizer, TOKENIZERS),
        ("segmenter", segmenter, SEGMENTERS),
    ):
        if value not in known:
            raise CasemtError(f"Unknown {kind} '{value}'. {suggest(value, known)}")
    spec = METHODS[name]
    if segmenter not in spec.segmenters:
        raise CasemtError(
            f"'{name}' does not work with the segmenter '{segmenter}'. "
            f"Use {' or '.join(spec.segmenters)}."
        )
    return spec
