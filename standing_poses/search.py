"""Tests the spots round a target, best first, for a stance and its alternatives."""

import math

import numpy as np

from navmesh.boundary import OFF_MESH
from navmesh.compiled import kernel, leaf
from navmesh.heap import pop, push
from navmesh.packed import Floats, Ints
from navmesh.planar import norm
from navmesh.se2_search import SE2
from navmesh.slides import Terrain, slide_between, slide_to_area
from standing_poses.fitting import NO_LINE, NO_WAY, Body, fit_yaw, gap_round, roomier_yaw
from standing_poses.ranking import (
    NOT_FACING,
    Request,
    rank_spots,
    spot_xy,
    spots_abreast,
)
from standing_poses.reaching import Goal, columns_in_reach, find_line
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
# A spot this near to one that the base cannot get to is not tried.
_DEAD_END_M, _MOST_DEAD_ENDS = 0.04, 100


@kernel
def find_stances(
    spots: Spots,
    terrain: Terrain,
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
    # A spot where the base cannot face its target is queued once more, with its true rank.
    requeued = np.zeros(slots, np.bool_)
    columns, line = np.empty(max(len(first.points), len(last.points)), np.int64), np.empty((3, 3))
    stances, found, patience = np.zeros((MOST_STANCES, 12)), 0, _ALTERNATIVE_SPOTS
    obstacles, way = terrain.obstacles, np.empty((5, 3))
    dead_ends, dead = np.empty((_MOST_DEAD_ENDS, 2)), 0
    while size and found < MOST_STANCES and patience and dead < _MOST_DEAD_ENDS:
        key, spot, size = pop(keys, queued, size)
        (x, y), slot = spot_xy(spots, request, spot), spot - start if spot >= 0 else spot
        if not _is_new_direction(request, stances[:found], x, y) or _is_beside(
            dead_ends[:dead], x, y
        ):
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
        # Lines are the cheaper test. Until some spot fits, though, they must not take the blame.
        stance, fit_first = stances[found], stage < NO_LINE
        if not (
            fit_first
            or _serves(first, last, both, (x, y), body, columns, count, lines, line, stance)
        ):
            continue
        yaw, got_to = fit_yaw(obstacles, request.swing, body, x, y, facing, steps)
        stage = max(stage, got_to)
        if got_to != NO_LINE:
            if not requeued[slot]:
                requeued[slot] = True
                size = push(keys, queued, size, key + NOT_FACING, spot)
            continue
        if fit_first and not _serves(
            first, last, both, (x, y), body, columns, count, lines, line, stance
        ):
            continue
        if spot >= 0:
            yaw = roomier_yaw(obstacles, request.swing, body, x, y, yaw, facing)
        if request.needs_way and not _has_way(terrain, request.previous, (x, y, yaw), way):
            stage, dead_ends[dead, 0], dead_ends[dead, 1] = NO_WAY, x, y
            dead += 1
            continue
        stance[0], stance[1], stance[2] = x, y, yaw
        stance[3] = gap_round(obstacles, request.swing, body, x, y, yaw, MOST_CLEARANCE_M)
        found, lines = found + 1, _ALTERNATIVE_LINES
    return stances[:found], stage


@leaf
def _has_way(terrain: Terrain, previous: Floats, pose: SE2, way: Floats) -> bool:
    if len(previous):
        start = (previous[0, 0], previous[0, 1], previous[0, 2])
        return slide_between(terrain, start, pose, way) > 0
    area = slide_to_area(terrain, pose)[2]
    return area != OFF_MESH and terrain.reached[area]


@leaf
def _is_beside(points: Floats, x: float, y: float) -> bool:
    beside = False
    for k in range(len(points)):
        beside |= norm(points[k, 0] - x, points[k, 1] - y) < _DEAD_END_M
    return beside


@leaf
def _serves(
    first: Goal,
    last: Goal,
    both: bool,
    xy: tuple[float, float],
    body: Body,
    columns: Ints,
    count: int,
    tries: int,
    line: Floats,
    stance: Floats,
) -> bool:
    """`columns` starts with the `count` of `last` that are in reach. Fills in `stance`'s lines."""
    x, y = xy
    if not _reach(last, x, y, body, columns[:count], tries, line, stance[4:8]):
        return False
    if not both:
        return True
    held = columns[: columns_in_reach(first, x, y, columns)[0]]
    return _reach(first, x, y, body, held, tries, line, stance[8:])


@leaf
def _reach(
    goal: Goal, x: float, y: float, body: Body, columns: Ints, tries: int, line: Floats, out: Floats
) -> bool:
    """Writes a clear line's point and shoulder height into `out`, if there is one."""
    if not len(columns):
        return False
    clear, column, level, out[3] = find_line(goal, x, y, body.shoulders, columns, tries, line)
    for axis in range(3):
        out[axis] = goal.points[column, level, axis]
    return clear


@leaf
def _is_new_direction(request: Request, stances: Floats, x: float, y: float) -> bool:
    dx, dy = x - request.centre[0], y - request.centre[1]
    for k in range(len(stances)):
        ox, oy = stances[k, 0] - request.centre[0], stances[k, 1] - request.centre[1]
        if dx * ox + dy * oy >= _APART_COS * norm(dx, dy) * norm(ox, oy):
            return False
    return True
