"""Whether anything in a closed place can be seen from the navmesh."""

import itertools
import math
from collections.abc import Collection

import numpy as np

from navmesh.compiled import kernel
from navmesh.packed import Floats, bounds
from standing_poses.sight import can_see
from standing_poses.volumes import Volume
from standing_poses.world import STATIC, Opened, World, apply

# Colliders stand a little apart where a door meets its frame. A wider gap can be seen through.
SEAM_M = 0.01
# Besides its own furniture, only what is this near a place counts as covering it.
_COVER_M = 0.7
# A thing's visible side is at least this far in from a volume's faces.
_INSET_M = 0.03
_SAMPLES = np.array([(0.0, 0.0, 0.0), *itertools.product((-1.0, 1.0), repeat=3)])
_AXES = np.array([0, 1, 2, 0, 1, 2])
# One eye is tried in each direction and each band of distance.
_DIRECTIONS = 72
_BANDS_M = np.array([0.8, 1.3, 2.0, 3.5, np.inf])


def is_concealed(
    world: World,
    spots: Floats,
    eye_m: float,
    space: Volume,
    holders: Collection[int],
    closed: Opened,
    edged: Collection[int],
    ajar: Collection[int] = (),
) -> bool:
    """Whether no eye over the `spots` sees into `space`, with the `closed` parts shut.

    Glass, the parts that are `ajar`, and loose objects other than its `holders` hide nothing.
    The edges of the `edged` parts are looked past.
    """
    inner = space.half - np.minimum(space.half / 4, _INSET_M)
    samples = np.vstack([_SAMPLES * inner, *(_behind_edges(world, k, space, inner) for k in edged)])
    points = space.centre + samples @ space.axes.T
    points = apply(world.transform(space.carrier, closed), points)
    is_holder = np.zeros(len(world.loose), bool)
    is_holder[list(holders)] = True
    is_near = is_holder[world.owners]
    is_near[world.near(points.min(axis=0) - _COVER_M, points.max(axis=0) + _COVER_M)] = True
    near, movable = np.flatnonzero(is_near), (world.loose | world.small) & ~is_holder
    covers = ~world.glass[near] & ~movable[world.owners[near]]
    for part in ajar:
        covers &= world.carriers[near] != part
    eyes = _eyes_round(spots, points[0, 0], points[0, 1], world.floor_z + eye_m, _BANDS_M)
    solids = world.posed(near[covers], closed)
    return not can_see(solids, eyes[:, None], points, seam_m=SEAM_M).any()


def _behind_edges(world: World, part: int, space: Volume, inner: Floats) -> Floats:
    """Points in the space, along its own axes, at each edge of a door that ends short of it."""
    if space.carrier != STATIC:
        return np.empty((0, 3))
    corners = (world.shut.solids.take(world.parts[part].solids).points - space.centre) @ space.axes
    low, high = bounds(corners)
    edges = np.append(low - 0.75 * SEAM_M, high + 0.75 * SEAM_M)
    points = np.tile((low + high) / 2, (6, 1))
    points[range(6), _AXES] = edges
    return np.asarray(points[np.abs(edges) < inner[_AXES]].clip(-inner, inner))


@kernel
def _eyes_round(spots: Floats, x: float, y: float, z: float, bands: Floats) -> Floats:
    """The nearest spot in each direction and band, by direction."""
    nearest = np.full((_DIRECTIONS, len(bands)), np.inf)
    eyes = np.empty((_DIRECTIONS * len(bands), 3))
    for k in range(len(spots)):
        dx, dy = spots[k, 0] - x, spots[k, 1] - y
        distance, band = math.sqrt(dx * dx + dy * dy), 0
        while distance > bands[band]:
            band += 1
        # The way round a diamond orders directions as the angle does, at a fraction of its cost.
        slope = dy / max(abs(dx) + abs(dy), 1e-9)
        turn = (slope + 1 if dx >= 0 else 3 - slope) / 4
        direction = min(int(turn * _DIRECTIONS), _DIRECTIONS - 1)
        if distance < nearest[direction, band]:
            nearest[direction, band], row = distance, direction * len(bands) + band
            eyes[row, 0], eyes[row, 1], eyes[row, 2] = spots[k, 0], spots[k, 1], z
    return eyes[nearest.ravel() < np.inf]
