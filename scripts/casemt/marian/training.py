"""One training run, in a folder where it can be resumed."""

import logging
import math
import os
import shlex
import signal
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casemt.errors import CasemtError, Interrupted
from casemt.io.files import locked, remove
from casemt.io.progress import Progress, duration
from casemt.machine.disks import describe_disk, full_disks
from casemt.machine.processes import running
from casemt.marian import logs
from casemt.marian.checkpoints import MODEL, PROGRESS, VALID_LOG, Checkpoints
from casemt.marian.learning_rate import restore_exact_rate
from casemt.marian.options import (
    limits,
    replace_files,
    save_frequency,
    skips_bad_updates,
    validation_metric,
)
from casemt.marian.process import Machine, Options, arguments, failure

logger = logging.getLogger(__name__)

TRAIN_LOG = "train.log"
FINISHED = "finished"
LOCK = "lock"
_POLL_SECONDS = 0.5
_TEXT_PER_COMPRESSED_BYTE = 4
_OVERFLOWS_IN_A_ROW = 5


class _Spoiled(CasemtError):
    """Marian has gone wrong without noticing. `undo` drops the checkpoints made since."""

    def __init__(self, message: str, undo: Callable[[Checkpoints], None]) -> None:
        super().__init__(message)
        self.undo = undo


