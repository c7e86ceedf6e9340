"""Files that appear whole or not at all; their digests and locks."""

import errno
import fcntl
import glob
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from casemt.errors import CasemtError

StrPath = str | os.PathLike[str]

HIDDEN = shutil.ignore_patterns(".*")  # for copytree: Snakemake stamps the folders it makes


def cache_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as stream:
                os.fsync(stream.fileno())


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for left_by_killed_run in path.parent.glob(f".{glob.escape(path.name)}.*.part"):
        remove(left_by_killed_run)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield scratch
        _flush(scratch)
        if scratch.is_dir():
            remove(path)
        scratch.replace(path)
    finally:
        remove(scratch)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    with atomic(path) as scratch:
        scratch.mkdir()
        yield scratch


def nearest_existing(path: Path) -> Path:
    """The path itself, or else the nearest folder above it that exists."""
    return next(filter(Path.exists, [path, *path.absolute().parents]))


def require_writable(folder: Path) -> None:
    """Check that files can be made in a folder, or in the nearest one above it that exists."""
    existing = nearest_existing(folder)
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise CasemtError(
            f"Cannot write to {existing.absolute()}: {error.strerror}. A study keeps its results "
            "in the folder that you run it in."
        ) from error


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(text.encode())


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, ensure_ascii=False, indent=1) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise CasemtError(f"{path} is damaged: {error}") from error


def read_if_whole(path: Path) -> Any:
    """Return the content of a JSON file, or None if it is missing or damaged."""
    try:
        return read_json(path)
    except (CasemtError, FileNotFoundError):
        return None


def link_or_copy(source: Path | str, target: Path | str) -> None:
    """Duplicate a file that is never changed in place, without using space where possible."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def copy_folder(
    source: Path, target: Path, copy: Callable[[str, str], object] = shutil.copy2
) -> None:
    with atomic(target) as scratch:
        shutil.copytree(source, scratch, copy_function=copy, ignore=HIDDEN)


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return digest.hexdigest()


def json_digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def try_lock(path: Path, without_locks: Callable[[], None] = lambda: None) -> int | None:
    """Return a descriptor that holds the lock until it closes or the process dies; None if taken.

    Some clusters mount their disks without locks. There every lock is granted.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    except OSError as error:
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
            raise
        without_locks()
    return descriptor


@contextmanager
def locked(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold a lock, waiting for it if another process has it."""
    descriptor = try_lock(path)
    if descriptor is None:
        on_wait()
        descriptor = os.open(path, os.O_RDWR)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        os.close(descriptor)
