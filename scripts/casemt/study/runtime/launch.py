"""What Snakemake's own process does: plan the study, lock it, pass signals on, and report."""

import atexit
import json
import os
import signal
import sys
import sysconfig
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn, TypeVar

import psutil

from casemt.config.packaged import RUN_PID
from casemt.errors import CasemtError
from casemt.io.files import json_digest, require_writable, try_lock
from casemt.io.layout import PRINTED, SCORES
from casemt.machine.disks import full_disks
from casemt.marian import history
from casemt.marian.reuse import FOUND
from casemt.study.estimate.cost import Cost
from casemt.study.estimate.telling import disk_warning
from casemt.study.plan import Plan
from casemt.study.planning import plan_study
from casemt.study.runtime.forecast import Forecast
from casemt.study.runtime.graph import Graph
from casemt.study.runtime.job import Job
from casemt.study.validation.systems import pre_norm_models

T = TypeVar("T")

CASEMT = [sys.executable, "-P", "-m", "casemt"]
"""The casemt that Snakemake has imported, whatever the PATH and the working folder hold."""


def _say(message: object) -> None:
    print(f"casemt: {message}", file=sys.stderr, flush=True)


def _exit(message: object) -> NoReturn:
    """End at once. Snakemake would bury an exception's message in a traceback."""
    _say(message)
    os._exit(1)


def or_exit(function: Callable[..., T], *arguments: Any) -> T:
    """Call a function, and end the run with its message if it fails."""
    try:
        return function(*arguments)
    except CasemtError as error:
        _exit(error)


def _overruled_systems(plan: Plan) -> list[str]:
    """Return a note if a pair's own list of systems wins over the one on the command line."""
    pairs = ", ".join(name for name, pair in plan.config.pairs.items() if pair.systems)
    note = (
        f"--config systems does not apply to {pairs}, whose own 'systems' win over it. To run "
        "some systems of every pair, use --config 'only={systems: [raw]}'."
    )
    return [note] if pairs else []


class Launch:
    """One run of a study. A job on a cluster, which reads the workflow again, is `is_job`."""

    def __init__(self, config: Mapping[str, Any], overridden: Sequence[str], is_job: bool) -> None:
        # Last, so that an external system's `python` is the user's own.
        os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")
        os.environ[RUN_PID] = str(os.getpid())
        self.plan = or_exit(plan_study, config)
        self.graph = Forecast(self.plan, [])
        self._overridden, self._is_job, self._start = overridden, is_job, time.time()
        self._require_the_runs_config()

    def _require_the_runs_config(self) -> None:
        """A cluster job reads the config when it starts, which may be days after its run did."""
        variable = f"CASEMT_PLAN_{json_digest(self.plan.config.name)[:8]}"
        digest = json_digest(self.plan.portable())
        if self._is_job and os.environ.get(variable, digest) != digest:
            _exit("The config or recipe has changed since this run began. Start the run again.")
        os.environ[variable] = digest

    def output_for(self, target: str) -> str:
        """Return the rule's output that holds a file, if the file is a table or a plot."""
        layout, path = self.plan.layout, Path(target)
        if path.parent in (layout.tables(), layout.plots(), layout.screen()):
            return str(path.parent)
        if path.parts[0] != "results" and path.suffix in (".md", ".csv", ".tex", ".tsv", ".html"):
            _exit(
                f"'{target}' is not a target. For all tables, use the target 'tables', or give a "
                f"file's whole path, as in {layout.tables()}/NAME.md or {layout.table(SCORES)}."
            )
        return target

    def reasons_to_run(self, jobs: Iterable[Job]) -> dict[Job, str | None]:
        """Take the jobs that the targets need, and return why each of them is out of date."""
        self.graph = Forecast(self.plan, jobs)
        if self._is_job:
            return {}
        plan, jobs_by_name = self.plan, self.graph.jobs
        overruled = _overruled_systems(plan) if "systems" in self._overridden else []
        for note in [*overruled, *pre_norm_models(plan.selected), *self.graph.of_models()]:
            _say(note)
        forced = {}
        if plan.selected is not plan:
            forced = dict.fromkeys(["data", "collect"], "It also gathers what 'only' leaves out")
        for run in plan.selected.trainings if plan.config.retrain else []:
            if f"train/{run}" in jobs_by_name and self.graph.fate(run).verdict != FOUND:
                forced[f"train/{run}"] = "Retrain is set"
        reason = self.graph.records.reason_to_run
        return {job: reason(job) or forced.get(name) for name, job in jobs_by_name.items()}

    def migrate(self) -> None:
        """Give the models of earlier releases the record that this one keeps."""
        for run in [] if self._is_job else self.plan.layout.root.glob("runs/*/*/seed-*"):
            or_exit(require_writable, run)
            history.migrate(run)

    @cached_property
    def _catalogues_checksums(self) -> dict[str, str]:
        named = {url for source in self.plan.sources.values() for url in source.urls()}
        return {url: sum for url, sum in self.plan.config.checksums.items() if url not in named}

    def job_spec(self, output: str) -> str:
        """Return the job that writes a file, as the JSON that `casemt step` reads."""
        job, downloader = self.graph.producer(output), self.plan.downloader
        own = {url: sum for url, sum in downloader.checksums.items() if url in job.external_inputs}
        spec = {
            "job": vars(job),
            "root": self.plan.layout.root,
            "marian_bin": self.plan.config.marian_bin,
            "downloader": vars(downloader) | {"checksums": self._catalogues_checksums | own},
        }
        return json.dumps(spec, default=str)

    def lock_and_forward_signals(self) -> None:
        """Lock the study. The system frees the lock when the process ends, however that is."""
        or_exit(require_writable, self.plan.layout.root)
        warning = "Warning: this disk has no locks, so a second run at once cannot be refused."
        if try_lock(self.plan.layout.lock(), without_locks=lambda: _say(warning)) is None:
            _exit(f"Another run of '{self.plan.config.name}' is alive. Wait for it, or stop it.")
        for number in (signal.SIGINT, signal.SIGTERM):
            _pass_to_steps(number)

    def warn_of_a_small_disk(self) -> None:
        """Warn if the jobs that are left are likely to fill a disk. This asks no server."""
        plan = self.plan.selected
        with suppress(CasemtError):  # the job that meets such a fault explains it
            cost = Cost(plan, self.graph, asks_servers=False)
            if warning := disk_warning(plan, cost):
                _say(f"Warning: {warning} 'casemt estimate' has the details.")

    def has_failed(self, output: str) -> bool:
        """Return whether a job has met an error in this run, and no mere interruption."""
        name = self.graph.producer(output).name
        record = self.graph.records.on_disk(name)
        return "failure" in record and record != self.graph.records.of(name)

    def ends_the_run(self, output: str) -> bool:
        """Return whether a job's failure would leave the trainings useless."""
        name = self.graph.producer(output).name
        return name.startswith(("build_set/", "own_variant/", "import_model/", "check/decoder-"))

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
        found = Graph(self.plan, self.graph.jobs.values()).failures(self._start - 1)
        advice = "Fix the error above and run the same command again. What has finished is kept."
        unknown = full_disks([self.plan.layout.root]) or "Run the same command again to carry on."
        message = "\n".join(["The run did not finish.", *found, advice if found else unknown])
        atexit.register(_say, message)


@dataclass(frozen=True)
class JobSpec:
    """A job's JSON, which is made only when Snakemake puts it into the job's command."""

    launch: Launch
    output: str

    def __str__(self) -> str:
        return self.launch.job_spec(self.output)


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
