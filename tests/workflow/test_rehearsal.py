"""`casemt rehearse` finds planted faults, and leaves the real study alone."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from casemt.config.loading import read_yaml
from casemt.data.sources.download import probe
from casemt.io.streams import write_lines
from support import ROOT, Study, casemt, external_config, needs_marian, synthetic, tiny_config


class Handler(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.asked.append(f"{self.command} {self.path}")

    def log_error(self, *_):
        pass

    def do_HEAD(self):
        self.send_error(405) if "no-head" in self.path else super().do_HEAD()


@pytest.fixture
def server(tmp_path):
    """Serves a corpus and a dev set, and notes what it is asked."""
    for name, rows in (("train", synthetic(2000)), ("dev", synthetic(200, "dev"))):
        write_lines(tmp_path / f"served/{name}.tsv", map("\t".join, rows))
    handler = partial(Handler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        running.asked, running.url = [], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.05], daemon=True).start()
        yield running
        running.shutdown()


def table(location):
    return {"tsv": location, "columns": ["en", "de"]}


def rehearse(study, *options, status=0, env=None):
    """Return the checklist's sections, and all that was printed."""
    study.save()
    words = ["rehearse", "study.yaml", *options, "--cores", "2"]
    result = casemt(*words, cwd=study.folder, status=status, env=env)
    checklist = result.stdout.partition("The rehearsal has ")[2]
    sections = re.findall(r"(?m)^(Passed|Failed|Not tried):\n((?: .*\n)*)", checklist)
    return dict(sections), result.stdout + result.stderr


@needs_marian
@pytest.mark.slow
def test_a_rehearsal_fetches_no_corpus_and_reaches_tables_that_say_what_they_are(tmp_path, server):
    config = tiny_config(systems=["raw", "mine"], timing={}, exclude=["dev"], seeds=[3, 4])
    config["marian"]["after"] = "2e"
    config["pairs"]["en-de"] |= {
        "train": [table(f"{server.url}/train.tsv")],
        "dev": table(f"{server.url}/dev.tsv"),
        "test": {"test": {"synthetic": "test", "size": 50, "sample": 30}},
    }
    config["external"] = {"mine": {"translations": {"test": {"original": "mine.de"}}}}
    write_lines(tmp_path / "mine.de", [german for _, german in synthetic(50, "test")])
    study = Study(tmp_path, config)
    found, said = rehearse(study)

    assert "the figures mean nothing" in said
    assert "Train longer" not in said
    assert "GET /train.tsv" not in server.asked
    assert "the set 'dev' stands in" in found["Not tried"]
    assert re.search(r"real width and batch: [\d,]+ tokens.* and resumed", found["Passed"])
    assert not study.results.exists()
    results = tmp_path / "results/tiny-rehearsal"
    tables = [
        *results.glob("tables/[a-z]*-*"),
        *results.glob("screen/screen-*"),
        results / "report.html",
    ]
    assert len(tables) > 20
    assert [path.name for path in tables if "rehearsal" not in path.read_text()] == []
    assert "mine\t1\ttest\toriginal\tchrf\t100" in (results / "scores.tsv").read_text()

    server.asked.clear()
    estimate = json.loads(casemt("estimate", "study.yaml", "--json", cwd=tmp_path).stdout)
    assert estimate["trainings"] == 2
    assert estimate["download_bytes"] == (tmp_path / "served/train.tsv").stat().st_size
    assert not any("tokens a second" in note for note in estimate["assumptions"])
    assert server.asked == []


def test_a_dead_url_and_swapped_columns_are_named(tmp_path, server):
    config = tiny_config()
    write_lines(tmp_path / "swapped.tsv", [f"{de}\t{en}" for en, de in synthetic(300)])
    config["pairs"]["en-de"] |= {
        "train": [table(f"{server.url}/gone.tsv"), table("swapped.tsv")],
        "dev": table(f"{server.url}/gone-too.tsv"),
    }
    found, _ = rehearse(Study(tmp_path, config), status=1)
    assert re.search(r"(?s)404.*/gone-too.tsv\n.*/gone.tsv\n", found["Failed"])
    assert "swapped.tsv: the sides are swapped" in found["Failed"]
    assert "Running en-de" in found["Not tried"]


