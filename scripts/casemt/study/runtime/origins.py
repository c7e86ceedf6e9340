"""What has changed since a model was trained, and whether the user or an upgrade changed it.

Today's casemt resolves both the model's config and the present one. So what differs between them
is the user's doing, and a new default or a corrected recipe is not.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, astuple, replace
from functools import cache, partial
from typing import Any

from pydantic import ValidationError

from casemt import __version__
from casemt.config.packaged import PRESETS
from casemt.config.schema import Config, Recipe, SystemName
from casemt.data.formats.opening import MEMBER, is_url
from casemt.data.sources.source import Source
from casemt.errors import CasemtError
from casemt.io.layout import DEV
from casemt.marian import history
from casemt.marian.history import Stored
from casemt.marian.options import identity, replace_files
from casemt.marian.reuse import TRAINED_WITH, differences
from casemt.study.plan import Plan, Run
from casemt.study.planning import load_recipe, recipe_file
from casemt.study.runtime.records import Records
from casemt.study.systems import Imported, Model, blocks_of, resolve

Content = Callable[[str], str]
"""Gives the digest of a file, so that it may be moved or renamed."""

_ARCHITECTURE = ("type", "dim-emb", "enc-depth", "dec-depth")


def _by_content(source: Source, content: Content) -> str:
    """Describe a source with each local file's digest in place of its path."""
    locations = source.locations()

    def convert(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: convert(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(convert, value))
        if value in locations and not is_url(value):
            path, _, member = value.partition(MEMBER)
            return [content(path), member]
        return value

    described = source.model_dump(include=set(Source.model_fields), exclude_defaults=True)
    return json.dumps(convert(described), sort_keys=True)


def _request(plan: Plan, direction: str, model: Model, content: Content) -> dict[str, Any]:
    """Return all that a config says of a model, under the config's keys."""
    config, pair, sets = plan.config, plan.pair(direction), plan.sets(direction)
    excluded = {folder for _, folder in plan.excluded_sets(plan.pair_name(direction))}

    texts = {folder: _by_content(s, content) for folder, s in sets.items() if not s.holdout}
    start: object = None
    if isinstance(model.start, Model):
        start = _request(plan, direction, model.start, content)
    elif isinstance(model.start, Imported):
        start = replace(model.start, location=content(model.start.location))
    return {
        **identity(replace_files(model.training, content)),
        **asdict(model.settings),
        **config.model_dump(include={"subword_sample", "case_sample", "filter"}),
        "augment": model.augmentation,
        "train_size": model.train_size,
        "start": start,
        "train": sorted(_by_content(source, content) for source in pair.train),
        "dev": texts.get(DEV, sets[DEV].holdout),
        "exclude": sorted(texts[folder] for folder in excluded & texts.keys()),
        "holdout": sorted(plan.holdouts(plan.pair_name(direction)).values()),
    }


@cache
def _plan_then(described: str, is_same_version: bool) -> Plan:
    """Return an earlier config's plan. A recipe that comes with casemt is upgraded with it."""
    config, recipe = json.loads(described)
    plan = Plan(Config(**config), Recipe(**recipe))
    is_upgraded = not is_same_version and recipe_file(plan.config.recipe).is_relative_to(PRESETS)
    return replace(plan, recipe=load_recipe(plan.config.recipe)) if is_upgraded else plan


class Origins:
    """Compares the stored trainings with what the study now asks for."""

    def __init__(self, plan: Plan, records: Records) -> None:
        self._plan, self._records = plan, records
        self._trainings_of = cache(history.trainings_of)

    def stored(self, run: Run) -> list[Stored]:
        """Return the trainings of all systems with this direction and seed, its own first."""
        folders = self._plan.layout.runs_like(*astuple(run))
        return [each for folder in folders for each in self._trainings_of(folder)]

    def _content(self, earlier: dict[str, str], location: str) -> str:
        known = earlier.get(location) or self._records.external_digest(location)
        return location if is_url(location) else known or location

    def _changed_config(self, stored: Stored, run: Run) -> list[str]:
        origin = stored.origin
        described = json.dumps([origin["config"], origin["recipe"]])
        try:
            plan = _plan_then(described, origin["casemt"] == __version__)
            model = resolve(plan.scope(run.direction), origin["system"]).base
            assert isinstance(model, Model)
        except (CasemtError, ValidationError):  # its plug-in or its recipe is gone
            return ["method"]
        then = _request(plan, run.direction, model, partial(self._content, origin["outside"]))
        present = self._plan.models[run.direction, run.system]
        now = _request(self._plan, run.direction, present, partial(self._content, {}))
        # An option that is now set to what the model was trained with is no change.
        options = {*model.training, *present.training}
        pinned = options.difference(differences(stored.settings, identity(present.training)))
        return [name for name in differences(then, now) if name not in pinned]

    def _contradicted(self, stored: Stored, run: Run) -> list[str]:
        """Return what the user has set, and an earlier release's model is known to lack."""
        plan, config = self._plan, self._plan.config
        model = plan.models[run.direction, run.system]
        blocks = blocks_of(config, SystemName.parse(run.system).base)
        is_packaged = recipe_file(config.recipe).is_relative_to(PRESETS)
        layers = [
            {k: v for k, v in plan.recipe.marian.items() if k in _ARCHITECTURE or not is_packaged},
            *(config.marian, plan.pair(run.direction).marian),
            *(block.marian for block in blocks),
        ]
        wanted, chosen = identity(model.training), list(map(identity, layers))
        fitted = {} if model.start else stored.origin["fitted"]
        return [
            *(
                name
                for name in differences(stored.settings, wanted)
                if any(name in layer and layer[name] == wanted.get(name) for layer in chosen)
            ),
            *(name for name, now in asdict(model.settings).items() if fitted.get(name, now) != now),
        ]

    def changes(self, stored: Stored, run: Run) -> list[str]:
        """Return what the user has changed since a training, of all that could shape the model."""
        origin = stored.origin
        if not origin or ("config" not in origin and origin["system"] != run.system):
            return ["system"]
        changed = self._changed_config(stored, run) if "config" in origin else []
        changed += self._contradicted(stored, run) if "fitted" in origin else []
        edited = self._records.edited_code(origin)
        if origin["casemt"] != __version__:
            edited = [file for file in edited if not file.startswith("casemt/")]
        # Another Python gives the same code other digests.
        is_edited = edited and "python" not in self._records.upgraded_libraries(origin)
        return [*dict.fromkeys(changed), *(["code"] if is_edited else [])]

    def software_then(self, stored: Stored) -> str:
        """Return the versions that have been upgraded since a training, as they were."""
        origin = stored.origin
        if not origin:
            return ""
        then = {"casemt": origin["casemt"]} if origin["casemt"] != __version__ else {}
        then |= {
            name: origin["libraries"][name] for name in self._records.upgraded_libraries(origin)
        }
        return ", ".join(f"{name} {version}" for name, version in then.items())

    def outdated(self, run: Run) -> dict[str, str]:
        """Return by key the software of each finished model that only an upgrade has come after."""
        return {
            each.key: each.origin.get(TRAINED_WITH, then)
            for each in self.stored(run)
            if each.is_finished and (then := self.software_then(each))
            if not self.changes(each, run)
        }
