import re
import sys

from pydantic_core import to_json
from snakemake.utils import min_version

from casemt.corpus.augment import DEFAULT_RATES
from casemt.experiment.config import System
from casemt.experiment.launch import begin, hold_study
from casemt.experiment.packaged import DEMO, WORKFLOW, code_digest
from casemt.experiment.plan import DEV
from casemt.methods.registry import METHODS

min_version("9.19")

# Merged with another config, the demo's pairs and settings would leak into it.
if not workflow.overwrite_configfiles and "pairs" not in config:

    configfile: str(DEMO)


PLAN = begin(config, workflow.overwrite_configfiles or [], is_job=not workflow.is_main_process)
CONFIG = PLAN.config
ENVIRONMENT = str(WORKFLOW / "envs" / "environment.yaml")


pathvars:
    study=str(PLAN.root),


def one_of(values):
    return "|".join(sorted({re.escape(str(value)) for value in values}))


wildcard_constraints:
    pair=one_of(CONFIG.pairs),
    direction=one_of(PLAN.directions),
    langs=one_of(langs for langs, _ in PLAN.sources()),
    source=one_of(key for _, key in PLAN.sources()),
    system=one_of(run.system for run in [*PLAN.runs(), *PLAN.trainings()]),
    set=one_of(folder for direction in PLAN.directions for folder in PLAN.sets(direction)),
    shard=one_of(range(max(map(PLAN.shards, CONFIG.pairs)))),
    setup=one_of(PLAN.setups()),
    seed=one_of(CONFIG.seeds),


onstart:
    hold_study(PLAN)
    drop_default_rate_limit()


onsuccess:
    print_news()


def json(value):
    return to_json(value).decode()


def setting(value):
    """As a param. A plain string would have its braces taken for wildcards."""
    return lambda wildcards: json(value)


def untracked(value):
    """As a param whose change reruns nothing: Snakemake ignores those that take `threads`."""
    return lambda wildcards, threads: json(value)


def drop_default_rate_limit():
    """Under a limit, each finished job leaves a timer that wakes the scheduler every second
    while jobs wait. That costs ever more CPU, and disturbs timing."""
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def print_news():
    """The main table of whatever this run has just made."""
    for name in ("screen/summary.txt", "tables/summary.txt"):
        path = PLAN.root / name
        if path.exists() and path.stat().st_mtime >= workflow.start_time.timestamp():
            sys.stdout.buffer.write(b"\n%b\n" % path.read_bytes())
            sys.stdout.flush()


# Data


def source_of(wildcards):
    langs = wildcards.get("langs") or wildcards.pair
    return PLAN.sources()[langs, wildcards.source]


def source_json(wildcards):
    return source_of(wildcards).model_dump_json(exclude_defaults=True)


def local_files(wildcards):
    return source_of(wildcards).local_paths()


def downloaded(langs, source):
    return f"<study>/downloads/{langs}/{source.key}.json"


def corpora(wildcards):
    keys = PLAN.corpora(wildcards.pair)
    return [f"<study>/data/{wildcards.pair}/read/{key}" for key in keys]


def shard_count(wildcards):
    return PLAN.shards(wildcards.pair)


def length_model(wildcards):
    is_needed = CONFIG.filter.counts_subwords and not PLAN.is_tokenized(wildcards.pair)
    return [f"<study>/data/{wildcards.pair}/length-model"] * is_needed


def language_model(wildcards):
    model = CONFIG.filter.language_model
    if not model:
        return []
    return "<study>/downloads/language-model.json" if "://" in model else model


def excluded_sets(wildcards):
    sets = PLAN.excluded_sets(wildcards.pair)
    return [f"<study>/sets/{direction}/{folder}" for direction, folder in sets]


def sets_of(directions):
    return [f"<study>/sets/{d}/{folder}" for d in directions for folder in PLAN.sets(d)]


def pair_sets(wildcards):
    return sets_of(PLAN.directions_of(wildcards.pair))


def shards(wildcards):
    pair = wildcards.get("pair") or PLAN.pair_name(wildcards.direction)
    stage = "aligned" if CONFIG.filter.margin and not PLAN.is_tokenized(pair) else "filtered"
    return [f"<study>/data/{pair}/{stage}/{n}" for n in range(PLAN.shards(pair))]


