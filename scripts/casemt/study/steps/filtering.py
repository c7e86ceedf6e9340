"""Filtering shards, and accounting for what was dropped or leaked."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, islice, pairwise
from pathlib import Path
from typing import Any

from casemt.data.corpus.shards import (
    ORIGINS,
    PAIRS,
    SUMMARY,
    Pair,
    first_pairs,
    read_pairs,
    shard_of,
)
from casemt.data.filtering.fasttext_model import fasttext_identifiers
from casemt.data.filtering.filters import (
    FEWEST_TO_TELL,
    RULES,
    FilterSettings,
    Margin,
    PairFilter,
    require_recognised,
)
from casemt.data.filtering.language import cld2_identifier
from casemt.data.filtering.margin import MarginFilter
from casemt.data.sets import Set
from casemt.data.sources.download import Downloader
from casemt.errors import CasemtError
from casemt.evaluation.metrics.failures import is_leaked
from casemt.io.files import atomic_folder, read_json, write_json
from casemt.io.layout import DEV, set_name
from casemt.io.progress import batches_with_progress
from casemt.io.streams import batched, expect_lines, line_writer, read_lines, write_lines
from casemt.machine.devices import claim_gpus
from casemt.methods.subwords.segmenter import Demands
from casemt.methods.subwords.spm import SentencePiece
from casemt.text.case import case_of
from casemt.text.languages import langs_of

logger = logging.getLogger(__name__)

Judged = tuple[Pair, int, str | None]
"""A pair, the index of its corpus, and the first rule that drops it."""

_UNUSED = "unused"  # read, but not judged, since the sample was full
_SAMPLES = 5
_LENGTH_MODEL_PAIRS = 20_000
_LENGTH_MODEL_PIECES = 8000


def length_model(corpora: list[Path], pair: str, out: Path) -> None:
    """Fit the small subword model in whose pieces the filter measures."""
    cases = list(map(case_of, langs_of(pair)))
    sample = first_pairs(corpora, _LENGTH_MODEL_PAIRS, out.parent)
    model = SentencePiece(Demands())
    model.fit(
        (cases[side].lower(row[side]) for row in sample for side in (0, 1)), _LENGTH_MODEL_PIECES
    )
    with atomic_folder(out) as folder:
        model.save(folder)


class _Tally:
    """What became of each corpus's pairs, with the first few that each rule dropped."""

    def __init__(self, waiting: Mapping[int, int], earlier: dict[str, Any] | None = None) -> None:
        self.waiting = Counter(waiting)
        self.counts: Counter[str] = Counter(earlier["dropped"] if earlier else {})
        self.samples = defaultdict(list, earlier["samples"] if earlier else {})

    def kept(self, judged: Iterable[Judged], what: str) -> Iterator[tuple[Pair, int]]:
        """Yield the pairs that no rule drops, and count the others."""
        total = self.waiting.total()
        for pair, origin, rule in judged:
            self.waiting[origin] -= 1
            if not rule:
                yield pair, origin
                continue
            self.counts[key := f"{origin} {rule}"] += 1
            if self.counts[key] <= _SAMPLES:
                self.samples[key].append([side[:300] for side in pair])
        expect_lines(what, total - self.waiting.total(), total)

    def save(self, folder: Path, kept: int) -> None:
        self.counts.update({f"{origin} {_UNUSED}": n for origin, n in self.waiting.items()})
        write_json(
            folder / SUMMARY, {"kept": kept, "dropped": self.counts, "samples": self.samples}
        )


def _left_of(size: int | None, earlier: Sequence[Path]) -> int | None:
    return size and max(0, size - sum(read_json(shard / SUMMARY)["kept"] for shard in earlier))


def _lowered(sets: list[Path], lang: str) -> set[str]:
    texts = (text for folder in sets for text in Set(folder).text_in(lang))
    return {case_of(lang).lower(line) for text in texts for line in text if line}


