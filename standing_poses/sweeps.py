"""The space that a part passes through, and what it meets there."""

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.packed import Floats, Ints, Packed, from_starts
from standing_poses.hulls import along, is_sunk, minus, row, transformed
from standing_poses.world import Opened, World

# Parts slide along and close against their neighbours: an overlap this shallow is no collision.
_BRUSH_M = 0.003
# A part that starts deeper than this inside a solid was built into it, like a drawer in a block.
_BUILT_IN_M = 0.05


def sweep(world: World, part: int, last_stop: int, opened: Opened) -> Packed:
    """Convex solids that cover a part's travel from closed, leg by leg."""
    moving = world.parts[part]
    stops = np.arange(last_stop + 1) if moving.turn_rad else np.array([0, last_stop])
    transforms = world.transform(moving.parent, opened) @ moving.transforms[stops]
    return from_starts(*_legs(world.solids.take(moving.solids), transforms))


def first_contacts(world: World, part: int, swept: Packed, others: Packed) -> Floats:
    """For each of `others`, the share of the travel at which the whole sweep hits it, or inf."""
    stops = world.stops if world.parts[part].turn_rad else world.stops[[0, -1]]
    return _first_contacts(swept, stops, others)


@kernel
def _legs(solids: Packed, transforms: Floats) -> tuple[Floats, Ints]:
    """Each solid's vertices at the start of a leg, then at its end."""
    count, legs = len(solids.boxes), len(transforms) - 1
    points, starts = (
        np.empty((2 * legs * len(solids.points), 3)),
        np.zeros(legs * count + 1, np.int64),
    )
    at = 0
    for leg in range(legs):
        for solid in range(count):
            for stop in range(leg, leg + 2):
                transform = transforms[stop]
                for k in range(solids.starts[solid], solids.starts[solid + 1]):
                    points[at, 0], points[at, 1], points[at, 2] = transformed(
                        transform, row(solids.points, k)
                    )
                    at += 1
            starts[leg * count + solid + 1] = at
    return points, starts


@leaf
def _cut_leg(swept: Packed, piece: int, share: float, hull: Floats) -> int:
    """Writes the first `share` of one solid's leg into `hull`, and returns its vertex count."""
    first, half = swept.starts[piece], (swept.starts[piece + 1] - swept.starts[piece]) // 2
    for k in range(half):
        start = row(swept.points, first + k)
        end = along(start, share, minus(row(swept.points, first + half + k), start))
        hull[k, 0], hull[k, 1], hull[k, 2] = start
        hull[half + k, 0], hull[half + k, 1], hull[half + k, 2] = end
    return 2 * half


@kernel
def _first_contacts(swept: Packed, stops: Floats, others: Packed) -> Floats:
    count = len(swept.boxes) // (len(stops) - 1)
    hull, found = np.empty((swept.starts[count], 3)), np.full(len(others.boxes), np.inf)
    for other in range(len(found)):
        for piece in range(len(swept.boxes)):
            apart = False
            for axis in range(3):
                apart |= swept.boxes[piece, axis] > others.boxes[other, axis + 3] - _BRUSH_M
                apart |= swept.boxes[piece, axis + 3] < others.boxes[other, axis] + _BRUSH_M
            if apart:
                continue
            leg = piece // count
            if stops[leg] >= found[other]:
                break
            if not is_sunk(hull, _cut_leg(swept, piece, 1.0, hull), others, other, _BRUSH_M):
                continue
            # What overlaps when closed only blocks if the overlap grows.
            depth, size = _BRUSH_M, _cut_leg(swept, piece % count, 0.0, hull)
            while depth < _BUILT_IN_M and is_sunk(hull, size, others, other, depth):
                depth *= 1.5
            size = _cut_leg(swept, piece, 1.0, hull)
            if depth >= _BUILT_IN_M or not is_sunk(hull, size, others, other, depth):
                continue
            # It stops at the first touch, unless it was touching all along.
            if not is_sunk(hull, _cut_leg(swept, piece, 0.0, hull), others, other, 0.0):
                depth = 0.0
            clear, blocked = 0.0, 1.0
            for _ in range(10):
                share = (clear + blocked) / 2
                if is_sunk(hull, _cut_leg(swept, piece, share, hull), others, other, depth):
                    blocked = share
                else:
                    clear = share
            found[other] = min(found[other], stops[leg] + clear * (stops[leg + 1] - stops[leg]))
    return found
