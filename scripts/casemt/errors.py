"""The one exception that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class CasemtError(Exception):
    """A problem with input, settings or the machine. Commands print it without a traceback."""


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """The likely fix for a name that is not among the choices."""
    names = list(choices)
    close = get_close_matches(wrong, names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(names)}."
