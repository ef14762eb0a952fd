"""A way for the real footprint, whose corners stick out past the navmesh's disk."""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

import numpy as np
import shapely

from navmesh.errors import NoPathError
from navmesh.mesh import NavMesh
from navmesh.obstacles import AMPLE_GAP_M, footprint_gaps
from navmesh.packed import Floats, Ints
from navmesh.robot import Robot
from navmesh.se2_search import SE2, as_se2, find_way, gaps_along, straightened
from navmesh.slots import slide_out
from navmesh.turning_floor import TurningFloor

Pace = Literal["molmospaces", "holonomic"]

# Beyond its turning circle: what the base needs to turn freely, and what it keeps if it can.
_TO_TURN_M, _PREFERRED_M = 0.035, 0.14
_STATION_M = 0.05
# Less open floor than this between two tight places is not worth turning in.
_LEAST_OPEN_M = 0.35
_SEARCH_MARGINS_M = (0.6, 2.5)
# MolmoSpaces' expert goes from waypoint to waypoint this far apart, and turns by this much.
WAYPOINT_M, TURN_STEP_RAD = 0.125, math.radians(10)
# In a tight place, a move turns the base by no more than this.
_SHARP_RAD = math.radians(15)


@dataclass(frozen=True)
class Route:
    """Rows of (x, y, yaw), with yaw unwrapped. Every straight move between two rows is clear.

    `gaps` has the least room round the footprint on each move, up to 5 cm.
    """

    poses: Floats
    gaps: Floats

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.hypot(*np.diff(self.poses[:, :2], axis=0).T))

    @property
    def turns(self) -> Floats:
        return np.abs(np.diff(self.poses[:, 2]))


def shortest_turn(start: float, end: float) -> float:
    """From 170° to -170° is 20°."""
    return math.remainder(end - start, math.tau)


def plan_route(mesh: NavMesh, robot: Robot, start: SE2, goal: SE2, pace: Pace) -> Route:
    """Follows the navmesh, turning only where there is room. Raises NoPathError if it cannot."""
    start, goal = as_se2(start), as_se2(goal)
    try:
        pieces = _pieces(mesh, robot, start, goal, pace)
    except NoPathError:
        found = _from_slots(mesh, robot, start, goal, pace)
        if not (pieces := found or _by_turning_floor(mesh, robot, start, goal, pace)):
            raise
    joined = _unwrapped(pieces)
    return Route(joined, gaps_along(mesh.obstacles, robot.half_footprint_m, joined))


def _from_slots(mesh: NavMesh, robot: Robot, start: SE2, goal: SE2, pace: Pace) -> list[Floats]:
    out, back = (slide_out(mesh.obstacles, robot.half_footprint_m, end) for end in (start, goal))
    if len(out) > 1 or len(back) > 1:
        with suppress(NoPathError):
            between = _pieces(mesh, robot, as_se2(out[-1]), as_se2(back[-1]), pace)
            return [_finely(out), *between, _finely(back[::-1])]
    return []


def _by_turning_floor(
    mesh: NavMesh, robot: Robot, start: SE2, goal: SE2, pace: Pace
) -> list[Floats]:
    """The way that made the poses usable, which may be far from the disk's shortest."""
    floor = TurningFloor(mesh, robot)
    legs = floor.legs(start, goal)
    if legs is None:
        return []
    inner, wanted = NavMesh(floor.areas, mesh.obstacles, floor.terrain.circle), _preferred(robot)
    paths = [inner.path(one[-1, :2], other[0, :2], wanted) for one, other in pairwise(legs)]
    tight = [_finely(straightened(mesh.obstacles, robot.half_footprint_m, leg)) for leg in legs]
    return _joined(tight, [path.points for path in paths], pace)


def _preferred(robot: Robot) -> float:
    return max(robot.turning_radius_m, robot.radius_m) + _PREFERRED_M


