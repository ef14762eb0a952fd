"""Which way a part opens, and where the hand takes hold of it."""

from typing import NamedTuple

import numpy as np

from navmesh.packed import Floats, Ints, bounds_of
from standing_poses.world import World, apply

# The hand stops this far in front of the handle.
_HAND_M = 0.012
# Where a tall handle is held, as shares of its height from its middle.
_UP_A_HANDLE = np.array([0.0, -0.4, 0.4])


class Closed(NamedTuple):
    """A part when closed. `handle` has one or more points, the best first."""

    centre: Floats
    outward: Floats
    handle: Floats
    size: Floats
    slides_sideways: bool


def closed_pose(world: World, part: int) -> Closed:
    """The centre, the outward direction and the handle, worked out in the part's own axes."""
    moving = world.parts[part]
    to_local = np.eye(4)
    to_local[:3, :3] = moving.axes.T
    boxes = world.solids.take(moving.solids).moved(to_local).boxes
    low, high = bounds_of(boxes).reshape(2, 3)
    # Local coordinates to the world, with the part closed.
    place = moving.transforms[0] @ to_local.T
    ajar, middle = moving.transforms[1] @ to_local.T, (low + high) / 2
    centre = apply(place, middle)
    first_move = apply(ajar, middle) - centre
    local_move = first_move @ place[:3, :3]
    axis = int(np.abs(local_move).argmax())
    sign = 1.0 if local_move[axis] >= 0 else -1.0
    outward, size = place[:3, axis] * sign, high - low
    if not moving.turn_rad and _is_sliding_panel(boxes, axis, place):
        return Closed(
            centre, outward, apply(place, _both_faces(low, high, axis, place)), size, True
        )
    grip = _grip(boxes, np.searchsorted(moving.solids, moving.grip), axis, sign)
    if len(grip):
        low, high = bounds_of(boxes[grip]).reshape(2, 3)
    point = (low + high) / 2
    point[axis] = high[axis] + _HAND_M if sign > 0 else low[axis] - _HAND_M
    if moving.turn_rad and not len(grip):
        point = _towards_free_edge(point, high - low, axis, place, ajar)
    up = int(np.abs(place[2, :3]).argmax())
    height = high[up] - low[up]
    points = np.array([point] * (3 if up != axis and height > 0.15 else 1))
    points[:, up] += _UP_A_HANDLE[: len(points)] * height
    return Closed(centre, outward, apply(place, points), size, False)


def _is_sliding_panel(boxes: Floats, axis: int, place: Floats) -> bool:
    """Whether, its handle apart, it is upright and slides along itself, as a sliding door does."""
    faces = np.sort(boxes[:, 3:] - boxes[:, :3], axis=1)[:, 1:].prod(axis=1)
    panel = bounds_of(boxes[faces >= 0.15 * faces.max()])
    size = panel[3:] - panel[:3]
    thin, up = size.argmin(), np.abs(place[2, :3]).argmax()
    return bool(thin not in (axis, up) and min(size[axis], size[up]) > 4 * size[thin])


def _both_faces(low: Floats, high: Floats, axis: int, place: Floats) -> Floats:
    lengths = high - low
    lengths[[axis, int(np.abs(place[2, :3]).argmax())]] = np.inf
    points, thin = np.tile((low + high) / 2, (2, 1)), lengths.argmin()
    points[:, thin] = low[thin] - _HAND_M, high[thin] + _HAND_M
    return points


def _grip(boxes: Floats, hinted: Ints, axis: int, sign: float) -> Ints:
    """The solids that stand proud of the part's face, or failing that the hinted ones."""
    outermost = boxes[:, axis + 3] if sign > 0 else -boxes[:, axis]
    sides = boxes[:, 3:] - boxes[:, :3]
    across = sides[:, axis - 1] * sides[:, axis - 2]
    face = outermost[across >= 0.25 * across.max()].max()
    # A hinted solid on the inside, such as a door's shelf, is no handle.
    hinted = hinted[outermost[hinted] >= face - 0.002]
    if len(hinted):
        return hinted
    return np.flatnonzero((outermost > face + 0.005) & (outermost > outermost.max() - 0.01))


def _towards_free_edge(
    point: Floats, size: Floats, axis: int, closed: Floats, ajar: Floats
) -> Floats:
    """With no handle, a door is pulled near the edge that moves most."""
    offsets = np.delete(np.diag(size * 0.45), axis, axis=0)
    tries = point + np.vstack([offsets, -offsets])
    return np.asarray(
        tries[np.linalg.norm(apply(ajar, tries) - apply(closed, tries), axis=1).argmax()]
    )