def test_pre_norm_settings_are_named(tmp_path):
    setting = "marian={transformer-preprocess: n}"
    found, _ = rehearse(Study(tmp_path, tiny_config()), "--config", setting, status=1)
    assert "'transformer-preprocess: n' makes a pre-norm transformer" in found["Failed"]


@needs_marian
@pytest.mark.parametrize(
    ("option", "words", "named"),
    [
        ({"learning-rate": 1}, [], "learning-rate"),
        ({}, ["--workflow-profile", "profiles/gpu"], "This job needs 1 GPU(s)"),
    ],
)
def test_a_bad_marian_option_or_a_missing_gpu_is_named(tmp_path, option, words, named):
    study = Study(tmp_path, tiny_config())
    study.config["marian"] |= option
    env = {"CUDA_VISIBLE_DEVICES": ""}
    found, _ = rehearse(study, *words, "--until", "check", status=1, env=env)
    assert named in found["Failed"]
    assert "Training narrowed models for a few updates: 0 of 1" in found["Not tried"]


@pytest.mark.parametrize("profile", ["gpu", "slurm"])
def test_the_profile_gives_the_real_recipe_a_gpu(tmp_path, profile):
    study = Study(tmp_path, tiny_config(recipe="transformer-big", marian={}, vocab_size=32000))
    _, said = rehearse(study, "--workflow-profile", f"profiles/{profile}", "--dry-run", "-p")
    jobs = re.findall(r"step (\S+) --threads \d+ --gpus (\d) <<< '(.*)'", said)
    on_a_gpu = {step: json.loads(spec)["job"]["settings"] for step, n, spec in jobs if n == "1"}
    assert set(on_a_gpu) == {"marian_trial.check", "train.train", "translate.translate"}
    real = on_a_gpu["marian_trial.check"]["full_size"]
    assert real["training"] == read_yaml(ROOT / "config/recipes/transformer-big.yaml")["marian"]
    assert real["vocab_size"] == 32000


def test_a_tokenizer_for_a_pair_that_is_left_out_does_not_stop_a_rehearsal(tmp_path):
    config = external_config(cat=["cat"])
    for lang in ("en", "th"):
        write_lines(tmp_path / lang, ["1 2 3"])
    test = {"test": {"files": {"en": "en", "th": "th"}}}
    config["pairs"]["en-th"] = {"directions": ["en-th"], "test": test}
    study = Study(tmp_path, config | {"bleu_tokenizer": {"th": "char"}})
    rehearse(study, "--config", "only={pairs: [en-de]}", "--dry-run")


def test_a_real_study_with_a_rehearsals_name_is_left_alone(tmp_path):
    write_lines(scores := tmp_path / "results/tiny-rehearsal/scores.tsv", ["mine"])
    found, _ = rehearse(Study(tmp_path, external_config(cat=["cat"])), status=1)
    assert "is not from a rehearsal" in found["Failed"]
    assert scores.read_text() == "mine\n"
    said = Study(tmp_path, tiny_config(rehearsal=True)).run("--dry-run", status=1)
    assert "'rehearsal' is set by 'casemt rehearse'" in said


def test_servers_that_refuse_head_or_answer_with_a_page(tmp_path, server):
    write_lines(tmp_path / "served/no-head.txt", ["four"])
    write_lines(tmp_path / "served/login.html", ["<!DOCTYPE html><html></html>"])
    refusing, page = probe([f"{server.url}/no-head.txt", f"{server.url}/login.html"], 5).values()
    assert (refusing.size, refusing.fault) == (5, None)
    assert "web page" in page.fault
