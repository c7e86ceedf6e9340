"""The CPU time and the disk space that filtering and encoding a shard take.

    python benchmarks/preparing.py ENGLISH_FILE GERMAN_FILE FASTTEXT_MODEL

Each job runs once, in a new process, so that its caches are cold. Loading its models is timed too.
"""

import gc
import os
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path

from casemt.data.filtering.filters import FilterSettings
from casemt.data.sources.download import Downloader
from casemt.data.sources.source import Source
from casemt.io.streams import read_lines
from casemt.methods.method import Settings
from casemt.study.steps import filtering, prepare, sources

PIECES = 16_000
SUBWORD_SAMPLE = 10_000
SEGMENTERS = {
    "raw": "spm-unigram",
    "marker": "spm-unigram",
    "berard": "spm-bpe",
    "etchegoyhen": "spm-bpe",
}
TEXT = prepare.TrainingText("en-de", False, False, {"upper": 33, "lower": 33, "title": 33})
READ, LENGTHS, SHARD = Path("read"), Path("lengths"), Path("default filter")


def timed(function, *arguments):
    """Return a call's CPU seconds, with those of its child processes, and its peak gigabytes."""
    gc.set_threshold(100_000)  # as in a job
    start = sum(os.times()[:4])
    function(*arguments)
    return sum(os.times()[:4]) - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def apart(*call):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(timed, *call).result()


def report(out, pairs_in, seconds, gigabytes):
    """Print a job's row, and return how many pairs it wrote."""
    files = sorted(out.glob("*.gz"))
    written = sum(1 for _ in read_lines(files[0]))
    size = sum(file.stat().st_size for file in files) / written
    print(f"| {out} | {seconds / pairs_in * 1e6:.0f} | {size:.0f} | {gigabytes:.2f} |", flush=True)
    return written


def main(english, german, model):
    source = Source(files={"en": english, "de": german})
    apart(sources.read, source, "en-de", 1, Downloader(None), READ)
    apart(filtering.length_model, [READ], "en-de", LENGTHS)
    pairs = sum(1 for _ in read_lines(Path(english)))
    print(f"{pairs:,} pairs\n\n| Job | CPU µs a pair | Bytes a pair | Peak GB |\n|---|--:|--:|--:|")
    filters = {
        Path("2023 filter"): FilterSettings(language_model=model, language_chunks=True),
        SHARD: FilterSettings(),
    }
    kept = {}
    for out, settings in filters.items():
        arguments = ([READ], "en-de", 0, settings, LENGTHS, [], Downloader(None), out)
        kept[out] = report(out, pairs, *apart(filtering.filter, *arguments))
    for name, segmenter in SEGMENTERS.items():
        settings = Settings(name, "en", "de", PIECES, segmenter=segmenter)
        method, out = Path(f"fitted {name}"), Path(name)
        apart(prepare.fit, [SHARD], None, TEXT, settings, None, SUBWORD_SAMPLE, None, method)
        report(out, kept[SHARD], *apart(prepare.encode, SHARD, [], method, TEXT, out))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    paths = list(map(os.path.abspath, sys.argv[1:]))
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main(*paths)
