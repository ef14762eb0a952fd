"""Paths and drives on the floor plan: as a picture, an animation, or a frame for each step."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon
from numpy.typing import ArrayLike
from PIL import Image

from navmesh import Robot
from navmesh.packed import Floats
from reports.files.disk import write_whole
from reports.plots.plan import PlanFigure, house_title, marker
from reports.plots.shapes import PlanShapes
from reports.plots.style import BLUE, GREEN, INK, RED, check_suffix, save, styled
from reports.records.calibration import Drive
from reports.records.manifest import Manifest

_FOOTPRINT_EVERY_M = 0.6
_FRAMES_PER_S, _MOST_FRAMES = 10, 120


@styled()
def plot_route(manifest: Manifest, points: ArrayLike, title: str, file: Path) -> None:
    """The floor plan with a path of (x, y) rows, as PNG or SVG."""
    check_suffix(file, ".png", ".svg")
    plan = PlanFigure(PlanShapes(manifest), legend_entries=3)
    plan.label()
    plan.legend(_draw_path(plan, np.reshape(points, (-1, 2)), "Path of the robot's centre"))
    plan.set_titles(title, house_title(manifest))
    save(plan.figure, file)


@styled()
def plot_drive(manifest: Manifest, drive: Drive, file: Path) -> None:
    """The base's footprints along a drive, with whatever it touched, as PNG or SVG."""
    check_suffix(file, ".png", ".svg")
    plan, track = PlanFigure(PlanShapes(manifest), legend_entries=6), _track(drive)
    plan.label()
    # A turn on the spot counts as far as the footprint's corners travel.
    moves = np.hypot(*np.diff(track[:, 1:3], axis=0).T)
    moves += np.abs(np.diff(track[:, 3])) * manifest.robot.turning_radius_m
    marks = np.concatenate([[0], moves.cumsum()]) // _FOOTPRINT_EVERY_M
    shown = track[[*np.unique(marks, return_index=True)[1], -1], 1:]
    look: dict[str, Any] = {"facecolor": f"{BLUE}14", "edgecolor": BLUE, "linewidth": 0.6}
    footprints = [_footprint(manifest.robot, pose) for pose in shown]
    plan.axes.add_collection(PolyCollection(footprints, zorder=7, **look), autolim=False)
    plan.arrows(shown[[0, -1]], INK, 20, zorder=11)
    handles = _draw_path(plan, track[:, 1:3], "Driven", drive.goal_pose[:2])
    plan.legend([*handles, Patch(label="Footprint", **look), *_draw_contacts(plan, drive, track)])
    plan.set_titles(f"{drive.start} to {drive.goal}", f"{drive.house}: {_outcome(drive)}")
    save(plan.figure, file)


