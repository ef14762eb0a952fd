"""The floor and its rooms: room meshes, else the floor fixture, else what the walls enclose."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from audit.scene.floor_level import FLAT_M, floor_level, is_floor_plane
from audit.scene.identity import ROOM_BODY, camel_case
from audit.scene.roots import MESH, PLANE, Geom, Root
from audit.scene.shapes import Shapes
from audit.scene.sidecars import Plan, PlanRoom
from audit.scene.vocabulary import ITHOR_ROOMS
from navmesh import AuditError
from navmesh.packed import Flags, Floats, Packed
from navmesh.slicing import slice_solids

MAX_FLOOR_SPAN_M = 500.0
MAX_FLOOR_M2 = 20_000.0
# Room meshes that should meet can be this far apart, and so can walls, at a doorway with no lintel.
_SEAM_M, _DOORWAY_M = 0.002, 2.0
# Walls are looked for up to the top of a door.
_WALL_TOP_M = 2.2
# With nothing to say where the floor ends, it runs this far past the colliders.
_MARGIN_M = 2.0
_LEAST_FLOOR_M2 = 1.0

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
        z = floor_level(planes, self.fixtures + room_bodies, self.shapes, self.solids, self.fixed)
        rooms, unshaped = self._rooms(room_bodies, plan, z)
        source: FloorSource = "room meshes"
        region = shapely.union_all([room.polygon for room in rooms])
        if unshaped or not rooms:
            rest, source = self._without_rooms(planes, z)
            region = shapely.union_all([region, rest])
        region = _closed(region, _SEAM_M)
        region = shapely.simplify(shapely.set_precision(region, 1e-4), 1e-4)
        _check_size(region, house)
        return Floor(z, region, source, rooms or _whole_rooms(region, house), unshaped)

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
                region = _planned_floor(entry)
            kind = camel_case(entry.room_type or "") if entry else ""
            for k, part in enumerate(_largest_first(region), 1):
                body = root.name if k == 1 else f"{root.name} ({k})"
                rooms.append(RoomShape(body, number, kind or None, part))
        return rooms, unshaped

    def _ground(self, geoms: list[Geom], z: float) -> BaseGeometry:
        """What the geoms cover at floor level, seen from above."""
        pieces = []
        for geom in geoms:
            faces = [self.shapes.triangles(geom, asset) for asset in geom.meshes]
            known = [each for each in faces if each is not None]
            if geom.kind == MESH and not geom.collides and len(known) == len(faces):
                triangles: Floats = np.concatenate(known)
                low = triangles[triangles[:, :, 2].max(axis=1) < z + FLAT_M]
                pieces += list(shapely.polygons(np.unique(low[:, :, :2].round(5), axis=0)))
            elif geom.kind != PLANE:
                solids = self.shapes.solids([geom])[0]
                pieces += list(solids.hulls()[solids.boxes[:, 5] < z + FLAT_M])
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
        slabs = self.solids.take(np.flatnonzero(np.abs(self.solids.boxes[:, 5] - z) < 1e-3))
        if slabs.size and shapely.area(slabs.hulls()).max() > _LEAST_FLOOR_M2:
            return shapely.union_all(slabs.hulls()), "floor fixture"
        for plane in planes:
            if min(plane.size[:2]) > 0:
                corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * plane.size[:2]
                placed = corners @ plane.rotation[:2, :2].T + plane.position[:2]
                return shapely.Polygon(placed), "plane"
        if not self.solids.size:
            return shapely.Polygon(), "unknown"
        low, high = self.solids.boxes[:, :2].min(axis=0), self.solids.boxes[:, 3:5].max(axis=0)
        return shapely.box(*(low - _MARGIN_M), *(high + _MARGIN_M)), "unknown"

    @np.errstate(divide="ignore", invalid="ignore")  # GEOS raises these flags on mitred curves.
    def _enclosed(self, z: float) -> BaseGeometry:
        """Walls, with the space that they surround. Failing named walls, any fixed solids do."""
        for chosen in (self.walls, self.fixed):
            solids = self.solids.take(np.flatnonzero(chosen))
            outlines, _ = slice_solids(solids, z + FLAT_M, z + _WALL_TOP_M)
            walls = shapely.union_all(shapely.buffer(outlines.hulls(), _SEAM_M, join_style="mitre"))
            # Widest first, or a sealed closet would be taken for a house whose front door is open.
            for gap in (_DOORWAY_M / 2, _DOORWAY_M / 4, _SEAM_M):
                grown = shapely.get_parts(walls.buffer(gap, join_style="mitre"))
                hollow = [shapely.Polygon(part.exterior) for part in grown if len(part.interiors)]
                region = shapely.union_all(hollow).buffer(-gap - _SEAM_M, join_style="mitre")
                if region.difference(walls).area > _LEAST_FLOOR_M2:
                    return _polygons(region)
        return shapely.Polygon()


def _check_size(region: BaseGeometry, house: str) -> None:
    if region.is_empty:
        raise AuditError(f"{house} has no floor: no room meshes, floor, walls or other colliders.")
    left, bottom, right, top = region.bounds
    if region.area > MAX_FLOOR_M2 or max(right - left, top - bottom) > MAX_FLOOR_SPAN_M:
        raise AuditError(
            f"The floor of {house} is {right - left:,.0f} by {top - bottom:,.0f} m, past the limit "
            f"of {MAX_FLOOR_M2:,.0f} m² and {MAX_FLOOR_SPAN_M:.0f} m across. "
            "Is the scene in metres?"
        )


def _whole_rooms(region: BaseGeometry, house: str) -> list[RoomShape]:
    """With no room bodies, each piece of floor is a room. An iTHOR scene's number is its type."""
    number = re.fullmatch(r"FloorPlan(\d+).*", house)
    kind = ITHOR_ROOMS.get(int(number[1]) // 100) if number else None
    outlines = (shapely.Polygon(part.exterior) for part in _largest_first(region))
    return [RoomShape(None, None, kind, outline) for outline in outlines]


def _planned_floor(room: PlanRoom | None) -> BaseGeometry:
    """The house JSON's axes are Unity's."""
    corners = [(p.get("x", 0.0), p.get("z", 0.0)) for p in room.floor_polygon] if room else []
    return shapely.Polygon(corners if len(corners) > 2 else None).buffer(0)


def _largest_first(region: BaseGeometry) -> list[shapely.Polygon]:
    parts = (part for part in shapely.get_parts(region) if not part.is_empty)
    return sorted(parts, key=lambda part: -part.area)


def _closed(region: BaseGeometry, seam: float) -> BaseGeometry:
    return region.buffer(seam, join_style="mitre").buffer(-seam, join_style="mitre")


def _polygons(region: BaseGeometry) -> BaseGeometry:
    return shapely.union_all([part for part in shapely.get_parts(region) if part.area > 0.01])
