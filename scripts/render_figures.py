"""Draws the figures of a scalelab report: python3 render_figures.py figures.json

Every number comes from the JSON file; this script only styles them, so edit it freely.
"""

from __future__ import annotations

import json
import math
import sys
import textwrap
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

# Okabe and Ito's colours. With the markers they stay apart in grey and to the colour-blind.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "*"]
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3 fonts.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.usetex": False,
}


def as_text(label: str) -> str:
    """Wraps a label, and keeps dollar signs from starting a formula."""
    return textwrap.fill(label, 70).replace("$", r"\$")


def spaced_ticks(counts: list[int]) -> list[int]:
    """The counts, without those whose labels would run into the next."""
    gap = math.log(counts[-1] / counts[0]) * (len(f"{counts[-1]:,}") + 2) / 60
    kept = [counts[-1]]
    for count in reversed(counts[:-1]):
        if math.log(kept[-1] / count) >= gap:
            kept.append(count)
    return kept


def draw(spec: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(4.8, 3.2))
    axes = figure.add_subplot()
    handles, labels = [], []
    for line, colour, marker in zip(spec["lines"], cycle(COLOURS), cycle(MARKERS), strict=False):
        heights = [math.nan if y is None else y for y in line["y"]]
        handles += axes.plot(line["x"], heights, color=colour, marker=marker, markersize=4.5, linewidth=1.3)
        labels.append(as_text(line["label"]))
    for ideal in spec["ideals"]:
        dashes = axes.plot(ideal["x"], ideal["y"], color="0.45", linestyle="--", linewidth=1, zorder=1)
        if "ideal" not in labels:
            handles += dashes
            labels.append("ideal")

    axes.set_xscale("log", base=2)
    ticks = spaced_ticks(spec["x_ticks"])
    axes.set_xticks(ticks, [f"{count:,}" for count in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    if spec["log_y"]:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(
            LogLocator(
                base=2 if spec["ideals"] else 10, subs=(1, 1.25, 1.5, 1.75) if high < 3 * low else (1,)
            )
        )
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
    axes.set(title=spec["title"], xlabel=spec["x_label"], ylabel=spec["y_label"])
    axes.grid(color="0.9", linewidth=0.6)
    # The leading space keeps matplotlib from hiding a name that begins with an underscore.
    labels = [f" {label}" for label in labels]
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(0, -0.17), frameon=False)
    return figure


def main(data_file: Path) -> None:
    with matplotlib.rc_context(STYLE):
        for spec in json.loads(data_file.read_text(encoding="utf-8")):
            figure = draw(spec)
            for ending in ("pdf", "png"):
                figure.savefig(data_file.with_name(f"{spec['name']}.{ending}"), dpi=200, bbox_inches="tight")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("figures.json"))
