"""From a place and a relation, as a user gives them, to the boxes of space that they mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
import shapely

from audit.options import UsageError, unknown_name
from audit.stage.contents import Contents
from navmesh import AuditError
from navmesh.packed import bounds_of
from reports.records.objects import Volume
from reports.records.poses import Pose
from standing_poses.packing import Space

Relation = Literal["on", "in", "under", "next_to"]

# A thing is next to another if they are no further apart than this.
NEXT_TO_M = 0.15
# The longest thing that is looked for room for, beside or on another.
_LONGEST_M = 0.7


class NoPlacementError(AuditError):
    """The thing and the place exist, but the one cannot be put in the other."""


@dataclass(frozen=True)
class Region:
    """A thing's outline must lie in `space`, and its underside near the space's lowest face.

    `host` is the object that the relation is to. If that is a thing to pile on, it is `pile`.
    `poses` are the scan's for this place, and say what must be open. `within` is a room's outline.
    """

    address: str
    relation: Relation
    space: Space
    host: int
    poses: list[Pose]
    pile: bool = False
    within: shapely.Geometry | None = None

    @property
    def surface_z(self) -> float:
        return float(np.asarray(self.space.centre)[2] - np.asarray(self.space.size)[2] / 2)


def regions_of(contents: Contents, place: str, relation: str | None) -> list[Region]:
    """With no relation, it is the place's own: on its top if it has one, or else in it."""
    if relation is not None and relation not in get_args(Relation):
        raise unknown_name("relation", str(relation), get_args(Relation))
    original, house = contents.original, contents.original.house
    added = {placed.subject.id: owner for owner, placed in contents.placed.items()}
    address = place if place in added else house.address(place)
    if address in house.rooms:
        return [_room_floor(contents, address, relation)]
    host = added[address] if address in added else original.owners[_object_at(contents, address)]
    if host in contents.removed:
        raise NoPlacementError(f"{contents.name(host)} has been removed.")
    if relation == "next_to":
        return list(_beside(contents, address, host))
    if relation == "under" or (relation is None and address.endswith("/under")):
        return list(_beneath(contents, address, host))
    if contents.is_thing[host]:
        return [_pile(contents, host, "in" if relation == "in" else "on")]
    return _volumes(contents, address, host, relation)


def _object_at(contents: Contents, address: str) -> str:
    return contents.original.house.usability.owners[address].id


def _usable_poses(contents: Contents, address: str) -> list[Pose]:
    return [pose for pose in contents.original.house.poses(address, "reach") if pose.usable]


def _volumes(contents: Contents, address: str, host: int, relation: str | None) -> list[Region]:
    house = contents.original.house
    if address in house.joints:
        volumes = [volume for volume in house.volumes.values() if address in volume.requires]
        # A fridge's door means its shelves, and not the drawers behind it.
        volumes = [volume for volume in volumes if volume.requires[-1] == address] or volumes
    elif address in house.volumes:
        volumes = [house.volumes[address]]
    else:
        volumes = house.objects[contents.name(host)].volumes
    if not volumes:
        raise NoPlacementError(f"{address} has no surface or inside that things can be put on.")
    kinds = {volume.relation for volume in volumes}
    wanted = relation or max(kinds)
    # Open shelves have walls, and yet things are said to be on them.
    fitting = [v for v in volumes if v.relation == wanted] or [
        v for v in volumes if wanted == "on" and not v.requires
    ]
    if not fitting:
        raise NoPlacementError(f"Things go {max(kinds)} {address}, and not {wanted} it.")
    usable = [volume for volume in fitting if house.usable(volume.id)]
    if not usable:
        raise NoPlacementError(f"The robot cannot use {address}: {house.why_not(fitting[0].id)}.")
    return [
        _of_volume(contents, volume, host, "in" if wanted == "in" else "on") for volume in usable
    ]


def _of_volume(contents: Contents, volume: Volume, host: int, relation: Relation) -> Region:
    return Region(
        address=volume.id,
        relation=relation,
        space=Space(volume.center, volume.size, volume.yaw),
        host=host,
        poses=_usable_poses(contents, volume.id),
    )


