"""What convex solids look like from above, between two heights."""

import numpy as np

from navmesh.compiled import kernel, leaf, leaf_inlined
from navmesh.packed import Floats, Ints, Packed, from_starts, rows_between, unsigned
from navmesh.planar import norm
from navmesh.tolerances import GRAZE_M, OUTLINE_M

# Two vertices this close in the plane are one above the other.
_PLUMB_M = 1e-7


def slice_solids(solids: Packed, low: float, high: float) -> tuple[Packed, Ints]:
    """The outlines of the solids that enter the band, and which solid each came from."""
    boxes = solids.boxes
    inside = np.flatnonzero((boxes[:, 5] > low + GRAZE_M) & (boxes[:, 2] < high - GRAZE_M))
    return slice_each(solids, inside, np.full(len(inside), low), np.full(len(inside), high)), inside


def slice_each(solids: Packed, which: Ints, lows: Floats, highs: Floats) -> Packed:
    """One outline for each of `which`, each in a band of its own that it must enter."""
    return from_starts(*_outlines(solids.points, solids.starts, which, lows * 1.0, highs * 1.0))


@leaf_inlined
def _farthest(points: Floats, first: int, last: int, dx: float, dy: float, dz: float) -> int:
    best, most = unsigned(first), -np.inf
    for row in rows_between(first, last):
        along = points[row, 0] * dx + points[row, 1] * dy + points[row, 2] * dz
        if along > most:
            best, most = row, along
    return best


@leaf
def _extreme(
    points: Floats, first: int, last: int, dx: float, dy: float, low: float, high: float
) -> tuple[float, float]:
    """The point of the hull, within the band, that is farthest along (dx, dy)."""
    outer = _farthest(points, first, last, dx, dy, 0.0)
    if low <= points[outer, 2] <= high:
        return points[outer, 0], points[outer, 1]
    # Most solids are upright, with an edge from that vertex straight into the band or through it.
    x, y, z = points[outer, 0], points[outer, 1], points[outer, 2]
    for row in rows_between(first, last):
        is_plumb = abs(points[row, 0] - x) + abs(points[row, 1] - y) < _PLUMB_M
        if is_plumb and (points[row, 2] <= high if z > high else points[row, 2] >= low):
            return x, y
    # It is where a hull edge leaves the band. Tilt the direction until that edge is the farthest.
    level, side = (high, 1.0) if points[outer, 2] > high else (low, -1.0)
    inner = _farthest(points, first, last, 0.0, 0.0, -side)
    for _ in range(last - first):
        run = (points[outer, 0] - points[inner, 0]) * dx + (
            points[outer, 1] - points[inner, 1]
        ) * dy
        dz = -run / (points[outer, 2] - points[inner, 2])
        best = _farthest(points, first, last, dx, dy, dz)
        gain = (points[best, 0] - points[inner, 0]) * dx + (points[best, 1] - points[inner, 1]) * dy
        if gain + (points[best, 2] - points[inner, 2]) * dz < 1e-10:
            break
        if (points[best, 2] - level) * side > 0:
            outer = best
        else:
            inner = best
    share = (level - points[inner, 2]) / (points[outer, 2] - points[inner, 2])
    return (
        points[inner, 0] + share * (points[outer, 0] - points[inner, 0]),
        points[inner, 1] + share * (points[outer, 1] - points[inner, 1]),
    )


@kernel
def _outlines(
    points: Floats, starts: Ints, which: Ints, lows: Floats, highs: Floats
) -> tuple[Floats, Ints]:
    """Quickhull on extreme points alone, so no solid's faces are ever needed."""
    room = 8
    for solid in which:
        room += 6 * (starts[solid + 1] - starts[solid])
    corners, pending = np.empty((room, 2)), np.empty((256, 2))
    new_starts = np.zeros(len(which) + 1, np.int64)
    count = 0
    for k, solid in enumerate(which):
        first, last, low, high = starts[solid], starts[solid + 1], lows[k], highs[k]
        # Oblique directions, so that the sides of an upright box do not tie.
        x, y = _extreme(points, first, last, -0.8, -0.6, low, high)
        far_x, far_y = _extreme(points, first, last, 0.8, 0.6, low, high)
        if norm(far_x - x, far_y - y) < OUTLINE_M:
            x, y = _extreme(points, first, last, 0.6, -0.8, low, high)
            far_x, far_y = _extreme(points, first, last, -0.6, 0.8, low, high)
        pending[0, 0], pending[0, 1], pending[1, 0], pending[1, 1] = x, y, far_x, far_y
        depth = 2
        if norm(far_x - x, far_y - y) < OUTLINE_M:
            corners[count, 0], corners[count, 1] = x, y
            count, depth = count + 1, 0
        while depth:
            to_x, to_y = pending[depth - 1, 0], pending[depth - 1, 1]
            length = norm(to_x - x, to_y - y)
            nx, ny = (to_y - y) / length, (x - to_x) / length
            out_x, out_y = _extreme(points, first, last, nx, ny, low, high)
            if (out_x - x) * nx + (out_y - y) * ny > OUTLINE_M:
                pending[depth, 0], pending[depth, 1] = out_x, out_y
                depth += 1
            else:
                corners[count, 0], corners[count, 1] = x, y
                x, y, count, depth = to_x, to_y, count + 1, depth - 1
        new_starts[k + 1] = count
    return corners[:count], new_starts
