"""Methods that other packages add, through the entry point group `casemt.methods`."""

from collections import defaultdict
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path

from casemt.errors import CasemtError
from casemt.io.files import file_digest

GROUP = "casemt.methods"


@cache
def offered() -> dict[str, list[EntryPoint]]:
    """By name. Nothing is imported, so a broken plug-in harms only those who use it."""
    found = defaultdict(list)
    for entry in entry_points(group=GROUP):
        found[entry.name].append(entry)
    return dict(found)


def providers(name: str) -> list[str]:
    """The installed packages that offer a method."""
    return [entry.dist.name if entry.dist else entry.module for entry in offered().get(name, [])]


def code_digest(name: str) -> str:
    """Changes when a plug-in is upgraded or its module is edited. Empty for other methods."""
    if name not in offered():
        return ""
    entry = offered()[name][0]
    module = find_spec(entry.module)
    source = file_digest(Path(module.origin)) if module and module.origin else ""
    return f"{entry.dist.version if entry.dist else ''} {source[:12]}"


def load(name: str) -> object:
    entry, *rivals = offered()[name]
    packages = " and ".join(providers(name))
    if rivals:
        raise CasemtError(f"The packages {packages} both offer '{name}'. Uninstall one.")
    try:
        return entry.load()
    except Exception as error:
        raise CasemtError(f"The method '{name}' of {packages} does not load: {error!r}") from error
