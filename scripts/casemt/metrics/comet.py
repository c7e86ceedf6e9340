"""COMET through pymarian's evaluator."""

import subprocess
import sys
from pathlib import Path

from casemt.errors import CasemtError
from casemt.settings import Block


class Comet(Block):
    model: str = "wmt20-comet-da"
    """A name that pymarian-eval downloads, or a model file, which then needs `vocab`."""
    vocab: str | None = None


def comet_command(settings: Comet, files: list[Path], cpu_threads: int | None) -> list[str]:
    """`files` are the source, the translation and the reference. Without threads: on GPU 0."""
    source, hypothesis, reference = map(str, files)
    command = [sys.executable, "-m", "pymarian.eval", "--model", settings.model]
    command += ["--src", source, "--mt", hypothesis, "--ref", reference, "--average", "skip"]
    if settings.vocab:
        command += ["--vocab", settings.vocab, "--like", "comet"]
    return command + (["--cpu-threads", str(cpu_threads)] if cpu_threads else ["--devices", "0"])


def run_comet(command: list[str], lines: int) -> float:
    """The mean sentence score times 100, as papers print it."""
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if result.returncode:
        raise CasemtError(f"pymarian-eval failed:\n{result.stderr[-1500:]}")
    scores = list(map(float, result.stdout.split()))
    if len(scores) != lines:
        raise CasemtError(f"pymarian-eval gave {len(scores)} scores for {lines} lines.")
    return 100 * sum(scores) / lines
