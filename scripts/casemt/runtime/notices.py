"""What a person should hear about a study, before a run or after it."""

import textwrap
from collections import defaultdict
from dataclasses import astuple

from casemt.marian import history
from casemt.marian.options import identity
from casemt.runtime.jobs import Jobs
from casemt.runtime.records import Records
from casemt.study.plan import Plan, Run
from casemt.study.system_checks import pre_norm_models

_MOST_FAILURES_SHOWN = 10


def retraining(jobs: Jobs, records: Records) -> list[str]:
    """What is known beforehand of the models that the next run will train anew."""
    return [
        *pre_norm_models(jobs.plan),
        *_for_other_options(jobs.plan),
        *_for_other_sets(jobs, records),
    ]


def _for_other_options(plan: Plan) -> list[str]:
    """Which models have other options than their last training, and none with these."""
    changed = defaultdict(list)
    for run in plan.trainings:
        checkpoints = plan.layout.checkpoints(*astuple(run))
        options = identity(plan.models[run.direction, run.system].training)
        if names := history.changed_options(checkpoints, options):
            changed[", ".join(names)].append(_label(run))
    return [
        f"Marian's options have changed ({names}), so this will retrain {', '.join(models)}. "
        "Their old models are kept."
        for names, models in changed.items()
    ]


def _label(run: Run) -> str:
    return f"{run.direction}/{run.system}/seed-{run.seed}"


def _for_other_sets(jobs: Jobs, records: Records) -> list[str]:
    """Which finished models lose training pairs, or regain some, because of the sets."""
    plan, notes = jobs.plan, []
    for pair in plan.corpora:
        watched = {"excluded": jobs.filter(pair, 0)}
        watched |= {"sizes": jobs.hold_out(pair)} if plan.holdouts(pair) else {}
        was_filtered = "made_of" in records.of(watched["excluded"].name)
        has_changed = any(
            records.of(job.name).get("made_of", {}).get("settings", {}).get(key)
            != job.made_of["settings"][key]
            for key, job in watched.items()
        )
        models = [
            _label(run)
            for run in plan.trainings
            if plan.pair_name(run.direction) == pair
            and plan.layout.model(run.direction, run.system, run.seed).exists()
        ]
        if models and has_changed and (was_filtered or plan.holdouts(pair)):
            notes.append(
                f"The sets that are held out or excluded from {pair} have changed. If its training "
                f"data changes with them, as it does for a holdout, this will retrain "
                f"{', '.join(models)}. Their old models are kept."
            )
    return notes


def failures(jobs: Jobs, records: Records, since: float = 0) -> list[str]:
    """Each cause of failure under the present settings, with the first job that met it."""
    jobs.report()
    jobs.screen()
    by_cause = defaultdict(list)
    for name, job in jobs.by_name.items():
        if (cause := records.failure(job)) and records.of(name)["failed"] >= since:
            by_cause[cause].append(name)
    failed = [
        f"Failed: {name}{f' and {len(others)} more, alike' if others else ''}\n"
        f"{textwrap.indent(cause, '  ')}\n  Log: {jobs.at.log(name)}"
        for cause, (name, *others) in by_cause.items()
    ]
    more = len(failed) - _MOST_FAILURES_SHOWN
    return [*failed[:_MOST_FAILURES_SHOWN], *([f"And {more} more causes."] if more > 0 else [])]
