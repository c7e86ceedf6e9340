"""Telling a job that Slurm has pre-empted for good from one that it will start again."""

import time
from collections.abc import Callable, Mapping

_SECONDS_TO_REQUEUE = 300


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
