import gzip

import pytest
from casemt.data.corpus.shards import first_pairs, shard_of
from casemt.data.sources.download import Downloader
from casemt.data.sources.source import Source
from casemt.errors import CasemtError
from casemt.io.decoding import Text
from casemt.io.files import read_json
from casemt.study.steps.sources import read

PAIRS = [(f"Box {n} & more", f"Kiste {n}") for n in range(5000)]


def read_into(out, shards, threads=1):
    lines = ["\t".join(pair).replace("&", "&amp;") for pair in PAIRS]
    file = out.with_name("a.tsv.gz")
    content = "\n".join(["en\tde", *lines[:150], "alone", *lines[150:]])
    file.write_bytes(gzip.compress(content.encode()))
    read(Source(tsv=str(file)), "en-de", shards, Downloader(None), out, threads)
    return [[pair for pair, _ in shard_of([out], shard, out)] for shard in range(shards)]


@pytest.mark.parametrize("threads", [1, 2])
def test_reading_gives_each_pair_once_and_in_one_order_for_any_shard_count(
    threads, tmp_path, monkeypatch
):
    monkeypatch.setattr(Text.blocks, "__defaults__", (9000,))
    (whole,), shards = read_into(tmp_path / "1", 1), read_into(tmp_path / "3", 3, threads)
    assert sorted(whole) == sorted(PAIRS)
    assert [pair for shard in shards for pair in shard] == whole
    summary = read_json(tmp_path / "3/summary.json")
    assert summary["shards"] == list(map(len, shards))
    assert summary["malformed"] == 1
    assert "a.tsv.gz, line 152: " in summary["faults"][0]


def test_a_small_sample_reads_little_of_a_corpus(tmp_path):
    (whole,) = read_into(folder := tmp_path / "read", 1)
    for file in sorted(folder.glob("*.gz"), key=lambda file: file.stat().st_size)[-4:]:
        file.unlink()  # fifteen sixteenths of the pairs
    assert first_pairs([folder], 200, tmp_path) == whole[:200]


def test_a_sort_that_dies_while_it_is_fed_is_named(tmp_path, monkeypatch):
    read_into(folder := tmp_path / "read", 2)
    (sort := tmp_path / "sort").write_text("#!/bin/sh\nexit 2\n")
    sort.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CasemtError, match=r"sort failed with exit status 2\. Is .* full"):
        list(shard_of([folder], 1, tmp_path))
