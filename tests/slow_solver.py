"""Geodesics the plain way, sharing no code with the navmesh: buffers and every line of sight."""

import numpy as np
import shapely
from scipy.sparse.csgraph import shortest_path

# Arcs are drawn inside the true ones, by under 1 mm at the radii that the tests use.
_PIECES_PER_QUARTER = 12


def slow_outline(vertices, low=0.03, high=1.5):
    """A hull's part between two heights: its vertices there, and where its chords leave."""
    z = vertices[:, 2]
    if z.max() <= low or z.min() >= high:
        return shapely.Polygon()
    points = list(vertices[(z >= low) & (z <= high)])
    for level in (low, high):
        for below in vertices[z < level]:
            above = vertices[z > level]
            points += list(below + (above - below) * (level - below[2]) / (above[:, 2:] - below[2]))
    return shapely.multipoints(np.array(points)[:, :2]).convex_hull


def slow_barriers(floor, solids):
    return shapely.union_all([floor.boundary, *map(slow_outline, solids)])


def slow_free_space(floor, solids, radius):
    parts = [floor.boundary, *map(slow_outline, solids)]
    return floor - shapely.union_all(shapely.buffer(parts, radius, quad_segs=_PIECES_PER_QUARTER))


def slow_geodesics(free, points):
    """Between all the points; inf where there is no way."""
    nodes = np.vstack([points, np.unique(shapely.get_coordinates(free), axis=0)])
    ones, others = np.triu_indices(len(nodes), 1)
    roomy = free.buffer(1e-7, join_style="mitre")
    shapely.prepare(roomy)
    lines = shapely.linestrings(np.stack([nodes[ones], nodes[others]], axis=1))
    lengths = np.zeros((len(nodes), len(nodes)))
    lengths[ones, others] = shapely.length(lines) * shapely.covers(roomy, lines)
    return shortest_path(lengths, directed=False, indices=range(len(points)))[:, : len(points)]
