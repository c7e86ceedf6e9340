"""BLEU and chrF from stock sacrebleu, with its bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from casemt.errors import CasemtError

RESAMPLES = 1000
BOOTSTRAPPED = ("bleu", "chrf")
_SEED = 12345  # sacrebleu's, so that the same sentences are drawn as by its --paired-bs


@dataclass(frozen=True)
class Score:
    value: float
    signature: str
    resampled: NDArray[np.float64]


class Scorer:
    def __init__(self, references: Sequence[Sequence[str]], lang: str) -> None:
        self._lines = len(references[0])
        if not self._lines or any(len(reference) != self._lines for reference in references):
            raise CasemtError("The references are empty, or differ in length.")
        # A blank among several references is a missing translation, not a short one.
        given = [
            [line or (None if any(row) else "") for line in row]
            for row in zip(*references, strict=True)
        ]
        columns = list(map(list, zip(*given, strict=True)))
        self._metrics = {
            "bleu": BLEU(trg_lang=lang, references=columns, force=True),
            "bleu_lc": BLEU(trg_lang=lang, references=columns, force=True, lowercase=True),
            "chrf": CHRF(references=columns),
        }

    def score(self, hypotheses: Sequence[str], bootstrap: bool = False) -> dict[str, Score]:
        if len(hypotheses) != self._lines:  # sacrebleu would score the lines they have in common
            raise CasemtError(f"{len(hypotheses)} translations for {self._lines} references.")
        scores = {}
        for name, metric in self._metrics.items():
            # Sentence statistics are what sacrebleu's own tests resample; it has no public way in.
            statistics = metric._extract_corpus_statistics(hypotheses, None)
            resampled = []
            if bootstrap and name in BOOTSTRAPPED:
                table = np.array(statistics, np.float32)
                draws = np.random.default_rng(_SEED).choice(self._lines, (RESAMPLES, self._lines))
                totals = (table[draw].sum(0) for draw in draws)
                resampled = [metric._compute_score_from_stats(total).score for total in totals]
            value = metric._aggregate_and_compute(statistics).score
            signature = str(metric.get_signature())
            scores[name] = Score(value, signature, np.array(resampled, np.float64))
        return scores
