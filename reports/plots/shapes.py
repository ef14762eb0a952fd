"""A house as seen from above: the shapes that the figures and the page both draw."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from navmesh.packed import Floats
from reports.records.coordinates import XY
from reports.records.geometry import blocking, floor_of, islands_of, outlines_of
from reports.records.layout import Solid
from reports.records.manifest import Manifest
from reports.records.objects import Object
from reports.records.usability import Usability, with_checked_poses

# Seams this narrow between one object's colliders are closed, so that it reads as one shape.
_SEAM_M = 0.012
# Walls in the files can be a millimetre thick, which would not show.
_WALL_PAD_M = 0.025
# What starts above this is drawn as an outline, so as not to hide the counter under it.
_OVERHEAD_M = 1.2
_PLINTH_M = 0.2
# Names that find no room in a crowded kitchen go here.
_MARGIN_M = 0.9


@dataclass(frozen=True)
class Piece:
    """`opens`: it has a joint. `out_of_reach`: it is a target, and has no usable pose."""

    item: Object
    shape: BaseGeometry
    overhead: bool
    opens: bool
    out_of_reach: bool

    @property
    def is_window(self) -> bool:
        """One in a wall. A skylight is overhead like anything else."""
        low, high = self.item.box or ((0, 0, 0), (0, 0, 0))
        return self.item.type.lower() == "window" and high[2] - low[2] > _PLINTH_M

    @property
    def is_opening(self) -> bool:
        return self.item.type.lower().startswith(("door", "window"))


class PlanShapes:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = with_checked_poses(manifest)
        self.floor = floor_of(manifest)
        self.islands = islands_of(manifest)
        self.rooms = [shapely.make_valid(shapely.Polygon(room.polygon)) for room in manifest.rooms]

    @cached_property
    def walls(self) -> BaseGeometry:
        """Cut at the robot's height, which leaves out lintels and ceilings."""
        floor_z, robot = self.manifest.house.floor_z, self.manifest.robot
        low, high = floor_z + _PLINTH_M, floor_z + robot.height_m - 0.01
        furniture = {item.id for item in self.manifest.objects if item.kind != "structure"}
        walls = [  # A wall may be of glass.
            s
            for s in self.manifest.solids
            if s.kind in ("wall", "glass") and s.owner not in furniture and s.z[0] < high
        ]
        tall, short = ([s for s in walls if (s.z[1] > low) == is_tall] for is_tall in (True, False))
        # A sill shows, and a plinth does not: its furniture is drawn in its place.
        under = shapely.union_all([piece.shape for piece in self.pieces]) if short else None
        sills = [hull for hull in _hulls(short) if not shapely.covers(under, hull.centroid)]
        hulls = np.array([*_hulls(tall), *sills], object)
        return shapely.union_all(shapely.buffer(hulls, _WALL_PAD_M, join_style="mitre"))

    @cached_property
    def pieces(self) -> list[Piece]:
        """In drawing order: what is lower comes first, but a worktop goes under its drawers."""
        manifest, owned = self.manifest, defaultdict(list)
        doors = {link.object for link in manifest.connections}
        high = manifest.house.floor_z + manifest.robot.height_m - 0.01
        for solid in manifest.solids:
            is_lintel = solid.owner in doors and solid.z[0] > high
            if solid.kind in ("furniture", "glass", "pickup") and not is_lintel:
                owned[solid.owner].append(solid)
        pieces = []
        for item in sorted(manifest.objects, key=lambda item: item.box[1][2] if item.box else 0):
            if item.kind != "structure" and (solids := owned.get(item.id)):
                lowest = min(solid.z[0] for solid in solids) - manifest.house.floor_z
                missed = item.id in self.out_of_reach
                pieces.append(
                    Piece(item, _merged(solids), lowest > _OVERHEAD_M, item.articulated, missed)
                )
        opening = np.array([p.shape for p in pieces if p.opens and not p.overhead], object)

        def is_worktop(piece: Piece) -> bool:
            under = shapely.area(shapely.intersection(opening, piece.shape))
            return not piece.opens and bool((under > 0.6 * shapely.area(opening)).any())

        return sorted(pieces, key=lambda piece: piece.overhead or not is_worktop(piece))

    @cached_property
    def swings(self) -> list[Solid]:
        return [solid for solid in self.manifest.solids if solid.kind == "swing"]

    @cached_property
    def out_of_reach(self) -> set[str]:
        """The targets that the scan tried, and found no usable pose for."""
        poses = self.manifest.poses
        tried = {entry.target for entry in self.manifest.unreachable} | {p.target for p in poses}
        usability = Usability(self.manifest)
        return {target for target in tried if not usability.usable(target)}

    @cached_property
    def missed(self) -> list[tuple[Object, XY]]:
        """Each object that is out of reach, and where it is."""
        missed = [item for item in self.manifest.objects if item.id in self.out_of_reach]
        return [(item, centre_of(item)) for item in missed]

    @cached_property
    def stances(self) -> dict[tuple[float, float, float], list[int]]:
        """The indices of the poses at each (x, y, yaw), with those that open something first."""
        stances = defaultdict(list)
        ranked = sorted(enumerate(self.manifest.poses), key=lambda pair: pair[1].purpose != "open")
        for index, pose in ranked:
            stances[pose.x, pose.y, pose.yaw].append(index)
        return dict(stances)

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east and north, with a margin. The floor decides: scenery lies outside."""
        shapes = [self.floor, *self.rooms]
        if all(shape.is_empty for shape in shapes):
            shapes = [self.walls, *(piece.shape for piece in self.pieces)]
        if all(shape.is_empty for shape in shapes):
            shapes = [shapely.box(-1, -1, 1, 1)]
        west, south, east, north = shapely.total_bounds(shapes).tolist()
        return west - _MARGIN_M, south - _MARGIN_M, east + _MARGIN_M, north + _MARGIN_M

    def outline_of(self, owner: str) -> BaseGeometry | None:
        """The part of an object, or of a wall, that the robot's base can hit."""
        solids = (self.manifest.solids[index] for index in blocking(self.manifest))
        own = [solid for solid in solids if solid.owner == owner]
        return _merged(own) if own else None


def centre_of(item: Object) -> XY:
    x, y, _ = np.mean(item.box, axis=0).tolist() if item.box else item.position
    return x, y


def rings_of(shape: BaseGeometry) -> Iterator[Floats]:
    """Closed rings, with holes wound against their outlines."""
    for part in shapely.get_parts(shapely.get_parts(shapely.orient_polygons(shape))):
        if isinstance(part, shapely.Polygon) and not part.is_empty:
            yield from map(shapely.get_coordinates, shapely.get_rings(part))


def _hulls(solids: Sequence[Solid]) -> np.ndarray:
    """Hulls, since a rounded outline may have collapsed to a line."""
    if not solids:
        return np.empty(0, object)
    outlines = outlines_of(solids)
    owners = np.arange(len(solids)).repeat(np.diff(outlines.starts))
    return shapely.convex_hull(shapely.multipoints(outlines.points, indices=owners))


def _merged(solids: Sequence[Solid]) -> BaseGeometry:
    grown = shapely.buffer(_hulls(solids), _SEAM_M, join_style="bevel", cap_style="square")
    return shapely.union_all(grown).simplify(0.005)