def filter_for(
    settings: FilterSettings,
    langs: tuple[str, str],
    length_model: Path | None,
    excluded: list[Path],
    downloader: Downloader,
) -> PairFilter:
    identifiers = []
    if settings.language or settings.language_chunks:
        if model := settings.language_model:
            identifiers = fasttext_identifiers(downloader.file(model).path, langs)
        else:
            identifiers = list(map(cld2_identifier, langs))
    segmenter = None
    if length_model:
        segmenter = SentencePiece(Demands())
        segmenter.load(length_model)
    seen = [_lowered(excluded, lang) for lang in langs]
    return PairFilter(settings, langs, identifiers, segmenter, seen)


def filter(
    corpora: list[Path],
    pair: str,
    shard: int,
    settings: FilterSettings,
    length_model: Path | None,
    excluded: list[Path],
    downloader: Downloader,
    out: Path,
    size: int | None = None,
    earlier: Sequence[Path] = (),
    is_whole: bool = False,
) -> None:
    """Filter a shard, or as much of it as the `earlier` ones leave of `size`.

    If it `is_whole`, it is all or nothing: a pair's margin depends on the rest of its shard.
    """
    wanted, what = _left_of(size, earlier), f"Shard {shard} of {pair}"
    tally = _Tally({n: read_json(x / SUMMARY)["shards"][shard] for n, x in enumerate(corpora)})

    def judged() -> Iterator[Judged]:
        rules = filter_for(settings, langs_of(pair), length_model, excluded, downloader)
        previous, pairs = None, shard_of(corpora, shard, out.parent)
        for batch in batches_with_progress(pairs, f"{what}: filtered"):
            rows = [row for row, _ in batch]
            is_new = [not settings.duplicates or a != b for a, b in pairwise([previous, *rows])]
            verdicts = iter(rules.verdicts(list(compress(rows, is_new))))
            for (row, origin), is_judged in zip(batch, is_new, strict=True):
                yield row, origin, next(verdicts) if is_judged else "duplicate"
            previous = rows[-1]

    kept = islice(tally.kept(judged(), what), None if wanted and is_whole else wanted)
    with atomic_folder(out) as folder:
        with line_writer(folder / PAIRS) as pairs, line_writer(folder / ORIGINS) as origins:
            for batch in batched(kept):
                pairs.write(["\t".join(row) for row, _ in batch])
                origins.write([str(origin) for _, origin in batch])
        tally.save(folder, pairs.count)


