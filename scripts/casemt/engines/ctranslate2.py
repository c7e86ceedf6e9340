"""CTranslate2: converting a Marian model for it, and decoding as Marian would."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Self

import numpy as np

from casemt.errors import CasemtError, naming_what_to_install
from casemt.io.lines import batched, read_lines
from casemt.marian.decoding import DEFAULT_MAX_LENGTH, Output
from casemt.marian.process import Machine, Options

_SETTINGS = "special:model.yml"
_LINES_READ_AHEAD = 1600
_MARIANS_DEFAULTS = {"beam-size": 12, "normalize": 0, "max-length-factor": 3, "mini-batch": 1}
_LIMIT_STEP = 32
_LEAST_BATCH = 64  # lines; its size changes no translation
# CTranslate2 stops once a beam's worth of translations have ended, while Marian follows each to its
# end. Without more patience, the best one is often cut off, and the output is 2% too short.
_PATIENCE = 1.5

WITHOUT_COUNTERPART = ("word-penalty", "output-sampling", "shortlist", "force-decode", "right-left")
"""Decoder options that change Marian's translations, and that CTranslate2 cannot follow."""


def _library() -> Any:
    with naming_what_to_install():
        import ctranslate2

    return ctranslate2


def convert(model: Path, vocabulary: Path, quantization: str | None, out: Path) -> None:
    """Write Marian's `model` as a CTranslate2 folder."""
    converters = _library().converters
    tokens = list(read_lines(vocabulary))
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as scratch, np.load(model) as old:
        # The converter strips one NUL from the settings, where Marian pads them with many.
        settings = np.frombuffer(old[_SETTINGS].tobytes().rstrip(b"\0") + b"\0", np.int8)
        np.savez(Path(scratch, "model.npz"), **{**old, _SETTINGS: settings})
        # It also reads vocabularies as YAML, and wrongly for some tokens: let it see numbers.
        numbers = Path(scratch, "vocab.yml")
        numbers.write_text("".join(f"{number}: {number}\n" for number in range(len(tokens))))

        class Converter(converters.MarianConverter):  # type: ignore[misc,name-defined]
            def _load(self) -> Any:
                spec = super()._load()
                spec._vocabularies = {"source": [tokens], "target": [tokens]}
                return spec

        try:
            converter = Converter(str(Path(scratch, "model.npz")), [str(numbers)])
            converter.convert(str(out), quantization=quantization)
        except (ValueError, KeyError) as error:
            raise CasemtError(f"CTranslate2 cannot run {model}: {error}") from error


class Decoder:
    """Takes Marian's decoder options."""

    def __init__(self, folder: Path, options: Options, machine: Machine) -> None:
        self._options = {**_MARIANS_DEFAULTS, **options}
        self.max_length = int(options.get("max-length", DEFAULT_MAX_LENGTH))
        device = "cuda" if machine.gpus else "cpu"
        try:
            self._translator = _library().Translator(
                str(folder), device, intra_threads=machine.threads
            )
        except (RuntimeError, ValueError) as error:
            raise CasemtError(f"CTranslate2 cannot load {folder} on {device}: {error}") from error

    def _limit(self, tokens: list[str]) -> int:
        """The longest output. It follows from the line alone, and is coarse so that lines batch."""
        longest = int(float(self._options["max-length-factor"]) * (len(tokens) + 1))
        return longest + -longest % _LIMIT_STEP

    def answer(self, lines: Sequence[str]) -> list[Output]:
        sources = [line.split(" ")[: self.max_length - 1] for line in lines]
        by_limit = defaultdict(list)
        for number, tokens in enumerate(sources):
            by_limit[self._limit(tokens)].append(number)
        outputs = {}
        for limit, numbers in by_limit.items():
            results = self._translator.translate_batch(
                [sources[number] for number in numbers],
                max_batch_size=max(_LEAST_BATCH, int(self._options["mini-batch"])),
                beam_size=int(self._options["beam-size"]),
                length_penalty=float(self._options["normalize"]),
                patience=_PATIENCE,
                disable_unk=not self._options.get("allow-unk"),
                max_input_length=0,
                max_decoding_length=limit,
            )
            for number, result in zip(numbers, results, strict=True):
                outputs[number] = Output(" ".join(result.hypotheses[0]), len(result.hypotheses[0]))
        return [outputs[number] for number in range(len(lines))]

    def stream(self, lines: Iterable[str]) -> Iterator[Output]:
        for batch in batched(lines, _LINES_READ_AHEAD):
            yield from self.answer(batch)

    def loaded(self, lines_at_once: int) -> AbstractContextManager[Self]:
        return nullcontext(self)
