"""From filtered shards to what Marian trains on."""

import gzip
import hashlib
import logging
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from casemt.data.corpus.augment import augment
from casemt.data.corpus.shards import PAIRS, SUMMARY, Pair, read_pairs
from casemt.data.sets import Set
from casemt.data.sources.download import Downloader
from casemt.errors import CasemtError
from casemt.io.files import atomic_folder, json_digest, read_json, write_json
from casemt.io.progress import batches_with_progress
from casemt.io.streams import expect_lines, line_writer, read_lines, write_lines
from casemt.methods.method import SIDES, Method, Settings, TextOf
from casemt.methods.tokenizers import MosesWmt
from casemt.restorer.settings import RestorerSettings
from casemt.text.languages import langs_of

logger = logging.getLogger(__name__)

EXAMPLE = "This IS a SHORT PHRASE ABOUT a PhD."


@dataclass(frozen=True)
class TrainingText:
    """How one system reads its pair's shards: in which direction, how much, and how augmented."""

    direction: str
    is_reversed: bool
    is_tokenized: bool
    augmentation: dict[str, int] | None = None
    size: int | None = None
    """It takes the first so many pairs, which are a uniform sample."""

    def pairs(self, shards: list[Path], limit: int | None, is_augmented: bool) -> Iterator[Pair]:
        limit = min((n for n in (limit, self.size) if n is not None), default=None)
        pairs = read_pairs((shard / PAIRS for shard in shards), limit)
        if self.is_reversed:
            pairs = ((second, first) for first, second in pairs)
        if is_augmented and self.augmentation:
            pairs = augment(pairs, self.augmentation, *langs_of(self.direction))
        return pairs

    def sides(self, shards: list[Path], limit: int | None, is_augmented: bool) -> TextOf:
        def side(name: str) -> Iterator[str]:
            index = SIDES.index(name)
            return (pair[index] for pair in self.pairs(shards, limit, is_augmented))

        return side


def _pairs_in(shards: list[Path]) -> int:
    return sum(read_json(shard / SUMMARY)["kept"] for shard in shards)


def fit(
    shards: list[Path],
    parent: Path | None,
    text: TrainingText,
    settings: Settings,
    case_sample: int | None,
    subword_sample: int,
    marian_bin: str | None,
    out: Path,
) -> None:
    if text.size and text.size > (available := _pairs_in(shards)):
        logger.warning(
            "Warning: train_size is %s, but %s has only %s pairs. All of them are used.",
            *(f"{text.size:,}", text.direction, f"{available:,}"),
        )
    natural = text.sides(shards, case_sample, is_augmented=False)
    sample = text.sides(shards, subword_sample, is_augmented=True)
    with atomic_folder(out) as folder:
        if parent:
            from casemt.translators.tuning.pieces import fit_on_parent

            fit_on_parent(parent, settings, natural, sample, text.is_tokenized, folder)
            return
        method = Method(settings)
        method.fit_case(natural, text.is_tokenized)
        method.segmenter.marian_bin = marian_bin
        method.fit_subwords(sample, text.is_tokenized)
        method.save(folder)


def fit_restorer(
    shards: list[Path],
    text: TrainingText,
    case_sample: int | None,
    settings: RestorerSettings,
    downloader: Downloader,
    out: Path,
) -> None:
    # Imported here, so that an edit to the restorer does not redo the other steps of this module.
    from casemt.restorer.models import encoder
    from casemt.restorer.restorer import FITTED, PRETRAINED, Restorer, write_manifest
    from casemt.restorer.terms import Options

    options = Options.of(
        settings.term_list, settings.protect, settings.only_capitals, settings.emphasis
    )
    langs = langs_of(text.direction)

    def rows() -> Iterator[Pair]:
        pairs = text.pairs(shards, case_sample, is_augmented=False)
        if not text.is_tokenized:
            return pairs
        first, second = (MosesWmt(lang).detokenize for lang in langs)  # it will be given raw text
        return ((first(source), second(target)) for source, target in pairs)

    if settings.needs_encoder:  # download it now, and not in several jobs at once
        encoder.locate(settings.encoder_folder, downloader.offline)
    with atomic_folder(out) as folder:
        if not settings.needs_text:
            write_manifest(folder, langs, PRETRAINED, options, settings.encoder_folder)
        else:
            fitted = Restorer.fit(langs, rows).with_options(options)
            fitted.save(folder, settings.model or FITTED, settings.encoder_folder)


