"""Small loose things that a drawer would push against something fixed."""

import numpy as np

from navmesh.packed import Ints, Packed, bounds_of
from standing_poses.handles import Closed
from standing_poses.rays import first_hits
from standing_poses.sweeps import first_contacts
from standing_poses.world import World

# Rays start this share of the way in from a thing's corners, clear of what it stands on.
_INSET = 0.05


def wedged_shares(
    world: World, part: int, closed: Closed, swept: Packed, loose: Ints
) -> dict[int, float]:
    """By object, the share of a slide's range at which one of these solids has no further to go.

    What a door meets slides off along it, so a hinge has none.
    """
    moving = world.parts[part]
    if moving.turn_rad or not len(loose):
        return {}
    push = moving.transforms[-1][:3, 3] - moving.transforms[0][:3, 3]
    boxes = world.solids.boxes[loose]
    face = np.abs(closed.outward @ moving.axes) @ closed.size / 2
    ahead = loose[((boxes[:, :3] + boxes[:, 3:]) / 2 - closed.centre) @ closed.outward > face]
    if not len(ahead):
        return {}
    met, shares = first_contacts(world, part, swept, world.solids.take(ahead)), {}
    for owner in set(world.owners[ahead[np.isfinite(met)]].tolist()):
        thing = world.solids.take(np.flatnonzero(world.owners == owner))
        starts = thing.points + _INSET * (thing.points.mean(axis=0) - thing.points)
        box = bounds_of(thing.boxes)
        near = world.near(box[:3] + push.clip(max=0), box[3:] + push.clip(min=0))
        fixed = near[~world.loose[world.owners[near]] & ~np.isin(near, moving.solids)]
        room = first_hits(world.solids.take(fixed), starts, starts + push)[1].min()
        shares[owner] = float(met[world.owners[ahead] == owner].min() + room)
    return shares
