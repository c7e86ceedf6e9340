"""The verdict and the tables of constructed studies."""

import json
import re
import shutil
from itertools import product

import pytest
from casemt.data.filtering.filters import RULES
from casemt.evaluation.analysis.findings import findings
from casemt.evaluation.analysis.results import Results
from casemt.evaluation.report import publishing
from casemt.evaluation.report.latex import as_latex
from casemt.evaluation.report.page import render_page
from casemt.evaluation.report.render import as_csv, as_markdown, as_plain_text
from casemt.evaluation.report.several import all_tables
from casemt.evaluation.report.variant_tables import ranking_table
from casemt.io.result_tables import write_tsv
from casemt.study.steps import publish
from casemt.text.variants import VARIANTS

SCORES = ("direction", "seed", "testset", "system", "variant", "metric", "value")
OVERLAP = ("pair", "direction", "role", "set", "lines", "in_training")


def write(path, columns, rows):
    write_tsv(path, columns, [dict(zip(columns, row, strict=True)) for row in rows])


@pytest.fixture
def study(tmp_path):
    def make(sets, leaked=(), seeds=1, **about):
        """`sets` holds, by set, system and variant, a chrF or several metrics."""
        rows = [
            ("en-de", seed + 1, testset, system, variant, *metric)
            for seed in range(seeds)
            for testset, systems in sets.items()
            for system, variants in systems.items()
            for variant, scores in variants.items()
            for metric in (scores if isinstance(scores, dict) else {"chrf": scores}).items()
        ]
        write(tmp_path / "scores.tsv", SCORES, rows)
        overlap = [
            ("en-de", "en-de", name if name == "dev" else "test", name, 50, count)
            for name, count in leaked
        ]
        write(tmp_path / "overlap.tsv", OVERLAP, overlap)
        for name in ("filter", "training"):
            write(tmp_path / f"{name}.tsv", ["pair"], [])
        (tmp_path / "study.json").write_text(json.dumps({"format": 1, "name": "s", **about}))
        return Results.load(tmp_path)

    return make


def finding(results):
    (found,) = findings(results)
    return found


def tables(results):
    return {table.name: table for table in all_tables(results)}


def summary(results):
    publish.tables(results.folder / "scores.tsv", results.folder / "tables")
    return (results.folder / "tables/summary.txt").read_text()


def scored(*chrf, variants=("original", "upper")):
    return dict(zip(variants, chrf, strict=True))


PLAIN = {"raw": scored(50, 5), "twin": scored(49.5, 49)}


def test_the_verdict_names_what_it_covers(study):
    found = finding(study({"t": PLAIN}))
    assert found.verdict == (
        "Use twin if input case varies: it is never more than 0.5 chrF behind the best. "
        "Its largest fall with case is from chrF 49.5 to 49.0 on ALL CAPS. "
        "Tested: ALL CAPS, on t. Partial case, such as a shouted word, was not tested."
    )
    assert "raw falls furthest on ALL CAPS, to 5.0." in found.points
    assert any("add seeds" in point for point in found.points)


def test_a_variant_that_all_fail_decides_nothing_and_is_admitted(study):
    variants = ("original", "upper", "mostly-upper")
    systems = {
        "a": scored(50, 50, 1, variants=variants),
        "b": scored(45, 45, 14, variants=variants),
    }
    found = finding(study({"t": systems}))
    assert found.choice == "a"
    assert "it does not hold up: it falls from chrF 50.0 to 1.0 on MOSTLY caps" in found.verdict
    assert "Partial case" not in found.verdict


def test_random_case_keeps_its_column_and_leaves_the_ranking(study):
    variants = ("original", "upper", "random")
    systems = {
        "a": scored(50, 50, 2, variants=variants),
        "b": scored(47, 47, 47, variants=variants),
    }
    results = study({"t": systems})
    found = finding(results)
    assert found.answer.startswith("Use a if input case varies: it leads the ranking throughout.")
    assert "does not hold up" not in found.verdict
    assert "rAnDoM is not ranked, since hardly anyone types so. There a has 2.0." in found.scope
    assert "a,50.0,50.0,2.0" in as_csv(tables(results)["variants-en-de-t"])
    assert results.views[0].worst_variant("a") != "random"


