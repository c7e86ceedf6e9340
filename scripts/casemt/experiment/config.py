"""The shape of a config. `config/README.md` explains each key."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt

from casemt.corpus.augment import DEFAULT_RATES
from casemt.errors import suggest
from casemt.filtering.filters import FilterSettings
from casemt.methods.method import SUBWORD_SAMPLE
from casemt.methods.registry import METHODS
from casemt.metrics.comet import Comet
from casemt.settings import Block
from casemt.sources.source import Source
from casemt.text.variants import VARIANTS

_MODIFIERS = ("aug", "restore")


@dataclass(frozen=True)
class System:
    method: str
    aug: bool = False
    restore: bool = False

    @classmethod
    def parse(cls, name: str) -> "System":
        method, *modifiers = (part.strip() for part in name.split("+"))
        if method not in METHODS:
            raise ValueError(f"Unknown method '{method}'. {suggest(method, METHODS)}")
        for modifier in modifiers:
            if modifier not in _MODIFIERS:
                raise ValueError(f"Unknown modifier '+{modifier}'. {suggest(modifier, _MODIFIERS)}")
        return cls(method, "aug" in modifiers, "restore" in modifiers)

    @property
    def trained(self) -> "System":
        """The system whose model this one uses."""
        return System(self.method, self.aug)

    def __str__(self) -> str:
        return self.method + "+aug" * self.aug + "+restore" * self.restore


def _matching(pattern: str, rule: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"'{text}' will not do: {rule}")
        return text

    return AfterValidator(check)


def _distinct(items: list[Any]) -> list[Any]:
    for position, item in enumerate(items):
        if item in items[:position]:
            raise ValueError(f"'{getattr(item, 'name', item)}' is listed twice.")
    return items


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value  # a test set named 2022


def _rates(given: dict[str, int]) -> dict[str, int]:
    for name in given.keys() - DEFAULT_RATES.keys():
        raise ValueError(f"Unknown variant '{name}'. {suggest(name, DEFAULT_RATES)}")
    if sum(1 / every for every in (DEFAULT_RATES | given).values() if every) > 1:
        raise ValueError("The variants take more than all lines. Each is 'one line in N'.")
    return given


def _variant(name: str) -> str:
    if name not in VARIANTS:
        raise ValueError(f"Unknown variant '{name}'. {suggest(name, VARIANTS)}")
    return name


Variant = Annotated[str, AfterValidator(_variant)]
Augmentation = Annotated[dict[str, NonNegativeInt], AfterValidator(_rates)]
Listed = (BeforeValidator(_as_list), AfterValidator(_distinct))
SystemName = Annotated[str, AfterValidator(lambda name: str(System.parse(name)))]
Systems = Annotated[list[SystemName], Field(min_length=1), *Listed]
LangPair = Annotated[
    str, _matching(r"([a-z]{2,3})-(?!\1$)[a-z]{2,3}", "write two language codes, as in en-de.")
]
SetName = Annotated[
    str, BeforeValidator(_as_text), _matching(r"[^\x00-\x1f]{1,60}", "use 1 to 60 characters.")
]
StudyName = Annotated[
    str,
    BeforeValidator(_as_text),
    _matching(
        r"(?!\.)[^/{}<>\x00-\x1f]+", "it names a folder, so leave out / { } < > and a first dot."
    ),
]
Checksum = Annotated[
    str, _matching("sha256:[0-9a-fA-F]{64}|md5:[0-9a-fA-F]{32}", "write sha256:HEX or md5:HEX.")
]
MarianValue = bool | int | float | str | list[int | float | str] | None
Metric = Literal["bleu", "bleu_lc", "chrf", "target_length", "decode_seconds", "case", "comet"]


class Pair(Block):
    directions: Annotated[list[str], Field(min_length=1), *Listed] | None = None
    train: Annotated[list[Source], Field(min_length=1), *Listed]
    dev: Source
    test: Annotated[dict[SetName, Source], Field(min_length=1)]
    systems: Systems | None = None
    marian: dict[str, MarianValue] = Field(default_factory=dict)
    shards: PositiveInt | None = None


class MethodOverrides(Block):
    tokenizer: str | None = None
    segmenter: str | None = None
    vocab_size: PositiveInt | None = None


class Timing(Block):
    lines: PositiveInt | None = 200
    repeats: PositiveInt = 3
    seeds: NonNegativeInt = 1


class Config(Block):
    name: StudyName
    pairs: Annotated[dict[LangPair, Pair], Field(min_length=1)]
    systems: Systems = ["raw", "raw+aug", "marker+aug", "relative+aug"]  # noqa: RUF012
    variants: Annotated[list[Variant], Field(min_length=1), *Listed] = list(VARIANTS)  # noqa: RUF012
    # Marian takes seed 0 to mean "use the clock".
    seeds: Annotated[list[PositiveInt], Field(min_length=1), *Listed] = [1]  # noqa: RUF012
    baseline: SystemName | None = None

    recipe: str = "cpu-small"
    marian: dict[str, MarianValue] = Field(default_factory=dict)
    decoder: dict[str, MarianValue] = Field(default_factory=dict)

    tokenizer: str = "none"
    segmenter: str = "spm-unigram"
    vocab_size: PositiveInt = 4000
    methods: dict[str, MethodOverrides] = Field(default_factory=dict)
    subword_sample: PositiveInt = SUBWORD_SAMPLE
    case_sample: PositiveInt | None = None
    augment: Augmentation = Field(default_factory=dict)

    shards: PositiveInt = 2
    filter: FilterSettings = Field(default_factory=FilterSettings)
    exclude: Annotated[list[SetName], *Listed] = Field(default_factory=list)

    metrics: Annotated[list[Metric], *Listed] = ["case"]  # noqa: RUF012
    comet: Comet = Field(default_factory=Comet)
    timing: Timing = Field(default_factory=Timing)
    published: Literal["etchegoyhen2020", "jain2023"] | None = None

    mirror: str | None = None
    downloads: str = "resources/downloads"
    checksums: dict[str, Checksum] = Field(default_factory=dict)
    marian_bin: str | None = None


class Recipe(Block):
    marian: dict[str, MarianValue]
    decoder: dict[str, MarianValue] = Field(default_factory=dict)
