"""Where a disk's centre can be: the floor, less every obstacle grown by the disk's radius.

A union of hundreds of grown outlines is slow, and nearly all of their edges end up hidden. So the
hidden stretches are clipped away first, and GEOS only assembles the few that remain.
"""

import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from navmesh.compiled import kernel, leaf
from navmesh.gaps import gaps_between
from navmesh.grid import Grid, build_grid, overlapping
from navmesh.obstacles import Obstacles, clearances
from navmesh.packed import Flags, Floats, Ints, Packed, from_starts
from navmesh.planar import norm
from navmesh.tolerances import (
    ARC_M,
    FINE_ARC_M,
    GRAZE_M,
    GRID_DIGITS,
    GRID_M,
    SCRAP_M2,
    SIMPLIFY_M,
    SLIVER_M2,
    SQUEEZE_M,
)

# Each outline grows by a slightly different amount, so that no two edges coincide.
_JITTER_M = 2e-5
_OVERSHOOT_M = 1e-9
_CROWD = 200
# The polygon round a corner's arc, where a centimetre or two do not matter.
_ROUGH_TURN_RAD = math.pi / 6


def free_islands(
    floor: BaseGeometry, obstacles: Obstacles, radius: float
) -> tuple[list[shapely.Polygon], Ints]:
    """The connected pieces of free space, largest first, and the outlines that border them."""
    excess, radii = np.full((2, obstacles.outlines.size), [[ARC_M], [radius]])
    while True:
        widest_turns = np.minimum(2 * np.arccos(radius / (radius + excess)), math.pi / 4)
        grown = from_starts(*_grow(obstacles.outlines, radii, widest_turns))
        grid = build_grid(grown.boxes, 1.0)
        corners, chains, exposed = _exposed_chains(grown, grid)
        bordering = np.flatnonzero(exposed)
        pairs, spare = _close_calls(obstacles, bordering, radius)
        squeezed = pairs[spare < SQUEEZE_M]
        if (excess[pairs] == FINE_ARC_M).all() and (radii[squeezed] < radius).all():
            break
        excess[pairs], radii[squeezed] = FINE_ARC_M, radius - SQUEEZE_M
    islands = _enclosed(floor, obstacles._replace(outlines=grown, grid=grid), corners, chains)
    return islands[:1] + [island for island in islands[1:] if island.area >= SCRAP_M2], bordering


def rough_islands(
    floor: BaseGeometry, obstacles: Obstacles, radius: float
) -> list[shapely.Polygon]:
    """Faster, with the scraps kept. Corners take up to 4% of the radius more than they should."""
    radii, turns = np.full((2, obstacles.outlines.size), [[radius], [_ROUGH_TURN_RAD]])
    grown = from_starts(*_grow(obstacles.outlines, radii, turns))
    grid = build_grid(grown.boxes, 1.0)
    corners, chains, _ = _exposed_chains(grown, grid)
    return _enclosed(floor, obstacles._replace(outlines=grown, grid=grid), corners, chains)


def _enclosed(
    floor: BaseGeometry, grown: Obstacles, corners: Floats, chains: Ints
) -> list[shapely.Polygon]:
    """The free faces that the exposed chains enclose, largest first."""
    if not len(corners):
        return []
    lines = shapely.multilinestrings(shapely.linestrings(corners, indices=chains))
    faces = _faces(lines)
    faces = faces[shapely.area(faces) > SLIVER_M2]
    # No edge of free space runs through a face, so one point tells whether all of it is free.
    probes = shapely.get_coordinates(shapely.point_on_surface(faces))
    free = shapely.contains_xy(floor, *probes.T) & (clearances(grown, probes, 0.1) > 0)
    islands = _on_grid(shapely.multipolygons(faces[free])) if free.any() else []
    islands.sort(key=lambda island: (-round(island.area, 6), island.bounds))
    return islands


