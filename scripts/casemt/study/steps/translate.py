"""Running a system on a test set: its translations, and the time that they take."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from casemt.data.formats.rows import respace
from casemt.data.sets import Set
from casemt.data.sources.download import Downloader
from casemt.io.files import read_json, write_json
from casemt.io.streams import expect_lines, write_lines
from casemt.machine.devices import claim_gpus, describe_hardware
from casemt.marian.checkpoints import require_intact
from casemt.marian.process import Machine
from casemt.marian.scoring import Scorer, half_precision
from casemt.methods.method import Method
from casemt.restorer.restorer import Restorer
from casemt.text.languages import langs_of
from casemt.translators.engine import Answer, Engine
from casemt.translators.exported import Parts
from casemt.translators.outside import CommandEngine
from casemt.translators.restoring import RestoringEngine

_WARM_UP_LINES, _LINES_CHECKED = 5, 32


@dataclass(frozen=True)
class System:
    """A trained model with its method and decoder options, or else an external command."""

    direction: str
    method: Path | None
    model: Path | None
    search: Path | None
    """An imported model's own search options, which `decoder` may overrule."""
    decoder: dict[str, Any] | None
    command: list[str] | None
    timeout: float | None
    restorer: Path | None

    def check_half_precision(self, lines: Sequence[str], machine: Machine) -> None:
        """Compare decoding in half precision with scoring. It can overflow on some text alone."""
        if self.method and self.model and (precision := half_precision(self.decoder or {})):
            method = Method.load(self.method)
            vocabularies = [self.method / name for name in method.vocabularies]
            encoded = list(method.side("src").encode(islice(filter(None, lines), _LINES_CHECKED)))
            Scorer(self.model, vocabularies, machine, precision).require_sound_decoding(encoded)

    def load(self, machine: Machine) -> Engine:
        claim_gpus(machine.gpus)
        if self.method and self.model:
            require_intact(self.model)
            options = (read_json(self.search) if self.search else {}) | (self.decoder or {})
            return Parts(self.method, self.model, options, self.restorer).load(machine)
        engine = CommandEngine(self.command or [], langs_of(self.direction), self.timeout)
        return RestoringEngine(Restorer.load(self.restorer), engine) if self.restorer else engine


def translate(translator: System, testset: Path, variant: str, machine: Machine, out: Path) -> None:
    """Translate one variant. What only the engine can count goes beside the text, as JSON."""
    test, engine = Set(testset), translator.load(machine)
    translator.check_half_precision(source := test.source(variant), machine)
    translations = list(engine.stream(source))
    expect_lines(f"The translation of {test.file(variant, 0)}", len(translations), test.lines)
    counts = {}
    if lengths := [each.tokens for each in translations if each.tokens is not None]:
        counts["target_length"] = statistics.fmean(lengths)
    if translator.restorer:
        counts["restored_percent"] = 100 * statistics.fmean(t.was_restored for t in translations)
    texts = (each.text for each in translations)
    write_lines(out, map(respace, texts) if translator.command else texts)
    write_json(out.with_suffix(".json"), counts)


def supply(file: str, testset: Path, downloader: Downloader, out: Path) -> None:
    """Take over translations that were made elsewhere."""
    # Imported here, so that an edit to a reader translates nothing anew.
    from casemt.study.steps.sets import align

    align(file, testset, downloader, out)


def _cpu_seconds() -> float:
    """Return the CPU time that this process and its running children have used."""
    import psutil

    children = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def _seconds(answer: Answer, lines: Sequence[str]) -> float:
    start = time.perf_counter()
    answer(lines)
    return time.perf_counter() - start


def _summary(runs: list[float], cpu_runs: list[float], lines: int) -> dict[str, float]:
    summary = {"decode_seconds": max(0.0, statistics.fmean(runs)), "timed_lines": lines}
    if len(runs) > 1:
        summary["decode_seconds_sd"] = statistics.stdev(runs)
    if cpu_runs:
        waited = statistics.fmean(runs) - statistics.fmean(cpu_runs)
        summary["decode_seconds_waited"] = max(0.0, waited)
    return summary


def time_decoding(
    translator: System,
    testset: Path,
    variants: list[str],
    lines: int | None,
    repeats: int,
    marian_bin: str | None,
    gpus: int,
    out: Path,
) -> None:
    """Time each variant from text to text, after a warm-up in the same process, on one thread.

    A command starts anew for each run, so the time that it takes for one word is subtracted.
    A model on the CPU never idles, so time that it did not spend computing went to other work.
    """
    engine = translator.load(Machine(marian_bin, 1, gpus))
    sources = {variant: Set(testset).source(variant)[:lines] for variant in variants}
    first = sources[variants[0]]
    seconds: dict[str, list[float]] = {variant: [] for variant in variants}
    cpu_seconds: dict[str, list[float]] = {variant: [] for variant in variants}
    with engine.loaded(len(first)) as answer:
        answer([line for source in sources.values() for line in source[:_WARM_UP_LINES]])
        if gpus:  # a GPU sets up each size of batch when it first meets it
            answer(first)
        for _ in range(repeats):
            start_up = 0.0 if engine.stays_loaded else _seconds(answer, [first[0].split(" ")[0]])
            for variant, source in sources.items():
                cpu_before = _cpu_seconds()
                seconds[variant].append(_seconds(answer, source) - start_up)
                if engine.stays_loaded and not gpus:
                    cpu_seconds[variant].append(_cpu_seconds() - cpu_before)
    values = {v: _summary(seconds[v], cpu_seconds[v], len(first)) for v in variants}
    hardware = describe_hardware(gpus) + ("" if gpus else ", one thread")
    write_json(out, {"values": values, "hardware": hardware if engine.stays_loaded else None})
