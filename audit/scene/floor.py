"""The floor and its rooms: from room meshes, else the floor fixture, else what the walls enclose."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from audit.scene.bodies import MESH, PLANE, Geom, Root
from audit.scene.identity import ROOM_BODY, camel_case
from audit.scene.shapes import Shapes
from audit.scene.sidecars import Plan
from audit.scene.vocabulary import ITHOR_ROOMS
from navmesh import AuditError
from navmesh.packed import Flags, Packed
from navmesh.slicing import slice_solids

MAX_FLOOR_SPAN_M = 500.0
MAX_FLOOR_M2 = 20_000.0
# Room meshes that should meet can be this far apart, and so can walls, at a doorway with no lintel.
_SEAM_M, _DOORWAY_M = 0.002, 2.0
_FLAT_M = 0.15

FloorSource = Literal["room meshes", "floor fixture", "walls", "plane", "unknown"]


class RoomShape(NamedTuple):
    body: str | None
    number: str | None
    type: str | None
    polygon: shapely.Polygon


@dataclass
class Floor:
    """`unshaped` are room bodies whose mesh could not be read."""

    z: float
    region: BaseGeometry
    source: FloorSource
    rooms: list[RoomShape]
    unshaped: list[str] = field(default_factory=list)


def is_floor_plane(geom: Geom) -> bool:
    return geom.kind == PLANE and geom.rotation[2, 2] > 0.9999


@dataclass
class FloorFinder:
    """`fixed` marks the solids that cannot move, and `walls` those of them that are structure."""

    roots: list[Root]
    fixtures: list[Root]
    shapes: Shapes
    solids: Packed
    fixed: Flags
    walls: Flags

    def find(self, house: str, plan: Plan | None) -> Floor:
        room_bodies = [
            root for root in self.roots if root.is_body and ROOM_BODY.fullmatch(root.name)
        ]
        planes = [g for root in self.roots for g in root.geoms if g.collides and is_floor_plane(g)]
        z = self._height(planes, room_bodies)
        rooms, unshaped = self._rooms(room_bodies, plan, z)
        source: FloorSource = "room meshes"
        region = shapely.union_all([room.polygon for room in rooms])
        if unshaped or not rooms:
            rest, source = self._without_rooms(planes, z)
            region = shapely.union_all([region, rest])
        region = _closed(region, _SEAM_M)
        region = shapely.simplify(shapely.set_precision(region, 1e-4), 1e-4)
        left, bottom, right, top = region.bounds
        if region.area > MAX_FLOOR_M2 or max(right - left, top - bottom) > MAX_FLOOR_SPAN_M:
            raise AuditError(
                f"The floor of {house} is {right - left:,.0f} by {top - bottom:,.0f} m, past the limit of "
                f"{MAX_FLOOR_M2:,.0f} m² and {MAX_FLOOR_SPAN_M:.0f} m across. Is the scene in metres?"
            )
        if region.is_empty:
            raise AuditError(
                f"{house} has no floor: no room meshes, floor, walls or other colliders."
            )
        if not rooms:
            number = re.fullmatch(r"FloorPlan(\d+).*", house)
            kind = ITHOR_ROOMS.get(int(number[1]) // 100) if number else None
            parts = sorted(shapely.get_parts(region), key=lambda part: -part.area)
            rooms = [RoomShape(None, None, kind, shapely.Polygon(part.exterior)) for part in parts]
        return Floor(z, region, source, rooms, unshaped)

    def _height(self, planes: list[Geom], room_bodies: list[Root]) -> float:
        """The top of what the robot stands on: the plane, or a floor collider that lies over it."""
        heights = [float(plane.position[2]) for plane in planes]
        floors = [
            geom
            for root in self.fixtures + room_bodies
            for geom in root.geoms
            if geom.kind != PLANE
        ]
        boxes = self.shapes.solids([geom for geom in floors if geom.collides])[0].boxes
        if not heights and not len(boxes):
            boxes = self.shapes.solids(floors)[0].boxes
        if not len(boxes):  # With no name to go by, a floor is a broad slab under everything else.
            boxes = self.solids.boxes[self.fixed]
            spans = boxes[:, 3:5] - boxes[:, :2]
            under = boxes[:, 5] <= np.sort(self.solids.boxes[:, 2])[1:].max(initial=-np.inf) + 0.01
            whole = (
                np.ptp(self.solids.boxes[:, [0, 1, 3, 4]].reshape(-1, 2), axis=0)
                if len(boxes)
                else 0
            )
            slab = under & (spans >= 0.8 * whole).all(axis=1) & (boxes[:, 5] - boxes[:, 2] < 0.5)
            boxes = boxes[slab & (boxes[:, 5] < self.solids.boxes[:, 2].min(initial=0) + 0.55)]
        if len(boxes):
            heights.append(float(boxes[(boxes[:, 3:5] - boxes[:, :2]).prod(axis=1).argmax(), 5]))
        lowest = float(self.solids.boxes[:, 2].min()) if self.solids.size else 0.0
        return round(max(heights, default=lowest), 4) + 0.0

    def _rooms(
        self, bodies: list[Root], plan: Plan | None, z: float
    ) -> tuple[list[RoomShape], list[str]]:
        planned = {room.number: room for room in (plan.rooms if plan else [])}
        rooms, unshaped = [], []
        for root in bodies:
            number = str(int(re.sub(r"\D", "", root.name)))
            entry, region = planned.get(number), self._ground(root.geoms, z)
            if region.is_empty:
                unshaped.append(root.name)
                corners = (
                    [(p.get("x", 0.0), p.get("z", 0.0)) for p in entry.floor_polygon]
                    if entry
                    else []
                )
                region = shapely.Polygon(corners).buffer(0) if len(corners) > 2 else region
            kind = camel_case(entry.room_type or "") if entry else ""
            parts = sorted(shapely.get_parts(region), key=lambda part: -part.area)
            rooms += [
                RoomShape(
                    root.name if k == 0 else f"{root.name} ({k + 1})", number, kind or None, part
                )
                for k, part in enumerate(parts)
                if not part.is_empty
            ]
        return rooms, unshaped

    def _ground(self, geoms: list[Geom], z: float) -> BaseGeometry:
        """What the geoms cover at floor level, seen from above."""
        pieces = []
        for geom in geoms:
            faces = [self.shapes.triangles(geom, asset) for asset in geom.meshes]
            if geom.kind == MESH and not geom.collides and all(f is not None for f in faces):
                triangles = np.concatenate(faces)  # type: ignore[arg-type]
                low = triangles[triangles[:, :, 2].max(axis=1) < z + _FLAT_M]
                pieces += list(shapely.polygons(np.unique(low[:, :, :2].round(5), axis=0)))
            elif geom.kind != PLANE:
                solids = self.shapes.solids([geom])[0]
                pieces += list(solids.hulls()[solids.boxes[:, 5] < z + _FLAT_M])
        solid = np.array(pieces, object)[shapely.area(pieces) > 1e-8] if pieces else []
        return shapely.simplify(_closed(shapely.union_all(solid), _SEAM_M), 1e-4)

    def _without_rooms(self, planes: list[Geom], z: float) -> tuple[BaseGeometry, FloorSource]:
        fixture = self._ground([geom for root in self.fixtures for geom in root.geoms], z)
        sites = [site for root in self.fixtures for site in root.sites if "Receptacle" in site.name]
        enclosed = self._enclosed(z)
        if not fixture.is_empty:
            # An iTHOR floor runs on outside the walls; its sites mark the room.
            inside = sites and enclosed.intersects(
                shapely.multipoints([site.position[:2] for site in sites])
            )
            return _polygons(fixture & enclosed) if inside else fixture, "floor fixture"
        if not enclosed.is_empty:
            return enclosed, "walls"
        slabs = (
            self.solids.hulls()[np.abs(self.solids.boxes[:, 5] - z) < 1e-3]
            if self.solids.size
            else []
        )
        if len(slabs) and shapely.area(slabs).max() > 1:
            return shapely.union_all(slabs), "floor fixture"
        for plane in planes:
            if min(plane.size[:2]) > 0:
                corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * plane.size[:2]
                return shapely.Polygon(
                    corners @ plane.rotation[:2, :2].T + plane.position[:2]
                ), "plane"
        if not self.solids.size:
            return shapely.Polygon(), "unknown"
        boxes = self.solids.boxes
        return shapely.box(
            *(boxes[:, :2].min(axis=0) - 2), *(boxes[:, 3:5].max(axis=0) + 2)
        ), "unknown"

    def _enclosed(self, z: float) -> BaseGeometry:
        """Walls, with the space that they surround. Failing named walls, any fixed solids will do."""
        for chosen in (self.walls, self.fixed):
            outlines = slice_solids(self.solids.take(np.flatnonzero(chosen)), z + _FLAT_M, z + 2.2)[
                0
            ]
            walls = shapely.union_all(shapely.buffer(outlines.hulls(), _SEAM_M, join_style="mitre"))
            # Widest first, so that a sealed closet is not taken for a house whose front door is open.
            for gap in (_DOORWAY_M / 2, _DOORWAY_M / 4, _SEAM_M):
                grown = shapely.get_parts(walls.buffer(gap, join_style="mitre"))
                hollow = [shapely.Polygon(part.exterior) for part in grown if len(part.interiors)]
                region = shapely.union_all(hollow).buffer(-gap - _SEAM_M, join_style="mitre")
                if region.difference(walls).area > 1:
                    return _polygons(region)
        return shapely.Polygon()


def _closed(region: BaseGeometry, seam: float) -> BaseGeometry:
    return region.buffer(seam, join_style="mitre").buffer(-seam, join_style="mitre")


def _polygons(region: BaseGeometry) -> BaseGeometry:
    return shapely.union_all([part for part in shapely.get_parts(region) if part.area > 0.01])
