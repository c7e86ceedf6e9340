"""What a config implies: which directions, systems, sets and runs exist, and their settings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from casemt.experiment.config import Config, MethodOverrides, Pair, Recipe, System
from casemt.marian.options import validation_metric
from casemt.methods.method import Settings
from casemt.methods.registry import METHODS
from casemt.sources.download import Downloader
from casemt.sources.source import Source
from casemt.text.case import has_case
from casemt.text.files import json_digest
from casemt.text.variants import VARIANTS

DEV = "dev"
_SEARCH_OPTIONS = ("beam-size", "normalize", "word-penalty", "max-length-factor")
_TRANSLATING_VALIDATORS = ("bleu", "chrf", "translation")


def langs_of(direction: str) -> tuple[str, str]:
    src, tgt = direction.split("-")
    return src, tgt


def set_folder(testset: str) -> str:
    """Any name makes a plain folder name, and none is taken for the dev set's."""
    return "test-" + quote(testset, safe="")


def set_name(folder: str) -> str:
    return unquote(folder.removeprefix("test-"))


@dataclass(frozen=True)
class Run:
    direction: str
    system: System
    seed: int

    @property
    def trained(self) -> "Run":
        return Run(self.direction, self.system.trained, self.seed)

    @property
    def folder(self) -> str:
        return f"runs/{self.direction}/{self.system}/seed-{self.seed}"


@dataclass(frozen=True)
class Evaluation:
    run: Run
    testset: str

    @property
    def folder(self) -> str:
        return f"{self.run.folder}/{set_folder(self.testset)}"


@dataclass(frozen=True)
class Setup:
    """What a method asks of Marian."""

    method: str
    training: dict[str, Any]
    decoding: dict[str, Any]

    @property
    def key(self) -> str:
        """The same for all methods that train alike."""
        spec = METHODS[self.method]
        return json_digest([self.training, spec.needs_gpu, spec.source.has_factors])[:12]


