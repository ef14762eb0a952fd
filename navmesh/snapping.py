"""Moves a point onto the navmesh without taking it through a wall."""

import numpy as np

from navmesh.boundary import OFF_MESH, Boundary, island_at
from navmesh.compiled import kernel, leaf
from navmesh.grid import overlapping
from navmesh.obstacles import FLOOR_EDGE, Obstacles
from navmesh.packed import Floats, Ints
from navmesh.planar import crosses_outline, nearest_on_segment, norm, outline_distance


@leaf
def _is_walled_off(
    obstacles: Obstacles, near: Ints, x: float, y: float, to_x: float, to_y: float, over_low: bool
) -> bool:
    outlines = obstacles.outlines
    left, bottom, right, top = min(x, to_x), min(y, to_y), max(x, to_x), max(y, to_y)
    for k in range(overlapping(obstacles.grid, outlines.boxes, left, bottom, right, top, near)):
        index = near[k]
        if obstacles.sources[index] == FLOOR_EDGE or (over_low and not obstacles.tall[index]):
            continue
        crosses = crosses_outline(outlines, index, x, y, to_x, to_y)
        if crosses and outline_distance(outlines, index, x, y) > 0:
            return True
    return False


@kernel
def snap_points(
    boundary: Boundary, obstacles: Obstacles, points: Floats, limit: float
) -> tuple[Floats, Ints]:
    """Each point's place on the navmesh and its island, or OFF_MESH if none is within `limit`.

    A point may leave an obstacle that it is in. It only passes over another one if that is lower
    than the robot and there is no other way.
    """
    vertices, snapped = boundary.vertices, points.copy()
    islands, near = np.empty(len(points), np.int64), np.empty(len(obstacles.tall), np.int64)
    for k in range(len(points)):
        x, y = points[k, 0], points[k, 1]
        islands[k] = island_at(boundary, x, y)
        for over_low in (False, True):
            if islands[k] != OFF_MESH:
                break
            least = limit
            for edge, end in enumerate(boundary.following):
                px, py = nearest_on_segment(
                    x, y, vertices[edge, 0], vertices[edge, 1], vertices[end, 0], vertices[end, 1]
                )
                moved = norm(px - x, py - y)
                if moved <= least and not _is_walled_off(obstacles, near, x, y, px, py, over_low):
                    least, snapped[k, 0], snapped[k, 1] = moved, px, py
                    islands[k] = boundary.islands[edge]
    return snapped, islands
