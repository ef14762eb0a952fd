"""Straight moves of the footprint, which join nearly every pose to floor where it can turn."""

import math
from typing import NamedTuple

import numpy as np

from navmesh.boundary import OFF_MESH, Boundary, island_at
from navmesh.compiled import kernel, leaf
from navmesh.heap import pop, push
from navmesh.obstacles import Obstacles, footprint_gap, nearest_obstacle
from navmesh.packed import Flags, Floats, Ints
from navmesh.planar import norm
from navmesh.se2_search import LEAST_GAP_M, SE2, gap_along, wrapped

_STEP_M, _LONGEST_M = 0.05, 3.0
# How far the centre may stray off the navmesh, which is itself only good to a millimetre.
_OFF_MESH_M = 0.002
_HEADINGS = 16
# A way round an open part bends this far to one side.
_DETOURS_M = (0.0, 0.4, -0.4, 0.8, -0.8)


class Terrain(NamedTuple):
    """What a base drives among. It can turn in the islands of `areas`, and gets to the `reached`.

    `half` is half its footprint, `disk` the navmesh's radius, and `circle` what it needs to turn.
    """

    obstacles: Obstacles
    areas: Boundary
    reached: Flags
    half: tuple[float, float]
    disk: float
    circle: float


@leaf
def _least_gap(terrain: Terrain, pose: SE2) -> float:
    """A pose may itself be closer to something than a move is otherwise allowed."""
    gap = footprint_gap(terrain.obstacles, pose[0], pose[1], pose[2], terrain.half, 0.01)[0]
    return max(min(LEAST_GAP_M, 0.6 * gap), 1e-4)


@leaf
def _keeps_to_navmesh(terrain: Terrain, start: SE2, end: SE2) -> bool:
    """An end beside an open part is nearer to it than the disk: from there, it may only leave."""
    dx, dy, disk = end[0] - start[0], end[1] - start[1], terrain.disk
    steps, before, has_fallen = int(norm(dx, dy) / _STEP_M) + 1, 0.0, False
    for step in range(steps + 1):
        x, y = start[0] + dx * step / steps, start[1] + dy * step / steps
        room = nearest_obstacle(terrain.obstacles, x, y, disk)[0]
        if has_fallen and room > before + _OFF_MESH_M:
            return False
        has_fallen |= room < min(before, disk) - _OFF_MESH_M
        before = min(before, room) if has_fallen else max(before, room)
    return True


@leaf
def _is_clear(terrain: Terrain, start: SE2, end: SE2, least: float) -> bool:
    if not _keeps_to_navmesh(terrain, start, end):
        return False
    return gap_along(terrain.obstacles, terrain.half, start, end, least) >= least


@leaf
def _slide(terrain: Terrain, pose: SE2, heading: float, least: float) -> tuple[float, float, int]:
    """Where a slide first has room to turn, and the area that is in, or else OFF_MESH."""
    obstacles, cos, sin, along = terrain.obstacles, math.cos(heading), math.sin(heading), 0.0
    while along < _LONGEST_M:
        along += _STEP_M
        x, y = pose[0] + along * cos, pose[1] + along * sin
        if nearest_obstacle(obstacles, x, y, terrain.circle)[0] >= terrain.circle:
            area = island_at(terrain.areas, x, y)
            if area != OFF_MESH:
                return x, y, area
        elif footprint_gap(obstacles, x, y, pose[2], terrain.half, least)[1] >= 0:
            break
    return pose[0], pose[1], OFF_MESH


