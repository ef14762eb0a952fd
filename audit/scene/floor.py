"""Where the floor runs, and its rooms: the part of its level that is indoors and holds weight."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from audit.mjcf.roots import MESH, PLANE, Geom, Root
from audit.mjcf.shapes import Shapes
from audit.scene.floor_level import FLAT_M, Level, floor_level
from audit.scene.identity import ROOM_BODY
from audit.scene.indoors import ROOM_M2, SEAM_M, closed_over, indoors, partitions, polygons_of
from audit.scene.items import Item
from audit.scene.sidecars import HouseJson, JsonRoom
from audit.words.type_words import room_type_of
from audit.words.vocabulary import ITHOR_ROOMS
from navmesh import AuditError
from navmesh.packed import Flags, Floats, Ints, Packed, bounds_of
from navmesh.slicing import slice_solids

MAX_FLOOR_SPAN_M = 500.0
MAX_FLOOR_M2 = 20_000.0
# Floor tiles that should meet can be this far apart.
_CRACK_M = 0.01
# A gap in the floor that is narrower than twice this is where it ends under a wall.
_DROP_M = 0.1
# With nothing to say where the floor ends, it runs this far past the colliders.
_MARGIN_M = 2.0

FloorSource = Literal["room meshes", "floor fixture", "walls", "plane", "unknown"]


class RoomShape(NamedTuple):
    body: str | None
    number: str | None
    type: str | None
    polygon: shapely.Polygon


@dataclass
class Floor:
    """`unshaped` are room bodies whose mesh could not be read. `drops` are holes and pits."""

    z: float
    region: BaseGeometry
    source: FloorSource
    rooms: list[RoomShape]
    unshaped: list[str]
    drops: list[shapely.Polygon]


@dataclass
class FloorFinder:
    """`owners` and `fixed` are by solid. `level` needs only names, and `find` the items' kinds."""

    items: list[Item]
    planes: list[Geom]
    solids: Packed
    owners: Ints
    fixed: Flags
    shapes: Shapes

    @cached_property
    def level(self) -> Level:
        named = np.array([item.is_called_a_floor for item in self.items], bool)
        floors = [*(self.items[k].root for k in np.flatnonzero(named)), *self._room_bodies]
        drawn = [] if self.planes else [g for r in floors for g in r.geoms if g.kind != PLANE]
        boxes = self.shapes.solids(drawn)[0].boxes
        return floor_level(self.planes, self.solids, self.fixed, named[self.owners], boxes)

    @cached_property
    def _room_bodies(self) -> list[Root]:
        return [i.root for i in self.items if i.root.tree and ROOM_BODY.fullmatch(i.root.name)]

    def find(self, house: str, plan: HouseJson | None) -> Floor:
        z, drops = self.level.z, []
        rooms, unshaped = self._rooms(self._room_bodies, plan, z)
        source: FloorSource = "room meshes"
        region = shapely.union_all([room.polygon for room in rooms])
        if unshaped or not rooms:
            rest, source = self._without_rooms(z)
            region = shapely.union_all([region, rest])
        region = closed_over(region, SEAM_M)
        if not self.level.endless:
            support = closed_over(self.level.support, _CRACK_M)
            region, drops = polygons_of(region & support), self._drops(region - support)
        region = shapely.simplify(shapely.set_precision(region, 1e-4), 1e-4)
        _check_size(region, house)
        return Floor(z, region, source, rooms or _whole_rooms(region, house), unshaped, drops)

    def _drops(self, unsupported: BaseGeometry) -> list[shapely.Polygon]:
        """What is raised, or stands there, is an obstacle and no drop."""
        fixed = self.solids.take(np.flatnonzero(self.fixed))
        raised = slice_solids(fixed, self.level.z, self.level.z + 1.0)[0]
        open_air = unsupported - shapely.union_all(raised.hulls() if raised.size else [])
        return _largest_first(closed_over(open_air, -_DROP_M))

    def _rooms(
        self, bodies: list[Root], plan: HouseJson | None, z: float
    ) -> tuple[list[RoomShape], list[str]]:
        planned = {room.number: room for room in (plan.rooms if plan else [])}
        rooms, unshaped = [], []
        for root in bodies:
            number = str(int(re.sub(r"\D", "", root.name)))
            entry, region = planned.get(number), self._ground(root.geoms, z)
            if region.is_empty:
                unshaped.append(root.name)
                region = _planned_floor(entry)
            kind = room_type_of(entry.room_type or "") if entry else None
            for k, part in enumerate(_largest_first(region), 1):
                body = root.name if k == 1 else f"{root.name} ({k})"
                rooms.append(RoomShape(body, number, kind, part))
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
        return shapely.simplify(closed_over(shapely.union_all(solid), SEAM_M), 1e-4)

    def _without_rooms(self, z: float) -> tuple[BaseGeometry, FloorSource]:
        """Walls say best where the floor ends, then the floor's own edge, then the open ground."""
        named = (i.root for i in self.items if i.is_called_a_floor and i.kind == "structure")
        fixture = self._ground([geom for root in named for geom in root.geoms], z)
        inside = self._inside_walls(z, has_fixture=not fixture.is_empty)
        if inside.is_empty:
            slabs = shapely.union_all([fixture, self.level.support])
            return self._open_ground() if slabs.is_empty else (slabs, "floor fixture")
        if fixture.is_empty:
            return inside, "walls"
        # With a plane under it, a floor that is drawn short still says where the room ends.
        return polygons_of(fixture & inside) if self.level.endless else inside, "floor fixture"

    def _inside_walls(self, z: float, has_fixture: bool) -> BaseGeometry:
        """What the structure surrounds or, failing that, what it does with nameless things."""
        items, owners = self.items, self.owners
        structure = np.array([i.kind == "structure" and i.copy_of is None for i in items], bool)
        nameless = np.array([i.identity.type_source == "unknown" for i in items], bool)
        furniture = {k for k, i in enumerate(items) if i.kind != "structure" and i.box is not None}

        def within(walls: Flags, pieces: set[int]) -> BaseGeometry:
            centres = np.reshape([items[k].centre[:2] for k in pieces], (-1, 2))
            return indoors(self.solids.take(np.flatnonzero(walls & self.fixed)), z, centres)

        inside = within(structure[owners], furniture)
        if not inside.is_empty:
            return inside
        if not has_fixture:
            return within((structure | nameless)[owners], furniture)
        # A floor has an edge of its own, and only what is built like a room overrules that.
        low_walls = nameless[owners] & partitions(self.solids, z)
        inside = within(structure[owners] | low_walls, furniture - set(owners[low_walls].tolist()))
        return inside if inside.area >= ROOM_M2 else shapely.Polygon()

    def _open_ground(self) -> tuple[BaseGeometry, FloorSource]:
        for plane in self.planes:
            if min(plane.size[:2]) > 0:
                corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * plane.size[:2]
                placed = corners @ plane.rotation[:2, :2].T + plane.position[:2]
                return shapely.Polygon(placed), "plane"
        if not self.solids.size:
            return shapely.Polygon(), "unknown"
        low, high = bounds_of(self.solids.boxes).reshape(2, 3)[:, :2]
        return shapely.box(*(low - _MARGIN_M), *(high + _MARGIN_M)), "unknown"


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


def _planned_floor(room: JsonRoom | None) -> BaseGeometry:
    """The house JSON's axes are Unity's."""
    corners = [(p.get("x", 0.0), p.get("z", 0.0)) for p in room.floor_polygon] if room else []
    return shapely.Polygon(corners if len(corners) > 2 else None).buffer(0)


def _largest_first(region: BaseGeometry) -> list[shapely.Polygon]:
    parts = (part for part in shapely.get_parts(region) if not part.is_empty)
    return sorted(parts, key=lambda part: -part.area)
