"""Places on the navmesh where the robot might stand, with what is good or bad about each."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from navmesh import NavMesh, Robot
from navmesh.boundary import OFF_MESH, Boundary, island_at
from navmesh.compiled import kernel
from navmesh.heap import pop, push
from navmesh.obstacles import clearances
from navmesh.packed import Flags, Floats, Ints, bounds
from navmesh.planar import nearest_on_segment, norm

COARSE_M = 0.1
FINE_M = 0.02
# More free floor than this round the disk makes a spot no better.
AMPLE_M = 0.15
NO_ROOM = -1
# A disk this near a threshold is in the way of whoever comes through.
_DOORSTEP_M = 0.25


class Spots(NamedTuple):
    """Sorted by x, and already rounded to the millimetre that poses are stored at."""

    xy: Floats
    islands: Ints
    rooms: Ints
    clearances: Floats
    in_doorway: Flags


class Floorplan(NamedTuple):
    """`doorways` has a row of x0, y0, x1, y1 for each threshold."""

    mesh: NavMesh
    rooms: Sequence[shapely.Geometry]
    doorways: Floats


def find_spots(floorplan: Floorplan, box: Floats, spacing: float, far: float) -> Spots:
    """A lattice over the free part of `box`, and a line just inside the navmesh's edge.

    The edge is where the robot gets closest to things, and all there is of a narrow passage.
    Clearance is measured up to `far`.
    """
    xy, islands = _free_points(floorplan.mesh.boundary, box, spacing)
    if not len(xy):
        return Spots(xy, islands, islands, np.empty(0), np.empty(0, bool))
    order = np.argsort(xy[:, 0], kind="stable")
    xy, rooms = xy[order], np.full(len(xy), NO_ROOM)
    xs = xy[:, 0].copy()
    for index, (left, bottom, right, top) in enumerate(
        shapely.bounds(floorplan.rooms).reshape(-1, 4)
    ):
        first, last = np.searchsorted(xs, [left, right])
        rows = first + np.flatnonzero((xy[first:last, 1] >= bottom) & (xy[first:last, 1] <= top))
        if len(rows):
            rooms[rows[shapely.intersects_xy(floorplan.rooms[index], *xy[rows].T)]] = index
    in_doorway = _near_segments(xy, floorplan.doorways, floorplan.mesh.radius + _DOORSTEP_M)
    return Spots(
        xy, islands[order], rooms, clearances(floorplan.mesh.obstacles, xy, far), in_doorway
    )


def roomy_spots(mesh: NavMesh, robot: Robot, spacing: float = 0.3) -> Floats:
    """A sparse lattice of the places on the main island where the robot can face any way."""
    if not mesh.islands:
        return np.empty((0, 2))
    xy, islands = _free_points(mesh.boundary, np.array(mesh.islands[0].bounds), spacing)
    enough = robot.turning_radius_m + 0.01
    return xy[(islands == 0) & (clearances(mesh.obstacles, xy, enough) >= enough)]


@kernel
def is_within(boundary: Boundary, points: Floats, distance: float) -> bool:
    """Whether any column of (column, level, xyz) points is over the navmesh, or that near it."""
    vertices, xy = boundary.vertices, points[:, 0]
    low, high = bounds(xy)
    for edge, end in enumerate(boundary.following):
        ax, ay, bx, by = vertices[edge, 0], vertices[edge, 1], vertices[end, 0], vertices[end, 1]
        beside = max(min(ax, bx) - high[0], low[0] - max(ax, bx))
        if max(beside, min(ay, by) - high[1], low[1] - max(ay, by)) > distance:
            continue
        for k in range(len(xy)):
            x, y = nearest_on_segment(xy[k, 0], xy[k, 1], ax, ay, bx, by)
            if norm(x - xy[k, 0], y - xy[k, 1]) <= distance:
                return True
    on_mesh = False
    for k in range(len(xy)):
        on_mesh = on_mesh or island_at(boundary, xy[k, 0], xy[k, 1]) != OFF_MESH
    return on_mesh


@kernel
def _free_points(boundary: Boundary, box: Floats, spacing: float) -> tuple[Floats, Ints]:
    """The lattice is filled in row by row, between the edges that each row crosses."""
    tries, edges = _along_edges(boundary, box, spacing), boundary.edges
    first, last = math.ceil(box[0] / spacing), math.floor(box[2] / spacing)
    bottom, top = math.ceil(box[1] / spacing), math.floor(box[3] / spacing)
    room = len(tries) + max(last - first + 1, 0) * max(top - bottom + 1, 0)
    xy, islands, count = np.empty((room, 2)), np.empty(room, np.int64), 0
    for x, y in tries:
        xy[count, 0], xy[count, 1] = np.rint(x * 1000) / 1000, np.rint(y * 1000) / 1000
        islands[count] = island_at(boundary, xy[count, 0], xy[count, 1])
        count += islands[count] != OFF_MESH
    crossings, crossed = np.empty(len(edges)), np.empty(len(edges), np.int64)
    for row in range(bottom, top + 1):
        y, size = np.rint(row * spacing * 1000) / 1000, 0
        for edge in range(len(edges)):
            ax, ay, bx, by = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
            if (ay > y) != (by > y):
                size = push(crossings, crossed, size, ax + (y - ay) / (by - ay) * (bx - ax), edge)
        column = first
        while size and column <= last:
            crossing, edge, size = pop(crossings, crossed, size)
            while column <= last and np.rint(column * spacing * 1000) / 1000 <= crossing:
                xy[count, 0], xy[count, 1] = np.rint(column * spacing * 1000) / 1000, y
                islands[count], column = boundary.islands[edge], column + 1
                count += edges[edge, 3] > edges[edge, 1]  # Free space is on an edge's left.
    return xy[:count], islands[:count]


@kernel
def _along_edges(boundary: Boundary, box: Floats, spacing: float) -> list[tuple[float, float]]:
    """Two lines of points inside the boundary: one all but on it, and one with room to spare."""
    points = [(0.0, 0.0) for _ in range(0)]  # numba needs the type of an empty list.
    vertices, next_at = boundary.vertices, 0.0
    for edge, end in enumerate(boundary.following):
        x, y, to_x, to_y = vertices[edge, 0], vertices[edge, 1], vertices[end, 0], vertices[end, 1]
        beside = max(min(x, to_x) - box[2], box[0] - max(x, to_x))
        if max(beside, min(y, to_y) - box[3], box[1] - max(y, to_y)) > spacing:
            next_at = 0.0
            continue
        length = norm(to_x - x, to_y - y)
        dx, dy = (to_x - x) / length, (to_y - y) / length
        while next_at < length:
            for inset in (0.05 * spacing, 0.6 * spacing):
                px, py = x + next_at * dx - inset * dy, y + next_at * dy + inset * dx
                if box[0] <= px <= box[2] and box[1] <= py <= box[3]:
                    points.append((px, py))
            next_at += 0.75 * spacing
        next_at = next_at - length if end > edge else 0.0
    return points


@kernel
def _near_segments(points: Floats, segments: Floats, distance: float) -> Flags:
    near = np.zeros(len(points), np.bool_)
    for segment in segments:
        left, right = min(segment[0], segment[2]) - distance, max(segment[0], segment[2]) + distance
        for k in range(len(points)):
            x, y = points[k, 0], points[k, 1]
            if left < x < right:
                px, py = nearest_on_segment(x, y, segment[0], segment[1], segment[2], segment[3])
                near[k] |= norm(px - x, py - y) < distance
    return near
