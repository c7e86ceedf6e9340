"""Where everything lies in a study's results folder. Rules get their patterns from here too."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

DEV = "dev"
DATA_TABLES = ("filter.tsv", "filter-samples.tsv", "overlap.tsv")
PRINTED = "summary.txt"
"""In a folder of tables: what a run prints of them."""
SCORES = "scores.tsv"
STUDY_FILES = (
    SCORES,
    "study.json",
    "significance.tsv",
    "training.tsv",
    "curves.tsv",
    "examples.tsv",
    "sentences.tsv",
)

Number = int | str  # a wildcard is text


def slug(name: str) -> str:
    """Any name as part of a file name."""
    return quote(name, safe="")


def set_folder(testset: str) -> str:
    """A test set's folder, which cannot be taken for the dev set's."""
    return "test-" + slug(testset)


def set_name(folder: str) -> str:
    return unquote(folder.removeprefix("test-"))


def own_source(set_path: Path, variant: str) -> Path:
    """The source of a set's own variant. It lies beside the set, so adding one changes no other."""
    return set_path.with_name(f"{set_path.name}@own") / f"{variant}.src"


@dataclass(frozen=True)
class Layout:
    root: Path

    # Of the jobs

    def log(self, job: str) -> Path:
        return self.root / "logs" / f"{job}.log"

    def order(self, job: str) -> Path:
        return self.root / "logs" / f"{job}.json"

    def record(self, job: str) -> Path:
        return self.root / "made" / f"{job}.json"

    def digests(self) -> Path:
        return self.root / "made" / "digests"

    def lock(self) -> Path:
        return self.root / ".lock"

    # Data

    def download(self, langs: str, source: str) -> Path:
        return self.root / "downloads" / langs / f"{source}.json"

    def language_model(self) -> Path:
        return self.root / "downloads" / "language-model.json"

    def read(self, pair: str, source: str) -> Path:
        return self.root / "data" / pair / "read" / source

    def length_model(self, pair: str) -> Path:
        return self.root / "data" / pair / "length-model"

    def held_out(self, pair: str) -> Path:
        return self.root / "data" / pair / "held-out.json"

    def filtered(self, pair: str, shard: Number) -> Path:
        return self.root / "data" / pair / "filtered" / str(shard)

    def aligned(self, pair: str, shard: Number) -> Path:
        return self.root / "data" / pair / "aligned" / str(shard)

    def statistics(self, pair: str) -> Path:
        return self.root / "data" / pair / "statistics.json"

    def overlap(self, pair: str) -> Path:
        return self.root / "data" / pair / "overlap.json"

    def set(self, direction: str, set: str) -> Path:
        return self.root / "sets" / direction / set

    def own_variant(self, direction: str, set: str, variant: str) -> Path:
        return own_source(self.set(direction, set), variant)

    # Preparing

    def method(self, direction: str, system: str) -> Path:
        return self.root / "prepared" / direction / system / "method"

    def restorer(self, direction: str) -> Path:
        return self.root / "prepared" / direction / "restorer"

    def encoded(self, direction: str, system: str, shard: Number) -> Path:
        return self.root / "prepared" / direction / system / "encoded" / str(shard)

    def corpus(self, direction: str, system: str) -> Path:
        return self.root / "prepared" / direction / system / "corpus"

    def screened(self, direction: str) -> Path:
        return self.root / "prepared" / direction / "screen.json"

    def check(self, setup: str) -> Path:
        return self.root / "checks" / f"{setup}.json"

    # Runs

    def _run(self, direction: str, system: str, seed: Number) -> Path:
        return self.root / "runs" / direction / system / f"seed-{seed}"

    def model(self, direction: str, system: str, seed: Number) -> Path:
        return self._run(direction, system, seed) / "model.npz"

    def training(self, direction: str, system: str, seed: Number) -> Path:
        return self._run(direction, system, seed) / "training.json"

    def checkpoints(self, direction: str, system: str, seed: Number) -> Path:
        return self._run(direction, system, seed) / "checkpoints"

    def all_checkpoints(self, direction: str, seed: int) -> list[Path]:
        """Of every system that was ever trained here, whether or not the config still has it."""
        pattern = self.checkpoints(direction, "*", seed).relative_to(self.root)
        return sorted(self.root.glob(str(pattern)))

    def translation(
        self, direction: str, system: str, seed: Number, set: str, variant: str
    ) -> Path:
        return self._run(direction, system, seed) / set / "translations" / f"{variant}.txt"

    def counts(self, direction: str, system: str, seed: Number, set: str, variant: str) -> Path:
        return self.translation(direction, system, seed, set, variant).with_suffix(".json")

    def quality(self, direction: str, system: str, seed: Number, set: str) -> Path:
        return self._run(direction, system, seed) / set / "quality.json"

    def bootstrap(self, direction: str, system: str, seed: Number, set: str) -> Path:
        return self._run(direction, system, seed) / set / "bootstrap.npz"

    def timing(self, direction: str, system: str, seed: Number, set: str) -> Path:
        return self._run(direction, system, seed) / set / "timing.json"

    def comet(self, direction: str, system: str, seed: Number, set: str) -> Path:
        return self._run(direction, system, seed) / set / "comet.json"

    # For people

    def table(self, name: str) -> Path:
        return self.root / name

    def screen(self) -> Path:
        return self.root / "screen"

    def screen_values(self) -> Path:
        return self.root / "screen.tsv"

    def tables(self) -> Path:
        return self.root / "tables"

    def plots(self) -> Path:
        return self.root / "plots"

    def page(self) -> Path:
        return self.root / "report.html"

    def partial(self) -> Path:
        return self.root / "partial"

    def export(self, direction: str, system: str, seed: Number) -> Path:
        return self.root / "export" / direction / system / f"seed-{seed}"
