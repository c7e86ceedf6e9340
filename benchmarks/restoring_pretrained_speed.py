"""The CPU time and memory of the pretrained restorer on ALL CAPS lines, beside a translator's.

python benchmarks/restoring_pretrained_speed.py -- python examples/huggingface.py

Each runs as a filter on one thread, on every tenth line of WMT22's English source. The time that
it takes for a single line, which is mostly loading, is shown apart.
"""

import os
import subprocess
import sys
import tempfile

from restoring_data import test_rows


def run(command, lines):
    """Return a command's CPU seconds, and its peak memory in GB."""
    environment = {**os.environ, "CASEMT_SRC": "en", "CASEMT_TGT": "de", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryFile() as text:
        text.write("".join(line + "\n" for line in lines).encode())
        text.seek(0)
        process = subprocess.Popen(command, stdin=text, stdout=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def lines_per_second(name, command, lines):
    run(command, lines[:1])  # which may convert the model
    (loading, _), (seconds, memory) = run(command, lines[:1]), run(command, lines)
    speed = (len(lines) - 1) / (seconds - loading)
    print(f"{name}: {speed:.1f} lines/s after {loading:.1f} s of loading, in {memory:.2f} GB")
    return speed


capitals = [source.upper() for source, _ in test_rows(("en", "de"), False)[::10]]
restore = [sys.executable, "-m", "casemt", "restore", "--langs", "en", "de"]
ours = lines_per_second("restorer", restore, capitals)
theirs = lines_per_second("translator", sys.argv[sys.argv.index("--") + 1 :], capitals)
print(f"The restorer is {ours / theirs:.1f} times as fast.")
