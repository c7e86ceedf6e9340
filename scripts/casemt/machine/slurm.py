"""What casemt must know of Slurm: how GPUs are asked for, and when a pre-empted job is lost."""

import re
import time
from collections.abc import Callable, Mapping

_SECONDS_TO_REQUEUE = 300
_GPUS_IN_GRES = re.compile(
    r"(?:^|,)gpu(?::[^:,]*[^\d:,][^:,]*)?(?::(\d+))?(?:,|$)"
)  # gpu[:type][:N]


def gpus_requested(resources: Mapping[str, object]) -> int:
    """Return how many GPUs a job's resources ask for, by `gpu`, `gpu_model` or `gres`."""
    by_gres = _GPUS_IN_GRES.search(str(resources.get("gres")).strip("'\""))
    others = int(by_gres[1] or 1) if by_gres else int("gpu_model" in resources)
    return int(str(resources.get("gpu", 0))) or others


class Preemptions:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._since: dict[str, float] = {}

    def settled(self, states: Mapping[str, str]) -> dict[str, str]:
        """The jobs' states, with CANCELLED for those that have stayed PREEMPTED too long."""
        now = self._clock()
        preempted = (job for job, state in states.items() if state == "PREEMPTED")
        self._since = {job: self._since.get(job, now) for job in preempted}
        gone = (job for job, since in self._since.items() if now - since >= _SECONDS_TO_REQUEUE)
        return {**states, **dict.fromkeys(gone, "CANCELLED")}
