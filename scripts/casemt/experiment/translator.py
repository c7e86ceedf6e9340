"""A trained system: raw text in, properly cased translations out, line for line."""

import logging
import shutil
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casemt.casing.recaser import Recaser
from casemt.casing.restore import Restorer
from casemt.marian.decoding import Decoder
from casemt.marian.process import Machine
from casemt.methods.method import Method
from casemt.text.case import case_of
from casemt.text.files import HIDDEN, link_or_copy
from casemt.text.lines import batched, tidy
from casemt.text.stored import seal, unsealed

logger = logging.getLogger(__name__)

MANIFEST = "system.json"
_Waiting = str
"""For each line read: the variant it was restored from, or what became of a blank one."""


@dataclass(frozen=True)
class Parts:
    """The files and settings that make a system, wherever they lie."""

    method: Path
    model: Path
    decoder: dict[str, Any]
    restorer: Path | None = None

    def export(self, folder: Path, description: dict[str, Any]) -> None:
        shutil.copytree(self.method, folder / "method", ignore=HIDDEN)
        if self.restorer:
            shutil.copytree(self.restorer, folder / "restorer", ignore=HIDDEN)
        link_or_copy(self.model, folder / "model.npz")
        settings = {"decoder": self.decoder, "restore": bool(self.restorer)}
        seal(folder / MANIFEST, {**description, **settings})

    @classmethod
    def exported(cls, folder: Path) -> "Parts":
        with unsealed(folder / MANIFEST, "an exported system") as manifest:
            restorer = folder / "restorer" if manifest["restore"] else None
            return cls(folder / "method", folder / "model.npz", manifest["decoder"], restorer)


@dataclass(frozen=True)
class Translation:
    text: str
    tokens: int
    was_restored: bool = False


class Translator:
    def __init__(self, parts: Parts, machine: Machine, line_by_line: bool = False) -> None:
        method = Method.load(parts.method)
        src, tgt = method.settings.src, method.settings.tgt
        self._source, self._target = method.side("src"), method.side("tgt")
        self._upper = case_of(tgt).upper
        self._restorer = parts.restorer and Restorer(src, Recaser.load(src, parts.restorer))
        vocabularies = [parts.method / name for name in method.vocabularies]
        self._count = method.segmenter.count
        self._line_by_line = line_by_line
        options = parts.decoder | ({"mini-batch": 1, "maxi-batch": 1} if line_by_line else {})
        self._decoder = Decoder(parts.model, vocabularies, options, machine)
        self._processing_seconds = 0.0

    @property
    def seconds(self) -> float:
        """For the last `translate`: Marian's time, and the time spent on text before and after."""
        return self._decoder.seconds + self._processing_seconds

    def _encode(self, lines: Iterable[str], waiting: deque[_Waiting]) -> Iterator[str]:
        number = 0
        for batch in batched(map(tidy, lines), 1 if self._line_by_line else 100):
            start = time.thread_time()
            restored: list[tuple[str, str]] = [
                self._restorer.restore(line) if self._restorer else (line, "original")
                for line in batch
            ]
            encoded = list(self._source.encode(line for line, _ in restored))
            self._processing_seconds += time.thread_time() - start
            for (line, variant), tokens in zip(restored, encoded, strict=True):
                number += 1
                if not (line.strip() and tokens):
                    # Only an answer from Marian wakes the reader, so a caller who waits needs one.
                    waiting.append("blank" if self._line_by_line else "skipped")
                    yield from [""] * self._line_by_line
                    continue
                if (length := self._count(tokens)) >= self._decoder.max_length:
                    logger.warning(
                        "Line %d has %d tokens; only its first %d are translated.",
                        *(number, length, self._decoder.max_length - 1),
                    )
                waiting.append(variant)
                yield tokens

    def translate(self, lines: Iterable[str]) -> Iterator[Translation]:
        waiting: deque[_Waiting] = deque()
        self._processing_seconds = spent = 0.0
        encoded: Iterable[str] = self._encode(lines, waiting)
        if isinstance(lines, list):  # or Marian's clock would count the encoding a second time
            encoded = list(encoded)
        for output in self._decoder.decode(encoded):
            while (variant := waiting.popleft()) == "skipped":
                yield Translation("", 0)
            if variant == "blank":
                yield Translation("", 0)
                continue
            start = time.thread_time()
            text = self._target.decode(output.text)
            text = self._upper(text) if variant == "upper" else text
            spent += time.thread_time() - start
            yield Translation(text, output.tokens, variant != "original")
        self._processing_seconds += spent
        yield from (Translation("", 0) for _ in waiting)
