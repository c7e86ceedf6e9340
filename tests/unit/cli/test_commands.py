import errno
import re
from types import SimpleNamespace

import casemt as api
import pytest
from casemt.cli.main import _parser
from casemt.cli.step import cause_of
from casemt.errors import CasemtError
from casemt.evaluation.analysis.results import Results
from casemt.evaluation.report.several import all_tables
from casemt.io.files import read_json
from casemt.io.streams import write_lines
from support import FIXTURES, ROOT, casemt, needs_marian, synthetic

COMMANDS = _parser()._subparsers._group_actions[0].choices
FIT = ["fit", "marker", "a.en", "a.de", "--langs", "en", "de", "--vocab-size", "500", "--out"]


@pytest.fixture
def folder(tmp_path):
    for lang, lines in zip(("en", "de"), zip(*synthetic(100), strict=True), strict=True):
        write_lines(tmp_path / f"a.{lang}", lines)
    return tmp_path


def test_every_command_has_an_example_and_is_documented():
    page = (ROOT / "docs/commands.md").read_text()
    for name, parser in COMMANDS.items():
        assert f"example:\n  casemt {name} " in parser.format_help()
        assert f"casemt {name} " in page
        for flag in set(re.findall("--[a-z-]+", parser.format_usage())):
            assert flag in page
    assert "example:" in casemt("run", "--help").stdout
    assert casemt("--version").stdout == f"casemt {api.__version__}\n"


def test_fit_encode_decode_line_for_line(folder):
    casemt(*FIT, "model", cwd=folder)
    text = "\ufeffThe DOG\u2028barks\n\nWiFi\n"
    encoded = casemt(
        "encode", "model", "--side", "src", stdin=text, cwd=folder, env={"LC_ALL": "C"}
    ).stdout
    decoded = casemt("decode", "model", "--side", "src", stdin=encoded, cwd=folder).stdout
    assert decoded == text.removeprefix("\ufeff")
    plain = casemt(
        "encode", "model", "--side", "tgt", "--no-subwords", stdin="A\rB  c\r\nlast", cwd=folder
    )
    assert plain.stdout == "Ta Tb c\nlast\n"


def test_fit_takes_moses_truecase_models(folder):
    write_lines(folder / "moses", ["DOG (7/10) dog (3)"])
    files = (folder / "a.en", folder / "a.de")
    api.fit(
        "truecase",
        *files,
        langs=("en", "de"),
        out=folder / "m",
        truecase_models=[folder / "moses"] * 2,
    )
    assert list(api.encode(folder / "m", ["Dog dog Dog"], side="src", subwords=False)) == [
        "DOG dog DOG"
    ]


def test_variant_and_read(folder):
    assert (
        casemt("variant", "upper", "--lang", "tr-TR", stdin="iyi\n\nılık").stdout == "İYİ\n\nILIK\n"
    )
    (folder / "a.tsv").write_text("en\tde\r\nFish &amp; chips\tFisch\r\n")
    assert (
        casemt("read", "--langs", "en", "de", "a.tsv", cwd=folder).stdout == "Fish & chips\tFisch\n"
    )
    assert (
        casemt("read", "--langs", "en", "de", "a.en", "a.de", cwd=folder).stdout.count("\t") == 100
    )


@pytest.mark.parametrize(
    ("words", "stdin", "message"),
    [
        (["variant", "upper", "--lang", "turkish"], b"", "not a language code"),
        (["variant", "upper", "--lang", "de"], b"gut\n\xe4\n", "line 2: not valid UTF-8"),
        (["encode", ".", "--side", "src"], b"", "not a fitted method"),
        (["translate", "."], b"", "not an exported system"),
        ([*FIT, "."], b"", "holds files that fitting would replace"),
        (["fit", "marker-native", *FIT[2:], "m"], b"", "runs inside Marian"),
        (["fit", "markr", *FIT[2:], "m"], b"", "Did you mean 'marker'"),
        (["read", "--langs", "en", "de", "missing"], b"", "missing: No such file"),
        (["step", "nosuch.x"], b"", "There is no step 'nosuch.x'"),
        (["step", "sets.Path"], b"", "There is no step"),
        (["step", "sets.build_set"], b"", "reads its job from standard input"),
        (["restore", "."], b"", "not a restorer"),
        (["run", "jain2032"], b"", "Did you mean 'jain2023'"),
        (["run", "--workflow-profile", "gpus"], b"", "no profile 'gpus'"),
    ],
)
def test_a_mistake_is_one_line(folder, words, stdin, message):
    result = casemt(*words, stdin=stdin, cwd=folder, status=1)
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_a_folder_that_cannot_be_written_is_one_line():
    message = casemt("run", "demo", cwd="/proc", status=1).stderr
    assert re.fullmatch("casemt: Cannot write to /proc: [^\n]*\n", message)


@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "No space"), BrokenPipeError(), CasemtError("Counts differ.")]
)
def test_any_failure_of_a_job_on_a_full_disk_names_the_disk(error, tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    assert cause_of(error, tmp_path).startswith(f"A disk is full. The disk that holds {tmp_path}")


def test_init_writes_a_config_that_runs_and_never_overwrites(tmp_path):
    casemt("init", tmp_path / "new")
    assert (
        "results/my-study/report.html"
        in casemt("run", "config.yaml", "-n", cwd=tmp_path / "new").stdout
    )
    assert "exists already" in casemt("init", tmp_path / "new", status=1).stderr


STORED = FIXTURES / "format-1"


@pytest.mark.parametrize("name", read_json(STORED / "expected.json")["methods"])
def test_methods_stored_in_format_1_still_encode_and_decode_alike(name):
    expected = read_json(STORED / "expected.json")
    encoded, decoded = expected["methods"][name]
    assert list(api.encode(STORED / name, expected["lines"], side="tgt")) == encoded
    assert list(api.decode(STORED / name, encoded, side="tgt")) == decoded


@needs_marian
def test_a_system_exported_in_format_1_still_translates_alike():
    source, translations = read_json(STORED / "expected.json")["translations"]
    # The model is too small to be sure of more than its first word on every processor.
    found = api.translate(STORED / "system", source)
    assert [line.split()[0] for line in found] == [line.split()[0] for line in translations]


def test_results_stored_in_format_1_still_make_every_table():
    names = [table.name for table in all_tables(Results.load(STORED / "results"))]
    assert set(read_json(STORED / "expected.json")["tables"]) <= set(names)
