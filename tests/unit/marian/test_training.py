"""Marian's commands and failures. The stand-in here never yields a result."""

import json
import math
import os
import random
import subprocess
import sys
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from casemt.config.loading import read_yaml
from casemt.config.packaged import PRESETS
from casemt.errors import CasemtError
from casemt.io.streams import write_lines
from casemt.marian import history, logs
from casemt.marian.checkpoints import Checkpoints
from casemt.marian.decoding import Decoder
from casemt.marian.options import check_device, identity, limits, save_frequency
from casemt.marian.process import Machine
from casemt.marian.reuse import decide
from casemt.marian.scoring import Scorer, half_precision, score_gap
from casemt.marian.training import Training
from casemt.methods.subwords.inside_marian import InsideMarian
from casemt.methods.subwords.segmenter import Demands
from casemt.study.steps import marian_trial
from casemt.study.steps.train import require_equal_batches
from support import TINY_MARIAN, needs_marian


def program(path, body):
    path.write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{body}\n")
    path.chmod(0o755)
    return str(path)


def training(folder, machine, **options):
    files = [folder / "a", folder / "b"]
    return Training(folder / "run", files, files, files, options, machine)


def test_the_gpu_command(tmp_path):
    machine = Machine(program(tmp_path / "marian", ""), threads=8, gpus=2)
    options = {
        "optimizer-params": [0.9, 1e-9],
        "sync-sgd": True,
        "save-freq": "5000u",
        "valid-freq": 5000,
    }
    command = " ".join(training(tmp_path, machine, **options).command())
    assert command.startswith(f"{tmp_path / 'marian'} train ")
    for part in (
        "--devices 0 1",
        "--optimizer-params 0.9 1e-09",
        "--sync-sgd=true",
        "--save-freq 4999u",
        "--train-sets ../a ../b",
    ):
        assert part in command
    assert "cpu-threads" not in command  # any positive number would override the devices


def test_each_job_gets_a_gpu_of_its_own(tmp_path):
    unique = os.getpid()
    program(
        tmp_path / "nvidia-smi", f"print('0, GPU-a{unique}\\n1, GPU-b{unique}\\n2, GPU-c{unique}')"
    )
    environment = os.environ | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "CUDA_VISIBLE_DEVICES": "0,2",
    }
    job = (
        "import os, sys; from casemt.machine.devices import claim_gpus; claim_gpus(int(sys.argv[1]));"
        "print(os.environ['CUDA_VISIBLE_DEVICES'][:5], flush=True); sys.stdin.read()"
    )

    def start(count):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [sys.executable, "-c", job, count], env=environment, text=True, **pipes
        )

    first = start("1")
    assert first.stdout.readline() == "GPU-a\n"
    second = start("1")
    assert second.stdout.readline() == "GPU-c\n"
    third = start("1")
    second.kill()
    assert third.stdout.readline() == "GPU-c\n"
    assert "needs 3 GPU(s)" in start("3").communicate()[1]
    for process in (first, second, third):
        process.communicate()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "sys.exit('[t] Error: CUDA out of memory')",
            "(?s)exit status 1.*out of memory.*train.log",
        ),
        (
            "print('[t] Ep. 1 : Up. 10 : Sen. 16 : Cost nan * 2', flush=True); time.sleep(99)",
            "diverged.*update 10",
        ),
        ("print('[t] [valid] Ep. 1 : Up. 4 : perplexity : -nan : stalled 1 times')", "diverged"),
        ("", "no validated model"),
        (
            "sys.exit('Error: CUDA error 209 no kernel image is available')",
            "no code for this GPU.*marian_bin",
        ),
        ("sys.exit('Error: CUDA error 222 unsupported toolchain')", "Upgrade the driver"),
        ("sys.exit('Error: NCCL error 1 unhandled cuda error')", "no-nccl: true"),
    ],
)
def test_a_failed_training_shows_its_cause(tmp_path, body, message):
    with pytest.raises(CasemtError, match=message):
        training(tmp_path, Machine(program(tmp_path / "marian", body))).run("test")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("print(*sys.stdin.readlines()[:-1], sep='', end='')", "2 lines for the 3"),
        ("print(sys.stdin.read())", "4 lines for the 3"),
        ("sys.exit('Error: bad model')", "(?s)decoding.*bad model"),
    ],
)
def test_a_lost_or_extra_line_fails_the_decoding(tmp_path, body, message):
    decoder = Decoder(tmp_path, [tmp_path], {}, Machine(program(tmp_path / "marian", body)))
    with pytest.raises(CasemtError, match=message):
        list(decoder.stream("abc"))


