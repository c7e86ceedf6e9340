"""Held-out sets, and files that must line up with a set."""

import shutil
from pathlib import Path

import pytest
from casemt.data.corpus import holdout
from casemt.data.filtering.filters import FilterSettings
from casemt.data.sources.download import Downloader
from casemt.data.sources.source import Source
from casemt.errors import CasemtError
from casemt.io.files import read_json, write_json
from casemt.io.layout import Layout
from casemt.io.streams import read_lines, write_lines
from casemt.study.steps import sets, sources

NOWHERE = Downloader(None)
LAYOUT, DRAWN = Layout(Path("study")), Path("study/data/en-de/held-out.json")
PAIRS = [[f"Line {n}", f"Zeile {n}"] for n in range(60)]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def held_out(sizes, pairs=PAIRS, **settings):
    write_lines(Path("corpus.tsv"), map("\t".join, pairs))
    sources.read(Source(tsv="corpus.tsv", columns=["en", "de"]), "en-de", 2, NOWHERE, Path("read"))
    rules = FilterSettings(language=False, **settings)
    sets.hold_out([Path("read")], "en-de", sizes, rules, None, LAYOUT, NOWHERE, DRAWN)
    return read_json(DRAWN)


def test_a_draw_outlives_new_names_and_the_data_folder():
    first = held_out({"test-a": 20, "test-b": 20})
    assert held_out({"test-b": 20, "test-a": 20}) == first
    shutil.rmtree("study/data")
    assert held_out({"test-b": 20, "test-c": 20}) == {
        "test-b": first["test-b"],
        "test-c": first["test-a"],
    }


@pytest.mark.parametrize("change", [{"pairs": PAIRS[:50]}, {"max_length": 9}, {"sizes": {"b": 21}}])
def test_a_change_of_the_users_draws_anew_and_changing_back_finds_the_old_draw(change):
    first = held_out({"a": 20})["a"]
    assert held_out({"b": 20})["b"] == first
    assert held_out(**{"sizes": {"b": 20}} | change)["b"][:20] != first
    assert held_out({"b": 20})["b"] == first


def test_a_draw_outlives_a_release_that_reads_a_few_lines_differently(monkeypatch):
    first = held_out({"a": 20})
    monkeypatch.setattr(holdout, "__version__", "99")
    assert held_out({"a": 20}, [pair for pair in PAIRS if pair not in first["a"][:3]]) == first
    others = [[english + "!", german] for english, german in PAIRS]
    assert all(pair in others for pair in held_out({"a": 20}, others)["a"])


@pytest.mark.parametrize("direction", [None, "en-de", "de-en"])
def test_the_draw_of_an_older_release_is_kept(direction):
    old = {"dev": PAIRS[:5], "test-a": PAIRS[5:9]}
    write_json(DRAWN, old)
    if direction:  # only the sets are left
        for name in old:
            out = LAYOUT.set(direction, name)
            sets.build_set(None, DRAWN, direction, "en-de", False, None, NOWHERE, out)
        shutil.rmtree("study/data")
    assert held_out({"dev": 5, "test-a": 4}) == old


def aligned(given, text, **options):
    """Line a file up with a set. Both are given as lines with | between them."""
    for name, lines in {"en": text, "de": text, "given": given}.items():
        write_lines(Path(name), lines.split("|"))
    source = Source(files={"en": "en", "de": "de"}, **options)
    sets.build_set(source, None, "en-de", "en-de", False, None, NOWHERE, Path("set"))
    sets.align("given", Path("set"), NOWHERE, Path("out.txt"))
    return "|".join(read_lines(Path("out.txt")))


@pytest.mark.parametrize("given", ["1||2|3|", "1||2|3", "1|2|3", "1|2|3|", "1|2|3||", "1|x|2|3|"])
def test_a_file_lines_up_with_a_set_that_has_blank_rows(given):
    assert aligned(given, "a||b|c|") == "1|2|3"


@pytest.mark.parametrize("given", ["1|2", "1|2|3|4|5|6", "1|3|", "1||3|", "1||3||"])
def test_a_file_of_another_length_is_refused(given):
    with pytest.raises(CasemtError, match=r"given has \d lines, but .* has 3. .* 4 rows"):
        aligned(given, "a||b|c|")


@pytest.mark.parametrize("given", ["Heading|1|2|3", "1|2a|2b|3"])
def test_a_blank_row_at_the_end_does_not_make_room_for_an_extra_line(given):
    with pytest.raises(CasemtError, match="given has 4 lines.* after line 3 only answer blank"):
        aligned(given, "a|b|c|")


def test_a_blank_line_at_the_end_does_not_make_up_for_a_lost_one():
    assert aligned("1||3|", "a|b|c") == "1||3"
    with pytest.raises(CasemtError, match="given has 2 lines, but .* has 3. If a blank line"):
        aligned("1|3|", "a|b|c")


def test_a_file_lines_up_with_a_sampled_set():
    text = "a|b|c|d|e|f|g|"
    sample = aligned(text, text, sample=2)
    assert sample == "|".join(read_lines(Path("set/original.src")))
    assert "g" not in sample
    spread = "|".join(line * (line in sample) for line in text.split("|"))
    assert aligned(sample, text, sample=2) == aligned(spread, text, sample=2) == sample
    with pytest.raises(CasemtError, match="given has 6 lines"):
        aligned("b|c|d|e|f|g||", text, sample=2)


@pytest.mark.parametrize("options", [{}, {"sample": 2}])
def test_a_file_is_refused_once_its_set_has_been_replaced(options):
    first = aligned("1|2|3", "a|b|c", **options)
    with pytest.raises(CasemtError, match="given was made for other lines.*delete out.made-for"):
        aligned("1|2|3", "x|y|z", **options)
    aligned("4|5|6", "x|y|z", **options)
    assert aligned("1|2|3", "a|b|c", **options) == first


def test_a_file_is_refused_for_a_replaced_set_of_another_name():
    aligned("1|2|3", "a|b|c")
    Path("out.made-for.json").unlink()  # a new name has a new output
    with pytest.raises(CasemtError, match="given was made for another set"):
        aligned("1|2|3", "x|y|z")
