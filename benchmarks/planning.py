"""CPU seconds to plan a study (a dry run), by its number of corpora.

python benchmarks/planning.py [COUNT...]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml


def seconds_to_plan(count):
    with tempfile.TemporaryDirectory() as folder:
        train = [{"tsv": f"{number}.tsv", "columns": ["en", "de"]} for number in range(count)]
        for source in train:
            Path(folder, source["tsv"]).write_text("Yes.\tJa.\n")
        pair = {"train": train, "dev": {"synthetic": "dev"}, "test": {"t": {"synthetic": "test"}}}
        Path(folder, "c.yaml").write_text(yaml.safe_dump({"name": "c", "pairs": {"en-de": pair}}))
        before = os.times()
        command = [sys.executable, "-m", "casemt", "run", "c.yaml", "--dry-run"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (110, 550, 1100)):
        print(f"{count} corpora: {seconds_to_plan(count):.1f} s")