def with_tests(results, significant):
    """Give every two systems a paired test, which in these variants is significant."""
    view = results.views[0]
    columns = ("direction", "testset", "variant", "metric", "system", "against", "significant")
    columns += ("interval", "difference", "p_value")
    rows = [
        ("en-de", "t", variant, "chrf", *pair, int(variant in significant), 1, 0, 0.09)
        for variant in view.variants
        for pair in product(view.systems, repeat=2)
    ]
    write(results.folder / "significance.tsv", columns, rows)
    return Results.load(results.folder)


TIED = {"raw": scored(50, 5), "raw+aug": scored(49.3, 49.2), "caps+aug": scored(50, 50)}


def test_a_tie_has_no_winner_in_the_terminal_or_on_the_page(study):
    results = with_tests(study({"t": TIED}), significant=[])
    said = (
        "caps+aug, raw+aug and raw cannot be told apart. Use raw+aug if input case varies, for the "
        "higher score and simplicity. raw+aug is never more than 0.8 chrF behind the best."
    )
    assert said in " ".join(summary(results).split())
    assert said in render_page([results], {})
    assert "Use caps" not in summary(results)


@pytest.mark.parametrize(
    ("upper", "seeds", "significant", "choice"),
    [
        (49.2, 1, ["upper"], "raw+aug"),  # one seed does not show the luck of training
        (49.2, 2, ["upper"], "caps+aug"),
        (48, 1, ["upper"], "caps+aug"),
        (48, 2, [], "raw+aug"),
        (49.2, 2, None, "raw+aug"),
        (48, 2, None, "caps+aug"),
    ],
)
def test_a_lead_counts_only_beyond_chance(study, upper, seeds, significant, choice):
    results = study({"t": {"raw+aug": scored(50, upper), "caps+aug": scored(50, 50)}}, seeds=seeds)
    found = finding(results if significant is None else with_tests(results, significant))
    assert found.choice == choice
    assert ("cannot be told apart" in found.answer) == (choice == "raw+aug")


@pytest.mark.parametrize(
    ("costs", "said"),
    [
        ({"target_length": 13}, "Use b if input case varies, for shorter output."),
        ({"decode_seconds": 3}, "Use b if input case varies, for speed."),
        ({"decode_seconds": 3, "decode_seconds_sd": 1}, "Use a or b if input case varies, as none"),
        (
            {"decode_seconds": 1.3, "target_length": 10.2},
            "Use a or b if input case varies, as none",
        ),
    ],
)
def test_a_tie_goes_to_the_clearly_cheaper(study, costs, said):
    cheap = {"chrf": 49.5, "target_length": 10, "decode_seconds": 1}
    systems = {"a": scored(*[cheap | costs | {"chrf": 50}] * 2), "b": scored(cheap, cheap)}
    assert f"a and b cannot be told apart. {said}" in finding(study({"t": systems})).answer


def test_a_tie_on_original_text_alone(study):
    results = study({"t": {"marker": {"original": 50.4}, "raw": {"original": 50}}})
    assert "marker and raw cannot be told apart. Use raw, for simplicity." in summary(results)


def test_unequal_augmentation_is_said_where_the_figure_stands(study):
    variants = ("original", "upper", "mostly-upper")
    systems = {
        "raw": scored(50, 5, 5, variants=variants),
        "marker+aug": scored(50, 50, 20, variants=variants),
        "ours+aug": scored(50, 50, 49, variants=variants),
    }
    settings = {"raw": {"augment": None}, "marker+aug": {"augment": {"upper": 33}}}
    settings["ours+aug"] = {"augment": {"upper": 33, "mostly-upper": 33}}
    results = study({"t": systems}, settings={"en-de": settings})
    found = finding(results)
    assert "Augmentation is unequal: ours+aug saw more MOSTLY caps in training" in found.answer
    assert "| marker+aug | 29.0‡ | MOSTLY caps |" in as_markdown(ranking_table(found.ranking))
    for name in ("variants-en-de-t", "robustness-en-de-t"):
        table = tables(results)[name]
        assert "| ours+aug | **50.0** | **50.0** | **49.0**‡ |" in as_markdown(table)
        assert "‡ had more of this variant in training" in as_markdown(table)
        assert "49.0,unequal augmentation" in as_csv(table)
    settings["marker+aug"] = settings["ours+aug"]
    assert not re.search(
        "‡|is unequal", summary(study({"t": systems}, settings={"en-de": settings}))
    )


def tuned(study, original, others=(), **about):
    systems = {"opus": scored(50.8, 5), "tuned+aug": scored(original, 46), **dict(others)}
    settings = {"en-de": {"tuned+aug": {"start": "opus"}}}
    return study({"t": systems}, settings=settings, external=["opus"], **about)


