"""What an object rests on, lies in, or lies under, from geometry alone."""

from typing import NamedTuple

import numpy as np

from navmesh.packed import Floats, Ints, meeting
from navmesh.tolerances import GRAZE_M
from standing_poses.hulls import sunk_pairs
from standing_poses.rays import NO_HIT, first_hits
from standing_poses.volumes import Volume
from standing_poses.world import World

# A settled object is this near its support. One that never settled may hang this far over it.
_TOUCH_M, _DROP_M = 0.02, 0.12
_LOW_ROOF_M = 0.45
# Volumes are drawn loosely, and often start a little above their surface.
_SLACK_M = np.array([0.01, 0.01, 0.03])
FLOOR = -1


class Rest(NamedTuple):
    """`support` is a solid, FLOOR, or None for what is mounted or in mid-air. `roof` is a solid."""

    support: int | None
    volume: int | None
    roof: int | None


def find_rests(world: World, boxes: Floats, volumes: list[Volume], wanted: Ints) -> dict[int, Rest]:
    """For the wanted objects. `boxes` has the bounds of every object."""
    centres = np.array([volume.centre for volume in volumes]).reshape(-1, 3)
    axes = np.array([volume.axes for volume in volumes]).reshape(-1, 3, 3)
    halves = np.array([volume.half for volume in volumes]).reshape(-1, 3)
    volume_owners = np.array([volume.owner for volume in volumes], int)
    bulk = (boxes[:, 3:] - boxes[:, :3]).prod(axis=1)
    feet = (boxes[:, :3] + boxes[:, 3:]) / 2
    feet[:, 2] = boxes[:, 2] + np.minimum(0.03, (boxes[:, 5] - boxes[:, 2]) / 2)
    loose_halves, volume_bulk = halves + _SLACK_M, bulk[volume_owners]
    # Only a volume whose box along the world's axes has the foot in it can hold it.
    spans = np.einsum("vij,vj->vi", np.abs(axes), loose_halves) + GRAZE_M
    columns = np.hstack([centres - spans, centres + spans]).T.copy()
    rests = {}
    for owner in wanted.tolist():
        low, high, foot = boxes[owner, :3], boxes[owner, 3:], feet[owner]
        holders = [
            k
            for k in meeting(columns, foot, foot).tolist()
            if volume_bulk[k] > bulk[owner]
            if (np.abs((foot - centres[k]) @ axes[k]) <= loose_halves[k]).all()
        ]
        if low[2] < world.floor_z + 0.005:
            support: int | None = FLOOR
            roof = _roof(world, low, high) if world.small[owner] else None
        else:
            support, roof = _support(world, owner, low, high, bulk), None
        if support is not None and support != FLOOR:
            holders = [k for k in holders if _can_hold(world, volumes[k], support, low[2])]
        volume = min(holders, key=lambda k: halves[k].prod(), default=None)
        rests[owner] = Rest(support, volume, roof)
    return rests


def _can_hold(world: World, volume: Volume, support: int, bottom: float) -> bool:
    """A volume may poke through a shelf, or into a drawer, and does not hold what lies there."""
    on_other_part = (
        volume.owner == world.owners[support] and volume.carrier != world.carriers[support]
    )
    return bool(volume.surface_z < bottom + 0.05 and not on_other_part)


def _roof(world: World, low: Floats, high: Floats) -> int | None:
    """The furniture low over a thing on the floor."""
    centre = (low + high) / 2
    top = np.array([centre[0], centre[1], max(world.floor_z + _LOW_ROOF_M, high[2])])
    near = world.near(centre, top)
    near = near[~world.small[world.owners[near]]]
    hit = first_hits(world.solids, centre, top, near)[0][0]
    return None if hit == NO_HIT else int(hit)


def _support(world: World, owner: int, low: Floats, high: Floats, bulk: Floats) -> int | None:
    """What is right under its middle, or else what it touches, or else what it would fall on."""
    (x, y, z), bottom = ((low + high) / 2).tolist(), float(low[2])
    around = world.near(low - (0, 0, _DROP_M), np.array([high[0], high[1], z]))
    owners = world.owners[around]
    # What lies in a bowl does not hold the bowl up.
    inside = (world.solids.boxes[around, 2] >= bottom) & (bulk[owners] < bulk[owner])
    near = around[(owners != owner) & ~inside]
    start, end = min(z, bottom + _TOUCH_M), bottom - (_DROP_M if world.loose[owner] else _TOUCH_M)
    hits, shares = first_hits(world.solids, np.array([x, y, start]), np.array([x, y, end]), near)
    below = None if hits[0] == NO_HIT else int(hits[0])
    fall = bottom - (start + shares[0] * (end - start))
    if below is not None and fall < _TOUCH_M:
        return below
    if bottom < world.floor_z + _TOUCH_M:
        return FLOOR
    # Nothing under its middle: it may bridge a gap or overhang an edge.
    own, others = around[owners == owner], world.solids.take(near)
    lowering, tops = np.eye(4), others.boxes[:, 5]
    lowering[2, 3] = -_TOUCH_M
    touched = sunk_pairs(world.solids.take(own).moved(lowering), others, 0.0).any(axis=0)
    touched &= tops < z + _TOUCH_M
    if touched.any():
        return int(near[np.where(touched, tops, -np.inf).argmax()])
    return FLOOR if below is None and end < world.floor_z else below


def sunk_in(world: World, own: Ints, box: Floats, depth: float) -> list[int]:
    """The other objects that these solids, which fill `box`, are more than `depth` inside of."""
    middle = (box[:3] + box[3:]) / 2
    near = world.near(np.minimum(box[:3] + depth, middle), np.maximum(box[3:] - depth, middle))
    near = near[world.owners[near] != world.owners[own[0]]]
    if not len(near):
        return []
    sunk = sunk_pairs(world.solids.take(own), world.solids.take(near), depth).any(axis=0)
    return sorted(set(world.owners[near[sunk]].tolist()))
