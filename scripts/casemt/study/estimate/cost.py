"""Adding up the time and the disk that a study's unfinished jobs need."""

import math
from dataclasses import astuple, dataclass
from pathlib import Path

from casemt.study.estimate.downloads import Downloads
from casemt.study.estimate.sizes import Sizes, Text
from casemt.study.estimate.training import Speed, speed_of, tokens_in_all
from casemt.study.plan import Evaluation, Plan, Run
from casemt.study.rehearsal.folder import Rehearsal
from casemt.study.runtime.forecast import Forecast
from casemt.study.systems import Model

# CPU seconds for each megabyte of text. The first three were measured on a Xeon at 2 GHz.
_READING, _FILTERING, _ENCODING, _FITTING, _FITTING_A_RESTORER = 0.06, 1.3, 0.35, 2.0, 1.0
_JOB_SECONDS = 1.0
_REPORT_SECONDS = 10
_SCORING_SECONDS_A_LINE = 0.001
# Bytes on disk for each byte of text.
_READ_SIZE, _FILTERED_SIZE, _ENCODED_SIZE = 0.5, 0.45, 0.55
_REPORT_BYTES = 1_000_000
_TOKEN_BYTES = 4.5
_DECODING_COST = {"CPU": 2, "GPU": 10}


def _line_tokens(text: Text) -> float:
    return text.pair_bytes / 2 / _TOKEN_BYTES + 1


@dataclass
class Need:
    """What is left to do of one pair, or of all. Times on a GPU are those of the slowest."""

    trainings: int = 0
    results_bytes: float = 0
    scratch_bytes: float = 0
    """The passing files of the one job that has the most."""
    cpu_seconds: float = 0
    gpu_seconds: float = 0
    gpu_seconds_at_best: float = 0
    gpu_seconds_a_pass: float = 0
    longest_gpu_training: float = 0