def margin(
    shard: Path, earlier: list[Path], size: int | None, settings: Margin, gpus: int, out: Path
) -> None:
    summary = read_json(shard / SUMMARY)
    tally = _Tally(Counter(map(int, read_lines(shard / ORIGINS))), summary)
    rows = zip(read_pairs([shard / PAIRS]), read_lines(shard / ORIGINS), strict=True)
    # Blocks of equal size: a short last one would have too few neighbours.
    blocks = max(1, -(-summary["kept"] // settings.block))

    def judged() -> Iterator[Judged]:
        claim_gpus(gpus)
        margin_filter = MarginFilter(settings, use_gpu=bool(gpus))
        for block in batched(rows, max(1, -(-summary["kept"] // blocks))):
            verdicts = margin_filter.keeps([row for row, _ in block])
            for (row, origin), is_kept in zip(block, verdicts, strict=True):
                yield row, int(origin), None if is_kept else "margin"

    kept = islice(tally.kept(judged(), str(shard)), _left_of(size, earlier))
    with atomic_folder(out) as folder:
        tally.save(folder, write_lines(folder / PAIRS, ("\t".join(row) for row, _ in kept)))


def filter_statistics(corpora: list[Path], shards: list[Path], pair: str, out: Path) -> None:
    """Sum up the filter's work, and say so if it looks like a mistake."""
    summaries = [read_json(folder / SUMMARY) for folder in shards]
    counts = sum((Counter(summary["dropped"]) for summary in summaries), Counter[str]())
    rows: list[dict[str, Any]] = []
    for origin, corpus in enumerate(read_json(folder / SUMMARY) for folder in corpora):
        keys = {rule: f"{origin} {rule}" for rule in RULES}
        dropped = {rule: counts[key] for rule, key in keys.items()}
        samples = {
            rule: [row for s in summaries for row in s["samples"].get(key, [])][:_SAMPLES]
            for rule, key in keys.items()
        }
        dropped["malformed"] = corpus["malformed"]
        samples["malformed"] = [[fault, ""] for fault in corpus["faults"]]
        read, unused = sum(corpus["shards"]) + corpus["malformed"], counts[f"{origin} {_UNUSED}"]
        kept = read - unused - sum(dropped.values())
        row = {"corpus": corpus["name"], "read": read, _UNUSED: unused, "kept": kept}
        rows.append(row | {"dropped": dropped, "samples": samples})
    verdicts = sum((Counter({None: row["kept"], **row["dropped"]}) for row in rows), Counter())
    require_recognised(pair, verdicts)
    warnings = [warning for row in rows if (warning := _suspicion(pair, row))]
    if not any(row["kept"] for row in rows):
        raise CasemtError(" ".join([f"Filtering left nothing of {pair}.", *warnings]))
    for warning in warnings:
        logger.warning("%s", warning)
    write_json(out, {"corpora": rows, "warnings": warnings})


def _suspicion(pair: str, row: dict[str, Any]) -> str | None:
    """Return a warning if the filter has dropped most of what it judged of a corpus."""
    # The malformed pairs are those of the whole corpus, and not of the sample.
    dropped = row["dropped"] | ({"malformed": 0} if row[_UNUSED] else {})
    judged, rule = row["kept"] + sum(dropped.values()), max(dropped, key=dropped.__getitem__)
    if 2 * row["kept"] >= judged or (row[_UNUSED] and judged < FEWEST_TO_TELL):
        return None
    hints = {
        "language": " Are its sides swapped, or in another language?",
        "chunks": " Are its sides swapped, or its lines very short?",
        "copy": " Are both sides the same text?",
    }
    among = "sampled from" if row[_UNUSED] else "of"
    return (
        f"The filter kept {row['kept']:,} of the {judged:,} pairs {among} {row['corpus']} "
        f"({pair}); the {rule} rule dropped {dropped[rule]:,}.{hints.get(rule, '')}"
    )


def overlap(shards: list[Path], sets: list[Path], pair: str, out: Path) -> None:
    """Count the lines of each set that have a sentence that is also in training, ignoring case."""
    langs = langs_of(pair)
    lower = [case_of(lang).lower for lang in langs]
    wanted = [_lowered(sets, lang) for lang in langs]
    found: list[set[str]] = [set(), set()]
    for batch in batched(read_pairs(shard / PAIRS for shard in shards)):
        for side in (0, 1):
            found[side] |= wanted[side].intersection(lower[side](row[side]) for row in batch)
    rows = []
    for folder in sets:
        hits = [
            [lower[side](line) in found[side] for line in text]
            for side, lang in enumerate(langs)
            for text in Set(folder).text_in(lang)
        ]
        leaked, lines = sum(map(any, zip(*hits, strict=True))), Set(folder).lines
        direction = folder.parent.name
        if is_leaked(leaked, lines):
            name, harm = f"the test set {set_name(folder.name)}", "its scores will be too high"
            if folder.name == DEV:
                name, harm = "the dev set", "it cannot pick the best checkpoint"
            logger.warning(
                "Warning: %d of the %d lines of %s (%s) are in the training data, so %s. "
                "List it under 'exclude'.",
                *(leaked, lines, name, direction, harm),
            )
        rows.append(
            {"direction": direction, "folder": folder.name, "lines": lines, "in_training": leaked}
        )
    write_json(out, rows)
