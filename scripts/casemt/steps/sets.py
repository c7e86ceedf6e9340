"""Dev and test sets, in their case variants."""

from pathlib import Path

from casemt.experiment.plan import langs_of
from casemt.experiment.sets import Set
from casemt.sources.corpus import Corpus
from casemt.sources.download import Downloader
from casemt.sources.source import Source
from casemt.text.files import atomic_folder, write_json
from casemt.text.lines import write_lines
from casemt.text.variants import VARIANTS


def build(
    source: Source, direction: str, variants: list[str], downloader: Downloader, out: Path
) -> None:
    src, tgt = langs_of(direction)
    rows = list(Corpus(source, (src, tgt), downloader).evaluation_rows())
    with atomic_folder(out) as folder:
        for variant in {"original", *variants}:
            made = (VARIANTS[variant].make(row, src, tgt) for row in rows)
            for number, lines in enumerate(zip(*made, strict=True)):
                write_lines(Set(folder).file(variant, number), lines)
        about = {
            "direction": direction,
            "lines": len(rows),
            "references": len(rows[0]) - 1,
            "is_tokenized": source.preprocessed,
        }
        write_json(folder / "set.json", about)
