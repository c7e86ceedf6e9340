"""A study's jobs together with their records, for questions about the whole of it."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from casemt.config.packaged import SNAKEFILE
from casemt.runtime.job import Job
from casemt.runtime.records import Records
from casemt.study.plan import Plan


class Graph:
    def __init__(self, plan: Plan, jobs: Iterable[Job]) -> None:
        self.plan, self.records = plan, Records(plan.layout, plan.downloader)
        self.jobs = {job.name: job for job in sorted(jobs, key=lambda job: job.name)}
        self._by_output = {output: job for job in self.jobs.values() for output in job.outputs}
        self._is_current: dict[Job, bool] = {}

    @classmethod
    def read(cls, plan: Plan) -> Self:
        """Have Snakemake read the rules in this process, and run nothing."""
        from snakemake.api import SnakemakeApi
        from snakemake.settings import types

        output = types.OutputSettings(quiet={types.Quietness.ALL}, dryrun=True)
        config = types.ConfigSettings(plan.config.model_dump(exclude_unset=True, by_alias=True))
        with SnakemakeApi(output) as api, tempfile.TemporaryDirectory() as scratch:
            workflow = api.workflow(types.ResourceSettings(cores=1), config, snakefile=SNAKEFILE)
            workflow.dag(types.DAGSettings(targets=frozenset(["report", "screen"])))
            return cls(plan, workflow._workflow.globals["describe_without_running"](scratch))

    def producer(self, output: Path | str) -> Job:
        """Return the job that writes a file or folder."""
        return self._by_output[str(output)]

    def upstream(self, job: Job) -> list[Job]:
        return [self.jobs[name] for name in job.upstream]

    def is_current(self, job: Job) -> bool:
        """Return whether a job and all jobs before it are up to date."""
        if job not in self._is_current:
            are_inputs_current = all(map(self.is_current, self.upstream(job)))
            self._is_current[job] = are_inputs_current and not self.records.reason_to_run(job)
        return self._is_current[job]

    def is_done(self, output: Path | str) -> bool:
        """Return whether the job that writes this is up to date, and has all of its outputs."""
        job = self.producer(output)
        return self.is_current(job) and all(Path(each).exists() for each in job.outputs)
