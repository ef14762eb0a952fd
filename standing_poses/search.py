"""Tests the spots round a target, best first, for a stance and its alternatives."""

import math

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.heap import pop, push
from navmesh.obstacles import Obstacles
from navmesh.packed import Floats, Ints
from navmesh.planar import norm
from standing_poses.fitting import NO_LINE, Body, fit_yaw, gap_round, roomier_yaw
from standing_poses.ranking import (
    NOT_FACING,
    THROUGH_LOOSE,
    Request,
    rank_spots,
    spot_xy,
    spots_abreast,
)
from standing_poses.reaching import BLOCKED, CLEAR, OVER_LOOSE, Goal, columns_in_reach, find_line
from standing_poses.spots import Spots

MOST_STANCES = 4
MOST_CLEARANCE_M = 0.5
# Alternatives come from at least this far round the target.
_APART_COS = math.cos(math.radians(30))
# A spot in use is not turned, so it only serves what lies this far to the side.
_ASIDE_COS = math.cos(math.radians(60))
# Steps of yaw to either side: 15 degrees on a spot's first try, and 90 on its second.
_FIRST_STEPS, _SECOND_STEPS = 2, 12
_LEAST_LINES = 8
# Alternatives are worth less work than the first stance.
_ALTERNATIVE_SPOTS, _ALTERNATIVE_LINES = 40, 6


@kernel
def find_stances(
    spots: Spots,
    obstacles: Obstacles,
    request: Request,
    body: Body,
    first: Goal,
    last: Goal,
    both: bool,
) -> tuple[Floats, int]:
    """Up to four stances, best first, and how far the failed spots got.

    A row is x, y, yaw, the gap round the footprint, then point and shoulder height for `last`, and
    the same for `first` if `both` are to be served.
    """
    start, end = spots_abreast(spots, last)
    slots = end - start + len(request.known)
    keys, queued = np.empty(2 * slots), np.empty(slots, np.int64)
    size, stage = rank_spots(spots, request, body, last, keys, queued)
    lines = max(_LEAST_LINES, request.line_budget // max(size, 1))
    # A spot that only works badly goes back into the queue once, with its true rank.
    requeued = np.zeros(slots, np.bool_)
    columns, line = np.empty(max(len(first.points), len(last.points)), np.int64), np.empty((3, 3))
    stances, found, patience = np.zeros((MOST_STANCES, 12)), 0, _ALTERNATIVE_SPOTS
    while size and found < MOST_STANCES and patience:
        key, spot, size = pop(keys, queued, size)
        (x, y), slot = spot_xy(spots, request, spot), spot - start if spot >= 0 else spot
        if not _is_new_direction(request, stances[:found], x, y):
            continue
        count, to_x, to_y = columns_in_reach(last, x, y, columns)
        facing, steps = math.atan2(to_y - y, to_x - x), _FIRST_STEPS
        if not count or (spot < 0 and math.cos(request.known[spot, 2] - facing) < _ASIDE_COS):
            continue
        if spot < 0:
            facing, steps = request.known[spot, 2], 0
        elif requeued[slot]:
            steps = _SECOND_STEPS
        patience -= found > 0
        yaw, got_to = fit_yaw(obstacles, request.swing, body, x, y, facing, steps)
        stage, penalty, stance = max(stage, got_to), NOT_FACING, stances[found]
        if got_to == NO_LINE:
            status = _reach(last, x, y, body, columns[:count], lines, line, stance[4:8])
            if both and status != BLOCKED:
                held = columns[: columns_in_reach(first, x, y, columns)[0]]
                status = max(status, _reach(first, x, y, body, held, lines, line, stance[8:]))
            if status == CLEAR or (status == OVER_LOOSE and requeued[slot]):
                if spot >= 0:
                    yaw = roomier_yaw(obstacles, request.swing, body, x, y, yaw, facing)
                stance[0], stance[1], stance[2] = x, y, yaw
                stance[3] = gap_round(obstacles, request.swing, body, x, y, yaw, MOST_CLEARANCE_M)
                found, lines = found + 1, _ALTERNATIVE_LINES
            if status != OVER_LOOSE:
                continue
            penalty = THROUGH_LOOSE
        if not requeued[slot]:
            requeued[slot] = True
            size = push(keys, queued, size, key + penalty, spot)
    return stances[:found], stage


@leaf
def _reach(
    goal: Goal, x: float, y: float, body: Body, columns: Ints, tries: int, line: Floats, out: Floats
) -> int:
    """Writes the best line's point and shoulder height into `out`, and returns its status."""
    if not len(columns):
        return BLOCKED
    status, column, level, out[3] = find_line(goal, x, y, body.shoulders, columns, tries, line)
    for axis in range(3):
        out[axis] = goal.points[column, level, axis]
    return status


@leaf
def _is_new_direction(request: Request, stances: Floats, x: float, y: float) -> bool:
    dx, dy = x - request.centre[0], y - request.centre[1]
    for k in range(len(stances)):
        ox, oy = stances[k, 0] - request.centre[0], stances[k, 1] - request.centre[1]
        if dx * ox + dy * oy >= _APART_COS * norm(dx, dy) * norm(ox, oy):
            return False
    return True
