"""What the next run will do to each model, as far as that is known before any job runs."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, replace
from typing import Any

from casemt.data.corpus.shards import SUMMARY
from casemt.io.files import read_json
from casemt.io.layout import DEV
from casemt.marian import logs
from casemt.marian.history import DATA, PARENT, Stored
from casemt.marian.options import ENDING, identity
from casemt.marian.reuse import (
    FOUND,
    FROM_THE_START,
    NEW,
    STANDS_FOR,
    TRAINED_WITH,
    UNDECIDED,
    Fate,
    decide,
)
from casemt.marian.training import TRAIN_LOG
from casemt.study.plan import Plan, Run
from casemt.study.runtime.graph import Graph
from casemt.study.runtime.job import Job
from casemt.study.runtime.origins import Origins
from casemt.study.systems import Model

# A change to one of these may leave the encoded corpus as it is.
_MAY_BE_HARMLESS = {
    *("train", "dev", "exclude", "filter", "train_size", "subword_sample", "case_sample"),
    *("start", "code", "system", *ENDING),
}


class Forecast(Graph):
    """A study's jobs, and the fate of each of its models."""

    def __init__(self, plan: Plan, jobs: Iterable[Job]) -> None:
        super().__init__(plan, jobs)
        self.origins = Origins(plan, self.records)

    def _prepared(self, run: Run) -> dict[str, Any]:
        """Return the summary of a run's encoded corpus, if that is up to date."""
        summary = self.plan.layout.corpus(run.direction, run.system) / SUMMARY
        return read_json(summary) if summary.exists() and self.is_done(summary.parent) else {}

    def _given_its_data(self, run: Run, alike: Stored | None) -> Fate:
        """Decide as the training will: by its prepared data, or else by that of one `alike`."""
        plan, prepared = self.plan, self._prepared(run)
        wanted = identity(plan.models[run.direction, run.system].training | {"seed": run.seed})
        known = alike.origin.get(STANDS_FOR, alike.settings) if alike else {}
        wanted |= {name: known[name] for name in (DATA, PARENT) if name in known}
        wanted |= {DATA: prepared["digest"]} if prepared else {}
        folder, outdated = plan.layout.run(*astuple(run)), self.origins.outdated(run)
        fate = decide(wanted, folder, self.origins.stored(run), outdated, plan.config.retrain)
        if prepared or not (fate.source and self.origins.software_then(fate.source)):
            return fate
        # The upgrade may change its data. Then it stays only beside the test sets that it had.
        is_held_out = plan.holdouts(plan.pair_name(run.direction)).keys() - {DEV}
        has_its_sets = not is_held_out or fate.source.origin["held_out"]
        is_kept = fate.source.key in outdated and has_its_sets and not plan.config.retrain
        return fate if is_kept else Fate(UNDECIDED, why="after an upgrade")

    def _as_its_parent(self, run: Run, parent: Run) -> Fate | None:
        """Return a tuned model's fate, if its parent is not the one that it was tuned from."""
        fate, model = self.fate(parent), self.plan.layout.model(*astuple(parent))
        if fate.verdict not in (FOUND, UNDECIDED):
            return Fate(FROM_THE_START, why="changed: its parent")
        if fate.source != self.origins.stored(parent)[0] or not model.exists():
            return Fate(UNDECIDED, why="as its parent")
        digest = self.records.digests.of_file(model).removeprefix("sha256:")
        if all(each.settings.get(PARENT, digest) != digest for each in self._own(run)):
            return Fate(FROM_THE_START, why="changed: its parent")
        return None

    def _own(self, run: Run) -> list[Stored]:
        folder = self.plan.layout.run(*astuple(run))
        return [each for each in self.origins.stored(run) if each.run == folder]

    def fate(self, run: Run) -> Fate:
        model, stored = self.plan.models[run.direction, run.system], self.origins.stored(run)
        own = self._own(run)
        parent = replace(run, system=model.start.name) if isinstance(model.start, Model) else None
        if own and parent and (fate := self._as_its_parent(run, parent)):
            return fate
        is_renewed = own and self.plan.config.retrain and STANDS_FOR in own[0].origin
        if own and not is_renewed and self.is_done(self.plan.layout.model(*astuple(run))):
            return Fate(FOUND, own[0])
        changes = [(each, self.origins.changes(each, run)) for each in stored]
        # A training whose config differs only in Marian's options has had the same data.
        alike = (each for each, names in changes if set(names) <= {*model.training, *each.settings})
        if (first := next(alike, None)) or self._prepared(run):
            return self._with_names(self._given_its_data(run, first), changes[: len(own)])
        for each, names in changes:
            if set(names) <= _MAY_BE_HARMLESS and (each in own or names != ["system"]):
                return Fate(UNDECIDED, why=f"changed: {', '.join(names)}")
        return self._with_names(Fate(FROM_THE_START, why=NEW), changes[: len(own)])

    @staticmethod
    def _with_names(fate: Fate, changes: list[tuple[Stored, list[str]]]) -> Fate:
        """Give the config's keys as the reason, where they are known."""
        is_known = fate.verdict == FROM_THE_START and changes and changes[0][1]
        return replace(fate, why=f"changed: {', '.join(changes[0][1])}") if is_known else fate

    def training_pairs(self, run: Run) -> int:
        """Return how many pairs a run trains on, or 1 if that is not known."""
        return sum(self._prepared(run).get("lengths", {}).values()) or 1

    def passes_made(self, run: Run) -> float:
        """Return how often a run's training has gone over its data: infinitely, if it is found."""
        fate = self.fate(run)
        if fate.verdict == FOUND:
            return math.inf
        log = logs.read_log(fate.source.folder / TRAIN_LOG) if fate.source else ""
        return logs.passes(log, self.training_pairs(run)) if self._prepared(run) else 0

    def of_models(self) -> list[str]:
        """Return a paragraph for each fate, with the models that the targets need."""
        models = defaultdict(list)
        for run in self.plan.selected.trainings:
            if f"train/{run}" in self.jobs:
                fate = self.fate(run)
                origin = fate.source.origin if fate.source and fate.verdict == FOUND else {}
                older = f"trained with {origin.get(TRAINED_WITH)}; 'retrain: true' renews them"
                why = older if TRAINED_WITH in origin else fate.why
                models[f"{fate.verdict} ({why})" if why else fate.verdict].append(str(run))
        return [
            textwrap.fill(
                f"Models {fate}: {', '.join(names)}.",
                72,
                subsequent_indent="  ",
                break_on_hyphens=False,
            )
            for fate, names in models.items()
        ]
