"""Gets the real footprint through a tight place, by a search over position and yaw."""

import math
from collections.abc import Sequence

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.heap import pop, push
from navmesh.obstacles import (
    AMPLE_GAP_M,
    Obstacles,
    clearances,
    footprint_gap,
    footprint_gaps,
    nearest_obstacle,
)
from navmesh.packed import Floats
from navmesh.planar import norm

# Where the base is and which way it faces: x, y, yaw.
SE2 = tuple[float, float, float]

LEAST_GAP_M = 0.006
_CELL_M, _YAWS = 0.025, 72
_MOST_ENTRIES = 4_000_000
# Greedy: it finds a way sooner, and smoothing takes out the detours.
_GREED = 2.0


def as_se2(pose: Sequence[float] | Floats) -> SE2:
    """Plain floats, since a kernel is compiled anew for any other type."""
    return float(pose[0]), float(pose[1]), float(pose[2])


@leaf
def wrapped(angle: float) -> float:
    return (angle + math.pi) % (2 * math.pi) - math.pi


@leaf
def gap_along(
    obstacles: Obstacles, half: tuple[float, float], start: SE2, end: SE2, floor: float
) -> float:
    """The least gap on a straight move, found in steps that no obstacle fits between."""
    dx, dy, turn = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    travel = max(norm(dx, dy) + norm(*half) * abs(turn), 1e-9)
    least, share = np.inf, 0.0
    while True:
        x, y, yaw = start[0] + share * dx, start[1] + share * dy, start[2] + share * turn
        gap = footprint_gap(obstacles, x, y, yaw, half, AMPLE_GAP_M)[0]
        least = min(least, gap)
        if gap < floor or share == 1.0:
            return least
        share = min(share + max(gap, 0.002) / travel, 1.0)


@kernel
def gaps_along(obstacles: Obstacles, half: tuple[float, float], poses: Floats) -> Floats:
    """The least gap on each move between rows of (x, y, yaw), up to AMPLE_GAP_M."""
    gaps = np.empty(len(poses) - 1)
    for k in range(len(gaps)):
        start = (poses[k, 0], poses[k, 1], poses[k, 2])
        end = (poses[k + 1, 0], poses[k + 1, 1], poses[k + 1, 2])
        gaps[k] = gap_along(obstacles, half, start, end, 0.0)
    return gaps


@kernel
def distances_to(
    obstacles: Obstacles, radius: float, corner: Floats, cells: Floats, goal: SE2
) -> Floats:
    """Fills `cells` with the way to the goal for a disk: the search's estimate of what is left."""
    columns, rows = cells.shape
    keys, queued = np.empty(8 * cells.size), np.empty(8 * cells.size, np.int64)
    i, j = round((goal[0] - corner[0]) / _CELL_M), round((goal[1] - corner[1]) / _CELL_M)
    cells[i, j] = 0.0
    size = push(keys, queued, 0, 0.0, i * rows + j)
    while size:
        key, cell, size = pop(keys, queued, size)
        i, j = cell // rows, cell % rows
        if key > cells[i, j]:
            continue
        x, y = corner[0] + i * _CELL_M, corner[1] + j * _CELL_M
        if key > 0 and nearest_obstacle(obstacles, x, y, radius)[0] < radius:
            cells[i, j] = -1.0
            continue
        for to_i in range(max(i - 1, 0), min(i + 2, columns)):
            for to_j in range(max(j - 1, 0), min(j + 2, rows)):
                through = key + _CELL_M * norm(to_i - i, to_j - j)
                if through < cells[to_i, to_j]:
                    cells[to_i, to_j] = through
                    size = push(keys, queued, size, through, to_i * rows + to_j)
    return cells