def test_without_marian_the_message_says_what_to_do(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    with pytest.raises(CasemtError, match="marian_bin"):
        Machine().program("train")


def test_gpu_recipes_and_methods_are_refused_on_the_cpu():
    with pytest.raises(CasemtError, match="for GPUs: it has fp16, mini-batch-fit"):
        check_device("raw", {"fp16": True, "mini-batch-fit": True}, False, Machine())
    with pytest.raises(CasemtError, match="factors-both: .*only on a GPU"):
        marian_trial.training("factors-both", {}, None, 0, None)
    check_device("raw", {"fp16": True}, True, Machine(gpus=1))


@needs_marian
def test_the_check_finds_a_misspelt_option(tmp_path):
    with pytest.raises(CasemtError, match="(?s)trial of the recipe for raw.*lern-rate"):
        marian_trial.training("raw", {"lern-rate": 1}, None, 0, tmp_path / "check.json")


@needs_marian
def test_a_vocabulary_that_does_not_encode_case_is_refused():
    text = ["Ein Hund Bellt Nie"] * 60
    segmenter = InsideMarian(Demands())
    segmenter.options = ""
    with pytest.raises(CasemtError, match="does not encode case"):
        segmenter.fit_sides([text, text], 300)


@needs_marian
def test_a_full_disk_fails_clearly_and_training_then_resumes(tmp_path, caplog):
    write_lines(tmp_path / "text", ["a b", "b a"] * 200)
    write_lines(tmp_path / "vocab.txt", ["</s>", "<unk>", "a", "b"])
    options = TINY_MARIAN | {
        "type": "transformer",
        "seed": 1,
        "save-freq": "3u",
        "valid-freq": "4u",
    }

    def run(after, marian_bin=None):
        files = [[tmp_path / name] * 2 for name in ("text", "text", "vocab.txt")]
        (tmp_path / "run/finished").unlink(missing_ok=True)
        return Training(
            tmp_path / "run", *files, options | {"after": after}, Machine(marian_bin)
        ).run("t")

    run("6u")
    (tmp_path / "run/train.log").unlink()
    assert {path.name for path in (tmp_path / "run").glob("**/*.npz")} >= {
        "model.npz.optimizer.npz"
    }
    assert len(list((tmp_path / "run").glob("**/model.npz"))) == 1  # only what carrying on needs
    no_room = (
        "import resource, _pymarian; resource.setrlimit(resource.RLIMIT_FSIZE, (60000, 60000))"
    )
    with pytest.raises(CasemtError, match="Marian failed while training"):
        run(
            "12u",
            program(tmp_path / "marian", f"{no_room}\nsys.exit(_pymarian.main(sys.argv[1:]))"),
        )
    with caplog.at_level("INFO"):
        assert zipfile.is_zipfile(run("12u"))
    assert "resuming from update 6" in caplog.text


def test_saving_never_falls_on_validation_and_is_no_part_of_a_models_identity():
    assert save_frequency({"save-freq": "100u", "valid-freq": "50u"}) == "99u"
    assert save_frequency({"save-freq": "5Ku", "valid-freq": "5Ku"}) == "4999u"
    assert save_frequency({"save-freq": "1e"}) == "1e"
    assert identity({"save-freq": 1, "workspace": 2, "after": "3e"}) == {"after": "3e"}
    assert "workspace" in identity({"workspace": 2, "mini-batch-fit": True})


def test_a_resumed_log_counts_each_update_once():
    line = "[t] [valid] Ep. 1 : Up. {} : perplexity : {} : new best\n".format
    points = logs.curve(line(5, 9.5) + line(10, 8) + line(10, 7) + line(15, 6))
    assert [(point.update, point.value) for point in points] == [(5, 9.5), (10, 7), (15, 6)]


class Saver:
    """Writes files as Marian does: each model beside its place first, YAML in place."""

    def __init__(self, folder):
        self.folder, self.clock = folder, 0

    def write(self, name, content):
        path = self.folder / name
        if name.endswith(".npz"):
            with zipfile.ZipFile(self.folder / "new", "w") as archive:
                archive.writestr("content", str(content))
            (self.folder / "new").replace(path)
        else:
            path.write_text(
                json.dumps(
                    {
                        "batches": content,
                        "epochs": content // 10,
                        "labels-total": 500,
                        "seed-corpus": "",
                        "eta": 1,
                        "eta-factor": 1,
                    }
                )
            )
        self.clock += 1
        os.utime(path, (self.clock, self.clock))

    def save(self, update, files=3):
        for name in ["model.npz", "model.npz.progress.yml", "model.npz.optimizer.npz"][:files]:
            self.write(name, update)

    def validate(self, score):
        self.write("model.npz.best-perplexity.npz", score)
        with (self.folder / "valid.log").open("a") as log:
            log.write(f"[valid] Ep. 1 : Up. 1 : perplexity : {score} : new best\n")


def content(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("content").decode()


@pytest.mark.parametrize(("files_written", "resumes_at"), [(1, 10), (2, 10), (3, 20)])
def test_a_checkpoint_cut_between_its_files_is_not_resumed(tmp_path, files_written, resumes_at):
    marian = Saver(tmp_path)
    marian.save(10)
    Checkpoints(tmp_path, "perplexity").secure()
    marian.save(20, files_written)
    assert Checkpoints(tmp_path, "perplexity").restore() == resumes_at
    assert (
        content(tmp_path / "model.npz")
        == content(tmp_path / "model.npz.optimizer.npz")
        == str(resumes_at)
    )


@pytest.mark.parametrize("torn", ["model.npz", "model.npz.progress.yml", "model.npz.optimizer.npz"])
def test_a_torn_newest_checkpoint_falls_back_to_the_one_before(tmp_path, torn):
    marian, checkpoints = Saver(tmp_path), Checkpoints(tmp_path, "perplexity")
    for update in (10, 20, 30):
        marian.save(update)
        checkpoints.secure()
    for folder in (tmp_path, tmp_path / "saved/30"):
        os.truncate(folder / torn, 14)
    assert Checkpoints(tmp_path, "perplexity").restore() == 20


def test_a_divergence_leaves_the_healthy_checkpoint_to_resume_from(tmp_path):
    (tmp_path / "run").mkdir()
    marian, checkpoints = Saver(tmp_path / "run"), Checkpoints(tmp_path / "run", "perplexity")
    for update in (10, 20):
        marian.save(update)
        checkpoints.secure()
    line = "print('[t] Ep. 1 : Up. {} : Sen. 1 : Cost {} * 2')\n".format
    diverging = program(tmp_path / "marian", line(15, 3.0) + line(25, "nan"))
    with pytest.raises(CasemtError, match="diverged"):
        training(tmp_path, Machine(diverging)).run("test")
    assert checkpoints.restore() == 10


def test_a_worse_model_after_a_restart_does_not_replace_the_best(tmp_path):
    marian, checkpoints = Saver(tmp_path), Checkpoints(tmp_path, "perplexity")
    marian.validate(12.0)
    marian.validate(9.0)
    checkpoints.restore()
    marian.validate(10.0)
    checkpoints.secure()
    assert content(checkpoints.best()) == "9.0"


def test_an_epoch_cut_short_by_a_full_disk_is_neither_finished_nor_resumed_after(tmp_path):
    (tmp_path / "run").mkdir()
    marian, checkpoints = Saver(tmp_path / "run"), Checkpoints(tmp_path / "run", "perplexity")
    for update in (20, 30):  # in epochs 2 and 3
        marian.save(update)
        checkpoints.secure()
    marian.validate(9.0)
    said = "print('[t] Seen 0 samples\\n[t] Starting data epoch 3 in logical epoch 3')"
    starved = replace(
        training(tmp_path, Machine(program(tmp_path / "marian", said))), least_pairs=9
    )
    with pytest.raises(CasemtError, match="only 0 pairs in epoch 2.*disk that holds .*run/tmp"):
        starved.run("test")
    assert not (tmp_path / "run/finished").exists()
    assert checkpoints.restore() == 20


def test_a_crash_on_a_full_disk_names_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    crash = program(tmp_path / "marian", "os.kill(os.getpid(), 11)")
    with pytest.raises(CasemtError, match="(?s)A disk is full.*mounted at /.*0 MB free.*signal 11"):
        training(tmp_path, Machine(crash)).run("test")


def chosen(run, settings, others=()):
    stored = [each for folder in (run, *others) for each in history.trainings_of(folder)]
    wanted = identity(settings)
    return history.choose(run, wanted, decide(wanted, run, stored, (), False).source, {})


def trained(run, settings, update=10, gpus=0):
    folder = history.choose(run, settings, None, {})
    marian = Saver(folder)
    marian.save(update)
    marian.validate(9.0)
    Checkpoints(folder, "perplexity").secure()
    history.note_attempt(folder, "v1", "a device", gpus)
    (folder / "finished").touch()
    return folder


@pytest.mark.parametrize(
    ("old", "new", "is_carried_on"),
    [
        ({"after": "10u"}, {"after": "20u"}, True),
        ({"after": "10u"}, {}, True),
        ({"after": "10u"}, {"after": "2e"}, True),
        ({"after": "10u"}, {"after": "400t"}, False),
        ({"after": "1e"}, {"after": "2Ku"}, True),
        ({"after": "1e"}, {"after": "3e", "early-stopping": 0}, True),
        ({"early-stopping": 3}, {"early-stopping": 5}, True),
        ({"early-stopping": 5}, {"early-stopping": 3}, False),
        ({"after": "10u"}, {"after": "5u"}, False),
        ({"after": "10u"}, {"after": "20u", "learn-rate": 1}, False),
        ({"after": "10u"}, {"after": "20u", "data": "other"}, False),
    ],
)
def test_only_a_later_end_carries_a_training_on(run, old, new, is_carried_on):
    shorter = trained(run, old)
    longer = chosen(run, new)
    assert Checkpoints(longer, "perplexity").restore() == (10 if is_carried_on else None)
    assert not (longer / "finished").exists()
    assert content(Checkpoints(shorter, "perplexity").best()) == "9.0"


def test_fitted_batches_refuse_another_number_of_gpus(tmp_path):
    options = {"mini-batch-fit": True, "after": "10u"}
    folder = trained(tmp_path, options | {"seed": 1}, gpus=2)
    require_equal_batches([(folder.parent, options)], 2, "test")
    require_equal_batches(
        [(folder.parent, options | {"learn-rate": 1})], 4, "test"
    )  # to be replaced
    with pytest.raises(CasemtError, match="has 4 GPU.*trained on 2.*skip or repeat data"):
        require_equal_batches([(folder.parent, options | {"after": "20u"})], 4, "test")
    (folder / "attempts.json").unlink()  # as format 1 has it
    (folder / "train.log").write_text("[t] [marian] Marian v1\n[t] [training] Using 8 GPUs\n")
    with pytest.raises(CasemtError, match="trained on 8"):
        require_equal_batches([(folder.parent, options)], 2, "test")


@pytest.mark.parametrize(
    ("options", "seconds"),
    [({"after": "1Ku"}, 80), ({"after": "2e"}, 10), ({"after": "90Kt"}, 70), ({}, math.inf)],
)
def test_the_time_left_follows_from_the_last_two_reports(options, seconds):
    line = "[t] Ep. {} : Up. {} : Sen. {} : Cost 3.2 * 5 after {} : Time 10.0s : 720.5 words/s\n".format
    pace = logs.pace(
        line(1, 100, "2,000", "10,000") + line(2, 200, "1,000", "20,000"), 5000, limits(options)
    )
    assert (pace.words_per_second, pace.seconds_left) == (720.5, pytest.approx(seconds))


@pytest.mark.parametrize(("overflows", "message"), [(4, "no validated model"), (5, "update 10\\.")])
def test_an_overflow_that_marian_skips_is_no_divergence_unless_it_lasts(
    tmp_path, overflows, message
):
    line = "print('[t] Ep. 1 : Up. {} : Sen. 1 : Cost {} * 2')\n".format
    costs = [*["inf"] * overflows, 3.0, "nan"]
    body = "".join(line(update, cost) for update, cost in enumerate(costs, 10))
    with pytest.raises(CasemtError, match=message):
        training(tmp_path, Machine(program(tmp_path / "marian", body)), fp16=True).run("test")


@pytest.fixture
def run(tmp_path):
    return tmp_path / "results/runs/en-de/raw/seed-1"


def test_a_renamed_system_finds_its_model(run):
    trained(run, {"after": "10u"})
    folder = chosen(run.with_name("new"), {"after": "10u"}, [run])
    assert (folder / "finished").exists()
    assert history.attempts(folder)[0]["marian"] == "v1"


def test_a_released_model_that_never_saw_its_data_is_set_aside(run):
    folder = trained(run, {})
    (folder / "attempts.json").unlink()
    (folder / "train.log").write_text("[t] Seen 0 samples\n[t] Starting data epoch 2\n")
    history.set_aside_if_undertrained(history.trainings_of(run)[0], 9, "test")
    assert not (chosen(run, {}) / "finished").exists()
    assert list(run.glob("checkpoints/*-undertrained/best/9.0.npz"))


@pytest.mark.parametrize(
    ("old", "verdict"),
    [
        ({"learn-rate": 2}, "found"),
        ({"transformer-preprocess": "n"}, "trained from the start"),
        ({"mini-batch-warmup": 4000}, "trained from the start"),
    ],
)
def test_an_outdated_model_stays_in_use_unless_it_is_known_to_be_broken(run, old, verdict):
    trained(run, old)
    stored = history.trainings_of(run)
    assert decide({}, run, stored, [stored[0].key], retrain=False).verdict == verdict
    assert decide({}, run, stored, [stored[0].key], retrain=True).verdict != "found"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"no-nccl": True}, {}),
        ({"learn-rate": 0.004}, {"learn-rate": "4e-3"}),
        ({"after": "10u"}, {"after": 10}),
        ({"after": "2Ku,3e"}, {"after": "3e,2000"}),
        ({"valid-metrics": ["bleu"]}, {"valid-metrics": "bleu"}),
        ({"optimizer-params": [0.9, 1e-9]}, {"optimizer-params": ["0.90", "1e-9"]}),
        ({"sync-sgd": True, "clip-norm": 0}, {"sync-sgd": "true", "clip-norm": 0.0}),
    ],
)
def test_another_spelling_of_the_options_finds_the_model(run, old, new):
    folder = trained(run, old)
    assert chosen(run, new) == folder


