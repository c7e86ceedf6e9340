"""The result tables that set systems side by side: paired tests, and sentences."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np

from casemt.analysis.sentences import SENTENCE_COLUMNS, telling_sentences
from casemt.io.files import read_json
from casemt.io.tsv import write_tsv
from casemt.metrics.quality import Score
from casemt.metrics.registry import BOOTSTRAPPED
from casemt.metrics.significance import compare, interval
from casemt.study.layout import Layout, set_folder, slug
from casemt.study.plan import Evaluation
from casemt.study.sets import Set

Row = dict[str, Any]

_KEYS = ("direction", "testset", "variant")


def _significance(layout: Layout, variant: str, group: list[Evaluation]) -> Iterator[Row]:
    """Test every system against every other, so that the baseline is a matter of display alone."""
    for metric in (each.name for each in BOOTSTRAPPED):
        systems = defaultdict(list)
        for each in group:
            value = read_json(layout.quality(*each.place))["values"][variant][metric]
            with np.load(layout.bootstrap(*each.place)) as resampled:
                score = Score(value, "", resampled[f"{slug(variant)} {metric}"])
            systems[each.run.system].append(score)
        intervals = {system: round(interval(seeds), 6) for system, seeds in systems.items()}
        for system, other in [*zip(systems, systems, strict=True), *permutations(systems, 2)]:
            result = compare(systems[system], systems[other])
            yield {
                "metric": metric,
                "system": system,
                "interval": intervals[system],
                "against": other,
                "difference": round(result.difference, 6),
                "p_value": round(result.p_value, 6),
                "significant": int(result.is_significant),
            }


def _sentences(layout: Layout, variant: str, group: list[Evaluation]) -> Iterator[Row]:
    """Return the rows for the sentence browser, from the first seed of each system."""
    test = Set(layout.set(group[0].run.direction, set_folder(group[0].testset)))
    files = {
        each.run.system: layout.translation(*each.place, slug(variant)) for each in group[::-1]
    }
    outputs = {system: test.read(file) for system, file in files.items()}
    return telling_sentences(test, variant, outputs)


def write_comparisons(layout: Layout, evaluations: list[Evaluation], out: Path) -> None:
    groups = defaultdict(list)
    for each in evaluations:
        for variant in each.variants:
            groups[each.run.direction, each.testset, variant].append(each)
    tests = ("metric", "system", "interval", "against", "difference", "p_value", "significant")
    for name, make, columns in (
        ("significance", _significance, tests),
        ("sentences", _sentences, SENTENCE_COLUMNS),
    ):
        rows = (
            dict(zip(_KEYS, key, strict=True)) | row
            for key, group in groups.items()
            for row in make(layout, key[2], group)
        )
        write_tsv(out / f"{name}.tsv", (*_KEYS, *columns), rows)
