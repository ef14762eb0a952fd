"""Figures of many houses together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from reports.files.text import count
from reports.plots.bars import Bar, stacked_bars
from reports.plots.chart import Chart
from reports.plots.style import BLUE, GREY, INK, ORANGE, PALE, RED, SKY, new_figure, short, styled
from reports.records.digest import Digest

# Each verdict has a sign as well as a colour.
_VERDICTS = {
    "as-is": ("✓", BLUE),
    "add-objects": ("+", SKY),
    "substitute": ("~", ORANGE),
    "no": ("·", "#eceef1"),
    "unknown": ("?", GREY),
}
_MOST_NAMED_HOUSES = 60


def house_charts(digests: Sequence[Digest]) -> Iterator[Chart]:
    """One house has its own page, and nothing to be compared with."""
    if len(digests) < 2:
        return
    if any(digest.tasks for digest in digests):
        draw = tasks_by_house if len(digests) <= _MOST_NAMED_HOUSES else task_totals
        caption = "Which benchmark tasks each house can host."
        wide = 30 < len(digests) <= _MOST_NAMED_HOUSES
        yield Chart("tasks_by_house", caption, partial(draw, digests), wide)
    if any(digest.findings for digest in digests):
        caption = "Findings by code. Each house's page lists its own, with advice."
        yield Chart("findings_by_code", caption, partial(findings_by_code, digests))
    caption = "How area, reachability and cost vary from house to house."
    yield Chart("house_spreads", caption, partial(spreads, digests), True)
    if any(digest.types for digest in digests):
        caption = "How many houses have each type, and in how many one of them has a joint."
        yield Chart("types_in_houses", caption, partial(types_in_houses, digests), True)


@styled()
def tasks_by_house(digests: Sequence[Digest]) -> Figure:
    tasks, kinds = _task_names(digests), list(_VERDICTS)
    cells = np.array([[kinds.index(d.tasks.get(t, "unknown")) for d in digests] for t in tasks])
    names = [digest.summary.house for digest in digests]
    if len(set(names)) < len(names):
        names = [digest.summary.folder for digest in digests]
    names = [short(name, 30) for name in names]
    height = 1.1 + 0.3 * len(tasks) + 0.07 * max(map(len, names))
    figure = new_figure(max(7.5, 2 + 0.23 * len(digests)), height)
    axes = figure.add_subplot()
    colours = ListedColormap([colour for _, colour in _VERDICTS.values()])
    axes.pcolormesh(cells, cmap=colours, vmin=-0.5, vmax=len(kinds) - 0.5, ec="white", lw=1)
    for (row, column), cell in np.ndenumerate(cells):
        sign, colour = _VERDICTS[kinds[cell]]
        ink = "white" if colour in (BLUE, GREY) else INK
        axes.text(column + 0.5, row + 0.5, sign, ha="center", va="center", color=ink)
    axes.set_xticks(np.arange(len(names)) + 0.5, names, rotation=90, size=8)
    axes.set_yticks(np.arange(len(tasks)) + 0.5, [short(task, 30) for task in tasks])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title("Tasks by house")
    handles = [Patch(color=c, label=f"{sign} {name}") for name, (sign, c) in _VERDICTS.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    return figure


@styled()
def task_totals(digests: Sequence[Digest]) -> Figure:
    bars = []
    for task in _task_names(digests):
        verdicts = Counter[str](digest.tasks.get(task, "unknown") for digest in digests)
        bars.append(
            Bar(task, [verdicts[kind] for kind in _VERDICTS], f"{verdicts['as-is']:,} as-is")
        )
    series = {name: colour for name, (_, colour) in _VERDICTS.items()}
    return stacked_bars(f"Tasks in {len(digests):,} houses", "Houses", series, bars)


@styled()
def types_in_houses(digests: Sequence[Digest]) -> Figure:
    having = Counter(name for digest in digests for name in digest.types)
    opening = Counter(name for d in digests for name, (_, some) in d.types.items() if some)
    bars = [
        Bar(
            name,
            (opening[name], n - opening[name]),
            f"{opening[name]}/{n}" if name in opening else "",
        )
        for name, n in sorted(having.items(), key=lambda pair: (-pair[1], pair[0]))
    ]
    series = {"At least one is articulated": ORANGE, "All are rigid": BLUE}
    return stacked_bars(f"Types in {len(digests):,} houses", "Houses", series, bars)


@styled()
def findings_by_code(digests: Sequence[Digest]) -> Figure:
    series = {"error": RED, "warning": ORANGE, "info": PALE}
    totals, houses = Counter[tuple[str, str]](), Counter[str]()
    for digest in digests:
        totals.update({(code, severity): number for code, severity, number in digest.findings})
        houses.update({code for code, _, _ in digest.findings})
    bars = []
    for code, number in sorted(houses.items()):
        values = [totals[code, severity] for severity in series]
        bars.append(Bar(code, values, f"{sum(values):,} in {count(number, 'house')}"))
    bars.sort(key=lambda bar: [-value for value in bar.values])
    return stacked_bars("Findings by code", "Findings", series, bars)


@styled()
def spreads(digests: Sequence[Digest]) -> Figure:
    shares = [digest.reachable_share for digest in digests]
    panels: dict[str, list[float]] = {
        "Floor area (m²)": [d.summary.floor_m2 or 0 for d in digests],
        "Navmesh area (m²)": [d.summary.free_m2 or 0 for d in digests],
        "Receptacles in reach (%)": [100 * share for share in shares if share is not None],
        "Median trip between poses (m)": [d.trip_m[0] for d in digests if d.trip_m],
        "Longest trip between poses (m)": [d.trip_m[1] for d in digests if d.trip_m],
    }
    figure = new_figure(13, 3.1)
    for axes, (name, values) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        axes.set(xlabel=name, ylabel="Houses")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        if values:
            median, bins = np.median(values), int(np.clip(2 * len(values) ** 0.5, 6, 30))
            axes.hist(values, bins, color=BLUE, edgecolor="white", linewidth=0.5)
            axes.axvline(median, color=INK, linestyle="--", linewidth=1)
            axes.set_title(f"median {median:.1f}", size=9, weight="normal")
    figure.suptitle(f"Spread over {len(digests):,} houses", x=0.01, ha="left", weight="bold")
    return figure


def _task_names(digests: Sequence[Digest]) -> list[str]:
    return list(dict.fromkeys(task for digest in digests for task in digest.tasks))
