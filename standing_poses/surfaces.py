"""Finds, from colliders alone, the flat tops of furniture and the gaps under it."""

import numpy as np

from navmesh.compiled import kernel
from navmesh.covering import areas
from navmesh.packed import Flags, Floats, Ints, Packed, bounds_of, join
from navmesh.planar import box_distance, outline_distance
from navmesh.slicing import slice_each, slice_solids
from standing_poses.volumes import Volume
from standing_poses.world import STATIC, World

_CELL_M = 0.02
_MOST_CELLS_ACROSS = 200
# Convex pieces of one scanned top differ in height by about this much.
_LEVEL_M = 0.02
_LEAST_SIDE_M = 0.12
_HEADROOMS_M = (0.25, 0.15, 0.08)
_MOST_PER_LEVEL = 6
# Lower than this nothing fits under furniture; higher, it is in plain view.
_GAP_M = (0.045, 0.3)


class _Raster:
    """One object's solids, turned square to its yaw, over a lattice of cells."""

    def __init__(self, world: World, which: Ints, yaw: float) -> None:
        cos, sin = np.cos(yaw), np.sin(yaw)
        self._turn = np.array([[cos, -sin, 0, 0], [sin, cos, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
        self._owner = int(world.owners[which[0]])
        self.solids = world.solids.take(which).moved(self._turn.T)
        self._low = self.solids.boxes[:, :2].min(axis=0)
        span = np.maximum(self.solids.boxes[:, 3:5].max(axis=0) - self._low, 1e-6)
        self._counts = np.clip(np.ceil(span / _CELL_M), 1, _MOST_CELLS_ACROSS).astype(np.int64)
        self._cell = span / self._counts
        self._in_the_way = self.solids

    def allow_for(self, others: Packed) -> None:
        self._in_the_way = join(self.solids, others.moved(self._turn.T))

    def covered_by(self, outlines: Packed) -> Flags:
        """Bridges the seams between convex pieces."""
        return _paint(outlines, self._low, self._cell, self._counts, 0.004)

    def touched_between(self, low: float, high: float) -> Flags:
        outlines = slice_solids(self._in_the_way, low, high)[0]
        return _paint(outlines, self._low, self._cell, self._counts, self._cell.max() / 2)

    def largest(self, free: Flags) -> tuple[slice, slice] | None:
        i, j, k, m = _largest_rectangle(free, np.ceil(_LEAST_SIDE_M / self._cell))
        return (slice(i, k), slice(j, m)) if k > i else None

    def volume(
        self, cells: tuple[slice, slice], carrier: int, bottom: float, height: float
    ) -> Volume:
        first, last = np.array([[side.start for side in cells], [side.stop for side in cells]])
        centre = np.append(self._low + self._cell * (first + last) / 2, bottom + height / 2)
        half, axes = np.append(self._cell * (last - first), height) / 2, self._turn[:3, :3]
        return Volume(self._owner, carrier, axes @ centre, axes, half)


def find_surfaces(world: World, which: Ints, yaw: float) -> list[Volume]:
    """Boxes of free space that rest on one object's solids, highest first."""
    raster, extent = _Raster(world, which, yaw), bounds_of(world.solids.boxes[which])
    headroom = np.array([0, 0, _HEADROOMS_M[0]])
    near = world.near(extent[:3], extent[3:] + headroom)
    owners = world.owners[near]
    # A cabinet under a worktop has no top. What can be moved takes up a surface but leaves it one.
    built_in = ~(world.loose | world.small)[owners] & (owners != world.owners[which[0]])
    raster.allow_for(world.solids.take(near[built_in]))
    boxes, carriers = raster.solids.boxes, world.carriers[which]
    tops, left, volumes = boxes[:, 5], np.ones(len(which), bool), []
    while left.any():
        highest = int(np.where(left, tops, -np.inf).argmax())
        top, carrier = tops[highest], int(carriers[highest])
        level = np.flatnonzero(left & (tops > top - _LEVEL_M) & (carriers == carrier))
        left[level] = False
        if (boxes[level, 3:5].max(axis=0) - boxes[level, :2].min(axis=0)).min() < _LEAST_SIDE_M:
            continue
        faces = slice_each(raster.solids, level, tops[level] - _LEVEL_M / 2, tops[level] + 1)
        taken = {room: raster.touched_between(top + 0.01, top + room) for room in _HEADROOMS_M}
        free = raster.covered_by(faces) & ~taken[min(taken)]
        for _ in range(_MOST_PER_LEVEL):
            if (cells := raster.largest(free)) is None:
                break
            free[cells] = False
            room = max(room for room, cover in taken.items() if not cover[cells].any())
            volumes.append(raster.volume(cells, carrier, top, room))
    return volumes


def plan_widths(outlines: Packed) -> Floats:
    """How thick each outline is, at any angle: exact for a thin one, and 0.7 for a unit square."""
    diagonals = np.hypot(*(outlines.boxes[:, 2:] - outlines.boxes[:, :2]).T)
    return np.asarray(areas(outlines) / np.maximum(diagonals, 1e-9))


def find_gap(world: World, which: Ints, yaw: float) -> Volume | None:
    """The largest low space between the floor and an object's underside."""
    boxes, floor_z = world.solids.boxes[which], world.floor_z
    wide = (boxes[:, 3:5] - boxes[:, :2]).min(axis=1) > _LEAST_SIDE_M / 2
    lifted = wide & (boxes[:, 2] > floor_z + _GAP_M[0]) & (boxes[:, 2] < floor_z + _GAP_M[1])
    if not lifted.any():
        return None
    raster, roof = _Raster(world, which, yaw), float(boxes[lifted, 2].min())
    roofed = raster.covered_by(slice_solids(raster.solids, roof, floor_z + _GAP_M[1])[0])
    cells = raster.largest(roofed & ~raster.touched_between(floor_z, roof - 0.002))
    return raster.volume(cells, STATIC, floor_z, roof - floor_z) if cells else None


@kernel
def _paint(outlines: Packed, low: Floats, cell: Floats, counts: Ints, margin: float) -> Flags:
    """The cells whose centres are within `margin` of an outline."""
    painted = np.zeros((counts[0], counts[1]), np.bool_)
    for index in range(len(outlines.boxes)):
        for i in range(counts[0]):
            x = low[0] + (i + 0.5) * cell[0]
            if box_distance(outlines.boxes, index, x, outlines.boxes[index, 1]) > margin:
                continue
            for j in range(counts[1]):
                y = low[1] + (j + 0.5) * cell[1]
                if not painted[i, j] and box_distance(outlines.boxes, index, x, y) <= margin:
                    painted[i, j] = outline_distance(outlines, index, x, y) <= margin
    return painted


@kernel
def _largest_rectangle(free: Flags, least: Floats) -> tuple[int, int, int, int]:
    """(first row, first column, end row, end column), with no side under `least` cells."""
    runs = np.zeros(free.shape[1], np.int64)
    best, most = (0, 0, 0, 0), 0
    for i in range(free.shape[0]):
        for j in range(free.shape[1]):
            runs[j] = runs[j] + 1 if free[i, j] else 0
            rows = runs[j]
            for first in range(j, -1, -1):
                rows = min(rows, runs[first])
                if rows < least[0] or rows * (j + 1) <= most:
                    break
                if j + 1 - first >= least[1] and rows * (j + 1 - first) > most:
                    best, most = (i + 1 - rows, first, i + 1, j + 1), rows * (j + 1 - first)
    return best
