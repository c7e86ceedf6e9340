"""Starting Marian so that it can be stopped, and never outlives the process that started it."""

import ctypes
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from casemt.errors import CasemtError

Options = Mapping[str, Any]

_PYMARIAN = "import sys, _pymarian; sys.exit(_pymarian.main(sys.argv[1:]))"
_PR_SET_PDEATHSIG = 1
_SECONDS_TO_SAVE = 600


def arguments(options: Options) -> list[str]:
    """Options under Marian's own names, as its command line takes them."""
    words = []
    for name, value in options.items():
        if isinstance(value, bool):
            words.append(f"--{name}={str(value).lower()}")
        elif isinstance(value, list):
            words += [f"--{name}", *map(str, value)]
        elif value is not None:
            words += [f"--{name}", str(value)]
    return words


@dataclass(frozen=True)
class Machine:
    """Where Marian runs. None of it is part of an experiment's identity."""

    marian_bin: str | None = None
    threads: int = 1
    gpus: int = 0

    def program(self, mode: str) -> list[str]:
        """The command for `train` or `decode`."""
        if self.marian_bin:
            named = Path(self.marian_bin).expanduser()
            found = shutil.which(named / "marian" if named.is_dir() else named)
            if not found:
                raise CasemtError(f"marian_bin: there is no program at {self.marian_bin}.")
            return [os.path.abspath(found), mode]
        if not importlib.util.find_spec("_pymarian"):
            raise CasemtError(
                "Training and decoding need Marian, and pymarian is not installed. It has wheels "
                "for Python 3.11 and 3.12 on x86-64 Linux. Elsewhere, build Marian and name its "
                "'marian' program with the setting marian_bin."
            )
        return [sys.executable, "-c", _PYMARIAN, mode]

    def device_options(self) -> dict[str, Any]:
        if self.gpus:
            return {"devices": list(range(self.gpus))}
        return {"cpu-threads": self.threads}


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


@contextmanager
def running(
    command: list[str], log: IO[bytes], cwd: Path, pipes: bool = False
) -> Iterator["subprocess.Popen[bytes]"]:
    """If the block ends early, Marian gets SIGTERM, on which training saves before it exits."""
    process = subprocess.Popen(
        command,
        cwd=cwd,
        stdin=subprocess.PIPE if pipes else subprocess.DEVNULL,
        stdout=subprocess.PIPE if pipes else log,
        stderr=log,
        preexec_fn=_die_with_parent,
        # Signals reach it through us alone: pymarian ignores Ctrl-C, and saves on SIGTERM.
        process_group=0 if sys.platform == "linux" else None,
    )
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(_SECONDS_TO_SAVE)
        finally:
            process.kill()


def failure(action: str, status: int, log: str) -> CasemtError:
    """An error that shows the cause, which Marian buries under its settings and a stack trace."""
    lines = [line for line in log.split("\n") if line.strip() and "[config]" not in line]
    causes = [line for line in lines if "error" in line.lower() and "Aborted from" not in line]
    how = f"signal {-status}" if status < 0 else f"exit status {status}"
    shown = "\n".join(f"  {line[:300]}" for line in causes[:4] or lines[-5:])
    return CasemtError(f"Marian failed while {action} ({how}):\n{shown}")