@leaf
def slide_to_area(terrain: Terrain, pose: SE2) -> tuple[float, float, int]:
    """The end of a straight move to a turning area, a reached one if it can, and that area."""
    x, y, yaw = pose
    room, near_x, near_y = nearest_obstacle(terrain.obstacles, x, y, terrain.circle)
    area = island_at(terrain.areas, x, y) if room >= terrain.circle else OFF_MESH
    if area != OFF_MESH:
        return x, y, area
    least, away = _least_gap(terrain, pose), math.atan2(y - near_y, x - near_x)
    found = (x, y, OFF_MESH)
    for k in range(2 * _HEADINGS):
        # Straight away from what is nearest and straight back come first, then ever more aside.
        aside = (k // 2 + 1) // 2 * (math.tau / _HEADINGS) * (1 if k // 2 % 2 else -1)
        heading = aside + (yaw + math.pi if k % 2 else away)
        to_x, to_y, area = _slide(terrain, pose, heading, least)
        if area == OFF_MESH or area == found[2]:
            continue
        if _is_clear(terrain, pose, (to_x, to_y, yaw), least):
            found = (to_x, to_y, area)
            if terrain.reached[area]:
                break
    return found


@leaf
def slide_between(terrain: Terrain, start: SE2, goal: SE2, way: Floats) -> int:
    """Writes the poses of a short way into `way`, which has 5 rows. Returns how many, or 0."""
    way[0, 0], way[0, 1], way[0, 2] = start
    end = (goal[0], goal[1], start[2] + wrapped(goal[2] - start[2]))
    if _is_clear(terrain, start, end, min(_least_gap(terrain, start), _least_gap(terrain, goal))):
        way[1, 0], way[1, 1], way[1, 2] = end
        return 2
    (x, y, area), (to_x, to_y, to_area) = (
        slide_to_area(terrain, start),
        slide_to_area(terrain, goal),
    )
    if area == OFF_MESH or to_area == OFF_MESH:
        return 0
    out, back = (x, y, start[2]), (to_x, to_y, end[2])
    length = max(norm(to_x - x, to_y - y), 1e-9)
    for detour in _DETOURS_M:
        aside_x, aside_y = detour * (y - to_y) / length, detour * (to_x - x) / length
        bend = ((x + to_x) / 2 + aside_x, (y + to_y) / 2 + aside_y, (start[2] + end[2]) / 2)
        if _is_clear(terrain, out, bend, LEAST_GAP_M) and _is_clear(
            terrain, bend, back, LEAST_GAP_M
        ):
            for row, pose in enumerate((out, bend, back, end)):
                way[row + 1, 0], way[row + 1, 1], way[row + 1, 2] = pose
            return 5
    return 0


@kernel
def slide_out_of(terrain: Terrain, pose: SE2) -> tuple[float, float, int]:
    return slide_to_area(terrain, pose)


@kernel
def short_way(terrain: Terrain, start: SE2, goal: SE2) -> Floats:
    way = np.empty((5, 3))
    return way[: slide_between(terrain, start, goal, way)]


@kernel
def link_areas(terrain: Terrain, tips: Floats, areas: Ints, groups: Ints) -> Floats:
    """Slides from tip to tip that join the areas' `groups`, which it merges in place.

    An area's tips point into the gaps round it. A row is two tips' numbers and the yaw to hold.
    """
    pairs = [(0.0, 0, 0) for _ in range(0)]
    for one in range(len(tips)):
        for other in range(one):
            length = norm(tips[one, 0] - tips[other, 0], tips[one, 1] - tips[other, 1])
            if areas[one] != areas[other] and length < _LONGEST_M:
                pairs.append((length, one, other))
    keys, queued, size = np.empty(len(pairs)), np.empty(len(pairs), np.int64), 0
    for k in range(len(pairs)):
        size = push(keys, queued, size, pairs[k][0], k)
    links, count = np.empty((len(groups), 3)), 0
    while size:
        _, k, size = pop(keys, queued, size)
        _, one, other = pairs[k]
        kept, merged = groups[areas[one]], groups[areas[other]]
        if kept == merged:
            continue
        x, y, to_x, to_y = tips[one, 0], tips[one, 1], tips[other, 0], tips[other, 1]
        # Its narrower side leads.
        yaw = math.atan2(to_y - y, to_x - x) + (terrain.half[1] > terrain.half[0]) * math.pi / 2
        if _is_clear(terrain, (x, y, yaw), (to_x, to_y, yaw), LEAST_GAP_M):
            links[count, 0], links[count, 1], links[count, 2] = one, other, yaw
            count += 1
            for area in range(len(groups)):
                groups[area] = kept if groups[area] == merged else groups[area]
    return links[:count]
