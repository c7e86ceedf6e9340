"""A run's training folders: one for each combination of data and options, none ever deleted."""

import logging
import os
import re
import shutil
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Any

from casemt.io.files import (
    HIDDEN,
    atomic_folder,
    json_digest,
    link_or_copy,
    read_json,
    try_lock,
    write_json,
    write_text,
)
from casemt.marian import logs
from casemt.marian.checkpoints import BEST, SAVED, newest_checkpoint, progress_of
from casemt.marian.options import ENDING, identity, limits
from casemt.marian.training import FINISHED, LOCK, TRAIN_LOG

logger = logging.getLogger(__name__)

SETTINGS = "settings.json"
PARENT = "parent"
"""Among a tuning's settings: the digest of the model that it started from."""
_CURRENT = "current"
_ATTEMPTS = "attempts.json"

Settings = dict[str, Any]


def current_folder(checkpoints: Path) -> Path | None:
    """Return the folder of the training that was started last."""
    pointer = checkpoints / _CURRENT
    folder = checkpoints / pointer.read_text() if pointer.exists() else None
    return folder if folder and (folder / SETTINGS).exists() else None


def is_running(folder: Path) -> bool:
    lock = try_lock(folder / LOCK)
    if lock is not None:
        os.close(lock)
    return lock is None


def attempts(folder: Path) -> list[dict[str, Any]]:
    """For each start of Marian: its version as `marian`, its `devices`, and how many `gpus`."""
    if (folder / _ATTEMPTS).exists():
        return list(read_json(folder / _ATTEMPTS))
    # Format 1 has Marian's log alone.
    pattern = r"(?s)\[marian\] Marian ([^\n]+).*?\[training\] Using (\d+) (CPU|GPU)"
    return [
        {"marian": version, "devices": f"{n} {kind}", "gpus": int(n) if kind == "GPU" else 0}
        for version, n, kind in re.findall(pattern, logs.read_log(folder / TRAIN_LOG))
    ]


def note_attempt(folder: Path, marian: str, devices: str, gpus: int) -> None:
    """Record a start. Earlier ones that left no checkpoint have no part in the model."""
    earlier = attempts(folder) if newest_checkpoint(folder) else []
    write_json(folder / _ATTEMPTS, [*earlier, {"marian": marian, "devices": devices, "gpus": gpus}])


def _differences(old: Settings, new: Settings) -> list[str]:
    return sorted(name for name in old | new if old.get(name) != new.get(name))


def settings_of(folder: Path) -> Settings:
    """Return a training's settings, without any that an earlier release counted needlessly."""
    return identity(read_json(folder / SETTINGS))


def trainings_in(checkpoints: Path) -> dict[Path, Settings]:
    """Return the settings of each training of a run, by its folder."""
    paths = sorted(checkpoints.glob(f"[!.]*/{SETTINGS}"))
    return {path.parent: settings_of(path.parent) for path in paths}


def _folders_with(settings: Settings, checkpoints: Path) -> list[Path]:
    """Return the trainings with these settings, finished ones first."""
    same = (folder for folder, old in trainings_in(checkpoints).items() if old == settings)
    return sorted(same, key=lambda folder: not (folder / FINISHED).exists())


def changed_options(checkpoints: Path, options: Settings) -> list[str]:
    """Return the options that differ from the most similar earlier training.

    Stopping criteria do not count, since a training can be carried on.
    """
    earlier = trainings_in(checkpoints).values()
    ignored = {*ENDING, "data", "seed", PARENT}
    differing = ([n for n in _differences(old, options) if n not in ignored] for old in earlier)
    return min(differing, key=len, default=[])


def _shorter_trainings(checkpoints: Path, settings: Settings) -> Iterator[tuple[int, Path]]:
    """Yield each training that these settings would have gone through, with its last update."""
    wanted = limits(settings)
    for folder, old in trainings_in(checkpoints).items():
        saved = newest_checkpoint(folder)
        if saved and set(_differences(old, settings)) <= set(ENDING):
            ends, done = limits(old), progress_of(saved)
            # The first ends that it has not passed. Its epoch is the one in progress.
            ahead = {"u": done["batches"] + 1, "t": done["labels-total"] + 1, "e": done["epochs"]}
            if all(min(ends[unit], ahead.get(unit, inf)) <= end for unit, end in wanted.items()):
                yield int(saved.name), folder


def _inherit(folder: Path, donor: Path, settings: Settings) -> None:
    with atomic_folder(folder) as scratch:
        shutil.copytree(donor / BEST, scratch / BEST, copy_function=link_or_copy, ignore=HIDDEN)
        if saved := newest_checkpoint(donor):
            shutil.copytree(saved, scratch / SAVED / saved.name, copy_function=link_or_copy)
        if (donor / TRAIN_LOG).exists():
            shutil.copyfile(donor / TRAIN_LOG, scratch / TRAIN_LOG)
        if settings_of(donor) == settings and (donor / FINISHED).exists():
            (scratch / FINISHED).touch()
        write_json(scratch / _ATTEMPTS, attempts(donor))
        write_json(scratch / SETTINGS, settings)


def _archive_if_data_was_truncated(folder: Path, least_pairs: int, label: str) -> None:
    """Format 1 marked a training as finished though a full disk had kept its data from it."""
    is_unchecked = (folder / FINISHED).exists() and not (folder / _ATTEMPTS).exists()
    if is_unchecked and logs.short_epoch(logs.read_log(folder / TRAIN_LOG), least_pairs):
        aside = folder.rename(folder.with_name(f"{folder.name}-undertrained"))
        (aside / SETTINGS).rename(aside / f"undertrained-{SETTINGS}")
        logger.warning(
            "%s: its earlier training did not see all of its data, so it is trained again. That "
            "model is kept in %s.",
            *(label, aside),
        )


def folder_for(
    checkpoints: Path, settings: Settings, other_runs: list[Path], least_pairs: int, label: str
) -> Path:
    """Make these settings' folder the current one, with whatever earlier trainings can give it.

    `other_runs` are other systems' checkpoints, which may hold the very same training.
    """
    folder = next(iter(_folders_with(settings, checkpoints)), None)
    folder = folder or checkpoints / json_digest(settings)[:12]
    earlier = current_folder(checkpoints)
    if earlier and earlier != folder:
        logger.warning(
            "%s: changed since the last training: %s. Its model and checkpoints are kept in %s.",
            *(label, ", ".join(_differences(settings_of(earlier), settings)), earlier),
        )
    _archive_if_data_was_truncated(folder, least_pairs, label)
    if not folder.exists():
        same = (each for other in other_runs for each in _folders_with(settings, other))
        twins = [each for each in same if (each / FINISHED).exists()]
        shorter = sorted(_shorter_trainings(checkpoints, settings), reverse=True)
        donors = [*twins, *(path for _, path in shorter if not is_running(path))]
        if donor := next((path for path in donors if (path / BEST).exists()), None):
            logger.info("%s: carrying on the training in %s", label, donor)
            _inherit(folder, donor, settings)
    write_json(folder / SETTINGS, settings)
    write_text(checkpoints / _CURRENT, folder.name)
    return folder
