"""Vertices whose hull contains one of MuJoCo's primitive shapes, and little more."""

import itertools
import math
from functools import lru_cache

import numpy as np

from navmesh.packed import Floats
from navmesh.tolerances import CURVE_M

SPHERE, CAPSULE, ELLIPSOID, CYLINDER, BOX = 2, 3, 4, 5, 6
UNIT_BOX = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))


@lru_cache(maxsize=4096)
def round_vertices(kind: int, a: float, b: float, c: float) -> Floats:
    """For a sphere, capsule, ellipsoid or cylinder of the given `size`."""
    if kind == CYLINDER:
        ring = a * _circle(_sides(a, CURVE_M))
        return np.vstack([np.column_stack([ring, np.full(len(ring), z)]) for z in (-b, b)])
    if kind == ELLIPSOID:
        return _ball(max(a, b, c)) * [a, b, c]
    ball = a * _ball(a)
    if kind == CAPSULE:
        ball[:, 2] += np.sign(ball[:, 2]) * b
    return ball


def _sides(radius: float, excess: float) -> int:
    """A multiple of four, so that a side faces each axis and the shape's bounds are exact."""
    return 4 * math.ceil(math.pi / math.acos(radius / (radius + excess)) / 4)


def _circle(sides: int) -> Floats:
    angles = (np.arange(sides) + 0.5) * math.tau / sides
    return np.column_stack([np.cos(angles), np.sin(angles)]) / math.cos(math.pi / sides)


def _ball(radius: float) -> Floats:
    """A polygon round the unit circle, turned about z through the corners of another."""
    circle = _circle(_sides(radius, CURVE_M / 2))
    profile = circle[circle[:, 0] > 0]
    return np.column_stack(
        [(profile[:, :1, None] * circle).reshape(-1, 2), profile[:, 1].repeat(len(circle))]
    )
