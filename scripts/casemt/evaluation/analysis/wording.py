"""What sentences and tables call directions, variants, systems and lists of them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from casemt.text.variants import VARIANTS, variant_named


def listed(names: Iterable[str], word: str = "and", most: int | None = None) -> str:
    """Return the distinct names as a sentence lists them, and only count those past the `most`."""
    items = list(dict.fromkeys(names))
    if most and len(items) > most + 1:
        items[most:] = [f"{len(items) - most} more"]
    *others, last = items
    return f"{', '.join(others)} {word} {last}" if others else last


def label_of(name: str) -> str:
    """Return what a variant is called in sentences. No two get the same label."""
    if name not in VARIANTS and any(name == variant.label for variant in VARIANTS.values()):
        return f"{name} (own)"
    return variant_named(name).label


def heading_of(name: str) -> str:
    """Return what a variant is called beside its scores."""
    return label_of(name) if variant_named(name).minds_case else f"{label_of(name)} (uncased)"


def arrow(direction: str) -> str:
    return direction.replace("-", "→")


def synthetic_caveat(directions: Sequence[str], synthetic: Collection[str]) -> str:
    """Return the words that say which of these directions have synthetic data, if any has."""
    affected = [direction for direction in directions if direction in synthetic]
    if len(affected) in (0, len(directions)):
        return "synthetic data" if affected else ""
    return f"synthetic data for {', '.join(map(arrow, affected))}"


def system_labels(systems: Iterable[str], given: Mapping[str, str]) -> dict[str, str]:
    """Return each system's name in tables. The label of `raw` also serves in `raw+aug`."""

    def label(system: str) -> str:
        base, plus, modifier = system.rpartition("+")
        return given.get(system) or (label(base) + plus + modifier if base else system)

    labels = {system: label(system) for system in systems}
    uses = Counter(labels.values())
    return {
        s: text if uses[text] == 1 or s == text else f"{text} ({s})" for s, text in labels.items()
    }
