"""Slides the base straight out of a slot that is too narrow for the lattice search."""

import itertools

import numpy as np

from navmesh.obstacles import AMPLE_GAP_M, Obstacles, footprint_gaps
from navmesh.packed import Floats
from navmesh.se2_search import SE2, gaps_along

_LEAST_GAP_M = 0.002
_DISTANCES_M = np.arange(0.05, 3.0, 0.05)
# First the base centres and squares itself, by up to this much.
_SHIFTS_M = np.linspace(-0.015, 0.015, 13)
_TURNS_RAD = np.radians([0, 0.5, -0.5, 1, -1, 2, -2, 3, -3])


def slide_out(obstacles: Obstacles, half: tuple[float, float], pose: SE2) -> Floats:
    """Poses from `pose` to where there is room, along one of the base's own axes.

    It is `pose` alone if there is room already, or no such way.
    """
    best, widest = np.array([pose]), _LEAST_GAP_M
    if footprint_gaps(obstacles, best, half, AMPLE_GAP_M)[0] >= AMPLE_GAP_M:
        return best
    for turn, quarter, shift in itertools.product(_TURNS_RAD, range(4), _SHIFTS_M):
        heading = pose[2] + turn + quarter * np.pi / 2
        along = np.array([np.cos(heading), np.sin(heading), 0.0])
        squared = np.add(pose, [-along[1] * shift, along[0] * shift, turn])
        line = squared + _DISTANCES_M[:, None] * along
        gaps = footprint_gaps(obstacles, line, half, AMPLE_GAP_M)
        end = int(((gaps >= AMPLE_GAP_M) | (gaps <= widest)).argmax())
        if gaps[end] >= AMPLE_GAP_M:
            poses = np.vstack([pose, squared, line[: end + 1]])
            if (least := gaps_along(obstacles, half, poses).min()) > widest:
                best, widest = poses[[0, 1, -1]], least
    return best
