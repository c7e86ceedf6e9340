"""Translating outside a study, with an exported system or a model from elsewhere."""

import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from casemt.errors import CasemtError, naming_what_to_install
from casemt.io.files import StrPath
from casemt.io.streams import as_lines
from casemt.marian.process import Machine
from casemt.methods.method import Method
from casemt.restorer.terms import Options, TermList
from casemt.text.case import language_pair
from casemt.translators.engine import Answer, Engine
from casemt.translators.exported import MANIFEST, UNKNOWN, Parts, open_exported, require_direction

_BATCHING = {"mini-batch": 16, "maxi-batch": 100, "maxi-batch-sort": "src"}


def _remove_if_ours(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not that of a process that was forked from it
        shutil.rmtree(folder, ignore_errors=True)


def _import(model: str, langs: tuple[str, str], token: str | None, scratch: Path) -> Parts:
    from casemt.translators.imported import huggingface, opening

    is_on_the_hub = model.startswith(huggingface.PREFIX)
    path = huggingface.download(model, None, offline=False) if is_on_the_hub else Path(model)
    method, weights = scratch / "method", scratch / "model.npz"
    method.mkdir()
    with opening.opened(path, langs, token) as found:
        found.save(method, weights)
    return Parts(method, weights, _BATCHING | found.search, engine=found.engine)


@naming_what_to_install()
def load_engine(
    folder: StrPath,
    langs: Sequence[str] | None,
    target_token: str | None,
    machine: Machine,
    options: Options,
    encoder: StrPath | None,
) -> Engine:
    if machine.threads < 1:
        raise CasemtError(f"The number of threads must be positive, not {machine.threads}.")
    src, tgt = language_pair(langs) if langs else (UNKNOWN, UNKNOWN)
    if Path(folder, MANIFEST).exists():
        parts, _ = open_exported(Path(folder))
        if langs or target_token:
            require_direction(Method.load(parts.method), (src, tgt), target_token)
        return parts.load(machine, options, Path(encoder) if encoder else None)
    scratch = Path(tempfile.mkdtemp(prefix="casemt-"))
    try:
        parts = _import(os.fspath(folder), (src, tgt), target_token, scratch)
        engine = parts.load(machine, options)
    except BaseException:
        shutil.rmtree(scratch)
        raise
    weakref.finalize(engine, _remove_if_ours, scratch, os.getpid())
    return engine


class Translator:
    """Loads a model once, and translates for any thread, one request after another.

    Close it, or use it in a `with` block.
    """

    def __init__(
        self,
        folder: StrPath,
        *,
        langs: Sequence[str] | None = None,
        target_token: str | None = None,
        threads: int = 1,
        gpu: bool = False,
        marian_bin: str | None = None,
        terms: TermList = (),
        protect: Iterable[str] = (),
        only_capitals: bool = False,
        emphasis: bool = False,
        encoder: StrPath | None = None,
    ) -> None:
        options = Options.of(terms, protect, only_capitals, emphasis)
        self._engine: Engine | None = load_engine(
            folder, langs, target_token, Machine(marian_bin, threads, int(gpu)), options, encoder
        )
        self._lock, self._open = threading.Lock(), ExitStack()
        weakref.finalize(self, self._open.close)
        self._answer: Answer | None = self._open.enter_context(self._engine.loaded(1))
        self._owner = os.getpid()

    def translate(self, lines: Iterable[str]) -> list[str]:
        """One translation for each line."""
        if os.getpid() != self._owner:  # two processes on one pipe would get each other's answers
            raise CasemtError("This Translator is another process's. Make one after the fork.")
        request = list(as_lines(lines))
        with self._lock:
            if not self._engine:
                raise CasemtError("This Translator is closed.")
            try:
                self._answer = self._answer or self._open.enter_context(self._engine.loaded(1))
                return [translation.text for translation in self._answer(request)]
            except BaseException:
                # Answers that are still on their way must not reach the next caller.
                self._answer = None
                self._open.close()
                raise

    def close(self) -> None:
        """Wait for the request in progress, and free the model and its process."""
        if os.getpid() != self._owner:
            return
        with self._lock:
            self._answer = None
            self._open.close()
            self._engine = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def _line_by_line(engine: Engine, lines: Iterable[str]) -> Iterator[str]:
    with engine.loaded(1) as answer:
        for line in lines:
            yield answer([line])[0].text


def translate(
    folder: StrPath,
    lines: Iterable[str],
    *,
    langs: Sequence[str] | None = None,
    target_token: str | None = None,
    threads: int = 1,
    gpu: bool = False,
    marian_bin: str | None = None,
    line_by_line: bool = False,
    terms: TermList = (),
    protect: Iterable[str] = (),
    only_capitals: bool = False,
    emphasis: bool = False,
    encoder: StrPath | None = None,
) -> Iterator[str]:
    """Raw text to translations, with the model that `folder` names.

    It reads some hundreds of lines ahead to batch them. `line_by_line` answers each at once.
    """
    options = Options.of(terms, protect, only_capitals, emphasis)
    machine = Machine(marian_bin, threads, int(gpu))
    engine = load_engine(folder, langs, target_token, machine, options, encoder)
    if line_by_line:
        return _line_by_line(engine, as_lines(lines))
    return (translation.text for translation in engine.stream(as_lines(lines)))