def test_units_keep_options_apart():
    spellings = (10, "10e", "10t", "10K", "10u,1e")
    assert len({str(identity({"after": each})) for each in spellings}) == len(spellings)


@pytest.mark.parametrize("bad", [math.nan, -math.inf])
def test_a_score_that_is_no_number_is_past_any_tolerance(bad):
    sound = [[-1.0, -2.0]] * 3
    assert score_gap(sound, sound) == 0
    assert score_gap([[-1.0, bad], *sound[1:]], sound) == math.inf


@pytest.mark.parametrize(
    ("costs", "update"),
    [
        ([8, 5, 3, 7.2, 7.1, 7.1], 300),
        ([8, 5, 3, 7.2, 6, 3.5, 3], None),
        ([8, 0.1, 0.01, 0.4, 0.5, 0.4], None),
        ([8, 6, 6.5, 7, 7.2], None),
    ],
)
def test_a_cost_has_blown_up_if_it_stays_far_above_its_lowest(costs, update):
    log = "".join(
        f"[t] Ep. 1 : Up. {100 * n} : Sen. 1 : Cost {c} * 2\n" for n, c in enumerate(costs)
    )
    point = logs.first_blow_up(log)
    assert (point and point.update) == update


def copying(folder, **options):
    """Return a real training that learns to copy lines of a few words."""
    chance, words = random.Random(1), list("abcdefgh")
    write_lines(folder / "text", (" ".join(chance.choices(words, k=3)) for _ in range(3000)))
    write_lines(folder / "dev", ["a b c"])
    write_lines(folder / "vocab.txt", ["</s>", "<unk>", *words])
    files = [[folder / name] * 2 for name in ("text", "dev", "vocab.txt")]
    recipe = read_yaml(PRESETS / "recipes/cpu-small.yaml")["marian"]
    return Training(folder / "run", *files, recipe | TINY_MARIAN | {"seed": 1} | options, Machine())


