"""Having Marian make a SentencePiece vocabulary, with the case encoder that is built into it."""

import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import sentencepiece

from casemt.errors import CasemtError
from casemt.marian.process import Machine
from casemt.marian.training import Training
from casemt.text.lines import write_lines

_SMALLEST_RUN = {
    "type": "transformer",
    "dim-emb": 8,
    "transformer-heads": 1,
    "transformer-dim-ffn": 8,
    "enc-depth": 1,
    "dec-depth": 1,
    "after": "1u",
    "mini-batch": 1,
    "maxi-batch": 1,
    "shuffle": "none",
    "max-length-crop": True,
    "workspace": 64,
    "seed": 1,
}


def pieces_of(path: Path) -> list[str]:
    """Stock SentencePiece can list such a vocabulary, though it would segment with it wrongly."""
    processor = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
    numbers = range(len(processor))
    return [processor.id_to_piece(number) for number in numbers if not processor.is_byte(number)]


def make_vocabulary(
    sides: Iterable[Iterable[str]], size: int, options: str, marian_bin: str | None, out: Path
) -> None:
    """Only training makes one, so this trains for one update, under names without spaces."""
    with tempfile.TemporaryDirectory(dir=out.parent) as name:
        folder = Path(name)
        corpus = [folder / "src", folder / "tgt"]
        lines = sum(write_lines(path, side) for path, side in zip(corpus, sides, strict=True))
        fixed = "--byte_fallback=true --hard_vocab_limit=false --num_threads=1"
        settings = {
            **_SMALLEST_RUN,
            "dim-vocabs": [size, size],
            "sentencepiece-options": f"{options} {fixed}",
            "sentencepiece-max-lines": lines,
        }
        made = folder / "vocab.spm"
        Training(folder, corpus, [], [made, made], settings, Machine(marian_bin)).attempt(str(out))
        capitals = {char for piece in pieces_of(made) for char in piece if "A" <= char <= "Z"}
        if not capitals <= set("TUALP"):
            raise CasemtError(
                "The vocabulary that this Marian made does not encode case: its SentencePiece "
                "lacks the case encoder. Use pymarian, or the method 'marker'."
            )
        shutil.move(made, out)


def rough_counter(path: Path) -> Callable[[str], int]:
    """Counts a line's pieces without its case markers, which only Marian can add."""
    processor = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
    return lambda line: len(processor.encode(line.lower()))
