"""What Snakemake's own process does: load the config, lock the study, pass signals on."""

import os
import signal
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

import psutil

from casemt.errors import CasemtError
from casemt.experiment.loading import read_yaml
from casemt.experiment.packaged import RUN_PID
from casemt.experiment.plan import Plan
from casemt.experiment.study import plan_study
from casemt.text.files import json_digest, try_lock


def _exit(message: object) -> NoReturn:
    """Snakemake would bury the message of an exception in a traceback, even SystemExit's."""
    print(f"casemt: {message}", file=sys.stderr, flush=True)
    os._exit(1)


def begin(config: Mapping[str, Any], files: Iterable[str | Path], is_job: bool) -> Plan:
    # Jobs find `casemt` whether or not the environment is activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    os.environ[RUN_PID] = str(os.getpid())
    try:
        for file in files:
            read_yaml(Path(file))  # Snakemake's own reading lets repeated keys pass
        plan = plan_study(config)
    except CasemtError as error:
        _exit(error)
    # A cluster job reads the config again when it starts, which may be days after its run did.
    variable, digest = (
        f"CASEMT_PLAN_{json_digest(plan.config.name)[:8]}",
        json_digest(plan.portable()),
    )
    if is_job and os.environ.get(variable, digest) != digest:
        _exit("The config or recipe has changed since this run began. Start the run again.")
    os.environ[variable] = digest
    return plan


def hold_study(plan: Plan) -> None:
    """The system frees this lock when the process ends, so a dead run leaves none behind."""
    if try_lock(plan.root / ".lock") is None:
        _exit(f"Another run of '{plan.config.name}' is alive. Wait for it, or stop it first.")
    for number in (signal.SIGINT, signal.SIGTERM):
        _pass_to_steps(number)


def _pass_to_steps(number: int) -> None:
    """Left alone, Snakemake answers a signal by waiting for its jobs, which may take weeks."""
    snakemakes = signal.getsignal(number)

    def handle(received: int, frame: FrameType | None) -> None:
        for child in psutil.Process().children(recursive=True):
            try:
                words = child.cmdline()
                if "step" in words[:4] and any(word.endswith("casemt") for word in words[:3]):
                    child.terminate()
            except psutil.Error:
                continue
        if callable(snakemakes):
            snakemakes(received, frame)

    if callable(snakemakes):
        signal.signal(number, handle)
