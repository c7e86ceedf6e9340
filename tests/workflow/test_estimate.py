"""`casemt estimate`, and the warning of a small disk."""

import json
import re
import socket

import pytest
from casemt.config.loading import read_yaml
from casemt.io.streams import write_lines
from casemt.marian.size import parameters
from casemt.study.estimate.cost import Cost
from casemt.study.estimate.telling import as_json
from casemt.study.planning import plan_study
from support import ROOT, Study, casemt, synthetic, tiny_config


def estimate(study, *options, env=None):
    study.save()
    words = ["estimate", "study.yaml", "--json", *options]
    return json.loads(casemt(*words, cwd=study.folder, env=env).stdout)


def estimate_of_preset(name, **changes):
    config = read_yaml(ROOT / "config" / f"{name}.yaml") | {"offline": True} | changes
    return as_json(Cost(plan_study(config).selected, None, asks_servers=True))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_without_a_network_a_preset_is_estimated_from_its_papers_counts(tmp_path):
    figures = estimate_of_preset("jain2023")
    assert (figures["trainings"], figures["download_bytes"]) == (38, None)
    assert "ParaCrawl-paracrawl-9-eng-deu" in figures["unknown_sizes"]
    assert 0.5e12 < figures["disk_bytes"] < figures["peak_disk_bytes"] < 2e12
    screen = casemt("estimate", "jain2023", "--config", "offline=true", cwd=tmp_path).stdout
    assert len(screen.splitlines()) <= 24
    assert re.search(r"en-de +en-ja +en-ru +In all\n.*\nTrainings +16 +10 +12 +38\n", screen)
    assert "as many as in the paper" in screen
    assert list(tmp_path.iterdir()) == []


def test_the_hours_are_those_of_the_recipes_bound_on_a_v100():
    whole = estimate_of_preset("jain2023")
    german = whole["pairs"]["en-de"]
    assert german["gpu_hours"] == pytest.approx(16 * 8e9 / 16_700 / 3600, rel=0.01)
    assert german["gpu_hours_range"][0] < german["gpu_hours_range"][1] == german["gpu_hours"]
    assert whole["gpu_hours"] == pytest.approx(sum(p["gpu_hours"] for p in whole["pairs"].values()))
    one_way = estimate_of_preset("jain2023", only={"directions": ["en-de"]})
    assert one_way["gpu_hours"] == pytest.approx(german["gpu_hours"] / 2, rel=0.01)


@pytest.mark.parametrize("name", ["jain2023", "jain2023-small", "etchegoyhen2020"])
def test_the_cost_falls_with_train_size(name):
    costs = [estimate_of_preset(name)]
    costs += [estimate_of_preset(name, train_size=size) for size in (2_000_000, 1_000_000)]
    for key in ("gpu_hours", "cpu_hours", "disk_bytes", "peak_disk_bytes"):
        assert costs[0][key] > costs[1][key] > costs[2][key]


def test_the_small_preset_fits_one_gpu_and_a_weekend():
    figures = estimate_of_preset("jain2023-small")
    assert figures["trainings"] == 8
    assert 24 < figures["gpu_hours"] <= 48
    assert 1e9 < figures["download_bytes"] <= 10e9
    assert figures["download_bytes"] < figures["peak_disk_bytes"] <= 100e9


def test_a_server_that_is_down_leaves_a_size_unknown(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/train.tsv"
    config = tiny_config()
    config["pairs"]["en-de"]["train"] = [{"tsv": url, "columns": ["en", "de"]}]
    figures = estimate(Study(tmp_path, config))
    assert (figures["download_bytes"], figures["unknown_sizes"]) == (None, [url])


@pytest.mark.parametrize(("model", "download"), [("fitted", 0), ("pretrained", 1.1e9)])
def test_the_encoder_is_downloaded_where_a_restorer_needs_it(tmp_path, model, download):
    pytest.importorskip("huggingface_hub")
    config = tiny_config(systems=["raw+restore"], restorer=model)
    empty = dict.fromkeys(["HF_HUB_CACHE", "XDG_CACHE_HOME"], str(tmp_path / "empty"))
    figures = estimate(Study(tmp_path, config), env=empty)
    assert figures["download_bytes"] == pytest.approx(download, rel=0.05)


def test_the_cost_grows_with_the_passes_and_shrinks_with_only(tmp_path):
    write_lines(tmp_path / "train.tsv", map("\t".join, synthetic(3000)))
    config = tiny_config(
        recipe="transformer-base", marian={"after": "100e"}, systems=["raw", "inca"]
    )
    config["pairs"]["en-de"]["train"] = [{"tsv": "train.tsv", "columns": ["en", "de"]}]
    whole = estimate(Study(tmp_path, config))
    longer = estimate(Study(tmp_path, config | {"marian": {"after": "200e"}}))
    part = estimate(Study(tmp_path, config), "--config", "only={systems: [raw]}")
    assert (whole["trainings"], part["trainings"], whole["download_bytes"]) == (2, 1, 0)
    assert longer["gpu_hours"] == pytest.approx(2 * whole["gpu_hours"], rel=0.05)
    assert part["gpu_hours"] == pytest.approx(whole["gpu_hours"] / 2, rel=0.05)


def test_a_run_warns_at_its_start_if_the_disk_is_too_small(tmp_path):
    study = Study(tmp_path, tiny_config())
    assert "too small" not in study.run("--until", "checksum")
    study.config["pairs"]["en-de"]["train"][0]["size"] = 10**14
    assert "The disk is too small" in study.run("--until", "checksum")


def test_the_big_transformer_has_its_known_size():
    recipe = read_yaml(ROOT / "config/recipes/transformer-big.yaml")["marian"]
    for options in (recipe, {"task": "transformer-big"}):
        assert parameters(options, 37000) == pytest.approx(213e6, rel=0.01)  # Vaswani et al. 2017


def test_init_copies_a_preset(tmp_path):
    casemt("init", "mine", "--from", "jain2023", cwd=tmp_path)
    assert (tmp_path / "mine/config.yaml").read_text() == (
        ROOT / "config/jain2023.yaml"
    ).read_text()
    said = casemt("init", "other", "--from", "jain", cwd=tmp_path, status=1).stderr
    assert "Did you mean 'jain2023'" in said


def test_the_count_of_a_corpus_that_was_read_holds_only_until_it_changes(tmp_path):
    study = Study(tmp_path, tiny_config(marian={"after": "100e"}))
    study.config["pairs"]["en-de"]["train"] = [{"tsv": "train.tsv", "columns": ["en", "de"]}]
    write_lines(tmp_path / "train.tsv", map("\t".join, synthetic(50)))
    study.run("--until", "read")
    assert re.search(r"pairs read +50 ", casemt("estimate", "study.yaml", cwd=tmp_path).stdout)
    write_lines(tmp_path / "train.tsv", ["a" * 129 + "\t" + "b" * 129] * 5000)
    assert re.search(r"pairs read +5,000 ", casemt("estimate", "study.yaml", cwd=tmp_path).stdout)