def _pieces(mesh: NavMesh, robot: Robot, start: SE2, goal: SE2, pace: Pace) -> list[Floats]:
    """Open and tight stretches in turn."""
    path = mesh.path(start[:2], goal[:2], clearance=_preferred(robot))
    if not path:
        raise NoPathError("The two places are on different islands.")
    line = (
        shapely.segmentize(shapely.LineString(path.points), _STATION_M) if path.length_m else None
    )
    stations = np.array([start[:2], goal[:2]]) if line is None else shapely.get_coordinates(line)
    stations[0], stations[-1] = start[:2], goal[:2]
    tight, stretches, done = [], [], 0
    for first, last in _tight_stretches(mesh, robot, stations):
        yaws = (start[2] if first == 0 else None, goal[2] if last == len(stations) - 1 else None)
        tight.append(_through(mesh, robot, stations[first : last + 1], *yaws))
        stretches.append(stations[done : first + 1])
        done = last
    stretches.append(stations[done:])
    return _joined([np.array([start]), *tight, np.array([goal])], stretches, pace)


def _joined(tight: list[Floats], stretches: list[Floats], pace: Pace) -> list[Floats]:
    """Each of the open `stretches` leads from one of the `tight` pieces to the next."""
    moving = [k for k, stations in enumerate(stretches) if len(stations) > 1]
    pieces = [tight[0]]
    for k, (stations, following) in enumerate(zip(stretches, tight[1:], strict=True)):
        yaws = pieces[-1][-1, 2], following[0, 2]
        if pace == "holonomic" or _distances_along(stations)[-1] < 1e-6:
            across = _turning_evenly(stations, *yaws)
        else:
            across = _heading_along(stations, *yaws, k == moving[0], k == moving[-1])
        pieces += [across, following]
    return pieces


def _tight_stretches(mesh: NavMesh, robot: Robot, stations: Floats) -> list[tuple[int, int]]:
    """Each runs from the last station with room to turn to the next one, or to an end."""
    tight, stretches = (
        mesh.clearance(stations) < robot.turning_radius_m + _TO_TURN_M,
        list[tuple[int, int]](),
    )
    along = _distances_along(stations)
    for is_tight, run in groupby(range(len(stations)), tight.__getitem__):
        rows = list(run)
        first, last = max(rows[0] - 1, 0), min(rows[-1] + 1, len(stations) - 1)
        if is_tight and stretches and along[first] - along[stretches[-1][1]] < _LEAST_OPEN_M:
            stretches[-1] = (stretches[-1][0], last)
        elif is_tight:
            stretches.append((first, last))
    return stretches


def _through(
    mesh: NavMesh, robot: Robot, stations: Floats, start_yaw: float | None, goal_yaw: float | None
) -> Floats:
    """Holds one yaw through a tight stretch if that fits, and otherwise searches for a way."""
    half, (dx, dy) = robot.half_footprint_m, stations[-1] - stations[0]
    heading = math.atan2(dy, dx)
    entry = next(yaw for yaw in (start_yaw, goal_yaw, heading) if yaw is not None)
    start = as_se2((*stations[0], entry))
    goal = as_se2(
        (*stations[-1], entry if goal_yaw is None else entry + shortest_turn(entry, goal_yaw))
    )
    ends = footprint_gaps(mesh.obstacles, np.array([start, goal]), half, AMPLE_GAP_M)
    if ends.min() <= 0:
        x, y = stations[-1 if ends[0] > 0 else 0]
        raise NoPathError(f"The footprint does not fit at ({x:.2f}, {y:.2f}) at that yaw.")
    for corners in (stations[[0, -1]], _simplified(stations, 0.01)):
        along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(corners, axis=0).T) + 1e-9)])
        held = np.column_stack([corners, start[2] + (goal[2] - start[2]) * along / along[-1]])
        fine = _finely(held)
        from_ends = [
            gap + 0.1 * np.hypot(*(fine[1:, :2] - end[:2]).T)
            for gap, end in zip(ends, (start, goal), strict=True)
        ]
        wanted = 0.6 * np.minimum(np.minimum(*from_ends), AMPLE_GAP_M)
        on_mesh = mesh.clearance(fine[:, :2]).min() > mesh.radius - 0.002
        if (
            on_mesh
            and (
                gaps_along(mesh.obstacles, half, fine)
                >= np.minimum(wanted, np.roll(wanted, 1).clip(ends.min() * 0.6))
            ).all()
        ):
            return fine
    for margin in _SEARCH_MARGINS_M:
        box = np.append(stations.min(axis=0) - margin, stations.max(axis=0) + margin)
        if (poses := find_way(mesh.obstacles, half, mesh.radius, start, goal, box)) is not None:
            return _finely(straightened(mesh.obstacles, half, poses))
    x, y = stations[mesh.clearance(stations).argmin()]
    raise NoPathError(
        f"The disk passes near ({x:.2f}, {y:.2f}), but the footprint's corners do not."
    )


