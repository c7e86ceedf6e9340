"""Outside commands and functions, and restoring around them."""

import itertools
import subprocess
import sys

import casemt as api
import psutil
import pytest
from casemt.engines.outside import CommandEngine
from casemt.errors import CasemtError
from casemt.io.lines import write_lines
from support import FIXTURES, casemt, synthetic


def run(body, lines=("a", "b", "c"), timeout=20):
    command = [sys.executable, "-c", f"import os, sys, time\n{body}"]
    return [t.text for t in CommandEngine(command, ("en", "de"), timeout).stream(list(lines))]


def test_a_command_is_told_the_direction_and_may_end_lines_as_windows_does():
    body = "print('\\r\\n'.join(os.environ['CASEMT_TGT'] + x.strip() for x in sys.stdin), end='')"
    assert run(body) == ["dea", "deb", "dec"]


@pytest.mark.parametrize(
    "body", ["sys.stdout.write(sys.stdin.read())", "os.execvp('cat', ['cat'])"]
)
def test_no_amount_of_reading_ahead_deadlocks(body):
    lines = [f"line {number} " * 10 for number in range(20_000)]
    assert run(body, lines) == lines


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("sys.exit('no such model')", "(?s)failed with exit status 1.*no such model"),
        ("print(sys.stdin.readline(), end='')", "returned 1 lines for the 3"),
        ("print('loading'); print(sys.stdin.read(), end='')", "returned 4 lines for the 3"),
        ("while True: print('y')", "keeps writing"),
        ("sys.stdin.read(); sys.stdout.buffer.write(b'a\\n\\xe4\\nc\\n')", "line 2 not in UTF-8"),
    ],
)
def test_a_failing_command_stops_with_the_cause(body, message):
    with pytest.raises(CasemtError, match=message):
        run(body)


def test_a_missing_program_is_named():
    with pytest.raises(CasemtError, match="no-such-program cannot be started"):
        list(CommandEngine(["no-such-program"], ("en", "de")).stream(["a"]))


def test_a_hung_command_is_stopped_with_its_children(tmp_path):
    script = f"sleep 99 & echo $! > {tmp_path}/pid; wait"
    with pytest.raises(CasemtError, match="has hung.*'timeout' of 1 seconds"):
        list(CommandEngine(["sh", "-c", script], ("en", "de"), 1).stream(["a"]))
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.fixture(scope="module")
def restorer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("restorer")
    for lang, lines in zip(("en", "de"), zip(*synthetic(1500), strict=True), strict=True):
        write_lines(folder / lang, lines)
    api.fit("restore", folder / "en", folder / "de", langs=("en", "de"), out=folder / "fitted")
    return folder / "fitted"


def test_a_restorer_is_fitted_on_one_file_and_restores_alone(restorer, tmp_path):
    casemt("fit", "restore", restorer.parent / "en", "--langs", "en", "de", "--out", tmp_path)
    restored = casemt("restore", tmp_path, stdin="THE OLD DOG SEES AN iPad.\n\n").stdout
    assert restored == "The old dog sees an iPad.\n\n"


def test_restoring_wraps_a_function_and_streams(restorer):
    def translate(lines):
        assert set(lines) == {"The dog sees a ball."}
        return ["Der Hund sieht einen Ball."] * len(lines)

    endless = itertools.cycle(["THE DOG SEES A BALL.", "the dog sees a ball."])
    answers = api.restore(restorer, endless, translate=translate)
    assert [next(answers), next(answers)] == [
        "DER HUND SIEHT EINEN BALL.",
        "Der Hund sieht einen Ball.",
    ]
    with pytest.raises(CasemtError, match="returned 0 lines for 1"):
        list(api.restore(restorer, ["a"], translate=lambda _: []))


def test_restoring_around_a_command_answers_as_lines_come(restorer):
    command = [
        sys.executable,
        "-m",
        "casemt",
        "restore",
        restorer,
        "--",
        "sed",
        "-u",
        "s/dog/Hund/",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        print("THE DOG SEES A BALL.", file=process.stdin, flush=True)
        assert process.stdout.readline() == "THE HUND SEES A BALL.\n"
    assert process.returncode == 0


@pytest.mark.parametrize("folder", ["system", "system/restorer"])
def test_a_restorer_stored_in_format_1_restores(folder):
    restored = api.restore(FIXTURES / "format-1" / folder, ["THE DOG SEES A BALL."])
    assert list(restored) == ["The dog sees a ball."]
