"""Filtering and encoding a shard, beside another checkout of casemt.

    python benchmarks/preparing.py CHECKOUT ENGLISH_FILE GERMAN_FILE FASTTEXT_MODEL [JOB ...]

Each job runs in a process of its own, both checkouts at once, so that they meet the same load. CPU
time includes loading models but no imports. The other checkout reads pairs and fits methods.
"""

import hashlib
import inspect
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from casemt.corpus import augment
from casemt.io.lines import read_lines
from casemt.steps import filtering, prepare, sources

REPEATS = 2  # of all jobs but the 2023 filter, which takes long enough to be steady
PIECES = 16_000
SUBWORD_SAMPLE = 10_000
SEGMENTERS = {
    "raw": "spm-unigram",
    "marker": "spm-unigram",
    "berard": "spm-bpe",
    "etchegoyhen": "spm-bpe",
}
FILTERS = ("default filter", "2023 filter without chunks", "2023 filter")
# The first release has a class for the rates.
RATES = getattr(augment, "Augmentation", dict)(upper=33, lower=33, title=33)
TEXT = prepare.Text("en-de", False, False, RATES)


def run_filter(name, model, out):
    chosen = {"language_model": model, "language_chunks": name == "2023 filter"}
    settings = filtering.FilterSettings(**({} if name == "default filter" else chosen))
    nowhere = sources.Downloader(None)
    filtering.filter_shard([Path("read")], "en-de", 0, settings, Path("lengths"), [], nowhere, out)


def set_up(english, german, *jobs):
    source = sources.Source(files={"en": english, "de": german})
    sources.read(source, "en-de", 1, sources.Downloader(None), Path("read"))
    filtering.length_model([Path("read")], "en-de", 1, Path("lengths"))
    run_filter("default filter", None, Path("shard"))
    for name in SEGMENTERS.keys() & set(jobs):
        settings = prepare.Settings(name, "en", "de", PIECES, segmenter=SEGMENTERS[name])
        prepare.fit([Path("shard")], TEXT, settings, None, SUBWORD_SAMPLE, None, Path(name))


def measure(job, model):
    out = Path(f"out-{os.getpid()}")
    start = sum(os.times()[:4])  # with child processes, since the filter calls `sort`
    if job in FILTERS:
        run_filter(job, model, out)
    else:
        arguments = {"shard": Path("shard"), "method": Path(job), "text": TEXT, "out": out}
        if "earlier" in inspect.signature(prepare.encode).parameters:
            arguments["earlier"] = []
        prepare.encode(**arguments)
    seconds = sum(os.times()[:4]) - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    digest, files = hashlib.sha256(), sorted(out.glob("*.gz"))
    for file in files:
        for line in read_lines(file):
            digest.update(f"{line}\n".encode())
    written = sum(1 for _ in read_lines(files[0]))
    given = json.loads(Path("read/summary.json").read_text())["shards"][0]
    pairs = given if job in FILTERS else written
    size = sum(file.stat().st_size for file in files)
    shutil.rmtree(out)
    return seconds / pairs * 1e6, peak, written, size / written, digest.hexdigest()


def call(checkout, folder, words):
    environment = {**os.environ, "PYTHONPATH": str(checkout / "scripts")}
    command = [sys.executable, os.path.abspath(__file__), *map(str, words)]
    return json.loads(subprocess.check_output(command, cwd=folder, env=environment))


def main(other, english, german, model, jobs, folder):
    call(other, folder, ["set_up", english, german, *jobs])
    checkouts = (Path(__file__).resolve().parents[1], other)
    print("Each cell is this checkout / the other.\n")
    print("| Job | CPU µs a pair | Ratio | Peak GB | Pairs out | Bytes a pair | Same text |")
    print("|---|--:|--:|--:|--:|--:|---|")
    for job in jobs:
        repeats = 1 if job.startswith("2023") else REPEATS
        measured = partial(call, folder=folder, words=["measure", job, model])
        with ThreadPoolExecutor() as pool:
            rounds = [list(pool.map(measured, checkouts)) for _ in range(repeats)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        cells = [
            f"{ours[n]:{form}} / {theirs[n]:{form}}"
            for n, form in enumerate((".0f", ".2f", ",", ".0f"))
        ]
        cells.insert(1, f"{ours[0] / theirs[0]:.2f}")
        is_same = "yes" if ours[-1] == theirs[-1] else "no"
        print(f"| {job} | {' | '.join(cells)} | {is_same} |", flush=True)


if __name__ == "__main__":
    parts = {"set_up": set_up, "measure": measure}
    if sys.argv[1:] and sys.argv[1] in parts:
        print(json.dumps(parts[sys.argv[1]](*sys.argv[2:])))
    elif len(sys.argv) < 5:
        sys.exit(__doc__)
    else:
        paths = [Path(name).resolve() for name in sys.argv[1:5]]
        with tempfile.TemporaryDirectory() as scratch:
            main(*paths, sys.argv[5:] or [*FILTERS, *SEGMENTERS], scratch)
