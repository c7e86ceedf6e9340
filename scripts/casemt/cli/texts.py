"""The commands that work on text, outside any study."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

import casemt
from casemt.errors import CasemtError
from casemt.io.decoding import Text, strictly
from casemt.io.lines import LineWriter
from casemt.text.case import language_code
from casemt.text.variants import VARIANTS


def input_lines() -> Iterator[str]:
    """Each line of standard input, as soon as it has arrived."""
    # A reader of its own: Python cannot shut down while a thread waits on sys.stdin's.
    stream = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    yield from Text("standard input", stream).arriving_lines()


def print_lines(lines: Iterable[str]) -> None:
    LineWriter(sys.stdout.buffer).write(lines)


def variant(arguments: Namespace) -> None:
    make, lang = VARIANTS[arguments.variant].make, language_code(arguments.lang)
    print_lines(make([line], lang, lang)[0] for line in input_lines())


def fit(arguments: Namespace) -> None:
    casemt.fit(
        arguments.method,
        arguments.src,
        arguments.tgt,
        langs=arguments.langs,
        out=arguments.out,
        vocab_size=arguments.vocab_size,
        tokenizer=arguments.tokenizer,
        segmenter=arguments.segmenter,
        truecase_models=arguments.truecase_models,
    )


def encode(arguments: Namespace) -> None:
    subwords = not arguments.no_subwords
    print_lines(
        casemt.encode(arguments.folder, input_lines(), side=arguments.side, subwords=subwords)
    )


def decode(arguments: Namespace) -> None:
    subwords = not arguments.no_subwords
    print_lines(
        casemt.decode(arguments.folder, input_lines(), side=arguments.side, subwords=subwords)
    )


def read(arguments: Namespace) -> None:
    from casemt.sources.local import LocalCorpus

    first, second = arguments.langs
    for lang in (first, second):
        language_code(lang)  # checked but not cut short: a script or region picks among variants
    corpus = LocalCorpus(list(map(Path, arguments.files)), (first, second), arguments.encoding)
    print_lines(map("\t".join, corpus.training_rows()))


def score(arguments: Namespace) -> None:
    from casemt.formats.cleaning import respace
    from casemt.formats.lines import parallel_rows, side_lines
    from casemt.formats.normal_forms import warn_of_normal_forms
    from casemt.formats.opening import File
    from casemt.metrics.case_accuracy import case_accuracy
    from casemt.metrics.quality import Scorer

    lang = language_code(arguments.lang)
    files = [File.at(name) for name in (arguments.hypotheses, *arguments.ref)]
    sides = [(files[0], side_lines(files[0])), *((f, side_lines(f, lang)) for f in files[1:])]
    rows = [tuple(map(respace, row)) for row in strictly(parallel_rows(sides))]
    if not rows:
        raise CasemtError(f"{files[0]} is empty.")
    hypotheses, *references = zip(*rows, strict=True)
    warn_of_normal_forms(hypotheses, references, files[0])
    scores = Scorer(references, lang).score(hypotheses)
    result = {
        **{name: result.value for name, result in scores.items()},
        "signatures": {name: result.signature for name, result in scores.items()},
        "case": case_accuracy(hypotheses, references[0], lang),
    }
    print(json.dumps(result, indent=1))
