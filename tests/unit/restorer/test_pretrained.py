"""The pretrained restorer: on a tiny random encoder, and with CASEMT_REAL_ENCODER=1 on XLM-R."""

import os
import shutil
import subprocess
import sys
from operator import eq
from unittest import mock

import casemt as api
import numpy as np
import pytest
from casemt.errors import CasemtError
from casemt.restorer.models import encoder
from casemt.text.case import case_of
from support import FIXTURES, casemt, cases, real_lines, synthetic, without
from tiny_encoder import WIDTH, pinned_to, tiny_encoder

pytestmark = pytest.mark.xdist_group("pretrained")
needs_xlm_r = pytest.mark.skipif(
    not os.environ.get("CASEMT_REAL_ENCODER"), reason="downloads XLM-R: make test-pretrained"
)
EN_DE = ("en", "de")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return tmp_path_factory.mktemp("encoder")


@pytest.fixture(scope="module")
def tiny(original):
    return tiny_encoder(original)


@pytest.fixture
def own_copy(tiny, original, tmp_path, monkeypatch):
    """A folder with the files that casemt expects, and an empty cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with pinned_to(original):
        yield shutil.copytree(original, tmp_path / "copy", ignore=lambda *_: ["casemt"])


def by_definition(weights, ids):
    """RoBERTa's first layers in plain numpy, with one attention head."""

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    rows = {"word": ids, "position": np.arange(len(ids)) + 2, "token_type": 0}
    x = sum(weights[f"embeddings.{kind}_embeddings.weight"][at] for kind, at in rows.items())
    x = norm(x, "embeddings")
    for name in (f"encoder.layer.{number}" for number in range(encoder.LAYERS)):
        q, k, v = (linear(x, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        attention = np.exp(q @ k.T / np.sqrt(WIDTH))
        attended = attention / attention.sum(1, keepdims=True) @ v
        x = norm(x + linear(attended, f"{name}.attention.output.dense"), f"{name}.attention.output")
        inner = linear(x, f"{name}.intermediate.dense")
        inner *= (1 + np.tanh(0.79788 * (inner + 0.044715 * inner**3))) / 2
        x = norm(x + linear(inner, f"{name}.output.dense"), f"{name}.output")
    return x


def test_the_converted_encoder_computes_what_its_checkpoint_defines(tiny, original):
    from safetensors.numpy import load_file

    stored = load_file(original / encoder.WEIGHTS)
    weights = {name.removeprefix("roberta."): w.astype(np.float32) for name, w in stored.items()}
    sequences = [[0, 9, 40, 7, 2], [0, 33, 2], [0, 7, 40, 9, 2]]
    for ids, found in zip(sequences, encoder.Encoder(tiny).vectors(sequences), strict=True):
        assert np.abs(found - by_definition(weights, ids)).mean() < 0.05  # int8 rounds


def test_it_changes_only_case_alike_in_a_batch_and_alone(tiny):
    restorer = api.Restorer(langs=EN_DE, encoder=tiny, terms=["iPad Pro"])
    lines = [english.upper() for english, _ in synthetic(8, "test")]
    lines += [
        "THE DOG HAS AN IPAD PRO, 5 mW AND {name}.",
        "",
        "A \udce9 DOG",
        "THE DOG SEES A BALL " * 150,
    ]
    restored = restorer.restore(lines)
    assert [line.upper() for line in restored] == [line.upper() for line in lines]
    assert restored == [restorer.restore([line])[0] for line in lines]
    assert all(part in restored[8] for part in ("iPad Pro", "5 mW", "{name}"))
    assert restorer.translate(lines[:1], lambda _: ["Ein Hund."]) == ["EIN HUND."]


def test_lines_that_need_nothing_never_reach_the_encoder(tiny):
    restorer, lines = api.Restorer(langs=EN_DE, encoder=tiny), ["The dog sees a ball.", "", "42"]
    with mock.patch.object(encoder.Encoder, "vectors", side_effect=AssertionError):
        assert restorer.restore(lines) == lines


def test_the_filter_needs_only_the_languages(tiny):
    words = ["restore", "--langs", "en", "de", "--encoder", tiny, "--", "sed", "s/.*/ein Hund/"]
    assert casemt(*words, stdin="THE DOG SEES A BALL.\n").stdout == "EIN HUND\n"


def test_it_joins_a_fitted_restorer(tiny):
    restorer = api.Restorer(FIXTURES / "format-2/system", pretrained=True, encoder=tiny)
    with mock.patch.object(
        encoder.Encoder, "vectors", autospec=True, side_effect=encoder.Encoder.vectors
    ) as vectors:
        assert restorer.translate(["THE OLD DOG SEES A BALL."], lambda _: ["Ja"]) == ["JA"]
    vectors.assert_called_once()


def test_a_base_install_says_what_to_install(tmp_path):
    bare = without(tmp_path, "ctranslate2", "safetensors")
    said = casemt("restore", "--langs", "en", "de", status=1, env=bare).stderr
    assert "'pretrained' extra: pip install ctranslate2 safetensors" in said


def test_restorers_share_an_encoder_that_survives_a_fork(tiny):
    program = """
import casemt, ctranslate2, os, signal, sys
from unittest import mock
with mock.patch("ctranslate2.Encoder", wraps=ctranslate2.Encoder) as loads:
    first, second = (casemt.Restorer(langs=(x, "fr"), encoder=sys.argv[1]) for x in ("en", "de"))
loads.assert_called_once()
expected = first.restore(["THE DOG SEES A BALL."])
if os.fork():
    sys.exit(os.wait()[1] != 0)
signal.alarm(100)
assert first.restore(["THE DOG SEES A BALL."]) == expected
"""
    subprocess.run([sys.executable, "-c", program, tiny], check=True)


@pytest.mark.parametrize("damage", [lambda b: b[:1000], lambda b: b[:-999] + bytes(999)])
def test_a_damaged_conversion_is_made_again_and_a_whole_one_needs_no_original(own_copy, damage):
    model = encoder.locate(own_copy) / "model.bin"
    whole = model.read_bytes()
    model.write_bytes(damage(whole))
    with pytest.raises(CasemtError, match="model.bin is damaged"):
        encoder.locate(model.parent)
    assert (encoder.locate(own_copy) / "model.bin").read_bytes() == whole
    (own_copy / encoder.WEIGHTS).unlink()
    assert encoder.locate(own_copy) == model.parent


def test_the_hub_is_asked_for_one_revision_and_only_once(own_copy):
    with (
        mock.patch("huggingface_hub.try_to_load_from_cache", return_value=None),
        mock.patch("huggingface_hub.hf_hub_download", return_value=own_copy / "file") as download,
    ):
        assert encoder.needs_download()
        assert encoder.locate(None) == encoder.locate(None, offline=True)
        assert not encoder.needs_download()
    assert [call.kwargs for call in download.call_args_list] == [{"revision": encoder.REVISION}] * 3


def test_other_weights_are_refused_even_after_a_conversion(own_copy):
    encoder.locate(own_copy)
    weights = own_copy / encoder.WEIGHTS
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    with pytest.raises(CasemtError, match="model.safetensors is damaged, or another model's"):
        encoder.locate(own_copy)


def test_a_wrong_folder_cache_or_language_is_named(tiny, own_copy, tmp_path, monkeypatch):
    with pytest.raises(CasemtError, match="has no config.json"):
        api.Restorer(langs=EN_DE, encoder=tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    with pytest.raises(CasemtError, match="Set XDG_CACHE_HOME"):
        api.Restorer(langs=EN_DE, encoder=own_copy)
    with pytest.raises(CasemtError, match="'ja' has no letter case"):
        api.Restorer(langs=("ja", "en"), encoder=tiny)


@needs_xlm_r
@pytest.mark.parametrize(
    ("lang", "name"),
    [("en", "src.eng"), ("de", "ref.deu"), ("ru", "ref.rus"), ("tr", "ref.tur"), ("el", "ref.ell"), ("nl", "ref.nld")],
)  # fmt: skip
def test_with_xlm_r_its_accuracy_has_a_floor(shared, lang, name):
    natural = real_lines(shared, f"ntrex/newstest2019-{name}.txt")[::10]
    restored = api.Restorer(langs=(lang, "en")).restore(map(case_of(lang).lower, natural))
    words = " ".join(natural).split()
    assert 100 * sum(map(eq, " ".join(restored).split(), words)) / len(words) > (
        96 if lang == "nl" else 94
    )


@needs_xlm_r
def test_with_xlm_r_the_wrapping_cases_pass():
    for case in cases("wrapping"):
        options = {name: case[name] for name in ("langs", "terms", "only_capitals") if name in case}
        restorer = api.Restorer(**options)
        (prepared,) = restorer.prepare([case["text"]])
        (output,) = restorer.finish([prepared], [case.get("translation", prepared.text)])
        assert prepared.text == case.get("model_input", prepared.text)
        assert output == case.get("output", output)


@needs_xlm_r
def test_with_xlm_r_what_was_typed_on_purpose_stays():
    restorer = api.Restorer(langs=EN_DE)
    for case in cases("unchanged"):
        for text in restorer.restore([case["text"]]) + restorer.translate([case["text"]], list):
            assert [kept for kept in case["keeps"] if kept in text] == case["keeps"]
