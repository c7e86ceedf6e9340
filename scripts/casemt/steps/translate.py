"""Running a system on a test set: its translations, and the time that they take."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casemt.engines.engine import Answer, Engine
from casemt.engines.exported import Parts
from casemt.engines.outside import CommandEngine
from casemt.engines.restoring import RestoringEngine
from casemt.formats.cleaning import respace
from casemt.io.files import write_json
from casemt.io.lines import expect_lines, write_lines
from casemt.machine.devices import claim_gpus, describe_hardware
from casemt.marian.checkpoints import require_intact
from casemt.marian.process import Machine
from casemt.restoring.restorer import Restorer
from casemt.study.sets import Set
from casemt.text.languages import langs_of

_WARM_UP_LINES = 5


@dataclass(frozen=True)
class Outside:
    """A command as a system."""

    command: list[str]
    direction: str
    restorer: Path | None


def _engine(system: Parts | Outside, machine: Machine, timeout: float | None) -> Engine:
    claim_gpus(machine.gpus)
    if isinstance(system, Parts):
        require_intact(system.model)
        return system.load(machine)
    engine = CommandEngine(system.command, langs_of(system.direction), timeout)
    return RestoringEngine(Restorer.load(system.restorer), engine) if system.restorer else engine


def translate(
    system: Parts | Outside,
    testset: Path,
    variants: tuple[str],
    marian_bin: str | None,
    threads: int,
    gpus: int,
    out: Path,
    timeout: float | None = None,
) -> None:
    """Translate one variant. What only the engine can count goes beside the text, as JSON."""
    test, (variant,) = Set(testset), variants
    engine = _engine(system, Machine(marian_bin, threads, gpus), timeout)
    translations = list(engine.stream(test.source(variant)))
    expect_lines(f"The translation of {test.file(variant, 0)}", len(translations), test.lines)
    counts = {}
    if lengths := [each.tokens for each in translations if each.tokens is not None]:
        counts["target_length"] = statistics.fmean(lengths)
    if system.restorer:
        counts["restored_percent"] = 100 * statistics.fmean(t.was_restored for t in translations)
    texts = (each.text for each in translations)
    write_lines(out, map(respace, texts) if isinstance(system, Outside) else texts)
    write_json(out.with_suffix(".json"), counts)


def _seconds(answer: Answer, lines: Sequence[str]) -> float:
    start = time.perf_counter()
    answer(lines)
    return time.perf_counter() - start


def _summary(runs: list[float], lines: int) -> dict[str, Any]:
    spread = {"decode_seconds_sd": statistics.stdev(runs)} if len(runs) > 1 else {}
    return {"decode_seconds": max(0.0, statistics.fmean(runs)), "timed_lines": lines, **spread}


def time_decoding(
    system: Parts | Outside,
    testset: Path,
    variants: list[str],
    lines: int | None,
    repeats: int,
    marian_bin: str | None,
    gpus: int,
    out: Path,
    timeout: float | None = None,
) -> None:
    """Time each variant from text to text, after a warm-up in the same process, on one thread.

    A command starts anew for each run, so the time that it takes for one word is subtracted.
    """
    engine = _engine(system, Machine(marian_bin, 1, gpus), timeout)
    sources = {variant: Set(testset).source(variant)[:lines] for variant in variants}
    first = sources[variants[0]]
    seconds: dict[str, list[float]] = {variant: [] for variant in variants}
    with engine.loaded(len(first)) as answer:
        answer([line for source in sources.values() for line in source[:_WARM_UP_LINES]])
        if gpus:  # a GPU sets up each size of batch when it first meets it
            answer(first)
        for _ in range(repeats):
            start_up = 0.0 if engine.stays_loaded else _seconds(answer, [first[0].split(" ")[0]])
            for variant, source in sources.items():
                seconds[variant].append(_seconds(answer, source) - start_up)
    values = {variant: _summary(runs, len(first)) for variant, runs in seconds.items()}
    hardware = describe_hardware(gpus) + ("" if gpus else ", one thread")
    write_json(out, {"values": values, "hardware": hardware if engine.stays_loaded else None})