def one_shard(wildcards):
    return shards(wildcards)[int(wildcards.shard)]


def filter_statistics(wildcards):
    return f"<study>/data/{PLAN.pair_name(wildcards.direction)}/statistics.json"


def set_source(wildcards):
    return PLAN.sets(wildcards.direction)[wildcards.set]


def set_source_json(wildcards):
    return set_source(wildcards).model_dump_json(exclude_defaults=True)


def set_download(wildcards):
    return downloaded(wildcards.direction, set_source(wildcards))


def variants(wildcards):
    is_dev = wildcards.get("set") == DEV
    return json([] if is_dev else PLAN.variants(wildcards.direction))


def all_data():
    reports = ["statistics.json", "overlap.json"]
    return [f"<study>/data/{pair}/{name}" for pair in CONFIG.pairs for name in reports]


# Systems


def system_of(wildcards):
    return System.parse(wildcards.system)


def method_name(wildcards):
    return system_of(wildcards).method


def text(wildcards):
    direction = wildcards.direction
    is_augmented = "system" in wildcards.keys() and system_of(wildcards).aug
    return json(
        {
            "direction": direction,
            "is_reversed": direction not in CONFIG.pairs,
            "is_tokenized": PLAN.is_tokenized(direction),
            "augmentation": DEFAULT_RATES | CONFIG.augment if is_augmented else None,
        }
    )


def method_settings(wildcards):
    return json(PLAN.method_settings(wildcards.direction, system_of(wildcards)))


def encoded_shards(wildcards):
    folder = f"<study>/prepared/{wildcards.direction}/{wildcards.system}/encoded"
    return [f"{folder}/{n}" for n in range(PLAN.shards(wildcards.direction))]


def training_options(wildcards):
    return json(PLAN.training_options(wildcards.direction, system_of(wildcards)))


def decoding_options(wildcards):
    return json(PLAN.decoding_options(wildcards.direction, system_of(wildcards)))


def setup(wildcards, threads):
    """Untracked: the file's name already stands for the options that decide a training."""
    return json(PLAN.setups()[wildcards.setup])


def check_of(wildcards):
    return f"<study>/checks/{PLAN.setup(wildcards.direction, system_of(wildcards)).key}.json"


def system_parts(wildcards):
    direction, system = wildcards.direction, system_of(wildcards)
    return {
        "method": f"<study>/prepared/{direction}/{system.trained}/method",
        "model": f"<study>/runs/{direction}/{system.trained}/seed-{wildcards.seed}/model.npz",
        "restorer": [f"<study>/prepared/{direction}/restorer"] * system.restore,
    }


def screened_systems(wildcards):
    systems = PLAN.systems(wildcards.direction)
    return [s for s in systems if METHODS[s.method].segmenters["spm-bpe"].gives_pieces]


def screened_names(wildcards):
    return json([str(system) for system in screened_systems(wildcards)])


def screened_parts(wildcards):
    folder, systems = f"<study>/prepared/{wildcards.direction}", screened_systems(wildcards)
    return {
        "methods": [f"{folder}/{system.trained}/method" for system in systems],
        "restorer": [f"{folder}/restorer"] * any(system.restore for system in systems),
        "sets": sets_of([wildcards.direction])[1:],
    }


# Results


def measures(evaluations):
    return [f"<study>/{e.folder}/{name}" for e in evaluations for name in PLAN.measures(e)]


def run_measures(wildcards):
    folder = f"runs/{wildcards.direction}/{wildcards.system}/seed-{wildcards.seed}"
    return measures(e for e in PLAN.evaluations() if e.run.folder == folder)


def description(wildcards):
    return json(
        {
            "direction": wildcards.direction,
            "system": wildcards.system,
            "seed": int(wildcards.seed),
            "synthetic": PLAN.is_synthetic(wildcards.direction),
        }
    )


def training_records():
    return [f"<study>/{run.folder}/training.json" for run in PLAN.trainings()]


def exports():
    return [f"<study>/export/{r.direction}/{r.system}/seed-{r.seed}" for r in PLAN.runs()]
