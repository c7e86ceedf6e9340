"""The plots, in colours that stay apart for colour-blind readers."""

import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from casemt.evaluation.analysis.results import Results, View
from casemt.evaluation.analysis.warnings import disturbed_systems
from casemt.evaluation.analysis.wording import arrow, heading_of
from casemt.evaluation.metrics.registry import QUALITY
from casemt.evaluation.report.building import UNEQUAL_NOTE, variants_note
from casemt.evaluation.report.table import UNEQUAL, file_name

_OKABE_ITO = ("#000000", "#E69F00", "#56B4E9", "#009E73", "#0072B2", "#D55E00", "#CC79A7")
_MARKERS = "osD^vP*X"
_WIDTH = 6.4  # inches
_CHARACTER = 0.08  # inches, at 10 points
_LONGEST_NAME = 28  # characters on a line
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 10,
    "pdf.fonttype": 42,
}


def _look(view_systems: list[str], system: str) -> dict[str, Any]:
    """Colour and shape change from system to system; each new round of colours is filled anew."""
    index = view_systems.index(system)
    turn, colour = divmod(index, len(_OKABE_ITO))
    return {
        "color": _OKABE_ITO[colour],
        "marker": _MARKERS[index % len(_MARKERS)],
        "fillstyle": ("full", "none", "left")[turn % 3],
    }


def _folded(text: str, width: int = _LONGEST_NAME) -> str:
    return textwrap.fill(text, width)


def _legend(figure: Figure, entries: dict[str, Any]) -> None:
    """Add a legend in as many columns as fit, and make the figure taller by its height."""
    labels = list(map(_folded, entries))
    longest = min(_LONGEST_NAME, max(map(len, entries)))
    columns = int(_WIDTH / (_CHARACTER * longest + 0.4))
    legend = figure.legend(
        list(entries.values()), labels, loc="outside lower center", ncols=columns,
        frameon=False, fontsize=9, handletextpad=0.3, columnspacing=1,
    )  # fmt: skip
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def _quality_against_time(view: View) -> Figure | None:
    figure = Figure(figsize=(_WIDTH, 4.2), layout="constrained")
    titles = ["Original text", "Worst variant"][: min(2, len(view.variants))]
    entries = {}
    for axes, title in zip(figure.subplots(1, len(titles), squeeze=False)[0], titles, strict=True):
        for system in view.systems:
            variant = "original" if title == titles[0] else view.worst_variant(system) or ""
            seconds = view.value(system, variant, "decode_seconds")
            score = view.quality(system, variant)
            if seconds and score is not None:
                spread = view.value(system, variant, "decode_seconds_sd")
                interval = view.test(system, system, variant, QUALITY.name).get("interval", 0)
                entries[view.results.label(system)] = axes.errorbar(
                    seconds, score, float(interval), spread, elinewidth=0.5, markersize=7,
                    **_look(view.systems, system),
                )[0]  # fmt: skip
        axes.set(title=title, xlabel="Seconds to decode", ylabel=QUALITY.label)
        low, high = axes.dataLim.intervalx
        if high > 5 * low > 0:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
            axes.xaxis.set_minor_formatter(NullFormatter())
        elif high > 0:  # from zero, or the noise between two equal times would fill the plot
            axes.set_xlim(0, 1.1 * high)
        axes.grid(alpha=0.2)
    if not entries:
        return None
    _legend(figure, entries)
    return figure