@dataclass(frozen=True)
class Training:
    folder: Path
    corpus: list[Path]
    dev: list[Path]
    vocabularies: list[Path]
    options: Options
    machine: Machine
    least_pairs: int = 0
    """An epoch in which Marian sees fewer pairs than this has skipped some."""
    should_stop: Callable[[], bool] | None = None
    """Is asked twice a second whether to interrupt Marian."""

    def command(self) -> list[str]:
        """Marian's command, with paths from the folder, so that they can move and have spaces."""

        def from_folder(paths: list[Path]) -> list[str]:
            return [os.path.relpath(path.resolve(), self.folder.resolve()) for path in paths]

        options: dict[str, Any] = {
            "tempdir": "tmp",  # the system's is often too small for a shuffled corpus
            **replace_files(self.options, os.path.abspath),
            **self.machine.device_options(),
            "save-freq": save_frequency(self.options),
            "model": MODEL,
            "train-sets": from_folder(self.corpus),
            "valid-sets": from_folder(self.dev) or None,
            "vocabs": from_folder(self.vocabularies),
            "valid-log": VALID_LOG,
            "log-level": "info",  # the log is how a training is watched
            "keep-best": True,
            "overwrite": True,
        }
        return self.machine.program("train") + arguments(options)

    def run(self, label: str, before_training: Callable[[], None] = lambda: None) -> Path:
        """Train, or carry on training, or find it done. Returns the best model."""
        checkpoints = Checkpoints(self.folder, validation_metric(self.options))
        with locked(
            self.folder / LOCK, lambda: logger.info("%s: waiting for an earlier job", label)
        ):
            if not (self.folder / FINISHED).exists():
                if (update := checkpoints.restore()) is not None:
                    logger.info("%s: resuming from update %d", label, update)
                    restore_exact_rate(self.folder / PROGRESS, self.options)
                before_training()
                self.attempt(label, checkpoints)
                if not checkpoints.best():
                    raise CasemtError(f"Training left no validated model. See {self.log}.")
            best = checkpoints.finished_best()
            (self.folder / FINISHED).touch()
            checkpoints.keep_last_only()
            remove(self.folder / "tmp")
            return best

    @property
    def _tempdir(self) -> Path:
        return self.folder / str(self.options.get("tempdir", "tmp"))

    @property
    def _shuffles_on_disk(self) -> bool:
        is_in_memory = self.options.get("shuffle-in-ram") or self.options.get("no-shuffle")
        return self.options.get("shuffle", "data") == "data" and not is_in_memory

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
                        if " : Up. " in news:
                            self._stop_if_diverged(so_far := logs.read_log(self.log, start))
                            self._report(so_far, progress)
                        if "Starting data epoch" in news:
                            self._count_epochs(logs.read_log(self.log, start))
                        if status is not None:
                            break
                        if self.should_stop and self.should_stop():
                            raise Interrupted(f"{label}: Marian was interrupted.")
                        if checkpoints:
                            checkpoints.secure()
            except _Spoiled as spoiled:
                if checkpoints:
                    spoiled.undo(checkpoints)
                raise
            finally:
                if checkpoints:
                    checkpoints.secure()
        if status in (-signal.SIGTERM, 128 + signal.SIGTERM):
            raise Interrupted(f"{label}: Marian was told to stop. Run again to resume.")
        if status:
            error = failure("training", status, logs.read_log(self.log, start))
            raise CasemtError(f"{self._full_disk()} {error}\nIts whole log: {self.log}".strip())

    def _full_disk(self) -> str:
        """Name the disk, if one is too full for a shuffled corpus or a checkpoint."""
        copied = self.corpus if self._shuffles_on_disk else []
        corpus = sum(path.stat().st_size for path in copied if path.exists())
        checkpoint = sum(path.stat().st_size for path in self.folder.glob("*.npz"))
        return full_disks([self.folder], checkpoint) or full_disks(
            [self._tempdir], _TEXT_PER_COMPRESSED_BYTE * corpus
        )

    def _count_epochs(self, log: str) -> None:
        """Stop if an epoch has left pairs out. Marian would carry on, and exit with success."""
        if not (short := logs.short_epoch(log, self.least_pairs)):
            return
        epoch, seen = short
        if "Dynamic mini-batch scaling enabled" in log:
            cause = "It cuts batches short under mini-batch-warmup. Take that option out."
        elif self._shuffles_on_disk:
            cause = (
                "Its shuffled copy of the corpus was cut short, as happens on a full disk. "
                f"{describe_disk(self._tempdir)} Make room there, or set Marian's 'tempdir', and "
                "run again."
            )
        else:
            batching = [name for name in self.options if "batch" in name or "shuffle" in name]
            cause = f"The corpus is whole, so the cause is among {', '.join(batching)}."
        raise _Spoiled(
            f"Marian saw only {seen:,} pairs in epoch {epoch}, though at least "
            f"{self.least_pairs:,} are within its max-length. {cause}",
            lambda checkpoints: checkpoints.forget_after_epoch(epoch),
        )

    def _report(self, log: str, progress: Progress) -> None:
        if pace := logs.pace(log, self.least_pairs or 1, limits(self.options)):
            last = logs.updates(log)[-1]
            text = f"update {last.update:,}, loss {last.value:.3g}"
            if math.isfinite(pace.seconds_left):
                text += f", {pace.share_done:.0%}, {duration(pace.seconds_left)} left"
            progress.tell(text, pace.share_done or None)

    def _stop_if_diverged(self, attempt: str) -> None:
        """Stop at a loss that is NaN or has blown up, after which Marian would carry on."""
        # Its cost also shows the overflows that it skipped, so those count only if they last.
        allowed = _OVERFLOWS_IN_A_ROW - 1 if skips_bad_updates(self.options) else 0
        bad = logs.first_divergence(attempt, allowed) or logs.first_blow_up(attempt)
        if bad:
            earlier = (p for p in logs.curve(logs.read_log(self.log)) if p.update < bad.update)
            healthy = max((p.update for p in earlier if math.isfinite(p.value)), default=0)
            raise _Spoiled(
                f"Training diverged: {bad.metric} rose to {bad.value:.3g} at update {bad.update}. "
                f"Lower learn-rate or lengthen lr-warmup. See {self.log}.",
                lambda checkpoints: checkpoints.forget_after(healthy),
            )


def _wait(process: "subprocess.Popen[bytes]") -> int | None:
    try:
        return process.wait(_POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return None
