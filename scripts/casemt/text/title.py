"""English Title Case."""

import re

from casemt.text.case import Case

MINOR_WORDS = frozenset(
    "a an the and but or nor so yet as at by for in of off on per to up via "  # noqa: SIM905
    "from into onto over with".split()
)
TOKEN = re.compile(r"(?<!\S)((?:[^\w\s]|_)*+)(\S*[^\W_])")
"""Leading punctuation, then everything up to the last letter or digit before a space."""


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

    return TOKEN.sub(convert, line)
