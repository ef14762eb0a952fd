"""What is in a staged house. Everything is kept where it lies with the joints as in the file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from audit.stage.original import Original, frame_of
from audit.things.catalogue import Thing
from audit.things.resting import Rest
from audit.things.shapes import Shape
from navmesh.packed import Flags, Floats, Ints, Packed, join
from reports.records.poses import Pose
from standing_poses.questions import OpenedKey, key_of
from standing_poses.sweeps import sweep
from standing_poses.world import STATIC, Opened, World, apply


class View(NamedTuple):
    """From `eye`, with these parts `opened`, enough of a thing's `points` are seen."""

    eye: Floats
    points: Floats
    opened: Opened


class Subject(NamedTuple):
    """A thing to be placed: one of the house's own, or else a new `asset`."""

    owner: int
    id: str
    body: str
    type: str
    shape: Shape
    rests: list[Rest]
    asset: Thing | None = None


@dataclass(frozen=True)
class Placed:
    """`frame` takes `rest` to where it lies, on the object `support`, riding on `carrier`."""

    subject: Subject
    rest: Rest
    frame: Floats
    support: int
    carrier: int
    on_floor: bool
    pose: Pose | None = None
    view: View | None = None

    @cached_property
    def solids(self) -> Packed:
        return self.rest.solids.moved(self.frame)

    @property
    def centre_of_mass(self) -> Floats:
        return apply(self.frame, self.rest.centre_of_mass)


@dataclass(frozen=True)
class Contents:
    """Never changed, so stages and trials share it. Added things are numbered after the ground."""

    original: Original
    removed: frozenset[int]
    placed: Mapping[int, Placed] = field(default_factory=dict)
    _sweeps: dict[int, Packed] = field(default_factory=dict)
    _posed: dict[OpenedKey, Packed] = field(default_factory=dict)

    def with_placed(self, placed: Placed) -> "Contents":
        owner = placed.subject.owner
        return Contents(self.original, self.removed - {owner}, {**self.placed, owner: placed})

    def without(self, *owners: int) -> "Contents":
        kept = {owner: placed for owner, placed in self.placed.items() if owner not in owners}
        return Contents(self.original, self.removed | set(owners), kept)

    @property
    def next_owner(self) -> int:
        return max([self.original.ground, *self.placed, *self.removed]) + 1

    def name(self, owner: int) -> str:
        return self.placed[owner].subject.id if owner in self.placed else self.original.names[owner]

    @cached_property
    def owners(self) -> dict[str, int]:
        """By id, the objects that are there."""
        own = {name: k for name, k in self.original.owners.items() if k not in self.removed}
        return own | {placed.subject.id: owner for owner, placed in self.placed.items()}

    def room_number(self, owner: int) -> str:
        """As the name of its body has it."""
        if placed := self.placed.get(owner):
            return self.room_number(placed.support)
        items = self.original.scene.items
        return (items[owner].identity.room if owner < len(items) else None) or "0"

    @cached_property
    def _kept(self) -> Ints:
        original = self.original
        gone = np.isin(original.scene.world.owners, [*self.removed, *self.placed])
        return np.append(np.flatnonzero(~gone), np.arange(len(gone), original.solids.size))

    @cached_property
    def masks(self) -> Ints:
        """The contype and conaffinity of each of the world's solids."""
        added = (placed.subject.shape.masks for placed in self.placed.values())
        return np.concatenate([self.original.masks[self._kept], *added])

    @cached_property
    def world(self) -> World:
        """Things ride on what they lie in. Ask `carried_by` for a part's solids, not the part."""
        original, world, kept = self.original, self.original.scene.world, self._kept
        ground, placed = (0, original.solids.size - world.solids.size), self.placed.values()
        counts = [each.solids.size for each in placed]
        owners = np.pad(world.owners, ground, constant_values=original.ground)[kept]
        carriers = np.pad(world.carriers, ground, constant_values=STATIC)[kept]
        carriers = np.where(carriers == STATIC, original.riding[owners], carriers)
        is_thing = np.arange(original.ground, self.next_owner) > original.ground
        return replace(
            world,
            solids=join(original.solids.take(kept), *(each.solids for each in placed)),
            owners=np.append(owners, np.array([*self.placed], int).repeat(counts)),
            carriers=np.append(carriers, np.array([p.carrier for p in placed], int).repeat(counts)),
            glass=np.append(np.pad(world.glass, ground)[kept], np.zeros(sum(counts), bool)),
            loose=np.append(world.loose, is_thing),
            small=np.append(world.small, is_thing),
        )

    @cached_property
    def is_thing(self) -> Flags:
        """By object, whether it is small and loose."""
        return self.world.small & self.world.loose

    def solids_of(self, owner: int) -> Packed:
        return self.world.solids.take(np.flatnonzero(self.world.owners == owner))

    def carried_by(self, part: int) -> Flags:
        """By solid, whether it moves when the part does."""
        return np.asarray(self.original.moves[part, self.world.carriers])

    def swept(self, part: int) -> Packed:
        """All that a part passes through, with what rides on it."""
        if part not in self._sweeps:
            solids = self.world.solids.take(np.flatnonzero(self.carried_by(part)))
            last = self.original.last_stops[part]
            self._sweeps[part] = (
                sweep(self.world, part, last, {}, solids) if solids.size else solids
            )
        return self._sweeps[part]

    def posed(self, opened: Opened) -> Packed:
        if (key := key_of(opened)) not in self._posed:
            self._posed[key] = self.world.posed(np.arange(self.world.solids.size), opened)
        return self._posed[key]

    def frame_of(self, owner: int) -> Floats:
        """Of a thing's box: at the middle of its underside, with x along its length."""
        if placed := self.placed.get(owner):
            return placed.frame
        root = frame_of(self.original.scene.items[owner].root)
        frames = [root @ np.linalg.inv(rest.transform) for rest in self.original.rests(owner)]
        frame = max(frames, key=lambda each: each[2, 2])
        if frame[2, 2] < 0.99:  # It lies in some other way.
            frame[:3, :3], frame[:3, 3] = np.eye(3), self.weight_of(owner)[1]
        return frame

    def rests_on(self, owner: int) -> tuple[int, int] | None:
        """The object right under it, and the part of that."""
        if placed := self.placed.get(owner):
            return placed.support, placed.carrier
        return self.original.supports.get(owner)

    def under(self, owner: int) -> Iterator[int]:
        """All that bear it, from the top down."""
        seen = {owner}
        while (below := self.rests_on(owner)) and below[0] not in seen:
            seen.add(owner := below[0])
            yield owner

    def borne_by(self, owner: int) -> list[int]:
        present = (self.original.supports.keys() - self.removed) | self.placed.keys()
        return sorted(other for other in present if owner in self.under(other))

    def weight_of(self, owner: int) -> tuple[float, Floats]:
        """Its mass, and its centre of mass."""
        if placed := self.placed.get(owner):
            return placed.subject.shape.mass_kg, placed.centre_of_mass
        shape, root = self.original.shape(owner), self.original.scene.items[owner].root
        return shape.mass_kg, root.position + root.rotation @ shape.centre_of_mass
