"""Each job's record in the results folder, which decides whether the job is up to date.

A record holds the job's settings, and digests of its inputs, of the outside files that it read, of
the code that ran and of the files that it wrote. It also holds the versions of the libraries.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from casemt import __version__
from casemt.data.sources.download import Downloader
from casemt.io.files import json_digest, read_if_whole, write_json
from casemt.io.layout import Layout
from casemt.io.stored import files_in
from casemt.study.runtime import software
from casemt.study.runtime.digests import Digests, sha256, signature
from casemt.study.runtime.job import Job

Record = dict[str, Any]

_MOST_NAMED = 5
_SMALL_FILE = 100_000  # bytes; reading such a file costs less than caching its digest


def _files_of(outputs: Iterable[Path]) -> list[Path]:
    return [file for o in outputs for file in (files_in(o).values() if o.is_dir() else [o])]


def _changed_keys(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """Yield the names of the values that differ, with a dot for each level of nesting."""
    for key in sorted(old | new):
        before, now = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(now, dict):
            yield from (f"{key}.{inner}" for inner in _changed_keys(before, now))
        elif before != now:
            yield key


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


class Records:
    """The records of one study. Each is read once, when it is first asked for."""

    def __init__(self, layout: Layout, downloader: Downloader, marian_bin: str | None) -> None:
        self._marian_bin = marian_bin
        self._layout, self._checksums = layout, downloader.checksums
        self.digests = Digests(layout.digests(), downloader)
        self._source_digest = cache(partial(software.digest_of_source, digests=self.digests))
        self.external_digest = cache(self.digests.of)
        self._read: dict[str, Record] = {}

    def of(self, name: str) -> Record:
        """Return a job's record as it was when it was first asked for."""
        if name not in self._read:
            self._read[name] = self.on_disk(name)
        return self._read[name]

    def on_disk(self, name: str) -> Record:
        """Return a job's record as it is now, which is empty if the job has never run."""
        return read_if_whole(self._layout.record(name)) or {}

    def _contents(self, names: Iterable[str]) -> dict[str, str | None]:
        return {name: self.of(name).get("content") for name in names}

    def behind(self, names: Iterable[str]) -> list[Record]:
        """Return the records of these jobs, and of all before them."""
        found, waiting = {}, list(names)
        while waiting:
            if (name := waiting.pop()) not in found and (record := self.of(name)):
                found[name] = record
                waiting += record["inputs"]
        return list(found.values())

    def versions_behind(self, names: Iterable[str]) -> dict[str, str]:
        """Return the versions that these jobs, and all before them, were done with."""
        versions = defaultdict(set)
        for record in self.behind(names):
            used = {"casemt": record["casemt"], "casemt commit": record.get("commit")}
            for library, version in (used | record.get("libraries", {})).items():
                if version:
                    versions[library].add(version)
        return {library: "; ".join(sorted(versions[library])) for library in sorted(versions)}

    # Writing

    def begin(self, job: Job) -> Record:
        """Void a job's record before its outputs change, and return what the job starts from."""
        record = {
            "casemt": __version__,
            "commit": software.casemt_commit(),
            "settings": job.settings,
            "inputs": self._contents(job.upstream),
            "outside": {location: self.digests.of(location) for location in job.external_inputs},
        }
        write_json(self._layout.record(job.name), record)
        return record

    def fail(self, job: Job, record: Record, cause: str) -> None:
        failure = {"failure": cause, "failed": time.time()}
        write_json(self._layout.record(job.name), record | failure)

    def finish(self, job: Job, record: Record, also_read: list[str], started_ns: int) -> None:
        """Complete a job's record. `also_read` are external inputs that only the step knew of."""
        known = dict.fromkeys(also_read) | record["outside"]
        outside = {where: digest or self.digests.of(where) for where, digest in known.items()}
        files = {str(file): sha256(file) for file in _files_of(map(Path, job.outputs))}
        finished = {
            "outside": outside,
            "checksums": {url: self._checksums[url] for url in outside if url in self._checksums},
            "code": software.code_in_use(self.digests, started_ns),
            "libraries": software.libraries_in_use(self._marian_bin),
            "files": {file: [digest, *signature(Path(file))] for file, digest in files.items()},
            "content": json_digest(files),
        }
        write_json(self._layout.record(job.name), record | finished)

    # Judging

    def _external_input_changed(self, location: str, record: Record) -> bool:
        if location not in record["outside"]:
            return True
        digest = record["outside"][location]
        verified = (None, digest, record.get("checksums", {}).get(location))
        # A download that has been deleted is not fetched again just to compare it.
        is_same = self.external_digest(location) in (digest, None)
        return not is_same or self._checksums.get(location) not in verified

    def _changed_inputs(self, job: Job, record: Record) -> str | None:
        if names := list(_changed_keys(record["settings"], job.settings)):
            return f"Settings have changed: {_listed(names)}"
        locations = dict.fromkeys([*record["outside"], *job.external_inputs])
        if names := [each for each in locations if self._external_input_changed(each, record)]:
            return f"Files have changed: {_listed(names)}"
        if names := list(_changed_keys(record["inputs"], self._contents(job.upstream))):
            return f"Inputs have been made anew: {_listed(names)}"
        return None

    def edited_code(self, record: Record) -> list[str]:
        return [file for file, old in record["code"].items() if self._source_digest(file) != old]

    def upgraded_libraries(self, record: Record) -> dict[str, str]:
        """Return the present version of each library that had another one."""
        now = {n: software.installed_version(n, self._marian_bin) for n in record["libraries"]}
        return {name: new for name, new in now.items() if new and new != record["libraries"][name]}

    def _changed_software(self, record: Record) -> str | None:
        if names := self.edited_code(record):
            return f"Code has changed: {_listed(names)}"
        upgrades = [
            f"{library} from {record['libraries'][library]} to {new}"
            for library, new in self.upgraded_libraries(record).items()
        ]
        return f"Libraries have changed: {_listed(upgrades)}" if upgrades else None

    def _is_intact(self, file: Path, digest: str, *written: int) -> bool:
        if not file.is_file() or (now := signature(file))[0] != written[0]:
            return False
        read = sha256 if now[0] < _SMALL_FILE else self.digests.of_file
        return now == list(written) or read(file) == digest

    def _damaged_outputs(self, job: Job, record: Record) -> str | None:
        """Outputs that are wholly gone do not count: those are made again if a job needs them."""
        present = tuple(f"{output}/" for output in job.outputs if Path(output).exists())
        damaged = [
            file
            for file, facts in record["files"].items()
            if f"{file}/".startswith(present) and not self._is_intact(Path(file), *facts)
        ]
        return f"Outputs have been changed: {_listed(damaged)}" if damaged else None

    def reason_to_run(self, job: Job) -> str | None:
        """Return why a job is out of date, or None if its record matches."""
        record = self.of(job.name)
        if "settings" not in record:
            return "There is no record that it has run"
        if "content" not in record:
            return "It failed" if "failure" in record else "It did not finish"
        return (
            self._changed_inputs(job, record)
            or self._changed_software(record)
            or self._damaged_outputs(job, record)
        )

    def failure(self, job: Job) -> str | None:
        """Return why a job failed, if it did so with its present settings and inputs."""
        record = self.of(job.name)
        is_same = {"failure", "settings"} <= record.keys() and not self._changed_inputs(job, record)
        return str(record["failure"]) if is_same else None
