"""Things to pick up, as targets: where to grasp each, and the furniture that it is reached at."""

import numpy as np

from audit.scene.reader import Scene
from audit.survey.storage import Storage
from navmesh.packed import Floats
from standing_poses.resting import FLOOR
from standing_poses.results import Thing
from standing_poses.world import STATIC

_LARGE_THING_M = 0.12
_COMPASS = np.array([[1.0, 0.1, -1.0, -0.1], [-0.1, 1.0, 0.1, -1.0]])
_DEEPEST_PILE = 4


def find_things(scene: Scene, storage: Storage) -> list[Thing]:
    pickups = (owner for owner, item in enumerate(scene.items) if item.kind == "pickup")
    return [_thing(scene, storage, owner) for owner in pickups]


def _thing(scene: Scene, storage: Storage, owner: int) -> Thing:
    rest, enclosure = storage.rests.get(owner), storage.enclosures.get(owner)
    host, carrier = _support(scene, storage, owner) or (None, STATIC)
    if rest and rest.volume is not None:
        host, carrier = storage.volumes[rest.volume].owner, storage.volumes[rest.volume].carrier
    # A thing in a bowl on a table is reached from the table's pose.
    for _ in range(_DEEPEST_PILE):
        if host is None or not scene.world.small[host] or (enclosure and enclosure.guards):
            break
        if (under := _support(scene, storage, host)) is None:
            break
        enclosure = storage.enclosures.get(host, enclosure)
        host, carrier = under
    return Thing(owner, _grasps(scene, owner), host, enclosure, carrier)


def _support(scene: Scene, storage: Storage, owner: int) -> tuple[int, int] | None:
    """The object and the part that it rests on, unless that is the floor."""
    rest = storage.rests.get(owner)
    if rest is None or rest.support in (None, FLOOR):
        return None
    return int(scene.world.owners[rest.support]), int(scene.world.carriers[rest.support])


def _grasps(scene: Scene, owner: int) -> Floats:
    """Its middle and, if it is large, points most of the way to its ends; each also at its top."""
    item = scene.items[owner]
    box = np.tile(item.centre, 2) if item.box is None else item.box
    middle = columns = (box[:3] + box[3:])[None] / 2
    if len(item.solids) and max(box[3] - box[0], box[4] - box[1]) > _LARGE_THING_M:
        points = scene.world.solids.take(item.solids).points
        ends = points[(points[:, :2] @ _COMPASS).argmax(axis=0)]
        columns = np.concatenate([middle, middle + 0.6 * (ends - middle)])
    grasps = columns[:, None].repeat(2, axis=1)
    grasps[:, :, 2] = middle[0, 2], box[5] - min(0.005, (box[5] - box[2]) / 4)
    return grasps
