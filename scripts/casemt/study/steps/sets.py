"""Dev and test sets in their case variants, and files that must line up with them."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from casemt import __version__
from casemt.data.corpus.holdout import POOL, Draw, Sets, draw, earlier_sets
from casemt.data.corpus.shards import Pair, first_pairs
from casemt.data.filtering.filters import FilterSettings, require_recognised
from casemt.data.formats.opening import is_url, without_member
from casemt.data.formats.reading import strict_lines
from casemt.data.sets import ABOUT, Set
from casemt.data.sources.download import Downloader
from casemt.data.sources.reader import Corpus, EvaluationSet
from casemt.data.sources.source import Source
from casemt.errors import CasemtError
from casemt.io.files import atomic_folder, json_digest, read_json, write_json
from casemt.io.layout import DEV, Layout
from casemt.io.streams import write_lines
from casemt.text.languages import langs_of, reversed_direction
from casemt.text.variants import ORIGINAL, VARIANTS


def _is_mostly_capitals(line: str) -> bool:
    return sum(map(str.isupper, line)) > sum(map(str.islower, line))


def build_set(
    source: Source | None,
    held_out: Path | None,
    direction: str,
    pair: str,
    is_tokenized: bool,
    most_lines: int | None,
    downloader: Downloader,
    out: Path,
) -> None:
    """Write a set from its source, or else from the pairs that were held out for it.

    It gets every variant that suits it, so that choosing among them redoes nothing.
    """
    src, tgt = langs_of(direction)
    if source:
        text = Corpus(source, (src, tgt), downloader, langs_of(pair)).evaluation_set()
    else:
        assert held_out
        drawn = [tuple(r if direction == pair else r[::-1]) for r in read_json(held_out)[out.name]]
        text = EvaluationSet(drawn, list(range(len(drawn))), len(drawn), len(drawn))
    rows = text.rows[:most_lines]
    variants = [VARIANTS[ORIGINAL]] if out.name == DEV else VARIANTS.values()
    with atomic_folder(out) as folder:
        for variant in (each for each in variants if each.applies(src)):
            made = (variant.make(row, src, tgt) for row in rows)
            for column, lines in enumerate(zip(*made, strict=True)):
                write_lines(Set(folder).file(variant.name, column), lines)
        about = {
            "direction": direction,
            "lines": len(rows),
            "references": len(rows[0]) - 1,
            "in_capitals": sum(_is_mostly_capitals(row[0]) for row in rows),
            "rows": text.total,
            "last_row_with_text": text.end,
            "positions": text.positions,
            "is_tokenized": source.preprocessed if source else is_tokenized,
            "is_held_out": not source,
        }
        write_json(folder / ABOUT, about)


def _draw_left_in(layout: Layout, pair: str, out: Path) -> Draw:
    """Return the draw of a study that has not stored one, as none did before release 0.4."""
    if out.exists():
        return Draw(sets=read_json(out))
    langs, sets = langs_of(pair), Sets()
    folders = (layout.set(direction, "") for direction in (pair, reversed_direction(pair)))
    abouts = [about for folder in folders for about in folder.glob(f"*/{ABOUT}")]
    for about in sorted(abouts, key=os.path.getmtime, reverse=True):  # some may be left over
        if (built := Set(about.parent)).about.get("is_held_out"):
            first, second = (built.text_in(lang)[0] for lang in langs)
            sets.setdefault(about.parent.name, list(zip(first, second, strict=True)))
    return Draw(sets=sets)


def hold_out(
    corpora: list[Path],
    pair: str,
    sizes: dict[str, int],
    settings: FilterSettings,
    length_model: Path | None,
    layout: Layout,
    downloader: Downloader,
    out: Path,
) -> None:
    """Draw a pair's held-out sets. The filter then excludes their sentences from training.

    Each draw is also stored beside the models, which were trained on all that it left.
    """
    from casemt.study.steps.filtering import filter_for

    rules = filter_for(settings, langs_of(pair), length_model, [], downloader)

    def kept(pairs: list[Pair]) -> list[Pair]:
        verdicts = rules.verdicts(pairs)
        require_recognised(pair, Counter(verdicts))
        return [row for row, rule in zip(pairs, verdicts, strict=True) if not rule]

    store = layout.root / "runs" / f"held-out.{pair}.json"
    draws = [Draw(**each) for each in read_json(store)] if store.exists() else []
    pool = first_pairs(corpora, POOL, out.parent)
    basis = json_digest([pool, settings.model_dump(exclude_defaults=True)])
    earlier = earlier_sets(draws or [_draw_left_in(layout, pair, out)], basis, pool, sizes)
    sets = draw(pool, sizes, langs_of(pair), kept, earlier)
    new = Draw(sets=sets, basis=basis, casemt=__version__)
    write_json(store, [each.model_dump() for each in [*(d for d in draws if d != new), new]])
    write_json(out, sets)


def _length(lines: Sequence[str]) -> int:
    """Count the lines but for blank ones at the end, which would hide a lost line."""
    return max((number for number, line in enumerate(lines, 1) if line), default=0)


def lined_up(lines: Sequence[str], positions: Sequence[int], rows: int) -> list[str] | None:
    """Return the lines that belong to a set, whose own are at these positions in its file.

    There may be a line for each of the set's, or for each of that file's `rows` up to its last with
    text. Text beyond that may answer a blank row, but may as well have been pushed there.
    """
    length, left_out = _length(lines), positions[-1] + 1 - len(positions)
    # With as many blank lines as the set leaves out, a file may have every row, and have lost some.
    if length == len(positions) and not 0 < left_out <= lines[:length].count(""):
        return list(lines[:length])
    is_blank_elsewhere = {at for at, line in enumerate(lines) if line} <= set(positions)
    if length == rows or (length == positions[-1] + 1 and is_blank_elsewhere):
        return [lines[position] for position in positions]
    return None


def _require_the_same_source(file: str, lines: list[str], test: Set, note: Path) -> None:
    """Refuse a file that was first used when the set had other lines."""
    made_for = read_json(note) if note.exists() else {}
    text, source = json_digest(lines), json_digest(test.source())
    if made_for.setdefault(text, source) != source:
        raise CasemtError(
            f"{file} was made for other lines: the set {test.folder} has been replaced, edited or "
            f"drawn anew since. Make the file again, or delete {note} if it still fits."
        )
    write_json(note, made_for)


def _require_no_other_set(file: str, lines: list[str], test: Set) -> None:
    """Refuse a file that has served a set of another name, with other sources and references."""
    note = test.folder.parent / "made-for" / f"{json_digest(lines)[:16]}.json"
    sides = [json_digest(test.source()), json_digest(test.references())]
    if note.exists() and set(read_json(note)).isdisjoint(sides):
        raise CasemtError(
            f"{file} was made for another set than {test.folder}. Make the file again, or delete "
            f"{note} if it still fits."
        )
    write_json(note, sides)


def align(file: str, testset: Path, downloader: Downloader, out: Path) -> None:
    """Take over a file made elsewhere: a source of a set's own, or translations."""
    if is_url(file):
        downloader.verified(without_member(file))
    test, given = Set(testset), list(strict_lines(downloader.file(file)))
    positions, rows = test.about["positions"], test.about["last_row_with_text"]
    if (lines := lined_up(given, positions, rows)) is None:
        whole = len(positions)
        problem = f"{file} has {_length(given)} lines, but the test set {testset} has {whole}."
        if rows != whole:
            problem += f" They come from {rows} rows, which would do too."
        if rows < _length(given) <= test.about["rows"]:
            problem += f" If the lines after line {rows} only answer blank rows, delete them."
        elif "" in given:
            problem += " If a blank line is an empty translation, put a full stop there."
        raise CasemtError(problem)
    _require_the_same_source(file, lines, test, out.with_suffix(".made-for.json"))
    _require_no_other_set(file, lines, test)
    write_lines(out, lines[: test.lines])  # a rehearsal keeps only the start of a set


def own_variant(file: str, testset: Path, downloader: Downloader, out: Path) -> None:
    align(file, testset, downloader, out)
