import pytest
from casemt.data.sources.source import Source
from casemt.study.runtime.origins import _by_content


@pytest.mark.parametrize(
    ("english", "german"),
    [("train", "train.de"), ("a.en", 'the "new" one.de'), ("a.en", "a\\b.de"), ("en", "de")],
)
def test_a_corpus_is_known_by_the_content_of_each_file_whatever_its_name(english, german):
    source = Source(files={"en": english, "de": german})
    before = _by_content(source, {english: "1", german: "2"}.get)
    assert _by_content(source, {english: "1", german: "edited"}.get) != before
    assert _by_content(Source(files={"en": "x", "de": "y"}), {"x": "1", "y": "2"}.get) == before


def test_members_of_one_archive_differ():
    first, second = (Source(tmx=f"all.zip::{name}.tmx") for name in "ab")
    assert _by_content(first, {"all.zip": "1"}.get) != _by_content(second, {"all.zip": "1"}.get)
