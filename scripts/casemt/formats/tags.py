"""Matching the language tags of a file, such as `sr-Latn-RS`, with those that the user asks for."""

import re
from collections.abc import Sequence
from functools import lru_cache

from casemt.text.languages import shortest

_SCRIPT_OF = {"zh-cn": "hans", "zh-sg": "hans", "zh-tw": "hant", "zh-hk": "hant", "zh-mo": "hant"}


def _parts(tag: str) -> tuple[str, str | None, set[str]]:
    """The language, the script if it is known, and all subtags."""
    code, *subtags = re.split("[-_]", tag.strip().lower())
    language = shortest(code)
    scripts = (_SCRIPT_OF.get(f"{language}-{subtag}", subtag) for subtag in subtags)
    return language, next((script for script in scripts if len(script) == 4), None), set(subtags)


@lru_cache(4096)
def fit(tag: str, wanted: str) -> int:
    """0 for another language or script. Otherwise, the more subtags they share the higher."""
    (language, script, subtags), theirs = _parts(tag), _parts(wanted)
    if language != theirs[0] or (script and theirs[1] and script != theirs[1]):
        return 0
    return 1 + len(subtags & theirs[2])


def best_fits(tags: Sequence[str], wanted: str) -> list[int]:
    """The indices of the tags that fit best, if any fits at all."""
    fits = [fit(tag, wanted) for tag in tags]
    best = max(fits, default=0)
    return [index for index, found in enumerate(fits) if found and found == best]
