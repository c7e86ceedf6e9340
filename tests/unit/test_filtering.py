import logging
import random
from collections import Counter

import pytest
from casemt.corpus.augment import DEFAULT_RATES, augment
from casemt.corpus.shards import PAIRS, read_pairs
from casemt.errors import CasemtError
from casemt.filtering.filters import FilterSettings, Margin, PairFilter
from casemt.filtering.language import cld2_identifier
from casemt.filtering.margin import MarginFilter
from casemt.sources.download import Downloader
from casemt.sources.source import Source
from casemt.steps import filtering, sets, sources
from casemt.synthetic import lexicon
from casemt.text.files import read_json
from casemt.text.lines import read_lines, write_lines
from support import synthetic

ENGLISH = "The children are playing in the garden behind the old house."
GERMAN = "Die Kinder spielen im Garten hinter dem alten Haus."
FRENCH = "Les enfants jouent dans le jardin derrière la vieille maison."
NOWHERE = Downloader(None)


def verdict(pair, **settings):
    identifiers = [cld2_identifier("en"), cld2_identifier("de")]
    return PairFilter(FilterSettings(**settings), ("en", "de"), identifiers).verdicts([pair])[0]


@pytest.mark.parametrize(
    ("pair", "rule", "switch"),
    [
        ((ENGLISH, ""), "length", "length"),
        ((ENGLISH, "Wort " * 201), "length", "length"),
        (("1 2 3 4 5", "1 2 3 4 6"), "copy", "copies"),
        ((ENGLISH, FRENCH), "language", "language"),
        ((GERMAN, ENGLISH), "language", "language"),
    ],
)
def test_each_rule_drops_and_can_be_switched_off(pair, rule, switch):
    assert verdict(pair) == rule
    assert verdict(pair, **{switch: False}) is None


def test_all_caps_and_short_lines_are_kept():
    assert verdict((ENGLISH.upper(), GERMAN.upper())) is None
    assert verdict(("Yes.", "Ja.\ufffe")) is None
    assert verdict(("Yes.", "Ja."), language_chunks=True) == "chunks"


def filtered(folder, corpora, shards, excluded=(), settings=None, **options):
    """The data steps, chained as the rules chain them."""
    read = []
    for number, pairs in enumerate(corpora):
        path = folder / f"corpus{number}.tsv"
        write_lines(path, map("\t".join, pairs))
        read.append(folder / f"read{number}")
        source = Source(tsv=str(path), columns=["en", "de"], **options)
        sources.read(source, "en-de", shards, NOWHERE, read[-1])
    filtering.length_model(read, "en-de", shards, folder / "model")
    outs = [folder / f"shard{shard}" for shard in range(shards)]
    for shard, out in enumerate(outs):
        arguments = (settings or FilterSettings(), folder / "model", list(excluded), NOWHERE, out)
        filtering.filter_shard(read, "en-de", shard, *arguments)
    filtering.statistics(read, outs, "en-de", folder / "statistics.json")
    return list(read_pairs(out / PAIRS for out in outs)), read_json(folder / "statistics.json")


def test_kept_pairs_their_order_and_the_counts_are_the_same_for_any_shard_count(tmp_path):
    pairs = list(dict.fromkeys(synthetic(300)))
    corpora = [pairs[:200], [*pairs[150:], (ENGLISH, FRENCH), ("alone",)]]
    one, seven = (filtered(tmp_path / str(shards), corpora, shards) for shards in (1, 7))
    assert one[0] == seven[0]
    assert len(one[0]) == len(set(one[0])) > 0.9 * len(pairs)
    assert one[0][:20] != pairs[:20]
    second = one[1]["corpora"][1]
    assert second["dropped"] == seven[1]["corpora"][1]["dropped"]
    assert (second["dropped"]["duplicate"], second["dropped"]["malformed"]) == (50, 1)
    assert sum(corpus["kept"] for corpus in one[1]["corpora"]) == len(one[0])


