"""Methods that other packages add, through the entry point group `casemt.methods`."""

from collections import defaultdict
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from casemt.errors import CasemtError

GROUP = "casemt.methods"

loaded_packages: set[str] = set()
"""The plug-ins that this process has loaded, whose code goes into a job's record."""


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


def load(name: str) -> object:
    entry, *rivals = offered()[name]
    packages = " and ".join(providers(name))
    if rivals:
        raise CasemtError(f"The packages {packages} both offer '{name}'. Uninstall one.")
    loaded_packages.add(entry.module.partition(".")[0])
    try:
        return entry.load()
    except Exception as error:
        raise CasemtError(f"The method '{name}' of {packages} does not load: {error!r}") from error
