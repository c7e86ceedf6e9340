"""Dev and test sets, in their case variants."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from casemt.corpus.corpus import Corpus
from casemt.corpus.download import Downloader
from casemt.corpus.source import Source
from casemt.experiment.plan import langs_of
from casemt.text.files import atomic_folder, read_json, write_json
from casemt.text.lines import expect_lines, read_lines, write_lines
from casemt.text.variants import Variant, source_variant, target_variant


@dataclass(frozen=True)
class Set:
    """A set's folder. These are small, and scoring needs them whole, so they are read as lists."""

    folder: Path

    @cached_property
    def _about(self) -> dict[str, Any]:
        return dict(read_json(self.folder / "set.json"))

    @property
    def lines(self) -> int:
        return int(self._about["lines"])

    @property
    def langs(self) -> tuple[str, str]:
        return langs_of(self._about["direction"])

    @property
    def is_tokenized(self) -> bool:
        return bool(self._about["is_tokenized"])

    def file(self, variant: str, column: int) -> Path:
        """Column 0 is the source, and the others are references."""
        return self.folder / (f"{variant}.ref{column}" if column else f"{variant}.src")

    def read(self, path: Path) -> list[str]:
        """A file that must have a line for each of the set's."""
        lines = list(read_lines(path))
        expect_lines(path, len(lines), self.lines)
        return lines

    def source(self, variant: str = "original") -> list[str]:
        return self.read(self.file(variant, 0))

    def references(self, variant: str = "original") -> list[list[str]]:
        return [self.read(self.file(variant, n + 1)) for n in range(self._about["references"])]

    def text_in(self, lang: str) -> list[list[str]]:
        return [self.source()] if lang == self.langs[0] else self.references()


def build(
    source: Source, direction: str, variants: list[Variant], downloader: Downloader, out: Path
) -> None:
    src, tgt = langs_of(direction)
    rows = list(Corpus(source, (src, tgt), downloader).evaluation_rows())
    columns = list(zip(*rows, strict=True))
    with atomic_folder(out) as folder:
        for variant in {"original", *variants}:
            for number, lines in enumerate(columns):
                convert = target_variant(variant, tgt) if number else source_variant(variant, src)
                write_lines(Set(folder).file(variant, number), map(convert, lines))
        about = {
            "direction": direction,
            "lines": len(rows),
            "references": len(columns) - 1,
            "is_tokenized": source.preprocessed,
        }
        write_json(folder / "set.json", about)