def _heat_map(view: View) -> Figure | None:
    rows = [[view.quality(s, variant) for variant in view.variants] for s in view.systems]
    scores = np.array(rows, dtype=float)
    if np.isnan(scores).all():
        return None
    labels = list(map(view.results.label, view.systems))
    systems = list(map(_folded, labels))
    variants = [_folded(heading_of(variant), 9) for variant in view.variants]
    row_lines, heading_lines = (
        max(text.count("\n") + 1 for text in texts) for texts in (systems, variants)
    )
    longest = min(_LONGEST_NAME, max(map(len, labels)))
    width = max(_WIDTH, 0.3 + _CHARACTER * longest + 0.72 * len(variants))
    height = 0.9 + 0.15 * heading_lines + (0.13 + 0.17 * row_lines) * len(systems)
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    axes.imshow(scores, cmap="cividis", aspect="auto")
    for (row, column), score in np.ndenumerate(scores):
        is_dark = not np.isnan(score) and score < (np.nanmin(scores) + np.nanmax(scores)) / 2
        text = "–" if np.isnan(score) else f"{score:.1f}"
        if view.saw_more(view.systems[row], view.variants[column], view.systems):
            text += UNEQUAL
        axes.text(
            column, row, text, ha="center", va="center", color="white" if is_dark else "black"
        )
    axes.set_xticks(range(len(variants)), variants, fontsize=9)
    axes.set_yticks(range(len(systems)), systems)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    if any(UNEQUAL in text.get_text() for text in axes.texts):
        axes.set_xlabel(UNEQUAL_NOTE, fontsize=9)
    return figure


def _learning_curves(results: Results, direction: str) -> Figure | None:
    points = [row for row in results.rows("curves") if row["direction"] == direction]
    metric = next((row["metric"] for row in points if row["metric"] != "training-cost"), None)
    if not metric:
        return None
    curves = defaultdict(list)
    for row in points:
        if row["metric"] == metric:
            curves[row["system"], row["seed"]].append((int(row["update"]), float(row["value"])))
    systems = list(dict.fromkeys([*results.systems(direction), *(system for system, _ in curves)]))
    figure = Figure(figsize=(_WIDTH, 4.2), layout="constrained")
    axes, entries = figure.subplots(), {}
    for (system, _), curve in curves.items():
        style: dict[str, Any] = _look(systems, system) | {"markevery": max(1, len(curve) // 10)}
        (line,) = axes.plot(*zip(*curve, strict=True), lw=1, markersize=4, **style)
        entries[results.label(system)] = line
    axes.set(xlabel="Updates", ylabel=f"{metric} on the dev set")
    axes.grid(alpha=0.2)
    _legend(figure, entries)
    return figure


def _figures(results: Results) -> Iterator[tuple[str, str, str, str, Figure | None]]:
    """Yield each plot with its file name, direction, title and a note on how to read it."""
    reading = "Up and left is better. Bars are the 95% interval and the spread of repeated timings."
    if results.external:
        reading += " An external command's hardware is unknown; a system with no time is left out."
    for view in results.views:
        yield (
            file_name("quality-time", view.direction, view.testset),
            view.direction,
            f"Quality against time: {view.title}"
            + (", with disturbed timing" if disturbed_systems([view]) else ""),
            reading,
            _quality_against_time(view),
        )
        yield (
            file_name("heat-map", view.direction, view.testset),
            view.direction,
            f"{QUALITY.label} by system and variant: {view.title}",
            f"A row of one colour is untroubled by case. {variants_note(view.variants)}",
            _heat_map(view),
        )
    for direction in results.by_direction:
        yield (
            file_name("learning-curves", direction),
            direction,
            f"Learning curves: {arrow(direction)}",
            "Losses are per token and tags are easy tokens, so compare shapes, not heights.",
            _learning_curves(results, direction),
        )


def draw_plots(results: Results, folder: Path, is_named: bool = False) -> dict[str, bytes]:
    """Save a study's plots, and return each PNG by its caption.

    If the study `is_named`, their titles and files begin with its name.
    """
    plots = {}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, direction, title, reading, figure in _figures(results):
            if figure:
                if is_named:
                    name, title = file_name(results.name, name), f"{results.name}. {title}"
                caveat = results.caveat(direction)
                figure.suptitle(_folded(f"{title} ({caveat})" if caveat else title, 70), size=11)
                figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
                figure.savefig(folder / f"{name}.png", dpi=150)
                plots[f"{title}. {reading}"] = (folder / f"{name}.png").read_bytes()
    return plots
