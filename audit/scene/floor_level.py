"""How high the floor is, and which colliders make it: the level with the most standing room."""

from collections.abc import Iterator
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
# A top that slopes by less than this was meant to be level. On a short one it does not show.
_TILT_RAD, _SHORT_M = 0.01, 0.5
# What is this tall, and not as broad as a room, shows where the ground is: walls, wardrobes.
_TALL_M, _BROAD_M = 1.5, 1.4
_LEAST_NAMED_M2, _LEAST_NAMELESS_M2, _LEAST_PLATFORM_M2 = 1.0, 4.0, 9.0
_LARGEST_BED_M2 = 12.0
# Walls may start this far under a floor, or half as far under one that fills only half their room.
_RAISED_M = 0.6
_HALF, _MOST, _WALL_TO_WALL = 0.5, 0.8, 0.9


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
    tops = _tops_of(solids, np.flatnonzero(fixed), named)
    levels = _FloorJudge(tops, plane).floors()
    if not levels:
        if plane is None and len(drawn):
            plane = float(drawn[(drawn[:, 3:5] - drawn[:, :2]).prod(axis=1).argmax(), 5])
        elif plane is None:
            standing = solids.boxes[fixed] if fixed.any() else solids.boxes
            plane = float(standing[:, 2].min()) if solids.size else 0.0
        return Level(round(plane, 4) + 0.0, np.empty(0, np.int64), shapely.Polygon(), True)
    room = tops.indoors or shapely.union_all(list(levels.values())).convex_hull
    exposed, bare = {}, room
    for z in sorted(levels, reverse=True):
        exposed[z], bare = (levels[z] & bare).area, bare - levels[z]
    if plane is not None:
        exposed[plane] = exposed.get(plane, 0.0) + bare.area
    z = max(
        exposed,
        key=lambda z: (sum(a for h, a in exposed.items() if abs(h - z) <= _LEVEL_M), exposed[z]),
    )
    z = tops.highest_in(room, z)
    slabs, support = tops.at(z)
    endless = plane is not None and z - plane <= _LEVEL_M
    return Level(z=round(z, 4) + 0.0, slabs=slabs, support=support, endless=endless)


class _Surface(NamedTuple):
    """Tops at one height. If they are tilted, their `lowest` edge is under `z`."""

    z: float
    lowest: float
    outline: BaseGeometry
    is_named: bool


