"""What can be said of a system before any training: lengths, wasted vocabulary, and losses."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any

from casemt.data.sets import Set
from casemt.evaluation.analysis.results import REHEARSAL
from casemt.evaluation.analysis.wording import arrow, label_of, synthetic_caveat, system_labels
from casemt.evaluation.report.render import as_plain_text, write_tables
from casemt.evaluation.report.table import Table, number
from casemt.io.files import read_json, write_json
from casemt.io.result_tables import write_tsv
from casemt.io.streams import count_tokens
from casemt.methods.method import Method
from casemt.methods.side import Side
from casemt.restorer.restorer import Restorer
from casemt.text.case import case_of
from casemt.text.variants import ORIGINAL

_HEADINGS = {
    "source_length": "Source",
    "reference_length": "Reference",
    "round_trip_percent": "Intact %",
    "case_duplicates_percent": "Case duplicates %",
}
_NOTE = (
    "Source and Reference: mean tokens per test sentence. Intact: lines of either side that come "
    "back unchanged from encoding and decoding. Case duplicates: pieces that repeat another in a "
    "different case. Bold is the best of its column."
)


def _duplicate_percent(method: Method) -> float:
    """Pieces that only repeat another in a different case, or with a marker glued on."""
    pieces = [piece for piece in method.segmenter.vocabulary() if not piece.startswith("<0x")]
    without_markers = str.maketrans("", "", method.segmenter.demands.markers)
    lower = case_of(method.settings.tgt).lower
    distinct = {lower(piece.translate(without_markers) or piece) for piece in pieces}
    return 100 * (1 - len(distinct) / len(pieces))


def _measure(side: Side, lines: Sequence[str]) -> tuple[float, list[bool]]:
    encoded = list(side.encode(lines))
    survives = [side.decode(tokens) == line for tokens, line in zip(encoded, lines, strict=True)]
    return fmean(map(count_tokens, encoded)), survives


def _rows(
    method: Method, restorer: Restorer | None, sets: list[Set], variants: list[str]
) -> Iterator[tuple[str, str, float]]:
    for variant in variants:
        source = [line for test in sets for line in test.source(variant)]
        # Behind a restorer, the model reads and writes ordinary case.
        written = ORIGINAL if restorer else variant
        reference = [line for test in sets for line in test.references(written)[0]]
        if restorer:
            source = [restorer.restore(line).text for line in source]
        source_length, source_survives = _measure(method.side("src"), source)
        reference_length, survives = _measure(method.side("tgt"), reference)
        yield variant, "source_length", source_length
        yield variant, "reference_length", reference_length
        yield variant, "round_trip_percent", 100 * fmean(source_survives + survives)
    yield "", "case_duplicates_percent", _duplicate_percent(method)


def screen_direction(
    systems: list[str],
    methods: list[Path],
    restoring: list[str],
    restorer: Path | None,
    sets: list[Path],
    variants: list[str],
    out: Path,
) -> None:
    """Measure each system's method on a direction's test sets. The `restoring` have +restore."""
    tests = list(map(Set, sets))
    loaded = Restorer.load(restorer) if restorer else None
    rows: list[dict[str, Any]] = []
    for system, folder in zip(systems, methods, strict=True):
        own_restorer = loaded if system in restoring else None
        where = {"direction": "-".join(tests[0].langs), "system": system}
        for variant, metric, value in _rows(Method.load(folder), own_restorer, tests, variants):
            rows.append(where | {"variant": variant, "metric": metric, "value": round(value, 4)})
    write_json(out, rows)


def _table(direction: str, rows: Iterable[dict[str, Any]], caveat: str) -> Table:
    title = f"Before training: {arrow(direction)}"
    table = Table(f"screen-{direction}", title, ("System",), caveat, [_NOTE])
    for row in rows:
        column = (label_of(row["variant"]) or "Vocabulary", _HEADINGS[row["metric"]])
        table.put((row["system"],), column, number(row["value"]))
    for column in table.columns:
        if column[1] != _HEADINGS["round_trip_percent"]:
            table.mark_best_in(column, lowest=True)
    return table


def screen(
    measured: list[Path],
    synthetic: list[str],
    labels: dict[str, str],
    is_rehearsal: bool,
    table: Path,
    out: Path,
) -> None:
    rows = [row for path in measured for row in read_json(path)]
    write_tsv(table, ("direction", "system", "variant", "metric", "value"), rows)
    names = system_labels((row["system"] for row in rows), labels)
    tables = []
    for direction, own in groupby(rows, lambda row: row["direction"]):
        caveat = REHEARSAL if is_rehearsal else synthetic_caveat([direction], synthetic)
        tables.append(_table(direction, own, caveat).labelled(names))
    write_tables(tables, list(map(as_plain_text, tables)), f"These tables are in {out}.", out)
