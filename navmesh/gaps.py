"""The shortest links between outlines that are near each other."""

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.grid import Grid, build_grid, overlapping
from navmesh.packed import Floats, Ints, Packed
from navmesh.planar import box_distance, nearest_on_outline, norm, segments_cross


def gaps_between(outlines: Packed, which: Ints, widest: float) -> tuple[Floats, Ints]:
    """Rows of (length, x0, y0, x1, y1), and the two of `which` that each joins."""
    chosen = outlines.take(which)
    gaps, pairs = _gaps(chosen, build_grid(chosen.boxes, max(widest, 1.0)), float(widest))
    return gaps, which[pairs]


@leaf
def _shortest_link(
    outlines: Packed, one: int, other: int, widest: float
) -> tuple[float, float, float, float, float]:
    """The length and the ends of the shortest segment from one outline to the other, if short."""
    points, starts = outlines.points, outlines.starts
    best, boxes = (widest + 1e-9, 0.0, 0.0, 0.0, 0.0), outlines.boxes
    dx = max(boxes[one, 0] - boxes[other, 2], boxes[other, 0] - boxes[one, 2], 0.0)
    dy = max(boxes[one, 1] - boxes[other, 3], boxes[other, 1] - boxes[one, 3], 0.0)
    if norm(dx, dy) > best[0]:
        return best
    for source, target in ((one, other), (other, one)):
        for row in range(starts[source], starts[source + 1]):
            x, y = points[row, 0], points[row, 1]
            if box_distance(outlines.boxes, target, x, y) >= best[0]:
                continue
            px, py = nearest_on_outline(outlines, target, x, y)
            length = norm(px - x, py - y)
            if length < best[0]:
                best = (length, x, y, px, py) if source == one else (length, px, py, x, y)
            if length == 0:
                return best
    if dx > 0 or dy > 0:
        return best
    # Two outlines can cross with no corner of one inside the other.
    ax, ay = points[starts[one + 1] - 1, 0], points[starts[one + 1] - 1, 1]
    for row in range(starts[one], starts[one + 1]):
        bx, by = points[row, 0], points[row, 1]
        cx, cy = points[starts[other + 1] - 1, 0], points[starts[other + 1] - 1, 1]
        for corner in range(starts[other], starts[other + 1]):
            dx, dy = points[corner, 0], points[corner, 1]
            if segments_cross(ax, ay, bx, by, cx, cy, dx, dy):
                across = (bx - ax) * (dy - cy) - (by - ay) * (dx - cx)
                share = ((cx - ax) * (dy - cy) - (cy - ay) * (dx - cx)) / across
                if 0 <= share <= 1:
                    x, y = ax + share * (bx - ax), ay + share * (by - ay)
                    return 0.0, x, y, x, y
            cx, cy = dx, dy
        ax, ay = bx, by
    return best


@kernel
def _gaps(outlines: Packed, grid: Grid, widest: float) -> tuple[Floats, Ints]:
    boxes = outlines.boxes
    near = np.empty(len(boxes), np.int64)
    found = [((0.0, 0.0, 0.0, 0.0, 0.0), 0, 0) for _ in range(0)]
    for one in range(len(boxes)):
        left, bottom = boxes[one, 0] - widest, boxes[one, 1] - widest
        right, top = boxes[one, 2] + widest, boxes[one, 3] + widest
        for k in range(overlapping(grid, boxes, left, bottom, right, top, near)):
            if near[k] < one:
                link = _shortest_link(outlines, one, near[k], widest)
                if link[0] <= widest:
                    found.append((link, one, near[k]))
    gaps, pairs = np.empty((len(found), 5)), np.empty((len(found), 2), np.int64)
    for k in range(len(found)):
        link, pairs[k, 0], pairs[k, 1] = found[k]
        gaps[k, 0], gaps[k, 1], gaps[k, 2], gaps[k, 3], gaps[k, 4] = link
    return gaps, pairs
