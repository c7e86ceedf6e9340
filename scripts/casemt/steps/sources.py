"""Downloading sources, and reading them into shards."""

from functools import partial
from pathlib import Path

from casemt.corpus.scatter import pack, scatter
from casemt.corpus.shards import SUMMARY
from casemt.experiment.plan import langs_of
from casemt.sources.corpus import Corpus
from casemt.sources.download import Downloader
from casemt.sources.source import Source
from casemt.text.files import atomic_folder, file_digest, write_json


def download(source: Source, langs: str, downloader: Downloader, out: Path) -> None:
    """Fetch and verify a source's files, and record their checksums."""
    urls = Corpus(source, langs_of(langs), downloader).downloads()
    checksums = {url: downloader.verified(url, checksum)[1] for url, checksum in urls.items()}
    checksums |= {path: f"sha256:{file_digest(Path(path))}" for path in source.local_paths()}
    write_json(out, checksums)


def download_file(url: str, downloader: Downloader, out: Path) -> None:
    write_json(out, {url: downloader.verified(url)[1]})


def read(
    source: Source, pair: str, shards: int, downloader: Downloader, out: Path, threads: int = 1
) -> None:
    corpus = Corpus(source, langs_of(pair), downloader)
    with atomic_folder(out) as folder:
        packs = corpus.map_training_rows(partial(pack, shards=shards), threads)
        summary = {
            "name": source.name,
            "is_exempt": source.preprocessed,
            "shards": scatter(packs, folder, shards),
            "malformed": corpus.tally.dropped,
            "faults": list(map(str, corpus.tally.first_faults)),
        }
        write_json(folder / SUMMARY, summary)
