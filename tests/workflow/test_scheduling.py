"""How jobs are scheduled, and the resources that each profile really gives."""

import re
import subprocess
import sys

import pytest
from support import ROOT, Study, tiny_config


def resolved(tmp_path, *options):
    Study(tmp_path, tiny_config(timing={})).save()
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-n",
        "--cores",
        "8",
        "--directory",
        tmp_path,
        *options,
    ]
    output = subprocess.run(
        [*command, "--configfile", tmp_path / "study.yaml"],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert output.returncode == 0, output.stderr
    assert "demo" not in output.stdout
    return dict(re.findall(r"(?s)rule (\w+):\n(.*?)\n(?:\n|\[)", output.stdout))


def test_on_the_cpu_timing_has_the_machine_to_itself(tmp_path):
    jobs = resolved(tmp_path)
    assert "gpu=0" in jobs["train"]
    assert "threads: 8" in jobs["time_decoding"]


@pytest.mark.parametrize("flag", ["--workflow-profile", "--profile"])
@pytest.mark.parametrize("profile", ["gpu", "slurm"])
def test_gpu_jobs_get_a_gpu_whichever_flag_names_the_profile(tmp_path, flag, profile):
    jobs = resolved(tmp_path, flag, ROOT / "profiles" / profile)
    for rule in ("check", "train", "translate", "time_decoding"):
        assert "gpu=1" in jobs[rule]
    assert "gpu" not in jobs["filter"]
    assert "threads: 2" in jobs["time_decoding"]
    assert ("runtime=2880" in jobs["train"]) == (profile == "slurm")


def test_the_scheduler_wakes_only_when_a_job_ends(tmp_path):
    study = Study(tmp_path, tiny_config())
    output = study.run("--until", "read", "build_set", "--verbose")
    assert 1 < output.count("Ready jobs:") <= output.count("Finished jobid") + 1


def test_a_rate_limit_of_the_users_holds(tmp_path):
    study = Study(tmp_path, tiny_config())
    output = study.run("--until", "download", "--max-jobs-per-timespan", "1/1s")
    assert set(re.findall(r"Execute (\d+) jobs", output)) == {"1"}
