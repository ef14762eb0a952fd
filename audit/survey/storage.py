"""Where things are and can be kept: receptacle volumes, what guards them, what lies in them."""

from dataclasses import dataclass

import numpy as np
import shapely

from audit.scene.reader import Scene
from audit.survey.receptacles import find_receptacles, handed_to_doors, mark_carcasses
from navmesh.packed import Floats, bounds_of
from standing_poses.resting import FLOOR, Rest, find_rests
from standing_poses.travel import Travel, find_travel
from standing_poses.volumes import Access, Volume, find_access
from standing_poses.world import STATIC

# What is set into a wall belongs to the room that its name gives, if that is this near.
_IN_WALL_M = 0.15
_OUTSIDE_M = 0.5
_DOOR_NEAR_M = 0.3


@dataclass
class Storage:
    """`sites`, `carcasses` and `access` are by volume, `travels` by joint, and the rest by object.

    A volume's carcass is the object that it is built into, which need not be its owner.
    `enclosures` says what shuts in each thing to pick up, whether or not it is in a volume.
    """

    nearest_rooms: list[int]
    outside: list[bool]
    fronts: list[tuple[float, float]]
    travels: list[Travel | None]
    volumes: list[Volume]
    sites: list[str | None]
    carcasses: list[int]
    access: list[Access]
    rests: dict[int, Rest]
    enclosures: dict[int, Access]


def find_storage(scene: Scene) -> Storage:
    world, travels = scene.world, find_travel(scene.world, scene.physics)
    receptacles = find_receptacles(scene, travels)
    built, access = [each.volume for each in receptacles], [each.access for each in receptacles]
    boxes = np.array([np.zeros(6) if item.box is None else item.box for item in scene.items])
    wanted = [
        k for k, item in enumerate(scene.items) if item.kind != "structure" and item.box is not None
    ]
    rests = find_rests(world, boxes.reshape(-1, 6), built, np.array(wanted, np.int64))
    enclosures = {}
    for owner, rest in rests.items():
        if rest.volume is not None:
            enclosures[owner] = access[rest.volume]
        elif world.small[owner] and rest.support not in (None, FLOOR):
            host, carrier = int(world.owners[rest.support]), int(world.carriers[rest.support])
            shelf = bounds_of(np.array([boxes[owner], world.solids.boxes[rest.support]]))
            near = world.shut.near(shelf[:3] - _DOOR_NEAR_M, shelf[3:] + _DOOR_NEAR_M)
            if (world.carriers[near] != STATIC).any() or scene.items[host].root.joints:
                around = volume_round(boxes[owner], host, carrier)
                enclosures[owner] = find_access(world, travels, around)
    volumes = handed_to_doors(scene, receptacles)
    mark_carcasses(scene, built, volumes)
    nearest_rooms, outside = _rooms(scene)
    return Storage(
        nearest_rooms=nearest_rooms,
        outside=outside,
        fronts=[_front(scene, owner, travels) for owner in range(len(scene.items))],
        travels=travels,
        volumes=volumes,
        sites=[each.site for each in receptacles],
        carcasses=[volume.owner for volume in built],
        access=access,
        rests=rests,
        enclosures=enclosures,
    )


def volume_round(box: Floats, host: int, carrier: int = STATIC) -> Volume:
    return Volume(host, carrier, (box[:3] + box[3:]) / 2, np.eye(3), (box[3:] - box[:3]) / 2)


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
