"""Folders that users keep: each has a manifest with its format version and its files' checksums."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from casemt.errors import CasemtError
from casemt.io.files import file_digest, read_json, write_json

FORMAT_VERSION = 2
_FIRST_WITH_CHECKSUMS = 2
_ADVICE = "Copy it again from the original. If git keeps it, mark the folder's files as binary."


def read_manifest(path: Path, what: str) -> dict[str, Any]:
    """Read a manifest of this format or an earlier one."""
    if not path.is_file():
        raise CasemtError(f"{path.parent} is not {what}: it has no {path.name}.")
    content = read_json(path)
    version = content.get("format") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise CasemtError(f"{path} is damaged: it has no format version.")
    if version > FORMAT_VERSION:
        raise CasemtError(
            f"{path} is in format {version}, and this casemt reads up to format "
            f"{FORMAT_VERSION}. Upgrade casemt to open it."
        )
    return dict(content)


def files_in(folder: Path) -> dict[str, Path]:
    """Every file but hidden ones, by its path inside the folder."""
    inside = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    shown = (path for path in inside if not any(part.startswith(".") for part in path.parts))
    return {path.as_posix(): folder / path for path in shown}


def seal(manifest: Path, content: dict[str, Any]) -> None:
    """Write a folder's manifest, with the checksums of the files that are in it by now."""
    files = files_in(manifest.parent)
    checksums = {name: file_digest(path) for name, path in files.items() if path != manifest}
    write_json(manifest, {"format": FORMAT_VERSION, **content, "sha256": checksums})


@contextmanager
def unsealed(manifest: Path, what: str) -> Iterator[dict[str, Any]]:
    """Check a folder's files, and yield what `seal` was given, for loading them in the block."""
    content = read_manifest(manifest, what)
    try:
        if content.pop("format") >= _FIRST_WITH_CHECKSUMS:
            for name, checksum in content.pop("sha256").items():
                _check(manifest.parent / name, checksum)
        yield content
    # Format 1 has no checksums, so its damage shows only when a file is parsed.
    except (ValueError, LookupError, TypeError, AttributeError, EOFError, zipfile.error) as error:
        raise CasemtError(
            f"{manifest} or a file beside it is damaged ({error!r}). {_ADVICE}"
        ) from error


def _check(path: Path, checksum: str) -> None:
    if not path.is_file():
        raise CasemtError(f"{path} is missing. {_ADVICE}")
    if file_digest(path) != checksum:
        raise CasemtError(f"{path} is damaged: its checksum is not the recorded one. {_ADVICE}")
