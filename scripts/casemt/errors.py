"""The one exception that users are meant to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_LIGHT = ("ctranslate2", "sacremoses", "subword_nmt", "sentencepiece", "numpy")


class CasemtError(Exception):
    """A problem with input, settings or the machine. Commands print it without a traceback."""


class Interrupted(CasemtError):
    """Work was stopped from outside, so another try may succeed."""


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """The likely fix for a name that is not among the choices."""
    names = list(choices)
    close = get_close_matches(wrong, names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(names)}."


@contextmanager
def naming_what_to_install() -> Iterator[None]:
    """Turn a missing library, as a light install has many, into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        module = (error.name or "casemt").partition(".")[0]
        if module == "casemt":
            raise
        advice = (
            f"pip install {module.replace('_', '-')}"
            if module in _LIGHT
            else "install casemt again, with all its dependencies (pip install, without --no-deps)"
        )
        raise CasemtError(f"This needs {module}, which is not installed: {advice}.") from error