def test_a_system_that_tuning_has_spoiled_is_not_recommended(study):
    results = tuned(study, 46.2)
    assert finding(results).answer.startswith(
        "tuned+aug is 4.6 chrF behind its parent opus on ordinary text, so it is not recommended: "
        "consider opus+restore, which leaves the model as it is. Of the others, opus does best"
    )
    assert "Use " not in summary(results)
    assert "tuned+aug,opus,46.2,46.0,-4.6" in as_csv(tables(results)["tuning-en-de-t"])
    restored = finding(tuned(study, 46.2, {"opus+restore": scored(50.8, 40)}))
    assert (restored.ranking.systems[0], restored.choice) == ("tuned+aug", "opus+restore")


def test_tuning_is_not_blamed_for_a_small_loss_or_for_text_in_capitals(study):
    assert finding(tuned(study, 49.8)).answer.startswith("Use tuned+aug")
    in_capitals = tuned(study, 46.2, unusual_case={"en-de": {"t": 90}})
    assert finding(in_capitals).answer.startswith("Use tuned+aug")


def runs(directions, systems, seeds=(1,), **more):
    keys = ("direction", "system", "seed")
    return [dict(zip(keys, run, strict=True)) | more for run in product(directions, systems, seeds)]


def test_older_models_are_named_and_so_is_a_table_that_mixes_them_with_newer(study):
    def older(systems, seeds):
        models = runs(["en-de"], systems, seeds, trained_with="casemt 0.3.0")
        return study({"t": PLAIN}, seeds=2, older_models=models)

    results = older(["raw"], (1, 2))
    table = as_markdown(tables(results)["robustness-en-de-t"])
    for text in (summary(results), render_page([results], {}), table):
        assert "Trained with casemt 0.3.0: raw in en→de." in " ".join(text.split())
        assert "older models beside newer" in text
    assert "older models beside newer" in older(PLAIN, (1,)).caveat("en-de")
    all_older = older(PLAIN, (1, 2))
    assert "raw and twin in en→de" in summary(all_older)
    assert "older" not in as_markdown(tables(all_older)["robustness-en-de-t"])


def test_hundreds_of_missing_scores_are_said_in_a_few_words(study):
    others, names = ["de-en", "en-ja", "ja-en"], [f"s{number}" for number in range(40)]
    missing = runs(others, names, (1, 2, 3), testset="t")
    planned = dict.fromkeys(others, names) | {"en-de": list(PLAIN)}
    results = study({"t": PLAIN}, missing=missing, systems=planned)
    said = "Still missing: every system in de→en, en→ja and ja→en."
    assert said in summary(results)
    assert said in as_markdown(tables(results)["metrics-t"])
    assert "unfinished" not in as_markdown(tables(results)["variants-en-de-t"])

    missing = runs(["en-de"], names, testset="t") + runs(["en-de"], ["raw"], [2], testset="t")
    results = study({"t": PLAIN}, missing=missing, systems={"en-de": [*PLAIN, *names]})
    table = as_markdown(tables(results)["variants-en-de-t"])
    assert "(unfinished)" in table
    assert "Still missing: s0, s1, s2, s3, s4, s5 and 34 more in en→de." in table
    assert "Partly missing (seed 2, on t): raw in en→de." in table


def test_one_choice_over_sets_and_variants_of_different_levels(study):
    variants = ("original", "typed")
    hard = {"a": scored(30, 21, variants=variants), "b": scored(30, 20, variants=variants)}
    found = finding(study({"easy": {"a": scored(60, 40), "b": scored(60, 61)}, "hard": hard}))
    assert found.choice == "b"
    assert "30.0 to 20.0 on typed (hard), where spelling may differ too" in found.verdict
    assert "There a has 21.0." in found.verdict
    assert "Tested: ALL CAPS, on easy; typed, on hard." in found.verdict
    assert "does not hold up" not in found.verdict


def test_a_system_does_not_win_on_variants_that_it_lacks(study):
    sets = {"t": PLAIN | {"online": {"original": 70}}, "u": PLAIN}
    results = study(sets, external=["online"])
    verdict = finding(results).verdict
    assert verdict.startswith("Use twin if input case varies: it is never more than 0.5")
    assert "For original text (t) alone, online is 20.5 better." in verdict
    assert verdict.endswith("Not ranked, for lack of some of these scores: online.")
    assert results.views[0].worst_variant("online") is None
    assert "online" not in as_markdown(tables(results)["variants-en-de-u"])
    assert "unfinished" not in summary(results)


