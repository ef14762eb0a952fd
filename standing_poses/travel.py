"""How far each part can open, and what must open before it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from navmesh.packed import Floats, Ints, Packed, bounds_of
from standing_poses.collisions import collision_shares
from standing_poses.handles import Closed, closed_pose
from standing_poses.rays import NO_HIT, first_hits
from standing_poses.sweeps import first_contacts, sweep
from standing_poses.wedges import wedged_shares
from standing_poses.world import STATIC, Opened, Physics, World

# What a part meets within this share of its range of the first thing is to blame as well.
_TIE = 0.005


class Limit(NamedTuple):
    """A share of a part's range, and the objects that end it there."""

    share: float
    blockers: tuple[int, ...] = ()


@dataclass(frozen=True)
class Travel:
    """`free` is how far the simulator lets a part go, with loose things pushed aside.

    `clear` is how far it goes before it overlaps another object, whether or not they collide.
    `by_hand` is how far the robot may take it: it pushes no furniture, and stops short of an
    overlap if the part is open by then. `fronts` must open first.
    """

    free: Limit
    clear: Limit
    by_hand: Limit
    fronts: tuple[int, ...]
    closed: Closed
    swept: Packed


def find_travel(world: World, physics: Physics) -> list[Travel | None]:
    """One for each part. A part with no collider has none: nothing is known of it."""
    finder = _TravelFinder(world, physics)
    travels = [finder.travel(part) for part in range(len(world.parts))]
    return [
        travel and _with_dragged(world, part, travel, travels)
        for part, travel in enumerate(travels)
    ]


def unhindered_shares(
    world: World, physics: Physics, parts: Iterable[int]
) -> dict[int, tuple[float, float]]:
    """For each part, the share of its range that is free, and the share that is clear."""
    finder = _TravelFinder(world, physics)
    travels = {part: finder.travel(part) for part in parts}
    return {k: (t.free.share, t.clear.share) if t else (1.0, 1.0) for k, t in travels.items()}


def with_fronts(travels: list[Travel | None], parts: list[int]) -> list[int]:
    """The parts and all that must open before them, in the order of opening."""
    ordered: list[int] = []
    for part in parts:
        travel = travels[part]
        ordered += [*with_fronts(travels, list(travel.fronts) if travel else []), part]
    return list(dict.fromkeys(ordered))


def _with_dragged(world: World, part: int, travel: Travel, travels: list[Travel | None]) -> Travel:
    """A part that a constraint moves along stops this one too, and no pose allows for its swing."""
    free, by_hand = travel.free, travel.by_hand
    for other, shares in world.parts[part].drags.items():
        if theirs := travels[other]:
            past = np.flatnonzero(shares > theirs.free.share + _TIE)
            if len(past):
                free = min(
                    free, Limit(float(world.stops[max(past[0] - 1, 0)]), theirs.free.blockers)
                )
            by_hand = Limit(0.0, (world.parts[other].owner,))
    return replace(travel, free=free, by_hand=by_hand)


