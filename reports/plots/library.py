"""Figures of the asset library."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import get_args

import numpy as np
from matplotlib.figure import Figure

from reports.files.text import count
from reports.plots.bars import Bar, stacked_bars
from reports.plots.chart import Chart
from reports.plots.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    SKY,
    new_figure,
    short,
    styled,
)
from reports.records.digest import Digest
from reports.records.inventory import Carrier, Inventory


def library_charts(inventory: Inventory, digests: Sequence[Digest]) -> Iterator[Chart]:
    if inventory.types:
        caption = "Assets by type. For a mixed type, only the asset can tell whether it opens."
        yield Chart("inventory_types", caption, partial(assets_by_type, inventory), True)
    if any(asset.joints for asset in inventory.assets):
        caption = "Hinges and slides in each articulated asset."
        yield Chart("inventory_joints", caption, partial(joints_per_asset, inventory))
    if inventory.rooms:
        caption = "What the library has for each kind of room."
        yield Chart("inventory_rooms", caption, partial(stock_by_room, inventory))
    if inventory.states:
        caption = "States that THOR documents, and what carries them in these files."
        yield Chart("inventory_states", caption, partial(state_table, inventory))
    if shares := _articulated_shares(inventory, digests):
        caption = "What can open in the library, against what opens in the scanned houses."
        draw = partial(library_against_houses, shares)
        yield Chart("inventory_against_houses", caption, draw, uses_houses=True)
    if any(group.assets for group in inventory.objaverse_groups):
        caption = "Objaverse's assets, by group."
        yield Chart("inventory_objaverse", caption, partial(objaverse_groups, inventory))


@styled()
def assets_by_type(inventory: Inventory) -> Figure:
    # Objaverse's thousands of rigid categories would bury the rest, and have their own figure.
    shown = [each for each in inventory.types if each.source != "objaverse"] or inventory.types
    totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(3, int))
    for each in shown:
        totals[each.type] += (each.articulated, each.rigid, each.unreadable)
    bars = [
        Bar(name, row.tolist(), f"{row[0]}/{row.sum()}" if row[0] and row[1] else None)
        for name, row in totals.items()
    ]
    bars.sort(key=lambda bar: (not bar.values[0], -sum(bar.values), bar.name))
    assets, articulated = sum(each.assets for each in shown), sum(e.articulated for e in shown)
    title = f"{count(assets, 'asset')} of {count(len(bars), 'type')}, {articulated:,} articulated"
    if len(shown) < len(inventory.types):
        title += " (Objaverse aside)"
    if inventory.partial:
        title += ", in part of the library"
    series = {"Articulated": ORANGE, "Rigid": BLUE, "Unreadable": PALE}
    mixed = [bar.name for bar in bars if bar.note]
    return stacked_bars(title, "Assets", series, bars, mixed, "Mixed type (articulated/all)")


@styled()
def joints_per_asset(inventory: Inventory) -> Figure:
    kinds = Counter(
        (asset.joints, bool(asset.slides) + bool(asset.slides and asset.hinges))
        for asset in inventory.assets
        if asset.joints
    )
    numbers = sorted({number for number, _ in kinds})
    bars = [Bar(count(n, "joint"), [kinds[n, kind] for kind in range(3)]) for n in numbers]
    series = {"Hinges only": ORANGE, "Slides only": BLUE, "Both": SKY}
    return stacked_bars("Joints per articulated asset", "Assets", series, bars)


@styled()
def stock_by_room(inventory: Inventory) -> Figure:
    bars = []
    for room in inventory.rooms:
        # The lists overlap. Here each asset counts once, and a box is a thing to pick up.
        places, closed = (
            sum(number for name, number in kind.items() if name not in room.pick_up)
            for kind in (room.places, room.closed)
        )
        values = (sum(room.pick_up.values()), places - closed, closed, sum(room.other.values()))
        bars.append(Bar(room.room, values, f"{room.assets:,} in {count(room.types, 'type')}"))
    series = {"To pick up": BLUE, "Open places": SKY, "Places that close": ORANGE, "Other": PALE}
    return stacked_bars("Stock by kind of room", "Assets", series, bars)


@styled()
def state_table(inventory: Inventory) -> Figure:
    """Each cell counts types. A type whose assets differ counts under each of its carriers."""
    columns = ["THOR", *get_args(Carrier)]
    types: dict[tuple[str, str], set[str]] = defaultdict(set)
    for each in inventory.states:
        types[each.state, each.carrier].add(each.type)
        types[each.state, "THOR"] |= {each.type} if each.documented else set()
    states = sorted({state for state, _ in types}, key=lambda s: (-len(types[s, "THOR"]), s))[:60]
    figure = new_figure(7.5, 1.35 + 0.27 * len(states))
    axes = figure.add_subplot()
    for column, name in enumerate(columns):
        colour = {"THOR": GREY, "nothing": RED}.get(name, BLUE)
        for row, state in enumerate(states):
            number = len(types[state, name])
            axes.barh(row, 0.94, 0.88, column - 0.47, color=colour if number else "#f3f4f6")
            text = f"{number:,}" if number else "0"
            look = {"color": "white", "weight": "bold"} if number else {"color": GREY}
            axes.text(column, row, text, look, ha="center", va="center")
    axes.axvline(0.5, color=INK, linewidth=1)
    names = ["THOR\ndocuments", *(name.replace(" ", "\n") for name in columns[1:])]
    axes.set_xticks(range(len(columns)), names)
    axes.set_yticks(range(len(states)), [short(state, 24) for state in states])
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(states) - 0.5, -0.5))
    axes.set_xlabel("Types. One can have several carriers, or carry a state that THOR lacks.")
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.set_title("States: THOR, against what carries them in the port")
    return figure


def _articulated_shares(inventory: Inventory, digests: Sequence[Digest]) -> dict[str, np.ndarray]:
    """For each type that ever has a joint: [all, articulated] in the library and in the houses."""
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((2, 2), int))
    for each in inventory.types:
        counts[each.type][0] += (each.articulated + each.rigid, each.articulated)
    for digest in digests:
        for name, pair in digest.types.items():
            counts[name][1] += pair
    names = sorted((n for n in counts if counts[n][:, 1].any()), key=lambda n: -counts[n][1, 0])
    return {name: counts[name] for name in names[:60]} if digests else {}


@styled()
def library_against_houses(shares: dict[str, np.ndarray]) -> Figure:
    figure = new_figure(7.5, 1.3 + 0.22 * len(shares))
    counts, rows = np.array(list(shares.values())), np.arange(len(shares))
    panels = figure.subplots(1, 2, sharey=True)
    for side, title in enumerate(("Assets in the library", "Objects in the houses")):
        axes, (totals, articulated) = panels[side], counts[:, side].T
        percents = 100 * articulated / totals.clip(1)
        axes.barh(rows, percents, 0.72, color=ORANGE, label="Articulated")
        axes.barh(rows, (100 - percents) * (totals > 0), 0.72, percents, color=BLUE, label="Rigid")
        for row, total in enumerate(totals):
            note = f"{articulated[row]:,}/{total:,}" if total else "none"
            axes.text(102, row, note, size=7.5, color=GREY, va="center")
        axes.set(xlim=(0, 125), xticks=[0, 50, 100], xlabel="Share (%)", title=title)
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(rows, [short(name, 30) for name in shares], size=8)
    panels[0].set_ylim(len(shares) - 0.4, -0.6)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled()
def objaverse_groups(inventory: Inventory) -> Figure:
    bars = [
        Bar(group.group, (group.downloaded, max(group.assets - group.downloaded, 0)))
        for group in sorted(inventory.objaverse_groups, key=lambda group: -group.assets)
    ]
    series = {"Downloaded": BLUE, "Listed, but not downloaded": PALE}
    return stacked_bars("Objaverse's groups", "Assets", series, bars)
