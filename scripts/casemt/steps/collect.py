"""Gathering the jobs' results into the study's result tables, and exporting its systems."""

import heapq
import platform
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from itertools import permutations
from pathlib import Path
from typing import Any

from casemt.corpus.filters import RULES
from casemt.errors import CasemtError
from casemt.experiment.config import Config, Recipe
from casemt.experiment.plan import DEV, Evaluation, Plan, Run, langs_of, set_folder, set_name
from casemt.experiment.translator import Parts
from casemt.marian.options import identity
from casemt.metrics.case_accuracy import miscased_words
from casemt.steps.sets import Set
from casemt.text.files import atomic_folder, read_json, write_manifest
from casemt.text.tsv import write_tsv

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


def data(pairs: list[str], out: Path) -> None:
    _write_data_tables(out.parent, pairs, out.parent)


def _write_data_tables(root: Path, pairs: list[str], out: Path) -> None:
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


def _about(run: Run) -> Row:
    return {"direction": run.direction, "system": str(run.system), "seed": run.seed}


def _score_rows(about: Row, measure: Path) -> Iterator[Row]:
    testset = set_name(measure.parent.name)
    for variant, values in read_json(measure)["values"].items():
        for metric, value in values.items():
            row = {"testset": testset, "variant": variant, "metric": metric}
            yield about | row | {"value": round(value, 6)}


def _in_order(*paths: Path) -> bool:
    """Whether all exist, and each was made after the one before."""
    times = [path.stat().st_mtime for path in paths if path.exists()]
    return len(times) == len(paths) and times == sorted(times)


def is_trained(plan: Plan, run: Run) -> bool:
    """While a study runs, the files of an earlier config lie around until they are replaced."""
    folder, prepared = (
        plan.root / run.folder,
        plan.root / "prepared" / run.direction / str(run.system),
    )
    data = [plan.root / "data" / plan.pair_name(run.direction) / "statistics.json"]
    data += [prepared / "method" / "method.json", prepared / "corpus" / "summary.json"]
    if not (_in_order(*data, folder / "training.json") and (folder / "model.npz").exists()):
        return False
    wanted = plan.training_options(run.direction, run.system) | {"seed": run.seed}
    return identity(read_json(folder / "training.json")["options"]) == identity(wanted)


def finished_measures(plan: Plan, evaluation: Evaluation) -> list[Path]:
    run, folder = evaluation.run.trained, plan.root / evaluation.folder
    test = plan.root / "sets" / run.direction / set_folder(evaluation.testset) / "set.json"
    record, translated = (
        plan.root / run.folder / "training.json",
        folder / "translations/counts.json",
    )
    is_scored = all(_in_order(made, translated, folder / "quality.json") for made in (test, record))
    if not (is_scored and is_trained(plan, run)):
        return []
    return [folder / name for name in plan.measures(evaluation) if _in_order(record, folder / name)]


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


def _write_results(plan: Plan, measures: dict[Evaluation, list[Path]], out: Path) -> None:
    scored = [evaluation for evaluation, paths in measures.items() if paths]
    rows = (row for e in scored for path in measures[e] for row in _score_rows(_about(e.run), path))
    write_tsv(out / "scores.tsv", SCORE_COLUMNS, rows)
    keys = ("direction", "testset", "variant")
    columns = ("metric", "system", "interval", "against", "difference", "p_value", "significant")
    write_tsv(out / "significance.tsv", (*keys, *columns), _significance(plan.root, scored))
    texts = ("line", "system", "source", "reference", "translation", "miscased")
    write_tsv(out / "sentences.tsv", (*keys, *texts), _sentences(plan, scored))
    _write_training_tables(plan, out)
    write_manifest(out / "study.json", _description(plan, measures))


def results(plan: dict[str, Any], out: Path) -> None:
    study = Plan(Config(**plan["config"]), Recipe(**plan["recipe"]))
    measures = {
        evaluation: [study.root / evaluation.folder / name for name in study.measures(evaluation)]
        for evaluation in study.evaluations()
    }
    _write_results(study, measures, out.parent)


def gather(plan: Plan, out: Path) -> None:
    """The result tables of a study in progress, from the runs that have been scored."""
    measures = {
        evaluation: finished_measures(plan, evaluation) for evaluation in plan.evaluations()
    }
    if not any(measures.values()):
        raise CasemtError("No system has been scored yet, so there are no tables to make.")
    if all((plan.root / "data" / pair / "overlap.json").exists() for pair in plan.config.pairs):
        _write_data_tables(plan.root, list(plan.config.pairs), out)
    _write_results(plan, measures, out)


def export(
    method: Path,
    model: Path,
    restorer: Path | None,
    decoder: dict[str, Any],
    measures: list[Path],
    description: dict[str, Any],
    out: Path,
) -> None:
    with atomic_folder(out) as folder:
        Parts(method, model, decoder, restorer).export(folder, description)
        rows = (row for path in measures for row in _score_rows(description, path))
        write_tsv(folder / "scores.tsv", SCORE_COLUMNS, rows)