class _TravelFinder:
    def __init__(self, world: World, physics: Physics) -> None:
        self._physics, self._world, self._seen = physics, physics.world, len(world.owners)
        self._closed = {
            k: closed_pose(world, k) for k, part in enumerate(world.parts) if len(part.solids)
        }
        self._travels: dict[int, Travel | None] = {}

    def travel(self, part: int) -> Travel | None:
        if part not in self._travels:
            self._travels[part] = None  # Were parts in front of each other in a ring, it ends here.
            self._travels[part] = self._find(part) if part in self._closed else None
        return self._travels[part]

    def _find(self, part: int) -> Travel:
        world, moving = self._world, self._world.parts[part]
        swept = sweep(world, part, len(world.stops) - 1, {})
        near, small = self._near(part, swept)
        owners = world.owners[near]
        is_own = owners == moving.owner
        is_loose = world.loose[owners] & ~is_own
        is_fixed = ~is_own & ~is_loose

        overlaps = self._overlaps(part, swept, near, {})
        fronts = self._fronts(part, world.carriers[near[np.isfinite(overlaps) & ~is_loose]])
        opened = {front: self._widest_stop(front) for front in fronts}
        if fronts:
            overlaps = self._overlaps(part, swept, near, opened)

        free = self._free(part, swept, near[~is_loose], opened)
        if wedged := wedged_shares(world, part, self._closed[part], swept, small):
            free = min(free, _first(np.array([*wedged.values()]), np.array([*wedged])))
        clear = _first(overlaps[is_fixed], owners[is_fixed])
        by_hand = min(free, _first(overlaps[is_loose], owners[is_loose]), key=_share)
        if clear.share > moving.opened_share + 0.001:
            by_hand = min(by_hand, clear, key=_share)
        elif clear.share < by_hand.share:
            in_the_way = near[is_fixed & np.isfinite(overlaps)]
            by_hand = min(by_hand, self._handle_limit(part, in_the_way, opened), key=_share)
        return Travel(free, clear, by_hand, fronts, self._closed[part], swept)

    def _near(self, part: int, swept: Packed) -> tuple[Ints, Ints]:
        """The solids that could be in its way; and apart, those of things that it would push."""
        world, moving, box = self._world, self._world.parts[part], bounds_of(swept.boxes)
        near = world.near(box[:3], box[3:])
        is_moved = np.zeros(len(world.owners), bool)
        is_moved[moving.solids] = True
        owners = world.owners[near]
        stays = (owners == moving.owner) | ~(world.loose & world.small)[owners]
        return near[stays & ~is_moved[near]], near[~stays]

    def _overlaps(self, part: int, swept: Packed, solids: Ints, opened: Opened) -> Floats:
        """The share at which it would meet each, were all solid to it but its own carcass."""
        world = self._world
        carriers, is_own = world.carriers[solids], world.owners[solids] == world.parts[part].owner
        apart = (solids < self._seen) & ~(is_own & (carriers == STATIC))
        for carrier in world.lineage(part):
            apart &= carriers != carrier
        shares = np.full(len(solids), np.inf)
        shares[apart] = first_contacts(world, part, swept, world.posed(solids[apart], opened))
        return shares

    def _free(self, part: int, swept: Packed, solids: Ints, opened: Opened) -> Limit:
        moving = self._world.parts[part]
        held = Limit(moving.held_share, (moving.owner,) if moving.held_share < 1 else ())
        pairs = self._physics.can_touch(moving.solids, solids)
        if not (hard := pairs.any(axis=0)).any():
            return held
        shares = collision_shares(self._physics, part, swept, solids[hard], pairs[:, hard], opened)
        return min(held, _first(shares, self._world.owners[solids[hard]]))

    def _fronts(self, part: int, met: Ints) -> tuple[int, ...]:
        centre, outward = self._closed[part][:2]

        def is_in_front(other: int) -> bool:
            their_centre, their_outward = self._closed[other][:2]
            # Each test is antisymmetric, so two parts are never in front of each other.
            ahead = (their_centre - centre) @ (outward + their_outward) > 0.002
            return bool(ahead and outward @ their_outward > 0.7)

        outermost = {self._world.lineage(c)[-1] for c in set(met.tolist()) if c != STATIC}
        return tuple(sorted(filter(is_in_front, outermost - {*self._world.lineage(part)})))

    def _widest_stop(self, part: int) -> int:
        share = travel.free.share if (travel := self.travel(part)) else 1.0
        return int(np.searchsorted(self._world.stops, share + 1e-9, side="right")) - 1

    def _handle_limit(self, part: int, solids: Ints, opened: Opened) -> Limit:
        """A door may pass through a wall that it does not collide with. The hand cannot."""
        world, transforms = self._world, self._world.parts[part].transforms
        handle = np.append(self._closed[part].handle[0], 1.0)
        track = (transforms @ np.linalg.solve(transforms[0], handle))[:, :3]
        hits, shares = first_hits(world.posed(solids, opened), track[:-1], track[1:])
        legs = np.flatnonzero(hits != NO_HIT)
        ends = world.stops[legs] + shares[legs] * np.diff(world.stops)[legs]
        return _first(ends, world.owners[solids[hits[legs]]])


def _first(shares: Floats, owners: Ints) -> Limit:
    share = float(shares.min(initial=1.0))
    if share >= 1:
        return Limit(1.0)
    return Limit(share, tuple(sorted(set(owners[shares <= share + _TIE].tolist()))))


def _share(limit: Limit) -> float:
    return limit.share
