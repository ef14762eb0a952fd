"""The widest disk that can travel between two points, and the gap that limits it.

A disk is stopped exactly when gaps narrower than itself join obstacles into a loop with one point
inside and one outside. Such a loop crosses the line between the points an odd number of times. So
gaps are closed from the narrowest up, in a union-find that tracks that parity.
"""

from typing import NamedTuple

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.grid import overlapping
from navmesh.obstacles import Obstacles, clearances
from navmesh.packed import Flags, Floats, Ints, Packed
from navmesh.planar import nearest_on_outline, norm, segments_cross

_GOALS_AT_ONCE = 62  # One bit of parity each.


class Bottleneck(NamedTuple):
    """`sources` are the two obstacles at the gap; none if the disk only has to fit at an end."""

    radius_m: float
    point: tuple[float, float]
    sources: tuple[int, ...]


def find_bottlenecks(
    obstacles: Obstacles, start: Floats, goals: Floats, lasting: Flags
) -> list[Bottleneck]:
    """One bottleneck for each goal. Of equal gaps, one between `lasting` outlines is not blamed."""
    room = clearances(obstacles, np.vstack([start, goals]), np.inf)
    fits = np.minimum(room[0], room[1:])
    found = [Bottleneck(float(r), (x, y), ()) for r, (x, y) in zip(fits, goals.tolist(), strict=True)]
    pending, widest_gap = np.arange(len(goals)), 1.1
    while len(pending):
        gaps, pairs = _gaps(obstacles, widest_gap)
        order = np.lexsort((~lasting[pairs].all(axis=1), gaps[:, 0].round(6)))
        gaps, pairs = gaps[order], pairs[order]
        closers = np.concatenate(
            [
                _closing_gaps(obstacles.outlines, gaps, pairs, start, goals[some])
                for some in np.array_split(pending, -(-len(pending) // _GOALS_AT_ONCE))
            ]
        )
        for goal, closer in zip(pending, closers, strict=True):
            if closer >= 0 and gaps[closer, 0] / 2 < fits[goal]:
                width, ax, ay, bx, by = gaps[closer].tolist()
                sources = tuple(obstacles.sources[pairs[closer]].tolist())
                found[goal] = Bottleneck(width / 2, ((ax + bx) / 2, (ay + by) / 2), sources)
        pending = pending[(closers < 0) & (2 * fits[pending] > widest_gap)]
        widest_gap = min(2 * widest_gap, 2 * fits[pending].max(initial=0))
    return found


@leaf
def _shortest_link(outlines: Packed, one: int, other: int) -> tuple[float, float, float, float, float]:
    """The length and the ends of the shortest segment from one outline to the other."""
    points, starts = outlines.points, outlines.starts
    best = (np.inf, 0.0, 0.0, 0.0, 0.0)
    for source, target in ((one, other), (other, one)):
        for row in range(starts[source], starts[source + 1]):
            x, y = points[row, 0], points[row, 1]
            px, py = nearest_on_outline(outlines, target, x, y)
            length = norm(px - x, py - y)
            if length < best[0]:
                best = (length, x, y, px, py) if source == one else (length, px, py, x, y)
            if length == 0:
                return best
    boxes = outlines.boxes
    for axis in range(2):
        if boxes[one, axis] > boxes[other, axis + 2] or boxes[other, axis] > boxes[one, axis + 2]:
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
def _gaps(obstacles: Obstacles, widest: float) -> tuple[Floats, Ints]:
    boxes = obstacles.outlines.boxes
    near = np.empty(len(boxes), np.int64)
    found = [((0.0, 0.0, 0.0, 0.0, 0.0), 0, 0) for _ in range(0)]
    for one in range(len(boxes)):
        left, bottom = boxes[one, 0] - widest, boxes[one, 1] - widest
        right, top = boxes[one, 2] + widest, boxes[one, 3] + widest
        for k in range(overlapping(obstacles.grid, boxes, left, bottom, right, top, near)):
            if near[k] < one:
                link = _shortest_link(obstacles.outlines, one, near[k])
                if link[0] <= widest:
                    found.append((link, one, near[k]))
    gaps, pairs = np.empty((len(found), 5)), np.empty((len(found), 2), np.int64)
    for k in range(len(found)):
        link, pairs[k, 0], pairs[k, 1] = found[k]
        gaps[k, 0], gaps[k, 1], gaps[k, 2], gaps[k, 3], gaps[k, 4] = link
    return gaps, pairs


@kernel
def _closing_gaps(outlines: Packed, gaps: Floats, pairs: Ints, start: Floats, goals: Floats) -> Ints:
    """For each goal, the first gap whose closing cuts it off from the start, or -1."""
    points, starts = outlines.points, outlines.starts
    parent, parity = np.arange(len(starts)), np.zeros(len(starts), np.int64)
    closers = np.full(len(goals), -1)
    for gap in range(len(gaps)):
        one, other = pairs[gap, 0], pairs[gap, 1]
        # The link runs from the first corner of one outline, over the gap, to that of the other.
        xs = (points[starts[one], 0], gaps[gap, 1], gaps[gap, 3], points[starts[other], 0])
        ys = (points[starts[one], 1], gaps[gap, 2], gaps[gap, 4], points[starts[other], 1])
        odd = 0
        for goal in range(len(goals)):
            x, y = goals[goal, 0], goals[goal, 1]
            for k in range(3 if closers[goal] < 0 else 0):
                if segments_cross(start[0], start[1], x, y, xs[k], ys[k], xs[k + 1], ys[k + 1]):
                    odd ^= 1 << goal
        while parent[one] != one:
            odd, one = odd ^ parity[one], parent[one]
        while parent[other] != other:
            odd, other = odd ^ parity[other], parent[other]
        if one != other:
            parent[max(one, other)], parity[max(one, other)] = min(one, other), odd
            continue
        for goal in range(len(goals)):
            if closers[goal] < 0 and odd >> goal & 1:
                closers[goal] = gap
    return closers
