"""A configured source as a stream of cleaned rows, whatever its format."""

import hashlib
import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from casemt.casing.truecase import detruecase
from casemt.errors import CasemtError
from casemt.formats.opening import MEMBER, File
from casemt.formats.reading import Fault, Row, clean, parallel_rows, respace, strictly
from casemt.formats.tally import Tally
from casemt.formats.tmx import tmx_rows
from casemt.formats.tsv import tsv_rows
from casemt.sources import mtdata_index, sacrebleu_sets
from casemt.sources.download import Downloader
from casemt.synthetic.grammar import synthetic_rows
from casemt.text.case import case_of

if TYPE_CHECKING:  # pydantic is slow to start, and files on a command line need none
    from casemt.sources.source import Source

Placed = tuple[int, tuple[str, ...]]

_TITLE_SHARE = 0.8


@dataclass(frozen=True)
class EvaluationSet:
    rows: list[tuple[str, ...]]
    positions: list[int]
    """Each row's index among the file's data rows, blank and unpicked ones included."""
    total: int
    """The number of the file's data rows."""


class Corpus:
    """Rows have the source sentence first, then one translation or several references."""

    def __init__(
        self,
        source: "Source",
        langs: tuple[str, str],
        downloader: Downloader,
        pair: tuple[str, str] | None = None,
    ) -> None:
        """`pair` is the config's order of `langs`, which a table's "source" and "target" follow."""
        self.source, self.langs, self._downloader, self._pair = source, langs, downloader, pair
        self.tally = Tally()

    @staticmethod
    def of_files(paths: list[Path], langs: tuple[str, str]) -> "LocalCorpus":
        """Two line-aligned files, or one file that holds both languages."""
        return LocalCorpus(paths, langs)

    def downloads(self) -> dict[str, str | None]:
        """The URLs it needs, each with the checksum that its catalogue gives."""
        if self.source.sacrebleu:
            return sacrebleu_sets.downloads(self.source.sacrebleu, "-".join(self.langs))
        if self.source.mtdata:
            return dict.fromkeys(self._mtdata_entry(self.source.mtdata).urls)
        return dict.fromkeys(self.source.urls())

    def training_rows(self, convert: Callable[[str], str] = clean) -> Iterator[tuple[str, ...]]:
        """Cleaned pairs. A few unreadable ones are dropped and counted; many are an error."""
        return (row for _, row in self._picked(self._rows(), convert))

    def evaluation_set(self) -> EvaluationSet:
        """Text as it is, spacing aside. An unreadable line is an error, unless lines are picked."""
        rows = self._rows()
        if not (self.source.sample or self.source.titles):
            rows = strictly(rows)
        picked = list(self._picked(rows, clean if self.source.preprocessed else respace))
        return EvaluationSet([row for _, row in picked], [at for at, _ in picked], self._total)

    def evaluation_rows(self) -> Iterator[tuple[str, ...]]:
        return iter(self.evaluation_set().rows)

    def _counted(self, rows: Iterable[Row]) -> Iterator[Row]:
        cases = list(map(case_of, self.langs))
        self._total = 0
        for row in rows:
            self._total += 1
            if self.source.preprocessed and not isinstance(row, Fault):
                row = tuple(map(detruecase, row, cases))
            yield row

    def _readable(self, rows: Iterable[Row], convert: Callable[[str], str]) -> Iterator[Placed]:
        self.tally = Tally()
        for row in self.tally.readable(self._counted(rows), convert):
            yield self._total - 1, row
        self.tally.judge(self.source.name)

    def _picked(self, rows: Iterable[Row], convert: Callable[[str], str]) -> Iterator[Placed]:
        placed = self._readable(rows, convert)
        if self.source.titles:
            english = self.langs.index("en")
            placed = ((at, row) for at, row in placed if _is_title(row[english]))
        if self.source.sample:
            placed = _sample(placed, self.source.sample, self.source.seed)
        first = next(placed, None)
        if first is None:
            raise CasemtError(
                f"{self.source.name} holds no {'titles' if self.source.titles else 'text'}."
            )
        return chain([first], placed)

    def _file(self, location: str, usual_member: str) -> File:
        place, _, member = location.partition(MEMBER)
        path = self._downloader.locate(place) if place in self.source.urls() else Path(place)
        return File(path, member, usual_member)

    def _rows(self) -> Iterable[Row]:
        source, (src, tgt) = self.source, self.langs
        if source.files:
            sides = [(src, source.files_of(src)[0]), *((tgt, f) for f in source.files_of(tgt))]
            return parallel_rows([self._file(place, f"*.{lang}") for lang, place in sides])
        if source.tsv and source.columns:
            columns = list(map(source.columns.index, self.langs))
            file = self._file(source.tsv, "*.tsv")
            return tsv_rows(file, columns, self.langs, source.header, source.quoted)
        if source.tmx:
            return tmx_rows(self._file(source.tmx, "*.tmx"), self.langs)
        if source.sacrebleu:
            archives = [self._downloader.locate(*entry) for entry in self.downloads().items()]
            direction = f"{src}-{tgt}"
            return sacrebleu_sets.sacrebleu_rows(
                source.sacrebleu, direction, source.references, archives
            )
        if source.mtdata:
            return self._mtdata_rows(self._mtdata_entry(source.mtdata))
        assert source.synthetic
        return synthetic_rows(source.synthetic, self.langs, source.size, source.seed)

    def _mtdata_entry(self, name: str) -> mtdata_index.Entry:
        entry = mtdata_index.look_up(name, self._downloader.cache)
        if set(entry.langs) != set(self.langs):
            raise CasemtError(f"{name} is {'-'.join(entry.langs)}, not {'-'.join(self.langs)}.")
        return entry

    def _mtdata_rows(self, entry: mtdata_index.Entry) -> Iterable[Row]:
        paths = list(map(self._downloader.locate, entry.urls))
        order = list(map(entry.langs.index, self.langs))
        if entry.format == "text":
            return parallel_rows([File(paths[side], entry.members[side]) for side in order])
        files = [File(paths[0], member) for member in entry.members]
        if entry.format == "tmx":
            return chain.from_iterable(tmx_rows(file, self.langs) for file in files)
        columns = [entry.columns[side] for side in order]
        return chain.from_iterable(
            tsv_rows(file, columns, self.langs, header=False, quoted=False) for file in files
        )