class _Tops:
    """The upper faces of the fixed solids, which drop by `falls` from edge to edge.

    `ground` is the height that upright things start at, and `indoors` the hull of the tall ones.
    """

    def __init__(self, solids: Packed, which: Ints, named: Flags, falls: Floats) -> None:
        self._solids, self._which, self._named = solids, which, named[which]
        bottoms, self._heights = solids.boxes[which, 2], solids.boxes[which, 5]
        self._lows = self._heights - falls
        self._faces = slice_each(solids, which, self._lows - _TOP_M, self._heights + 1)
        self._areas, widths = areas(self._faces), plan_widths(self._faces)
        self._is_flat = self._areas > 1e-3
        is_slab = (widths >= _BROAD_M) | (self._heights - bottoms <= widths)
        tall = ~is_slab & (self._heights - bottoms >= _TALL_M)
        self.ground: float | None = None
        if tall.any():
            self.ground = float(np.sort(bottoms[tall])[tall.sum() // 4])
        elif not is_slab.all():
            self.ground = float(bottoms[~is_slab].min())
        self.highest_floor = np.inf if self.ground is None else self.ground + _RAISED_M
        self._walls = self._faces.take(np.flatnonzero(tall))
        corners = self._walls.points
        hull = shapely.convex_hull(shapely.linestrings(corners)) if len(corners) > 2 else None
        self.indoors = hull if hull and hull.area >= _LEAST_NAMELESS_M2 else None

    def surfaces(self) -> Iterator[_Surface]:
        """Those that are low and broad enough for a floor, from the lowest up."""
        rows = np.flatnonzero(self._is_flat & (self._lows <= self.highest_floor))
        rows = rows[np.argsort(self._lows[rows])]
        # Each tile of a tilted floor starts where the last one ended.
        reached = np.maximum.accumulate(self._heights[rows])
        steps = np.flatnonzero(self._lows[rows[1:]] > reached[:-1] + _TOP_M)
        for group in np.split(rows, steps + 1):
            is_named = bool(self._named[group].any())
            lowest = float(self._lows[group].min(initial=np.inf))
            least = _LEAST_NAMED_M2 if is_named else _LEAST_NAMELESS_M2
            if self.indoors and self.ground is not None and lowest > self.ground + FLAT_M:
                least = _HALF * self.indoors.area
            if self._areas[group].sum() < least:
                continue
            outline = shapely.union_all(self._faces.take(group).hulls())
            # A sill or a wall is no floor.
            if outline.area >= least and (is_named or not outline.buffer(-0.4).is_empty):
                yield _Surface(self._median_height(group), lowest, outline, is_named)

    def _median_height(self, rows: Ints) -> float:
        """By area, so that a mat does not lift the floor."""
        rows = rows[np.argsort(-self._heights[rows])]
        covered = self._areas[rows].cumsum()
        return float(self._heights[rows[np.searchsorted(covered, covered[-1] / 2)]])

    def fills_the_room(self, outline: BaseGeometry) -> bool:
        if self.indoors is None or outline.area < _HALF * self.indoors.area:
            return False
        room = self.indoors - shapely.union_all(self._walls.hulls())
        return bool((outline & room).area >= _WALL_TO_WALL * room.area)

    def highest_in(self, room: BaseGeometry, z: float) -> float:
        """A tilted slab that runs past the walls is lower in the room than at its top, `z`."""
        rows = np.flatnonzero(self._is_flat & (self._heights == z))
        for height in np.arange(z, self._lows[rows].min(initial=z), -_TOP_M).tolist():
            if shapely.intersects(self._above(rows, height - _TOP_M), room).any():
                return float(height)
        return z

    def at(self, z: float) -> tuple[Ints, BaseGeometry]:
        """The solids whose tops are level with `z`, and what they cover at that level."""
        is_level = (self._heights >= z - _LEVEL_M) & (self._lows <= z + _LEVEL_M)
        rows = np.flatnonzero(self._is_flat & is_level)
        return self._which[rows], shapely.union_all(self._above(rows, z - _LEVEL_M - _TOP_M))

    def _above(self, rows: Ints, height: float) -> list[BaseGeometry]:
        """The part of each of these tops that is no lower than `height`."""
        lows = np.maximum(self._lows[rows] - _TOP_M, height)
        parts = slice_each(self._solids, self._which[rows], lows, self._heights[rows] + 1)
        return list(parts.hulls()) if len(rows) else []


def _tops_of(solids: Packed, which: Ints, named: Flags) -> _Tops:
    """Tilt is slow to measure, so the tops are first taken as level, to find the ground."""
    falls = np.zeros(len(which))
    tops = _Tops(solids, which, named, falls)
    is_low = solids.boxes[which, 5] <= tops.highest_floor
    falls[is_low] = _tilts(solids, which[is_low])
    tilted = solids.boxes[which[falls > 0]]
    could_be_floor = (tilted[:, 3:5] - tilted[:, :2]).prod(axis=1).sum() >= _LEAST_NAMED_M2
    return _Tops(solids, which, named, falls) if could_be_floor else tops


def _tilts(solids: Packed, which: Ints) -> Floats:
    """About how far each slab's top falls from edge to edge, and 0 for anything else."""

    def area_within(rows: Ints, depths: Floats) -> Floats:
        tops = solids.boxes[which[rows], 5]
        return areas(slice_each(solids, which[rows], tops - depths - _TOP_M, tops + 1))

    sides = solids.boxes[which, 3:] - solids.boxes[which, :3]
    lengths = np.hypot(sides[:, 0], sides[:, 1])
    falls, most, whole = np.zeros(len(which)), _TILT_RAD * lengths, np.zeros(len(which))
    rows = np.flatnonzero((lengths > _SHORT_M) & (sides[:, 2] < sides[:, :2].min(axis=1)))
    whole[rows] = 0.999 * area_within(rows, 2 * most[rows])
    rows = rows[area_within(rows, falls[rows]) < whole[rows]]  # Not level,
    rows = rows[area_within(rows, most[rows]) >= whole[rows]]  # nor steep or round.
    while len(rows := rows[area_within(rows, falls[rows]) < whole[rows]]):
        falls[rows] = 1.25 * falls[rows] + _TOP_M
    return falls


class _FloorJudge(NamedTuple):
    """Tells the surfaces that could be a floor from beds and tables."""

    tops: _Tops
    plane: float | None

    def floors(self) -> dict[float, BaseGeometry]:
        """Their outlines, by height."""
        found: dict[float, BaseGeometry] = {}
        for surface in self.tops.surfaces():
            if self.plane is not None and surface.z < self.plane - _LEVEL_M:
                continue
            under = [z for z, lower in found.items() if lower.contains(surface.outline.centroid)]
            under += [] if self.plane is None else [self.plane]
            if self._is_floor(surface, max(under, default=None)):
                found[surface.z] = surface.outline
        return found

    def _is_floor(self, surface: _Surface, under: float | None) -> bool:
        """`under` is the height of the next floor down, if there is one beneath it."""
        if self._is_stood_on(surface):
            is_platform = under is not None and surface.lowest > under + FLAT_M
            if not is_platform or surface.outline.area >= _LEAST_PLATFORM_M2:
                return True
        elif self._is_raised_floor(surface, under):
            return True
        return self.tops.fills_the_room(surface.outline)

    def _is_stood_on(self, surface: _Surface) -> bool:
        """With nothing upright in the scene, only a plane says where the ground is."""
        if self.tops.ground is not None:
            return surface.lowest <= self.tops.ground + (FLAT_M if surface.is_named else _RESTING_M)
        return surface.is_named or self.plane is None or surface.lowest <= self.plane + FLAT_M

    def _is_raised_floor(self, surface: _Surface, under: float | None) -> bool:
        """The walls start under it, and it takes up much of their room. So may a bed."""
        ground, indoors = self.tops.ground, self.tops.indoors
        if ground is None or indoors is None:
            return False
        rise = surface.lowest - ground
        is_on_a_floor = under is not None and under >= ground - _LEVEL_M
        is_bed_sized = shapely.area(shapely.get_parts(surface.outline)).max() <= _LARGEST_BED_M2
        if is_bed_sized and not surface.is_named and (is_on_a_floor or rise > FLAT_M):
            return False
        share = _HALF if rise <= _RAISED_M / 2 else _MOST
        return bool(surface.outline.area >= share * indoors.area)
