"""Reading, length and language filtering, and de-duplication, beside OpusFilter.

    python benchmarks/filtering.py ENGLISH_FILE GERMAN_FILE

Both get the same rules (1 to 200 words, cld2) and write gzip. Imports are not timed.
"""

import gc
import logging
import os
import sys
import tempfile
from pathlib import Path

from casemt.data.corpus.shards import PAIRS
from casemt.data.filtering.filters import FilterSettings
from casemt.data.sources.download import Downloader
from casemt.data.sources.source import Source
from casemt.io.streams import read_lines
from casemt.study.steps import filtering, sources
from opusfilter.opusfilter import OpusFilter

REPEATS = 3


def casemt(files, folder):
    source, downloader = (
        Source(files=dict(zip(("en", "de"), files, strict=True))),
        Downloader(folder),
    )
    sources.read(source, "en-de", 1, downloader, folder / "read")
    settings = FilterSettings(unit="words", copies=False)
    read, out = [folder / "read"], folder / "out"
    filtering.filter(read, "en-de", 0, settings, None, [], downloader, out)
    return out / PAIRS


def opusfilter(files, folder):
    distinct, kept = ["distinct.en.gz", "distinct.de.gz"], ["kept.en.gz", "kept.de.gz"]
    filters = [
        {"LengthFilter": {"unit": "word", "min_length": 1, "max_length": 200}},
        {"Cld2Filter": {"languages": ["en", "de"]}},
    ]
    steps = [
        {"type": "remove_duplicates", "parameters": {"inputs": files, "outputs": distinct}},
        {"type": "filter", "parameters": {"inputs": distinct, "outputs": kept, "filters": filters}},
    ]
    OpusFilter({"common": {"output_directory": str(folder)}, "steps": steps}).execute_steps()
    return folder / kept[0]


def measure(tool, files):
    with tempfile.TemporaryDirectory() as folder:
        start = sum(os.times()[:4])  # with child processes, since casemt calls `sort`
        output = tool(files, Path(folder))
        return sum(os.times()[:4]) - start, sum(1 for _ in read_lines(output))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    logging.disable()
    gc.set_threshold(100_000)  # as in a job
    paths = list(map(os.path.abspath, sys.argv[1:]))
    pairs = sum(1 for _ in read_lines(Path(paths[0])))
    rounds = [[measure(tool, paths) for tool in (casemt, opusfilter)] for _ in range(REPEATS)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    for name, (seconds, kept) in (("casemt", ours), ("OpusFilter", theirs)):
        print(f"{name}: {pairs / seconds:,.0f} pairs per CPU second, {kept:,} of {pairs:,} kept")
    print(f"Ratio: {theirs[0] / ours[0]:.2f}")
