"""Reasons not to take a test set's scores at face value."""

from collections import defaultdict

from casemt.evaluation.analysis.ranking import Trial, trials_of
from casemt.evaluation.analysis.results import View
from casemt.evaluation.analysis.wording import label_of, listed
from casemt.evaluation.metrics.failures import is_leaked
from casemt.evaluation.metrics.registry import BLEU, QUALITY, UNCASED_BLEU
from casemt.text.variants import ORIGINAL, VARIANTS

_MANY_IN_CAPITALS = 20  # percent of a set's lines
_FAR_ABOVE = 3.0  # BLEU
_CLEAR_GAIN = 5.0  # chrF
TIME_AGAIN = "Time again on an idle machine, with --forcerun time_decoding."


def disturbed_systems(views: list[View]) -> list[str]:
    """Return the systems that have a disturbed timing on any of these sets."""
    places = (
        (view, s, variant) for view in views for s in view.systems for variant in view.variants
    )
    return list(dict.fromkeys(s for view, s, variant in places if view.is_disturbed(s, variant)))


def _leak(view: View, role: str) -> str:
    """Return the counts in words, if much of the test set or of the dev set is in training."""
    name = view.testset if role == "test" else "the dev set"
    for row in view.results.rows("overlap") if not view.results.citation else []:
        if (row["direction"], row["role"]) == (view.direction, role) and (
            role == "dev" or row["set"] == view.testset
        ):
            leaked, lines = int(row["in_training"]), int(row["lines"])
            if is_leaked(leaked, lines):
                return f"{leaked:,} of {lines:,} lines of {name} are also in training"
    return ""


def leak_warning(view: View) -> str:
    leak = _leak(view, "test")
    return leak and f"Warning: {leak}, so its scores cannot be trusted."


def dev_leak_warning(view: View) -> str:
    leak = _leak(view, "dev")
    return leak and f"Warning: {leak}, so it cannot pick the best checkpoint."


def unequal_augmentation(trials: list[Trial], systems: list[str]) -> str:
    """Return the sentence that says which of the systems +aug has favoured in these trials."""
    favoured = defaultdict(list)
    for system in systems:
        more = [label_of(t.variant) for t in trials if t.view.saw_more(system, t.variant, systems)]
        if more:
            favoured[listed(more)].append(system)
    if len(favoured) != 1:
        return (
            "Augmentation is unequal: in the tables, ‡ marks what it favours." if favoured else ""
        )
    ((variants, names),) = favoured.items()
    return (
        f"Augmentation is unequal: {listed(names, most=4)} saw more {variants} in training than "
        "other +aug systems."
    )


def many_in_capitals(view: View) -> str:
    """Return a clause that says so, if many of the set's own source lines are in capitals."""
    shares = view.results.study.get("unusual_case", {}).get(view.direction, {})
    share = shares.get(view.testset, 0)
    return f"{share:.0f}% of its lines are mostly in capitals" if share >= _MANY_IN_CAPITALS else ""


def _sign_of_case(view: View) -> str:
    """Return the evidence, if any, that case is why a set's original text scores badly."""
    if clause := many_in_capitals(view):
        return clause
    for system in view.systems:
        cased, uncased = (view.value(system, ORIGINAL, m.name) for m in (BLEU, UNCASED_BLEU))
        if cased is not None and uncased is not None and uncased - cased >= _FAR_ABOVE:
            return f"the BLEU of {system} is {cased:.1f}, but {uncased:.1f} ignoring case"
    for trial in trials_of([view]):
        score = trial.scores[trial.best]
        gain = score - (view.quality(trial.best, ORIGINAL) or 0)
        if trial.is_usable and trial.variant in VARIANTS and gain >= _CLEAR_GAIN:
            return f"as {label_of(trial.variant)}, {trial.best} reaches {score:.1f}"
    return ""


def failures(trials: list[Trial]) -> list[str]:
    """Return the likely cause for each set that no system translates as it stands."""
    originals = [trial for trial in trials if trial.variant == ORIGINAL and not trial.is_usable]
    signs = {trial: _sign_of_case(trial.view) for trial in originals}
    learned = next((trial.view.testset for trial in trials if trial.is_usable), None)
    said = []
    for trial, sign in signs.items():
        view = trial.view
        text = f"{view.testset} ({QUALITY.label} at most {trial.scores[trial.best]:.1f})"
        if sign:
            said.append(f"Every system fails on {text} because of its case: {sign}.")
        elif learned:
            said.append(
                f"Every system fails on {text}, though not on all of {learned}: look at its case, "
                "its domain and whether its lines are aligned."
            )
        elif any(signs.values()):
            said.append(f"Every system fails on {text} too.")
        elif set(trial.scores) <= set(view.results.external):
            said.append(f"No system translates {text}: check the direction and the line order.")
        else:
            said.append(
                f"No system has learned to translate {text}. Train longer, or on more data."
            )
    return said
