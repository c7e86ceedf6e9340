"""How far a study is, read from its files alone."""

import os
from pathlib import Path

from casemt.errors import CasemtError
from casemt.experiment.plan import Evaluation, Plan, Run, set_folder
from casemt.marian import logs
from casemt.marian.options import identity
from casemt.marian.training import FINISHED, LOCK, TRAIN_LOG
from casemt.report.table import Cell, Table
from casemt.steps import collect
from casemt.steps.train import CURRENT
from casemt.text.files import read_json, try_lock


def _in_order(*paths: Path) -> bool:
    """Whether all exist, and each was made after the one before."""
    times = [path.stat().st_mtime for path in paths if path.exists()]
    return len(times) == len(paths) and times == sorted(times)


def is_trained(plan: Plan, run: Run) -> bool:
    """While a study runs, the files of an earlier config lie around until they are replaced."""
    folder = plan.root / run.folder
    prepared = plan.root / "prepared" / run.direction / str(run.system)
    data = [plan.root / "data" / plan.pair_name(run.direction) / "statistics.json"]
    data += [prepared / "method" / "method.json", prepared / "corpus" / "summary.json"]
    if not (_in_order(*data, folder / "training.json") and (folder / "model.npz").exists()):
        return False
    wanted = plan.training_options(run.direction, run.system) | {"seed": run.seed}
    return identity(read_json(folder / "training.json")["options"]) == identity(wanted)


def finished_measures(plan: Plan, evaluation: Evaluation) -> list[Path]:
    run, folder = evaluation.run.trained, plan.root / evaluation.folder
    test = plan.root / "sets" / run.direction / set_folder(evaluation.testset) / "set.json"
    record = plan.root / run.folder / "training.json"
    translated = folder / "translations" / "counts.json"
    is_scored = all(_in_order(made, translated, folder / "quality.json") for made in (test, record))
    if not (is_scored and is_trained(plan, run)):
        return []
    return [folder / name for name in plan.measures(evaluation) if _in_order(record, folder / name)]


def _is_running(folder: Path) -> bool:
    lock = try_lock(folder / LOCK)
    if lock is not None:
        os.close(lock)
    return lock is None


def _training(plan: Plan, run: Run) -> dict[str, str]:
    checkpoints = plan.root / run.folder / "checkpoints"
    if not (checkpoints / CURRENT).exists():
        return {"Model": "waiting"}
    folder = checkpoints / (checkpoints / CURRENT).read_text()
    if is_trained(plan, run):
        facts = {"Model": "done"}
    elif (folder / FINISHED).exists():  # but for other data or settings
        return {"Model": "waiting"}
    else:
        facts = {"Model": "training" if _is_running(folder) else "interrupted"}
    log = logs.read_log(folder / TRAIN_LOG)
    if points := logs.curve(log):
        facts["Update"] = f"{max(point.update for point in points):,}"
    if bests := [point for point in logs.validations(log) if point.is_best]:
        last = next(point for point in reversed(bests) if point.metric == bests[0].metric)
        facts["Best on dev"] = f"{last.value:.4g} {last.metric}"
    return facts


def status_table(plan: Plan) -> Table:
    table = Table("status", f"Status of {plan.config.name}", ("Direction", "System", "Seed"))
    for run in plan.runs():
        evaluations = [e for e in plan.evaluations() if e.run == run]
        scored = sum(bool(finished_measures(plan, e)) for e in evaluations)
        facts = {"Model": "", "Update": "", "Best on dev": ""} | _training(plan, run.trained)
        for column, text in (facts | {"Scored": f"{scored} of {len(evaluations)} sets"}).items():
            table.put((run.direction, str(run.system), str(run.seed)), ("", column), Cell(text))
    return table


def gather(plan: Plan, out: Path) -> None:
    """The result tables of a study in progress, from the runs that have been scored."""
    measures = {
        evaluation: finished_measures(plan, evaluation) for evaluation in plan.evaluations()
    }
    if not any(measures.values()):
        raise CasemtError("No system has been scored yet, so there are no tables to make.")
    if all((plan.root / "data" / pair / "overlap.json").exists() for pair in plan.config.pairs):
        collect.data(plan.root, list(plan.config.pairs), out)
    collect.write_results(plan, measures, out)
