"""Streaming lines through Marian's decoder, one line out for each line in."""

import contextlib
import logging
import re
import shlex
import tempfile
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from casemt.errors import CasemtError
from casemt.marian.process import Machine, Options, arguments, failure, running
from casemt.text.lines import count_tokens

logger = logging.getLogger(__name__)

DEFAULT_MAX_LENGTH = 1000
_SCORES = " ||| WordScores="


@dataclass(frozen=True)
class Output:
    text: str
    tokens: int


class _Feeder(threading.Thread):
    """Writes in a thread of its own, because Marian answers only once it has read ahead."""

    def __init__(self, lines: Iterable[str], pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._lines, self._pipe = lines, pipe
        self.count = 0
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            for line in self._lines:
                self.count += 1
                self._pipe.write(line.encode() + b"\n")
                self._pipe.flush()
        except BrokenPipeError:
            pass  # Marian has failed, and its exit status says why
        except BaseException as error:
            self.error = error
        with contextlib.suppress(BrokenPipeError):
            self._pipe.close()


class Decoder:
    def __init__(
        self, model: Path, vocabularies: list[Path], options: Options, machine: Machine
    ) -> None:
        self.max_length = int(options.get("max-length", DEFAULT_MAX_LENGTH))
        self.seconds = 0.0
        """Marian's own time for the last `decode`, which leaves out loading the model."""
        # With a vocabulary of its own Marian prints text, and one score per token tells the count.
        self._counts_scores = vocabularies[-1].suffix == ".spm"
        self._command = machine.program("decode") + arguments(
            {
                **options,
                **machine.device_options(),
                "models": str(model.absolute()),
                "vocabs": [str(path.absolute()) for path in vocabularies],
                "max-length-crop": True,  # or a long line silently ends the input
                "quiet-translation": True,
                "word-scores": self._counts_scores,
            }
        )

    def _parse(self, line: str) -> Output:
        if not self._counts_scores:
            return Output(line, count_tokens(line))
        text, _, scores = line.rpartition(_SCORES)
        return Output(text, max(0, len(scores.split()) - 1))

    def decode(self, lines: Iterable[str]) -> Iterator[Output]:
        logger.debug("%s", shlex.join(self._command))
        received = 0
        with tempfile.TemporaryFile() as log:
            with running(self._command, log, Path.cwd(), pipes=True) as marian:
                assert marian.stdin
                assert marian.stdout
                feeder = _Feeder(lines, marian.stdin)
                feeder.start()
                with marian.stdout:
                    for line in marian.stdout:
                        received += 1
                        if received <= feeder.count:
                            text = line.removesuffix(b"\n").decode(errors="ignore")
                            yield self._parse(text)
                status = marian.wait()
            log.seek(0)
            messages = log.read().decode(errors="replace")
        if status:
            raise failure("decoding", status, messages)
        feeder.join()
        if feeder.error:
            raise feeder.error
        if received != feeder.count:
            raise CasemtError(
                f"Marian returned {received} lines for the {feeder.count} it was given."
            )
        total = re.search(r"Total time: ([\d.]+)s", messages)
        self.seconds = float(total[1]) if total else float("nan")