class LocalCorpus:
    """Files named on a command line, where both sides may be in one language."""

    def __init__(self, paths: list[Path], langs: tuple[str, str]) -> None:
        if len(paths) > 2:
            raise CasemtError("Name two text files, one TSV file or one TMX file.")
        self._locations = list(map(str, paths))
        self.langs = langs

    def training_rows(self, convert: Callable[[str], str] = clean) -> Iterator[tuple[str, ...]]:
        tally = Tally()
        yield from tally.readable(self._rows(), convert)
        tally.judge(self._locations[0])

    def _rows(self) -> Iterable[Row]:
        if len(self._locations) == 2:
            sides = zip(self._locations, self.langs, strict=True)
            return parallel_rows([File.at(location, f"*.{lang}") for location, lang in sides])
        file = File.at(self._locations[0], "*.t[ms][xv]")
        file.require_rereadable()
        with file.open() as stream:
            start = stream.read(4096).replace(b"\0", b"")
        is_tmx = b"<tmx" in start or start.lstrip(b"\xef\xbb\xbf\xff\xfe").startswith(b"<?xml")
        return tmx_rows(file, self.langs) if is_tmx else tsv_rows(file, [0, 1], self.langs)


def _is_title(english: str) -> bool:
    words = english.split()
    return sum(word.istitle() for word in words) > _TITLE_SHARE * len(words)


def _sample(rows: Iterable[Placed], size: int, seed: int) -> Iterator[Placed]:
    """Rows in their own order. The choice is the same in both directions of a pair."""

    def lot(numbered: tuple[int, Placed]) -> bytes:
        return hashlib.blake2b(b"%d %d" % (seed, numbered[0]), digest_size=8).digest()

    complete = ((at, row) for at, row in rows if all(row))
    for _, row in sorted(heapq.nsmallest(size, enumerate(complete), key=lot)):
        yield row
