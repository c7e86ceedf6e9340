"""Translating test sets, and measuring quality and time, by variant and metric."""

import statistics
from pathlib import Path
from typing import Any

import numpy as np

from casemt.experiment.config import Timing
from casemt.experiment.sets import Set
from casemt.experiment.translator import Parts, Translator
from casemt.machine.devices import claim_gpus, describe_hardware
from casemt.marian.process import Machine
from casemt.metrics.case_accuracy import case_accuracy
from casemt.metrics.comet import Comet, comet_command, run_comet
from casemt.text.files import atomic, atomic_folder, json_digest, read_json, write_json
from casemt.text.lines import expect_lines, write_lines

_WARM_UP_LINES = 5


def translate(
    method: Path,
    model: Path,
    restorer: Path | None,
    decoder: dict[str, Any],
    testset: Path,
    variants: list[str],
    marian_bin: str | None,
    threads: int,
    gpus: int,
    out: Path,
) -> None:
    claim_gpus(gpus)
    parts, test = Parts(method, model, decoder, restorer), Set(testset)
    translator = Translator(parts, Machine(marian_bin, threads, gpus))
    counts = {}
    with atomic_folder(out) as folder:
        for variant in variants:
            translations = list(translator.translate(test.source(variant)))
            expect_lines(
                f"The translation of {test.file(variant, 0)}", len(translations), test.lines
            )
            write_lines(folder / f"{variant}.txt", (each.text for each in translations))
            counts[variant] = {"target_length": statistics.fmean(t.tokens for t in translations)}
            if restorer:
                share = statistics.fmean(t.was_restored for t in translations)
                counts[variant]["restored_percent"] = 100 * share
        write_json(folder / "counts.json", counts)


def score(translations: Path, testset: Path, with_case: bool, out: Path, resampled: Path) -> None:
    from casemt.metrics.quality import BOOTSTRAPPED, Scorer
    from casemt.metrics.significance import interval

    test = Set(testset)
    lang = test.langs[1]
    values, samples, signatures = read_json(translations / "counts.json"), {}, {}
    scorers: dict[str, Scorer] = {}
    for variant, measured in values.items():
        hypotheses, references = (
            test.read(translations / f"{variant}.txt"),
            test.references(variant),
        )
        key = json_digest(references)
        scorers[key] = scorers.get(key) or Scorer(references, lang)
        for metric, result in scorers[key].score(hypotheses, bootstrap=True).items():
            measured[metric], signatures[metric] = result.value, result.signature
            if metric in BOOTSTRAPPED:
                measured[f"{metric}_ci"] = interval([result])
                samples[f"{variant} {metric}"] = result.resampled
        if with_case:
            for kind, figures in case_accuracy(hypotheses, references[0], lang).items():
                measured |= {f"case.{kind}.{k}": v for k, v in figures.items() if v is not None}
    with atomic(resampled) as scratch, scratch.open("wb") as stream:
        np.savez(stream, allow_pickle=False, **samples)
    write_json(out, {"values": values, "signatures": signatures})


def time_decoding(
    method: Path,
    model: Path,
    restorer: Path | None,
    decoder: dict[str, Any],
    testset: Path,
    variants: list[str],
    timing: Timing,
    marian_bin: str | None,
    gpus: int,
    out: Path,
) -> None:
    """The rule reserves every core, or a GPU, but decodes with one thread on any machine."""
    claim_gpus(gpus)
    translator = Translator(Parts(method, model, decoder, restorer), Machine(marian_bin, 1, gpus))
    sources = {variant: Set(testset).source(variant)[: timing.lines] for variant in variants}
    list(
        translator.translate(line for lines in sources.values() for line in lines[:_WARM_UP_LINES])
    )
    seconds: dict[str, list[float]] = {variant: [] for variant in variants}
    for _ in range(timing.repeats):
        for variant, lines in sources.items():
            list(translator.translate(lines))
            seconds[variant].append(translator.seconds)
    values = {}
    for variant, runs in seconds.items():
        values[variant] = {"decode_seconds": statistics.fmean(runs)}
        values[variant]["timed_lines"] = len(sources[variant])
        if len(runs) > 1:
            values[variant]["decode_seconds_sd"] = statistics.stdev(runs)
    hardware = describe_hardware(gpus) + ("" if gpus else ", one thread")
    write_json(out, {"values": values, "hardware": hardware})


def comet(
    translations: Path, testset: Path, settings: Comet, threads: int, gpus: int, out: Path
) -> None:
    claim_gpus(gpus)
    test = Set(testset)
    files = [test.file("original", 0), translations / "original.txt", test.file("original", 1)]
    value = run_comet(comet_command(settings, files, None if gpus else threads), test.lines)
    write_json(
        out, {"values": {"original": {"comet": value}}, "signatures": {"comet": settings.model}}
    )
