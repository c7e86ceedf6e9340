"""How far a study is, read from its files alone."""

import os
from pathlib import Path

from casemt.experiment.plan import Plan, Run
from casemt.marian import logs
from casemt.marian.training import FINISHED, LOCK, TRAIN_LOG
from casemt.report.table import Cell, Table
from casemt.steps.collect import finished_measures, is_trained
from casemt.steps.train import CURRENT
from casemt.text.files import try_lock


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
