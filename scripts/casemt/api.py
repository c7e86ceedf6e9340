"""The Python API: the commands `fit`, `encode`, `decode` and `translate` as functions."""

import os
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from casemt.casing.truecase import Truecase
from casemt.errors import CasemtError
from casemt.methods.method import MANIFEST, SIDES, SUBWORD_SAMPLE, Method, Settings, SideName
from casemt.methods.side import Side
from casemt.text.case import language_code
from casemt.text.files import atomic_folder

StrPath = str | os.PathLike[str]


def _refuse_marian_only(method: Method) -> None:
    if not method.segmenter.gives_pieces:
        raise CasemtError(
            f"'{method.settings.method}' runs inside Marian, so only the workflow and "
            "'translate' can use it. 'marker' is the same scheme for any toolkit."
        )


def _sample(pairs: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """A uniform sample, since the first lines of a corpus are rarely typical of it."""
    chooser, sample = random.Random(1), list[tuple[str, ...]]()
    for seen, pair in enumerate(pairs):
        if seen < SUBWORD_SAMPLE:
            sample.append(pair)
        elif (slot := chooser.randrange(seen + 1)) < SUBWORD_SAMPLE:
            sample[slot] = pair
    return sample


def fit(
    method: str,
    src: StrPath,
    tgt: StrPath,
    *,
    langs: Sequence[str],
    out: StrPath,
    vocab_size: int = 4000,
    tokenizer: str = "none",
    segmenter: str = "spm-unigram",
    truecase_models: Sequence[StrPath] | None = None,
) -> None:
    """Fit a method on two line-aligned text files, and save it in the folder `out`."""
    from casemt.formats.cleaning import respace
    from casemt.formats.lines import strict_lines
    from casemt.formats.opening import File
    from casemt.sources.corpus import Corpus

    folder = Path(out).resolve()
    if isinstance(langs, str) or len(langs) != 2:
        raise CasemtError("langs takes the source and the target language: ('en', 'de').")
    if vocab_size < 1:
        raise CasemtError(f"The vocabulary size must be positive, not {vocab_size}.")
    if folder.is_dir() and any(folder.iterdir()) and not (folder / MANIFEST).exists():
        raise CasemtError(f"{out} holds files that fitting would replace. Name another folder.")
    first, second = map(language_code, langs)
    fitted = Method(Settings(method, first, second, vocab_size, tokenizer, segmenter))
    _refuse_marian_only(fitted)
    truecasers = [scheme for scheme in fitted.handling.values() if isinstance(scheme, Truecase)]
    if truecase_models and len(truecase_models) != len(truecasers):
        raise CasemtError("Moses truecase models go with 'truecase', one for each side.")
    for path in (src, tgt):
        File.at(str(path)).require_rereadable()

    def pairs() -> Iterator[tuple[str, ...]]:
        """Entities stay, because `encode` will see them too."""
        return Corpus.of_files([Path(src), Path(tgt)], (first, second)).training_rows(respace)

    sample = _sample(pairs())
    if truecase_models:
        for truecaser, path in zip(truecasers, truecase_models, strict=True):
            truecaser.read_moses_model(strict_lines(File(Path(path))), str(path))
    else:
        fitted.fit_case(lambda side: (pair[SIDES.index(side)] for pair in pairs()))
    fitted.fit_subwords(lambda side: (pair[SIDES.index(side)] for pair in sample))
    with atomic_folder(folder) as scratch:
        fitted.save(scratch)


def _lines(lines: Iterable[str]) -> Iterable[str]:
    if isinstance(lines, str):
        raise CasemtError("Pass a list or stream of lines, not one string: [line].")
    return lines


def _side(folder: StrPath, side: SideName, subwords: bool) -> Side:
    method = Method.load(Path(folder))
    _refuse_marian_only(method)
    return method.side(side, subwords)


def encode(
    folder: StrPath, lines: Iterable[str], *, side: SideName, subwords: bool = True
) -> Iterator[str]:
    """Text to model input, with the method fitted in `folder`. One line out for each line in."""
    return _side(folder, side, subwords).encode(_lines(lines))


def decode(
    folder: StrPath, lines: Iterable[str], *, side: SideName, subwords: bool = True
) -> Iterator[str]:
    """Model output to text. It accepts whatever a model can emit."""
    return map(_side(folder, side, subwords).decode, _lines(lines))


def translate(
    folder: StrPath,
    lines: Iterable[str],
    *,
    threads: int = 1,
    gpu: bool = False,
    marian_bin: str | None = None,
    line_by_line: bool = False,
) -> Iterator[str]:
    """Raw text to translations, with the exported system in `folder`.

    Marian reads some hundreds of lines ahead to batch them. `line_by_line` answers each at once.
    """
    from casemt.experiment.translator import Parts, Translator
    from casemt.marian.process import Machine

    if threads < 1:
        raise CasemtError(f"The number of threads must be positive, not {threads}.")
    machine = Machine(marian_bin, threads, int(gpu))
    translator = Translator(Parts.exported(Path(folder)), machine, line_by_line)
    return (translation.text for translation in translator.translate(_lines(lines)))
