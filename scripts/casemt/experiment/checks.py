"""What can be wrong with a well-formed config, found before any job runs."""

import importlib.util
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from casemt.errors import CasemtError, suggest
from casemt.experiment.config import Pair, System
from casemt.experiment.plan import Plan, langs_of, set_folder
from casemt.filtering.language import cld2_identifier
from casemt.marian.options import SET_BY_CASEMT, check_dimensions
from casemt.methods.registry import METHODS, look_up
from casemt.sources.download import relative_path
from casemt.sources.sacrebleu_sets import catalogue_entry
from casemt.sources.source import Source, is_url, without_member

Problems = Iterator[str]
_LONGEST_FOLDER_NAME = 200
_ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.\w+)?)$")  # holds both sides


def _under(key: str, check: Callable[..., object], *arguments: object) -> Problems:
    try:
        check(*arguments)
    except CasemtError as error:
        yield f"{key}: {error}"


def _check_file(location: str) -> None:
    place = without_member(location)
    if is_url(place):
        relative_path(place)
    elif re.search("[{}]|<[a-z]", place):
        raise CasemtError(
            f"Snakemake takes {{...}} and <...> in '{place}' for variables. Rename it."
        )
    elif not (path := Path(place)).is_file():
        siblings = [str(file) for file in path.parent.glob("*")]
        hint = suggest(place, siblings).partition("Choose")[0]
        raise CasemtError(f"There is no file '{place}'. {hint or f'Paths start at {Path.cwd()}.'}")


def _source_problems(key: str, source: Source, role: str, pair: str, plan: Plan) -> Problems:
    langs = set(langs_of(pair))
    directions = plan.directions_of(pair)
    for location in source.locations():
        yield from _under(key, _check_file, location)
    if source.files is not None and set(source.files) != langs:
        yield f"{key}.files: Give one file for each of {' and '.join(langs_of(pair))}."
    elif source.files:
        single = langs if role != "test" else {langs_of(direction)[0] for direction in directions}
        for lang in sorted(langs):
            count = len(source.files_of(lang))
            if count == 0 or (count > 1 and lang in single):
                yield f"{key}.files.{lang}: Give one file. Only references may be several."
        if len(set(source.locations())) == 1 and not _ARCHIVE.search(source.locations()[0]):
            yield f"{key}.files: Both languages name the same file."
    if source.columns and any(source.columns.count(lang) != 1 for lang in langs):
        yield f"{key}.columns: Name {' and '.join(langs_of(pair))} once each."
    if source.sacrebleu:
        for direction in [pair] if role == "train" else directions:
            yield from _under(f"{key}.sacrebleu", catalogue_entry, source.sacrebleu, direction)
    if source.synthetic and langs != {"en", "de"}:
        yield f"{key}.synthetic: The grammar is English-German only."
    if source.titles and "en" not in langs:
        yield f"{key}.titles: Titles are told by their English side, and this pair has none."
    if source.preprocessed and role == "test":
        yield f"{key}.preprocessed: Scores need untouched references. Use the original text."
    elif source.preprocessed:
        for system in {s for direction in directions for s in plan.systems(direction)}:
            if plan.method_settings(directions[0], system).tokenizer == "none":
                yield f"{key}.preprocessed: Tokenised text needs 'tokenizer: moses-wmt'."


