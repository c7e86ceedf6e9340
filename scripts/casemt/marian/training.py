"""One training run, in a folder where it can be resumed."""

import logging
import math
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casemt.errors import CasemtError
from casemt.marian import logs
from casemt.marian.checkpoints import MODEL, VALID_LOG, Checkpoints
from casemt.marian.options import save_frequency, validation_metric
from casemt.marian.process import Machine, Options, arguments, failure, running
from casemt.text.files import locked, remove
from casemt.text.progress import Progress

logger = logging.getLogger(__name__)

TRAIN_LOG = "train.log"
FINISHED = "finished"
LOCK = "lock"
_POLL_SECONDS = 0.5


class _Diverged(CasemtError):
    pass


@dataclass(frozen=True)
class Training:
    folder: Path
    corpus: list[Path]
    dev: list[Path]
    vocabularies: list[Path]
    options: Options
    machine: Machine

    def command(self) -> list[str]:
        """To be run inside the folder, so that the study can move and its path have spaces."""

        def from_folder(paths: list[Path]) -> list[str]:
            return [os.path.relpath(path.resolve(), self.folder.resolve()) for path in paths]

        options: dict[str, Any] = {
            "tempdir": "tmp",  # the system's is often too small for a shuffled corpus
            **self.options,
            **self.machine.device_options(),
            "save-freq": save_frequency(self.options),
            "model": MODEL,
            "train-sets": from_folder(self.corpus),
            "valid-sets": from_folder(self.dev) or None,
            "vocabs": from_folder(self.vocabularies),
            "valid-log": VALID_LOG,
            "keep-best": True,
            "overwrite": True,
        }
        return self.machine.program("train") + arguments(options)

    def run(self, label: str) -> Path:
        """Train, or carry on training, or find it done. Returns the best model."""
        checkpoints = Checkpoints(self.folder, validation_metric(self.options))
        with locked(
            self.folder / LOCK, lambda: logger.info("%s: waiting for an earlier job", label)
        ):
            if (self.folder / FINISHED).exists() and (best := checkpoints.best()):
                logger.info("%s: trained already, on the same data with the same recipe", label)
                return best
            if (update := checkpoints.restore()) is not None:
                logger.info("%s: resuming from update %d", label, update)
            self.attempt(label, checkpoints)
            if not (best := checkpoints.best()):
                raise CasemtError(f"Training left no validated model. See {self.log}.")
            (self.folder / FINISHED).touch()
            return best

    @property
    def log(self) -> Path:
        return self.folder / TRAIN_LOG

    def attempt(self, label: str, checkpoints: Checkpoints | None = None) -> None:
        """Run Marian once, to its end."""
        remove(self.folder / "tmp")
        (self.folder / "tmp").mkdir(parents=True)
        command = self.command()
        logger.debug("In %s: %s", self.folder, shlex.join(command))
        progress = Progress(label)
        with self.log.open("ab") as log:
            start = seen = log.tell()
            try:
                with running(command, log, self.folder) as marian:
                    while True:
                        status = _wait(marian)
                        news = logs.read_log(self.log, seen)
                        seen += len(news.encode())
                        self._watch(label, news, progress)
                        if status is not None:
                            break
                        if checkpoints:
                            checkpoints.secure()
            except _Diverged:
                if checkpoints:
                    points = logs.curve(logs.read_log(self.log))
                    first_bad = min(p.update for p in points if not math.isfinite(p.value))
                    healthy = (p.update for p in points if p.update < first_bad)
                    checkpoints.forget_after(max(healthy, default=0))
                raise
            finally:
                if checkpoints:
                    checkpoints.secure()
        if status:
            error = failure("training", status, logs.read_log(self.log, start))
            raise CasemtError(f"{error}\nIts whole log: {self.log}")

    def _watch(self, label: str, news: str, progress: Progress) -> None:
        """Marian carries on after its loss has become NaN, and exits with success."""
        points = logs.updates(news) + logs.validations(news)
        for point in points:
            if not math.isfinite(point.value):
                raise _Diverged(
                    f"Training diverged: {point.metric} is {point.value} at update "
                    f"{point.update}. Lower learn-rate or lengthen lr-warmup. See {self.log}."
                )
        if points and progress.is_due():
            last = points[-1]
            logger.info("%s: update %d, %s %.4g", label, last.update, last.metric, last.value)


def _wait(process: "subprocess.Popen[bytes]") -> int | None:
    try:
        return process.wait(_POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return None
