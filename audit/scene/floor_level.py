"""How high the floor is, and which colliders make it: the level with the most standing room."""

from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from audit.mjcf.roots import PLANE, Geom
from navmesh.covering import areas
from navmesh.packed import Flags, Floats, Ints, Packed
from navmesh.slicing import slice_each
from standing_poses.surfaces import plan_widths

# What lies no higher than this over the floor is part of it, or flat on it.
FLAT_M = 0.15
# Tops this near in height are one floor. Further down is a drop, and further up an obstacle.
_LEVEL_M = 0.03
_TOP_M, _RESTING_M = 0.002, 0.01
# What is this tall, and not as broad as a room, shows where the ground is: walls, wardrobes.
_TALL_M, _BROAD_M = 1.5, 1.4
# Walls may start under the floor: up to this far, if it fills this share of the space in them.
_RAISED = ((0.3, 0.5), (0.6, 0.8))
_LEAST_NAMED_M2, _LEAST_NAMELESS_M2, _LEAST_PLATFORM_M2 = 1.0, 4.0, 9.0


class Level(NamedTuple):
    """`slabs` are the solids whose tops are at `z`, and `support` is what they cover.

    An `endless` floor has a plane there too, or no collider at all, so there is nowhere to fall.
    """

    z: float
    slabs: Ints
    support: BaseGeometry
    endless: bool


def is_floor_plane(geom: Geom) -> bool:
    return geom.kind == PLANE and geom.rotation[2, 2] > 0.9999


def floor_level(
    planes: list[Geom], solids: Packed, fixed: Flags, named: Flags, drawn: Floats
) -> Level:
    """`named` marks the solids that are called a floor. `drawn` are the boxes of visual floors."""
    plane = max((float(each.position[2]) for each in planes), default=None)
    tops = _Tops(solids, np.flatnonzero(fixed), named, plane)
    levels = tops.candidates()
    if not levels:
        if plane is None and len(drawn):
            plane = float(drawn[(drawn[:, 3:5] - drawn[:, :2]).prod(axis=1).argmax(), 5])
        elif plane is None:
            standing = solids.boxes[fixed] if fixed.any() else solids.boxes
            plane = float(standing[:, 2].min()) if solids.size else 0.0
        return Level(round(plane, 4) + 0.0, np.empty(0, np.int64), shapely.Polygon(), True)
    room = tops.indoors or shapely.union_all(list(levels.values())).convex_hull
    exposed = {}
    for z in sorted(levels, reverse=True):
        exposed[z], room = (levels[z] & room).area, room - levels[z]
    if plane is not None:
        exposed[plane] = exposed.get(plane, 0.0) + room.area
    z = max(
        exposed,
        key=lambda z: (sum(a for h, a in exposed.items() if abs(h - z) <= _LEVEL_M), exposed[z]),
    )
    rows = np.flatnonzero((np.abs(tops.heights - z) <= _LEVEL_M) & tops.is_flat)
    return Level(
        z=round(z, 4) + 0.0,
        slabs=tops.which[rows],
        support=tops.union(rows),
        endless=plane is not None and z - plane <= _LEVEL_M,
    )


class _Tops:
    """The upper faces of the fixed solids."""

    def __init__(self, solids: Packed, which: Ints, named: Flags, plane: float | None) -> None:
        self.which, self._named, self._plane = which, named[which], plane
        bottoms, self.heights = solids.boxes[which, 2], solids.boxes[which, 5]
        self._faces = slice_each(solids, which, self.heights - _TOP_M, self.heights + 1)
        self._areas, widths = areas(self._faces), plan_widths(self._faces)
        self.is_flat = self._areas > 1e-3
        is_slab = (widths >= _BROAD_M) | (self.heights - bottoms <= widths)
        tall = ~is_slab & (self.heights - bottoms >= _TALL_M)
        self._ground: float | None = None
        if tall.any():
            self._ground = float(np.sort(bottoms[tall])[tall.sum() // 4])
        elif not is_slab.all():
            self._ground = float(bottoms[~is_slab].min())
        corners = self._faces.take(np.flatnonzero(tall)).points
        hull = shapely.convex_hull(shapely.linestrings(corners)) if len(corners) > 2 else None
        self.indoors = hull if hull and hull.area >= _LEAST_NAMELESS_M2 else None

    def union(self, rows: Ints) -> BaseGeometry:
        return shapely.union_all(self._faces.take(rows).hulls()) if len(rows) else shapely.Polygon()

    def candidates(self) -> dict[float, BaseGeometry]:
        """By height, the tops that could be a floor and not a bed or a table."""
        heights, found = self.heights.round(3), {}
        levels, level_of = np.unique(heights, return_inverse=True)
        totals = np.bincount(level_of, self._areas, len(levels))
        for level in np.flatnonzero(totals >= _LEAST_NAMED_M2).tolist():
            rows = np.flatnonzero((level_of == level) & self.is_flat)
            z, is_named = float(self.heights[rows].max(initial=-np.inf)), self._named[rows].any()
            least = self._least_area(z, bool(is_named))
            if totals[level] < least or (tops := self.union(rows)).area < least:
                continue
            if is_named or not tops.buffer(-0.4).is_empty:  # A sill or a wall is no floor.
                found[z] = tops
        return found

    def _least_area(self, z: float, is_named: bool) -> float:
        plane, ground = self._plane, self._ground
        if plane is not None and z < plane - _LEVEL_M:
            return np.inf
        if ground is None:
            is_stood_on = plane is None or is_named or z <= plane + FLAT_M
        else:
            is_stood_on = z <= ground + (FLAT_M if is_named else _RESTING_M)
        if is_stood_on:
            if plane is not None and z > plane + FLAT_M:
                return _LEAST_PLATFORM_M2
            return _LEAST_NAMED_M2 if is_named else _LEAST_NAMELESS_M2
        for rise, share in _RAISED:
            if ground is not None and self.indoors and z <= ground + rise:
                return float(share * self.indoors.area)
        return np.inf
