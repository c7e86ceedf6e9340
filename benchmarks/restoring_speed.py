"""Lines per CPU second of the restorer, beside that of commit 41ae29d.

python benchmarks/restoring_speed.py RELEASED_CHECKOUT WORK_FOLDER [--dev]

Each is fitted on the same text and loaded in a process of its own. They take turns on blocks of
WMT22's English source, and see each line once, so our caches start empty. Memory is then watched
over a million words that never repeat.
"""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

from restoring_data import fitted, test_rows, training_rows

LANGS = ("en", "de")
BLOCK = 100
ROUNDS = 3


def released(folder):
    from casemt.casing.recaser import Recaser
    from casemt.casing.restore import Restorer

    folder = folder / "released"
    if not folder.exists():
        folder.mkdir(parents=True)
        Recaser.fit("en", (row[0] for row in training_rows(LANGS))).save(folder)
    return Restorer("en", Recaser.load("en", folder))


def serve(which, folder):
    """Answer each block of lines with the CPU seconds that it took and the peak memory in MB."""
    restore = (released(folder) if which == "released" else fitted(LANGS, folder)).restore
    restore("THE FIRST LINE BUILDS THE TABLES.")
    for request in sys.stdin:
        lines = json.loads(request)
        start = time.process_time()
        for line in lines:
            restore(line)
        seconds = time.process_time() - start
        print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3, flush=True)


def start(which, checkout, folder):
    command = [sys.executable, __file__, "--serve", which, folder]
    environment = {**os.environ, "PYTHONPATH": str(Path(checkout, "scripts"))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, text=True, **pipes)


def ask(server, lines):
    print(json.dumps(lines), file=server.stdin, flush=True)
    return tuple(map(float, server.stdout.readline().split()))


def main(checkout, folder, *flags):
    from generated import invented_word

    here = Path(__file__).parents[1]
    fitted(LANGS, Path(folder))
    ordinary = [source for source, _ in test_rows(LANGS, "--dev" in flags)]
    for name, lines in (("ALL CAPS", list(map(str.upper, ordinary))), ("ordinary", ordinary)):
        for _ in range(ROUNDS):
            with start("released", checkout, folder) as old, start("ours", here, folder) as new:
                blocks = [lines[at : at + BLOCK] for at in range(0, len(lines), BLOCK)]
                seconds = [(ask(old, block)[0], ask(new, block)[0]) for block in blocks]
            before, now = (len(lines) / sum(column) for column in zip(*seconds, strict=True))
            print(f"{name}: {now:,.0f} lines/s against {before:,.0f}, {now / before:.2f} times")
    if "--dev" not in flags:
        with start("ours", here, folder) as server:
            for first in range(0, 1_000_000, 100_000):
                words = [invented_word(rank + 1) for rank in range(first, first + 100_000)]
                lines = ["The " + " ".join(words[at : at + 20]) for at in range(0, len(words), 20)]
                _, peak = ask(server, lines + list(map(str.upper, lines[::5])))
                print(f"{first + len(words):,} distinct words: {peak:.0f} MB")


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        serve(sys.argv[2], Path(sys.argv[3]))
    else:
        main(*sys.argv[1:])