@dataclass(frozen=True)
class Plan:
    config: Config
    recipe: Recipe

    @property
    def root(self) -> Path:
        return Path("results", self.config.name)

    @property
    def downloader(self) -> Downloader:
        config = self.config
        mirror = Path(config.mirror).expanduser() if config.mirror else None
        return Downloader(Path(config.downloads).expanduser(), mirror, config.checksums)

    def portable(self) -> dict[str, Any]:
        """As plain data, without the settings that belong to one machine."""
        local = {"mirror", "downloads", "checksums", "marian_bin"}
        config = self.config.model_dump(exclude=local, exclude_unset=True)
        return {"config": config, "recipe": self.recipe.model_dump()}

    def directions_of(self, pair: str) -> list[str]:
        return self.config.pairs[pair].directions or [pair, "-".join(reversed(langs_of(pair)))]

    @property
    def directions(self) -> list[str]:
        return [direction for pair in self.config.pairs for direction in self.directions_of(pair)]

    def pair_name(self, direction: str) -> str:
        return direction if direction in self.config.pairs else "-".join(langs_of(direction)[::-1])

    def pair(self, direction: str) -> Pair:
        return self.config.pairs[self.pair_name(direction)]

    def shards(self, direction: str) -> int:
        return self.pair(direction).shards or self.config.shards

    def corpora(self, pair: str) -> dict[str, Source]:
        """By key, in an order that does not depend on the config's."""
        return dict(sorted((source.key, source) for source in self.pair(pair).train))

    def sets(self, direction: str) -> dict[str, Source]:
        """The dev and test sets, by folder."""
        pair = self.pair(direction)
        return {DEV: pair.dev, **{set_folder(name): source for name, source in pair.test.items()}}

    def sources(self) -> dict[tuple[str, str], Source]:
        """Everything that is read, by the languages it is read in and its key."""
        found = {(p, key): s for p in self.config.pairs for key, s in self.corpora(p).items()}
        return found | {(d, s.key): s for d in self.directions for s in self.sets(d).values()}

    def excluded_sets(self, pair: str) -> list[tuple[str, str]]:
        """As direction and folder."""
        wanted = {*map(set_folder, self.config.exclude), *({DEV} & set(self.config.exclude))}
        directions = sorted(self.directions_of(pair))
        return [(d, folder) for d in directions for folder in sorted(wanted & set(self.sets(d)))]

    def is_tokenized(self, direction: str) -> bool:
        return self.pair(direction).train[0].preprocessed

    def is_synthetic(self, direction: str) -> bool:
        return any(
            s.synthetic for s in [*self.pair(direction).train, *self.sets(direction).values()]
        )

    def _listed_systems(self, direction: str) -> list[System]:
        return list(map(System.parse, self.pair(direction).systems or self.config.systems))

    def systems(self, direction: str) -> list[System]:
        is_cased = has_case(langs_of(direction)[0])
        return [s for s in self._listed_systems(direction) if is_cased or s == System(s.method)]

    def variants(self, direction: str) -> list[str]:
        return [v for v in self.config.variants if VARIANTS[v].applies(langs_of(direction)[0])]

    @property
    def baseline(self) -> str:
        names = [str(system) for d in self.directions for system in self.systems(d)]
        return self.config.baseline or ("raw" if "raw" in names else names[0])

    def runs(self) -> list[Run]:
        return [
            Run(direction, system, seed)
            for seed in self.config.seeds
            for direction in self.directions
            for system in self.systems(direction)
            if self.variants(direction)
        ]

    def trainings(self) -> list[Run]:
        return list(dict.fromkeys(run.trained for run in self.runs()))

    def evaluations(self) -> list[Evaluation]:
        return [
            Evaluation(run, name) for run in self.runs() for name in self.pair(run.direction).test
        ]

    def measures(self, evaluation: Evaluation) -> list[str]:
        """The files, in an evaluation's folder, that hold its rows of `scores.tsv`."""
        config, run = self.config, evaluation.run
        is_timed = run.seed in config.seeds[: config.timing.seeds]
        has_comet = "comet" in config.metrics and "original" in self.variants(run.direction)
        return ["quality.json"] + ["timing.json"] * is_timed + ["comet.json"] * has_comet

    def left_out(self) -> list[str]:
        notes = []
        for direction in self.directions:
            src = langs_of(direction)[0]
            systems = [
                s for s in self._listed_systems(direction) if s not in self.systems(direction)
            ]
            variants = [v for v in self.config.variants if v not in self.variants(direction)]
            if names := ", ".join(map(str, [*variants, *systems])):
                why = "Title Case is English" if has_case(src) else f"{src} has no letter case"
                notes.append(f"{direction} leaves out {names}: {why}.")
            if self.baseline not in map(str, self.systems(direction)):
                notes.append(f"{direction} lacks the baseline, {self.baseline}, to compare with.")
        return notes

    def method_settings(self, direction: str, system: System) -> Settings:
        config = self.config
        own = config.methods.get(system.method, MethodOverrides())
        return Settings(
            system.method,
            *langs_of(direction),
            own.vocab_size or config.vocab_size,
            own.tokenizer or config.tokenizer,
            own.segmenter or config.segmenter,
        )

    def _marian(self, direction: str, system: System) -> dict[str, Any]:
        layers = (METHODS[system.method].training, self.config.marian, self.pair(direction).marian)
        return _merged(self.recipe.marian, *layers)

    def training_options(self, direction: str, system: System) -> dict[str, Any]:
        """Search options count only if validation translates, so changing them retrains nothing."""
        options = self._marian(direction, system)
        if validation_metric(options).startswith(_TRANSLATING_VALIDATORS):
            return options
        return {name: value for name, value in options.items() if name not in _SEARCH_OPTIONS}

    def decoding_options(self, direction: str, system: System) -> dict[str, Any]:
        options = self._marian(direction, system)
        search = {name: options[name] for name in _SEARCH_OPTIONS if name in options}
        method = METHODS[system.method].decoding
        return _merged(self.recipe.decoder, method, search, self.config.decoder)

    def setup(self, direction: str, system: System) -> Setup:
        training = self.training_options(direction, system)
        return Setup(system.method, training, self.decoding_options(direction, system))

    def setups(self) -> dict[str, Setup]:
        setups = (self.setup(run.direction, run.system) for run in self.trainings())
        return {setup.key: setup for setup in setups}


def _merged(*layers: Any) -> dict[str, Any]:
    """Later layers win, and `null` takes an option away."""
    merged = {name: value for layer in layers for name, value in layer.items()}
    return {name: value for name, value in sorted(merged.items()) if value is not None}
