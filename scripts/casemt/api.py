"""Fitting a method or a restorer on text files, and applying a method, from Python."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from casemt.data.corpus.sampling import sample
from casemt.data.formats.language_check import SAMPLE_ROWS, warn_of_other_language
from casemt.data.formats.opening import File
from casemt.data.formats.reading import side_rows, strict_lines
from casemt.data.formats.rows import Tally, respace
from casemt.errors import CasemtError, naming_what_to_install
from casemt.io.files import StrPath
from casemt.io.legacy import method_files
from casemt.io.owned import owned_folder
from casemt.io.streams import as_lines
from casemt.methods.casing.truecase import Truecase
from casemt.methods.method import (
    MANIFEST,
    SIDES,
    SUBWORD_SAMPLE,
    Method,
    Settings,
    SideName,
)
from casemt.methods.side import Side
from casemt.restorer.restorer import MANIFEST as RESTORER_MANIFEST
from casemt.restorer.restorer import Restorer
from casemt.text.case import language_pair

Rows = Callable[[], Iterator[tuple[str, ...]]]

_RESTORE = "restore"


def _refuse_marian_only(method: Method) -> None:
    if not method.segmenter.gives_pieces:
        raise CasemtError(
            f"'{method.settings.method}' runs inside Marian, so only the workflow and "
            "'translate' can use it. 'marker' is the same scheme for any toolkit."
        )


def _rows(paths: list[Path], langs: tuple[str, str]) -> Iterator[tuple[str, ...]]:
    """The lines of one file or the pairs of two. Entities stay, as `encode` will see them too."""
    sides = [(File.of_side(str(path), x), x) for path, x in zip(paths, langs, strict=False)]
    for file, _ in sides:
        file.require_rereadable()
    return Tally().judged(side_rows(sides), respace, paths[0])


def _with_languages_checked(
    rows: Iterator[tuple[str, ...]], paths: list[Path], langs: tuple[str, str]
) -> Iterator[tuple[str, ...]]:
    start = list(islice(rows, SAMPLE_ROWS))
    for side, path in enumerate(paths):
        warn_of_other_language(str(path), (row[side] for row in start), langs[side])
    return chain(start, rows)


def _fit_method(settings: Settings, rows: Rows, truecase_models: Sequence[StrPath]) -> Method:
    if settings.vocab_size < 1:
        raise CasemtError(f"The vocabulary size must be positive, not {settings.vocab_size}.")
    method = Method(settings)
    _refuse_marian_only(method)
    truecasers = [each for each in method.handling.values() if isinstance(each, Truecase)]
    if truecase_models and len(truecase_models) != len(truecasers):
        raise CasemtError("Moses truecase models go with 'truecase', one for each side.")
    pairs = sample(rows(), SUBWORD_SAMPLE)
    if truecase_models:
        for truecaser, path in zip(truecasers, truecase_models, strict=True):
            truecaser.read_moses_model(strict_lines(File(Path(path))), str(path))
    else:
        method.fit_case(lambda side: (pair[SIDES.index(side)] for pair in rows()))
    method.fit_subwords(lambda side: (pair[SIDES.index(side)] for pair in pairs))
    return method


@naming_what_to_install()
def fit(
    method: str,
    src: StrPath,
    tgt: StrPath | None = None,
    *,
    langs: Sequence[str],
    out: StrPath,
    vocab_size: int = 4000,
    tokenizer: str = "none",
    segmenter: str = "spm-unigram",
    truecase_models: Sequence[StrPath] | None = None,
) -> None:
    """Fit a method on two line-aligned text files, and save it in the folder `out`.

    The method "restore" fits a restorer, which can do without `tgt`.
    """
    folder = Path(out).resolve()
    codes = language_pair(langs)
    if tgt is None and method != _RESTORE:
        raise CasemtError(f"'{method}' is fitted on two files: a source and a target.")
    manifest = folder / (RESTORER_MANIFEST if method == _RESTORE else MANIFEST)
    if any(folder.glob("[!.]*")) and not manifest.exists():
        raise CasemtError(f"{out} holds files that fitting would replace. Name another folder.")
    paths = [Path(path) for path in (src, tgt) if path is not None]
    rows = partial(_rows, paths, codes)
    fitted: Restorer | Method
    if method == _RESTORE:
        fitted = Restorer.fit(codes, lambda: _with_languages_checked(rows(), paths, codes))
    else:
        settings = Settings(method, *codes, vocab_size, tokenizer, segmenter)
        fitted = _fit_method(settings, rows, truecase_models or ())
    with owned_folder(folder, method_files) as scratch:
        fitted.save(scratch)


@naming_what_to_install()
def _side(folder: StrPath, side: SideName, subwords: bool) -> Side:
    method = Method.load(Path(folder))
    _refuse_marian_only(method)
    return method.side(side, subwords)


def encode(
    folder: StrPath, lines: Iterable[str], *, side: SideName, subwords: bool = True
) -> Iterator[str]:
    """Text to model input, with the method fitted in `folder`. One line out for each line in."""
    return _side(folder, side, subwords).encode(as_lines(lines))


def decode(
    folder: StrPath, lines: Iterable[str], *, side: SideName, subwords: bool = True
) -> Iterator[str]:
    """Model output to text. It accepts whatever a model can emit."""
    return map(_side(folder, side, subwords).decode, as_lines(lines))