def encode(shard: Path, earlier: list[Path], method: Path, text: TrainingText, out: Path) -> None:
    """Augment and encode a shard, or as much of it as the `earlier` ones leave of `text.size`."""
    wanted = _pairs_in([shard])
    if text.size:
        wanted = min(wanted, max(0, text.size - _pairs_in(earlier)))
    fitted = Method.load(method)
    lengths: Counter[int] = Counter()
    pairs = text.pairs([shard], wanted, is_augmented=True)
    with atomic_folder(out) as folder:
        with line_writer(folder / "src.gz") as src, line_writer(folder / "tgt.gz") as tgt:
            for batch in batches_with_progress(pairs, "Encoding " + "/".join(out.parts[-4:-2])):
                sides = [
                    list(fitted.side(name).encode(lines, text.is_tokenized))
                    for name, lines in zip(SIDES, zip(*batch, strict=True), strict=True)
                ]
                src.write(sides[0])
                tgt.write(sides[1])
                lengths.update(map(max, *map(fitted.segmenter.counts, sides)))
        for name, writer in zip(SIDES, (src, tgt), strict=True):
            expect_lines(f"{out} ({name})", writer.count, wanted)
        write_json(folder / SUMMARY, lengths)


def _digest_of_text(path: Path, lines: int) -> str:
    """Check a file's line count, and digest its text, however it was compressed."""
    digest, found = hashlib.sha256(), 0
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
            found += block.count(b"\n")
    expect_lines(path, found, lines)
    return digest.hexdigest()


def _example(method: Method) -> dict[str, str] | None:
    if not method.segmenter.gives_pieces:
        return None
    name = SIDES[method.settings.tgt == "en"]
    forms = {"case_scheme": method.side(name, subwords=False), "pieces": method.side(name)}
    return {"text": EXAMPLE} | {form: next(side.encode([EXAMPLE])) for form, side in forms.items()}


def assemble(
    encoded: list[Path], method: Path, dev: Path, augmentation: dict[str, int] | None, out: Path
) -> None:
    """Write one file per side, the encoded dev set, and a digest of all that training will read."""
    fitted, dev_set = Method.load(method), Set(dev)
    lengths: Counter[str] = sum((Counter(read_json(s / SUMMARY)) for s in encoded), Counter())
    dev_pairs = [p for p in zip(dev_set.source(), dev_set.references()[0], strict=True) if all(p)]
    if not dev_pairs:
        raise CasemtError(f"{dev} has no line with both a source and a translation.")
    if augmentation:  # a tuning ends by its dev set, in ordinary and in varied case
        varied = zip(augment(dev_pairs, augmentation, *dev_set.langs), dev_pairs, strict=True)
        dev_pairs += [new for new, old in varied if new != old]
    digests = [
        list(read_lines(method / name))
        if fitted.segmenter.gives_pieces
        else fitted.segmenter.vocabulary()
        for name in fitted.vocabularies
    ]
    with atomic_folder(out) as folder:
        for name, dev_lines in zip(SIDES, zip(*dev_pairs, strict=True), strict=True):
            train, dev_file = folder / f"train.{name}.gz", folder / f"dev.{name}"
            with train.open("wb") as joined:
                for shard in encoded:
                    with (shard / f"{name}.gz").open("rb") as part:
                        shutil.copyfileobj(part, joined)
            write_lines(dev_file, fitted.side(name).encode(dev_lines, dev_set.is_tokenized))
            digests.append(
                [_digest_of_text(train, lengths.total()), _digest_of_text(dev_file, len(dev_pairs))]
            )
        summary = {
            "digest": json_digest(digests),
            "sizes": {path.name: path.stat().st_size for path in sorted(folder.iterdir())},
            "lengths": lengths,
            "example": _example(fitted),
        }
        write_json(folder / SUMMARY, summary)
