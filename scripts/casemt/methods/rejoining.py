"""Closing the gaps that Moses' detokeniser leaves, where the text has only one likely reading."""

import re
from functools import cache

_ELIDED = r"\b(?:[cdjlmnst]|\w{0,6}qu|aujourd|(?:a|da|de|ne|su|que)ll|un|quest) ’ (?=\w)"
# The spaces inside each match go.
_GAPS = [
    " [\u0300-\u036f\ufe0f]",  # combining accents
    " ?[\u00ad\u200c\u200d] ?",  # the soft hyphen and the joiners
    "[\u1c90-\u1cbf] (?=[\u1c90-\u1cbf])",  # Georgian capitals
    r"& (?:amp|lt|gt|quot|apos|nbsp|# \d+) ?;",
    r"(?<![\d.,])(?:[01]?\d|2[0-4])(?: ?: [0-5]\d\b){1,2}",
    r"(?:\b(?:https?|ftp) ?: / / |\bwww\.)[\w.-]+(?: ?: \d+(?= /))?"
    r"(?:(?: [/_=#~] | ?\? (?=\w+ = )| & (?=\w+ = )| ?% (?=[0-9A-F]{2}))[\w.-]+)*",
    r"(?<=\w) @ (?=[\w-]+\.[a-z]{2})",
]
_GAPS_OF = {
    "en": [r"(?<=[\w.]) ’ (?=(?:s|t|d|m|re|ve|ll)\b)", r"\bo ’ (?=\w)", "‘ ", " ’"],
    "de": [r"(?<=\w) ’ (?=s\b)"],
    "fi": [r"(?<=\w): (?=(?:[nt]|(?:n|t|ss|st|ll|lt)?[aä]|(?:aa|ee|ii|uu|h[aeioäö])n|lle|ksi)\b)"],
    "fr": [_ELIDED],
    "it": [_ELIDED],
    "ca": [_ELIDED],
}
_OPENING_QUOTE = re.compile(r"(?<![(\[ ]) ?([“„]) ?|([“„]) ")


@cache
def _gaps(lang: str) -> re.Pattern[str]:
    return re.compile("|".join([*_GAPS, *_GAPS_OF.get(lang, [])]), re.IGNORECASE)


def rejoin(text: str, lang: str) -> str:
    # Moses does not know that ” closes a quotation, so it takes every second “ for a closing one.
    if "”" in text and lang not in ("fi", "sv", "ja", "zh"):
        text = _OPENING_QUOTE.sub(lambda quote: quote[2] or f" {quote[1]}", text)
        text = text.replace(" ”", "”").lstrip(" ")
    return _gaps(lang).sub(lambda gap: gap[0].replace(" ", ""), text)
