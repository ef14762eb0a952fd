"""Where things are and can be kept: receptacle volumes, what guards them, what lies in them."""

from dataclasses import dataclass

import numpy as np
import shapely

from audit.scene.items import Item
from audit.scene.reader import Scene
from audit.scene.vocabulary import FURNITURE, PICKUPS, RECEPTACLES
from navmesh.packed import Floats
from standing_poses.resting import FLOOR, Rest, find_rests
from standing_poses.surfaces import find_surfaces
from standing_poses.travel import Travel, find_travel
from standing_poses.volumes import Access, Volume, find_access
from standing_poses.world import STATIC

# What is set into a wall belongs to the room that its name gives, if that is this near.
_IN_WALL_M = 0.15
_OUTSIDE_M = 0.5


@dataclass
class Storage:
    """`sites` and `access` are by volume, `travels` by joint, and the rest by object.

    `enclosures` says what shuts in each thing to pick up, whether or not it is in a volume.
    """

    nearest_rooms: list[int]
    outside: list[bool]
    fronts: list[tuple[float, float]]
    travels: list[Travel | None]
    volumes: list[Volume]
    sites: list[str | None]
    access: list[Access]
    rests: dict[int, Rest]
    enclosures: dict[int, Access]


def find_storage(scene: Scene) -> Storage:
    world, travels = scene.world, find_travel(scene.world)
    named = [pair for owner in range(len(scene.items)) for pair in _volumes_of(scene, owner)]
    volumes, sites = [volume for volume, _ in named], [site for _, site in named]
    access = [find_access(world, travels, volume) for volume in volumes]
    boxes = np.array([np.zeros(6) if item.box is None else item.box for item in scene.items])
    wanted = [
        k for k, item in enumerate(scene.items) if item.kind != "structure" and item.box is not None
    ]
    rests = find_rests(world, boxes.reshape(-1, 6), volumes, np.array(wanted, np.int64))
    enclosures = {}
    for owner, rest in rests.items():
        if rest.volume is not None:
            enclosures[owner] = access[rest.volume]
        elif world.small[owner] and rest.support not in (None, FLOOR):
            host, carrier = int(world.owners[rest.support]), int(world.carriers[rest.support])
            if scene.items[host].root.joints:
                enclosures[owner] = find_access(
                    world, travels, _around(boxes[owner], host, carrier)
                )
    fronts = [_front(scene, owner, travels) for owner in range(len(scene.items))]
    return Storage(*_rooms(scene), fronts, travels, volumes, sites, access, rests, enclosures)


def _around(box: Floats, host: int, carrier: int) -> Volume:
    return Volume(host, carrier, (box[:3] + box[3:]) / 2, np.eye(3), (box[3:] - box[:3]) / 2)


def _volumes_of(scene: Scene, owner: int) -> list[tuple[Volume, str | None]]:
    item = scene.items[owner]
    sites = [site for site in item.root.sites if "receptacle" in site.name.lower()]
    if not sites:
        found = find_surfaces(scene.world, item.solids, item.yaw) if _may_hold_things(item) else []
        return [(volume, None) for volume in found]
    part = {joint.raw: k for k, joint in enumerate(scene.joints) if joint.owner == owner}
    return [
        (
            Volume.upright(
                owner, part[s.joint] if s.joint else STATIC, s.position, s.rotation, s.half
            ),
            s.name,
        )
        for s in sorted(sites, key=lambda site: site.name)
    ]


def _may_hold_things(item: Item) -> bool:
    """A known type says whether its flat tops are meant for things: a television's is not."""
    unknown = item.type not in FURNITURE and item.type not in PICKUPS
    return (
        item.kind == "furniture" and len(item.solids) > 0 and (item.type in RECEPTACLES or unknown)
    )


def _front(scene: Scene, owner: int, travels: list[Travel | None]) -> tuple[float, float]:
    item = scene.items[owner]
    if any(item.front) or not item.root.joints:
        return item.front
    own = [
        t.closed.outward[:2]
        for t, j in zip(travels, scene.joints, strict=True)
        if t and j.owner == owner
    ]
    x, y = np.mean(own, axis=0).tolist() if own else (0.0, 0.0)
    length = float(np.hypot(x, y))
    return (x / length, y / length) if length > 0.5 else (0.0, 0.0)


def _rooms(scene: Scene) -> tuple[list[int], list[bool]]:
    """By where each object is now: the metadata's room dates from before it settled."""
    rooms, items = scene.floor.rooms, scene.items
    centres = shapely.points(np.array([item.centre[:2] for item in items]).reshape(-1, 2))
    distances = shapely.distance(centres[:, None], [room.polygon for room in rooms]).round(3)
    numbers = {
        room.number: index for index, room in reversed(list(enumerate(rooms))) if room.number
    }
    nearest, outside = [], []
    for item, row in zip(items, distances.tolist(), strict=True):
        named = numbers.get(item.identity.room or "")
        in_wall = named is not None and item.kind != "pickup" and row[named] < _IN_WALL_M
        nearest.append(named if in_wall and named is not None else row.index(min(row)))
        fallen = item.box is not None and item.box[5] < scene.floor.z - 0.01
        off_floor = min(row) > (_OUTSIDE_M if item.kind != "pickup" else 0.05)
        outside.append(item.kind != "structure" and bool(fallen or off_floor))
    return nearest, outside
