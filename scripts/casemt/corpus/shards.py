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
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from casemt.errors import CasemtError
from casemt.text.lines import batched, line_writer, read_lines

Pair = tuple[str, str]
SUMMARY, PAIRS, ORIGINS = "summary.json", "pairs.tsv.gz", "origins.gz"
"""In a folder of pairs: its counts, its text, and the corpus that each pair came from."""
_SORT_MEMORY = "300M"


def shard_file(folder: Path, shard: int) -> Path:
    return folder / f"{shard}.tsv.gz"


def scatter(batches: Iterable[Sequence[Sequence[str]]], folder: Path, shards: int) -> list[int]:
    """Write rows as `hash, first, second` into their shards, and return each shard's count."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < shards + 64:
        resource.setrlimit(resource.RLIMIT_NOFILE, (shards + 64, hard))
    with ExitStack() as stack:
        writers = [stack.enter_context(line_writer(shard_file(folder, n))) for n in range(shards)]
        for batch in batches:
            parts: list[list[str]] = [[] for _ in writers]
            for row in batch:
                line = "\t".join(row)
                digest = hashlib.blake2b(line.encode(), digest_size=6).hexdigest()
                parts[int(digest, 16) * shards >> 48].append(f"{digest}\t{line}")
            for writer, lines in zip(writers, parts, strict=True):
                writer.write(lines)
    return [writer.count for writer in writers]


def in_hash_order(files: Sequence[Path], scratch: Path) -> Iterator[tuple[Pair, int]]:
    """The pairs of several scattered files, each with the index of its file.

    Equal pairs come together, the earliest file's first. `sort` spills to `scratch`.
    """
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
        for index, file in enumerate(files):
            ending = f"\t{index:05}\n"
            for batch in batched(read_lines(file)):
                sort.stdin.write((ending.join(batch) + ending).encode())
        sort.stdin.close()
        for line in sort.stdout:
            _, first, second, origin = line.decode().split("\t")
            yield (first, second), int(origin)
    if sort.returncode:
        raise CasemtError(f"sort failed with exit status {sort.returncode}. Is {scratch} full?")


def read_pairs(files: Iterable[Path], limit: int | None = None) -> Iterator[Pair]:
    """The first pairs of filtered shards."""
    for line in islice(chain.from_iterable(map(read_lines, files)), limit):
        first, second = line.split("\t")
        yield first, second