def _turning_evenly(stations: Floats, start_yaw: float, goal_yaw: float) -> Floats:
    """Over open floor, where any yaw is clear."""
    along = _distances_along(stations)
    share = along / along[-1] if along[-1] >= 1e-6 else along * 0
    turn = shortest_turn(start_yaw, goal_yaw)
    poses = np.column_stack([stations, start_yaw + turn * share])
    return _finely(np.vstack([poses, [*stations[-1], start_yaw + turn]]))


def _heading_along(
    stations: Floats, start_yaw: float, goal_yaw: float, is_first: bool, is_last: bool
) -> Floats:
    """Over open floor as the expert goes: along the tangent, however sharply that bends.

    It turns on the spot only before a route's first open stretch and after its last.
    """
    along = _distances_along(stations)
    marks = np.linspace(0, along[-1], max(math.ceil(along[-1] / WAYPOINT_M - 1e-6), 1) + 1)
    points = np.column_stack([np.interp(marks, along, stations[:, axis]) for axis in range(2)])
    dx, dy = np.gradient(points, axis=0).T
    poses = np.column_stack([points, np.arctan2(dy, dx)])
    if not is_first:
        poses[0, 2] = start_yaw
    if not is_last:
        poses[-1, 2] = goal_yaw
    before = _turning_evenly(points[:1], start_yaw, poses[0, 2])
    return np.vstack([before, poses, _turning_evenly(points[-1:], poses[-1, 2], goal_yaw)])


def _distances_along(points: Floats) -> Floats:
    return np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])


def _simplified(points: Floats, tolerance: float) -> Floats:
    return np.asarray(
        shapely.get_coordinates(shapely.simplify(shapely.LineString(points), tolerance))
    )


def _unwrapped(pieces: list[Floats]) -> Floats:
    poses = np.vstack(pieces)
    poses[:, 2] = np.unwrap(poses[:, 2])
    moves = np.abs(np.diff(poses, axis=0)).max(axis=1) > 1e-7
    return np.asarray(poses[np.concatenate([[True], moves])])


def _finely(poses: Floats) -> Floats:
    """Cuts each move into equal parts of at most one waypoint and one sharp turn."""
    moves = np.diff(poses, axis=0)
    lengths = np.hypot(*moves[:, :2].T)
    turn = np.where(lengths > 1e-6, _SHARP_RAD, TURN_STEP_RAD)
    parts = np.maximum(
        np.ceil(np.maximum(lengths / WAYPOINT_M, np.abs(moves[:, 2]) / turn) - 1e-3), 1
    ).astype(int)
    return subdivided(poses, parts)


def subdivided(poses: Floats, parts: Ints) -> Floats:
    """The poses with each move cut into its number of equal parts."""
    steps = np.repeat(np.diff(poses, axis=0) / parts[:, None], parts, axis=0)
    return np.vstack([poses[:1], poses[0] + np.cumsum(steps, axis=0)])
