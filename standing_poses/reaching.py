"""Whether an arm gets from a spot to a point."""

import math
from typing import NamedTuple

import numpy as np

from navmesh.compiled import kernel, leaf, leaf_inlined
from navmesh.packed import Flags, Floats, Ints, Packed
from standing_poses.hulls import box_round, is_apart, segment_meets_box, segment_touches

# The line of reach keeps this far from solids, so that the seam of a closed door is no way in.
_LINE_MARGIN_M = 0.006
# Its tip may go closer, or nothing flat could be picked off a table.
_TIP_M, _TIP_MARGIN_M = 0.025, 0.0003
# Stepping by a large prime spreads a few samples over a range, and misses none in the end.
_STRIDE = 104729
_SAMPLED_COLUMNS = 24


class Goal(NamedTuple):
    """Points, as (column, level, xyz), of which the hand must get to one.

    In the plane, it must be from `nearest` to `reach` away. `solids` are in the way. `order` is
    the order in which to test them, and `blame` counts the lines that each stopped.
    """

    points: Floats
    nearest: float
    reach: float
    solids: Packed
    order: Ints
    blame: Ints


@leaf_inlined
def _is_in_reach(goal: Goal, column: int, level: int, x: float, y: float) -> bool:
    dx, dy = goal.points[column, level, 0] - x, goal.points[column, level, 1] - y
    squared = dx * dx + dy * dy
    return bool((goal.nearest**2 <= squared) & (squared <= goal.reach**2))


@leaf
def share_in_reach(goal: Goal, x: float, y: float) -> float:
    """Estimated from a sample of the columns."""
    total, count = len(goal.points), 0
    sampled = min(total, _SAMPLED_COLUMNS)
    column, step = 0, 1 if total == sampled else _STRIDE % total
    for _ in range(sampled):
        count += _is_in_reach(goal, column, 0, x, y)
        column += step if column + step < total else step - total
    return count / sampled


@leaf
def columns_in_reach(goal: Goal, x: float, y: float, columns: Ints) -> tuple[int, float, float]:
    """Writes them into `columns`, the middle one first. Returns their count and their centre."""
    points, count, sum_x, sum_y = goal.points, 0, 0.0, 0.0
    for column in range(len(points)):
        if _is_in_reach(goal, column, 0, x, y):
            columns[count], count = column, count + 1
            sum_x, sum_y = sum_x + points[column, 0, 0], sum_y + points[column, 0, 1]
    mid_x, mid_y, least = sum_x / max(count, 1), sum_y / max(count, 1), np.inf
    for k in range(count):
        off = (points[columns[k], 0, 0] - mid_x) ** 2 + (points[columns[k], 0, 1] - mid_y) ** 2
        if off < least:
            least, columns[0], columns[k] = off, columns[k], columns[0]
    return count, mid_x, mid_y


@leaf
def _is_clear(goal: Goal, line: Floats) -> bool:
    """`line` has rows for the shoulder, the start of the tip, and the point."""
    order, solids = goal.order, goal.solids
    arm, tip = line[:2], line[1:]
    low, high = box_round(arm, _TIP_M + _TIP_MARGIN_M)
    for k in range(len(order)):
        solid = order[k]
        if is_apart(solids.boxes, solid, low, high):
            continue
        if not segment_meets_box(arm, solids.boxes, solid, _TIP_M + _TIP_MARGIN_M):
            continue
        if segment_touches(arm, solids, solid, _LINE_MARGIN_M) or segment_touches(
            tip, solids, solid, _TIP_MARGIN_M
        ):
            # It will probably stop the next line too, so it moves up the order.
            order[k], order[k // 4] = order[k // 4], solid
            goal.blame[solid] += 1
            return False
    return True


@leaf
def _draw_line(line: Floats, x: float, y: float, shoulder: float, point: Floats) -> None:
    line[0, 0], line[0, 1], line[0, 2] = x, y, shoulder
    length = math.sqrt((point[0] - x) ** 2 + (point[1] - y) ** 2 + (point[2] - shoulder) ** 2)
    tip_share = _TIP_M / max(length, _TIP_M)
    for axis in range(3):
        line[1, axis] = point[axis] + tip_share * (line[0, axis] - point[axis])
        line[2, axis] = point[axis]


@leaf
def find_line(
    goal: Goal, x: float, y: float, shoulders: Floats, columns: Ints, tries: int, line: Floats
) -> tuple[bool, int, int, float]:
    """A clear line to one of `columns`, as (whether there is one, column, level, shoulder height).

    The first two tries are at the first column. Later ones stride through every combination,
    from a start that differs from spot to spot. `line` is 3x3 scratch space.
    """
    levels = goal.points.shape[1]
    combinations, start = len(columns) * levels * len(shoulders), int(abs(x + 3 * y) * 1000)
    for attempt in range(min(tries, combinations + 2)):
        pick = (attempt if attempt < 2 else attempt * _STRIDE + start) % combinations
        shoulder, pick = shoulders[pick % len(shoulders)], pick // len(shoulders)
        column, level = columns[pick // levels], pick % levels
        if not _is_in_reach(goal, column, level, x, y):
            continue  # A tilted column's levels lie apart.
        _draw_line(line, x, y, shoulder, goal.points[column, level])
        if _is_clear(goal, line):
            return True, column, level, shoulder
    return False, 0, 0, 0.0


@kernel
def reached_columns(goal: Goal, x: float, y: float, shoulders: Floats) -> Flags:
    """Which of the goal's columns a spot serves."""
    reached = np.zeros(len(goal.points), np.bool_)
    columns, line = np.empty(len(reached), np.int64), np.empty((3, 3))
    for k in range(columns_in_reach(goal, x, y, columns)[0]):
        one = columns[k : k + 1]
        reached[one[0]] = find_line(goal, x, y, shoulders, one, len(shoulders) + 1, line)[0]
    return reached


@kernel
def centre_of(points: Floats) -> tuple[float, float]:
    """Of a goal's columns, in the plane."""
    x = y = 0.0
    for column in range(len(points)):
        x, y = x + points[column, 0, 0], y + points[column, 0, 1]
    return x / len(points), y / len(points)
