"""Reading Marian's training log."""

import re
from dataclasses import dataclass
from pathlib import Path

_VALIDATION = re.compile(r"\[valid\] Ep\. (\S+) : Up\. (\d+) : (\S+) : (\S+) : (new best)?")
_UPDATE = re.compile(r"\] Ep\. (\S+) : Up\. (\d+) : Sen\. \S+ : Cost (\S+)")


@dataclass(frozen=True)
class Point:
    epoch: float
    update: int
    metric: str
    value: float
    is_best: bool = False


def read_log(path: Path, start: int = 0) -> str:
    """Only whole lines: a kill may have cut the last one in the middle of a number."""
    if not path.exists():
        return ""
    with path.open("rb") as stream:
        stream.seek(start)
        return stream.read().decode(errors="replace").rpartition("\n")[0]


def validations(log: str) -> list[Point]:
    return [
        Point(float(epoch), int(update), metric, float(value), bool(best))
        for epoch, update, metric, value, best in _VALIDATION.findall(log)
    ]


def updates(log: str) -> list[Point]:
    return [
        Point(float(epoch), int(update), "training-cost", float(cost))
        for epoch, update, cost in _UPDATE.findall(log)
    ]


def curve(log: str) -> list[Point]:
    """Each update once. A resumed run repeats some, and its version is the one that counts."""
    points = {(point.metric, point.update): point for point in updates(log) + validations(log)}
    return [points[key] for key in sorted(points)]
