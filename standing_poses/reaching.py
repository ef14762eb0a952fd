"""Whether an arm gets from a spot to a point."""

from typing import NamedTuple

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.packed import Flags, Floats, Ints, Packed
from standing_poses.hulls import segment_touches

# The line of reach keeps this far from solids.
_LINE_MARGIN_M = 0.002

CLEAR, OVER_LOOSE, BLOCKED = 0, 1, 2


class Goal(NamedTuple):
    """Points, as (column, level, xyz), of which the hand must get to one.

    `solids` are in the way. The `loose` ones can be pushed aside, so they only make a line worse.
    `order` is the order in which to test them, and `blame` counts the lines that each stopped.
    """

    points: Floats
    reach: float
    solids: Packed
    loose: Flags
    order: Ints
    blame: Ints


@leaf
def _line_status(goal: Goal, ends: Floats) -> int:
    status, order = CLEAR, goal.order
    for k in range(len(order)):
        solid = order[k]
        if goal.loose[solid] and status == OVER_LOOSE:
            continue
        if segment_touches(ends, goal.solids, solid, _LINE_MARGIN_M):
            order[k], order[k // 4] = (
                order[k // 4],
                solid,
            )  # It will probably stop the next line too.
            if not goal.loose[solid]:
                goal.blame[solid] += 1
                return BLOCKED
            status = OVER_LOOSE
    return status


@leaf
def columns_in_reach(goal: Goal, x: float, y: float, columns: Ints) -> tuple[int, float, float]:
    """Writes them into `columns`, the middle one first. Returns their count and their centre."""
    points, count, sum_x, sum_y = goal.points, 0, 0.0, 0.0
    for column in range(len(points)):
        px, py = points[column, 0, 0], points[column, 0, 1]
        if (px - x) ** 2 + (py - y) ** 2 <= goal.reach**2:
            columns[count], count, sum_x, sum_y = column, count + 1, sum_x + px, sum_y + py
    mid_x, mid_y, least = sum_x / max(count, 1), sum_y / max(count, 1), np.inf
    for k in range(count):
        off = (points[columns[k], 0, 0] - mid_x) ** 2 + (points[columns[k], 0, 1] - mid_y) ** 2
        if off < least:
            least, columns[0], columns[k] = off, columns[k], columns[0]
    return count, mid_x, mid_y


@leaf
def find_line(
    goal: Goal, x: float, y: float, shoulders: Floats, columns: Ints, tries: int, ends: Floats
) -> tuple[int, int, int, float]:
    """The best line to one of `columns`, as (status, column, level, shoulder height).

    The first tries are at the first column. Later ones stride through every combination, so that a
    few tries sample all of them evenly and enough tries miss none.
    """
    points, levels = goal.points, goal.points.shape[1]
    combinations = len(columns) * levels * len(shoulders)
    best, last_try = (BLOCKED, 0, 0, 0.0), min(tries, combinations + 2)
    ends[0, 0], ends[0, 1] = x, y
    for attempt in range(last_try):
        pick = (
            attempt
            if attempt < 2
            else (attempt * 104729 + int(abs(x + 3 * y) * 1000)) % combinations
        )
        shoulder, pick = shoulders[pick % len(shoulders)], pick // len(shoulders)
        column, level = columns[pick // levels], pick % levels
        ends[0, 2] = shoulder
        for axis in range(3):
            ends[1, axis] = points[column, level, axis]
        if (ends[1, 0] - x) ** 2 + (ends[1, 1] - y) ** 2 > goal.reach**2:
            continue  # A tilted column's levels lie apart.
        status = _line_status(goal, ends)
        if status < best[0]:
            best = (status, column, level, shoulder)
        if status == CLEAR or (best[0] == OVER_LOOSE and attempt >= 8):
            break
    return best


@kernel
def reached_columns(goal: Goal, x: float, y: float, shoulders: Floats) -> Flags:
    """Which of the goal's columns a spot serves."""
    reached = np.zeros(len(goal.points), np.bool_)
    columns, ends = np.empty(len(reached), np.int64), np.empty((2, 3))
    for k in range(columns_in_reach(goal, x, y, columns)[0]):
        tries = len(shoulders) + 1
        reached[columns[k]] = (
            find_line(goal, x, y, shoulders, columns[k : k + 1], tries, ends)[0] < BLOCKED
        )
    return reached