@needs_marian
def test_a_real_loss_that_blows_up_and_stays_finite_stops_the_training(tmp_path):
    rising = {"learn-rate": 10, "lr-warmup": 10_000, "lr-decay-inv-sqrt": 0, "early-stopping": 0}
    ending = {"after": "3000u", "disp-freq": "20u", "valid-freq": "500u"}
    with pytest.raises(CasemtError, match=r"diverged: training-cost rose to \d"):
        copying(tmp_path, **rising, **ending).run("test")


@needs_marian
def test_a_training_stopped_in_warm_up_and_in_decay_ends_with_the_same_weights(tmp_path):
    def weights(folder, ends):
        for end in ends:
            schedule = {"lr-warmup": 30, "lr-decay-inv-sqrt": 30, "valid-freq": "1000u"}
            training = copying(folder, after=f"{end}u", **schedule)
            (training.folder / "finished").unlink(missing_ok=True)
            training.run("test")
        with np.load(training.folder / "saved/70/model.npz") as model:
            return np.concatenate([model[n].ravel() for n in model if not n.startswith("special")])

    assert np.array_equal(weights(tmp_path / "calm", [70]), weights(tmp_path / "cut", [13, 47, 70]))


@needs_marian
def test_decoding_in_half_precision_is_compared_with_scoring(tmp_path):
    training = copying(tmp_path)
    model = training.run("test")
    overflowing = (  # a CPU has no fp16, so this stands in for its failure
        "import re, subprocess\n"
        "words = [word for word in sys.argv[1:] if word != '--fp16=true']\n"
        "real = 'import sys, _pymarian; sys.exit(_pymarian.main(sys.argv[1:]))'\n"
        "said = subprocess.check_output([sys.executable, '-c', real, *words], text=True)\n"
        "print(re.sub(r'=\\s*-[\\d.]+', '= nan', said) if words != sys.argv[1:] else said, end='')"
    )
    machine = Machine(program(tmp_path / "marian", overflowing))
    Scorer(model, training.vocabularies, machine).require_sound_decoding(["a b c"])
    half = Scorer(
        model, training.vocabularies, machine, half_precision({"fp16": True, "beam-size": 2})
    )
    with pytest.raises(CasemtError, match="not numbers.*take fp16 out of 'decoder'"):
        half.require_sound_decoding(["a b c"])
