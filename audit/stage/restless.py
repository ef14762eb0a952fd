"""Loose objects that a file has sunk in others or in mid-air, as in a house that never settled."""

import numpy as np

from audit.scene.reader import Scene
from navmesh.packed import Packed, bounds_of
from standing_poses.dropping import fall, shifted
from standing_poses.hulls import sunk_pairs
from standing_poses.rays import NO_HIT

_SUNK_M, _HANGING_M = 0.004, 0.004
# One that drops, or rises out of a surface, may roll so far and half its own size more. Two that
# overlap throw each other.
_STIR_M, WIDEST_STIR_M = 0.04, 0.3


def stir_m(scene: Scene, solids: Packed, owner: int) -> float:
    """How far it may move, or 0 if it lies still. `solids` are the scene's, then the ground's."""
    world, own = scene.world, scene.items[owner].solids
    if not len(own):
        return 0.0
    box = bounds_of(solids.boxes[own])
    stir = min(_STIR_M + float(np.linalg.norm(box[3:] - box[:3])) / 2, WIDEST_STIR_M)
    near = world.near(box[:3] - 2 * _HANGING_M, box[3:])
    near = near[world.owners[near] != owner]
    sunk = sunk_pairs(solids.take(own), solids.take(near), _SUNK_M)
    sunk = near[(sunk & scene.physics.can_touch(own, near)).any(axis=0)]
    if len(sunk):
        return WIDEST_STIR_M if world.loose[world.owners[sunk]].any() else stir
    below = solids.take(np.append(near, np.arange(world.solids.size, solids.size)))
    raised = shifted(solids.take(own), np.array([0, 0, _SUNK_M]))
    is_hanging = fall(raised, below, _SUNK_M + _HANGING_M)[1] == NO_HIT
    return stir if is_hanging or box[2] < world.floor_z - _SUNK_M else 0.0
