"""Reading corpora, beside another checkout of casemt.

    python benchmarks/reading.py OTHER_CHECKOUT ENGLISH_FILE GERMAN_FILE [PAIRS]

The lines are repeated, with a number each, to 300,000 pairs. Times are CPU seconds of the reading
process alone, so with workers they are the part that only one core can do. Imports are not timed.
"""

import gzip
import hashlib
import inspect
import json
import os
import subprocess
import sys
import tempfile
import time
from html import escape
from itertools import cycle, islice
from pathlib import Path

REPEATS = 3
SHARDS = 16
TSV = {"tsv": "pairs.tsv", "columns": ["en", "de"]}
GZIPPED = TSV | {"tsv": "pairs.tsv.gz"}
TASKS = {  # a source, and how many processes shard it
    "plain text to pairs": ({"files": {"en": "pairs.en", "de": "pairs.de"}}, None),
    "TSV to pairs": (TSV, None),
    "TMX to pairs": ({"tmx": "pairs.tmx"}, None),
    "gzipped TSV to shards, one process": (GZIPPED, 1),
    "gzipped TSV to shards, beside workers": (GZIPPED, 2),
}


def write_corpora(folder, files, count):
    sides = (Path(file).read_text().replace("\t", " ").split("\n")[:-1] for file in files)
    lines = islice(cycle(zip(*sides, strict=True)), count)
    pairs = [(f"{n} {english}", f"{n} {german}") for n, (english, german) in enumerate(lines)]
    for lang, side in zip(("en", "de"), zip(*pairs, strict=True), strict=True):
        (folder / f"pairs.{lang}").write_text("\n".join(side) + "\n")
    table = "".join(f"{english}\t{german}\n" for english, german in pairs).encode()
    (folder / "pairs.tsv").write_bytes(table)
    (folder / "pairs.tsv.gz").write_bytes(gzip.compress(table, 6))
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>\n'
    units = "".join(unit.format(*(escape(text, quote=False) for text in pair)) for pair in pairs)
    (folder / "pairs.tmx").write_text(f"<tmx><body>\n{units}</body></tmx>\n")


def measure(task):
    """Runs in a process of its own, with either checkout's casemt. Returns seconds and a digest."""
    from casemt.steps.sources import Corpus, Downloader, Source, read

    settings, threads = TASKS[task]
    source, downloader, digest = Source(**settings), Downloader(Path()), hashlib.sha256()
    start = time.process_time()
    if threads is None:
        for row in Corpus(source, ("en", "de"), downloader).training_rows():
            digest.update("\t".join(row).encode())
        return time.process_time() - start, digest.hexdigest()
    extra = {"threads": threads} if "threads" in inspect.signature(read).parameters else {}
    read(
        source=source, pair="en-de", shards=SHARDS, downloader=downloader, out=Path("out"), **extra
    )
    seconds = time.process_time() - start
    for shard in range(SHARDS):
        digest.update(gzip.decompress(Path(f"out/{shard}.tsv.gz").read_bytes()))
    return seconds, digest.hexdigest()


def run(checkout, task, folder):
    environment = os.environ | {"PYTHONPATH": str(Path(checkout, "scripts").resolve())}
    command = [sys.executable, Path(__file__).resolve(), "--measure", task]
    return json.loads(subprocess.check_output(command, cwd=folder, env=environment))


def main(other, english, german, count="300000"):
    checkouts = (Path(__file__).parents[1], other)
    with tempfile.TemporaryDirectory() as folder:
        write_corpora(Path(folder), (english, german), int(count))
        for task in TASKS:
            rounds = [[run(each, task, folder) for each in checkouts] for _ in range(REPEATS)]
            (ours, digest), (theirs, their_digest) = map(min, zip(*rounds, strict=True))
            same = "the same pairs" if digest == their_digest else "DIFFERENT PAIRS"
            print(f"{task}: {ours:.2f} s against {theirs:.2f} s, {ours / theirs:.2f}; {same}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        print(json.dumps(measure(sys.argv[2])))
    elif len(sys.argv) in (4, 5):
        main(*sys.argv[1:])
    else:
        sys.exit(__doc__)
