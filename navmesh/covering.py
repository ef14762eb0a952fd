"""Drops shapes that lie inside others. Most colliders do, seen from above."""

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.grid import Grid, build_grid, column_of, row_of
from navmesh.packed import Flags, Floats, Ints, Packed
from navmesh.planar import outline_distance
from navmesh.tolerances import GRAZE_M


def areas(outlines: Packed) -> Floats:
    return _areas(outlines.points, outlines.starts)


def uncovered(outlines: Packed, spans: Floats) -> Ints:
    """The outlines that no other one contains, largest first, whatever order they came in.

    `spans[i]` is an interval, such as heights, that the containing shape must contain too.
    """
    keys = (
        *np.round(outlines.boxes, 6).T,
        spans[:, 0] - spans[:, 1],
        -np.round(areas(outlines), 9),
    )
    order = np.lexsort(keys)
    ordered = outlines.take(order)
    return order[~_covered(ordered, build_grid(ordered.boxes, 0.5), spans[order] * 1.0)]


@kernel
def _areas(points: Floats, starts: Ints) -> Floats:
    area = np.zeros(len(starts) - 1)
    for shape in range(len(area)):
        x, y = points[starts[shape], 0], points[starts[shape], 1]
        for row in range(starts[shape] + 2, starts[shape + 1]):
            area[shape] += 0.5 * (points[row - 1, 0] - x) * (points[row, 1] - y)
            area[shape] -= 0.5 * (points[row - 1, 1] - y) * (points[row, 0] - x)
    return area


@leaf
def _contains(outlines: Packed, outer: int, inner: int) -> bool:
    boxes, points = outlines.boxes, outlines.points
    for axis in range(2):
        if boxes[inner, axis] < boxes[outer, axis] - GRAZE_M:
            return False
        if boxes[inner, axis + 2] > boxes[outer, axis + 2] + GRAZE_M:
            return False
    for row in range(outlines.starts[inner], outlines.starts[inner + 1]):
        if outline_distance(outlines, outer, points[row, 0], points[row, 1]) > GRAZE_M:
            return False
    return True


@kernel
def _covered(outlines: Packed, grid: Grid, spans: Floats) -> Flags:
    boxes = outlines.boxes
    covered = np.zeros(len(boxes), np.bool_)
    for inner in range(len(boxes)):
        x, y = (boxes[inner, 0] + boxes[inner, 2]) / 2, (boxes[inner, 1] + boxes[inner, 3]) / 2
        cell = row_of(grid, y) * grid.columns + column_of(grid, x)
        for slot in range(grid.starts[cell], grid.starts[cell + 1]):
            outer = grid.items[slot]
            if outer >= inner:
                break
            if covered[outer] or spans[inner, 0] < spans[outer, 0]:
                continue
            if spans[inner, 1] <= spans[outer, 1] and _contains(outlines, outer, inner):
                covered[inner] = True
                break
    return covered
