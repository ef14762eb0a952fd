"""The floor plan: bare, for paths to be drawn on, and in full."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path as Outline
from shapely.geometry.base import BaseGeometry

from reports.files.text import count
from reports.plots.labels import ROOM_SCALE, place_labels
from reports.plots.shapes import PlanShapes, rings_of
from reports.plots.style import BLUE, GREEN, GREY, INK, PURPLE, RED, new_figure, short, styled
from reports.records.manifest import Manifest

LABEL_PT = 7.0
LOOKS: dict[str, dict[str, Any]] = {
    "Robot's centre can go": {"facecolor": "#d6e9f6", "edgecolor": "#9cc6e4", "linewidth": 0.5},
    "Cut-off island": {
        "facecolor": "#f6dcea",
        "edgecolor": PURPLE,
        "linewidth": 0.5,
        "hatch": "////",
    },
    "Rigid furniture": {"facecolor": "#ddd6c9", "edgecolor": "#8c8474", "linewidth": 0.6},
    "Has joints": {"facecolor": "#f5c566", "edgecolor": "#9a6a00", "linewidth": 0.6},
    "Overhead": {"facecolor": "none", "edgecolor": "#57534e", "linewidth": 0.6, "linestyle": "--"},
    "Window": {"facecolor": "#eaf6fd", "edgecolor": INK, "linewidth": 0.5},
    "Swing": {"facecolor": "#e69f0014", "edgecolor": "#c98a00", "linewidth": 0.4},
}
# Inches round the plan: left, bottom, right and top.
_MARGINS = (0.6, 0.5, 0.2, 0.62)
_LEGEND_ROW_IN, _LEGEND_COLUMN_IN = 0.2, 1.85


class PlanFigure:
    """Rooms, walls, furniture and the navmesh, on `axes` in metres. Use it under `styled`."""

    def __init__(
        self, shapes: PlanShapes, side_in: float | None = None, legend_entries: int = 0
    ) -> None:
        self.shapes = shapes
        west, south, east, north = shapes.bounds
        self.inches_per_m = inches_per_metre(shapes, side_in)
        wide, tall = (east - west) * self.inches_per_m, (north - south) * self.inches_per_m
        left, bottom, right, top = _MARGINS
        width = max(wide + left + right, 4.5 if side_in else 7.5)
        self._columns = max(min(int(width / _LEGEND_COLUMN_IN), legend_entries), 1)
        bottom += -(-legend_entries // self._columns) * _LEGEND_ROW_IN + 0.1 * bool(legend_entries)
        height = tall + bottom + top
        self.figure = new_figure(width, height, fitted=False)
        left += (width - wide - left - right) / 2
        self.axes = self.figure.add_axes(
            (left / width, bottom / height, wide / width, tall / height)
        )
        self.axes.set(xlim=(west, east), ylim=(south, north), xlabel="x (m)", ylabel="y (m)")
        self.axes.tick_params(labelsize=8, colors=GREY)
        self.axes.locator_params(integer=True)
        self.title = self.figure.text(0.2 / width, 1 - 0.28 / height, "", size=11, weight="bold")
        self.subtitle = self.figure.text(0.2 / width, 1 - 0.5 / height, "", size=8.5, color=GREY)
        self.drawn: list[str] = []
        self._draw_house()

    def set_titles(self, title: str, subtitle: str = "") -> None:
        inches = self.figure.get_figwidth() - 0.4
        line = short(title, int(inches * 17))
        self.title.set(text=line, fontsize=min(11, inches * 72 / (0.66 * max(len(line), 1))))
        self.subtitle.set_text(short(subtitle, int(inches * 15)))

    def fill(self, shapes: Iterable[BaseGeometry], zorder: float, **look: Any) -> bool:
        """Whether there was anything to draw."""
        outlines = [
            Outline.make_compound_path(*(Outline(ring, closed=True) for ring in rings))
            for shape in shapes
            if (rings := list(rings_of(shape)))
        ]
        if outlines:
            self.axes.add_collection(PathCollection(outlines, zorder=zorder, **look), autolim=False)
        return bool(outlines)

    def layer(self, name: str, shapes: Iterable[BaseGeometry], zorder: float) -> None:
        if self.fill(shapes, zorder, **LOOKS[name]):
            self.drawn.append(name)

    def label(self, furniture: bool = True, size_pt: float = LABEL_PT) -> None:
        labels = place_labels(self.shapes, size_pt / 72 / self.inches_per_m, furniture)
        for label in labels:
            self.axes.text(
                *label.at,
                label.text,
                size=size_pt * (ROOM_SCALE if label.is_room else 1),
                weight="bold" if label.is_room else "normal",
                color="#3d4f60" if label.is_room else INK,
                rotation=90 * label.upright,
                ha="center",
                va="center",
                zorder=9,
                bbox=None
                if label.is_room
                else {"boxstyle": "round,pad=0.1", "fc": "#ffffffb0", "lw": 0},
            )
        leaders = [label.leader for label in labels if label.leader]
        tips = np.reshape([tip for _, tip in leaders], (-1, 2))
        self.axes.plot(*tips.T, ".", ms=2.2, color=INK, zorder=7.5)
        self.axes.add_collection(
            LineCollection(leaders, colors=INK, linewidths=0.45, zorder=7.5), autolim=False
        )

    def arrows(self, stances: Any, colour: str, length_pt: float = 13, zorder: float = 7) -> Artist:
        """One for each (x, y, yaw), with its tail where the robot's centre is."""
        x, y, yaw = np.reshape(stances, (-1, 3)).T
        return self.axes.quiver(
            *(x, y, np.cos(yaw), np.sin(yaw)),
            color=colour,
            units="inches",
            scale_units="inches",
            scale=72 / length_pt,
            width=length_pt / 72 / 13,
            headwidth=4.2,
            zorder=zorder,
        )

    def legend(self, handles: Sequence[Artist]) -> None:
        self.figure.legend(handles=handles, loc="lower center", ncols=self._columns, fontsize=8)

    def _draw_house(self) -> None:
        shapes = self.shapes
        self.fill([shapes.floor], 1, facecolor="#faf7f1", edgecolor="none")
        self.layer("Robot's centre can go", shapes.islands[:1], 2)
        self.layer("Cut-off island", shapes.islands[1:], 2)
        self.fill(shapes.rooms, 2.5, facecolor="none", edgecolor=GREY, linewidth=0.5, linestyle=":")
        low = [piece for piece in shapes.pieces if not piece.overhead and not piece.is_window]
        looks = [LOOKS["Has joints" if piece.opens else "Rigid furniture"] for piece in low]
        colours = {key: [look[key] for look in looks] for key in ("facecolor", "edgecolor")}
        self.fill([piece.shape for piece in low], 4, linewidth=0.6, **colours)
        self.drawn += ["Rigid furniture", "Has joints"]
        high = [piece.shape for piece in shapes.pieces if piece.overhead and not piece.is_window]
        self.layer("Overhead", high, 4.5)
        self.fill([shapes.walls], 5, facecolor="#3a3f47", edgecolor="none")
        self.layer("Window", [piece.shape for piece in shapes.pieces if piece.is_window], 5.5)


