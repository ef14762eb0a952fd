"""Whether resting boxes fit in a box of space, beside what lies there. The first cut of placing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navmesh.packed import Floats

# Kept free round a thing, and over it. A collider's margin is a millimetre.
CLEARANCE_M = 0.004
_SPACING_M = 0.03
_MOST_ACROSS = 40
_SQUARE, _SLANTED = (0, 90), (45, 135, 30, 60, 120, 150, 15, 75, 105, 165)


class Way(NamedTuple):
    """The box of a thing at rest, in metres. Each further one adds `stack_m` to a stack's height.

    `stack_m` is None if one does not stay on another.
    """

    length_m: float
    width_m: float
    height_m: float
    stack_m: float | None = None


class Space(NamedTuple):
    """A level box, whose first side points along `yaw`. Things stand on its lowest face."""

    centre: ArrayLike
    size: ArrayLike
    yaw: float


class Load(NamedTuple):
    """Several things of one shape, side by side, or in stacks if `stacked`."""

    way: Way
    number: int = 1
    stacked: bool = False


class Berth(NamedTuple):
    """The middle of a stack of `number` things of load `load`. Their length is along `yaw`."""

    load: int
    number: int
    x: float
    y: float
    yaw: float


def fit(space: Space, loads: Sequence[Load], taken: ArrayLike = ()) -> list[Berth] | None:
    """Where they all go, the broadest first and each packed into a corner, or None.

    `taken` has a row for each thing that is there: its low, then its high corner, in the world.
    """
    size, outlines, berths = np.asarray(space.size, float), _outlines(space, taken), []
    areas = [load.way.length_m * load.way.width_m for load in loads]
    for index in sorted(range(len(loads)), key=lambda k: -areas[k]):
        way, left, stacked = loads[index]
        while left > 0:
            spots = _free(size, way, outlines, _SQUARE, None)
            if not len(spots):
                spots = _free(size, way, outlines, _SLANTED, None)
            if not len(spots):
                return None
            spot = spots[np.lexsort((spots[:, 0] + spots[:, 3], spots[:, 1] + spots[:, 4]))[0]]
            outlines = np.vstack([outlines, np.append(spot[:2] - spot[3:], spot[:2] + spot[3:])])
            number = min(left, _layers(way, size[2]) if stacked else 1)
            berths.append(Berth(index, number, *_in_world(space, spot[None])[0].tolist()))
            left -= number
    return berths


def free_berths(space: Space, way: Way, taken: ArrayLike = (), slanted: bool = False) -> Floats:
    """Rows of (x, y, yaw) at which one fits: square to the space's sides, or else `slanted`."""
    size, turns = np.asarray(space.size, float), _SLANTED if slanted else _SQUARE
    return _in_world(space, _free(size, way, _outlines(space, taken), turns, _SPACING_M))


def _layers(way: Way, headroom: float) -> int:
    return 1 + int((headroom - CLEARANCE_M - way.height_m) // way.stack_m) if way.stack_m else 1


def _axes(space: Space) -> Floats:
    cos, sin = math.cos(space.yaw), math.sin(space.yaw)
    return np.array([[cos, -sin], [sin, cos]])


def _outlines(space: Space, taken: ArrayLike) -> Floats:
    """Of the boxes that reach into the space, the bounds along its own sides."""
    boxes, centre = np.asarray(taken, float).reshape(-1, 6), np.asarray(space.centre, float)
    rise, axes = np.asarray(space.size, float)[2] / 2, _axes(space)
    boxes = boxes[(boxes[:, 5] > centre[2] - rise) & (boxes[:, 2] < centre[2] + rise)]
    middles = ((boxes[:, :2] + boxes[:, 3:5]) / 2 - centre[:2]) @ axes
    halves = (boxes[:, 3:5] - boxes[:, :2]) / 2 @ np.abs(axes)
    return np.hstack([middles - halves, middles + halves])


def _free(
    size: Floats, way: Way, outlines: Floats, turns: Sequence[int], spacing: float | None
) -> Floats:
    """Rows of (u, v, turn, half its extent in u, and in v), in the space's own frame.

    Every spot against a side or an outline is tried, so one is found if there is any.
    """
    found = [np.empty((0, 5))]
    for turn in map(math.radians, turns if way.height_m + CLEARANCE_M <= size[2] else ()):
        cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
        half = np.array([[cos, sin], [sin, cos]]) @ way[:2] / 2
        room = size[:2] / 2 - half - CLEARANCE_M
        if room.min() < 0:
            continue
        lows, highs = outlines[:, :2] - half - CLEARANCE_M, outlines[:, 2:] + half + CLEARANCE_M
        lines, inside = [], []
        for axis, most in enumerate(room):
            count = min(math.ceil(most / spacing), _MOST_ACROSS // 2) * 2 + 1 if spacing else 2
            line = np.concatenate([np.linspace(-most, most, count), lows[:, axis], highs[:, axis]])
            lines.append(line := np.unique(line[np.abs(line) <= most]))
            inside.append((line[:, None] > lows[:, axis]) & (line[:, None] < highs[:, axis]))
        across, along = np.nonzero(~(inside[0] @ inside[1].T))
        spots = np.empty((len(across), 5))
        spots[:, 0], spots[:, 1], spots[:, 2:] = lines[0][across], lines[1][along], (turn, *half)
        found.append(spots)
    return np.concatenate(found)


def _in_world(space: Space, spots: Floats) -> Floats:
    middles = spots[:, :2] @ _axes(space).T + np.asarray(space.centre, float)[:2]
    return np.column_stack([middles, spots[:, 2] + space.yaw])
