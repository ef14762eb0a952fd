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
    graph: Graph, scratch: Scratch, island: int, count: int, goal: tuple[float, float], greed: float
) -> tuple[float, int]:
    """A* to the goal that `exits` describes (greed 1), or Dijkstra to all corners (greed 0).

    It starts from the first `count` of `seen`. Returns the goal's length and its last corner.
    """
    corners, starts, targets = graph.corners, graph.starts, graph.targets
    cost, keys, queued = scratch.cost, scratch.keys, scratch.queued
    for corner in range(graph.island_starts[island], graph.island_starts[island + 1]):
        cost[corner] = np.inf
    size = 0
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
        for first_link in range(starts[corner], starts[corner + 1]):
            here, link = corner, first_link
            # Most corners lie on an arc and have one way on, so they need not wait in the queue.
            while cost[here] + graph.lengths[link] < cost[targets[link]] - 1e-10:
                other, through = targets[link], cost[here] + graph.lengths[link]
                cost[other], scratch.came_from[other] = through, here
                if starts[other + 1] - starts[other] != 2:
                    ahead = greed * norm(corners[0, other] - goal[0], corners[1, other] - goal[1])
                    size = push(keys, queued, size, through + ahead, other)
                    break
                if through + scratch.exits[other] < best:
                    best, last_corner = through + scratch.exits[other], other
                here, link = other, starts[other] + (targets[starts[other]] == here)
    return best, last_corner


@kernel
def pair_distances(
    boundary: Boundary, graph: Graph, scratch: Scratch, starts: Floats, goals: Floats, islands: Ints
) -> tuple[Floats, int]:
    """Each pair's geodesic (inf where `islands` is negative), and the last pair's last corner."""
    seen, lengths = scratch.seen, scratch.lengths
    found, last_corner = np.full(len(starts), np.inf), -1
    for k, island in enumerate(islands):
        if island < 0:
            continue
        x, y, to_x, to_y = starts[k, 0], starts[k, 1], goals[k, 0], goals[k, 1]
        if is_clear(boundary, x, y, to_x, to_y):
            found[k], last_corner = norm(to_x - x, to_y - y), -1
            continue
        for j in range(tangents_from(boundary, graph, island, to_x, to_y, seen, lengths)):
            scratch.exits[seen[j]] = lengths[j]
        count = tangents_from(boundary, graph, island, x, y, seen, lengths)
        found[k], last_corner = _search(graph, scratch, island, count, (to_x, to_y), 1.0)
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
    before: Ints,
) -> Floats:
    """Geodesics from every start to every goal, with one search for each start.

    If `before` has a row for each start, it gets the corner that comes before each goal, then
    before each corner, or -1 for the start itself.
    """
    exit_starts, exits, exit_lengths = _tangents_of(boundary, graph, scratch, goals, goal_islands)
    table = np.full((len(starts), len(goals)), np.inf)
    seen, lengths, cost = scratch.seen, scratch.lengths, scratch.cost
    for start, island in enumerate(start_islands):
        x, y = starts[start, 0], starts[start, 1]
        if symmetric:
            count = exit_starts[start + 1] - exit_starts[start]
            for k in range(count):
                seen[k] = exits[exit_starts[start] + k]
                lengths[k] = exit_lengths[exit_starts[start] + k]
        else:
            count = tangents_from(boundary, graph, island, x, y, seen, lengths)
        _search(graph, scratch, island, count, (x, y), 0.0)
        for corner in range(len(cost) if len(before) else 0):
            before[start, len(goals) + corner] = scratch.came_from[corner]
        for goal in range(start if symmetric else 0, len(goals)):
            if goal_islands[goal] != island:
                continue
            to_x, to_y, best, last = goals[goal, 0], goals[goal, 1], np.inf, -1
            if is_clear(boundary, x, y, to_x, to_y):
                best = norm(to_x - x, to_y - y)
            else:
                for k in range(exit_starts[goal], exit_starts[goal + 1]):
                    if cost[exits[k]] + exit_lengths[k] < best:
                        best, last = cost[exits[k]] + exit_lengths[k], exits[k]
            if len(before):
                before[start, goal] = last
            table[start, goal] = best
            if symmetric:
                table[goal, start] = best
    return table


@kernel
def _tangents_of(
    boundary: Boundary, graph: Graph, scratch: Scratch, points: Floats, islands: Ints
) -> tuple[Ints, Ints, Floats]:
    """Where each point's rows start, and in them its tangent corners and their distances."""
    found = [(0, 0.0) for _ in range(0)]
    starts = np.zeros(len(points) + 1, np.int64)
    for point, island in enumerate(islands):
        x, y = points[point, 0], points[point, 1]
        for k in range(tangents_from(boundary, graph, island, x, y, scratch.seen, scratch.lengths)):
            found.append((scratch.seen[k], scratch.lengths[k]))
        starts[point + 1] = len(found)
    corners, lengths = np.empty(len(found), np.int64), np.empty(len(found))
    for k in range(len(found)):
        corners[k], lengths[k] = found[k]
    return starts, corners, lengths
