"""Hashing pairs into shard files, each of which holds one range of hashes."""

import hashlib
import resource
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from casemt.text.lines import line_writer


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
