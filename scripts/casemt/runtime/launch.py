"""What Snakemake's own process does: plan the study, lock it, pass signals on, and report."""

import atexit
import json
import os
import signal
import sys
import sysconfig
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

import psutil

from casemt.config.packaged import RUN_PID
from casemt.errors import CasemtError
from casemt.io.files import json_digest, require_writable, try_lock
from casemt.machine.disks import full_disks
from casemt.runtime.job import Job
from casemt.runtime.jobs import Jobs
from casemt.runtime.notices import failures, retraining
from casemt.runtime.records import Records
from casemt.study.layout import PRINTED
from casemt.study.planning import plan_study

CASEMT = [sys.executable, "-P", "-m", "casemt"]
"""The casemt that Snakemake has imported, whatever the PATH and the working folder hold."""


def _say(message: object) -> None:
    print(f"casemt: {message}", file=sys.stderr, flush=True)


def _exit(message: object) -> NoReturn:
    """End at once. Snakemake would bury an exception's message in a traceback."""
    _say(message)
    os._exit(1)


class Launch:
    """One run of a study. A job on a cluster, which reads the workflow again, is `is_job`."""

    def __init__(self, config: Callable[[], Mapping[str, Any]], is_job: bool) -> None:
        # Last, so that an external system's `python` is the user's own.
        os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")
        os.environ[RUN_PID] = str(os.getpid())
        try:
            self.plan = plan_study(config())
        except CasemtError as error:
            _exit(error)
        self.jobs, self._is_job, self._start = Jobs(self.plan), is_job, time.time()
        self._records = self._read_records()
        self._require_the_runs_config()
        for note in [] if is_job else retraining(self.jobs, self._records):
            _say(note)

    def _read_records(self) -> Records:
        return Records(self.plan.layout, self.plan.downloader)

    def _require_the_runs_config(self) -> None:
        """A cluster job reads the config when it starts, which may be days after its run did."""
        variable = f"CASEMT_PLAN_{json_digest(self.plan.config.name)[:8]}"
        digest = json_digest(self.plan.portable())
        if self._is_job and os.environ.get(variable, digest) != digest:
            _exit("The config or recipe has changed since this run began. Start the run again.")
        os.environ[variable] = digest

    def must_run(self, job: Job) -> bool:
        return not self._is_job and self._records.is_outdated(job)

    @cached_property
    def _catalogues_checksums(self) -> dict[str, str]:
        named = {url for source in self.plan.sources.values() for url in source.urls()}
        return {url: sum for url, sum in self.plan.config.checksums.items() if url not in named}

    def order(self, job: Job) -> str:
        """A job as its step reads it."""
        downloader = self.plan.downloader
        own = {url: downloader.checksums[url] for url in job.watched if url in downloader.checksums}
        shared = {
            "root": self.plan.layout.root,
            "marian_bin": self.plan.config.marian_bin,
            "downloader": vars(downloader) | {"checksums": self._catalogues_checksums | own},
        }
        return json.dumps(job.order(shared))

    def hold(self) -> None:
        """Lock the study. The system frees the lock when the process ends, however that is."""
        try:
            require_writable(self.plan.layout.root)
        except CasemtError as error:
            _exit(error)
        if try_lock(self.plan.layout.lock()) is None:
            _exit(f"Another run of '{self.plan.config.name}' is alive. Wait for it, or stop it.")
        self.plan.kept.save(self.plan.layout.root)
        for number in (signal.SIGINT, signal.SIGTERM):
            _pass_to_steps(number)

    def _job_of(self, log: str) -> str:
        return str(Path(log).relative_to(self.plan.layout.log("any").parent).with_suffix(""))

    def has_failed(self, log: str) -> bool:
        """Whether the job with this log has met an error in this run, and no mere interruption."""
        record = self._read_records().of(self._job_of(log))
        return "failure" in record and record != self._records.of(self._job_of(log))

    def ends_the_run(self, log: str) -> bool:
        """Whether a job's failure would leave the trainings useless, though they do not need it."""
        return self._job_of(log).startswith(("build_set/", "own_variant/", "check/decoder-"))

    def print_news(self) -> None:
        """Print the main table of whatever this run has made."""
        layout = self.plan.layout
        for path in (layout.screen() / PRINTED, layout.tables() / PRINTED):
            if self._is_new(path):
                sys.stdout.buffer.write(b"\n%b\n" % path.read_bytes().rstrip())
        if self._is_new(layout.page()):
            sys.stdout.buffer.write(f"The report: {layout.page()}\n".encode())
        sys.stdout.flush()

    def _is_new(self, path: Path) -> bool:
        return path.exists() and path.stat().st_mtime >= self._start - 1

    def explain_failure(self) -> None:
        """Say what failed, after all that Snakemake has to say."""
        found = failures(self.jobs, self._read_records(), self._start - 1)
        advice = "Mend that and run the same command again. What has finished is kept."
        unknown = full_disks([self.plan.layout.root]) or "Run the same command again to carry on."
        message = "\n".join(["The run did not finish.", *found, advice if found else unknown])
        atexit.register(_say, message)


def _pass_to_steps(number: int) -> None:
    """Stop the steps on a signal. Snakemake would wait for them, which may take weeks."""
    snakemakes = signal.getsignal(number)

    def handle(received: int, frame: FrameType | None) -> None:
        for child in psutil.Process().children(recursive=True):
            try:
                if child.cmdline()[1:5] == [*CASEMT[1:], "step"]:
                    child.terminate()
            except psutil.Error:
                continue
        if callable(snakemakes):
            snakemakes(received, frame)

    if callable(snakemakes):
        signal.signal(number, handle)
