"""Telling when a failure is owed to a full disk, which programs report in many ways, or not."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from casemt.io.files import nearest_existing

_NEARLY_FULL = 64_000_000  # bytes; a failed program has often deleted what it could not finish


def free_bytes(path: Path) -> int:
    return shutil.disk_usage(nearest_existing(path)).free


def describe_disk(path: Path) -> str:
    real = path.resolve()
    free, mount = free_bytes(real), next(filter(os.path.ismount, [real, *real.parents]))
    return f"The disk that holds {path} (mounted at {mount}) has {free // 10**6:,} MB free."


def full_disks(paths: Iterable[Path], needed: int = 0) -> str:
    """A sentence on the first of these places that lacks room for `needed` bytes, if any does."""
    for path in paths:
        if free_bytes(path) < _NEARLY_FULL + needed:
            return f"A disk is full. {describe_disk(path)} Make room, and run again."
    return ""
