# Everything that reaches into Snakemake or its Slurm plugin. pyproject.toml caps their versions,
# and tests/workflow/test_scheduling.py tries each of these.
import sys
from pathlib import Path

from snakemake.utils import min_version, update_config

from casemt.config.loading import read_yaml
from casemt.machine.slurm import Preemptions

min_version("9.27")


def has_configfile():
    return bool(workflow.overwrite_configfiles)


def is_cluster_job():
    return not workflow.is_main_process


def config_as_typed():
    """Read the config files again. Snakemake lets repeated keys pass, and takes names for numbers."""
    merged = {}
    for path in workflow.overwrite_configfiles or []:
        update_config(merged, read_yaml(Path(path)))
    update_config(merged, workflow.config_settings.config or {})
    is_of_files = has_configfile() and config == workflow.config_settings.overwrite_config
    return merged if is_of_files else config  # a module is handed its config


def force(outputs):
    """Have a job run if the targets need it, whatever the dates and .snakemake/ say."""
    workflow.dag.forcefiles.update(map(str, outputs))


def keep_in_place(root):
    """Back up no update() output of the study. A backup that a kill leaves behind would stop every
    later run, and the steps replace those files one by one anyway."""
    store = workflow.persistence
    if "backup_output" not in vars(store):
        backup, restore = store.backup_output, store.restore_output
        store.backup_output = lambda path: path.is_relative_to(root) or backup(path)
        store.restore_output = lambda path: path.is_relative_to(root) or restore(path)


def drop_default_rate_limit():
    """Under a limit, each finished job leaves a timer that wakes the scheduler every second
    while jobs wait. That costs ever more CPU, and disturbs timing."""
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def on_certain_failure(has_failed, ends_the_run):
    """Retry no job that has met an error, and start no more jobs if it `ends_the_run`."""
    scheduler = workflow.scheduler
    handle_error = scheduler._handle_error

    def handle(job, *args, **kwargs):
        if job.log and has_failed(job.log[0]):
            job.attempt = job.restart_times + 1
            scheduler.keepgoing = scheduler.keepgoing and not ends_the_run(job.log[0])
        handle_error(job, *args, **kwargs)

    scheduler._handle_error = handle


def give_up_on_preempted_jobs():
    """The Slurm plugin waits for them for ever, also on clusters that do not requeue."""
    if plugin := sys.modules.get("snakemake_executor_plugin_slurm"):
        query, preemptions = plugin.query_job_status, Preemptions()

        async def settled(*args):
            states, seconds = await query(*args)
            return states and preemptions.settled(states), seconds

        plugin.query_job_status = settled
