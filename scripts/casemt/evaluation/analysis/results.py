"""A folder of result tables. Only `scores.tsv` is required."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from casemt.errors import CasemtError
from casemt.evaluation.analysis.wording import arrow, listed, synthetic_caveat, system_labels
from casemt.evaluation.metrics.registry import QUALITY
from casemt.io.result_tables import read_tsv
from casemt.io.stored import read_manifest
from casemt.text.variants import ORIGINAL, VARIANTS

REHEARSAL = "a rehearsal"
UNRANKED_VARIANT = "random"  # hardly anyone types so
_KEYS = ["direction", "testset", "variant", "system", "metric"]
_MOST_NAMED = 6
_UNFINISHED = "unfinished"
_OLDER = "older models"

# A timing is disturbed if its repeats spread, or its wait for a core lasted, this share of it.
_DISTURBING_SHARES = {"decode_seconds_sd": 0.2, "decode_seconds_waited": 0.15}
_NOTICEABLE_SECONDS = 0.02  # CPU time is counted in hundredths of a second


@dataclass(frozen=True)
class Figure:
    """The mean and spread of one metric over the seeds."""

    mean: float
    spread: float | None
    seeds: int


@dataclass(frozen=True, eq=False)
class View:
    """The results of one direction on one test set."""

    results: "Results"
    direction: str
    testset: str
    figures: dict[tuple[str, str, str], Figure]
    """By system, variant and metric."""

    @property
    def title(self) -> str:
        return f"{arrow(self.direction)}, {self.testset}"

    @cached_property
    def systems(self) -> list[str]:
        """The direction's systems, except external ones that were not supplied for this set."""
        results = self.results
        expected = [system for system, _, _ in self.figures]
        missing = results.missing(self.direction)
        expected += [run["system"] for run in missing if run["testset"] == self.testset]
        systems = results.systems(self.direction)
        return [
            system for system in systems if system in expected or system not in results.external
        ]

    @cached_property
    def variants(self) -> list[str]:
        """The variants that any system was scored on, with the built-in ones first."""
        names = dict.fromkeys(variant for _, variant, _ in self.figures)
        return [n for n in VARIANTS if n in names] + [n for n in names if n not in VARIANTS]

    def settings(self, system: str) -> dict[str, Any]:
        """Return the system's settings, which releases before 0.3 did not store."""
        return dict(self.results.study.get("settings", {}).get(self.direction, {}).get(system, {}))

    def saw_more(self, system: str, variant: str, than: Iterable[str]) -> bool:
        """Return whether +aug gave a system more of a variant than it gave one of these others."""
        own, *others = (self.settings(each).get("augment") for each in (system, *than))
        every = (own or {}).get(variant, math.inf)
        return any(every < other.get(variant, math.inf) for other in others if other is not None)

    def figure(self, system: str, variant: str, metric: str) -> Figure | None:
        if metric.startswith("decode_seconds"):
            seconds = self.figures.get((system, variant, "decode_seconds"))
            if seconds and not seconds.mean:  # a command's time that was lost in its start-up
                return None
        return self.figures.get((system, variant, metric))

    def value(self, system: str, variant: str, metric: str) -> float | None:
        figure = self.figure(system, variant, metric)
        return figure.mean if figure else None

    def quality(self, system: str, variant: str) -> float | None:
        """Return the score by which systems are ranked."""
        return self.value(system, variant, QUALITY.name)

    def test(self, system: str, against: str, variant: str, metric: str) -> dict[str, str]:
        """Return the row of `significance.tsv`, which is empty if there is none."""
        key = (self.direction, self.testset, variant, system, metric, against)
        return self.results.tests.get(key, {})

    def differs(self, system: str, against: str, variant: str, metric: str) -> bool:
        return self.test(system, against, variant, metric).get("significant") == "1"

    def against_base(
        self, system: str, variant: str, metric: str, base: tuple[str, str] | None = None
    ) -> float | None:
        """Return the change in percent against the baseline on original text, or another base."""
        usual = self.results.baseline, ORIGINAL
        base = base or usual
        if metric == "decode_seconds" and self.results.citation and base == usual:
            # A paper works this out before it rounds the seconds, so only its own figure is right.
            return self.value(system, variant, "decode_percent")
        if metric == "decode_seconds" and not self.results.are_timed_alike(system, base[0]):
            return None
        value, other = self.value(system, variant, metric), self.value(*base, metric)
        return 100 * (value / other - 1) if other and value is not None else None

    def is_disturbed(self, system: str, variant: str) -> bool:
        """Return whether a timing shows that other work was running beside it."""
        seconds = self.value(system, variant, "decode_seconds")
        return seconds is not None and any(
            (self.value(system, variant, sign) or 0) > max(share * seconds, _NOTICEABLE_SECONDS)
            for sign, share in _DISTURBING_SHARES.items()
        )

    def is_disturbed_against_base(self, system: str, variant: str) -> bool:
        """Return whether either of the two timings behind a change in percent was disturbed."""
        baseline = self.results.baseline
        return self.is_disturbed(system, variant) or self.is_disturbed(baseline, ORIGINAL)

    def worst_variant(self, system: str) -> str | None:
        """Return the ranked variant with the system's lowest chrF, or None if it lacks one."""
        ranked = [variant for variant in self.variants if variant != UNRANKED_VARIANT]
        scores = {v: s for v in ranked if (s := self.quality(system, v)) is not None}
        return min(scores, key=scores.__getitem__) if 0 < len(scores) == len(ranked) else None


