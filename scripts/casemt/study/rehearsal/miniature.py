"""The config of a study's rehearsal: the same systems, on samples of the data."""

from typing import Any

from casemt.config.schema import Pair, SetSource
from casemt.data.formats.opening import is_url
from casemt.errors import CasemtError
from casemt.evaluation.metrics.comet import fetch_model
from casemt.study.plan import Plan
from casemt.study.rehearsal.checklist import Checklist
from casemt.study.rehearsal.folder import SET_LINES, Rehearsal
from casemt.study.rehearsal.samples import Samples
from casemt.text.languages import langs_of
from casemt.text.variants import ORIGINAL, VARIANTS

Entry = dict[str, Any]

_PAIRS = 1000
_LEAST_PAIRS_OF_A_CORPUS = 200
_TIMED_LINES = 5


def _entry(source: SetSource) -> Entry:
    held_out = {"holdout": min(source.holdout, SET_LINES)} if source.holdout else {}
    # A file that was made for a held-out set suits no other draw.
    left_out = {"variants"} if source.holdout else set()
    return source.model_dump(exclude_unset=True, exclude=left_out) | held_out


class Miniature:
    """Makes the config, and notes in the checklist what it has to leave out."""

    def __init__(self, plan: Plan, rehearsal: Rehearsal, checklist: Checklist) -> None:
        self._plan, self._rehearsal, self._checklist = plan.selected, rehearsal, checklist
        self._samples = Samples(self._plan, rehearsal, checklist)
        self._skip, self._has_stand_in = checklist.not_tried.append, False

    def _stand_in(self, name: str) -> list[Entry]:
        """Return the dev set, or else a test set, as a corpus to train on."""
        direction = self._plan.directions_of(name)[0]
        for role, text in ((r, s.text) for r, s in self._plan.sets(direction).items()):
            if text and self._samples.can_be_fetched(text, direction):
                self._has_stand_in = True
                self._skip(f"Training on the corpora of {name}: the set '{role}' stands in.")
                return list(filter(None, [self._samples.take(text, direction, name, _PAIRS)]))
        return []

    def _corpora(self, name: str, pair: Pair) -> list[Entry]:
        at_hand = [source for source in pair.train if self._samples.is_at_hand(source, name)]
        count = max(_LEAST_PAIRS_OF_A_CORPUS, _PAIRS // max(1, len(at_hand)))
        taken = list(filter(None, (self._samples.take(s, name, name, count) for s in at_hand)))
        if taken:
            read = f"{len(taken)} of {len(pair.train)}"
            self._checklist.passed.append(f"Reading the start of {read} corpora of {name}.")
        if absent := len(pair.train) - len(at_hand):
            self._skip(f"Reading {absent} corpora of {name}, which are not downloaded yet.")
        return taken or self._stand_in(name)

    def _is_drawn_from_a_corpus(self, testset: str, pair: Pair) -> bool:
        """Return whether a test set takes a whole corpus to draw, and no file lines up with it."""
        source, externals = pair.test[testset], self._plan.config.external.values()
        is_supplied = any(testset in (each.translations or {}) for each in externals)
        is_drawn = bool(source.mtdata and (source.sample or source.titles))
        return is_drawn and not (source.variants or is_supplied)

    def _test_sets(self, name: str, pair: Pair) -> dict[str, Entry]:
        sets: dict[str, Entry | None] = {}
        for testset, source in pair.test.items():
            if not (source.text and self._is_drawn_from_a_corpus(testset, pair)):
                sets[testset] = _entry(source)
            elif self._samples.is_at_hand(source.text, name):
                sets[testset] = self._samples.take(source.text, name, name, SET_LINES)
            elif len(pair.test) > 1:
                self._skip(f"The test set {testset} of {name}: its corpus is not downloaded yet.")
        kept = {testset: entry for testset, entry in sets.items() if entry}
        return kept or {testset: _entry(source) for testset, source in pair.test.items()}

    def _pair(self, name: str, pair: Pair) -> Entry | None:
        directions = [d for d in self._plan.directions_of(name) if d in self._plan.directions]
        sets = {"test": self._test_sets(name, pair), "dev": pair.dev and _entry(pair.dev)}
        small = Pair.model_validate(sets)
        texts = [each.text for each in filter(None, [small.dev, *small.test.values()])]
        train = self._corpora(name, pair) if pair.train else []
        has_sets = all(self._samples.can_be_fetched(t, d) for t in texts if t for d in directions)
        if not has_sets or (pair.train and not train):
            self._skip(f"Running {name}, which lacks {'a corpus' if has_sets else 'a set'}.")
            return None
        changes = {"train": train, "directions": directions, "shards": 1}
        systems = {"systems": self._plan.listed_systems(name)}
        return pair.model_dump(exclude_unset=True) | sets | changes | systems

    def _filter(self) -> Entry:
        settings, changes = self._plan.config.filter, dict[str, Any]()
        model = settings.language_model
        if model and is_url(model) and not self._plan.downloader.find(model):
            self._skip("The filter's language rules, whose model is not downloaded yet.")
            changes |= {"language_model": None, "language": False, "language_chunks": False}
        if settings.margin:
            from casemt.data.filtering.margin import load_model

            try:
                load_model(settings.margin.model, "cpu", may_download=False)
            except CasemtError:
                self._skip("The margin rule, whose model is not downloaded yet.")
                changes["margin"] = None
        return settings.model_dump(exclude_unset=True) | changes

    def _metrics(self) -> list[str]:
        config = self._plan.config
        try:
            if "comet" in config.metrics:
                fetch_model(config.comet, may_download=False)
        except CasemtError:
            self._skip("COMET, whose model is not downloaded yet.")
            return [metric for metric in config.metrics if metric != "comet"]
        return config.metrics

    def _external(self, pairs: dict[str, Entry]) -> Entry:
        """Return the external systems, without the translations of sets that are drawn anew."""
        sets = {t for pair in pairs.values() for t, e in pair["test"].items() if "holdout" not in e}
        found = {}
        for name, system in self._plan.config.external.items():
            entry = system.model_dump(exclude_unset=True)
            if system.translations:
                entry["translations"] = {t: f for t, f in system.translations.items() if t in sets}
                if entry["translations"] != system.translations:
                    self._skip(f"Some translations of {name}, whose sets the rehearsal lacks.")
            if not system.translations or entry["translations"]:
                found[name] = entry
        return found

    def config(self) -> Entry | None:
        """Take the samples, and return the config, unless no pair can be rehearsed."""
        real, plan = self._plan.config, self._plan
        self._samples.ask_servers()
        picked = dict.fromkeys(map(plan.pair_name, plan.directions))
        pairs = {name: entry for name in picked if (entry := self._pair(name, real.pairs[name]))}
        self._rehearsal.save(self._samples.survey)
        external = self._external(pairs)
        for pair in pairs.values():
            pair["systems"] = [
                s for s in pair["systems"] if s in external or s not in real.external
            ]
        if not (pairs := {name: pair for name, pair in pairs.items() if pair["systems"]}):
            return None
        systems = {system for pair in pairs.values() for system in pair["systems"]}
        tests = [item for pair in pairs.values() for item in pair["test"].items()]
        sets = set() if self._has_stand_in else {"dev", *dict(tests)}
        variants = {*VARIANTS, *(v for _, entry in tests for v in entry.get("variants", ()))}
        targets = {langs_of(d)[1] for pair in pairs.values() for d in pair["directions"]}
        return real.model_dump(exclude_unset=True, by_alias=True, exclude={"only"}) | {
            "name": self._rehearsal.layout.root.name,
            "rehearsal": True,
            "pairs": pairs,
            "external": external,
            "labels": {system: text for system, text in real.labels.items() if system in systems},
            "baseline": real.baseline if real.baseline in systems else None,
            "variants": [name for name in real.variants if name in variants] or [ORIGINAL],
            "bleu_tokenizer": {k: name for k, name in real.bleu_tokenizer.items() if k in targets},
            "seeds": real.seeds[:1],
            "exclude": [name for name in real.exclude if name in sets],
            "filter": self._filter(),
            "metrics": self._metrics(),
            "timing": {"lines": _TIMED_LINES, "repeats": 1, "seeds": min(1, real.timing.seeds)},
        }
