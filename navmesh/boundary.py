"""The navmesh's edge: which island a point is on, and whether a straight move stays on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from navmesh.compiled import kernel, leaf
from navmesh.grid import Grid, build_grid, column_of, row_of, row_span
from navmesh.packed import Floats, Ints, starts_of
from navmesh.planar import segments_cross
from navmesh.tolerances import GRAZE_M

OFF_MESH = -1


class Boundary(NamedTuple):
    """Edge `i` runs from `vertices[i]` to `vertices[following[i]]`, with free space on its left.

    `edges[i]` is that edge moved a graze into the obstacle. A path that touches a corner or runs
    along a side then crosses nothing, and no test has to treat those cases apart.
    """

    vertices: Floats
    following: Ints
    islands: Ints
    edges: Floats
    grid: Grid


def trace_boundary(islands: Sequence[shapely.Polygon]) -> Boundary:
    rings, ring_islands = shapely.get_rings(np.array(islands, object), return_index=True)
    closed, ring = shapely.get_coordinates(rings, return_index=True)
    starts = starts_of(np.bincount(ring) - 1)
    vertices = np.delete(closed, starts[1:] + np.arange(len(rings)), axis=0)
    following = np.arange(1, len(vertices) + 1)
    following[starts[1:] - 1] = starts[:-1]
    before, after = sides_at(vertices, following)
    outward = (before + after)[:, ::-1] * [1, -1]
    mitre = np.maximum(1 + (before * after).sum(axis=1), 1e-3)
    moved = vertices + outward * (GRAZE_M / mitre)[:, None]
    edges = np.hstack([moved, moved[following]])
    boxes = np.hstack([np.minimum(moved, moved[following]), np.maximum(moved, moved[following])])
    on_island = np.repeat(ring_islands, np.diff(starts)).astype(np.int64)
    return Boundary(vertices, following, on_island, edges, build_grid(boxes, 0.5))


def sides_at(vertices: Floats, following: Ints) -> tuple[Floats, Floats]:
    """The unit directions of the edge into each vertex and of the edge out of it."""
    after = vertices[following] - vertices
    after /= np.hypot(*after.T)[:, None]
    before = np.empty_like(after)
    before[following] = after
    return before, after


@leaf
def island_at(boundary: Boundary, x: float, y: float) -> int:
    """The first edge to the right of a point says which side of the boundary it is on."""
    grid, edges = boundary.grid, boundary.edges
    base = row_of(grid, y) * grid.columns
    nearest, found = np.inf, OFF_MESH
    for column in range(column_of(grid, x), grid.columns):
        if nearest < grid.x + column * grid.cell_m:
            break
        for slot in range(grid.starts[base + column], grid.starts[base + column + 1]):
            edge = grid.items[slot]
            ax, ay, bx, by = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
            if (ay > y) != (by > y):
                crossing = ax + (y - ay) / (by - ay) * (bx - ax)
                if x <= crossing < nearest:
                    nearest, found = crossing, boundary.islands[edge] if by > ay else OFF_MESH
    return found


@leaf
def is_clear(boundary: Boundary, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether the segment from a point on the navmesh stays on it."""
    grid, edges = boundary.grid, boundary.edges
    row, last_row = row_of(grid, y), row_of(grid, to_y)
    step = 1 if last_row > row else -1
    enter = x
    while True:
        leave = to_x
        if row != last_row:
            border = grid.y + (row + (step > 0)) * grid.cell_m
            leave = x + (border - y) / (to_y - y) * (to_x - x)
        first, last = row_span(grid, row, min(enter, leave) - GRAZE_M, max(enter, leave) + GRAZE_M)
        for slot in range(first, last):
            k = grid.items[slot]
            if segments_cross(x, y, to_x, to_y, edges[k, 0], edges[k, 1], edges[k, 2], edges[k, 3]):
                return False
        if row == last_row:
            return True
        row, enter = row + step, leave


@kernel
def islands_at(boundary: Boundary, points: Floats) -> Ints:
    found = np.empty(len(points), np.int64)
    for k in range(len(points)):
        found[k] = island_at(boundary, points[k, 0], points[k, 1])
    return found
