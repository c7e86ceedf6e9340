"""The test sets of the restorer's benchmarks, beside the text that tools/ fits it on."""

import sys
from pathlib import Path

from casemt.restorer.restorer import Restorer

sys.path.append(str(Path(__file__).parents[1] / "tools"))
from texts import DATA, DEV_CATALOGUES, fitted, lines_of, messages

__all__ = ["DATA", "DEV_CATALOGUES", "fitted", "lines_of", "messages"]


def wmt22(langs):
    sides = f"src.{langs[0]}", f"ref.A.{langs[1]}"
    names = (f"wmt22/generaltest2022.{'-'.join(langs)}.{side}" for side in sides)
    return list(zip(*map(lines_of, names), strict=True))


def restorers(langs, folder):
    return {"fitted": fitted(langs, folder), "pretrained": Restorer.pretrained(langs)}
