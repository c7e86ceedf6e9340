"""Giving each job on a machine GPUs of its own. Snakemake counts GPUs, but assigns none."""

import logging
import os
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

from casemt.errors import CasemtError
from casemt.io.files import try_lock

logger = logging.getLogger(__name__)


def _query(key: str, value: str) -> dict[str, str]:
    command = ["nvidia-smi", f"--query-gpu={key},{value}", "--format=csv,noheader"]
    try:
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return {}
    return dict(line.partition(", ")[::2] for line in output.split("\n") if line)


def visible_gpus() -> list[str]:
    """By UUID, because a scheduler may number every job's first device 0."""
    uuids = _query("index", "uuid")
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if allowed is None:
        return list(uuids.values())
    names = [uuids.get(name.strip(), name.strip()) for name in allowed.split(",")]
    return [name for name in names if name.startswith(("GPU-", "MIG-"))]


@cache
def claim_gpus(count: int) -> None:
    """Wait for `count` free GPUs, and keep them, and them alone, until this process ends."""
    if not count:
        return
    gpus = visible_gpus()
    if len(gpus) < count:
        raise CasemtError(
            f"This job needs {count} GPU(s), but nvidia-smi and CUDA_VISIBLE_DEVICES show "
            f"{len(gpus)}. To run on the CPU, leave out the GPU profile."
        )
    # Not $TMPDIR, which may differ from job to job.
    folder = Path("/tmp" if os.access("/tmp", os.W_OK) else tempfile.gettempdir())
    while True:
        held: dict[str, int] = {}
        for gpu in gpus:
            lock = try_lock(folder / f"casemt-{os.getuid()}-{gpu.replace('/', '-')}.lock")
            if lock is not None:
                held[gpu] = lock
            if len(held) == count:
                os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(held)
                logger.debug("Using %s", ", ".join(held))
                return
        for lock in held.values():
            os.close(lock)
        time.sleep(1)


def usable_memory_mb() -> int:
    """The machine's memory, or its container's, less a tenth for the system."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (limit := container.read_text().strip()).isdigit():
        total = min(total, int(limit))
    return int(0.9 * total / 10**6)


def describe_hardware(gpus: int) -> str:
    if gpus:
        return _query("uuid", "name").get(visible_gpus()[0], "GPU")
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().split("\n") if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return os.uname().machine
