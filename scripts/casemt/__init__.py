"""Casing methods for machine translation. What this module exports is the whole Python API."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from casemt.errors import CasemtError
from casemt.moved import MovedModules

if TYPE_CHECKING:
    from casemt.api import decode, encode, fit, restore, translate
    from casemt.casing.scheme import Scheme
    from casemt.engines.restorer import Restorer
    from casemt.engines.translator import Translator
    from casemt.methods.registry import Spec

__version__ = "0.3.0"
__all__ = [
    "CasemtError",
    "Restorer",
    "Scheme",
    "Spec",
    "Translator",
    "decode",
    "encode",
    "fit",
    "restore",
    "translate",
]
_HOMES = {
    "Restorer": "engines.restorer",
    "Scheme": "casing.scheme",
    "Spec": "methods.registry",
    "Translator": "engines.translator",
}

sys.meta_path.append(MovedModules())


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command pays only for the libraries it needs."""
    if name not in __all__:
        raise AttributeError(f"module 'casemt' has no attribute '{name}'")
    return getattr(importlib.import_module(f"casemt.{_HOMES.get(name, 'api')}"), name)
