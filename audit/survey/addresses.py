"""Gives rooms, objects, joints and volumes their addresses, and keeps those already given."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from audit.scene.reader import Scene
from audit.survey.storage import Storage
from reports.records.manifest import Manifest

# Coordinates this close are a tie. It is no round number, so no designed layout sits on its edge.
_TIE_M = 0.0173
_SOURCE_TAGS = {"thor": "thor", "objaverse": "obja"}


# What an id is tied to: a kind, then MJCF names.
Key = tuple[str, ...]


class Frozen(NamedTuple):
    ids: dict[Key, str]
    retired: list[str]


def frozen_ids(manifest: Manifest | None) -> Frozen:
    if manifest is None:
        return Frozen({}, [])
    ids: dict[Key, str] = {}
    bodiless = count()
    for room in manifest.rooms:
        ids["room", room.body or str(next(bodiless))] = room.name
    for item in manifest.objects:
        ids["object", item.body] = item.id
        ids |= {("joint", item.body, joint.name): joint.id for joint in item.joints}
        found = count()
        for volume in item.volumes:
            ids["volume", item.body, volume.site or str(next(found))] = volume.id
    return Frozen(ids, [*manifest.retired_ids, *manifest.house.without])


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


class _Registry:
    """Hands out ids: the old one for a known key, and otherwise one that was never used."""

    def __init__(self, frozen: Frozen) -> None:
        self._known = frozen.ids
        self._old = {*frozen.ids.values(), *frozen.retired}
        self._given: set[str] = set()
        self.ids: dict[Key, str] = {}

    def give(self, key: Key, name: Callable[[int], str], first: int) -> str:
        address = self._known.get(key)
        if address is None:
            candidates = map(name, count(first))
            address = next(a for a in candidates if a not in self._old and a not in self._given)
        self._given.add(address)
        self.ids[key] = address
        return address

    def retired(self) -> list[str]:
        return sorted(self._old - self._given)


def assign_addresses(scene: Scene, storage: Storage, frozen: Frozen) -> Addresses:
    registry = _Registry(frozen)
    rooms = _rooms(scene, registry)
    objects = _objects(scene, storage, rooms, registry)
    joints = _joints(scene, storage, objects, registry)
    volumes = _volumes(scene, storage, objects, registry)
    return Addresses(rooms, objects, joints, volumes, Frozen(registry.ids, registry.retired()))


def _numbered(prefix: str) -> Callable[[int], str]:
    return lambda number: f"{prefix}_{number:02d}"


def _groups(keys: Iterable[tuple[int, object]]) -> Iterable[list[int]]:
    groups = defaultdict(list)
    for index, key in keys:
        groups[key].append(index)
    return groups.values()


def _rooms(scene: Scene, registry: _Registry) -> list[str]:
    rooms = scene.floor.rooms
    names, repeats, bodiless = [""] * len(rooms), Counter(room.type for room in rooms), count()
    centres = [room.polygon.centroid.coords[0] for room in rooms]
    for index in steady_order(centres, [room.body or "" for room in rooms]):
        room = rooms[index]

        def name(number: int, kind: str | None = room.type) -> str:
            return kind if kind and number == 0 else _numbered(kind or "Room")(number)

        alone = room.type is not None and repeats[room.type] == 1
        names[index] = registry.give(
            ("room", room.body or str(next(bodiless))), name, 0 if alone else 1
        )
    return names


def _objects(scene: Scene, storage: Storage, rooms: list[str], registry: _Registry) -> list[str]:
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
            ids[index] = registry.give(("object", items[index].root.name), _numbered(prefix), 1)
    for index, item in enumerate(items):
        if item.kind == "pickup":
            prefix = f"inst:{_SOURCE_TAGS.get(item.identity.source, 'custom')}:{item.identity.stem}"
            name = f"{prefix}:{{}}".format
            ids[index] = registry.give(("object", item.root.name), name, item.identity.number)
    return ids


def _rightwards(storage: Storage, owner: int) -> np.ndarray:
    """To the right of someone who faces the object."""
    x, y = storage.fronts[owner]
    return np.array([-y, x, 0.0]) if x or y else np.array([1.0, 0.0, 0.0])


def _joints(scene: Scene, storage: Storage, objects: list[str], registry: _Registry) -> list[str]:
    ids = [""] * len(scene.joints)
    for group in _groups(enumerate(joint.owner for joint in scene.joints)):
        owner = scene.joints[group[0]].owner
        right, item = _rightwards(storage, owner), scene.items[owner]
        centres = [t.closed.centre if (t := storage.travels[k]) else item.centre for k in group]
        keys = [(-centre[2], centre @ right) for centre in centres]
        for position in steady_order(keys, [scene.joints[k].raw.name for k in group]):
            key = ("joint", item.root.name, scene.joints[group[position]].raw.name)
            ids[group[position]] = registry.give(key, _numbered(f"{objects[owner]}/joint"), 0)
    return ids


def _volumes(scene: Scene, storage: Storage, objects: list[str], registry: _Registry) -> list[str]:
    ids = [""] * len(storage.volumes)
    for group in _groups(enumerate(volume.owner for volume in storage.volumes)):
        owner = storage.volumes[group[0]].owner
        right, found = _rightwards(storage, owner), count()
        keys = [(-storage.volumes[k].surface_z, storage.volumes[k].centre @ right) for k in group]
        for position in steady_order(keys, [storage.sites[k] or "" for k in group]):
            key = (
                "volume",
                scene.items[owner].root.name,
                storage.sites[group[position]] or str(next(found)),
            )
            ids[group[position]] = registry.give(key, _numbered(f"{objects[owner]}/volume"), 0)
    return ids
