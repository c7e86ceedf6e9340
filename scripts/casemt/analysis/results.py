"""A folder of result tables. Only `scores.tsv` is required."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from casemt.errors import CasemtError
from casemt.io.stored import read_manifest
from casemt.io.tsv import read_tsv
from casemt.metrics.registry import QUALITY
from casemt.text.variants import ORIGINAL, VARIANTS, variant_named

_KEYS = ["direction", "testset", "variant", "system", "metric"]


@dataclass(frozen=True)
class Figure:
    """One metric over the seeds."""

    mean: float
    spread: float | None
    seeds: int


@dataclass(frozen=True)
class View:
    """One direction and test set."""

    results: "Results"
    direction: str
    testset: str

    @property
    def title(self) -> str:
        return f"{arrow(self.direction)}, {self.testset}"

    @cached_property
    def systems(self) -> list[str]:
        """Those of its direction, but for external ones that were not supplied for this set."""
        results = self.results
        expected = results.distinct("system", direction=self.direction, testset=self.testset)
        expected += [run["system"] for run in results.study.get("missing", [])]
        systems = results.systems(self.direction)
        return [
            system for system in systems if system in expected or system not in results.external
        ]

    @cached_property
    def variants(self) -> list[str]:
        """The built-in ones first, whichever system has them."""
        names = self.results.distinct("variant", direction=self.direction, testset=self.testset)
        return [n for n in VARIANTS if n in names] + [n for n in names if n not in VARIANTS]

    def figure(self, system: str, variant: str, metric: str) -> Figure | None:
        figure = self.results.figures.get((self.direction, self.testset, variant, system, metric))
        if figure and metric.startswith("decode_seconds") and self._was_too_fast(system, variant):
            return None
        return figure

    def _was_too_fast(self, system: str, variant: str) -> bool:
        """Whether a command's time could not be told from its start-up, which is stored as 0."""
        key = (self.direction, self.testset, variant, system, "decode_seconds")
        return key in self.results.figures and not self.results.figures[key].mean

    def value(self, system: str, variant: str, metric: str) -> float | None:
        figure = self.figure(system, variant, metric)
        return figure.mean if figure else None

    def quality(self, system: str, variant: str) -> float | None:
        """Return the score by which systems are ranked."""
        return self.value(system, variant, QUALITY.name)

    def test(self, system: str, against: str, variant: str, metric: str) -> dict[str, str]:
        """The row of `significance.tsv`, or nothing."""
        key = (self.direction, self.testset, variant, system, metric, against)
        return self.results.tests.get(key, {})

    def differs(self, system: str, against: str, variant: str, metric: str) -> bool:
        return self.test(system, against, variant, metric).get("significant") == "1"

    def against_base(self, system: str, variant: str, metric: str) -> float | None:
        """In percent of the baseline on original text."""
        if metric == "decode_seconds" and not self.results.is_timed_like_baseline(system):
            return None
        value = self.value(system, variant, metric)
        base = self.value(self.results.baseline, ORIGINAL, metric)
        return 100 * (value / base - 1) if base and value is not None else None

    def worst_variant(self, system: str) -> str | None:
        """Where its chrF is lowest; unknown if it lacks a variant."""
        scores = {v: s for v in self.variants if (s := self.quality(system, v)) is not None}
        return min(scores, key=scores.__getitem__) if len(scores) == len(self.variants) else None


def label_of(name: str) -> str:
    """What a variant is called in sentences. No two get the same label."""
    if name not in VARIANTS and any(name == variant.label for variant in VARIANTS.values()):
        return f"{name} (own)"
    return variant_named(name).label


def heading_of(name: str) -> str:
    """What a variant is called beside its scores."""
    return label_of(name) if variant_named(name).minds_case else f"{label_of(name)} (uncased)"


def arrow(direction: str) -> str:
    return direction.replace("-", "→")