FAILING = {"raw": {"original": 3}}


def test_more_training_is_advised_if_nothing_was_learned(study):
    found = finding(study({"t": FAILING}))
    assert found.choice is None
    assert "Train longer" in found.verdict


@pytest.mark.parametrize(
    ("sets", "about", "said"),
    [
        ({"t": FAILING}, {"unusual_case": {"en-de": {"t": 96}}}, "its case: 96% of its lines"),
        ({"t": {"raw": {"original": {"chrf": 3, "bleu": 0, "bleu_lc": 20}}}}, {}, "its case"),
        ({"t": {"raw": {"original": 3, "lower": 40}}}, {}, "its case: as lower case"),
        ({"t": FAILING, "u": {"raw": {"original": 40}}}, {}, "look at its case"),
        ({"t": FAILING}, {"external": ["raw"]}, "check the direction"),
    ],
)
def test_more_training_is_not_advised_for_other_causes(study, sets, about, said):
    verdict = finding(study(sets, **about)).verdict
    assert said in verdict
    assert "Train" not in verdict


def test_a_leak_replaces_the_plain_verdict(study):
    assert not finding(study({"t": PLAIN}, [("t", 4)])).warning
    printed = summary(study({"t": PLAIN}, [("t", 47)]))
    assert "en→de: Warning: 47 of 50 lines of t are also in training" in printed
    assert "Use twin" not in printed
    memorised = {"raw": scored(99, 99), "twin": scored(30, 30)}
    found = finding(study({"t": memorised, "u": PLAIN}, [("t", 5), ("u", 0)]))
    assert found.verdict.startswith("Warning: 5 of 50 lines of t")
    assert found.choice == "twin"


def test_a_dev_set_in_the_training_data_is_warned_of(study):
    verdict = finding(study({"t": PLAIN}, [("dev", 50), ("t", 0)])).verdict
    assert verdict.startswith("Warning: 50 of 50 lines of the dev set are also in training")
    assert "Use twin" in verdict


def test_pairs_that_train_size_left_unjudged_do_not_count_as_dropped(study):
    results = study({"t": PLAIN})
    row = ("en-de", "web", 1000, *[0] * len(RULES), 900, 80)
    write(
        results.folder / "filter.tsv", ("pair", "corpus", "read", *RULES, "unused", "kept"), [row]
    )
    assert "en-de,1000,900,80,80%" in as_csv(tables(results)["filtering"])
    assert ",900,80" in as_csv(tables(results)["filter-rules"])


def timed(*seconds):
    return scored(*({"chrf": 50, "decode_seconds": value} for value in seconds))


def test_a_study_of_external_systems_alone(study):
    systems = {"prod": timed(2, 0), "prod+restore": timed(3, 3), "other": timed(1, 1)}
    results = study({"t": systems}, external=list(systems), baseline="prod")
    made = tables(results)
    assert as_csv(made["robustness-en-de-t"]).split("\r\n")[1:4] == [
        "prod,50.0,2.00,0%,50.0,,",
        "prod+restore,50.0,3.00,+50%,50.0,3.00,+50%",
        "other,50.0,1.00,,50.0,1.00,",
    ]
    assert "hardware is unknown" in as_markdown(made["robustness-en-de-t"])
    assert "**1.00**" not in as_markdown(made["robustness-en-de-t"])
    assert not {"corpora", "filtering", "overlap", "training"} & set(made)
    assert "seed" not in " ".join(finding(results).points)


def test_each_trainings_marian_and_devices_are_shown(study):
    results = study({"t": PLAIN})
    columns = ("direction", "system", "seed", "pairs", "too_long", "updates", "marian", "devices")
    write(results.folder / "training.tsv", columns, [("en-de", "raw", 1, 9, 0, 5, "v1.12", "CPU")])
    assert "| 5 | v1.12 | CPU |" in as_markdown(tables(results)["training"])


def test_a_natural_variant_cannot_take_anothers_column(study):
    results = study({"t": {"raw": {"original": 50, "upper": 5, "ALL CAPS": 20}}})
    assert "raw,50.0,5.0,20.0" in as_csv(tables(results)["variants-en-de-t"])


