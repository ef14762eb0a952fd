"""The slit that opens at a door's hinge, which a straight line passes and an arm does not."""

import numpy as np

from navmesh.packed import Packed, pack
from standing_poses.world import World, apply

# A part's hinge end is what moves less than this share of the way from its least to its most.
_HINGE_END = 0.15
# How far behind the closed part the plug goes, to meet a frame that the part stands off from.
_STAND_OFF_M = 0.05


def slit_plug(world: World, part: int, stop: int) -> Packed:
    """A solid that fills the slit: the hull of the part's hinge end, closed and at `stop`.

    A part that turns about its middle has no such end, and gets none.
    """
    moving = world.parts[part]
    points = world.solids.take(moving.solids).points
    closed, ajar, opened = (apply(moving.transforms[k], points) for k in (0, 1, stop))
    moved = np.linalg.norm(ajar - closed, axis=1)
    least, most = moved.min(), moved.max()
    if least >= most / 2:
        return pack([], 3)
    at_hinge = moved <= least + _HINGE_END * (most - least)
    inward = (closed - ajar)[moved.argmax()] * (_STAND_OFF_M / most)
    return pack([np.vstack([closed[at_hinge] + inward, closed[at_hinge], opened[at_hinge]])], 3)