@styled()
def animate_drive(manifest: Manifest, drive: Drive, file: Path) -> None:
    """A GIF in real time, or sped up if the drive is long."""
    check_suffix(file, ".gif")
    stage, track = _Stage(manifest, side_in=6.5), _track(drive)
    _draw_contacts(stage.plan, drive, track)
    start_s, end_s = track[0, 0], track[-1, 0]
    frame_count = int(np.clip((end_s - start_s) * _FRAMES_PER_S + 1, 2, _MOST_FRAMES))
    speed = (end_s - start_s) * _FRAMES_PER_S / (frame_count - 1)
    pace = f" (shown at {speed:.1f}x)" if speed > 1.1 else ""

    def frames() -> Iterator[Image.Image]:
        palette = None
        for time in np.linspace(start_s, end_s, frame_count):
            pose = [np.interp(time, track[:, 0], track[:, column]) for column in (1, 2, 3)]
            trail = np.vstack([track[track[:, 0] <= time, 1:], pose])
            clock = _outcome(drive) if time == end_s else f"{time:.1f} s{pace}"
            frame = stage.frame(
                pose, trail, drive.goal_pose, f"{drive.start} to {drive.goal}", clock
            )
            # One palette for all, so that a frame stores only what moved.
            palette = palette or frame.quantize(255, Image.Quantize.MAXCOVERAGE)
            yield frame.quantize(palette=palette, dither=Image.Dither.NONE)

    rest, stream = frames(), io.BytesIO()
    times_ms = [1000 // _FRAMES_PER_S] * (frame_count - 1) + [1500]
    next(rest).save(
        stream, "GIF", save_all=True, append_images=rest, duration=times_ms, loop=0, optimize=False
    )
    write_whole(file, stream.getvalue())


class TraceMap:
    """Small pictures of where the robot is, quick enough to save one at every step."""

    @styled()
    def __init__(self, manifest: Manifest) -> None:
        self._stage = _Stage(manifest, side_in=4.8)

    @styled()
    def save(
        self,
        file: Path,
        pose: Sequence[float],
        route: ArrayLike | None = None,
        goal: Sequence[float] | None = None,
        title: str = "",
    ) -> None:
        """`pose`, `goal` and the rows of `route` are (x, y, yaw)."""
        check_suffix(file, ".png")
        stream = io.BytesIO()
        self._stage.frame(pose, route, goal, title).save(stream, "PNG", compress_level=2)
        write_whole(file, stream.getvalue())


class _Stage:
    """A plan that is rendered once, and a robot that moves over it."""

    def __init__(self, manifest: Manifest, side_in: float) -> None:
        self.plan, self._robot = PlanFigure(PlanShapes(manifest), side_in), manifest.robot
        self.plan.figure.set_dpi(100)
        self.plan.label(furniture=False, size_pt=5)
        self._route = Line2D([], [], color=BLUE, lw=1.8)
        self._goal = Polygon([(0, 0)], fc=f"{GREEN}30", ec=GREEN, lw=1.2, ls="--")
        self._base = Polygon([(0, 0)], fc=BLUE, ec=INK, lw=0.8)
        self._nose = Polygon([(0, 0)], fc="white", lw=0)
        self._moving = [self._route, self._goal, self._base, self._nose]
        for artist in self._moving:
            self.plan.axes.add_artist(artist).set_animated(True)
        self._background: Any = None

    def frame(
        self,
        pose: Sequence[float],
        route: ArrayLike | None,
        goal: Sequence[float] | None,
        title: str,
        subtitle: str = "",
    ) -> Image.Image:
        figure = self.plan.figure
        canvas = cast(FigureCanvasAgg, figure.canvas)
        if self._background is None:
            canvas.draw()
            self._background = canvas.copy_from_bbox(figure.bbox)
        canvas.restore_region(self._background)
        self._route.set_data(*np.reshape([] if route is None else route, (-1, 3)).T[:2])
        self._goal.set_visible(goal is not None)
        self._goal.set_xy(_footprint(self._robot, pose if goal is None else goal))
        self._base.set_xy(_footprint(self._robot, pose))
        self._nose.set_xy(_footprint(self._robot, pose, [(0.85, 0), (-0.2, 0.55), (-0.2, -0.55)]))
        self.plan.set_titles(title, subtitle)
        for artist in (*self._moving, self.plan.title, self.plan.subtitle):
            figure.draw_artist(artist)
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _footprint(
    robot: Robot, pose: Any, corners: ArrayLike = ((1, 1), (-1, 1), (-1, -1), (1, -1))
) -> Floats:
    x, y, yaw = pose
    turn = np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])
    return np.multiply(corners, robot.half_footprint_m) @ turn + (x, y)


def _track(drive: Drive) -> Floats:
    """Rows of [t, x, y, yaw], at least one, with no jumps in the yaw."""
    track = np.array(drive.trajectory or [(0.0, *drive.goal_pose)])
    track[:, 3] = np.unwrap(track[:, 3])
    return track


def _draw_path(
    plan: PlanFigure, points: Floats, name: str, goal: ArrayLike | None = None
) -> list[Artist]:
    (line,) = plan.axes.plot(*points.T, color=BLUE, lw=2.2, zorder=10, label=name)
    ends = np.reshape(points[-1:] if goal is None else goal, (-1, 2))
    plan.axes.plot(*points[:1].T, "o", ms=9, color=INK, mec="white", zorder=12)
    plan.axes.plot(*ends.T, "*", ms=16, color=GREEN, mec="white", zorder=12)
    return [line, marker("Start", "o", INK), marker("Goal", "*", GREEN, 11)]


def _draw_contacts(plan: PlanFigure, drive: Drive, track: Floats) -> list[Artist]:
    """A drive records what was touched but not where, so the mark is at the closest approach."""
    driven = shapely.MultiPoint(track[:, 1:3])
    look: dict[str, Any] = {"facecolor": f"{RED}55", "edgecolor": RED, "linewidth": 1.2}
    touched = [shape for name in drive.contacts if (shape := plan.shapes.outline_of(name))]
    if not plan.fill(touched, 6, **look):
        return []
    spots = [shapely.shortest_line(shape, driven).coords[0] for shape in touched]
    plan.axes.plot(*np.transpose(spots), "X", ms=11, color=RED, mec="white", zorder=13)
    return [marker("Touched (closest point)", "X", RED, 9)]


def _outcome(drive: Drive) -> str:
    ending = "arrived" if drive.arrived else "did not arrive"
    touched = f", touched {', '.join(drive.contacts)}" if drive.contacts else ""
    return f"{ending}, {drive.distance_m:.2f} m in {drive.duration_s:.1f} s{touched}"
