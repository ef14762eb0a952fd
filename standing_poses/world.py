"""The house as solids with owners, some of which move with joints."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.packed import Flags, Floats, Ints, Packed, fit_box, meeting, rows_between
from standing_poses.hulls import row, transformed

STATIC = -1

# Parts that are not where the file has them, each with the stop of its travel that it is at.
Opened = Mapping[int, int]


# A door that stands square to its cabinet is open, however much further its hinge could go.
_WIDEST_SWING_RAD = math.radians(120)


def opened_share(open_threshold: float, turn_rad: float) -> float:
    """The share of its range at which a part counts as opened. `turn_rad` is 0 for a slide."""
    if turn_rad <= _WIDEST_SWING_RAD + 0.01:
        return open_threshold
    return min(math.ceil(100 * open_threshold * _WIDEST_SWING_RAD / turn_rad) / 100, open_threshold)


def travel_stops(opened_shares: Iterable[float]) -> Floats:
    """The shares of its range at which each part's transform is needed.

    One is a hair past each opened share, so that it still counts as open once rounded. One is just
    short of the end, for a door that meets a wall there and must still let its drawers out.
    """
    even = (k / 20 for k in range(21))
    return np.array(sorted({*even, 0.98, *(min(share + 0.001, 1.0) for share in opened_shares)}))


@dataclass(frozen=True)
class Part:
    """What one joint moves.

    `transforms[k]` takes it from where the file has it to stop `k`, with other joints unmoved.
    `axes` are its own directions, as columns. `grip` lists the solids that may be its handle.
    `hinge` is a point on its axis, and the axis. Constraints and springs stop it at `held_share` of
    its range, and `drags` has the share of each other part that is moved along with it, at each
    stop. `mass_kg` is inf where it is not known.
    """

    owner: int
    parent: int
    solids: Ints
    transforms: Floats
    turn_rad: float
    hinge: Floats
    axes: Floats
    grip: Ints
    opened_share: float
    mass_kg: float
    held_share: float
    drags: Mapping[int, Floats]


@dataclass(frozen=True)
class World:
    """`owners` and `carriers` give each solid's object and the innermost part that moves it.

    `glass` solids can be seen through. By object: `loose` ones have a free joint, and `small` ones
    are things to pick up.
    """

    solids: Packed
    owners: Ints
    carriers: Ints
    glass: Flags
    loose: Flags
    small: Flags
    parts: list[Part]
    stops: Floats
    floor_z: float

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.solids.boxes.T)

    @cached_property
    def shut(self) -> "World":
        """With every part closed. Only its solids are true: its parts' transforms are not."""
        closed = dict.fromkeys(range(len(self.parts)), 0)
        return replace(self, solids=self.posed(np.arange(self.solids.size), closed))

    def first(self, count: int) -> "World":
        """With only its first solids."""
        parts = [
            replace(
                part, solids=part.solids[part.solids < count], grip=part.grip[part.grip < count]
            )
            for part in self.parts
        ]
        return replace(
            self,
            solids=self.solids.first(count),
            owners=self.owners[:count],
            carriers=self.carriers[:count],
            parts=parts,
        )

    def near(self, low: Floats, high: Floats) -> Ints:
        """The solids whose boxes, as the file has them, meet the given one."""
        return meeting(self._columns, low, high)

    def transform(self, part: int, opened: Opened) -> Floats:
        """Where a part goes when it, and the parts that carry it, are at the given stops."""
        transform = _IDENTITY
        while part != STATIC:
            if part in opened:
                transform = self.parts[part].transforms[opened[part]] @ transform
            part = self.parts[part].parent
        return transform

    def moved_by(self, opened: Opened) -> Ints:
        outermost = [p for p in opened if not any(up in opened for up in self.lineage(p)[1:])]
        return np.concatenate([_NONE, *(self.parts[part].solids for part in outermost)])

    def with_moved(self, which: Ints, opened: Opened) -> Ints:
        """The chosen solids and those that `opened` moves, which may come from anywhere."""
        chosen = np.zeros(len(self.owners), bool)
        chosen[which] = chosen[self.moved_by(opened)] = True
        return chosen.nonzero()[0]

    def posed(self, which: Ints, opened: Opened) -> Packed:
        """The chosen solids, with the given joints set."""
        solids = self.solids.take(which)
        if not opened:
            return solids
        carriers = self.carriers[which]
        transforms = np.empty((len(self.parts) + 1, 4, 4))
        for part in set(carriers.tolist()):
            transforms[part] = self.transform(part, opened)
        _place_carried(solids, carriers, transforms)
        return solids

    def lineage(self, part: int) -> list[int]:
        """A part and those that carry it, innermost first."""
        return [] if part == STATIC else [part, *self.lineage(self.parts[part].parent)]


@dataclass(frozen=True)
class Physics:
    """What can stop a part. Its `world` has the same solids first, and then any that only parts
    can meet, such as the ground. `can_touch` says, for each of some solids and each of others,
    whether the simulator lets the two collide.
    """

    world: World
    can_touch: Callable[[Ints, Ints], Flags]


def apply(transform: Floats, points: Floats) -> Floats:
    return points if transform is _IDENTITY else points @ transform[:3, :3].T + transform[:3, 3]


_IDENTITY = np.eye(4)
_NONE = np.empty(0, np.int64)


@leaf
def _place(solids: Packed, index: int, transform: Floats) -> None:
    points = solids.points
    for k in rows_between(solids.starts[index], solids.starts[index + 1]):
        points[k, 0], points[k, 1], points[k, 2] = transformed(transform, row(points, k))
    fit_box(points, solids.starts, solids.boxes, index)


@kernel
def place_each(solids: Packed, transforms: Floats) -> None:
    """Moves each solid by its own transform, in place."""
    for index in range(len(transforms)):
        _place(solids, index, transforms[index])


@kernel
def _place_carried(solids: Packed, carriers: Ints, transforms: Floats) -> None:
    """The same for those that a part carries, with `transforms` by part."""
    for index in range(len(carriers)):
        if carriers[index] != STATIC:
            _place(solids, index, transforms[carriers[index]])
