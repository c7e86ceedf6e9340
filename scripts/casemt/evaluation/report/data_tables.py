"""The tables about data and encodings."""

from collections import Counter
from collections.abc import Iterator

from casemt.data.filtering.filters import RULES
from casemt.evaluation.analysis.results import Results
from casemt.evaluation.analysis.wording import arrow
from casemt.evaluation.report.building import new_table
from casemt.evaluation.report.table import MISSING, Cell, Table, file_name, number

_UNUSED = "Unused pairs were not judged, since train_size had been reached."


def _count(text: str | int) -> Cell:
    return number(int(text), ",")


def _totals(results: Results, column: str) -> Counter[str]:
    totals: Counter[str] = Counter()
    for row in results.rows("filter"):
        totals[row["pair"]] += int(row.get(column) or 0)
    return totals


def corpora(results: Results) -> Iterator[Table]:
    """Etchegoyhen and Gete 2020, Table 1."""
    table = Table("corpora", "Sentence pairs", ("Set",), results.caveat())
    sets = results.rows("overlap")
    kept = _totals(results, "kept")
    for row in sets:
        column = ("", arrow(row["direction"]))
        if row["pair"] in kept:
            table.put(("train",), column, _count(kept[row["pair"]]))
        label = "dev" if row["role"] == "dev" else f"test: {row['set']}"
        table.put((label,), column, _count(row["lines"]))
    yield table


def filtering(results: Results) -> Iterator[Table]:
    """Jain et al. 2023, Table 5."""
    table = Table(
        "filtering", "Training pairs before and after filtering", ("Pair",), results.caveat()
    )
    kept, unused = _totals(results, "kept"), _totals(results, "unused")
    table.notes = [_UNUSED] if unused.total() else []
    for pair, read in _totals(results, "read").items():
        table.put((pair,), ("", "Raw"), _count(read))
        table.put((pair,), ("", "Unused"), _count(unused[pair]) if unused.total() else MISSING)
        table.put((pair,), ("", "Filtered"), _count(kept[pair]))
        share = 100 * kept[pair] / (read - unused[pair]) if read > unused[pair] else None
        table.put((pair,), ("", "Retained"), number(share, ".0f", "%"))
    yield table


def by_corpus(results: Results) -> Iterator[Table]:
    """Jain et al. 2023, Table 6, and what each rule dropped."""
    sources = Table("sources", "Training corpora of each pair", ("Corpus",), results.caveat())
    rules = Table(
        "filter-rules", "Pairs dropped by each rule", ("Pair", "Corpus"), results.caveat()
    )
    rules.notes = [
        "A pair counts under the first rule that drops it, from left to right.",
        "Excluded pairs share a sentence with a held-out set, or with one that 'exclude' names.",
    ]
    columns = ["read", *RULES, "kept"]
    if _totals(results, "unused").total():
        columns.insert(-1, "unused")
        rules.notes.append(_UNUSED)
    for row in results.rows("filter") if not results.citation else []:
        name = row["corpus"]
        while (row["pair"], name) in rules.rows:  # two files of one name
            name += " (another)"
        sources.put((name,), ("", row["pair"]), Cell("✓"))
        for column in columns:
            rules.put((row["pair"], name), ("", column.capitalize()), _count(row[column]))
    yield from (sources, rules)


def overlap(results: Results) -> Iterator[Table]:
    title = "Dev and test lines that also occur in training"
    table = Table("overlap", title, ("Direction", "Set"), results.caveat())
    table.notes = ["A line counts if either side is in the filtered training data, in any case."]
    for row in results.rows("overlap") if not results.citation else []:
        key = (arrow(row["direction"]), "dev" if row["role"] == "dev" else f"test: {row['set']}")
        table.put(key, ("", "Lines"), _count(row["lines"]))
        table.put(key, ("", "In training"), _count(row["in_training"]))
    yield table


def training(results: Results) -> Iterator[Table]:
    table = new_table(results, "training", "Training", ("Direction", "System", "Seed"))
    table.notes.append("Too long: pairs that Marian dropped for its max-length.")
    for row in sorted(results.rows("training"), key=lambda row: row["direction"]):
        key = (arrow(row["direction"]), row["system"], row["seed"])
        for column in ("pairs", "too_long", "updates"):
            table.put(key, ("", column.capitalize().replace("_", " ")), _count(row[column]))
        for column in ("marian", "devices"):
            cell = Cell(row[column]) if row.get(column) else MISSING
            table.put(key, ("", column.capitalize()), cell)
    yield table


def examples(results: Results) -> Iterator[Table]:
    """Jain et al. 2023, Tables 2 and 3: one sentence through each fitted encoder."""
    tables: dict[str, Table] = {}
    for row in results.rows("examples"):
        direction = row["direction"]
        title = f"'{row['text']}' as each system encodes it: {arrow(direction)}"
        empty = Table(file_name("encodings", direction), title, ("System", "Stage", "Text"))
        empty.caveat = results.caveat(direction)
        for stage, column in (("case scheme", "case_scheme"), ("pieces", "pieces")):
            key = (row["system"], stage, row[column])
            tokens = _count(len(row[column].split(" ")))
            tables.setdefault(direction, empty).put(key, ("", "Tokens"), tokens)
    yield from tables.values()
