"""Whether the footprint fits at a spot, and facing which way."""

import math
from typing import NamedTuple

import numpy as np

from navmesh.compiled import leaf
from navmesh.obstacles import Obstacles, footprint_gap, nearest_obstacle
from navmesh.packed import Floats, Packed
from navmesh.planar import box_distance, norm, outline_distance, rectangle_gap

# The footprint keeps this far from everything: more than MuJoCo's usual contact margin.
FOOTPRINT_MARGIN_M = 0.003
# With less than this round it, a stance is worth turning or moving a little.
COMFORT_M = 0.05
# The largest yaw that is within pi once it is rounded.
MOST_YAW = 3.141
_YAW_STEP = math.radians(7.5)
_SLIGHT_STEPS = 2
# How much further than its steps allow the base may turn, to stand square to what it is up against.
_SQUARING = math.radians(25)

# How far a spot got before it failed.
TOO_FAR, NO_FOOTPRINT, NO_SWING, NO_LINE, NO_WAY = 0, 1, 2, 3, 4


class Body(NamedTuple):
    """`half` is half the footprint, and `shoulders` are world heights, the likeliest first."""

    radius: float
    half: tuple[float, float]
    shoulders: Floats


class Swing(NamedTuple):
    """Outlines of moved parts, which the footprint must clear by `margin`."""

    outlines: Packed
    margin: float


@leaf
def _swing_gap(swing: Swing, body: Body, x: float, y: float, yaw: float, limit: float) -> float:
    """From the footprint, up to `limit`."""
    outlines, cos, sin, corner = swing.outlines, math.cos(yaw), math.sin(yaw), norm(*body.half)
    least = limit
    # The end of a swing comes last, and is the likeliest to be nearest.
    for index in range(len(outlines.boxes) - 1, -1, -1):
        if box_distance(outlines.boxes, index, x, y) < corner + least:
            least = min(least, rectangle_gap(outlines, index, x, y, cos, sin, body.half, least))
            if least <= 0:
                break
    return least


@leaf
def swing_distance(swing: Swing, x: float, y: float, limit: float, enough: float) -> float:
    """From a point, up to `limit`. Any distance under `enough` is as good as the least."""
    least = limit
    for index in range(len(swing.outlines.boxes) - 1, -1, -1):
        if box_distance(swing.outlines.boxes, index, x, y) < least:
            least = min(least, outline_distance(swing.outlines, index, x, y))
            if least < enough:
                break
    return least


@leaf
def _as_stored(yaw: float) -> float:
    yaw = np.rint(((yaw + math.pi) % math.tau - math.pi) * 1000) / 1000
    return min(max(yaw, -MOST_YAW), MOST_YAW)


@leaf
def _facing_nearest(obstacles: Obstacles, body: Body, x: float, y: float) -> float:
    _, near_x, near_y = nearest_obstacle(obstacles, x, y, norm(*body.half) + COMFORT_M)
    return math.atan2(near_y - y, near_x - x)


@leaf
def gap_round(
    obstacles: Obstacles, swing: Swing, body: Body, x: float, y: float, yaw: float, limit: float
) -> float:
    """From the footprint to whatever is nearest, up to `limit`."""
    gap = footprint_gap(obstacles, x, y, yaw, body.half, limit)[0]
    return _swing_gap(swing, body, x, y, yaw, gap)


@leaf
def roomier_yaw(
    obstacles: Obstacles, swing: Swing, body: Body, x: float, y: float, yaw: float, facing: float
) -> float:
    """Stands square to what is nearest, if that is a small turn and pulls a corner clear of it."""
    gap = gap_round(obstacles, swing, body, x, y, yaw, COMFORT_M)
    if gap >= COMFORT_M:
        return yaw
    # Whether that lies ahead or to one side, square is a whole number of quarter turns from it.
    off_square = (_facing_nearest(obstacles, body, x, y) - facing + math.pi / 4) % (math.pi / 2)
    square = _as_stored(facing + off_square - math.pi / 4)
    if abs(off_square - math.pi / 4) > _SQUARING:
        return yaw
    roomier = gap_round(obstacles, swing, body, x, y, square, COMFORT_M) > max(gap, swing.margin)
    return square if roomier else yaw


@leaf
def fit_yaw(
    obstacles: Obstacles, swing: Swing, body: Body, x: float, y: float, facing: float, steps: int
) -> tuple[float, int]:
    """A yaw near `facing` at which the footprint fits, and NO_LINE; or else what stopped it.

    Up against a counter, the base only fits within a degree of square, which steps would miss.
    """
    stage, square_at = NO_FOOTPRINT, 2 * _SLIGHT_STEPS + 1
    for attempt in range(2 * steps + 1 + (steps >= _SLIGHT_STEPS)):
        step = attempt - (attempt > square_at)
        yaw = facing + (step + 1) // 2 * (_YAW_STEP if step % 2 else -_YAW_STEP)
        if attempt == square_at:
            yaw = _facing_nearest(obstacles, body, x, y)
            if math.cos(yaw - facing) < max(math.cos(steps * _YAW_STEP + _SQUARING), 0.0):
                continue
        yaw = _as_stored(yaw)
        if footprint_gap(obstacles, x, y, yaw, body.half, FOOTPRINT_MARGIN_M)[1] < 0:
            stage = NO_SWING
            if _swing_gap(swing, body, x, y, yaw, swing.margin) >= swing.margin:
                return yaw, NO_LINE
    return facing, stage
