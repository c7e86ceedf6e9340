"""How large a study's files are, and which of them are still to be fetched."""

from pathlib import Path

from casemt.data.formats.opening import is_url
from casemt.data.sources import mtdata_index
from casemt.data.sources.download import probe
from casemt.data.sources.reader import Corpus
from casemt.data.sources.source import Source
from casemt.io.result_tables import read_tsv
from casemt.restorer.models import encoder
from casemt.study.estimate.training import Assume
from casemt.study.plan import Plan
from casemt.study.rehearsal.folder import Rehearsal
from casemt.text.languages import langs_of

RECORDED = {row["name"]: row for row in read_tsv(Path(__file__).with_name("recorded.tsv"))}
"""The sizes of a few corpora and models, for when no server answers."""

_TIMEOUT = 3
_ENCODER_BYTES = 1_120_000_000
_TEST_ARCHIVE_BYTES = 200_000_000


def _lacks_the_encoder(plan: Plan) -> bool:
    restoring = (d for d, systems in plan.systems.items() for s in systems.values() if s.restores)
    is_used = any(plan.restorer(direction).needs_encoder for direction in restoring)
    return is_used and not plan.config.restorer.encoder and encoder.needs_download()


class Downloads:
    """Learns the sizes of files from the disk, the rehearsal and servers."""

    def __init__(self, plan: Plan, asks_servers: bool, assume: Assume) -> None:
        self._plan, self._surveyed = plan, Rehearsal(plan.config.name).survey().sizes
        self.sizes: dict[str, int] = {}
        may_ask = asks_servers and not plan.config.offline
        is_online = self._learn(plan.urls(with_mtdata=False), may_ask)
        # Only mtdata's index has the other URLs, and it is slow to build.
        is_worth_building = is_online or (asks_servers and bool(plan.config.mirror))
        self._has_index = is_worth_building or mtdata_index.is_built(plan.downloader.cache)
        self._learn(plan.urls(with_mtdata=self._has_index), is_online)

        self._files = [
            (plan.pair_name(langs), file, source)
            for (langs, _), source in plan.sources.items()
            for file in self.files_of(source, langs)
        ]
        self._shared = list(filter(is_url, plan.other_files()))
        self._assume_sizes(assume)
        if _lacks_the_encoder(plan):
            self._shared.append(encoder.HUB_NAME)
            self.sizes[encoder.HUB_NAME] = _ENCODER_BYTES
            assume(f"The restorer downloads XLM-R, of {_ENCODER_BYTES / 1e9:.1f} GB.")

    def _learn(self, urls: list[str], asks_servers: bool) -> bool:
        """Find out the sizes of these files, and return whether more servers are worth asking."""
        for url in urls:
            if path := self._plan.downloader.find(url):
                self.sizes[url] = path.stat().st_size
            elif url in self._surveyed:
                self.sizes[url] = self._surveyed[url]
        asked = [url for url in urls if asks_servers and url not in self.sizes]
        sizes = {url: a.size for url, a in probe(asked, _TIMEOUT).items() if a.size is not None}
        self.sizes |= sizes
        return asks_servers and (bool(sizes) or not asked)

    def _assume_sizes(self, assume: Assume) -> None:
        sources = {file: source for _, file, source in self._files}
        for file in self.unknown():
            source = sources.get(file)
            if row := RECORDED.get(source.name if source else file):
                self.sizes[file] = int(row["bytes"])
            elif source and source.sacrebleu:
                self.sizes[file] = _TEST_ARCHIVE_BYTES
            if file in self.sizes:
                assume(
                    "Without a server, sizes are from casemt's records, and guessed for test sets."
                )

    def files_of(self, source: Source, langs: str) -> list[str]:
        """Return a source's URLs, or mtdata's name for it if the index is not at hand."""
        if source.mtdata and not self._has_index:
            return [source.mtdata]
        return list(Corpus(source, langs_of(langs), self._plan.downloader).downloads())

    def _absent(self, pair: str | None) -> list[str]:
        files = [file for each, file, _ in self._files if pair in (each, None)]
        files += [] if pair else self._shared
        return [
            f for f in dict.fromkeys(files) if not (is_url(f) and self._plan.downloader.find(f))
        ]

    def known_bytes(self, pair: str | None = None) -> int:
        """Return the bytes that a pair or the study has to fetch, as far as they are known."""
        return sum(self.sizes.get(file, 0) for file in self._absent(pair))

    def unknown(self, pair: str | None = None) -> list[str]:
        """Return the files to fetch whose size is not known."""
        return [file for file in self._absent(pair) if file not in self.sizes]
