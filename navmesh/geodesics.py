"""Shortest paths between points that are on the navmesh."""

from typing import NamedTuple

import numpy as np

from navmesh.boundary import Boundary, is_clear
from navmesh.compiled import kernel, leaf
from navmesh.heap import pop, push
from navmesh.packed import Floats, Ints
from navmesh.planar import norm
from navmesh.visibility import Graph, tangents_from


class Scratch(NamedTuple):
    """A search's working memory. After one, `cost` and `came_from` describe each corner."""

    cost: Floats
    came_from: Ints
    exits: Floats
    seen: Ints
    lengths: Floats
    keys: Floats
    queued: Ints


def new_scratch(graph: Graph) -> Scratch:
    corners = graph.corners.shape[1]
    slots = corners + len(graph.targets) + 1
    return Scratch(
        np.empty(corners),
        np.empty(corners, np.int64),
        np.full(corners, np.inf),
        np.empty(corners, np.int64),
        np.empty(corners),
        np.empty(slots),
        np.empty(slots, np.int64),
    )


@leaf
def _search(
    boundary: Boundary,
    graph: Graph,
    scratch: Scratch,
    island: int,
    start: tuple[float, float],
    goal: tuple[float, float],
    greed: float,
) -> tuple[float, int]:
    """A* to the goal that `exits` describes (greed 1), or Dijkstra to all corners (greed 0).

    Returns the length to the goal and the last corner on the way.
    """
    corners, cost, keys, queued = graph.corners, scratch.cost, scratch.keys, scratch.queued
    for corner in range(graph.island_starts[island], graph.island_starts[island + 1]):
        cost[corner] = np.inf
    size = count = 0
    count += tangents_from(
        boundary, graph, island, start[0], start[1], scratch.seen, scratch.lengths
    )
    for k in range(count):
        corner = scratch.seen[k]
        cost[corner], scratch.came_from[corner] = scratch.lengths[k], -1
        ahead = greed * norm(corners[0, corner] - goal[0], corners[1, corner] - goal[1])
        size = push(keys, queued, size, cost[corner] + ahead, corner)
    best, last_corner = np.inf, -1
    while size and keys[0] < best:
        key, corner, size = pop(keys, queued, size)
        ahead = greed * norm(corners[0, corner] - goal[0], corners[1, corner] - goal[1])
        if key > cost[corner] + ahead:
            continue
        if cost[corner] + scratch.exits[corner] < best:
            best, last_corner = cost[corner] + scratch.exits[corner], corner
        for link in range(graph.starts[corner], graph.starts[corner + 1]):
            other, through = graph.targets[link], cost[corner] + graph.lengths[link]
            if through < cost[other] - 1e-10:
                cost[other], scratch.came_from[other] = through, corner
                ahead = greed * norm(corners[0, other] - goal[0], corners[1, other] - goal[1])
                size = push(keys, queued, size, through + ahead, other)
    return best, last_corner


@kernel
def pair_distances(
    boundary: Boundary, graph: Graph, scratch: Scratch, starts: Floats, goals: Floats, islands: Ints
) -> tuple[Floats, int]:
    """The geodesic of each pair (inf where `islands` is negative), and the last pair's last corner."""
    found, last_corner = np.full(len(starts), np.inf), -1
    for k, island in enumerate(islands):
        if island < 0:
            continue
        x, y, to_x, to_y = starts[k, 0], starts[k, 1], goals[k, 0], goals[k, 1]
        if is_clear(boundary, x, y, to_x, to_y):
            found[k], last_corner = norm(to_x - x, to_y - y), -1
            continue
        for j in range(
            tangents_from(boundary, graph, island, to_x, to_y, scratch.seen, scratch.lengths)
        ):
            scratch.exits[scratch.seen[j]] = scratch.lengths[j]
        found[k], last_corner = _search(boundary, graph, scratch, island, (x, y), (to_x, to_y), 1.0)
        for corner in range(graph.island_starts[island], graph.island_starts[island + 1]):
            scratch.exits[corner] = np.inf
    return found, last_corner


@kernel
def distance_table(
    boundary: Boundary,
    graph: Graph,
    scratch: Scratch,
    starts: Floats,
    start_islands: Ints,
    goals: Floats,
    goal_islands: Ints,
    symmetric: bool,
) -> Floats:
    """Geodesics from every start to every goal, with one search for each start."""
    exits = [(0, 0.0) for _ in range(0)]
    exit_starts = np.zeros(len(goals) + 1, np.int64)
    for goal, island in enumerate(goal_islands):
        x, y = goals[goal, 0], goals[goal, 1]
        for k in range(tangents_from(boundary, graph, island, x, y, scratch.seen, scratch.lengths)):
            exits.append((scratch.seen[k], scratch.lengths[k]))
        exit_starts[goal + 1] = len(exits)
    table = np.full((len(starts), len(goals)), np.inf)
    for start, island in enumerate(start_islands):
        x, y = starts[start, 0], starts[start, 1]
        _search(boundary, graph, scratch, island, (x, y), (x, y), 0.0)
        for goal in range(start if symmetric else 0, len(goals)):
            if goal_islands[goal] != island:
                continue
            to_x, to_y, best = goals[goal, 0], goals[goal, 1], np.inf
            for k in range(exit_starts[goal], exit_starts[goal + 1]):
                corner, length = exits[k]
                best = min(best, scratch.cost[corner] + length)
            if is_clear(boundary, x, y, to_x, to_y):
                best = norm(to_x - x, to_y - y)
            table[start, goal] = best
            if symmetric:
                table[goal, start] = best
    return table
