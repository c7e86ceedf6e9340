"""Imports run one way through the package's folders."""

import ast

from support import ROOT

PACKAGE = ROOT / "scripts" / "casemt"
LAYERS = [
    {"errors", "settings", "__version__"},
    {"text"},
    {"subwords"},
    {"casing", "machine", "formats", "synthetic", "corpus", "metrics"},
    {"marian", "restoring", "sources", "filtering"},
    {"methods"},
    {"engines"},
    {"experiment"},
    {"report"},
    {"steps", "api"},
    {"__init__"},
    {"cli"},
    {"__main__"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_folder_imports_only_from_those_below_it():
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for module in imports(path):
            top, other, *_ = [*module.split("."), "__init__"]
            assert top != "snakemake", path
            if top == "casemt" and other != own:
                assert HEIGHT[other] < HEIGHT[own], f"{path} imports {module}"
