"""The case variants of a text, for robustness tests and for augmentation."""

import re
from collections.abc import Callable
from functools import partial
from typing import Literal, get_args

from casemt.text.case import Case, case_of, has_case

Variant = Literal["original", "upper", "lower", "title"]
VARIANTS: tuple[Variant, ...] = get_args(Variant)

MINOR_WORDS = frozenset(
    "a an the and but or nor so yet as at by for in of off on per to up via "  # noqa: SIM905
    "from into onto over with".split()
)
# Leading punctuation, then everything up to the last letter or digit of the token.
_TOKEN = re.compile(r"(?<!\S)((?:[^\w\s]|_)*+)(\S*[^\W_])")


def title_word(word: str, case: Case) -> str:
    """A word as Title Case has it. One with a capital of its own (iPhone) stays as it is."""
    head = word.partition("-")[0]
    return case.capitalize(word) if head == head.lower() else word


def title_case(line: str, case: Case) -> str:
    is_first = True

    def convert(match: re.Match[str]) -> str:
        nonlocal is_first
        stays_small = match[2] in MINOR_WORDS and not is_first
        is_first = False
        return match[0] if stays_small else match[1] + title_word(match[2], case)

    return _TOKEN.sub(convert, line)


def applies(variant: Variant, source_lang: str) -> bool:
    if variant == "title":
        return source_lang == "en"
    return variant == "original" or has_case(source_lang)


def source_variant(variant: Variant, lang: str) -> Callable[[str], str]:
    case = case_of(lang)
    converters: dict[Variant, Callable[[str], str]] = {
        "original": str,
        "upper": case.upper,
        "lower": case.lower,
        "title": partial(title_case, case=case),
    }
    return converters[variant]


def target_variant(variant: Variant, lang: str) -> Callable[[str], str]:
    """ALL CAPS carries over to the translation; the other variants do not."""
    return case_of(lang).upper if variant == "upper" else str
