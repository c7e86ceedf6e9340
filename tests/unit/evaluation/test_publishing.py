import csv
import os
import re
import shutil
import subprocess

import pytest
from browser import browse, needs_chromium
from casemt import __version__
from casemt.config.loading import read_yaml
from casemt.config.packaged import PRESETS
from casemt.errors import CasemtError
from casemt.evaluation.analysis.results import Results
from casemt.evaluation.report import publishing
from casemt.evaluation.report.latex import as_latex
from casemt.evaluation.report.page import render_page
from casemt.evaluation.report.plots import _look
from casemt.evaluation.report.render import as_markdown
from casemt.evaluation.report.several import all_tables
from casemt.io.files import write_json
from casemt.io.layout import PUBLISHED
from casemt.io.owned import RECORD
from casemt.io.result_tables import write_tsv
from casemt.study.steps import publish
from casemt.study.steps.collect import SCORE_COLUMNS
from support import ROOT

NASTY = "=<script>document.title='pwned'</script>|50%_$x^2$ & [ü] 日本\\"
CHRF = {"raw": (50.0, 5.0), "twin": (49.9, 49.0), NASTY: (40.0, 39.0)}


def published(preset):
    tables = all_tables(Results.load(PUBLISHED / preset))
    return {table.name: as_markdown(table).replace("**", "") for table in tables}


def test_the_2023_papers_table_4():
    tables = published("jain2023")
    table = tables["robustness-en-de-wmt22"]
    assert (
        "| no case encoding | 66.2 | 24.6 | 4.4 | 0% | 35.2 | 43.7 | 12.9 | +195% | 63.8 | 24.8 | 4.4 | +2% | 63.3 | 24.8 | 4.4 | +1% |"
        in table
    )
    assert (
        "| our case encoding + our data augment | 66.3 | 25.4 | 4.6 | +5% | 66.0 | 26.9 | 4.8 | +9% | 65.4 | 25.3 | 4.5 | +2% | 66.5 | 25.6 | 4.7 | +9% |"
        in table
    )
    assert "| no case encoding | 46.3 | 4.4 | 10.4 | 12.9 |" in tables["all-caps-en-de-wmt22"]
    assert "| en-de | 295,805,439 | 234,074,670 | 79% |" in tables["filtering"]
    assert all("published by Jain et al. 2023, not measured" in text for text in tables.values())


def test_the_2020_papers_table_6():
    table = published("etchegoyhen2020")["case-accuracy-en-de"]
    assert "| \\#refs | RAW: %CS | RAW: CS-CI | LRC: %CS |" in table
    assert (
        "| newstest2017 | TITLE | 18,402 | 58.32 | -2.06 | 55.12 | -5.25 | 58.62 | -2.19 | 59.38 | -2.12 | 58.69 | -2.13 |"
        in table
    )
    assert (
        "| opensubtitles | UPPER | 253 | 38.34 | -3.56 | 23.72 | -20.94 | 30.43 | -9.89 |" in table
    )


def test_a_published_time_has_one_percentage():
    overview = published("jain2023")["variants-en-de-wmt22"]
    assert "| +195% |" in overview
    assert "+193%" not in overview


@pytest.mark.parametrize("preset", ["jain2023", "etchegoyhen2020"])
def test_a_preset_and_its_papers_figures_have_the_same_labels(preset):
    labels = read_yaml(PRESETS / f"{preset}.yaml")["labels"]
    assert Results.load(PUBLISHED / preset).labels == labels


def test_a_papers_table_has_its_number_there(tmp_path):
    assert "(Table 9; published by Jain" in published("jain2023")["robustness-de-en-wmt22"]
    assert "(Table 6; published by Etch" in published("etchegoyhen2020")["case-accuracy-en-de"]
    shutil.copy(PUBLISHED / "etchegoyhen2020/scores.tsv", tmp_path)
    about = {"format": 1, "name": "s", "published": "etchegoyhen2020", "labels": {"raw": "mine"}}
    write_json(tmp_path / "study.json", about)
    tables = {table.name: as_markdown(table) for table in all_tables(Results.load(tmp_path))}
    for name in ("bleu-de-en", "compared-bleu-de-en"):
        assert "(as Table 2 of Etchegoyhen and Gete 2020)" in tables[name]
    assert "| mine | difference | 0.0 |" in tables["compared-bleu-de-en"]


def with_settings(folder, settings, **about):
    """Return the tables of a study in which every system of these settings has scores."""
    rows = [
        dict(zip(SCORE_COLUMNS, (direction, system, 1, "t", variant, metric, 30), strict=True))
        for direction, systems in settings.items()
        for system in systems
        for variant in ("original", "shouted")
        for metric in ("bleu", "chrf")
    ]
    write_rows(folder / "scores.tsv", rows)
    write_json(folder / "study.json", {"format": 1, "settings": settings, **about})
    return {table.name: table for table in all_tables(Results.load(folder))}


