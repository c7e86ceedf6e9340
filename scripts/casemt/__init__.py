"""Casing methods for machine translation. What this module exports is the whole Python API."""

from typing import TYPE_CHECKING, Any

from casemt.errors import CasemtError

if TYPE_CHECKING:
    from casemt.api import decode, encode, fit, translate

__version__ = "0.1.0"
__all__ = ["CasemtError", "decode", "encode", "fit", "translate"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command pays only for the libraries it needs."""
    if name not in __all__:
        raise AttributeError(f"module 'casemt' has no attribute '{name}'")
    from casemt import api

    return getattr(api, name)
