"""What the scores say of each direction, in plain words. Quality means chrF here."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from casemt.evaluation.analysis.choice import Choice, choose, spoiled_by_tuning
from casemt.evaluation.analysis.ranking import (
    CLOSE,
    STEEP,
    Ranking,
    Trial,
    highest_cost,
    is_time_in_doubt,
    trials_of,
)
from casemt.evaluation.analysis.results import UNRANKED_VARIANT, Results, View
from casemt.evaluation.analysis.warnings import (
    TIME_AGAIN,
    dev_leak_warning,
    disturbed_systems,
    failures,
    leak_warning,
    many_in_capitals,
    unequal_augmentation,
)
from casemt.evaluation.analysis.wording import arrow, label_of, listed
from casemt.evaluation.metrics.registry import QUALITY
from casemt.text.variants import ORIGINAL, VARIANTS

_MOST_NAMED = 8
_WHOLE_LINE = {ORIGINAL, "upper", "lower", "title"}


@dataclass(frozen=True)
class Finding:
    title: str
    choice: str | None
    warning: str
    answer: str
    scope: str
    points: list[str]
    ranking: Ranking

    @property
    def verdict(self) -> str:
        return " ".join(filter(None, (self.warning, self.answer, self.scope)))


def _against_spoiled(spoiled: dict[str, tuple[str, float]]) -> Iterator[str]:
    """Yield the advice against the systems that tuning has made worse."""
    by_parent = defaultdict(list)
    for system, (parent, gap) in spoiled.items():
        by_parent[parent].append(f"{system} is {gap:.1f}")
    for parent, gaps in by_parent.items():
        its, it_is = ("their", "they are") if gaps[1:] else ("its", "it is")
        yield (
            f"{listed(gaps)} {QUALITY.label} behind {its} parent {parent} on ordinary text, so "
            f"{it_is} not recommended: consider {parent}+restore, which leaves the model as it is."
        )


def _recommendation(ranking: Ranking, choice: Choice, is_trusted: bool, has_spoiled: bool) -> str:
    first = choice.preferred[0]
    if len(ranking.systems) == 1:
        return f"Only {first} was scored throughout, so there is no choice to make."
    gap, _ = ranking.behind(first)
    varies = any(trial.variant != ORIGINAL for trial in ranking.trials)
    when = " if input case varies" if varies else ""
    best = "the best ranked system" if ranking.unranked else "the best"
    standing = f"is never more than {gap:.1f} {QUALITY.label} behind {best}"
    # A parent that fails in capitals is not the answer merely because its child is ruled out.
    is_leftover = has_spoiled and any(fall > STEEP for fall, _ in ranking.falls(first))
    if len(choice.tied) > 1:
        text = f"{listed(choice.tied, most=_MOST_NAMED)} cannot be told apart."
        if is_trusted and not is_leftover:
            no_reason = "as none is clearly cheaper or simpler"
            why = f"for {listed(choice.reasons)}" if choice.reasons else no_reason
            text += f" Use {listed(choice.preferred, 'or', _MOST_NAMED)}{when}, {why}."
        return f"{text} {first} {standing if gap >= 0.05 else 'is nowhere behind the rest'}."
    if not varies:
        return f"{first} does best: it {standing}." if gap else f"{first} scores highest."
    lead = f"Of the others, {first} does best" if is_leftover else f"Use {first}{when}"
    standing = "leads the ranking throughout" if gap < 0.05 else standing
    return f"{lead if is_trusted else f'{first} only seems best'}: it {standing}."


def _sturdiness(ranking: Ranking, choice: str) -> Iterator[str]:
    """Yield sentences on what the variants cost the chosen system."""

    def change(fall: float, trial: Trial) -> str:
        score = trial.scores[choice]
        return f"from {QUALITY.label} {score + fall:.1f} to {score:.1f} on {trial.place}"

    falls = ranking.falls(choice)
    if steep := [trial for fall, trial in falls if fall > STEEP]:
        text = f"But it does not hold up: it falls {change(*falls[0])}"
        if others := [label_of(t.variant) for t in steep if t.variant != steep[0].variant]:
            text += f", and by over {STEEP:.0f} on {listed(others)}"
        yield f"{text}."
    elif falls and falls[0][0] >= 0.05:
        yield f"Its largest fall with case is {change(*falls[0])}."
    elif falls:
        yield "No ranked change of case lowers its score."
    for trial in ranking.trials:
        if trial.variant not in VARIANTS and (fall := trial.fall(choice)) is not None:
            yield f"It goes {change(fall, trial)}, where spelling may differ too."
            if (baseline := trial.view.results.baseline) in trial.scores.keys() - {choice}:
                yield f"There {baseline} has {trial.scores[baseline]:.1f}."


def _rivals(ranking: Ranking, choice: Choice, candidates: list[str]) -> Iterator[str]:
    """Name the system with the largest real lead on original text, and those that rank close."""
    first, leads = choice.preferred[0], {}
    for trial in ranking.trials:
        if trial.variant == ORIGINAL and trial.is_usable and trial.is_behind(first, trial.best):
            gap = trial.scores[trial.best] - trial.scores[first]
            leads[gap] = f"For {trial.place} alone, {trial.best} is {gap:.1f} better."
    if leads:
        yield leads[max(leads)]
    limit = ranking.behind(first)[0] + CLOSE
    if close := [s for s in candidates if s not in choice.tied and ranking.behind(s)[0] <= limit]:
        names = listed(close, most=_MOST_NAMED)
        yield f"Within {CLOSE:.0f} {QUALITY.label} of {first} in this ranking: {names}."


def _coverage(ranking: Ranking, choice: str | None) -> Iterator[str]:
    left_out = [t for t in trials_of(ranking.views) if t.variant == UNRANKED_VARIANT]
    trials = ranking.trials + left_out
    variants: dict[str, list[str]] = {}
    for trial in trials:
        variants.setdefault(trial.view.testset, []).append(trial.variant)
    alike: dict[str, list[str]] = {}
    for testset, names in variants.items():
        labels = [label_of(name) for name in names if name != ORIGINAL]
        alike.setdefault(listed(labels or ["original text only"]), []).append(testset)
    parts = (f"{labels}, on {listed(sets)}" for labels, sets in alike.items())
    yield f"Tested: {'; '.join(parts)}."
    tested = {trial.variant for trial in trials}
    if tested > {UNRANKED_VARIANT}:
        yield f"{label_of(UNRANKED_VARIANT)} is not ranked, since hardly anyone types so."
        if scores := [trial.scores[choice] for trial in left_out if choice in trial.scores]:
            yield f"There {choice} has {min(scores):.1f}."
    if tested == {ORIGINAL}:
        yield "No case variant was tested."
    elif tested <= {*_WHOLE_LINE, UNRANKED_VARIANT}:
        yield "Partial case, such as a shouted word, was not tested."
    if ranking.unranked:
        yield f"Not ranked, for lack of some of these scores: {listed(ranking.unranked)}."


def _on_original(trial: Trial) -> str:
    view, best = trial.view, trial.best
    score = f"{QUALITY.label} {trial.scores[best]:.1f}"
    text = f"{view.testset}: on original text {best} scores highest, {score}."
    others = sorted(set(trial.scores) - {best}, key=lambda system: (-trial.scores[system], system))
    level = [system for system in others if not trial.is_behind(system, best)]
    if others and not view.results.tests:
        text += " These scores have no significance tests, so small gaps may be chance."
    elif level:
        text += f" {listed(level)} cannot be told apart from it."
    elif others:
        text += " Every other system is significantly behind."
    if clause := many_in_capitals(view):
        text += f" That text is not ordinary: {clause}."
    return text


def _points(ranking: Ranking, choice: str) -> Iterator[str]:
    results = ranking.views[0].results
    baseline, others = results.baseline, set(ranking.systems) - {choice}
    if baseline in others and (falls := ranking.falls(baseline)) and falls[0][0] > CLOSE:
        trial = falls[0][1]
        yield f"{baseline} falls furthest on {trial.place}, to {trial.scores[baseline]:.1f}."
    measured = {"length": "target_length"}
    if not is_time_in_doubt(ranking.trials, choice):
        measured["time"] = "decode_seconds"
    costs = [
        f"{what} at most {round(change):+}%".replace("+0%", "0%")
        for what, metric in measured.items()
        if (change := highest_cost(ranking.trials, choice, metric)) is not None
    ]
    if costs:
        yield f"Against {baseline} on original text, {choice} costs {listed(costs)}."
    if results.has_one_seed(ranking.views):
        yield "One seed does not show the luck of training: add seeds before trusting a small gap."


def _finding(views: list[View]) -> Finding:
    trials = trials_of(views)
    leaks = {view: warning for view in views if (warning := leak_warning(view))}
    clean = [trial for trial in trials if trial.view not in leaks]
    ranking = Ranking(clean or trials)
    warnings = list(leaks.values())
    if leaks and clean:
        warnings.append("What follows rests on the other sets.")
    elif leaks:
        warnings.append("Keep such lines out of training (`exclude`) before choosing a system.")
    warnings.append(dev_leak_warning(views[0]))

    failed, spoiled = failures(clean or trials), spoiled_by_tuning(clean or trials)
    candidates = [system for system in ranking.systems if system not in spoiled]
    points = [_on_original(trial) for trial in trials if trial.variant == ORIGINAL]
    answer, first = list(_against_spoiled(spoiled)), None
    if not ranking.has_learned:
        answer += failed or ["The systems that can be ranked score too low to choose from."]
    elif candidates:
        choice = choose(ranking, candidates)
        first = choice.preferred[0]
        answer.append(_recommendation(ranking, choice, bool(clean), bool(spoiled)))
        answer += [*_sturdiness(ranking, first), *_rivals(ranking, choice, candidates)]
        answer += [unequal_augmentation(ranking.trials, ranking.systems), *failed]
        points[:0] = _points(ranking, first)

    scope = list(_coverage(ranking, first))
    if disturbed := disturbed_systems(views):
        scope.append(f"The timing of {listed(disturbed)} was disturbed. {TIME_AGAIN}")

    direction = views[0].direction
    caveat = views[0].results.caveat(direction)
    return Finding(
        title=f"{arrow(direction)} ({caveat})" if caveat else arrow(direction),
        choice=first,
        warning=" ".join(filter(None, warnings)),
        answer=" ".join(filter(None, answer)),
        scope=" ".join(scope),
        points=points,
        ranking=ranking,
    )


def findings(results: Results) -> list[Finding]:
    """Return a finding for each direction that has chrF scores."""
    return [_finding(views) for views in results.by_direction.values() if trials_of(views)]