def _close_calls(obstacles: Obstacles, which: Ints, radius: float) -> tuple[Ints, Floats]:
    """Pairs that the disk only just passes between, and what it has to spare on each side.

    Coarse arcs would shut those gaps.
    """
    gaps, pairs = gaps_between(obstacles.outlines, which, 2 * (radius + ARC_M + SQUEEZE_M))
    wide = np.flatnonzero(gaps[:, 0] > 2 * (radius - GRAZE_M))
    middles = (gaps[wide, 1:3] + gaps[wide, 3:5]) / 2
    passable = wide[clearances(obstacles, middles, 2 * radius) > radius - GRAZE_M]
    return pairs[passable], gaps[passable, 0] / 2 - radius


def _faces(lines: BaseGeometry) -> np.ndarray:
    """Every line is part of a closed ring, so a long one left over means that noding went wrong.

    The short ones are overshoots. GEOS does not check its floating-point noding of lines. Its snap
    rounding cannot go wrong, but takes three times as long.
    """
    faces, *left_over = shapely.polygonize_full([shapely.union_all(lines)])
    if shapely.length(left_over).sum() > 10 * GRID_M and _longest(left_over) > 10 * GRID_M:
        faces = shapely.polygonize([shapely.union_all(lines, grid_size=GRAZE_M)])
    return np.asarray(shapely.get_parts(shapely.set_precision(faces, 0, mode="pointwise")))


def _longest(collections: list[BaseGeometry]) -> float:
    return float(shapely.length(shapely.get_parts(collections)).max())


def _on_grid(region: BaseGeometry) -> list[shapely.Polygon]:
    plain = shapely.simplify(region, SIMPLIFY_M, preserve_topology=False)
    rounded = shapely.transform(plain, lambda points: points.round(GRID_DIGITS))
    if not rounded.is_valid:  # A neck thinner than the grid: only GEOS's slower rounding mends it.
        rounded = shapely.set_precision(region, GRID_M)
    parts = shapely.get_parts(shapely.remove_repeated_points(shapely.normalize(rounded)))
    return list(shapely.orient_polygons(parts[shapely.area(parts) > SLIVER_M2]))


@kernel
def _grow(outlines: Packed, radii: Floats, widest_turns: Floats) -> tuple[Floats, Ints]:
    """Each side moves out by its outline's radius; each corner becomes tangents to its arc."""
    points, starts = outlines.points, outlines.starts
    room = len(points)
    for widest_turn in widest_turns:
        room += int(2 * math.pi / widest_turn) + 2
    grown = np.empty((room, 2))
    new_starts = np.zeros(len(starts), np.int64)
    count = 0
    for shape in range(len(starts) - 1):
        first, last = starts[shape], starts[shape + 1]
        own_radius = radii[shape] + _JITTER_M * (shape * 0.6180339887498949 % 1)
        heading = math.atan2(
            points[first, 1] - points[last - 1, 1], points[first, 0] - points[last - 1, 0]
        )
        for row in range(first, last):
            x, y = points[row, 0], points[row, 1]
            after = row + 1 if row + 1 < last else first
            onward = math.atan2(points[after, 1] - y, points[after, 0] - x)
            turn = (onward - heading + 0.5) % (2 * math.pi) - 0.5 if after != row else 2 * math.pi
            pieces = math.ceil(turn / widest_turns[shape]) if turn > 1e-7 else 0
            for piece in range(pieces):
                angle = heading + (piece + 0.5) * turn / pieces
                reach = own_radius / math.cos(turn / pieces / 2)
                grown[count, 0] = x + reach * math.sin(angle)
                grown[count, 1] = y - reach * math.cos(angle)
                count += 1
            heading = onward
        new_starts[shape + 1] = count
    return grown[:count], new_starts


@leaf
def _hidden_stretch(
    sides: Floats, first: int, last: int, x: float, y: float, dx: float, dy: float
) -> tuple[float, float]:
    """The shares of a segment between which it is more than the overshoot inside a polygon."""
    enter, leave = 0.0, 1.0
    for side in range(first, last):
        outside = sides[side, 0] * x + sides[side, 1] * y - sides[side, 2]
        rate = sides[side, 0] * dx + sides[side, 1] * dy
        if outside >= 0:
            if outside + rate >= 0:
                return 1.0, 0.0
            enter = max(enter, -outside / rate)
        elif outside + rate > 0:
            leave = min(leave, -outside / rate)
    return enter, leave


