# A rule declares files and resources. What its jobs are made of is said by the method of the same
# name in casemt.runtime.jobs, and where files lie by casemt.study.layout.
import inspect
import re

from casemt.runtime.job import job_name
from casemt.runtime.launch import CASEMT, Launch
from casemt.config.packaged import DEMO, WORKFLOW

# Merged with another config, the demo's pairs and settings would leak into it.
if not has_configfile() and "pairs" not in config:

    configfile: str(DEMO)


LAUNCH = Launch(config_as_typed, is_cluster_job())
PLAN, JOBS, AT = LAUNCH.plan, LAUNCH.jobs, LAUNCH.plan.layout
ENVIRONMENT = str(WORKFLOW / "envs" / "environment.yaml")

# A step reads its job from standard input, since a command line has a limit.
STEP = "{params.step:q} --threads {threads} <<< {params.job:q}"
STEP_ON_DEVICE = "{params.step:q} --threads {threads} --gpus {resources.gpu} <<< {params.job:q}"


def one_of(values):
    return "|".join(sorted({re.escape(str(value)) for value in values})) or "(?!)"


wildcard_constraints:
    pair=one_of(PLAN.config.pairs),
    direction=one_of(PLAN.directions),
    langs=one_of([*PLAN.config.pairs, *PLAN.directions]),
    source="[A-Za-z0-9-]+",
    system=one_of(run.system for run in [*PLAN.runs, *PLAN.trainings]),
    set=one_of(folder for direction in PLAN.directions for folder in PLAN.sets(direction)),
    variant="[^/]+",
    shard=r"\d+",
    setup="[a-z0-9-]+",
    seed=r"\d+",


onstart:
    LAUNCH.hold()
    drop_default_rate_limit()
    on_certain_failure(LAUNCH.has_failed, LAUNCH.ends_the_run)
    give_up_on_preempted_jobs()


onsuccess:
    LAUNCH.print_news()


onerror:
    LAUNCH.explain_failure()


def wildcards_of(function):
    return {name: f"{{{name}}}" for name in inspect.signature(function).parameters}


def at(place):
    """A method of the layout as a pattern."""
    return str(place(**wildcards_of(place)))


def log_of(job):
    return str(AT.log(job_name(job.__name__, wildcards_of(job))))


def outputs_of(jobs):
    return [str(path) for job in jobs for path in job.outputs]


def inputs_of(describe):
    """A job's inputs. Snakemake asks for them when it meets the job, which is the time to force it."""

    def inputs(wildcards):
        job = describe(**wildcards)
        keep_in_place(AT.root)  # here, since a module has no onstart
        if LAUNCH.must_run(job):
            force(job.outputs)
        return outputs_of(job.inputs)

    return inputs


# Snakemake does not track params that take `threads`. The job's record does, more exactly.


def step_of(describe):
    return lambda wildcards, threads: [*CASEMT, "step", describe(**wildcards).step]


def order_of(describe):
    return lambda wildcards, threads: LAUNCH.order(describe(**wildcards))
