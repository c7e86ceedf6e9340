"""The jobs that prepare, train, evaluate and report. Each method is the rule of the same name."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from casemt.config.packaged import code_digest
from casemt.formats.opening import is_url, without_member
from casemt.marian.options import identity
from casemt.methods import plugins
from casemt.methods.registry import look_up
from casemt.metrics.registry import scored_metrics
from casemt.runtime.data_jobs import DataJobs, rule
from casemt.runtime.job import Job
from casemt.study.layout import DEV, STUDY_FILES, Number, set_name, slug
from casemt.study.plan import Evaluation
from casemt.study.systems import Command, Model, Supplied
from casemt.text.variants import ORIGINAL, VARIANTS


class _TrainingJobs(DataJobs):
    def _text(self, direction: str, model: Model | None = None) -> dict[str, Any]:
        return {
            "direction": direction,
            "is_reversed": direction not in self.config.pairs,
            "is_tokenized": self.plan.is_tokenized(direction),
            "augmentation": model and model.augmentation,
            "size": model and model.train_size,
        }

    def _checked_data(self, direction: str) -> list[Job]:
        return [self.filter_statistics(self.plan.pair_name(direction))]

    @rule
    def fit(self, direction: str, system: str) -> Job:
        model = self.plan.models[direction, system]
        settings = {
            "shards": self.shards(direction),
            "text": self._text(direction, model),
            "settings": model.settings,
            "case_sample": self.config.case_sample,
            "subword_sample": self.config.subword_sample,
        }
        return Job(
            "prepare.fit",
            [self.at.method(direction, system)],
            settings,
            after=self._checked_data(direction),
            code=plugins.code_digest(model.settings.method),
        )

    @rule
    def fit_restorer(self, direction: str) -> Job:
        settings = {
            "shards": self.shards(direction),
            "text": self._text(direction),
            "case_sample": self.config.case_sample,
        }
        outputs = [self.at.restorer(direction)]
        return Job("prepare.fit_restorer", outputs, settings, after=self._checked_data(direction))

    @rule
    def encode(self, direction: str, system: str, shard: Number) -> Job:
        model, shards = self.plan.models[direction, system], self.shards(direction)
        settings = {
            "shard": shards[int(shard)],
            "earlier": shards[: int(shard)] if model.train_size else [],
            "method": self.fit(direction, system),
            "text": self._text(direction, model),
        }
        return Job("prepare.encode", [self.at.encoded(direction, system, shard)], settings)

    @rule
    def assemble(self, direction: str, system: str) -> Job:
        shards = range(self.plan.shards(direction))
        settings = {
            "encoded": [self.encode(direction, system, shard) for shard in shards],
            "method": self.fit(direction, system),
            "dev": self.build_set(direction, DEV),
        }
        return Job("prepare.assemble", [self.at.corpus(direction, system)], settings)

    @rule
    def check(self, setup: str) -> Job:
        """Try the options of a training, or of a decoder, that the name stands for.

        They are apart so that a new decoder option is tried without disturbing the trainings.
        """
        model = next(m for m in self.plan.models.values() if setup in (m.setup, m.decoder_setup))
        outputs = [self.at.check(setup)]
        if setup == model.decoder_setup:
            return Job("checking.decoder", outputs, {}, {"options": model.decoding})
        local = {"method": model.settings.method, "options": model.training}
        return Job("checking.training", outputs, {}, local)

    @cached_property
    def _fitted_batches(self) -> list[Any]:
        """The trainings whose batch grows with the GPUs, as their checkpoints and options."""
        runs = ((run, self.plan.models[run.direction, run.system]) for run in self.plan.trainings)
        return [
            [self.at.checkpoints(**asdict(run)), identity(model.training)]
            for run, model in runs
            if model.training.get("mini-batch-fit")
        ]

    @rule
    def train(self, direction: str, system: str, seed: Number) -> Job:
        model, place = self.plan.models[direction, system], (direction, system, seed)
        settings = {
            "corpus": self.assemble(direction, system),
            "method": self.fit(direction, system),
            "options": model.training | {"seed": int(seed)},
        }
        local = {"direction": direction, "system": system, "peers": self._fitted_batches}
        outputs = [self.at.model(*place), self.at.training(*place)]
        return Job("train.train", outputs, settings, local, after=[self.check(model.setup)])

    @rule
    def screen_direction(self, direction: str) -> Job:
        methods, restoring = {}, []
        for name, system in self.plan.systems[direction].items():
            if isinstance(system.base, Model):
                settings = system.base.settings
                if look_up(settings.method).segmenters[settings.segmenter].gives_pieces:
                    methods[name] = self.fit(direction, system.base.name)
                    restoring += [name] if system.restores else []
        screened = {
            "methods": list(map(list, methods.items())),
            "restoring": restoring,
            "restorer": self.fit_restorer(direction) if restoring else None,
            "sets": self.test_sets(direction),
            "variants": self.plan.made_variants(direction),
        }
        return Job("screen.measure", [self.at.screened(direction)], screened)

    @rule
    def screen(self) -> Job:
        directions = self.plan.directions
        settings = {
            "measured": list(map(self.screen_direction, directions)),
            "synthetic": list(filter(self.plan.is_synthetic, directions)),
            "values": self.at.screen_values(),
        }
        outputs = [self.at.screen(), self.at.screen_values()]
        return Job("screen.tabulate", outputs, settings, code=code_digest("report"))


class Jobs(_TrainingJobs):
    def _engine(self, direction: str, name: str, seed: Number) -> dict[str, Any]:
        """What the steps build a system's engine from."""
        system = self.plan.systems[direction][name]
        base, restorer = system.base, self.fit_restorer(direction) if system.restores else None
        if isinstance(base, Command):
            return {"command": base.words, "direction": direction, "restorer": restorer}
        assert isinstance(base, Model)
        return {
            "method": self.fit(direction, base.name),
            "model": self.train(direction, base.name, seed),
            "decoder": base.decoding,
            "restorer": restorer,
        }

    def _own_sources(self, direction: str, set: str, variants: Iterable[str]) -> list[Job]:
        """The jobs that bring the sources of those variants that are a set's own."""
        own = (slug(variant) for variant in variants if variant not in VARIANTS)
        return [self.own_variant(direction, set, variant) for variant in own]

    def _running(
        self, step: str, outputs: list[Any], settings: dict[str, Any], place: tuple[Any, ...]
    ) -> Job:
        """A job that runs a system on the `variants` in its settings."""
        direction, system, seed, set = place
        base = self.plan.systems[direction][system].base
        after = self._own_sources(direction, set, settings["variants"])
        engine = self._engine(direction, system, seed)
        settings = {"system": engine, "testset": self.build_set(direction, set)} | settings
        if isinstance(base, Command):
            return Job(step, outputs, settings, {"timeout": base.timeout}, after, base.inputs)
        assert isinstance(base, Model)
        return Job(step, outputs, settings, after=[*after, self.check(base.decoder_setup)])

    @rule
    def translate(self, direction: str, system: str, seed: Number, set: str, variant: str) -> Job:
        place = direction, system, seed, set
        outputs = [self.at.translation(*place, variant), self.at.counts(*place, variant)]
        return self._running(
            "translate.translate", outputs, {"variants": [unquote(variant)]}, place
        )

    @rule
    def supply(self, direction: str, system: str, seed: Number, set: str, variant: str) -> Job:
        base = self.plan.systems[direction][system].base
        assert isinstance(base, Supplied)
        file = base.files[set_name(set)][unquote(variant)]
        return Job(
            "sets.align",
            [self.at.translation(direction, system, seed, set, variant)],
            {"file": file, "testset": self.build_set(direction, set)},
            watched=[without_member(file)],
        )

    def _translations(self, evaluation: Evaluation) -> dict[str, Job]:
        is_supplied = isinstance(self.plan.system(evaluation.run).base, Supplied)
        make = self.supply if is_supplied else self.translate
        return {variant: make(*evaluation.place, slug(variant)) for variant in evaluation.variants}

    @rule
    def score(self, direction: str, system: str, seed: Number, set: str) -> Job:
        evaluation = self.plan.evaluations[place := (direction, system, int(seed), set)]
        settings = {
            "translations": list(map(list, self._translations(evaluation).items())),
            "testset": self.build_set(direction, set),
            "is_counted": not isinstance(self.plan.system(evaluation.run).base, Supplied),
            "metrics": scored_metrics(self.config.metrics),
            "resampled": self.at.bootstrap(*place),
        }
        return Job("evaluate.score", [self.at.quality(*place), self.at.bootstrap(*place)], settings)

    @rule
    def time_decoding(self, direction: str, system: str, seed: Number, set: str) -> Job:
        evaluation = self.plan.evaluations[place := (direction, system, int(seed), set)]
        timing = self.config.timing
        settings = {
            "variants": evaluation.variants,
            "lines": timing.lines,
            "repeats": timing.repeats,
        }
        return self._running("translate.time_decoding", [self.at.timing(*place)], settings, place)

    @rule
    def comet(self, direction: str, system: str, seed: Number, set: str) -> Job:
        evaluation = self.plan.evaluations[place := (direction, system, int(seed), set)]
        comet = self.config.comet
        settings = {
            "translation": self._translations(evaluation)[ORIGINAL],
            "testset": self.build_set(direction, set),
            "settings": comet,
        }
        files = [comet.model, comet.vocab] if comet.vocab else []
        return Job("evaluate.comet", [self.at.comet(*place)], settings, watched=files)

    def measures(self, evaluation: Evaluation) -> list[Job]:
        """The jobs that give an evaluation its rows of `scores.tsv`."""
        jobs = [self.score(*evaluation.place)]
        if self.plan.is_timed(evaluation.run):
            jobs.append(self.time_decoding(*evaluation.place))
        if "comet" in self.config.metrics and ORIGINAL in evaluation.variants:
            jobs.append(self.comet(*evaluation.place))
        return jobs

    @rule
    def collect(self) -> Job:
        plan = self.plan
        after = [self.data(), *self.data().inputs]
        after += [self.download(*key) for key in plan.sources]
        after += [self.train(**asdict(run)) for run in plan.trainings]
        if plan.corpora and is_url(self.config.filter.language_model or ""):
            after.append(self.download_language_model())
        for evaluation in plan.evaluations.values():
            direction, _, _, set = evaluation.place
            after += self._own_sources(direction, set, evaluation.variants)
            after += [*self.measures(evaluation), *self._translations(evaluation).values()]
        outputs = list(map(self.at.table, STUDY_FILES))
        # As text, because the order of its keys counts.
        return Job("collect.results", outputs, {"plan": json.dumps(plan.portable())}, after=after)

    def _publishing(self, step: str, outputs: list[Any], settings: dict[str, Any]) -> Job:
        settings |= {"scores": self.collect()}
        return Job(step, outputs, settings, after=[self.data()], code=code_digest("report"))

    @rule
    def tables(self) -> Job:
        return self._publishing("publish.tables", [self.at.tables()], {})

    @rule
    def page(self) -> Job:
        plots = self.at.plots()
        return self._publishing("publish.page", [self.at.page(), plots], {"plots": plots})

    @rule
    def export(self, direction: str, system: str, seed: Number) -> Job:
        run = (direction, system, int(seed))
        evaluations = (each for place, each in self.plan.evaluations.items() if place[:3] == run)
        description = dict(zip(("direction", "system", "seed"), run, strict=True))
        settings = {
            "system": self._engine(*run),
            "measures": [job for evaluation in evaluations for job in self.measures(evaluation)],
            "description": description | {"synthetic": self.plan.is_synthetic(direction)},
        }
        return Job("export.export", [self.at.export(*run)], settings)

    def report(self) -> list[Job]:
        """The default target. An external system has nothing to export."""
        trained = filter(self.plan.training_of, self.plan.runs)
        return [self.page(), self.tables(), *(self.export(**asdict(run)) for run in trained)]
