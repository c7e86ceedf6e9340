"""The jobs that fetch, read and filter data. Each method is the rule of the same name."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from casemt.formats.opening import is_url, without_member
from casemt.runtime.job import Job, job_name
from casemt.sources.source import Source
from casemt.study.layout import DATA_TABLES, DEV, Number, set_name, slug
from casemt.study.plan import Plan

P = ParamSpec("P")
J = TypeVar("J", bound="DataJobs")


def rule(describe: Callable[Concatenate[J, P], Job]) -> Callable[Concatenate[J, P], Job]:
    """Make a method name its job after its arguments, the rule's wildcards, and build it once."""
    wildcards = list(inspect.signature(describe).parameters)[1:]

    @wraps(describe)
    def job(jobs: J, /, *args: P.args, **kwargs: P.kwargs) -> Job:
        values = [*args, *(kwargs[name] for name in wildcards[len(args) :])]
        name = job_name(describe.__name__, dict(zip(wildcards, values, strict=True)))
        if name not in jobs.by_name:
            jobs.by_name[name] = replace(describe(jobs, *args, **kwargs), name=name)
        return jobs.by_name[name]

    return job


def _places(source: Source) -> list[str]:
    return sorted(set(map(without_member, source.locations())))


class DataJobs:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.at, self.config = plan, plan.layout, plan.config
        self.by_name: dict[str, Job] = {}

    @rule
    def download(self, langs: str, source: str) -> Job:
        found = self.plan.sources[langs, source]
        settings = {"source": found, "langs": langs}
        outputs = [self.at.download(langs, source)]
        return Job("sources.download", outputs, settings, watched=_places(found))

    @rule
    def download_language_model(self) -> Job:
        url = str(self.config.filter.language_model)
        return Job("sources.download_file", [self.at.language_model()], {"url": url}, watched=[url])

    @rule
    def read(self, pair: str, source: str) -> Job:
        found = self.plan.corpora[pair][source]
        return Job(
            "sources.read",
            [self.at.read(pair, source)],
            {"source": found, "pair": pair, "shards": self.plan.shards(pair)},
            after=[self.download(pair, source)],
            watched=_places(found),
        )

    def _corpora(self, pair: str) -> dict[str, Any]:
        return {"corpora": [self.read(pair, key) for key in self.plan.corpora[pair]], "pair": pair}

    @rule
    def length_model(self, pair: str) -> Job:
        settings = self._corpora(pair) | {"shards": self.plan.shards(pair)}
        return Job("filtering.length_model", [self.at.length_model(pair)], settings)

    def _filtering(self, job: Job, pair: str) -> Job:
        """Give a job the corpora, the filter's settings and its models."""
        rules = self.config.filter
        counts_subwords = rules.counts_subwords and not self.plan.is_tokenized(pair)
        settings = self._corpora(pair) | {
            "settings": rules.model_copy(update={"margin": None}),
            "length_model": self.length_model(pair) if counts_subwords else None,
        }
        job = replace(job, settings=settings | job.settings)
        if not (model := rules.language_model):
            return job
        after = [self.download_language_model()] if is_url(model) else []
        return replace(job, after=after, watched=[model])

    @rule
    def hold_out(self, pair: str) -> Job:
        sizes = [[folder, size] for folder, size in self.plan.holdouts(pair).items()]
        settings = {"shards": self.plan.shards(pair), "sizes": sizes}
        return self._filtering(Job("sets.hold_out", [self.at.held_out(pair)], settings), pair)

    @rule
    def filter(self, pair: str, shard: Number) -> Job:
        excluded = [self.build_set(*place) for place in self.plan.excluded_sets(pair)]
        settings = {"shard": int(shard), "excluded": excluded}
        job = Job("filtering.filter_shard", [self.at.filtered(pair, shard)], settings)
        return self._filtering(job, pair)

    @rule
    def margin(self, pair: str, shard: Number) -> Job:
        settings = {"shard": self.filter(pair, shard), "settings": self.config.filter.margin}
        return Job("filtering.margin", [self.at.aligned(pair, shard)], settings)

    def shards(self, direction: str) -> list[Job]:
        """The jobs whose pairs are trained on."""
        pair = self.plan.pair_name(direction)
        has_margin = self.config.filter.margin and not self.plan.is_tokenized(pair)
        last = self.margin if has_margin else self.filter
        return [last(pair, shard) for shard in range(self.plan.shards(pair))]

    @rule
    def filter_statistics(self, pair: str) -> Job:
        settings = self._corpora(pair) | {"shards": self.shards(pair)}
        return Job("filtering.statistics", [self.at.statistics(pair)], settings)

    @rule
    def build_set(self, direction: str, set: str) -> Job:
        pair, outputs = self.plan.pair_name(direction), [self.at.set(direction, set)]
        where = {"direction": direction, "pair": pair}
        if not (source := self.plan.sets(direction)[set].text):
            held = {"held_out": self.hold_out(pair), "is_tokenized": self.plan.is_tokenized(pair)}
            return Job("sets.build_held_out", outputs, where | held)
        after = [self.download(direction, source.key)]
        settings = where | {"source": source}
        return Job("sets.build", outputs, settings, after=after, watched=_places(source))

    @rule
    def own_variant(self, direction: str, set: str, variant: str) -> Job:
        files = self.plan.own_variants(direction, set_name(set))
        file = next(file for name, file in files.items() if slug(name) == variant)
        return Job(
            "sets.align",
            [self.at.own_variant(direction, set, variant)],
            {"file": file, "testset": self.build_set(direction, set)},
            watched=[without_member(file)],
        )

    def test_sets(self, direction: str) -> list[Job]:
        return [
            self.build_set(direction, name) for name in self.plan.sets(direction) if name != DEV
        ]

    @rule
    def overlap(self, pair: str) -> Job:
        directions = self.plan.directions_of(pair)
        sets = [self.build_set(d, folder) for d in directions for folder in self.plan.sets(d)]
        settings = {"shards": self.shards(pair), "sets": sets, "pair": pair}
        return Job("filtering.overlap", [self.at.overlap(pair)], settings)

    @rule
    def data(self) -> Job:
        pairs = list(self.plan.corpora)
        after = [make(pair) for pair in pairs for make in (self.filter_statistics, self.overlap)]
        after += [job for direction in self.plan.directions for job in self.test_sets(direction)]
        outputs = list(map(self.at.table, DATA_TABLES))
        return Job("collect.data", outputs, {"pairs": pairs}, after=after)