class Cost:
    """What is left of a study, or all of it if there is no `progress`."""

    def __init__(self, plan: Plan, progress: Forecast | None, asks_servers: bool) -> None:
        self._plan, self._progress = plan, progress
        self.assumptions: list[str] = []
        self.downloads = Downloads(plan, asks_servers, self._assume)
        self.sizes = Sizes(plan, progress, self.downloads, self._assume)
        self.total, self.pairs = Need(), {plan.pair_name(d): Need() for d in plan.directions}
        rehearsal = Rehearsal(plan.config.name)
        self.trials = {model.setup: rehearsal.trial(model.setup) for model in plan.models.values()}

        for pair, text in self.sizes.texts.items():
            self._add_data(pair, text)
        for (direction, _), model in plan.models.items():
            self._add_preparation(direction, model)
        for run in plan.trainings:
            self._add_training(run)
        for run in plan.runs:
            if training := plan.training_of(run):
                export = plan.layout.export(*astuple(run))
                self._add(run.direction, export, 1, 0, self._speed(training).model_bytes)
        for evaluation in plan.evaluations.values():
            self._add_evaluation(evaluation)
        self._add(None, plan.layout.page(), 4, _REPORT_SECONDS, _REPORT_BYTES)

    def _assume(self, assumption: str) -> None:
        if assumption not in self.assumptions:
            self.assumptions.append(assumption)

    def _needs(self, direction: str | None) -> list[Need]:
        """Return the sums that a job of this direction counts towards."""
        return (
            [self.total, self.pairs[self._plan.pair_name(direction)]] if direction else [self.total]
        )

    def _is_left(self, output: Path) -> bool:
        return not (self._progress and self._progress.is_done(output))

    def _add(
        self,
        direction: str | None,
        output: Path,
        jobs: int,
        seconds: float,
        size: float,
        scratch: float = 0,
    ) -> None:
        """Count the jobs that lead to an output, unless it is up to date."""
        for need in self._needs(direction) if self._is_left(output) else []:
            need.cpu_seconds += jobs * _JOB_SECONDS + seconds
            need.results_bytes += 0 if output.exists() else size
            need.scratch_bytes = max(need.scratch_bytes, scratch)

    def _add_marian(self, direction: str, speed: Speed, tokens: float) -> None:
        seconds = tokens / speed.tokens_per_second
        for need in self._needs(direction):
            if speed.is_on_gpu:
                need.gpu_seconds += seconds
                need.gpu_seconds_at_best += seconds / speed.faster_at_best
            else:
                need.cpu_seconds += seconds

    def _speed(self, training: Run) -> Speed:
        model = self._plan.models[training.direction, training.system]
        return speed_of(model, self.trials[model.setup], self._assume)

    def _add_data(self, pair: str, text: Text) -> None:
        plan, read, kept = self._plan, text.read * text.pair_bytes, text.kept * text.pair_bytes
        filtered = 0 if plan.is_tokenized(pair) else text.judged * text.pair_bytes
        sets = sum(len(plan.sets(direction)) for direction in plan.directions_of(pair))
        jobs = 2 * (len(plan.corpora[pair]) + sets) + plan.shards(pair) + 3
        seconds = (_READING * read + _FILTERING * filtered) / 1e6
        size = _READ_SIZE * read + _FILTERED_SIZE * kept
        self._add(pair, plan.layout.statistics(pair), jobs, seconds, size)
        for direction in plan.directions_of(pair):
            if any(system.restores for system in plan.systems.get(direction, {}).values()):
                sample = text.at_most(plan.config.case_sample, plan.train_size(pair))
                seconds = _FITTING_A_RESTORER * sample * text.pair_bytes / 1e6
                self._add(pair, plan.layout.restorer(direction), 1, seconds, 0)
        if plan.config.filter.margin:
            self._assume("The margin rule's time and model are left out.")

    def _add_preparation(self, direction: str, model: Model) -> None:
        plan, text = self._plan, self.sizes.text(direction)
        pairs = text.at_most(model.train_size)
        work = _FITTING * min(pairs, plan.config.subword_sample) + _ENCODING * pairs
        size = _ENCODED_SIZE * pairs * text.pair_bytes
        corpus, jobs = plan.layout.corpus(direction, model.name), plan.shards(direction) + 2
        self._add(direction, corpus, jobs, work * text.pair_bytes / 1e6, size, scratch=size)

    def _add_training(self, run: Run) -> None:
        output = self._plan.layout.model(*astuple(run))
        if not self._is_left(output):
            return
        made = self._progress.passes_made(run) if self._progress else 0
        if math.isinf(made):  # it will be found trained already
            return
        model = self._plan.models[run.direction, run.system]
        speed, text = self._speed(run), self.sizes.text(run.direction)
        pairs = text.at_most(model.train_size)
        a_pass = pairs * _line_tokens(text)
        tokens = max(0, tokens_in_all(model.training, a_pass, self._assume) - made * a_pass)
        self._add_marian(run.direction, speed, tokens)
        seconds_a_token = 1 / speed.tokens_per_second if speed.is_on_gpu else 0
        for need in self._needs(run.direction):
            need.trainings += 1
            need.gpu_seconds_a_pass += a_pass * seconds_a_token
            need.longest_gpu_training = max(need.longest_gpu_training, tokens * seconds_a_token)
        # A running training has two more checkpoints, and Marian's shuffled copy of the corpus.
        shuffled = pairs * text.pair_bytes * (model.training.get("shuffle", "data") == "data")
        size = speed.model_bytes + speed.checkpoint_bytes
        self._add(run.direction, output, 3, 0, size, scratch=2 * speed.checkpoint_bytes + shuffled)

    def _add_evaluation(self, evaluation: Evaluation) -> None:
        plan, run, variants = self._plan, evaluation.run, len(evaluation.variants)
        output, text = plan.layout.quality(*evaluation.place), self.sizes.text(run.direction)
        if not self._is_left(output):
            return
        lines = self.sizes.set_lines(run.direction, evaluation.place[-1])
        timing = plan.config.timing
        timed = min(lines, timing.lines or lines) * (timing.repeats + 1) * plan.is_timed(run)
        scoring = _SCORING_SECONDS_A_LINE * lines * variants
        size = lines * variants * text.pair_bytes / 2
        self._add(run.direction, output, variants + 2, scoring, size)
        if not (training := plan.training_of(run)):
            self._assume("The time of external systems is left out.")
            return
        speed = self._speed(training)
        times = _DECODING_COST["GPU" if speed.is_on_gpu else "CPU"]
        tokens = (lines + timed) * variants * _line_tokens(text)
        self._add_marian(run.direction, speed, times * tokens)
        self._assume(
            f"A token has {_TOKEN_BYTES} bytes, and takes {times} times as long to decode as to "
            "train on."
        )
