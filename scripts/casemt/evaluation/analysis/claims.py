"""The papers' claims as tests on scores, and whether a study's scores pass them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean

import yaml

from casemt.evaluation.analysis.ranking import Trial
from casemt.evaluation.analysis.results import View
from casemt.evaluation.analysis.warnings import leak_warning
from casemt.evaluation.analysis.wording import label_of, listed
from casemt.evaluation.metrics.registry import BOOTSTRAPPED, METRICS, QUALITY
from casemt.text.variants import ORIGINAL

HOLDS, UNDECIDED, FAILS = VERDICTS = "holds", "undecided", "fails"
"""From the best for a claim to the worst."""
_COSTS = {"target_length": "length", "decode_seconds": "time"}  # these are compared in percent
_NAMES = _COSTS | {"case.title.cs": "%CS of title-case words"}

Side = tuple[str, str]  # a system and a variant


@dataclass(frozen=True)
class Gap:
    value: float
    noise: float
    """Half the width of its 95% interval, as far as that is measured. Infinite if it is unknown."""


def _variance_over_runs(view: View, side: Side, metric: str) -> float:
    """Return the variance of a mean over seeds, and over a timing's repeats."""
    figure = view.figures[*side, metric]
    repeats = view.value(*side, f"{metric}_sd") or 0
    return ((figure.spread or 0) ** 2 + repeats**2) / figure.seeds


def _gap(view: View, ours: Side, theirs: Side, metric: str) -> Gap | None:
    """Return how far one score is above another, unless the view cannot compare them."""
    own, other = view.value(*ours, metric), view.value(*theirs, metric)
    if own is None or other is None:
        return None
    of_runs = 2 * math.sqrt(sum(_variance_over_runs(view, s, metric) for s in (ours, theirs)))
    if metric in _COSTS:
        change = view.against_base(*ours, metric, theirs)
        is_disturbed = metric == "decode_seconds" and any(
            view.is_disturbed(*side) for side in (ours, theirs)
        )
        noise = math.inf if is_disturbed else 100 * of_runs / (other or 1)
        return None if change is None else Gap(change, noise)
    # The paired interval is the narrower, but only two systems in one variant have it.
    test = view.test(ours[0], theirs[0], ours[1], metric) if ours[1] == theirs[1] else {}
    intervals = [view.value(*side, f"{metric}_ci") or 0 for side in (ours, theirs)]
    apart = math.hypot(*intervals) if METRICS.get(metric) in BOOTSTRAPPED else 0
    return Gap(own - other, math.hypot(float(test.get("difference_interval", apart)), of_runs))


@dataclass(frozen=True)
class Claim:
    """A sentence, and bounds on the gap from each of some systems to each of some others."""

    says: str
    systems: Sequence[str]
    against: Sequence[str] = ()
    """If there are none, each system is compared with itself."""
    variants: Sequence[str] = (ORIGINAL,)
    against_variant: str = ""
    """If there is none, both sides have the same variant."""
    metric: str = QUALITY.name
    at_least: float = -math.inf
    at_most: float = math.inf
    on_average: bool = False
    """Whether it speaks of the mean over directions and test sets, and not of each one."""

    @property
    def unit(self) -> str:
        return "%" if self.metric in _COSTS else ""

    @property
    def test(self) -> str:
        """The test in words, such as `chrF of a on ALL CAPS against b: at least +1`."""

        def on(variants: Sequence[str]) -> str:
            return f"on {listed('original' if v == ORIGINAL else label_of(v) for v in variants)}"

        metric = _NAMES.get(self.metric) or METRICS[self.metric].label
        words = ["mean"] * self.on_average + [metric, "of", listed(self.systems)]
        words += [on(self.variants), "against", listed(self.against or ["itself"])]
        words += [on([self.against_variant])] if self.against_variant else []
        bounds = {"at least": self.at_least, "at most": self.at_most}
        limits = (f"{word} {x:+g}{self.unit}" for word, x in bounds.items() if math.isfinite(x))
        return f"{' '.join(words)}: {listed(limits)}"

    def gaps(self, view: View) -> list[Gap]:
        """Return the gap of each comparison, or none if the view lacks a score for any of them."""
        gaps = [
            _gap(view, (system, variant), (other, self.against_variant or variant), self.metric)
            for system, variant in product(self.systems, self.variants)
            for other in self.against or [system]
        ]
        known = list(filter(None, gaps)) if all(gaps) else []
        ordinary = Trial(view, ORIGINAL)
        # Models that cannot translate show nothing, nor does a set that they were trained on.
        if leak_warning(view) or (ordinary.scores and not ordinary.is_usable):
            return [Gap(gap.value, math.inf) for gap in known]
        return known

    def _room(self, gap: Gap) -> float:
        """Return how far a gap is inside the bounds, which is negative if it is outside."""
        return round(min(gap.value - self.at_least, self.at_most - gap.value), 6)

    def verdict(self, gap: Gap) -> str:
        if self._room(gap) >= gap.noise:
            return HOLDS
        return FAILS if self._room(gap) < -gap.noise else UNDECIDED

    def deciding_gap(self, views: list[View]) -> Gap | None:
        """Return the gap that is worst for the claim, in those of the views that can test it."""
        found = list(filter(None, map(self.gaps, views)))
        gaps = [gap for of_view in found for gap in of_view]
        if self.on_average:
            gaps = [
                Gap(fmean(g.value for g in same), math.hypot(*(g.noise for g in same)) / len(same))
                for same in zip(*found, strict=True)
            ]
        return max(
            gaps,
            key=lambda gap: (VERDICTS.index(self.verdict(gap)), -self._room(gap)),
            default=None,
        )


def read_claims(paper: Path) -> list[Claim]:
    """Return the claims in a folder of published figures."""
    return [Claim(**each) for each in yaml.safe_load((paper / "claims.yaml").read_bytes())]
