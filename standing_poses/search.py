"""Ranks the spots round a target, and tests them best first."""

import math
from typing import NamedTuple

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.heap import pop, push
from navmesh.obstacles import Obstacles, footprint_gap
from navmesh.packed import Floats, Ints, Packed
from navmesh.planar import box_distance, norm, outline_distance, rectangle_gap
from standing_poses.reaching import BLOCKED, OVER_LOOSE, Goal, columns_in_reach, find_line
from standing_poses.spots import AMPLE_M, Spots

# The footprint keeps this far from everything: more than MuJoCo's usual contact margin.
FOOTPRINT_MARGIN_M = 0.003
_YAW_STEP = math.radians(7.5)
_MOST_STANCES = 4
# Alternatives come from at least this far round the target.
_APART_COS = math.cos(math.radians(30))

# How far the best of the failed spots got.
TOO_FAR, NO_FOOTPRINT, NO_SWING, NO_LINE = 0, 1, 2, 3

# What counts against a spot. Only their ratios matter.
_CRAMPED, _OFF_FRONT, _UNCOVERED, _DOORWAY, _OTHER_ROOM = 1.2, 1.0, 1.5, 1.5, 2.0
_NOT_FACING, _OVER_LOOSE, _STRETCH = 4.0, 1.5, 0.3


class Body(NamedTuple):
    radius: float
    half: tuple[float, float]
    shoulders: Floats


class Request(NamedTuple):
    """What a spot must meet besides its goals, and what would make it a good one.

    `swing` are outlines of moved parts, to be cleared by `swing_margin`. Every point of `track`
    must be within the first goal's reach. Rows of `known` are (x, y, yaw, bonus): spots in use.
    """

    centre: tuple[float, float]
    front: tuple[float, float]
    room: int
    swing: Packed
    swing_margin: float
    track: Floats
    known: Floats
    on_main_island: bool
    line_budget: int


@leaf
def _swing_gap(request: Request, body: Body, x: float, y: float, yaw: float, limit: float) -> float:
    swing, cos, sin, corner = request.swing, math.cos(yaw), math.sin(yaw), norm(*body.half)
    least = limit
    for index in range(len(swing.boxes) - 1, -1, -1):
        if box_distance(swing.boxes, index, x, y) < corner + least:
            least = min(least, rectangle_gap(swing, index, x, y, cos, sin, body.half, least))
            if least <= 0:
                break
    return least


@leaf
def _swing_distance(request: Request, x: float, y: float, limit: float) -> float:
    least = limit
    for index in range(len(request.swing.boxes) - 1, -1, -1):
        if box_distance(request.swing.boxes, index, x, y) < least:
            least = min(least, outline_distance(request.swing, index, x, y))
    return least


@leaf
def _fit_yaw(
    obstacles: Obstacles,
    request: Request,
    body: Body,
    x: float,
    y: float,
    facing: float,
    steps: int,
) -> tuple[float, int]:
    """The yaw nearest to `facing` at which the footprint fits, and how far the spot got."""
    stage = NO_FOOTPRINT
    for step in range(2 * steps + 1):
        yaw = facing + (step + 1) // 2 * (_YAW_STEP if step % 2 else -_YAW_STEP)
        yaw = np.rint(((yaw + math.pi) % (2 * math.pi) - math.pi) * 1000) / 1000
        yaw = min(max(yaw, -3.141), 3.141)
        if footprint_gap(obstacles, x, y, yaw, body.half, FOOTPRINT_MARGIN_M)[1] < 0:
            stage = NO_SWING
            if _swing_gap(request, body, x, y, yaw, request.swing_margin) >= request.swing_margin:
                return yaw, NO_LINE
    return facing, stage


@leaf
def _share_in_reach(goal: Goal, x: float, y: float) -> float:
    points, count, sampled = goal.points, 0, 0
    for k in range(min(len(points), 24)):
        column = k if len(points) <= 24 else k * 104729 % len(points)
        count += (points[column, 0, 0] - x) ** 2 + (points[column, 0, 1] - y) ** 2 <= goal.reach**2
        sampled += 1
    return count / sampled


@leaf
def _demerit(request: Request, body: Body, x: float, y: float, clearance: float) -> float:
    dx, dy = x - request.centre[0], y - request.centre[1]
    distance = max(norm(dx, dy), 1e-6)
    off_front = norm(*request.front) - (dx * request.front[0] + dy * request.front[1]) / distance
    cramped = max(1 - (clearance - body.radius) / AMPLE_M, 0.0)
    return _CRAMPED * cramped**2 + _OFF_FRONT * off_front + _STRETCH * min(distance, 1.0)