def test_a_table_of_scores_carries_the_signatures_of_its_own_scores(tmp_path):
    signatures = {"en-de t bleu": "tok:13a|v:2", "en-th t bleu": "tok:char|v:2"}
    signatures |= {"en-de t chrf": "nc:6|case:mixed", "en-de t chrf (shouted)": "nc:6|fold:de"}
    systems = {direction: {"raw": {}} for direction in ("en-de", "en-th")}
    tables = with_settings(tmp_path, systems, signatures=signatures)
    assert as_markdown(tables["variants-en-de-t"]).endswith(
        "sacreBLEU's chrF: nc:6|case:mixed\n\nsacreBLEU's chrF on some SHOUTED: nc:6|fold:de\n"
    )
    assert r"chrF: nc:6\textbar{}case:mixed" in as_latex(tables["variants-en-de-t"])
    assert "chrF: nc:6|case:mixed</p>" in render_page([Results.load(tmp_path)], {})
    assert tables["metrics-t"].signatures == [
        "sacreBLEU's BLEU (en→de): tok:13a|v:2",
        "sacreBLEU's chrF: nc:6|case:mixed",
        "sacreBLEU's BLEU (en→th): tok:char|v:2",
    ]


def test_each_training_setting_is_given_with_the_systems_that_have_it(tmp_path):
    def systems(frequency):
        raw = {"augment": None, "marian": {"dim-emb": 512, "valid-freq": frequency}}
        opus = {"marian": "opus.zip"}
        own = {"raw+restore": raw, "raw+aug": raw | {"augment": {"upper": 33}}}
        wide = {"marian": raw["marian"] | {"dim-emb": 1024}}
        return own | {"wide": wide, "opus": opus}

    settings = {"en-de": systems("5000u"), "en-tr": systems("1500u")}
    table = with_settings(tmp_path, settings, external=["opus"])["settings"]
    assert [(*key, cell.text) for key, (cell,) in table.body()] == [
        ("augment.upper", "raw+aug", "1 in 33"),
        ("marian.dim-emb", "all but wide", "512"),
        ("marian.dim-emb", "wide", "1024"),
        ("marian.valid-freq", "all of en→de", "5000u"),
        ("marian.valid-freq", "all of en→tr", "1500u"),
    ]


def test_the_citation_has_the_version():
    assert read_yaml(ROOT / "CITATION.cff")["version"] == __version__


