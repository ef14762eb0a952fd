"""Horizontal stacked bars, in as many columns as their number needs."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from reports.plots.style import GREY, INK, new_figure, short

_ROWS_PER_COLUMN, _MOST_COLUMNS = 32, 4
_MOST_ROWS = 200
_HIGHLIGHT = "#fdf3c4"


class Bar(NamedTuple):
    """`note` is written at the bar's end; by default, its total."""

    name: str
    values: Sequence[float]
    note: str | None = None


def stacked_bars(
    title: str,
    unit: str,
    series: dict[str, str],
    bars: Sequence[Bar],
    highlight: Collection[str] = (),
    highlight_means: str = "",
) -> Figure:
    """`series` maps the name of each of a bar's values to its colour. Needs at least one bar."""
    if len(bars) > _MOST_ROWS:
        title, bars = f"{title} (the first {_MOST_ROWS} of {len(bars):,})", bars[:_MOST_ROWS]
    columns = min(-(-len(bars) // _ROWS_PER_COLUMN), _MOST_COLUMNS)
    rows = -(-len(bars) // columns)
    row_in = 0.19 if rows > 12 else 0.3
    figure = new_figure(max(7.5, 3.9 * columns), 1.35 + row_in * rows)
    longest = max(max(sum(bar.values) for bar in bars), 1)
    for column, axes in enumerate(figure.subplots(1, columns, squeeze=False)[0]):
        part = bars[column * rows : (column + 1) * rows]
        values = np.array([bar.values for bar in part], float)
        ends = values.cumsum(axis=1)
        for k, colour in enumerate(series.values()):
            (at,) = values[:, k].nonzero()
            axes.barh(at, values[at, k], 0.72, (ends - values)[at, k], color=colour)
        axes.set_yticks(range(len(part)), [short(bar.name, 30) for bar in part], size=8)
        for row, (bar, label) in enumerate(zip(part, axes.get_yticklabels(), strict=True)):
            note = bar.note or f"{ends[row, -1]:,.0f}"
            picked = bar.name in highlight
            text = axes.text(ends[row, -1], row, f" {note}", size=7.5, va="center")
            text.set_color(INK if picked else GREY)
            if picked:
                label.set_fontweight("bold")
                axes.axhspan(row - 0.5, row + 0.5, color=_HIGHLIGHT, linewidth=0, zorder=0)
        axes.set(xlim=(0, longest * 1.18), ylim=(rows - 0.4, -0.6), xlabel=unit)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
    used = np.sum([bar.values for bar in bars], axis=0)
    handles = [Patch(color=series[name], label=name) for k, name in enumerate(series) if used[k]]
    if highlight:
        handles.append(Patch(color=_HIGHLIGHT, label=highlight_means))
    if handles and len(series) > 1:
        figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    figure.suptitle(title, x=0.01, ha="left", size=11, weight="bold")
    return figure
