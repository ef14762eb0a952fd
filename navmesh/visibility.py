"""The graph that holds every shortest path: corners, joined by lines tangent at both ends."""

from typing import NamedTuple

import numpy as np

from navmesh.boundary import Boundary, is_clear, sides_at
from navmesh.compiled import kernel, leaf
from navmesh.packed import Floats, Ints, starts_of
from navmesh.planar import norm
from navmesh.tolerances import GRAZE_M


class Graph(NamedTuple):
    """`corners` has rows x, y, then the directions of the edges in and out, one column a corner.

    Island `i` has corners `island_starts[i]` up to the next. Corner `c` links to
    `targets[starts[c]:starts[c + 1]]`, at `lengths`.
    """

    corners: Floats
    island_starts: Ints
    starts: Ints
    targets: Ints
    lengths: Floats


def build_graph(boundary: Boundary, island_count: int) -> Graph:
    before, after = sides_at(boundary.vertices, boundary.following)
    # A taut path only bends where the obstacle sticks out.
    reflex = before[:, 0] * after[:, 1] < before[:, 1] * after[:, 0]
    corners = np.ascontiguousarray(np.hstack([boundary.vertices, before, after])[reflex].T)
    island_starts = starts_of(np.bincount(boundary.islands[reflex], minlength=island_count))
    pairs = _tangent_pairs(boundary, corners, island_starts)
    links = np.concatenate([pairs, pairs[:, ::-1]])
    sources, targets = links[np.argsort(links[:, 0], kind="stable")].T
    lengths = np.hypot(*(corners[:2, sources] - corners[:2, targets]))
    starts = starts_of(np.bincount(sources, minlength=corners.shape[1]))
    return Graph(corners, island_starts, starts, targets.copy(), lengths)


@leaf
def _is_tangent(corners: Floats, corner: int, dx: float, dy: float) -> bool:
    """Whether a line through the corner, along (dx, dy), keeps the obstacle on one side."""
    before = corners[2, corner] * dy - corners[3, corner] * dx
    after = corners[4, corner] * dy - corners[5, corner] * dx
    return (min(before, after) < 3 * GRAZE_M) & (max(before, after) > -3 * GRAZE_M)


@leaf
def tangents_from(
    boundary: Boundary, graph: Graph, island: int, x: float, y: float, seen: Ints, lengths: Floats
) -> int:
    """Writes the corners where a path from (x, y) can first bend, and returns how many."""
    corners, count = graph.corners, 0
    for corner in range(graph.island_starts[island], graph.island_starts[island + 1]):
        to_x, to_y = corners[0, corner], corners[1, corner]
        if _is_tangent(corners, corner, to_x - x, to_y - y) and is_clear(
            boundary, x, y, to_x, to_y
        ):
            seen[count], lengths[count] = corner, norm(to_x - x, to_y - y)
            count += 1
    return count


@kernel
def _tangent_pairs(boundary: Boundary, corners: Floats, island_starts: Ints) -> Ints:
    found = [(0, 0) for _ in range(0)]
    tangent = np.empty(corners.shape[1], np.bool_)
    for island in range(len(island_starts) - 1):
        first, last = island_starts[island], island_starts[island + 1]
        for corner in range(first, last):
            x, y = corners[0, corner], corners[1, corner]
            # Unsigned and free of branches, so that this loop over all pairs is vectorised.
            for other in range(np.uint64(first), np.uint64(corner)):
                dx, dy = corners[0, other] - x, corners[1, other] - y
                tangent[other] = _is_tangent(corners, corner, dx, dy) & _is_tangent(
                    corners, other, dx, dy
                )
            for seen in range(first, corner):
                if tangent[seen] and is_clear(boundary, x, y, corners[0, seen], corners[1, seen]):
                    found.append((corner, seen))
    pairs = np.empty((len(found), 2), np.int64)
    for k in range(len(found)):
        pairs[k, 0], pairs[k, 1] = found[k]
    return pairs