class Results:
    def __init__(self, folder: Path, scores: pd.DataFrame, study: dict[str, Any]) -> None:
        self.folder, self.scores, self.study = folder, scores, study

    @classmethod
    def load(cls, folder: Path) -> "Results":
        about, path = folder / "study.json", folder / "scores.tsv"
        study = read_manifest(about, "a study") if about.exists() else {"name": folder.name}
        scores = pd.DataFrame(read_tsv(path))
        if missing := [column for column in (*_KEYS, "seed", "value") if column not in scores]:
            raise CasemtError(f"{path} has no rows, or lacks the columns {', '.join(missing)}.")
        values = pd.to_numeric(scores["value"], errors="coerce")
        for fault, rows in (
            ("the value is not a number", values.isna()),
            ("this score is given twice", scores.duplicated([*_KEYS, "seed"])),
        ):
            if rows.any():
                raise CasemtError(f"{path}, line {int(rows.argmax()) + 2}: {fault}.")
        return cls(folder, scores.assign(value=values), study)

    def rows(self, name: str) -> list[dict[str, str]]:
        """Another result table, or nothing if the study has none."""
        path = self.folder / f"{name}.tsv"
        return read_tsv(path) if path.exists() else []

    def distinct(self, column: str, **where: str) -> list[str]:
        scores = self.scores
        for key, value in where.items():
            scores = scores[scores[key] == value]
        return list(scores[column].unique())

    @cached_property
    def figures(self) -> dict[Any, Figure]:
        summary = self.scores.groupby(_KEYS, sort=False)["value"].agg(["mean", "std", "count"])
        return {
            key: Figure(mean, spread if seeds > 1 else None, seeds)
            for key, mean, spread, seeds in summary.itertuples()
        }

    @cached_property
    def tests(self) -> dict[tuple[str, ...], dict[str, str]]:
        keys = [*_KEYS, "against"]
        return {tuple(row[key] for key in keys): row for row in self.rows("significance")}

    @cached_property
    def views(self) -> list[View]:
        pairs = self.scores[["direction", "testset"]].drop_duplicates()
        return [View(self, direction, testset) for direction, testset in pairs.to_numpy()]

    @cached_property
    def by_direction(self) -> dict[str, list[View]]:
        directions = self.distinct("direction")
        return {d: [view for view in self.views if view.direction == d] for d in directions}

    @cached_property
    def _systems(self) -> dict[str, list[str]]:
        planned = self.study.get("systems", {})
        return {
            d: list(dict.fromkeys([*planned.get(d, []), *self.distinct("system", direction=d)]))
            for d in self.distinct("direction")
        }

    def systems(self, direction: str) -> list[str]:
        """Those of the plan, finished or not, and any others that have scores."""
        return self._systems[direction]

    @cached_property
    def baseline(self) -> str:
        systems = self.distinct("system")
        return str(self.study.get("baseline") or ("raw" if "raw" in systems else systems[0]))

    @property
    def has_mixed_hardware(self) -> bool:
        return len(self.study.get("hardware", [])) > 1

    @property
    def external(self) -> list[str]:
        """The systems that were not trained here."""
        return list(self.study.get("external", []))

    def is_timed_like_baseline(self, system: str) -> bool:
        """A command's hardware is unknown, so its time compares only with its own."""
        if system in self.external or self.baseline in self.external:
            return system.removesuffix("+restore") == self.baseline.removesuffix("+restore")
        return not self.has_mixed_hardware

    @property
    def citation(self) -> str | None:
        """Set if these figures are a paper's, not measured ones."""
        return self.study.get("citation")

    def caveat(self, *directions: str) -> str:
        """What a reader must know wherever figures of these directions (default: any) appear."""
        if self.citation:
            return f"published by {self.study['authors']}, not measured"
        synthetic = set(self.study.get("synthetic", []))
        caveats = []
        if synthetic & set(directions) if directions else synthetic:
            caveats.append("synthetic data")
        if self.study.get("missing"):
            caveats.append("unfinished")
        return ", ".join(caveats)