def test_twenty_systems_in_many_variants_stay_readable(study):
    names = [*VARIANTS, "typed", "a-natural-variant-with-a-very-long-name-" * 3]
    measured = {"chrf": 50, "target_length": 14, "decode_seconds": 1}
    variants = dict.fromkeys(names, measured) | {"shouted": measured | {"shouts_kept": 71}}
    results = study({"t": {f"system-{n}" + "+long" * n: variants for n in range(20)}})
    made = tables(results)
    printed = summary(results).partition("All tables")[0] + as_plain_text(
        made["robustness-en-de-t"]
    )
    assert max(map(len, printed.split("\n"))) <= 100
    assert len(re.findall(r"\b71%", printed)) == 20
    assert printed.count("*50.0") == 2 * 20 * len(names)
    for name in ("variants-en-de-t", "robustness-en-de-t"):
        assert "some SHOUTED (uncased)" in as_csv(made[name])
        assert "some SHOUTED is scored ignoring case" in as_markdown(made[name])
    latex = as_latex(made["robustness-en-de-t"])
    assert [len(columns) for columns in re.findall(r"tabular\}\{l(r+)", latex)] == [16, 16, 4]


def test_the_page_is_drawn_though_no_worst_variant_has_a_time(study, tmp_path):
    study({"t": {"a": {"original": {"chrf": 50, "decode_seconds": 2}, "upper": 10}}})
    publishing.everything([tmp_path], tmp_path / "out")
    assert (tmp_path / "out/plots/quality-time-en-de-t.png").exists()


@pytest.mark.parametrize("sign", ["decode_seconds_sd", "decode_seconds_waited"])
def test_a_disturbed_timing_is_marked_with_all_that_rests_on_it(study, sign):
    systems = {"raw": timed(4, 2), "twin": timed(2, 2)}
    systems["twin"]["upper"]["chrf"] = 60
    systems["twin"]["original"][sign] = 0.1
    assert "?" not in summary(study({"t": systems}))
    systems["raw"]["original"][sign] = 2
    results = study({"t": systems})
    table = tables(results)["robustness-en-de-t"]
    assert "| 4.00? | 0%? |" in as_markdown(table)
    assert "| twin | **50.0** | 2.00 | -50%? | **60.0** | **2.00** | -50%? |" in as_markdown(table)
    assert "raw,50.0,4.00,0%,50.0,2.00,-50%,disturbed timing" in as_csv(table)
    assert "-50%?" in summary(results)
    assert "The timing of raw was disturbed" in finding(results).verdict
    assert "time at most" not in " ".join(finding(results).points)


def test_labels_name_systems_in_tables_and_never_merge_two(study):
    systems = PLAIN | {"raw+aug": scored(1, 2), "third": scored(3, 4)}
    results = study({"t": systems}, labels={"raw": "RAW", "third": "twin"})
    rows = [key for (key,) in tables(results)["variants-en-de-t"].rows]
    assert rows == ["RAW", "twin", "RAW+aug", "twin (third)"]
    assert "raw is 'RAW'" in summary(results)


def test_only_the_synthetic_part_of_a_table_is_called_so(study):
    results = study({"t": PLAIN}, synthetic=["en-fr"], systems={"en-de": [], "en-fr": []})
    assert results.caveat() == results.caveat("en-de", "en-fr") == "synthetic data for en→fr"
    assert (results.caveat("en-de"), results.caveat("en-fr")) == ("", "synthetic data")


def test_several_studies_stand_side_by_side(study, tmp_path, tmp_path_factory):
    study({"t": PLAIN}, name="old", test_sets={"en-de": {"t": "1"}}, synthetic=["en-de"])
    old = shutil.copytree(tmp_path, tmp_path_factory.mktemp("studies") / "old")
    study({"t": {"raw": scored(60, 6)}}, name="new", test_sets={"en-de": {"t": "2"}})
    printed = publishing.everything([old, tmp_path], out := tmp_path / "out")
    assert "old, en→de (synthetic data): Use twin" in printed
    assert "new, en→de: Only raw" in printed
    table = (out / "tables/studies-upper.md").read_text()
    assert "| raw | 5.0 | 6.0 |\n| twin | **49.0** | – |" in table
    assert "(old: synthetic data)" in table
    assert "different texts for en→de, t" in table
    rows = (out / "tables/variants-en-de-t.csv").read_text().split("\n")[1:4]
    assert [row.rpartition(",")[0] for row in rows] == [
        "raw,old,50.0,5.0",
        "raw,new,60.0,6.0",
        "twin,old,49.5,49.0",
    ]
    assert {path.name[:3] for path in out.glob("plots/*.png")} == {"old", "new"}
    assert "<h3>new: en→de</h3>" in (out / "report.html").read_text()
