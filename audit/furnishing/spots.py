"""Where furniture could stand: against a free wall, or at the edge of a top. The likeliest first.

This is a quick sieve in the plane. Only a scan of the result says whether a spot is good.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely.affinity import affine_transform

from audit.furnishing.clearances import Clearances, Spot
from navmesh.packed import Floats
from reports.records.geometry import islands_of
from reports.records.layout import Room
from reports.records.manifest import Manifest
from reports.records.objects import Object, Volume
from reports.records.usability import Usability

_STEP_M = 0.05
# A wall's face is looked for from this far outside a room's outline to this far inside.
_WALL_WITHIN_M = (-0.2, 0.12)
_FLAT_M = 0.02
_OFF_WALL_M = 0.005
# Room at each side for a handle that swings out past its hinge.
_SIDE_M = 0.04
# The floor in front: this much must be bare, and the robot would like to stand in the second.
_APRON_M, _STANDING_M = 0.6, (0.45, 1.05)
# Floor of this area that the robot could no longer get to is a part of the house cut off.
_CUT_OFF_M2 = 0.5
# Spots nearer to each other than this would pass or fail alike.
_APART_M = 0.25
_KITCHEN_FITTINGS = ("CounterTop", "Fridge", "Sink")
# What a small appliance stands on, the most usual first.
_TOPS = ("CounterTop", "DiningTable", "SideTable", "Dresser", "Table")
_OFF_EDGE_M, _ELBOW_ROOM_M = 0.06, 0.05


class Size(NamedTuple):
    width: float
    height: float
    depth: float


class Spots:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest, self.clearances = manifest, Clearances(manifest)
        self._floor = islands_of(manifest)[0]
        self._stands = [
            shapely.MultiPoint([pose.xy, *((each.x, each.y) for each in pose.alternatives)])
            for pose in Usability(manifest).usable_poses
        ]

    def by_walls(self, room: Room, size: Size) -> list[Spot]:
        outline = shapely.orient_polygons(shapely.Polygon(room.polygon).simplify(0.01))
        inside = outline.buffer(-_WALL_WITHIN_M[0])
        fittings = [
            shapely.box(*item.box[0][:2], *item.box[1][:2])
            for item in self.manifest.objects
            if item.room == room.name and item.type in _KITCHEN_FITTINGS and item.box
        ]
        costs = {}
        for start, end in pairwise(np.array(outline.exterior.coords)):
            for spot in self._along(start, end, size.width):
                ground = spot.outline(size.width + 2 * _SIDE_M, 0, size.depth)
                apron = spot.outline(size.width, size.depth, size.depth + _APRON_M)
                if (
                    inside.contains(ground)
                    and self.clearances.takes(ground, spot.z, spot.z + size.height)
                    and self.clearances.is_bare(apron, spot.z + 0.05, spot.z + size.height)
                    and (cost := self._hindrance(spot, size)) is not None
                ):
                    costs[spot] = cost + 0.3 * min(map(ground.distance, fittings), default=0)
        return _spread(costs)

    def on_tops(self, room: Room, size: Size) -> list[Spot]:
        costs, usability, robot = {}, Usability(self.manifest), self.manifest.robot
        for item in self.manifest.objects:
            if item.room != room.name or item.type not in _TOPS or item.movable:
                continue
            for volume in item.volumes:
                if volume.relation != "on" or not usability.usable(volume.id):
                    continue
                for spot in self._round_the_edge(item, volume, size):
                    front = spot.moved(0, size.depth + robot.radius_m + 0.25)
                    if (away := self._floor.distance(shapely.Point(front.x, front.y))) < 0.1:
                        # It takes least from the top at an end.
                        middle = math.dist((spot.x, spot.y), volume.center[:2])
                        costs[spot] = 10 * _TOPS.index(item.type) + 20 * away - 0.1 * middle
        return _spread(costs)

    def can_hang(self, spot: Spot, size: Size) -> bool:
        """Whether a wall goes up behind it, and its space is free."""
        top = spot.z + size.height
        wall = self.clearances.walls_at(top - self.manifest.house.floor_z)
        back = spot.outline(size.width, 0, 0).exterior
        return wall.buffer(2 * _FLAT_M).contains(back) and self.clearances.takes(
            spot.outline(size.width, 0, size.depth), spot.z, top
        )

    def _along(self, start: Floats, end: Floats, width: float) -> Iterator[Spot]:
        """With one flat wall behind all of `width`. The room is on the left of the edge."""
        length, floor_z = math.dist(start, end), self.manifest.house.floor_z
        if length < width:
            return
        along = (end - start) / length
        inward = np.array([-along[1], along[0]])
        to_edge = [*along, *inward, -start @ along, -start @ inward]
        walls = affine_transform(self.clearances.walls, to_edge)
        steps = np.arange(0, length, _STEP_M)
        probes = shapely.linestrings([[(step, v) for v in _WALL_WITHIN_M] for step in steps])
        faces = shapely.bounds(shapely.intersection(probes, walls))[:, 3]
        count, facing = math.ceil(width / _STEP_M) + 1, math.atan2(inward[1], inward[0])
        for first in range(len(steps) - count + 1):
            behind = faces[first : first + count]
            if np.ptp(behind) < _FLAT_M:  # False too where there is no wall, which gives NaN.
                middle = steps[first : first + count].mean()
                x, y = start + middle * along + (behind.max() + _OFF_WALL_M) * inward
                yield Spot(x=float(x), y=float(y), z=floor_z, facing=facing)

    def _hindrance(self, spot: Spot, size: Size) -> float | None:
        """How much it is in the robot's way, or None if it cuts off floor or has none before it."""
        taken = spot.outline(size.width, 0, size.depth).buffer(self.manifest.robot.radius_m, 4)
        pieces = sorted(shapely.get_parts(self._floor - taken), key=lambda piece: piece.area)
        if not pieces or sum(piece.area for piece in pieces[:-1]) > _CUT_OFF_M2:
            return None
        before = spot.outline(size.width, *(size.depth + each for each in _STANDING_M))
        access = (before & pieces[-1]).area / before.area
        displaced = np.count_nonzero(~shapely.dwithin(pieces[-1], self._stands, 0.001))
        return 0.5 * int(displaced) + 3 * (1 - access) if access > 0 else None

    def _round_the_edge(self, item: Object, volume: Volume, size: Size) -> Iterator[Spot]:
        """Facing outwards, wholly on the top, and clear of what lies there."""
        top = self.clearances.top_of(item, self.manifest.house.floor_z + volume.height_m)
        if top is None:
            return
        for turn in range(4):
            ahead, aside = volume.size[turn % 2], volume.size[1 - turn % 2]
            facing = volume.yaw + turn * math.pi / 2
            centre = Spot(x=volume.center[0], y=volume.center[1], z=top.z, facing=facing)
            reach = (aside - size.width) / 2 - _OFF_EDGE_M
            for offset in np.arange(-reach, reach, _STEP_M).tolist():
                spot = centre.moved(offset, ahead / 2 - _OFF_EDGE_M - size.depth)
                ground = spot.outline(size.width, 0, size.depth)
                if top.outline.contains(ground) and self.clearances.takes(
                    ground.buffer(_ELBOW_ROOM_M), top.z + 0.002, top.z + size.height
                ):
                    yield spot


def _spread(costs: dict[Spot, float]) -> list[Spot]:
    chosen: list[Spot] = []
    for spot in sorted(costs, key=lambda spot: (round(costs[spot], 4), spot)):
        if all(math.dist(spot[:2], other[:2]) >= _APART_M for other in chosen):
            chosen.append(spot)
    return chosen
