"""The space that a part passes through, and what it meets there."""

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.packed import Flags, Floats, Ints, Packed, from_starts, rows_between
from standing_poses.hulls import along, is_sunk, minus, row, transformed
from standing_poses.world import Opened, World

# Parts slide along and close against their neighbours: an overlap this shallow is no collision.
_BRUSH_M = 0.003
# A part that starts deeper than this inside a solid was built into it, like a drawer in a block.
_BUILT_IN_M = 0.05
# The hull of a leg of a turn covers more than the part passes through, most of all at its axis.
_SLICES_OF_A_TURN = 8


def sweep(
    world: World, part: int, last_stop: int, opened: Opened, solids: Packed | None = None
) -> Packed:
    """Convex solids that cover a part's travel from closed, leg by leg. `solids` stand in."""
    moving = world.parts[part]
    stops = np.arange(last_stop + 1) if moving.turn_rad else np.array([0, last_stop])
    transforms = world.transform(moving.parent, opened) @ moving.transforms[stops]
    return from_starts(*_legs(solids or world.solids.take(moving.solids), transforms))


def first_contacts(
    world: World,
    part: int,
    swept: Packed,
    others: Packed,
    pairs: Flags | None = None,
    graze_m: float = _BRUSH_M,
) -> Floats:
    """For each of `others`, the share of the travel at which the whole sweep hits it, or inf.

    `pairs` says which of the part's solids can hit which of `others`. By default, all can.
    An overlap under `graze_m` is no hit.
    """
    moving = world.parts[part]
    stops = world.stops if moving.turn_rad else world.stops[[0, -1]]
    if pairs is None:
        pairs = np.ones((swept.size // (len(stops) - 1), others.size), bool)
    slices = _SLICES_OF_A_TURN if moving.turn_rad else 1
    return _first_contacts(swept, stops, others, np.ascontiguousarray(pairs), graze_m, slices)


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
                for k in rows_between(solids.starts[solid], solids.starts[solid + 1]):
                    points[at, 0], points[at, 1], points[at, 2] = transformed(
                        transform, row(solids.points, k)
                    )
                    at += 1
            starts[leg * count + solid + 1] = at
    return points, starts


@leaf
def _cut_leg(swept: Packed, piece: int, begin: float, end: float, hull: Floats) -> int:
    """Writes one solid's leg between two shares of it into `hull`, and returns its vertex count."""
    first, half = swept.starts[piece], (swept.starts[piece + 1] - swept.starts[piece]) // 2
    for k in range(half):
        start = row(swept.points, first + k)
        move = minus(row(swept.points, first + half + k), start)
        hull[k, 0], hull[k, 1], hull[k, 2] = along(start, begin, move)
        hull[half + k, 0], hull[half + k, 1], hull[half + k, 2] = along(start, end, move)
    return 2 * half


@leaf
def _hit_in_leg(
    swept: Packed, piece: int, others: Packed, other: int, depth: float, slices: int, hull: Floats
) -> float:
    """The share of a leg at which a solid first touches what it then sinks `depth` into, or inf."""
    for k in range(slices):
        begin, blocked = k / slices, (k + 1) / slices
        if not is_sunk(hull, _cut_leg(swept, piece, begin, blocked, hull), others, other, depth):
            continue
        # It stops at the first touch, unless it was touching all along.
        if not is_sunk(hull, _cut_leg(swept, piece, 0.0, 0.0, hull), others, other, 0.0):
            begin, depth = 0.0, 0.0
        clear = begin
        for _ in range(10):
            share = (clear + blocked) / 2
            since = max(share - 1 / slices, begin)
            if is_sunk(hull, _cut_leg(swept, piece, since, share, hull), others, other, depth):
                blocked = share
            else:
                clear = share
        return clear
    return np.inf


@kernel
def _first_contacts(
    swept: Packed, stops: Floats, others: Packed, pairs: Flags, graze: float, slices: int
) -> Floats:
    count = len(swept.boxes) // (len(stops) - 1)
    hull, found = np.empty((swept.starts[count], 3)), np.full(len(others.boxes), np.inf)
    for other in range(len(found)):
        for piece in range(len(swept.boxes)):
            apart = False
            for axis in range(3):
                apart |= swept.boxes[piece, axis] > others.boxes[other, axis + 3] - graze
                apart |= swept.boxes[piece, axis + 3] < others.boxes[other, axis] + graze
            if apart or not pairs[piece % count, other]:
                continue
            leg = piece // count
            if stops[leg] >= found[other]:
                break
            if not is_sunk(hull, _cut_leg(swept, piece, 0.0, 1.0, hull), others, other, graze):
                continue
            # What overlaps when closed only blocks if the overlap grows.
            depth, size = graze, _cut_leg(swept, piece % count, 0.0, 0.0, hull)
            if is_sunk(hull, size, others, other, 0.0):
                depth = max(graze, _BRUSH_M)
            while depth < _BUILT_IN_M and is_sunk(hull, size, others, other, depth):
                depth *= 1.5
            if depth < _BUILT_IN_M:
                share = _hit_in_leg(swept, piece, others, other, depth, slices, hull)
                found[other] = min(found[other], stops[leg] + share * (stops[leg + 1] - stops[leg]))
    return found
