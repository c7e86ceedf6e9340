"""Ranking a direction's systems over its test sets and variants, by chrF.

Levels of chrF differ between sets and between variants, for reasons that are not the system's:
upper-cased references are easier, a natural source has typos. So systems are compared only within
one variant of one set, and ranked by the furthest that they fall behind the best.
"""

from dataclasses import dataclass
from functools import cached_property

from casemt.evaluation.analysis.results import UNRANKED_VARIANT, View
from casemt.evaluation.analysis.wording import label_of
from casemt.evaluation.metrics.registry import QUALITY
from casemt.text.variants import ORIGINAL, VARIANTS

UNUSABLE = 15.0  # chrF; below it, ranking systems means nothing
CLOSE = 1.0  # chrF; the luck of training alone can make such a gap
STEEP = 5.0  # chrF; a system that falls further does not hold up


@dataclass(frozen=True)
class Trial:
    """One variant of one test set."""

    view: View
    variant: str

    @cached_property
    def scores(self) -> dict[str, float]:
        values = {s: self.view.quality(s, self.variant) for s in self.view.systems}
        return {system: value for system, value in values.items() if value is not None}

    @property
    def place(self) -> str:
        """The variant as a sentence names it, and the test set if the direction has several."""
        view = self.view
        label = "original text" if self.variant == ORIGINAL else label_of(self.variant)
        has_others = len(view.results.by_direction[view.direction]) > 1
        return f"{label} ({view.testset})" if has_others else label

    @property
    def best(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def is_usable(self) -> bool:
        return self.scores[self.best] >= UNUSABLE

    def is_behind(self, system: str, other: str) -> bool:
        """Return whether a system scores lower than another by more than chance would explain.

        The gap must be significant. Without a test or a second seed, it must also be a wide one.
        """
        view, gap = self.view, round(self.scores[other] - self.scores[system], 6)
        if not view.test(system, other, self.variant, QUALITY.name):
            figures = (view.figures[each, self.variant, QUALITY.name] for each in (system, other))
            return gap > max(CLOSE, 2 * sum((f.spread or 0) ** 2 / f.seeds for f in figures) ** 0.5)
        is_luck_known = all(
            each in view.results.external
            or view.figures[each, self.variant, QUALITY.name].seeds > 1
            for each in (system, other)
        )
        is_significant = view.differs(system, other, self.variant, QUALITY.name)
        return is_significant and gap > (0 if is_luck_known else CLOSE)

    def fall(self, system: str) -> float | None:
        """Return how much lower the system scores here than on the set's original text."""
        original = self.view.quality(system, ORIGINAL)
        if original is None or system not in self.scores or self.variant == ORIGINAL:
            return None
        return original - self.scores[system]


def trials_of(views: list[View]) -> list[Trial]:
    trials = (Trial(view, variant) for view in views for variant in view.variants)
    return [trial for trial in trials if trial.scores]


def highest_cost(trials: list[Trial], system: str, metric: str) -> float | None:
    """Return the largest change over the trials, in percent of the baseline on original text."""
    changes = (trial.view.against_base(system, trial.variant, metric) for trial in trials)
    return max((change for change in changes if change is not None), default=None)


def is_time_in_doubt(trials: list[Trial], system: str) -> bool:
    """Return whether any timing behind a system's highest cost in time was disturbed."""
    return any(trial.view.is_disturbed_against_base(system, trial.variant) for trial in trials)


class Ranking:
    """Ranks the systems that were scored in the most trials, on those trials."""

    def __init__(self, trials: list[Trial]) -> None:
        trials = [trial for trial in trials if trial.variant != UNRANKED_VARIANT] or trials
        systems = list(dict.fromkeys(system for trial in trials for system in trial.scores))
        self.trials = max(([t for t in trials if s in t.scores] for s in systems), key=len)
        self.views = list(dict.fromkeys(trial.view for trial in self.trials))
        complete = [s for s in systems if all(s in trial.scores for trial in self.trials)]
        self.unranked = [system for system in systems if system not in complete]
        tops = [(t, max(t.scores[system] for system in complete)) for t in self.trials]
        telling = [(trial, top) for trial, top in tops if top >= UNUSABLE]
        self.has_learned = bool(telling)
        self._gaps = {s: {t: top - t.scores[s] for t, top in telling or tops} for s in complete}
        self.systems = sorted(complete, key=lambda s: sorted(self._gaps[s].values(), reverse=True))

    def behind(self, system: str) -> tuple[float, Trial]:
        """Return a system's largest gap to the best ranked system of a trial, and that trial."""
        gaps = self._gaps[system]
        return max(gaps.values()), max(gaps, key=gaps.__getitem__)

    def loses_to(self, system: str, other: str) -> bool:
        """Return whether a system is really behind another in any trial that decides the order."""
        return any(trial.is_behind(system, other) for trial in self._gaps[system])

    def falls(self, system: str) -> list[tuple[float, Trial]]:
        """Return what case alone costs a system in each trial, with the largest cost first."""
        falls = [(trial.fall(system), trial) for trial in self.trials if trial.variant in VARIANTS]
        known = [(fall, trial) for fall, trial in falls if fall is not None]
        return sorted(known, key=lambda pair: -pair[0])
