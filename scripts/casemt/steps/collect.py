"""Gathering the jobs' results into the study's result tables."""

import heapq
import logging
import platform
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from itertools import permutations
from pathlib import Path
from typing import Any

from casemt.experiment.config import Config, Recipe
from casemt.experiment.plan import DEV, Evaluation, Plan, Run, langs_of, set_folder, set_name
from casemt.experiment.sets import Set
from casemt.filtering.filters import RULES
from casemt.metrics.case_accuracy import miscased_words
from casemt.text.files import read_json, write_json
from casemt.text.tsv import write_tsv

logger = logging.getLogger(__name__)

Row = dict[str, Any]

SCORE_COLUMNS = ("direction", "system", "seed", "testset", "variant", "metric", "value")
_TOOLS = (
    "casemt",
    "snakemake",
    "sacrebleu",
    "sentencepiece",
    "subword-nmt",
    "sacremoses",
    "mtdata",
)
_SENTENCES_PER_VARIANT = 50


def data(root: Path, pairs: list[str], out: Path) -> None:
    corpora = [
        {"pair": pair, **corpus, **corpus["dropped"]}
        for pair in pairs
        for corpus in read_json(root / "data" / pair / "statistics.json")["corpora"]
    ]
    samples = [
        {**corpus, "rule": rule, "first": first, "second": second}
        for corpus in corpora
        for rule, rows in corpus["samples"].items()
        for first, second in rows
    ]
    sets = [
        {"pair": pair, **row, "role": DEV if row["folder"] == DEV else "test"}
        | {"set": set_name(row["folder"])}
        for pair in pairs
        for row in read_json(root / "data" / pair / "overlap.json")
    ]
    write_tsv(out / "filter.tsv", ("pair", "corpus", "read", *RULES, "kept"), corpora)
    write_tsv(out / "filter-samples.tsv", ("pair", "corpus", "rule", "first", "second"), samples)
    columns = ("pair", "direction", "role", "set", "lines", "in_training")
    write_tsv(out / "overlap.tsv", columns, sets)
    kept, read = (sum(corpus[key] for corpus in corpora) for key in ("kept", "read"))
    logger.info(
        "Kept %s of %s training pairs: see %s.", f"{kept:,}", f"{read:,}", out / "filter.tsv"
    )


def _about(run: Run) -> Row:
    return {"direction": run.direction, "system": str(run.system), "seed": run.seed}


def score_rows(about: Row, measure: Path) -> Iterator[Row]:
    testset = set_name(measure.parent.name)
    for variant, values in read_json(measure)["values"].items():
        for metric, value in values.items():
            row = {"testset": testset, "variant": variant, "metric": metric}
            yield about | row | {"value": round(value, 6)}


def _by_test_set(evaluations: list[Evaluation]) -> dict[tuple[str, str], list[Evaluation]]:
    groups = defaultdict(list)
    for evaluation in evaluations:
        groups[evaluation.run.direction, evaluation.testset].append(evaluation)
    return groups


def _significance(root: Path, evaluations: list[Evaluation]) -> Iterator[Row]:
    """Every system against every other, so that the baseline is a matter of display alone."""
    import numpy as np

    from casemt.metrics.quality import Score
    from casemt.metrics.significance import compare, interval

    for (direction, testset), group in _by_test_set(evaluations).items():
        scores: dict[str, dict[str, list[Score]]] = defaultdict(lambda: defaultdict(list))
        for evaluation in group:
            values = read_json(root / evaluation.folder / "quality.json")["values"]
            with np.load(root / evaluation.folder / "bootstrap.npz") as resampled:
                for key in resampled:
                    variant, metric = key.split(" ")
                    score = Score(values[variant][metric], "", resampled[key])
                    scores[key][str(evaluation.run.system)].append(score)
        for key, systems in scores.items():
            variant, metric = key.split(" ")
            where = {
                "direction": direction,
                "testset": testset,
                "variant": variant,
                "metric": metric,
            }
            for system, other in [*zip(systems, systems, strict=True), *permutations(systems, 2)]:
                result = compare(systems[system], systems[other])
                yield where | {
                    "system": system,
                    "interval": round(interval(systems[system]), 6),
                    "against": other,
                    "difference": round(result.difference, 6),
                    "p_value": round(result.p_value, 6),
                    "significant": int(result.is_significant),
                }