@kernel
def search_poses(
    obstacles: Obstacles,
    half: tuple[float, float],
    corner: Floats,
    ahead: Floats,
    start: SE2,
    goal: SE2,
    slots: int,
) -> Floats:
    """Rows of (x, y, yaw) from the goal back to the start, on a lattice through the start."""
    columns, rows = ahead.shape
    arm, yaw_step = norm(*half), 2 * math.pi / _YAWS
    start_gap = gap_along(obstacles, half, start, start, 0.0)
    goal_gap = gap_along(obstacles, half, goal, goal, 0.0)
    # Each queue entry remembers its state, its cost and the entry that it came from.
    keys, queued = np.empty(slots), np.empty(slots, np.int64)
    states, costs, parents = np.empty(slots, np.int64), np.empty(slots), np.empty(slots, np.int64)
    done = np.zeros(ahead.size * _YAWS, np.bool_)
    i, j = round((start[0] - corner[0]) / _CELL_M), round((start[1] - corner[1]) / _CELL_M)
    states[0], costs[0], parents[0] = (i * rows + j) * _YAWS, 0.0, -1
    size, entries, last = push(keys, queued, 0, 0.0, 0), 1, -1
    while size and entries < slots - 11:
        _, entry, size = pop(keys, queued, size)
        if done[states[entry]]:
            continue
        done[states[entry]] = True
        cell, k = states[entry] // _YAWS, states[entry] % _YAWS
        i, j = cell // rows, cell % rows
        here = (corner[0] + i * _CELL_M, corner[1] + j * _CELL_M, start[2] + k * yaw_step)
        # The ends may themselves be closer to something than is otherwise allowed.
        to_goal = norm(here[0] - goal[0], here[1] - goal[1])
        floor = min(LEAST_GAP_M, 0.6 * goal_gap if to_goal < 0.1 else 1.0)
        floor = min(
            floor, 0.6 * start_gap if norm(here[0] - start[0], here[1] - start[1]) < 0.1 else 1.0
        )
        if to_goal < 0.1 and abs(wrapped(goal[2] - here[2])) < 0.2:
            end = (goal[0], goal[1], here[2] + wrapped(goal[2] - here[2]))
            if gap_along(obstacles, half, here, end, floor) >= floor:
                last = entry
                break
        for move in range(11):
            di, dj, dk = (move // 3 - 1, move % 3 - 1, 0) if move < 9 else (0, 0, 2 * move - 19)
            to_i, to_j = i + di, j + dj
            if not (0 <= to_i < columns and 0 <= to_j < rows and 0 <= ahead[to_i, to_j] < np.inf):
                continue
            state = (to_i * rows + to_j) * _YAWS + (k + dk) % _YAWS
            if done[state]:
                continue
            there = (here[0] + di * _CELL_M, here[1] + dj * _CELL_M, here[2] + dk * yaw_step)
            gap = gap_along(obstacles, half, here, there, floor)
            if gap >= floor:
                length = _CELL_M * norm(di, dj) + arm * yaw_step * abs(dk)
                cost = costs[entry] + length * (1 + 4 * (1 - gap / AMPLE_GAP_M) ** 2)
                left = ahead[to_i, to_j] + 0.5 * arm * abs(wrapped(goal[2] - there[2]))
                states[entries], costs[entries], parents[entries] = state, cost, entry
                size = push(keys, queued, size, cost + _GREED * left, entries)
                entries += 1
    count, entry = 0, last
    while entry >= 0:
        count, entry = count + 1, parents[entry]
    poses = np.empty((count, 3))
    for row in range(count):
        cell = states[last] // _YAWS
        poses[row, 0], poses[row, 1] = (
            corner[0] + cell // rows * _CELL_M,
            corner[1] + cell % rows * _CELL_M,
        )
        poses[row, 2], last = start[2] + states[last] % _YAWS * yaw_step, parents[last]
    return poses


def find_way(
    obstacles: Obstacles,
    half: tuple[float, float],
    radius: float,
    start: SE2,
    goal: SE2,
    box: Floats,
    most_entries: int = _MOST_ENTRIES,
) -> Floats | None:
    """Poses from start to goal within `box`, in the lattice's small steps, or None."""
    ends = footprint_gaps(obstacles, np.array([start, goal]), half, AMPLE_GAP_M)
    if ends[1] < ends[0]:  # From the tighter end, a dead end shows at once.
        poses = find_way(obstacles, half, radius, goal, start, box, most_entries)
        return None if poses is None else poses[::-1]
    corner = start[:2] - np.ceil((start[:2] - box[:2]) / _CELL_M) * _CELL_M
    cells = np.full(np.ceil((box[2:] - corner) / _CELL_M).astype(int) + 1, np.inf)
    # The centre stays on the navmesh, give or take the lattice. Beside an open part, it starts off.
    room = clearances(obstacles, np.array([start[:2], goal[:2]]), radius).min()
    ahead = distances_to(obstacles, max(room, min(half)) - _CELL_M, corner, cells, goal)
    backwards = search_poses(obstacles, half, corner, ahead, start, goal, most_entries)
    if not len(backwards):
        return None
    poses = np.vstack([backwards[::-1], goal])
    poses[:, 2] = np.unwrap(poses[:, 2])
    return poses


def straightened(obstacles: Obstacles, half: tuple[float, float], poses: Floats) -> Floats:
    """Skips every pose that can be skipped without passing much closer to anything."""
    gaps, kept = gaps_along(obstacles, half, poses), [0]
    while (first := kept[-1]) < len(poses) - 1:
        last = first + 1
        for further in range(first + 2, len(poses)):
            # Leaving a tight spot must not excuse a near miss far from it.
            wanted = 0.8 * gaps[first:further].min()
            line = np.linspace(poses[first], poses[further], further - first + 1)
            if (
                gaps_along(obstacles, half, line) >= np.maximum(wanted, 0.5 * gaps[first:further])
            ).all():
                last = further
            elif further > last + 6:
                break
        kept.append(last)
    return np.asarray(poses[kept])