def _of(runs: list[dict[str, Any]], directions: Collection[str]) -> list[dict[str, Any]]:
    return [run for run in runs if not directions or run["direction"] in directions]


def _read_scores(path: Path) -> dict[tuple[str, ...], dict[str, float]]:
    """Return each seed's value, by direction, test set, variant, system and metric."""
    rows = read_tsv(path)
    if missing := [name for name in (*_KEYS, "seed", "value") if not rows or name not in rows[0]]:
        raise CasemtError(f"{path} has no rows, or lacks the columns {', '.join(missing)}.")
    scores: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for line, row in enumerate(rows, 2):
        seeds = scores[tuple(row[key] for key in _KEYS)]
        if row["seed"] in seeds:
            raise CasemtError(f"{path}, line {line}: this score is given twice.")
        with suppress(ValueError):
            seeds[row["seed"]] = float(row["value"])
        if not math.isfinite(seeds.get(row["seed"], math.nan)):
            raise CasemtError(f"{path}, line {line}: the value is not a number.")
    return scores


class Results:
    """The scores of a study, with what its `study.json` says about them."""

    def __init__(self, folder: Path, study: dict[str, Any]) -> None:
        self.folder, self.study = folder, study
        self.name = str(study.get("name", folder.name))
        figures: dict[tuple[str, str], dict[tuple[str, str, str], Figure]] = defaultdict(dict)
        for key, seeds in _read_scores(folder / "scores.tsv").items():
            direction, testset, variant, system, metric = key
            spread = stdev(seeds.values()) if len(seeds) > 1 else None
            figure = Figure(fmean(seeds.values()), spread, len(seeds))
            figures[direction, testset][system, variant, metric] = figure
        self.views = [View(self, *place, found) for place, found in figures.items()]
        self.by_direction = {d: [v for v in self.views if v.direction == d] for d, _ in figures}

    @classmethod
    def load(cls, folder: Path) -> "Results":
        about = folder / "study.json"
        return cls(folder, read_manifest(about, "a study") if about.exists() else {})

    def rows(self, name: str) -> list[dict[str, str]]:
        """Return the rows of another result table, or none if the study lacks it."""
        path = self.folder / f"{name}.tsv"
        return read_tsv(path) if path.exists() else []

    @cached_property
    def tests(self) -> dict[tuple[str, ...], dict[str, str]]:
        keys = [*_KEYS, "against"]
        return {tuple(row[key] for key in keys): row for row in self.rows("significance")}

    @cached_property
    def failures(self) -> dict[tuple[str, ...], list[dict[str, str]]]:
        """The rows of `failures.tsv` by direction, test set, variant and system."""
        found: dict[tuple[str, ...], list[dict[str, str]]] = {}
        for row in self.rows("failures"):
            found.setdefault(tuple(row[key] for key in _KEYS[:4]), []).append(row)
        return found

    def systems(self, direction: str) -> list[str]:
        """Return the planned systems, finished or not, and any others that have scores."""
        scored = (system for view in self.by_direction[direction] for system, _, _ in view.figures)
        return list(dict.fromkeys([*self.study.get("systems", {}).get(direction, []), *scored]))

    @cached_property
    def labels(self) -> dict[str, str]:
        """The name of each system in tables and plots."""
        systems = (system for direction in self.by_direction for system in self.systems(direction))
        return system_labels(systems, self.study.get("labels", {}))

    def label(self, system: str) -> str:
        return self.labels.get(system, system)

    @cached_property
    def baseline(self) -> str:
        systems = [system for view in self.views for system, _, _ in view.figures]
        return str(self.study.get("baseline") or ("raw" if "raw" in systems else systems[0]))

    @property
    def has_mixed_hardware(self) -> bool:
        return len(self.study.get("hardware", [])) > 1

    @property
    def external(self) -> list[str]:
        """The systems that were not trained here."""
        return list(self.study.get("external", []))

    def has_one_seed(self, views: list[View]) -> bool:
        """Return whether models were trained here, and all of them only once."""
        figures = ((key[0], figure) for view in views for key, figure in view.figures.items())
        seeds = {figure.seeds for system, figure in figures if system not in self.external}
        return seeds == {1} and not self.citation

    def are_timed_alike(self, system: str, other: str) -> bool:
        """A command's hardware is unknown, so its time compares only with its own."""
        if system in self.external or other in self.external:
            return system.removesuffix("+restore") == other.removesuffix("+restore")
        return not self.has_mixed_hardware

    @property
    def citation(self) -> str | None:
        """The paper that these figures come from, if they were not measured."""
        return self.study.get("citation")

    def missing(self, *directions: str) -> list[dict[str, Any]]:
        """Return the planned evaluations that have no scores, of these directions or of all."""
        return _of(self.study.get("missing", []), directions)

    def _named(self, runs: list[dict[str, Any]]) -> str:
        """Name the systems of these runs by direction, in a few words however many there are."""
        systems = defaultdict(list)
        for run in runs:
            systems[run["direction"]].append(run["system"])
        directions = defaultdict(list)
        for direction, names in systems.items():
            planned = self.study.get("systems", {}).get(direction, [])
            is_all = len(planned) > 1 and set(planned) <= set(names)
            label = "every system" if is_all else listed(names, most=_MOST_NAMED)
            directions[label].append(direction)
        parts = [
            f"{label} in {listed(map(arrow, where), most=_MOST_NAMED)}"
            for label, where in directions.items()
        ]
        return "; ".join(parts[:_MOST_NAMED]) + ("; and others" if parts[_MOST_NAMED:] else "")

    def missing_note(self, *directions: str) -> str:
        """Return the sentence that says which scores these directions (default: all) lack."""
        scored = {(v.direction, system) for v in self.views for system, _, _ in v.figures}
        runs = self.missing(*directions)
        whole = [run for run in runs if (run["direction"], run["system"]) not in scored]
        partly = [run for run in runs if (run["direction"], run["system"]) in scored]
        notes = [f"Still missing: {self._named(whole)}."] if whole else []
        if partly:
            seeds = listed((str(run["seed"]) for run in partly), "or", _MOST_NAMED)
            sets = listed((run["testset"] for run in partly), "or", _MOST_NAMED)
            notes.append(f"Partly missing (seed {seeds}, on {sets}): {self._named(partly)}.")
        return " ".join(notes)

    def older_note(self, *directions: str) -> str:
        """Return the sentences that name the models which an upgrade would train otherwise."""
        by_release = defaultdict(list)
        for run in _of(self.study.get("older_models", []), directions):
            by_release[run["trained_with"]].append(run)
        notes = [f"Trained with {old}: {self._named(runs)}." for old, runs in by_release.items()]
        renewal = "casemt would now train such a model otherwise, and 'retrain: true' renews it."
        return " ".join([*notes, renewal]) if notes else ""

    def mixes_older_and_newer(self, *directions: str) -> bool:
        """Return whether the scored models of these directions are not all of one release."""
        releases = defaultdict(list)
        for run in self.study.get("older_models", []):
            releases[run["direction"], run["system"]].append(run["trained_with"])
        found = set()
        for view in self.views:
            if not directions or view.direction in directions:
                for (system, _, _), figure in view.figures.items():
                    older = releases[view.direction, system]
                    is_newer = len(older) < figure.seeds and system not in self.external
                    found |= {*older, *(["this release"] if is_newer else [])}
        return len(found) > 1

    @cached_property
    def study_caveats(self) -> dict[str, str]:
        """What a reader must know before any figure: a few words, and whole sentences."""
        caveats = {}
        if self.citation:
            words = f"published by {self.study['authors']}, not measured"
            caveats[words] = f"These figures were not measured here. They are from {self.citation}"
        if self.study.get("rehearsal"):
            caveats[REHEARSAL] = "Narrowed models had a few updates, so the figures mean nothing."
        caveats |= {_UNFINISHED: self.missing_note(), _OLDER: self.older_note()}
        return {words: sentences for words, sentences in caveats.items() if sentences}

    def caveat(self, *directions: str) -> str:
        """Return the words for the caption of any figures of these directions (default: all)."""
        shown = directions or list(self.by_direction | self.study.get("systems", {}))
        words = [synthetic_caveat(shown, self.study.get("synthetic", []))]
        words += [each for each in self.study_caveats if each not in (_UNFINISHED, _OLDER)]
        words += [_UNFINISHED] if self.missing(*directions) else []
        words += ["older models beside newer"] if self.mixes_older_and_newer(*directions) else []
        return ", ".join(filter(None, words))