@leaf
def _cut_out(stretches: Floats, count: int, enter: float, leave: float) -> int:
    """Removes (enter, leave) from the first `count` stretches, and returns how many are left."""
    for k in range(count - 1, -1, -1):
        start, end = stretches[k, 0], stretches[k, 1]
        if leave <= start or enter >= end:
            continue
        count -= 1
        stretches[k, 0], stretches[k, 1] = stretches[count, 0], stretches[count, 1]
        for low, high in ((start, enter), (leave, end)):
            if low < high:
                stretches[count, 0], stretches[count, 1] = low, high
                count += 1
    return count


@kernel
def _exposed_chains(grown: Packed, grid: Grid) -> tuple[Floats, Ints, Flags]:
    """The stretches of edge that nothing hides: corners, their chain's number, and who has any.

    Each runs a little past where it is hidden, so that GEOS finds it crossing its neighbour.
    """
    points, starts, boxes = grown
    sides = np.empty((len(points), 3))
    for shape in range(len(boxes)):
        before = starts[shape + 1] - 1
        for row in range(starts[shape], starts[shape + 1]):
            nx, ny = points[row, 1] - points[before, 1], points[before, 0] - points[row, 0]
            nx, ny = nx / norm(nx, ny), ny / norm(nx, ny)
            sides[row, 0], sides[row, 1] = nx, ny
            sides[row, 2] = nx * points[row, 0] + ny * points[row, 1] - _OVERSHOOT_M
            before = row
    near, stretches = np.empty(len(boxes), np.int64), np.empty((len(boxes) + 2, 2))
    found = [(0.0, 0.0, 0) for _ in range(0)]
    chain, exposed = -1, np.zeros(len(boxes), np.bool_)
    for shape in range(len(boxes)):
        box = boxes[shape]
        neighbours = overlapping(grid, boxes, box[0], box[1], box[2], box[3], near)
        # In a crowd, they come in order of place, and those from one side hide little between them.
        for k in range(_CROWD if neighbours > _CROWD else 0):
            far = k + (k * 104729) % (neighbours - k)
            near[k], near[far] = near[far], near[k]
        x, y = points[starts[shape + 1] - 1, 0], points[starts[shape + 1] - 1, 1]
        joined = False
        for row in range(starts[shape], starts[shape + 1]):
            to_x, to_y = points[row, 0], points[row, 1]
            stretches[0, 0], stretches[0, 1], count = 0.0, 1.0, 1
            for k in range(neighbours):
                other = near[k]
                if (
                    other == shape
                    or boxes[other, 0] > max(x, to_x)
                    or boxes[other, 2] < min(x, to_x)
                ):
                    continue
                if boxes[other, 1] > max(y, to_y) or boxes[other, 3] < min(y, to_y):
                    continue
                enter, leave = _hidden_stretch(
                    sides, starts[other], starts[other + 1], x, y, to_x - x, to_y - y
                )
                if enter < leave:
                    count = _cut_out(stretches, count, enter, leave)
                    if count == 0:
                        near[0], near[k] = other, near[0]  # It probably hides the next edge too.
                        break
            for k in range(count):
                start, end = stretches[k, 0], stretches[k, 1]
                if not (joined and start == 0.0):
                    chain, exposed[shape] = chain + 1, True
                    found.append((x + start * (to_x - x), y + start * (to_y - y), chain))
                joined = end == 1.0 and count == 1
                if end == 1.0:
                    found.append((to_x, to_y, chain))
                else:
                    found.append((x + end * (to_x - x), y + end * (to_y - y), chain))
            x, y, joined = to_x, to_y, joined and count == 1
    corners, chains = np.empty((len(found), 2)), np.empty(len(found), np.int64)
    for k in range(len(found)):
        corners[k, 0], corners[k, 1], chains[k] = found[k]
    return corners, chains, exposed
