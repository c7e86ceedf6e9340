"""Writing into a folder that may also hold the user's own files."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from casemt.errors import CasemtError
from casemt.io.files import read_json, remove, write_text

RECORD = ".casemt-files.json"
_SCRATCH = ".casemt-{}.part"


def recorded_files(folder: Path) -> set[str] | None:
    """The files that casemt wrote there, or None if the folder has no record."""
    path = folder / RECORD
    if not path.exists():
        return None
    names = read_json(path)
    if not isinstance(names, list) or not all(
        isinstance(name, str) and not Path(name).is_absolute() and ".." not in Path(name).parts
        for name in names
    ):
        raise CasemtError(f"{path} is damaged: it should list files of its own folder.")
    return set(names)


def _record(folder: Path, names: set[str]) -> None:
    write_text(folder / RECORD, json.dumps(sorted(names), indent=1) + "\n")


def _refuse_to_replace_others(folder: Path, new: set[str], old: set[str]) -> None:
    for name in sorted(new):
        path = folder / name
        above = (folder / up for up in Path(name).parents if str(up) not in old)
        in_the_way = list(filter(Path.is_file, above))
        if path.is_dir() or (os.path.lexists(path) and name not in old):
            in_the_way.append(path)
        if in_the_way:
            raise CasemtError(
                f"{in_the_way[0]} exists and is not casemt's. Move it, or name another folder."
            )


def _delete(folder: Path, name: str) -> None:
    """Delete a file, and the subfolders that it leaves empty."""
    if (folder / name).is_file():
        (folder / name).unlink()
    with suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()


@contextmanager
def owned_folder(
    folder: Path, unrecorded: Callable[[Path], Iterable[str]] = lambda _folder: ()
) -> Iterator[Path]:
    """Yield a scratch folder, whose files move into `folder` if the block succeeds.

    Files of an earlier call are replaced or deleted; all others stay. If one of those is in the
    way, nothing changes. `unrecorded` names casemt's files in a folder that has no record of them.
    """
    if folder.is_file():
        raise CasemtError(f"{folder} is a file. Name a folder.")
    is_new = not folder.exists()
    old = recorded_files(folder)
    if old is None:
        old = set(() if is_new else unrecorded(folder))
    for left_by_killed_run in folder.glob(_SCRATCH.format("*")):
        remove(left_by_killed_run)
    scratch = folder / _SCRATCH.format(os.getpid())  # inside, so on the same disk
    scratch.mkdir(parents=True)
    try:
        yield scratch
        files = (path for path in scratch.rglob("*") if not path.is_dir())
        new = {str(path.relative_to(scratch)) for path in files} - {RECORD}
        _refuse_to_replace_others(folder, new, old)
        _record(folder, old | new)  # a run that is killed from here on leaves no file unclaimed
        for name in old - new:
            _delete(folder, name)
        for name in sorted(new):
            with (scratch / name).open("rb") as stream:
                os.fsync(stream.fileno())
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(folder / name)
        _record(folder, new)
    finally:
        remove(scratch)
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
