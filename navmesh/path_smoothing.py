"""Pushes a path away from obstacles where there is room, like a band under tension."""

import shapely

from navmesh.boundary import Boundary, is_clear
from navmesh.compiled import kernel
from navmesh.obstacles import Obstacles, nearest_obstacle
from navmesh.packed import Floats
from navmesh.planar import norm

_SPACING_M = 0.08
_STRAIGHT_M = 0.002


def smooth_path(
    boundary: Boundary,
    obstacles: Obstacles,
    corners: Floats,
    clearance: float,
    passes: tuple[int, ...] = (40, 20),
) -> Floats:
    """A path on the same side of every obstacle, `clearance` from them or else midway between."""
    line = shapely.LineString(corners)
    # Pushing spreads the points out, so the second round spaces them again.
    for rounds in passes:
        line = shapely.segmentize(shapely.simplify(line, 1e-9), _SPACING_M)
        points = shapely.get_coordinates(line)
        line = shapely.LineString(
            _relax(boundary, obstacles, points, clearance + _STRAIGHT_M, rounds)
        )
    return shapely.get_coordinates(shapely.simplify(line, _STRAIGHT_M / 10))


@kernel
def _relax(
    boundary: Boundary, obstacles: Obstacles, points: Floats, wanted: float, rounds: int
) -> Floats:
    for _ in range(rounds):
        largest_move = 0.0
        for k in range(1, len(points) - 1):
            ax, ay, bx, by = points[k - 1, 0], points[k - 1, 1], points[k + 1, 0], points[k + 1, 1]
            x, y = (ax + bx) / 2, (ay + by) / 2
            span = max(norm(bx - ax, by - ay), 1e-9)
            left_x, left_y = (ay - by) / span, (bx - ax) / span
            room, from_x, from_y = nearest_obstacle(obstacles, x, y, wanted)
            side = 1.0 if (x - from_x) * left_x + (y - from_y) * left_y > 0 else -1.0
            # Pushes are sideways and short, so the path cannot fold or jump a ridge.
            push = min(wanted - room, span / 4)
            while push > 5e-4:
                to_x, to_y = x + side * push * left_x, y + side * push * left_y
                if nearest_obstacle(obstacles, to_x, to_y, wanted)[0] > room + 0.3 * push:
                    x, y = to_x, to_y
                    break
                push /= 2
            if is_clear(boundary, ax, ay, x, y) and is_clear(boundary, x, y, bx, by):
                largest_move = max(largest_move, norm(x - points[k, 0], y - points[k, 1]))
                points[k, 0], points[k, 1] = x, y
        if largest_move < 1e-4:
            break
    return points
