"""How far each part can open, and what must open before it."""

from dataclasses import dataclass

import numpy as np

from navmesh.packed import Packed
from standing_poses.handles import Closed, closed_pose
from standing_poses.sweeps import first_contacts, sweep
from standing_poses.world import STATIC, World


@dataclass(frozen=True)
class Travel:
    """`free_share` of the range is clear of fixed things; `blockers` (objects) end it."""

    free_share: float
    blockers: tuple[int, ...]
    fronts: tuple[int, ...]
    closed: Closed
    swept: Packed


def find_travel(world: World) -> list[Travel | None]:
    """One for each part. A part with no collider has none: nothing is known of it."""
    parts = range(len(world.parts))
    closed = {part: closed_pose(world, part) for part in parts if len(world.parts[part].solids)}
    return [_travel(world, part, closed) if part in closed else None for part in parts]


def with_fronts(travels: list[Travel | None], parts: list[int]) -> list[int]:
    """The parts and all that must open before them, in the order of opening."""
    ordered: list[int] = []
    for part in parts:
        travel = travels[part]
        ordered += [*with_fronts(travels, list(travel.fronts) if travel else []), part]
    return list(dict.fromkeys(ordered))


def _travel(world: World, part: int, closed: dict[int, Closed]) -> Travel:
    moving, swept = world.parts[part], sweep(world, part, len(world.stops) - 1, {})
    centre, outward = closed[part][:2]
    if moving.locked:
        return Travel(0.0, (moving.owner,), (), closed[part], swept)
    near = world.near(swept.boxes[:, :3].min(axis=0), swept.boxes[:, 3:].max(axis=0))
    owners, carriers = world.owners[near], world.carriers[near]
    # The body of its own object is left out: houses exclude those contacts.
    counts = np.where(owners == moving.owner, carriers != STATIC, ~world.loose[owners])
    for related in {*world.lineage(part), *world.carriers[moving.solids].tolist()}:
        counts &= carriers != related
    near = near[counts]
    shares = first_contacts(world, part, swept, world.solids.take(near))
    near, shares = near[shares < np.inf], shares[shares < np.inf]

    def is_in_front(other: int) -> bool:
        their_centre, their_outward = closed[other][:2]
        # Each test is antisymmetric, so two parts are never in front of each other.
        ahead = (their_centre - centre) @ (outward + their_outward) > 0.002
        return bool(ahead and outward @ their_outward > 0.7)

    met = {world.lineage(c)[-1] for c in world.carriers[near].tolist() if c != STATIC}
    fronts = tuple(sorted(filter(is_in_front, met)))
    if len(near):
        near = near[world.owners[near] != moving.owner]
        others = world.posed(near, dict.fromkeys(fronts, -1))
        shares = first_contacts(world, part, swept, others)
    free = min(float(shares.min(initial=1.0)), 1.0)
    blockers = tuple(sorted(set(world.owners[near[shares <= free + 0.005]].tolist())))
    return Travel(free, blockers, fronts, closed[part], swept)
