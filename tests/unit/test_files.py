"""The commands on the model-written files of tests/cases/files."""

import json
import sys

import pytest
from casemt.cli.main import _dispatch
from casemt.errors import CasemtError
from support import ROOT, cases

FOLDER = ROOT / "tests" / "cases" / "files"
CASES = cases("files/expected")


@pytest.fixture
def run(monkeypatch, capfd):
    monkeypatch.chdir(FOLDER)

    def run(command):
        _dispatch(command.split()[1:])
        sys.stdout.flush()
        return capfd.readouterr().out

    return run


def having(key):
    chosen = [case for case in CASES if key in case]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["command"].split()[-1])


@having("output")
def test_the_output(run, case):
    assert run(case["command"]) == case["output"]


@having("last_line")
def test_the_last_line(run, case):
    assert run(case["command"]).splitlines()[-1] == case["last_line"]


@having("message_names")
def test_the_message(run, case):
    with pytest.raises(CasemtError, match=case["message_names"]):
        run(case["command"])


def test_markup_earns_no_bleu(run):
    assert json.loads(run("casemt score hyp.de.sgm --ref test.de.sgm --lang de"))["bleu"] < 1


def test_an_alias_bomb_is_refused(run):
    with pytest.raises(CasemtError, match="aliases"):
        run("casemt urls yaml-bomb.yaml")
