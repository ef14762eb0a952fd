"""The space in a house that is taken, and the space that must stay clear."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from audit.words.vocabulary import GLASS
from reports.records.geometry import COLLIDERS, outlines_of
from reports.records.manifest import Manifest
from reports.records.objects import Object

# Nothing stands this far out from a doorway or a window, nor this near to its sides.
_BEFORE_DOOR_M, _BEFORE_WINDOW_M, _BESIDE_M = 0.9, 0.6, 0.05
# A wall to stand against is solid at these heights.
_WALL_AT_M = (0.3, 0.85)
# A receptacle's volume may start this far off the surface that it marks.
_SURFACE_WITHIN_M = 0.03


class Spot(NamedTuple):
    """The middle of the back of what stands there, at its underside. `facing` is from +x."""

    x: float
    y: float
    z: float
    facing: float

    def moved(self, right: float, out: float, up: float = 0.0) -> "Spot":
        """`right` is for someone who faces it."""
        cos, sin = math.cos(self.facing), math.sin(self.facing)
        x, y = self.x - right * sin + out * cos, self.y + right * cos + out * sin
        return self._replace(x=x, y=y, z=self.z + up)

    def outline(self, width: float, near: float, far: float) -> shapely.Polygon:
        corners = ((-width / 2, near), (-width / 2, far), (width / 2, far), (width / 2, near))
        return shapely.Polygon([self.moved(*corner)[:2] for corner in corners])


class Top(NamedTuple):
    outline: shapely.Geometry
    z: float


class Clearances:
    def __init__(self, manifest: Manifest) -> None:
        self._solids, self._floor_z = manifest.solids, manifest.house.floor_z
        self._outlines = outlines_of(manifest.solids).hulls()
        drawn = {solid.owner for solid in manifest.solids}
        # Things to pick up, and pictures with no collider, are known only by their boxes.
        boxes = [
            item.box
            for item in manifest.objects
            if item.box and item.kind != "structure"
            if item.kind == "pickup" or item.id not in drawn
        ]
        self._tree = shapely.STRtree(
            [*self._outlines, *(shapely.box(*low[:2], *high[:2]) for low, high in boxes)]
        )
        heights = [*(s.z for s in manifest.solids), *((low[2], high[2]) for low, high in boxes)]
        self._heights = np.array(heights).reshape(-1, 2)
        self._is_swing = np.zeros(len(heights), bool)
        self._is_swing[: len(self._solids)] = [s.kind not in COLLIDERS for s in self._solids]
        self._openings = shapely.union_all(_before_openings(manifest))
        self.walls = shapely.intersection_all([self.walls_at(height) for height in _WALL_AT_M])

    def takes(self, ground: shapely.Geometry, low: float, high: float) -> bool:
        """Whether furniture may stand there: in nothing, in no swing, before no door or window."""
        return not self._openings.intersects(ground) and not self._met(ground, low, high).size

    def is_bare(self, ground: shapely.Geometry, low: float, high: float) -> bool:
        """Whether nothing is there while all is as the file has it."""
        return bool(self._is_swing[self._met(ground, low, high)].all())

    def top_of(self, item: Object, near_z: float) -> Top | None:
        """The highest fixed surface that an object has at about that height."""
        own = [
            (solid.z[1], outline)
            for solid, outline in zip(self._solids, self._outlines, strict=True)
            if solid.owner == item.id and solid.joint is None
            if abs(solid.z[1] - near_z) < _SURFACE_WITHIN_M
        ]
        if not own:
            return None
        z = max(top for top, _ in own)
        level = shapely.union_all([outline for top, outline in own if top > z - 0.002])
        return Top(level.buffer(0.001), z)

    def walls_at(self, height: float) -> shapely.Geometry:
        return shapely.union_all(
            [
                outline.buffer(0.001, join_style="mitre")
                for solid, outline in zip(self._solids, self._outlines, strict=True)
                if solid.kind == "wall" and solid.z[0] <= self._floor_z + height <= solid.z[1]
            ]
        )

    def _met(self, ground: shapely.Geometry, low: float, high: float) -> np.ndarray:
        near = self._tree.query(ground, "intersects")
        return near[(self._heights[near, 1] > low) & (self._heights[near, 0] < high)]


def _before_openings(manifest: Manifest) -> list[shapely.Geometry]:
    lines = [
        (shapely.LineString(connection.span), _BEFORE_DOOR_M)
        for connection in manifest.connections
        if connection.kind != "open"
    ]
    for item in manifest.objects:
        if item.type in GLASS and item.box:
            points = [
                p for solid in manifest.solids if solid.owner == item.id for p in solid.outline
            ]
            box = shapely.box(*item.box[0][:2], *item.box[1][:2])
            pane = shapely.MultiPoint(points) if points else box
            lines.append((_long_axis(pane), _BEFORE_WINDOW_M))
    return [line.buffer(out, cap_style="flat").buffer(_BESIDE_M) for line, out in lines]


def _long_axis(shape: shapely.Geometry) -> shapely.LineString:
    corners = shapely.get_coordinates(shapely.oriented_envelope(shape.convex_hull.buffer(0.001)))
    middles = (corners[:4] + corners[1:5]) / 2
    return max(map(shapely.LineString, (middles[::2], middles[1::2])), key=lambda line: line.length)