def _sentences(plan: Plan, evaluations: list[Evaluation]) -> Iterator[Row]:
    """The lines with the most case errors, as the first seed of each system translated them."""
    for (direction, testset), group in _by_test_set(evaluations).items():
        test = Set(plan.root / "sets" / direction / set_folder(testset))
        folders = {
            str(e.run.system): plan.root / e.folder / "translations" for e in reversed(group)
        }
        for variant in plan.variants(direction):
            source, reference = test.source(variant), test.references(variant)[0]
            files = {system: folder / f"{variant}.txt" for system, folder in folders.items()}
            outputs = {system: test.read(file) for system, file in files.items() if file.exists()}
            wrong = [
                {
                    s: miscased_words(o[line], reference[line], langs_of(direction)[1])
                    for s, o in outputs.items()
                }
                for line in range(test.lines)
            ]
            errors = [sum(map(len, words.values())) for words in wrong]
            for line in heapq.nlargest(
                _SENTENCES_PER_VARIANT, range(test.lines), errors.__getitem__
            ):
                for system, output in outputs.items():
                    yield {
                        "direction": direction,
                        "testset": testset,
                        "variant": variant,
                        "line": line + 1,
                        "system": system,
                        "source": source[line],
                        "reference": reference[line],
                        "translation": output[line],
                        "miscased": " ".join(wrong[line][system]),
                    }


def _write_training_tables(plan: Plan, out: Path) -> None:
    paths = {run: plan.root / run.folder / "training.json" for run in plan.trainings()}
    records = [_about(run) | read_json(path) for run, path in paths.items() if path.exists()]
    for record in records:
        record["updates"] = max(point["update"] for point in record["curve"])
    keys = ("direction", "system", "seed")
    write_tsv(out / "training.tsv", (*keys, "pairs", "too_long", "updates"), records)
    points = (record | point for record in records for point in record["curve"])
    write_tsv(out / "curves.tsv", (*keys, "update", "epoch", "metric", "value"), points)
    examples = {(r["direction"], r["system"]): r | r["example"] for r in records if r["example"]}
    columns = ("direction", "system", "text", "case_scheme", "pieces")
    write_tsv(out / "examples.tsv", columns, examples.values())


def _description(plan: Plan, measures: dict[Evaluation, list[Path]]) -> Row:
    signatures: dict[str, str] = {}
    hardware: set[str] = set()
    for evaluation, paths in measures.items():
        for measure in map(read_json, paths):
            where = f"{evaluation.run.direction} {evaluation.testset}"
            signatures |= {f"{where} {m}": s for m, s in measure.get("signatures", {}).items()}
            hardware |= {measure.get("hardware")} - {None}
    records = [plan.root / "downloads" / langs / f"{key}.json" for langs, key in plan.sources()]
    records += [plan.root / "downloads/language-model.json"] * bool(
        plan.config.filter.language_model
    )
    checksums = {k: v for path in records if path.exists() for k, v in read_json(path).items()}
    checks = [plan.root / "checks" / f"{key}.json" for key in plan.setups()]
    statistics = [read_json(plan.root / "data" / p / "statistics.json") for p in plan.config.pairs]
    return {
        "name": plan.config.name,
        "baseline": plan.baseline,
        "published": plan.config.published,
        "systems": {d: list(map(str, plan.systems(d))) for d in plan.directions},
        "synthetic": [direction for direction in plan.directions if plan.is_synthetic(direction)],
        "notes": [*plan.left_out(), *(w for pair in statistics for w in pair["warnings"])],
        "missing": [_about(e.run) | {"testset": e.testset} for e, p in measures.items() if not p],
        "hardware": sorted(hardware),
        "versions": {
            **{tool: version(tool) for tool in _TOOLS},
            **{k: v for path in checks if path.exists() for k, v in read_json(path).items()},
            "python": platform.python_version(),
        },
        "signatures": signatures,
        "checksums": checksums,
        **plan.portable(),
    }


def write_results(plan: Plan, measures: dict[Evaluation, list[Path]], out: Path) -> None:
    scored = [evaluation for evaluation, paths in measures.items() if paths]
    rows = (row for e in scored for path in measures[e] for row in score_rows(_about(e.run), path))
    write_tsv(out / "scores.tsv", SCORE_COLUMNS, rows)
    keys = ("direction", "testset", "variant")
    columns = ("metric", "system", "interval", "against", "difference", "p_value", "significant")
    write_tsv(out / "significance.tsv", (*keys, *columns), _significance(plan.root, scored))
    texts = ("line", "system", "source", "reference", "translation", "miscased")
    write_tsv(out / "sentences.tsv", (*keys, *texts), _sentences(plan, scored))
    _write_training_tables(plan, out)
    write_json(out / "study.json", {"format": 1, **_description(plan, measures)})


def results(plan: dict[str, Any], out: Path) -> None:
    study = Plan(Config(**plan["config"]), Recipe(**plan["recipe"]))
    measures = {
        evaluation: [study.root / evaluation.folder / name for name in study.measures(evaluation)]
        for evaluation in study.evaluations()
    }
    write_results(study, measures, out.parent)
