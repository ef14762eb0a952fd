"""Distances between points, segments and convex outlines, for use inside kernels."""

import math

import numpy as np

from navmesh.compiled import leaf, leaf_inlined
from navmesh.packed import Floats, Packed, rows_between, unsigned


@leaf
def norm(x: float, y: float) -> float:
    """Several times faster than hypot, whose care for overflow a house does not need."""
    return math.sqrt(x * x + y * y)


@leaf
def nearest_on_segment(
    x: float, y: float, ax: float, ay: float, bx: float, by: float
) -> tuple[float, float]:
    dx, dy = bx - ax, by - ay
    along = ((x - ax) * dx + (y - ay) * dy) / max(dx * dx + dy * dy, 1e-30)
    along = min(max(along, 0.0), 1.0)
    return ax + along * dx, ay + along * dy


@leaf
def segments_cross(
    ax: float, ay: float, bx: float, by: float, cx: float, cy: float, dx: float, dy: float
) -> bool:
    """An end that lies on the other's line counts as on its right, so chains have no leaks."""
    ux, uy = bx - ax, by - ay
    if (ux * (cy - ay) > uy * (cx - ax)) == (ux * (dy - ay) > uy * (dx - ax)):
        return False
    vx, vy = dx - cx, dy - cy
    return (vx * (ay - cy) > vy * (ax - cx)) != (vx * (by - cy) > vy * (bx - cx))


@leaf_inlined
def box_offsets(boxes: Floats, index: int, x: float, y: float) -> tuple[float, float]:
    """How far outside a box a point is along each axis. Inside, it is negative."""
    at = unsigned(index)
    return max(boxes[at, 0] - x, x - boxes[at, 2]), max(boxes[at, 1] - y, y - boxes[at, 3])


@leaf_inlined
def box_distance(boxes: Floats, index: int, x: float, y: float) -> float:
    dx, dy = box_offsets(boxes, index, x, y)
    return norm(max(dx, 0.0), max(dy, 0.0))


@leaf_inlined
def nearest_on_outline(outlines: Packed, index: int, x: float, y: float) -> tuple[float, float]:
    """The outline's nearest point to (x, y), which is (x, y) itself if that is inside."""
    points, first, last = outlines.points, outlines.starts[index], outlines.starts[index + 1]
    ax, ay = points[last - 1, 0], points[last - 1, 1]
    best_x, best_y, least = x, y, np.inf
    # Rounding can put a point that is in line with a segment on the inner side of both its edges.
    has_no_inside = last - first < 3
    for row in rows_between(first, last):
        bx, by = points[row, 0], points[row, 1]
        if has_no_inside or (bx - ax) * (y - ay) <= (by - ay) * (x - ax):
            px, py = nearest_on_segment(x, y, ax, ay, bx, by)
            squared = (px - x) ** 2 + (py - y) ** 2
            if squared < least:
                best_x, best_y, least = px, py, squared
        ax, ay = bx, by
    return best_x, best_y


@leaf
def outline_distance(outlines: Packed, index: int, x: float, y: float) -> float:
    px, py = nearest_on_outline(outlines, index, x, y)
    return norm(px - x, py - y)


@leaf
def crosses_outline(
    outlines: Packed, index: int, x: float, y: float, to_x: float, to_y: float
) -> bool:
    points, first, last = outlines.points, outlines.starts[index], outlines.starts[index + 1]
    before = last - 1
    for row in range(first, last):
        ax, ay = points[before, 0], points[before, 1]
        if segments_cross(x, y, to_x, to_y, ax, ay, points[row, 0], points[row, 1]):
            return True
        before = row
    return False


@leaf_inlined
def rectangle_gap(
    outlines: Packed,
    index: int,
    x: float,
    y: float,
    cos: float,
    sin: float,
    half: tuple[float, float],
    enough: float,
) -> float:
    """The widest gap between an outline and a turned rectangle, along any side of either.

    It is negative where they overlap, and never more than their distance. The search stops at a
    gap of `enough`.
    """
    points, first, last = outlines.points, outlines.starts[index], outlines.starts[index + 1]
    least_u = least_v = np.inf
    most_u = most_v = -np.inf
    for row in rows_between(first, last):
        dx, dy = points[row, 0] - x, points[row, 1] - y
        u, v = dx * cos + dy * sin, dy * cos - dx * sin
        least_u, most_u = min(least_u, u), max(most_u, u)
        least_v, most_v = min(least_v, v), max(most_v, v)
    gap = max(max(least_u, -most_u) - half[0], max(least_v, -most_v) - half[1])
    before = last - 1
    for row in range(first, last):
        if gap >= enough:
            break
        nx, ny = points[row, 1] - points[before, 1], points[before, 0] - points[row, 0]
        centre = (x - points[row, 0]) * nx + (y - points[row, 1]) * ny
        if centre > 0:
            extent = half[0] * abs(nx * cos + ny * sin) + half[1] * abs(ny * cos - nx * sin)
            gap = max(gap, (centre - extent) / norm(nx, ny))
        before = row
    return gap
