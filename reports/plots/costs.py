"""The table of geodesics between a house's poses, ordered by room."""

from itertools import groupby

import numpy as np
import shapely
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from reports.plots.plan import house_title
from reports.plots.shapes import PlanShapes
from reports.plots.style import PALE, new_figure, short, styled
from reports.records.manifest import Manifest

# The least share of the axis between two rooms' names.
_NAME_GAP = 0.026


@styled()
def cost_matrix(manifest: Manifest, shapes: PlanShapes) -> Figure:
    """Needs at least one pose."""
    spots = shapely.points([pose.xy for pose in manifest.poses])
    rooms = np.zeros(len(spots), int)
    if shapes.rooms:
        rooms = np.nan_to_num(shapely.distance(spots[:, None], shapes.rooms), nan=1e9).argmin(
            axis=1
        )
    order = np.lexsort((np.array([pose.island for pose in manifest.poses]), rooms))
    costs = np.array(manifest.costs_m, float)[np.ix_(order, order)]
    figure = new_figure(7.6, 7)
    axes, size = figure.add_subplot(), len(order)
    image = axes.imshow(
        costs,
        cmap=colormaps["viridis"].with_extremes(bad=PALE),
        vmin=0,
        vmax=np.nanmax(costs, initial=1),
        interpolation="none",
        extent=(0, size, size, 0),
    )
    runs = [(room, len(list(run))) for room, run in groupby(rooms[order].tolist())]
    edges = np.cumsum([0, *(length for _, length in runs)])
    axes.hlines(edges[1:-1], 0, size, color="white", linewidth=0.7)
    axes.vlines(edges[1:-1], 0, size, color="white", linewidth=0.7)
    names = [short(manifest.rooms[room].name, 22) if shapes.rooms else "" for room, _ in runs]
    ticks = _apart(((edges[:-1] + edges[1:]) / 2).tolist(), _NAME_GAP * size, size)
    axes.set_xticks(ticks, names, rotation=90)
    axes.set_yticks(ticks, names)
    axes.tick_params(length=0, labelsize=8.5)
    axes.spines[:].set_visible(False)
    axes.set(xlabel="To: the room that the pose stands in", ylabel="From")
    axes.set_title(f"{short(house_title(manifest))}: cost between {size} poses")
    figure.colorbar(image, shrink=0.7, label="Shortest path (m)")
    if np.isnan(costs).any():
        figure.legend(handles=[Patch(color=PALE, label="No path")], loc="outside lower right")
    return figure


def _apart(places: list[float], gap: float, end: float) -> list[float]:
    """Nudges the names of rooms with few poses off one another."""
    gap = min(gap, end / len(places))
    for k in range(1, len(places)):
        places[k] = max(places[k], places[k - 1] + gap)
    for k in reversed(range(len(places))):
        places[k] = min(places[k], places[k + 1] - gap if k + 1 < len(places) else end)
    return places
