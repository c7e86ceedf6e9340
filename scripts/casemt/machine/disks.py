"""Telling when a failure is owed to a full disk, which programs report in many ways, or not."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

_NEARLY_FULL = 64_000_000  # bytes; a failed program has often deleted what it could not finish


def describe_disk(path: Path) -> str:
    places = [path.resolve(), *path.resolve().parents]
    free = shutil.disk_usage(next(filter(Path.exists, places))).free
    mount = next(filter(os.path.ismount, places))
    return f"The disk that holds {path} (mounted at {mount}) has {free // 10**6:,} MB free."


def full_disks(paths: Iterable[Path], needed: int = 0) -> str:
    """A sentence on the first of these places that lacks room for `needed` bytes, if any does."""
    for path in paths:
        existing = next(filter(Path.exists, [path, *path.absolute().parents]))
        if shutil.disk_usage(existing).free < _NEARLY_FULL + needed:
            return f"A disk is full. {describe_disk(path)} Make room, and run again."
    return ""
