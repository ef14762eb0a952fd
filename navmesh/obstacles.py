"""Everything that the robot's base can hit, as outlines, and distances to it."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from navmesh.compiled import kernel, leaf
from navmesh.covering import uncovered
from navmesh.grid import Grid, build_grid, row_of, row_span
from navmesh.packed import Flags, Floats, Ints, Packed, from_starts, join, rows_between
from navmesh.planar import box_distance, box_offsets, nearest_on_outline, norm, rectangle_gap
from navmesh.tolerances import SIMPLIFY_M

FLOOR_EDGE, OPEN_PART = -1, -2
# More room than this round the footprint makes a move no safer.
AMPLE_GAP_M = 0.05


class Obstacles(NamedTuple):
    """`sources[i]` is the caller's number for outline `i`, FLOOR_EDGE or OPEN_PART.

    A `tall` outline reaches the robot's full height, as walls do.
    """

    outlines: Packed
    sources: Ints
    tall: Flags
    grid: Grid


def gather_obstacles(
    floor: BaseGeometry, outlines: Packed, sources: Ints, tall: Flags
) -> Obstacles:
    """The outlines that matter, with the floor's edge as one more row of thin obstacles."""
    rings = shapely.get_rings(shapely.get_parts(shapely.simplify(floor, SIMPLIFY_M / 100)))
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    ends = np.stack([corners[:-1], corners[1:]], axis=1)[ring[:-1] == ring[1:]]
    everything = join(outlines, from_starts(ends.reshape(-1, 2), np.arange(len(ends) + 1) * 2))
    sources = np.concatenate([sources, np.full(len(ends), FLOOR_EDGE)])
    tall = np.concatenate([tall, np.zeros(len(ends), bool)])
    kept = uncovered(everything, np.column_stack([np.zeros(len(tall)), tall]))
    everything = everything.take(kept)
    return Obstacles(everything, sources[kept], tall[kept], build_grid(everything.boxes, 0.5))


def with_outlines(obstacles: Obstacles, parts: Packed) -> Obstacles:
    """With some open parts added. They count as tall, so that no point is snapped across one."""
    outlines = join(obstacles.outlines, parts)
    sources = np.append(obstacles.sources, np.full(parts.size, OPEN_PART))
    tall = np.append(obstacles.tall, np.ones(parts.size, bool))
    return Obstacles(outlines, sources, tall, build_grid(outlines.boxes, obstacles.grid.cell_m))


def roomiest_yaw(
    obstacles: Obstacles, half: tuple[float, float], xy: Floats, wanted: float
) -> float:
    """The yaw nearest to `wanted` at which the footprint has the most room that matters."""
    yaws = wanted + np.radians([0, *(sign * 5 * k for k in range(1, 19) for sign in (1, -1))])
    poses = np.column_stack([np.tile(xy, (len(yaws), 1)), yaws])
    return float(yaws[footprint_gaps(obstacles, poses, half, AMPLE_GAP_M).argmax()])


@leaf
def nearest_obstacle(
    obstacles: Obstacles, x: float, y: float, limit: float
) -> tuple[float, float, float]:
    """(distance, x, y) of the nearest obstacle point; the distance is `limit` if none is nearer."""
    grid, outlines = obstacles.grid, obstacles.outlines
    least, best_x, best_y, best = limit, x, y, -1
    reach = min(limit, 2 * grid.cell_m)
    while True:
        for row in range(row_of(grid, y - reach), row_of(grid, y + reach) + 1):
            first, last = row_span(grid, row, x - reach, x + reach)
            for slot in rows_between(first, last):
                index = grid.items[slot]
                if index != best and box_distance(outlines.boxes, index, x, y) < least:
                    px, py = nearest_on_outline(outlines, index, x, y)
                    if norm(px - x, py - y) < least:
                        least, best_x, best_y, best = norm(px - x, py - y), px, py, index
        if least <= reach or reach > 1e9:
            return least, best_x, best_y
        reach = min(least, 2 * reach)


@leaf
def footprint_gap(
    obstacles: Obstacles, x: float, y: float, yaw: float, half: tuple[float, float], limit: float
) -> tuple[float, int]:
    """The least gap round a footprint, up to `limit`, and the outline that makes it (or -1).

    The search stops at the first overlap.
    """
    grid, outlines = obstacles.grid, obstacles.outlines
    boxes, cos, sin = outlines.boxes, math.cos(yaw), math.sin(yaw)
    wide = half[0] * abs(cos) + half[1] * abs(sin)
    deep = half[0] * abs(sin) + half[1] * abs(cos)
    least, nearest = limit, -1
    for row in range(row_of(grid, y - deep - limit), row_of(grid, y + deep + limit) + 1):
        first, last = row_span(grid, row, x - wide - limit, x + wide + limit)
        for slot in rows_between(first, last):
            index = grid.items[slot]
            dx, dy = box_offsets(boxes, index, x, y)
            if (dx - wide >= least) | (dy - deep >= least):
                continue
            gap = rectangle_gap(outlines, index, x, y, cos, sin, half, least)
            if gap < least:
                least, nearest = gap, index
                if gap <= 0:
                    return least, nearest
    return least, nearest


@kernel
def clearances(obstacles: Obstacles, points: Floats, limit: float) -> Floats:
    found = np.empty(len(points))
    for k in range(len(points)):
        found[k] = nearest_obstacle(obstacles, points[k, 0], points[k, 1], limit)[0]
    return found


@kernel
def footprint_gaps(
    obstacles: Obstacles, poses: Floats, half: tuple[float, float], limit: float
) -> Floats:
    """The gap round the footprint at each row of (x, y, yaw), up to `limit`."""
    gaps = np.empty(len(poses))
    for k in range(len(poses)):
        gaps[k] = footprint_gap(obstacles, poses[k, 0], poses[k, 1], poses[k, 2], half, limit)[0]
    return gaps
