"""What each result was made of, recorded in the results folder. This decides what is up to date.

A job's record holds its settings, the content of its inputs and of the outside files that it
read, and the files that it wrote. No date is part of it.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casemt import __version__
from casemt.errors import CasemtError
from casemt.formats.opening import is_url
from casemt.io.files import file_digest, json_digest, read_json, write_json
from casemt.io.stored import files_in
from casemt.runtime.job import Job
from casemt.sources.download import Downloader
from casemt.study.layout import Layout

Record = dict[str, Any]

_SETTLED_NANOSECONDS = 2 * 10**9  # a file that is changed again sooner may keep its times


def _read(path: Path) -> Any:
    try:
        return read_json(path)
    except (CasemtError, FileNotFoundError):
        return None


def _files_of(outputs: Iterable[Path]) -> list[Path]:
    return [file for o in outputs for file in (files_in(o).values() if o.is_dir() else [o])]


@dataclass(frozen=True)
class Digests:
    """The content of files outside the results folder."""

    cache: Path
    downloader: Downloader

    def _of_file(self, path: Path) -> str:
        """Read a file only if it may have changed. Its ctime, unlike its date, cannot be set."""
        stat, entry = path.stat(), self.cache / f"{json_digest(str(path))[:24]}.json"
        sign = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]
        if (known := _read(entry)) and known["sign"] == sign:
            return str(known["digest"])
        is_settled = time.time_ns() - stat.st_ctime_ns > _SETTLED_NANOSECONDS
        digest = f"sha256:{file_digest(path)}"
        if is_settled:
            with suppress(OSError):
                write_json(entry, {"sign": sign, "digest": digest})
        return digest

    def _of_path(self, path: Path, above: frozenset[Path]) -> str:
        """Follow links, since a model's weights often lie behind one, but not round in circles."""
        if not path.is_dir():
            return self._of_file(path)
        above |= {path.resolve()}
        shown = (each for each in path.glob("[!.]*") if each.name != "__pycache__")
        inside = (each for each in shown if each.exists() and each.resolve() not in above)
        return json_digest({each.name: self._of_path(each, above) for each in inside})

    def of(self, place: str) -> str | None:
        """The digest of a file, a folder or a URL's file; None if that is not here."""
        path = self.downloader.find(place) if is_url(place) else Path(place)
        return self._of_path(path, frozenset()) if path and path.exists() else None


class Records:
    def __init__(self, layout: Layout, downloader: Downloader) -> None:
        self._layout, self._checksums = layout, downloader.checksums
        self.digests = Digests(layout.digests(), downloader)
        self._read: dict[str, Record] = {}
        self._is_current: dict[Job, bool] = {}

    def of(self, name: str) -> Record:
        """A job's record as it was when first asked for; empty if there is none."""
        if name not in self._read:
            self._read[name] = _read(self._layout.record(name)) or {}
        return self._read[name]

    def _contents(self, names: Iterable[str]) -> dict[str, str | None]:
        return {name: self.of(name).get("content") for name in names}

    def _demands(self, places: Iterable[str]) -> dict[str, str]:
        """The checksums that the config gives for these places."""
        return {place: self._checksums[place] for place in places if place in self._checksums}

    # Writing

    def begin(self, name: str, made_of: Record, inputs: list[str], watched: list[str]) -> Record:
        """Void a job's record before its outputs change, and return what it starts from."""
        record = {
            "casemt": __version__,
            "made_of": made_of,
            "inputs": self._contents(inputs),
            "outside": {place: self.digests.of(place) for place in watched},
        }
        write_json(self._layout.record(name), record)
        return record

    def fail(self, name: str, record: Record, cause: str) -> None:
        write_json(self._layout.record(name), record | {"failure": cause, "failed": time.time()})

    def finish(self, name: str, record: Record, outputs: Sequence[Path], read: list[str]) -> None:
        """`read` are outside places that only the job could tell."""
        known = dict.fromkeys(read) | record["outside"]
        outside = {place: digest or self.digests.of(place) for place, digest in known.items()}
        files = _files_of(outputs)
        made = {
            "outside": outside,
            "checksums": self._demands(outside),
            "sizes": {str(file): file.stat().st_size for file in files},
            "content": json_digest({str(file): file_digest(file) for file in files}),
        }
        write_json(self._layout.record(name), record | made)

    # Judging

    def _has_other_ingredients(self, job: Job, record: Record) -> bool:
        return (
            record.get("casemt") != __version__
            or record["made_of"] != job.made_of
            or record["inputs"] != self._contents(each.name for each in job.inputs)
            or not record["outside"].keys() >= set(job.watched)
            or any(self._has_changed(place, record) for place in record["outside"])
        )

    def _has_changed(self, place: str, record: Record) -> bool:
        """A download that has been deleted is not fetched again just to compare it."""
        digest = record["outside"][place]
        met = (None, digest, record.get("checksums", {}).get(place))
        if self._checksums.get(place) not in met:
            return True
        return self.digests.of(place) not in (digest, None)

    def is_outdated(self, job: Job) -> bool:
        """Whether a job is unfinished, was made of something else, or has a damaged output.

        Outputs that are wholly gone do not count: those are made again if something needs them.
        """
        record = self.of(job.name)
        if "content" not in record or self._has_other_ingredients(job, record):
            return True
        present = [output for output in job.outputs if output.exists()]
        sizes: Mapping[str, int] = record["sizes"]
        return any(
            not file.is_file() or file.stat().st_size != size
            for file, size in ((Path(name), size) for name, size in sizes.items())
            if any(file.is_relative_to(output) for output in present)
        )

    def is_current(self, job: Job) -> bool:
        """Whether neither a job nor anything that it is made of is outdated."""
        if job not in self._is_current:
            self._is_current[job] = all(map(self.is_current, job.inputs)) and not (
                self.is_outdated(job)
            )
        return self._is_current[job]

    def failure(self, job: Job) -> str | None:
        """Why a job failed, if it did with the present settings."""
        record = self.of(job.name)
        is_same = "failure" in record and not self._has_other_ingredients(job, record)
        return str(record["failure"]) if is_same else None
