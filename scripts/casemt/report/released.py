"""Telling casemt's files from the user's where no record lists them, as in format 1 studies."""

import base64
import re
from pathlib import Path

_TABLE = re.compile(
    r"^\\input\{((?:compared-)?(?:corpora|filtering|sources|filter-rules|overlap|training|"
    r"(?:variants|robustness|all-caps|bleu|case-accuracy|metrics|intervals|encodings|screen)"
    r"-[\w-]+))\.tex\}\\clearpage$",
    re.MULTILINE,
)
_PLOT = re.compile(r"(quality-time|heat-map|learning-curves)-[\w-]+")


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def is_our_page(path: Path) -> bool:
    return b": how should this system handle letter case?</h1>" in _content(path)


def our_tables(folder: Path) -> list[str]:
    """The files of the tables that casemt's `all.tex` lists."""
    document = _content(folder / "all.tex").decode(errors="replace")
    if r"\newcommand{\fittable}" not in document:
        return []
    tables = [
        f"{name}.{kind}" for name in _TABLE.findall(document) for kind in ("md", "csv", "tex")
    ]
    return ["all.tex", "summary.txt", *tables]


def our_plots(folder: Path, page: Path) -> list[str]:
    """The pairs of PDF and PNG that are named and drawn as casemt's, and in its page, if any."""
    html = _content(page)
    names: dict[bytes, str] = {}
    for path in sorted(folder.glob("*.png"), key=lambda path: len(path.name)):
        png, pdf = _content(path), _content(path.with_suffix(".pdf"))
        is_drawn_by_us = b"Matplotlib" in pdf and b"/CreationDate" not in pdf
        is_shown = not html or base64.b64encode(png) in html
        if _PLOT.fullmatch(path.stem) and is_drawn_by_us and is_shown:
            names.setdefault(png, path.stem)  # a longer name is the user's copy
    return [f"{name}.{kind}" for name in names.values() for kind in ("pdf", "png")]