def test_preprocessed_corpora_keep_every_line(tmp_path):
    kept, _ = filtered(tmp_path, [[(ENGLISH, FRENCH)] * 3], 2, preprocessed=True)
    assert len(kept) == 3


def test_swapped_columns_are_called_out(tmp_path, caplog):
    with pytest.raises(CasemtError, match="left nothing.*swapped"):
        filtered(tmp_path / "all", [[(GERMAN, ENGLISH)]], 1)
    with caplog.at_level(logging.WARNING):
        filtered(tmp_path / "one", [[(GERMAN, ENGLISH)], [(ENGLISH, GERMAN)]], 1)
    assert "kept 0 of the 1 pairs of corpus0.tsv" in caplog.text


def test_overlap_is_reported_and_excluded_ignoring_case(tmp_path):
    write_lines(tmp_path / "test.tsv", [f"{ENGLISH.upper()}\tanders", "new\tneu"])
    source, folder = (
        Source(tsv=str(tmp_path / "test.tsv"), columns=["en", "de"]),
        tmp_path / "de-en/dev",
    )
    sets.build(source, "de-en", "en-de", NOWHERE, folder)
    corpora = [[(ENGLISH, GERMAN), ("Yes.", "Ja.")]]
    filtered(tmp_path / "a", corpora, 1)
    filtering.overlap([tmp_path / "a/shard0"], [folder], "en-de", tmp_path / "overlap.json")
    assert read_json(tmp_path / "overlap.json")[0]["in_training"] == 1
    assert filtered(tmp_path / "b", corpora, 1, [folder])[0] == [("Yes.", "Ja.")]


def test_augmentation_takes_one_line_in_33_for_each_variant():
    pairs = [(f"The cat {n}", f"Die Straße {n}") for n in range(33_000)]
    augmented = list(augment(pairs, DEFAULT_RATES, "en", "de"))
    kinds = Counter((source[:7], target[:5]) for source, target in augmented)
    assert set(kinds) == {
        ("The cat", "Die S"),
        ("THE CAT", "DIE S"),
        ("the cat", "Die S"),
        ("The Cat", "Die S"),
    }
    assert all(900 < count < 1100 for _, count in kinds.most_common()[1:])
    assert list(augment(pairs[::-1], DEFAULT_RATES, "en", "de")) == augmented[::-1]
    assert list(augment(pairs, DEFAULT_RATES, "ja", "de")) == pairs
    assert "The Cat" not in {source[:7] for source, _ in augment(pairs, DEFAULT_RATES, "fr", "de")}


def test_synthetic_test_sentences_are_not_in_training():
    train = {english for english, _ in synthetic(20_000)}
    assert train.isdisjoint(
        english for split in ("dev", "test") for english, _ in synthetic(500, split)
    )


def test_synthetic_german_agrees_in_gender_and_case():
    text = " ".join(german for _, german in synthetic(5000))
    for phrase in (
        "Ein alter Mann",
        "einen alten Ball",
        "ein altes Buch",
        "im alten Haus",
        "einer alten Schule",
    ):
        assert phrase in text
    assert not any(f"ein {noun} " in text for _, noun, gender in lexicon.THINGS if gender != "n")


def test_the_margin_rule_finds_misaligned_pairs(shared):
    pytest.importorskip("sentence_transformers", reason="needs the margin extra")
    folder = shared / "mirror/raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw"
    pairs = list(
        zip(*(read_lines(folder / f"val.{lang}.gz") for lang in ("en", "de")), strict=True)
    )
    random.Random(1).shuffle(pairs)
    spoiled = [(pairs[n][0], pairs[(n + 1) % 100][1]) for n in range(100)] + pairs[100:]
    order = random.Random(2).sample(range(len(pairs)), len(pairs))
    settings = Margin(model="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    kept = MarginFilter(settings, use_gpu=False).keeps([spoiled[n] for n in order])
    counts = Counter((n < 100, is_kept) for n, is_kept in zip(order, kept, strict=True))
    assert counts[True, False] >= 90
    assert counts[False, False] <= 0.05 * (len(pairs) - 100)