def inches_per_metre(shapes: PlanShapes, side_in: float | None = None) -> float:
    """A larger house gets a larger figure, so that labels keep their size and their room."""
    west, south, east, north = shapes.bounds
    extent = max(east - west, north - south)
    return (side_in or min(max(0.72 * extent, 8.5), 16.0)) / extent


def marker(label: str, symbol: str, colour: str, size: float = 7) -> Line2D:
    return Line2D([], [], ls="", marker=symbol, ms=size, color=colour, label=label)


@styled()
def floor_plan(manifest: Manifest, shapes: PlanShapes | None = None) -> Figure:
    shapes = shapes or PlanShapes(manifest)
    manifest = shapes.manifest
    plan = PlanFigure(shapes, legend_entries=len(LOOKS) + 6)
    plan.layer("Swing", [shapely.MultiPoint(s.outline).convex_hull for s in shapes.swings], 3)
    handles: list[Artist] = [Patch(label=name, **LOOKS[name]) for name in plan.drawn]
    kinds = [
        ("Pose to reach", BLUE, [p for p in manifest.poses if p.usable and p.purpose == "reach"]),
        ("Pose to open", GREEN, [p for p in manifest.poses if p.usable and p.purpose == "open"]),
        ("Room's pose", INK, [p for p in manifest.poses if p.usable and p.purpose == "room"]),
        ("Pose that is cut off", PURPLE, [p for p in manifest.poses if not p.usable]),
    ]
    for (name, colour, poses), tail in zip(kinds, "osDo", strict=True):
        if poses:
            stances = np.unique([(pose.x, pose.y, pose.yaw) for pose in poses], axis=0)
            plan.arrows(stances, colour)
            plan.axes.plot(*stances.T[:2], tail, ms=2.8, color=colour, zorder=7)
            handles.append(marker(name, tail, colour, 4.5))
    for name, symbol, size, is_pickup in (
        ("Furniture out of reach", "X", 8, False),
        ("Thing out of reach", "x", 4, True),
    ):
        if spots := [at for item, at in shapes.missed if (item.kind == "pickup") == is_pickup]:
            edge = RED if is_pickup else "white"
            plan.axes.plot(*np.transpose(spots), symbol, ms=size, color=RED, mec=edge, zorder=8)
            handles.append(marker(name, symbol, RED, size))
    plan.label()
    plan.legend(handles)
    plan.set_titles(house_title(manifest), describe(manifest))
    return plan.figure


def house_title(manifest: Manifest) -> str:
    house = manifest.house
    return house.name if house.dataset == house.name else f"{house.dataset}/{house.name}"


def describe(manifest: Manifest) -> str:
    house, robot = manifest.house, manifest.robot
    parts = [
        count(len(manifest.rooms), "room"),
        f"{sum(room.area_m2 for room in manifest.rooms):.0f} m²",
        count(len(manifest.poses), "pose"),
        f"for {robot.name} (radius {robot.radius_m:g} m)",
    ]
    if house.doors != "as-is":
        parts.append(f"doors {house.doors}")
    if house.without:
        parts.append(f"without {', '.join(house.without)}")
    return ", ".join(parts)