@leaf
def _rank(
    spots: Spots, span: tuple[int, int], box: Floats, request: Request, body: Body, first: Goal,
    last: Goal, keys: Floats, queued: Ints,
) -> tuple[int, int]:  # fmt: skip
    """Queues the spots that could serve. Known ones get negative numbers. Returns (size, stage)."""
    count, stage, best_share = 0, TOO_FAR, 1e-9
    shares = keys[len(keys) // 2 :]
    for k in range(span[0] - len(request.known), span[1]):
        spot = k if k >= span[0] else k - span[0]
        x, y = (
            (spots.xy[spot, 0], spots.xy[spot, 1])
            if spot >= 0
            else (request.known[spot, 0], request.known[spot, 1])
        )
        if box_distance(box, 0, x, y) > last.reach:
            continue
        if (spot < 0 or spots.islands[spot] == 0) != request.on_main_island:
            continue
        held = 0
        while held < len(request.track):
            if norm(request.track[held, 0] - x, request.track[held, 1] - y) > first.reach:
                break
            held += 1
        clearance = spots.clearances[spot] if spot >= 0 else body.radius + AMPLE_M / 2
        swing = _swing_distance(request, x, y, clearance) if held == len(request.track) else 0.0
        if swing < min(body.half) + request.swing_margin:
            stage = max(stage, NO_SWING if held or not len(request.track) else TOO_FAR)
            continue
        demerit = _demerit(request, body, x, y, min(clearance, swing))
        if spot >= 0:
            demerit += _DOORWAY * spots.in_doorway[spot]
            demerit += _OTHER_ROOM * (spots.rooms[spot] != request.room)
        else:
            demerit -= request.known[spot, 3]
        keys[count], queued[count], shares[count] = demerit, spot, _share_in_reach(last, x, y)
        best_share, count = max(best_share, shares[count]), count + 1
    for k in range(count):
        push(keys, queued, k, keys[k] + _UNCOVERED * (1 - shares[k] / best_share), queued[k])
    return count, stage


@leaf
def _is_new_direction(request: Request, stances: Floats, found: int, x: float, y: float) -> bool:
    dx, dy = x - request.centre[0], y - request.centre[1]
    for k in range(found):
        ox, oy = stances[k, 0] - request.centre[0], stances[k, 1] - request.centre[1]
        if dx * ox + dy * oy >= _APART_COS * norm(dx, dy) * norm(ox, oy):
            return False
    return True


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
    box = np.empty((1, 4))
    for axis in range(2):
        box[0, axis], box[0, axis + 2] = np.inf, -np.inf
        for column in range(len(last.points)):
            box[0, axis] = min(box[0, axis], last.points[column, 0, axis])
            box[0, axis + 2] = max(box[0, axis + 2], last.points[column, 0, axis])
    span = (
        _first_past(spots.xy, box[0, 0] - last.reach),
        _first_past(spots.xy, box[0, 2] + last.reach),
    )
    slots = span[1] - span[0] + len(request.known)
    keys, queued = np.empty(2 * slots), np.empty(slots, np.int64)
    size, stage = _rank(spots, span, box, request, body, first, last, keys, queued)
    tries = max(8, request.line_budget // max(size, 1))
    # A spot that works, but badly, goes back into the queue once, with its true rank.
    retried = np.zeros(slots, np.bool_)
    columns, ends = np.empty(max(len(first.points), len(last.points)), np.int64), np.empty((2, 3))
    stances, found, patience = np.zeros((_MOST_STANCES, 12)), 0, 40
    while size and found < _MOST_STANCES and patience:
        key, spot, size = pop(keys, queued, size)
        place = spots.xy[spot] if spot >= 0 else request.known[spot, :2]
        x, y, slot = place[0], place[1], spot - span[0] if spot >= 0 else spot
        if not _is_new_direction(request, stances, found, x, y):
            continue
        count, to_x, to_y = columns_in_reach(last, x, y, columns)
        if not count:
            continue
        patience -= found > 0
        facing, steps = math.atan2(to_y - y, to_x - x), 12 if retried[slot] else 2
        if spot < 0:
            if math.cos(request.known[spot, 2] - facing) < 0.3:
                continue
            facing, steps = request.known[spot, 2], 0
        yaw, reached = _fit_yaw(obstacles, request, body, x, y, facing, steps)
        stage = max(stage, reached)
        status, extra = BLOCKED, _NOT_FACING if reached != NO_LINE else np.inf
        for goal in range(2 if both else 1) if reached == NO_LINE else range(0):
            aim = first if goal else last
            count = columns_in_reach(aim, x, y, columns)[0]
            status, column, level, shoulder = find_line(
                aim, x, y, body.shoulders, columns[:count], tries if not found else 6, ends
            )
            if status == BLOCKED:
                break
            if status == OVER_LOOSE and not retried[slot]:
                status, extra = BLOCKED, _OVER_LOOSE
                break
            for axis in range(3):
                stances[found, 4 + 4 * goal + axis] = aim.points[column, level, axis]
            stances[found, 7 + 4 * goal] = shoulder
        if status != BLOCKED:
            gap = footprint_gap(obstacles, x, y, yaw, body.half, 0.5)[0]
            stances[found, 0], stances[found, 1], stances[found, 2] = x, y, yaw
            stances[found, 3] = _swing_gap(request, body, x, y, yaw, gap)
            found += 1
        elif extra < np.inf and not retried[slot]:
            retried[slot] = True
            size = push(keys, queued, size, key + extra, spot)
    return stances[:found], stage


@leaf
def _first_past(xy: Floats, x: float) -> int:
    low, high = 0, len(xy)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if xy[middle, 0] < x else (low, middle)
    return low