def _box_of(contents: Contents, host: int) -> np.ndarray:
    solids = contents.solids_of(host)
    if not solids.size:
        raise NoPlacementError(f"Nothing in {contents.name(host)} collides.")
    return bounds_of(solids.boxes)


def _space_round(box: np.ndarray, margin: float, bottom: float) -> Space:
    """Its height is of no account, as the colliders say how much headroom there is."""
    centre, size = (box[:2] + box[3:5]) / 2, box[3:5] - box[:2] + 2 * margin
    return Space(np.append(centre, bottom + 0.5), np.append(size, 1.0), 0.0)


def _volume_holding(contents: Contents, thing: int) -> Volume | None:
    """The smallest volume of furniture that it, or the pile that it is on, stands in."""
    pile = [thing, *(owner for owner in contents.under(thing) if contents.is_thing[owner])]
    box, house = _box_of(contents, pile[-1]), contents.original.house
    holding = []
    for volume in house.volumes.values():
        x, y = (box[:2] + box[3:5]) / 2 - volume.center[:2]
        local = complex(x, y) * np.exp(-1j * volume.yaw)
        is_over = abs(local.real) < volume.size[0] / 2 and abs(local.imag) < volume.size[1] / 2
        is_level = abs(box[2] - volume.center[2] + volume.size[2] / 2) < 0.06
        if is_over and is_level and house.usability.owners[volume.id].kind != "pickup":
            holding.append(volume)
    return min(holding, key=lambda volume: float(np.prod(volume.size)), default=None)


def _poses_at(contents: Contents, thing: int) -> list[Pose]:
    """Those that reach a thing, and so have open whatever it lies behind."""
    if (placed := contents.placed.get(thing)) is None:
        own = _usable_poses(contents, contents.name(thing))
    else:
        own = [placed.pose] if placed.pose else []
    volume = _volume_holding(contents, thing)
    return own + (_usable_poses(contents, volume.id) if volume else [])


def _pile(contents: Contents, host: int, relation: Relation) -> Region:
    box = _box_of(contents, host)
    space = _space_round(box, 0.0, box[2])
    return Region(contents.name(host), relation, space, host, _poses_at(contents, host), pile=True)


def _beside(contents: Contents, address: str, host: int) -> Iterator[Region]:
    """On what the host stands on: in the same volume, if it is in one."""
    box, floor_z = _box_of(contents, host), contents.world.floor_z
    pile = [owner for owner in contents.under(host) if contents.is_thing[owner]]
    bottom = _box_of(contents, pile[-1])[2] if pile else box[2]
    poses = _poses_at(contents, host)
    if volume := _volume_holding(contents, host):
        yield replace(_of_volume(contents, volume, host, "next_to"), poses=poses)
    else:
        # A plinth may leave a cabinet's own colliders a little off the floor.
        level = floor_z if bottom < floor_z + 0.2 and not contents.is_thing[host] else bottom
        yield Region(address, "next_to", _space_round(box, _LONGEST_M, level), host, poses)


def _beneath(contents: Contents, address: str, host: int) -> Iterator[Region]:
    house = contents.original.house
    for gap in house.manifest.gaps:
        if gap.object == contents.name(host):
            space = Space(gap.center, gap.size, gap.yaw)
            yield Region(gap.id, "under", space, host, _usable_poses(contents, gap.id))
    space = _space_round(_box_of(contents, host), 0.0, contents.world.floor_z)
    yield Region(address, "under", space, host, [])


def _room_floor(contents: Contents, room: str, relation: str | None) -> Region:
    if relation not in (None, "on", "in"):
        raise UsageError(f"{room} is a room: a thing can lie on its floor, but not {relation} it.")
    outline = shapely.Polygon(contents.original.house.rooms[room].polygon)
    left, bottom, right, top = outline.bounds
    space = _space_round(np.array([left, bottom, 0, right, top, 0]), 0.0, contents.world.floor_z)
    return Region(room, "on", space, contents.original.ground, [], within=outline)
