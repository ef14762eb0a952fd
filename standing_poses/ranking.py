"""Which spots could serve a target, and how good each would be."""

from typing import NamedTuple

import numpy as np

from navmesh.compiled import leaf
from navmesh.heap import push
from navmesh.packed import Floats, Ints
from navmesh.planar import norm
from standing_poses.fitting import COMFORT_M, NO_SWING, TOO_FAR, Body, Swing, swing_distance
from standing_poses.reaching import Goal, share_in_reach
from standing_poses.spots import AMPLE_M, Spots

# What counts against a spot. Only their ratios matter.
_CRAMPED, _OFF_FRONT, _UNCOVERED, _DOORWAY, _OTHER_ROOM, _STRETCH = 1.2, 1.0, 1.5, 1.5, 2.0, 0.3
NOT_FACING = 4.0


class Request(NamedTuple):
    """What a spot must meet besides its goals, and what would make it a good one.

    Every point of `track` must be within `track_reach`. Rows of `known` are (x, y, yaw, bonus):
    spots in use. They are numbered from the end, -1 and down, and the others from 0.
    If it `needs_way`, the base must slide there from the row of `previous`, or with no row, from
    floor where it can turn.
    """

    centre: tuple[float, float]
    front: tuple[float, float]
    room: int
    swing: Swing
    track: Floats
    track_reach: float
    known: Floats
    on_main_island: bool
    line_budget: int
    needs_way: bool
    previous: Floats


@leaf
def spot_xy(spots: Spots, request: Request, spot: int) -> tuple[float, float]:
    if spot < 0:
        return request.known[spot, 0], request.known[spot, 1]
    return spots.xy[spot, 0], spots.xy[spot, 1]


@leaf
def _extent(goal: Goal, axis: int) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for column in range(len(goal.points)):
        low, high = min(low, goal.points[column, 0, axis]), max(high, goal.points[column, 0, axis])
    return low, high


@leaf
def _first_past(xy: Floats, x: float) -> int:
    low, high = 0, len(xy)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if xy[middle, 0] < x else (low, middle)
    return low


@leaf
def spots_abreast(spots: Spots, goal: Goal) -> tuple[int, int]:
    """The range of spots whose x is within reach of the goal's."""
    left, right = _extent(goal, 0)
    return _first_past(spots.xy, left - goal.reach), _first_past(spots.xy, right + goal.reach)


@leaf
def _track_held(request: Request, x: float, y: float) -> int:
    """How many of the track's points are in reach, up to the first that is not."""
    for k in range(len(request.track)):
        if norm(request.track[k, 0] - x, request.track[k, 1] - y) > request.track_reach:
            return k
    return len(request.track)


@leaf
def _demerit(spots: Spots, request: Request, spot: int, room_to_spare: float) -> float:
    x, y = spot_xy(spots, request, spot)
    dx, dy = x - request.centre[0], y - request.centre[1]
    distance = max(norm(dx, dy), 1e-6)
    off_front = norm(*request.front) - (dx * request.front[0] + dy * request.front[1]) / distance
    cramped = max(1 - room_to_spare / AMPLE_M, 0.0) ** 2 + max(1 - room_to_spare / COMFORT_M, 0.0)
    demerit = _CRAMPED * cramped + _OFF_FRONT * off_front + _STRETCH * min(distance, 1.0)
    if spot < 0:
        return demerit - request.known[spot, 3]
    elsewhere = spots.rooms[spot] != request.room
    return demerit + _DOORWAY * spots.in_doorway[spot] + _OTHER_ROOM * elsewhere


@leaf
def rank_spots(
    spots: Spots, request: Request, body: Body, goal: Goal, keys: Floats, queued: Ints
) -> tuple[int, int]:
    """Heaps the spots that could serve. Returns their count, and how far the others got.

    The second half of `keys` is scratch space.
    """
    first, last = spots_abreast(spots, goal)
    (left, right), (bottom, top) = _extent(goal, 0), _extent(goal, 1)
    count, stage, best_share = 0, TOO_FAR, 1e-9
    shares, least_swing = keys[len(keys) // 2 :], min(body.half) + request.swing.margin
    for k in range(first - len(request.known), last):
        spot = k if k >= first else k - first
        x, y = spot_xy(spots, request, spot)
        dx, dy = max(left - x, x - right, 0.0), max(bottom - y, y - top, 0.0)
        on_main = spot < 0 or spots.islands[spot] == 0
        if dx * dx + dy * dy > goal.reach**2 or on_main != request.on_main_island:
            continue
        held = _track_held(request, x, y)
        if held < len(request.track):
            stage = NO_SWING if held else stage
            continue
        clearance = spots.clearances[spot] if spot >= 0 else body.radius + AMPLE_M / 2
        # The disk may be smaller than the footprint, whose own fit is tested later.
        swing = swing_distance(request.swing, x, y, max(clearance, least_swing), least_swing)
        if swing < least_swing:
            stage = NO_SWING
            continue
        keys[count] = _demerit(spots, request, spot, min(clearance, swing) - body.radius)
        queued[count], shares[count] = spot, share_in_reach(goal, x, y)
        best_share, count = max(best_share, shares[count]), count + 1
    for k in range(count):
        push(keys, queued, k, keys[k] + _UNCOVERED * (1 - shares[k] / best_share), queued[k])
    return count, stage
