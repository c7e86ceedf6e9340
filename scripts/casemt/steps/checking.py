"""Trying Marian's options on a toy corpus and the real device, so that mistakes show early."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from casemt.casing.pieces import Factors, Shape
from casemt.errors import CasemtError, Interrupted
from casemt.io.files import write_json
from casemt.io.lines import read_lines, write_lines
from casemt.machine.devices import claim_gpus
from casemt.marian.decoding import Decoder
from casemt.marian.options import SMALLEST_RUN, check_device
from casemt.marian.process import Machine, Options
from casemt.marian.scoring import Scorer
from casemt.marian.training import Training
from casemt.methods.method import SIDES
from casemt.methods.registry import Spec, look_up
from casemt.subwords.segmenter import SPECIALS

_WORDS = list("abcdefghijklmnop")


def _toy_training(spec: Spec, options: Options, machine: Machine, folder: Path) -> Training:
    """Return a training of one update and a validation, on a few made-up words."""
    corpus, vocabularies = [], []
    for side, handling in zip(SIDES, (spec.source, spec.target), strict=True):
        words = _WORDS[:6]
        if handling.has_factors:
            words = [Factors("en").write(word, Shape.LOWER) for word in words]
        vocabularies.append(folder / ("vocab.fsv" if handling.has_factors else "vocab.txt"))
        write_lines(vocabularies[-1], handling.vocabulary(SPECIALS, _WORDS))
        corpus.append(folder / side)
        write_lines(corpus[-1], [" ".join(words)] * 64)
    return Training(folder, corpus, corpus, vocabularies, {**options, "after": "1u"}, machine)


@contextmanager
def _trial(what: str, machine: Machine, out: Path) -> Iterator[Path]:
    machine.program("train")  # a missing Marian is not the options' fault
    claim_gpus(machine.gpus)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as folder:
        try:
            yield Path(folder)
        except Interrupted:
            raise
        except CasemtError as error:
            cause = str(error).partition("\nIts whole log")[0]
            raise CasemtError(f"A trial of {what} failed. {cause}") from None
    write_json(out, {"passed": True})


def training(
    method: str, options: dict[str, Any], marian_bin: str | None, gpus: int, out: Path
) -> None:
    spec, machine = look_up(method), Machine(marian_bin, 1, gpus)
    check_device(method, options, spec.needs_gpu, machine)
    with _trial(f"the recipe for {method}", machine, out) as folder:
        toy = _toy_training(spec, options, machine, folder)
        scorer = Scorer(toy.run("check"), toy.vocabularies, replace(machine, gpus=min(gpus, 1)))
        scorer.require_sound_decoding([next(read_lines(toy.dev[0]))])


def decoder(options: dict[str, Any], marian_bin: str | None, gpus: int, out: Path) -> None:
    machine = Machine(marian_bin, 1, min(gpus, 1))
    with _trial("the decoder's options", machine, out) as folder:
        toy = _toy_training(look_up("raw"), SMALLEST_RUN, machine, folder)
        list(Decoder(toy.run("check"), toy.vocabularies, options, machine).stream(_WORDS[:1]))


def check(
    options: dict[str, Any], method: str | None, marian_bin: str | None, gpus: int, out: Path
) -> None:
    """Try the options with which a method is trained, or without a method, those of the decoder."""
    if method:
        training(method, options, marian_bin, gpus, out)
    else:
        decoder(options, marian_bin, gpus, out)
