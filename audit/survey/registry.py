"""Remembers what each address stands for, so that none ever comes to mean another thing.

What has a name in the MJCF is known by it. What has none is known by its place and size.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, TypeAlias

import mujoco
import numpy as np
import shapely
from numpy.typing import ArrayLike

from audit.mjcf.roots import is_unnamed
from navmesh.packed import Floats
from reports.records.manifest import Manifest

# Settling and rounding move a thing by less than this.
NEAR_M = 0.02
# Only rounding changes a thing's size along its own axes.
_SAME_SIZE_M = 0.005

# A kind, then names.
Key = tuple[str, ...]


class Landmark(NamedTuple):
    """A `point` in the frame of the object that `scope` names, in which `up` is up."""

    scope: Key
    point: Floats
    up: Floats
    size: ArrayLike = 0.0

    @classmethod
    def on(
        cls, scope: Key, point: ArrayLike, position: ArrayLike, quaternion: ArrayLike
    ) -> "Landmark":
        turn = np.empty(9)
        mujoco.mju_quat2Mat(turn, np.array(quaternion, float))
        return cls(scope, np.subtract(point, position) @ turn.reshape(3, 3), turn[6:])

    @classmethod
    def standing(cls, corners: ArrayLike, size: ArrayLike | None) -> "Landmark":
        """An object with no name, by the corners of its box, or else its origin."""
        centre = np.reshape(corners, (-1, 3)).mean(axis=0)
        return cls(("object",), centre, up=np.array([0, 0, 1.0]), size=0 if size is None else size)

    def is_at(self, other: "Landmark", radius_m: float) -> bool:
        offset = self.point - other.point
        is_near = abs(offset @ self.up) < NEAR_M and np.linalg.norm(offset) < radius_m
        return bool(is_near and np.abs(np.subtract(self.size, other.size)).max() < _SAME_SIZE_M)


@dataclass
class Frozen:
    """Addresses by name, by landmark, and for rooms with no body by outline."""

    ids: dict[Key, str] = field(default_factory=dict)
    landmarks: dict[Key, list[tuple[Landmark, str]]] = field(default_factory=dict)
    rooms: dict[str, shapely.Polygon] = field(default_factory=dict)
    retired: list[str] = field(default_factory=list)

    @property
    def bodies(self) -> set[str]:
        return {key[1] for key in self.ids if key[0] == "object"}

    @property
    def addresses(self) -> set[str]:
        marked = (address for marks in self.landmarks.values() for _, address in marks)
        return {*self.ids.values(), *marked, *self.rooms}

    def add(self, address: str, sign: "Sign") -> None:
        if isinstance(sign, shapely.Polygon):
            self.rooms[address] = sign
        elif isinstance(sign, Landmark):
            self.landmarks.setdefault(sign.scope, []).append((sign, address))
        else:
            self.ids.setdefault(sign, address)


Sign: TypeAlias = Key | Landmark | shapely.Polygon


def frozen_ids(manifests: Sequence[Manifest]) -> Frozen:
    """The first rules. A later one adds the addresses that are still free, and retires the rest."""
    frozen, used = Frozen(), set[str]()
    for manifest in manifests:
        for address, sign in _signs_in(manifest):
            if address not in used:
                frozen.add(address, sign)
        used.update(*(item.addresses for item in manifest.objects), manifest.retired_ids)
        used.update(room.name for room in manifest.rooms)
    used.update(name for manifest in manifests for name in manifest.house.without)
    frozen.retired = sorted(used - frozen.addresses)
    return frozen


def _signs_in(manifest: Manifest) -> Iterator[tuple[str, Sign]]:
    for room in manifest.rooms:
        yield room.name, ("room", room.body) if room.body else shapely.Polygon(room.polygon)
    for item in manifest.objects:
        frame = item.position, item.quaternion
        if is_unnamed(item.body):
            yield item.id, Landmark.standing(item.box or item.position, item.size)
        else:
            yield item.id, ("object", item.body)
        for joint in item.joints:
            if not is_unnamed(joint.name):
                yield joint.id, ("joint", item.id, joint.name)
            else:
                point = joint.handle or item.position
                yield joint.id, Landmark.on((joint.kind, item.id), point, *frame)
        for volume in item.volumes:
            surface = (*volume.center[:2], manifest.house.floor_z + volume.height_m)
            if volume.site:
                yield volume.id, ("volume", item.id, volume.site)
            else:
                yield volume.id, Landmark.on(("volume", item.id), surface, *frame)


class Registry:
    """Hands out addresses: the old one for what is known, and otherwise one that was never used."""

    def __init__(self, frozen: Frozen) -> None:
        self._old, self._used = frozen, frozen.addresses | {*frozen.retired}
        self._given: set[str] = set()
        self._new = Frozen()

    def give(
        self,
        signs: Sequence[Sign],
        name: Callable[[int], str],
        first: int,
        radius_m: float = NEAR_M,
    ) -> str:
        """It is known by any of `signs`, and from now on by the first."""
        known = (address for sign in signs for address in self.known_by(sign, radius_m))
        fresh = (address for address in map(name, count(first)) if address not in self._used)
        address = next((a for a in known if a not in self._given), None) or next(fresh)
        self._given.add(address)
        self._used.add(address)
        self._new.add(address, signs[0])
        return address

    def frozen(self) -> Frozen:
        self._new.retired = sorted(self._used - self._given)
        return self._new

    def known_by(self, sign: Sign, radius_m: float = NEAR_M) -> list[str]:
        if isinstance(sign, Landmark):
            marks = self._old.landmarks.get(sign.scope, [])
            return [address for mark, address in marks if sign.is_at(mark, radius_m)]
        if not isinstance(sign, shapely.Polygon):
            return [self._old.ids[sign]] if sign in self._old.ids else []
        rooms = sorted(self._old.rooms.items(), key=lambda room: -room[1].area)
        return [
            name
            for name, old in rooms
            if 2 * (sign & old.buffer(0)).area > min(sign.area, old.area)
        ]
