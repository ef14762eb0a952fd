"""The widest disk that can travel between two points, and the gap that limits it.

A disk is stopped exactly when gaps narrower than itself join obstacles into a loop with one point
inside and one outside. Such a loop crosses the line between the points an odd number of times. So
gaps are closed from the narrowest up, in a union-find that tracks that parity.
"""

from typing import NamedTuple

import numpy as np

from navmesh.compiled import kernel
from navmesh.gaps import gaps_between
from navmesh.obstacles import Obstacles, clearances
from navmesh.packed import Flags, Floats, Ints, Packed
from navmesh.planar import segments_cross

_GOALS_AT_ONCE = 62  # One bit of parity each.


class Bottleneck(NamedTuple):
    """`sources` are the two obstacles at the gap; none if the disk only has to fit at an end."""

    radius_m: float
    point: tuple[float, float]
    sources: tuple[int, ...]


def find_bottlenecks(
    obstacles: Obstacles, start: Floats, goals: Floats, lasting: Flags, which: Ints
) -> list[Bottleneck]:
    """One bottleneck for each goal. Of equal gaps, one between `lasting` outlines is not blamed.

    Only the outlines in `which` are joined. Within an island, those that border it are enough.
    """
    goals = np.ascontiguousarray(goals)
    room = clearances(obstacles, np.vstack([start, goals]), np.inf)
    fits = np.minimum(room[0], room[1:])
    found = [
        Bottleneck(float(r), (x, y), ()) for r, (x, y) in zip(fits, goals.tolist(), strict=True)
    ]
    pending, widest_gap = np.arange(len(goals)), 1.1
    while len(pending):
        gaps, pairs = gaps_between(obstacles.outlines, which, widest_gap)
        order = np.lexsort((~(lasting[pairs[:, 0]] & lasting[pairs[:, 1]]), gaps[:, 0].round(6)))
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


@kernel
def _closing_gaps(
    outlines: Packed, gaps: Floats, pairs: Ints, start: Floats, goals: Floats
) -> Ints:
    """For each goal, the first gap whose closing cuts it off from the start, or -1."""
    points, starts = outlines.points, outlines.starts
    parent, parity = np.arange(len(starts)), np.zeros(len(starts), np.int64)
    closers, pending = np.full(len(goals), -1), len(goals)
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
                closers[goal], pending = gap, pending - 1
        if not pending:
            break
    return closers
