"""Gives rooms, objects, joints and volumes their addresses, and keeps those already given."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from audit.mjcf.roots import is_unnamed
from audit.scene.identity import Identity
from audit.scene.items import Item
from audit.scene.reader import Scene
from audit.survey.registry import NEAR_M, Frozen, Landmark, Registry, Sign
from audit.survey.storage import Storage

# Coordinates this close are a tie. It is no round number, so no designed layout sits on its edge.
_TIE_M = 0.0173
_SOURCE_TAGS = {"thor": "thor", "objaverse": "obja"}


@dataclass
class Addresses:
    """By the scene's and the storage's indices. Walls and floors have names too, for blame."""

    rooms: list[str]
    objects: list[str]
    joints: list[str]
    volumes: list[str]
    frozen: Frozen


def steady_order(keys: Sequence[Sequence[float]], names: Sequence[str]) -> list[int]:
    """Sorts by each column in turn, with near values as ties, so that settling flips nothing."""

    def ordered(rows: list[int], column: int) -> list[int]:
        if len(rows) < 2 or column == len(keys[rows[0]]):
            return sorted(rows, key=names.__getitem__)
        rows = sorted(rows, key=lambda row: keys[row][column])
        result, tied = [], rows[:1]
        for before, row in pairwise(rows):
            if keys[row][column] - keys[before][column] > _TIE_M:
                result += ordered(tied, column + 1)
                tied = []
            tied.append(row)
        return result + ordered(tied, column + 1)

    return ordered(list(range(len(keys))), 0)


def assign_addresses(scene: Scene, storage: Storage, frozen: Frozen) -> Addresses:
    registry = Registry(frozen)
    rooms = _rooms(scene, registry)
    objects = _objects(scene, storage, rooms, registry)
    joints = _joints(scene, storage, objects, registry)
    volumes = _volumes(scene, storage, objects, registry)
    return Addresses(rooms, objects, joints, volumes, registry.frozen())


def _numbered(prefix: str) -> Callable[[int], str]:
    return lambda number: f"{prefix}_{number:02d}"


def _groups(keys: Iterable[tuple[int, object]]) -> Iterable[list[int]]:
    groups = defaultdict(list)
    for index, key in keys:
        groups[key].append(index)
    return groups.values()


def _rooms(scene: Scene, registry: Registry) -> list[str]:
    rooms = scene.floor.rooms
    names, repeats = [""] * len(rooms), Counter(room.type for room in rooms)
    centres = [room.polygon.centroid.coords[0] for room in rooms]
    signs = [("room", room.body) if room.body else room.polygon for room in rooms]
    order = steady_order(centres, [room.body or "" for room in rooms])
    # Of the pieces of a room that has been cut up, the largest keeps its name.
    order.sort(key=lambda k: -rooms[k].polygon.area if registry.known_by(signs[k]) else 0.0)
    for index in order:
        room = rooms[index]

        def name(number: int, kind: str | None = room.type) -> str:
            return kind if kind and number == 0 else _numbered(kind or "Room")(number)

        alone = room.type is not None and repeats[room.type] == 1
        names[index] = registry.give([signs[index]], name, 0 if alone else 1)
    return names


def _objects(scene: Scene, storage: Storage, rooms: list[str], registry: Registry) -> list[str]:
    items = scene.items
    ids = [f"structure:{item.root.name}" for item in items]
    placed = (
        (k, (storage.nearest_rooms[k], item.type))
        for k, item in enumerate(items)
        if item.is_listed and item.kind != "pickup"
    )
    for group in _groups(placed):
        order = steady_order(
            [items[k].centre.tolist() for k in group], [items[k].root.name for k in group]
        )
        for index in (group[k] for k in order):
            prefix = f"{rooms[storage.nearest_rooms[index]]}/{items[index].type}"
            ids[index] = registry.give(_object_signs(items[index]), _numbered(prefix), 1)
    for index, item in enumerate(items):
        if item.kind == "pickup":
            name = f"{instance_prefix(item.identity)}:{{}}".format
            ids[index] = registry.give(_object_signs(item), name, item.identity.number)
    return ids


def instance_prefix(identity: Identity) -> str:
    return f"inst:{_SOURCE_TAGS.get(identity.source, 'custom')}:{identity.stem}"


def _object_signs(item: Item) -> Sequence[Sign]:
    if is_unnamed(item.root.name):
        return [Landmark.standing(item.root.position if item.box is None else item.box, item.size)]
    return [("object", item.root.name)]


def _rightwards(storage: Storage, owner: int) -> np.ndarray:
    """To the right of someone who faces the object."""
    x, y = storage.fronts[owner]
    return np.array([-y, x, 0.0]) if x or y else np.array([1.0, 0.0, 0.0])


def _joints(scene: Scene, storage: Storage, objects: list[str], registry: Registry) -> list[str]:
    ids = [""] * len(scene.joints)
    for group in _groups(enumerate(joint.owner for joint in scene.joints)):
        owner = scene.joints[group[0]].owner
        right, item = _rightwards(storage, owner), scene.items[owner]
        centres = [t.closed.centre if (t := storage.travels[k]) else item.centre for k in group]
        keys = [(-centre[2], centre @ right) for centre in centres]
        for position in steady_order(keys, [scene.joints[k].raw.name for k in group]):
            index = group[position]
            raw, travel = scene.joints[index].raw, storage.travels[index]
            sign: Sign = ("joint", objects[owner], raw.name)
            if is_unnamed(raw.name):
                frame = item.root.position, item.root.quaternion
                point = travel.closed.handle[0] if travel else item.root.position
                sign = Landmark.on((raw.kind, objects[owner]), point, *frame)
            ids[index] = registry.give([sign], _numbered(f"{objects[owner]}/joint"), 0)
    return ids


def _volumes(scene: Scene, storage: Storage, objects: list[str], registry: Registry) -> list[str]:
    ids = [""] * len(storage.volumes)
    for group in _groups(enumerate(volume.owner for volume in storage.volumes)):
        owner = storage.volumes[group[0]].owner
        right = _rightwards(storage, owner)
        keys = [(-storage.volumes[k].surface_z, storage.volumes[k].centre @ right) for k in group]
        for position in steady_order(keys, [storage.sites[k] or "" for k in group]):
            index = group[position]
            volume, site = storage.volumes[index], storage.sites[index]
            surface, signs = (*volume.centre[:2], volume.surface_z), list[Sign]()
            # A volume that had its carcass's address before it had a door keeps it.
            for holder in dict.fromkeys((owner, storage.carcasses[index])):
                root, scope = scene.items[holder].root, ("volume", objects[holder])
                frame = root.position, root.quaternion
                signs.append((*scope, site) if site else Landmark.on(scope, surface, *frame))
            radius = max(float(volume.half[:2].min()), NEAR_M)
            ids[index] = registry.give(signs, _numbered(f"{objects[owner]}/volume"), 0, radius)
    return ids