def _pair_problems(name: str, pair: Pair, plan: Plan) -> Problems:
    key, settings = f"pairs.{name}", plan.config.filter
    both = [name, "-".join(reversed(langs_of(name)))]
    if both[1] in plan.config.pairs:
        yield f"{key}: {both[1]} is the same pair. List it once, with its 'directions'."
    if strangers := [direction for direction in pair.directions or () if direction not in both]:
        yield f"{key}.directions: {strangers[0]} is not of this pair. Use {both[0]} or {both[1]}."
        return
    for number, source in enumerate(pair.train):
        yield from _source_problems(f"{key}.train.{number}", source, "train", name, plan)
    yield from _source_problems(f"{key}.dev", pair.dev, "dev", name, plan)
    for testset, source in pair.test.items():
        yield from _source_problems(f"{key}.test.{testset}", source, "test", name, plan)
        if len(set_folder(testset)) > _LONGEST_FOLDER_NAME:
            yield f"{key}.test.{testset}: This name is too long for a folder."
    if len({source.preprocessed for source in pair.train}) > 1:
        yield f"{key}.train: Either every corpus of a pair is 'preprocessed', or none is."
    if (settings.language or settings.language_chunks) and not settings.language_model:
        for lang in langs_of(name):
            yield from _under(key, cld2_identifier, lang)
    for direction in plan.directions_of(name):
        for system in plan.systems(direction):
            options = plan.training_options(direction, system)
            yield from _under(f"marian (for {system.method})", check_dimensions, options)


def _marian_problems(plan: Plan) -> Problems:
    config = plan.config
    blocks = {
        "recipe": {**plan.recipe.marian, **plan.recipe.decoder},
        "marian": config.marian,
        "decoder": config.decoder,
        **{f"pairs.{name}.marian": pair.marian for name, pair in config.pairs.items()},
    }
    for key, options in blocks.items():
        for name in options:
            if name in SET_BY_CASEMT:
                instead = f" Use {SET_BY_CASEMT[name]}." if SET_BY_CASEMT[name] else ""
                yield f"{key}.{name}: casemt sets this itself.{instead}"
            elif "_" in name or name.startswith("-"):
                yield f"{key}.{name}: Did you mean '{name.replace('_', '-').lstrip('-')}'?"


def _extra_problems(plan: Plan) -> Problems:
    settings = plan.config.filter
    if settings.language_model:
        yield from _under("filter.language_model", _check_file, settings.language_model)
    if any(d.endswith("-ko") for d in plan.directions) and not importlib.util.find_spec("mecab_ko"):
        yield "pairs: BLEU for Korean needs sacrebleu's tokeniser: pip install 'sacrebleu[ko]'."
    if vocab := plan.config.comet.vocab:
        yield from _under("comet.vocab", _check_file, vocab)
        yield from _under("comet.model", _check_file, plan.config.comet.model)
    for key, module, extra in (
        ("language_model", "fasttext", "fasttext"),
        ("margin", "sentence_transformers", "margin"),
    ):
        if getattr(settings, key) and not importlib.util.find_spec(module):
            yield f"filter.{key}: This needs casemt's '{extra}' extra: pip install '.[{extra}]'."


def problems_of(plan: Plan) -> Problems:
    config = plan.config
    listed = [name for pair in config.pairs.values() for name in pair.systems or config.systems]
    for method in config.methods:
        if method not in METHODS:
            yield f"methods.{method}: Unknown method. {suggest(method, METHODS)}"
    for system in map(System.parse, listed):
        settings = plan.method_settings(next(iter(config.pairs)), system)
        key = (
            f"methods.{system.method}" if system.method in config.methods else "tokenizer/segmenter"
        )
        yield from _under(key, look_up, system.method, settings.tokenizer, settings.segmenter)
    for name, pair in config.pairs.items():
        yield from _pair_problems(name, pair, plan)
    yield from _marian_problems(plan)
    yield from _extra_problems(plan)
    sets = ["dev", *(testset for pair in config.pairs.values() for testset in pair.test)]
    for name in config.exclude:
        if name not in sets:
            yield f"exclude: There is no set '{name}'. {suggest(name, sets)}"
    if config.baseline and config.baseline not in listed:
        yield f"baseline: {config.baseline} is not among the systems."
    if config.mirror and not Path(config.mirror).expanduser().is_dir():
        yield f"mirror: There is no folder '{config.mirror}'."
    if config.filter.min_length > config.filter.max_length:
        yield "filter.min_length: It is above max_length, so nothing would be kept."


def check_something_is_left(plan: Plan) -> Problems:
    if not plan.evaluations():
        yield f"systems/variants: Nothing is left to run. {' '.join(plan.left_out())}"
