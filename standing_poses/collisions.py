"""Where the simulator's own contacts stop a part."""

import numpy as np

from navmesh.packed import Flags, Floats, Ints, Packed, from_starts
from standing_poses.hulls import sunk_pairs
from standing_poses.sweeps import first_contacts, sweep
from standing_poses.world import STATIC, Opened, Part, Physics

# The least lip catches a part. A door's edge glances off a little more.
_SLIDING_GRAZE_M, _TURNING_GRAZE_M = 0.0001, 0.001
# Contacts are as stiff as a part is heavy, and near a hinge they have little leverage. So a hand
# digs the corner of a light door into its frame: this deep for a kilogram, up to a limit.
_NO_LEVERAGE_M, _DIG_M_KG, _DEEPEST_DIG_M = 0.03, 0.004, 0.012
# A part that is this deep in something fixed, closed and this share open, is stuck by friction.
_JAMMED_M, _JAMMED_SHARE = 0.005, 0.25


def collision_shares(
    physics: Physics, part: int, swept: Packed, near: Ints, pairs: Flags, opened: Opened
) -> Floats:
    """For each of the `near` solids, the share of the part's travel at which it ends it, or inf.

    `pairs` says which of the part's solids can touch which of them.
    """
    world = physics.world
    moving, others = world.parts[part], world.posed(near, opened)
    solids = world.solids.take(moving.solids)
    graze = _TURNING_GRAZE_M if moving.turn_rad else _SLIDING_GRAZE_M
    shares = first_contacts(world, part, swept, others, pairs, graze)
    if moving.turn_rad:
        if (outer := _clear_of_hinge(solids, moving)) is None:
            return shares
        solids = outer
        dig = min(_DIG_M_KG / moving.mass_kg, _DEEPEST_DIG_M)
        if dig > graze and np.isfinite(shares).any():
            dug_in = first_contacts(world, part, swept, others, pairs, dig)
            outer_sweep = sweep(world, part, len(world.stops) - 1, {}, outer)
            pushed = first_contacts(world, part, outer_sweep, others, pairs, graze)
            shares = np.maximum(shares, np.minimum(dug_in, pushed))
    jammed = pairs & (world.carriers[near] == STATIC)
    if world.loose[moving.owner]:  # It is pushed out of whatever it is sunk in.
        jammed &= world.owners[near] == moving.owner
    for stop in (0, int(np.searchsorted(world.stops, _JAMMED_SHARE))):
        if jammed.any():
            jammed &= sunk_pairs(solids.moved(moving.transforms[stop]), others, _JAMMED_M)
    return np.where(jammed.any(axis=0), 0.0, shares)


def _clear_of_hinge(solids: Packed, moving: Part) -> Packed | None:
    """The solids, with their corners at the hinge drawn in. None for a knob, which is all hinge."""
    anchor, axis = moving.hinge
    radial = solids.points - anchor
    radial -= np.outer(radial @ axis, axis)
    distances = np.linalg.norm(radial, axis=1)
    if distances.max() < 3 * _NO_LEVERAGE_M:
        return None
    outward = radial[distances > distances.max() / 2].mean(axis=0)
    if (length := float(np.linalg.norm(outward))) < _NO_LEVERAGE_M:  # It turns about its middle.
        return solids
    outward /= length
    shifts = (_NO_LEVERAGE_M - radial @ outward).clip(0) * (distances < 1.5 * _NO_LEVERAGE_M)
    return from_starts(solids.points + np.outer(shifts, outward), solids.starts)