def write_rows(path, rows):
    write_tsv(path, list(rows[0]), rows)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Made-up result tables, in which a system, the test set and a sentence have a nasty name."""
    folder = tmp_path_factory.mktemp("report")
    where = {"direction": "en-de", "testset": NASTY}
    scores = [
        where
        | {"system": system, "seed": seed, "variant": variant, "metric": metric, "value": value}
        for system, values in CHRF.items()
        for variant, chrf in zip(("original", "upper"), values, strict=True)
        for seed in (1, 2)
        for metric, value in {
            "chrf": chrf + seed / 5 - 0.3,
            "target_length": 11 if system == "twin" else 10,
            "decode_seconds": 3 if chrf < 10 else 1,
        }.items()
    ]
    write_tsv(folder / "scores.tsv", SCORE_COLUMNS, scores)
    test = where | {
        "variant": "original",
        "metric": "chrf",
        "interval": 1,
        "against": "raw",
        "difference": 0,
        "p_value": 0.5,
    }
    write_rows(
        folder / "significance.tsv",
        [test | {"system": s, "significant": int(s == NASTY)} for s in CHRF],
    )
    sentences = [
        where
        | {
            "variant": variant,
            "line": line,
            "system": system,
            "source": NASTY,
            "reference": "Der Hund",
        }
        | {
            "translation": f"der, hund {variant}",
            "miscased": "der hund" if (line, system) == (12, "raw") else "",
        }
        for variant in ("original", "upper")
        for line in range(1, 13)
        for system in CHRF
    ]
    write_rows(folder / "sentences.tsv", sentences)
    write_json(folder / "study.json", {"format": 1, "name": NASTY, "synthetic": ["en-de"]})
    publishing.everything([folder], folder)
    return folder


def test_tables_mark_best_spread_and_significance(report):
    table = next(report.glob("tables/robustness-*.md")).read_text()
    assert "(synthetic data)" in table
    assert "| raw | **50.0** ±0.1 |" in table
    assert "| 40.0 ±0.1† |" in table
    assert "| +200% |" in table


def test_users_text_stays_text(report):
    table = next(report.glob("tables/robustness-*.md")).read_text()
    assert "<script>" not in table
    assert (
        len({len(re.split(r"(?<!\\)\|", row)) for row in table.split("\n") if row.startswith("|")})
        == 1
    )
    with next(report.glob("tables/robustness-*.csv")).open(newline="") as file:
        assert list(csv.reader(file))[3][:2] == ["'" + NASTY, "40.0"]
    page = (report / "report.html").read_text()
    assert "<script>document.title" not in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert {path.suffix for path in report.glob("plots/[!.]*")} == {".pdf", ".png"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("preset", [None, "jain2023", "etchegoyhen2020"])
def test_the_latex_compiles_and_each_table_has_a_label_of_its_own(report, tmp_path, preset):
    tables = report / "tables"
    if preset:
        publish.tables(PUBLISHED / preset / "scores.tsv", tables := tmp_path / "tables")
    latex = "".join(path.read_text() for path in tables.glob("*.tex"))
    assert len(set(re.findall(r"\\label\{(.*)\}", latex))) == latex.count(r"\begin{table}") > 0
    flags = ["-halt-on-error", "-interaction=nonstopmode", f"-output-directory={tmp_path}"]
    command = ["pdflatex", *flags, "all.tex"]
    result = subprocess.run(command, cwd=tables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-1500:]


BROWSING = """
const look = () => seen.push({
  lines: [...document.querySelectorAll("article")].map((a) => a.firstChild.textContent),
  first: document.querySelector("article").textContent,
  marks: [...document.querySelectorAll("article mark")].map((mark) => mark.textContent),
  title: document.title,
});
look();
document.getElementById("more").click();
look();
const menu = document.getElementById("variant");
menu.selectedIndex = 1;
document.querySelector("input[value=raw]").click();
look();
"""


@needs_chromium
def test_the_sentence_browser_opens_the_sentences_of_an_earlier_release(report, tmp_path):
    opened, more, changed = browse(report / "report.html", BROWSING, tmp_path)
    assert opened["lines"][:2] == ["Source, line 12", "Source, line 1"]
    assert opened["marks"] == ["der", "hund"]
    assert NASTY in opened["first"]
    assert opened["title"].startswith(NASTY)
    assert (len(opened["lines"]), len(more["lines"])) == (10, 12)
    assert (changed["lines"][0], changed["marks"]) == ("Source, line 1", [])
    assert "hund upper" in changed["first"]


def test_a_damaged_scores_file_is_named(tmp_path):
    (tmp_path / "scores.tsv").write_text(
        "\t".join(SCORE_COLUMNS) + "\nen-de\traw\t1\tt\toriginal\tbleu\t26,5\n"
    )
    with pytest.raises(CasemtError, match="line 2: the value is not a number"):
        Results.load(tmp_path)


def test_only_casemts_files_are_replaced_or_deleted(report, tmp_path):
    """First as in format 1, which has no record of the tables and no claims, then with both."""
    out = shutil.copytree(report, tmp_path / "out", ignore=shutil.ignore_patterns("claims.*"))
    (out / "tables" / RECORD).unlink()
    earlier = [path for path in out.glob("*/*") if path.stem.startswith(("robustness", "heat"))]
    mine = [shutil.copy(path, path.with_stem(path.stem + "-final")) for path in earlier]
    mine += [shutil.copy(report / "study.json", out / name) for name in ("tables", "plots")]
    for testset in ("first", "second"):
        row = ("en-de", "raw", 1, testset, "original", "bleu", 30)
        write_rows(tmp_path / "scores.tsv", [dict(zip(SCORE_COLUMNS, row, strict=True))])
        publishing.everything([tmp_path], out)
        ours = {f"metrics-{testset}.{kind}" for kind in ("md", "csv", "tex")}
        others = {path.name for path in out.glob("*/*") if str(path) not in map(str, mine)}
        assert others == ours | {"all.tex", "summary.txt", RECORD}
        assert all(map(os.path.exists, mine))


def test_plots_without_a_record_are_drawn_again_and_no_file_is_lost(report, tmp_path):
    plots = shutil.copytree(report / "plots", tmp_path / "plots")
    (plots / RECORD).unlink()
    edited = next(plots.glob("heat-map-*.png"))
    edited.write_text("my edit")
    (plots / "heat-map-final.png").write_text("my copy")
    publish.page(report / "scores.tsv", plots, tmp_path / "report.html")
    assert edited.read_bytes() == (report / "plots" / edited.name).read_bytes()
    assert [(path.name, path.read_text()) for path in plots.glob("earlier-*/*")] == [
        (edited.name, "my edit")
    ]
    assert (plots / "heat-map-final.png").read_text() == "my copy"


@pytest.mark.parametrize("name", ["report.html", "tables/summary.txt", "tables/all.tex"])
def test_a_users_file_with_one_of_our_names_is_refused(report, tmp_path, name):
    (tmp_path / "tables").mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(CasemtError, match=f"{name} exists and is not casemt's"):
        publishing.everything([report], tmp_path)
    assert list(filter(os.path.isfile, tmp_path.rglob("*"))) == [tmp_path / name]
    assert (tmp_path / name).read_text() == "mine"


def test_many_systems_have_a_look_each():
    systems = list(map(str, range(40)))
    assert len({tuple(_look(systems, system).values()) for system in systems}) == 40
