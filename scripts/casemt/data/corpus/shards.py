"""Hashing pairs into shards, which de-duplicates and shuffles them in flat memory.

A shard is a range of hashes and is sorted by hash. So the shards, one after another, are the same
lines in the same order for any shard count, and their first lines are a uniform sample.
"""

import hashlib
import os
import resource
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path

from isal import igzip

from casemt.errors import CasemtError
from casemt.io.files import read_json
from casemt.io.progress import Progress
from casemt.io.streams import batched, read_lines

Pair = tuple[str, str]
SUMMARY, PAIRS, ORIGINS = "summary.json", "pairs.tsv.gz", "origins.gz"
"""In a folder of pairs: its counts, its text, and the corpus that each pair came from."""
_SORT_MEMORY = "300M"

_HALVINGS = 8
"""The first shard lies in files that double in size, so that a small sample sorts little of it."""

Packed = list[tuple[int, bytes]]
"""For each file, a number of lines and their gzip member. Members in a row are one gzip file."""


def _member(lines: Sequence[bytes]) -> bytes:
    return igzip.compress(b"".join(lines), compresslevel=1, mtime=0)


def pack(rows: Iterable[Sequence[str]], shards: int) -> Packed:
    """Sort the rows into the shards' files, as lines of `hash, first, second`."""
    parts: list[list[bytes]] = [[] for _ in range(_HALVINGS + shards)]
    for row in rows:
        line = "\t".join(row).encode()
        if b"\n" in line:
            raise ValueError("A row contains a line feed, which would shift later lines.")
        digest = hashlib.blake2b(line, digest_size=6).hexdigest()
        place = int(digest, 16) * shards
        shard = place >> 48
        part = _HALVINGS + shard if shard else (place >> 48 - _HALVINGS).bit_length()
        parts[part].append(b"%b\t%b\n" % (digest.encode(), line))
    return [(len(lines), _member(lines) if lines else b"") for lines in parts]


def scatter(packs: Iterable[Packed], folder: Path, shards: int) -> list[int]:
    """Write packed rows into a new folder, and return each shard's count."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < shards + 256:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(shards + 256, hard), hard))
    files = [folder / f"{part}.tsv.gz" for part in range(_HALVINGS + shards)]
    counts, progress = [0] * len(files), Progress("Pairs read")
    with ExitStack() as stack:
        streams = [stack.enter_context(file.open("wb")) for file in files]
        for stream in streams:
            stream.write(_member([]))  # an empty file would not be gzip
        for packed in packs:
            for part, (count, member) in enumerate(packed):
                counts[part] += count
                streams[part].write(member)
            progress.reach(sum(counts))
    return [sum(counts[: _HALVINGS + 1]), *counts[_HALVINGS + 1 :]]


def _in_hash_order(files: Sequence[Path], scratch: Path) -> Iterator[tuple[Pair, int]]:
    scratch.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=scratch, prefix=".sort") as spill,
        subprocess.Popen(
            ["sort", "-S", _SORT_MEMORY, "-T", spill],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "LC_ALL": "C"},
        ) as sort,
    ):
        assert sort.stdin
        assert sort.stdout
        with suppress(BrokenPipeError), sort.stdin:  # its exit status tells more
            for index, file in enumerate(files):
                ending = f"\t{index:05}\n"
                for batch in batched(read_lines(file)):
                    sort.stdin.write((ending.join(batch) + ending).encode())
        for line in sort.stdout:
            _, first, second, origin = line.decode().split("\t")
            yield (first, second), int(origin)
    if sort.returncode:
        raise CasemtError(f"sort failed with exit status {sort.returncode}. Is {scratch} full?")


def shard_of(corpora: Sequence[Path], shard: int, scratch: Path) -> Iterator[tuple[Pair, int]]:
    """Yield a shard's pairs in the order of their hashes, each with the index of its corpus.

    Equal pairs come together, the earliest corpus's first. `sort` spills to `scratch`.
    """
    for part in [_HALVINGS + shard] if shard else range(_HALVINGS + 1):
        yield from _in_hash_order([folder / f"{part}.tsv.gz" for folder in corpora], scratch)


def first_pairs(corpora: Sequence[Path], count: int, scratch: Path) -> list[Pair]:
    """Return a uniform sample of the corpora, as they are before filtering."""
    shards = range(len(read_json(corpora[0] / SUMMARY)["shards"]))
    rows = chain.from_iterable(shard_of(corpora, shard, scratch) for shard in shards)
    return [pair for pair, _ in islice(rows, count)]


def read_pairs(files: Iterable[Path], limit: int | None = None) -> Iterator[Pair]:
    """The first pairs of filtered shards."""
    for line in islice(chain.from_iterable(map(read_lines, files)), limit):
        first, second = line.split("\t")
        yield first, second
