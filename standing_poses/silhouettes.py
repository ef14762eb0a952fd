"""Moving parts with only the solids that the base could meet."""

from dataclasses import replace

import numpy as np

from navmesh.covering import uncovered
from navmesh.slicing import slice_solids
from navmesh.tolerances import GRAZE_M
from standing_poses.world import Part, World

# Thinning out so few takes longer than sweeping them.
_FEW_SOLIDS = 6


def as_the_base_meets_it(world: World, low: float, high: float) -> World:
    """A part that moves on the level keeps its outline, and most of its solids lie within that."""
    level = [np.abs(part.transforms[:, 2] - [0, 0, 1, 0]).max() < GRAZE_M for part in world.parts]
    parts = [
        _outermost(world, index, low, high) if all(level[k] for k in world.lineage(index)) else part
        for index, part in enumerate(world.parts)
    ]
    return replace(world, parts=parts)


def _outermost(world: World, index: int, low: float, high: float) -> Part:
    part = world.parts[index]
    is_own = world.carriers[part.solids] == index
    own = part.solids[is_own]
    if len(own) <= _FEW_SOLIDS:
        return part
    outlines, sources = slice_solids(world.solids.take(own), low, high)
    if not len(sources):
        return part
    kept = own[sources[uncovered(outlines, np.zeros((len(sources), 2)))]]
    return replace(part, solids=np.append(kept, part.solids[~is_own]))
