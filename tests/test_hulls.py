"""GJK and what is built on it, against linear programs."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

from navmesh.packed import pack
from standing_poses.hulls import hulls_touch
from standing_poses.rays import NO_HIT, first_hits
from standing_poses.sight import can_see

CUBE = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
# How near to a margin a distance may be for either answer to be right.
UNDECIDED_M = 1e-5

seeds = st.integers(0, 2**32 - 1)
seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@numba.njit
def _touch(mover, solids, margin):
    return hulls_touch(mover, len(mover), (0.0, 0.0, 0.0), solids, 0, margin)


def touch(one, other, margin):
    return _touch(np.ascontiguousarray(one), pack([other], 3), margin)


def shape(rng):
    """A cloud, a box, a thin wall, or something with no volume; square to the axes or not."""
    points = [
        rng.normal(size=(rng.integers(4, 30), 3)) * 0.4,
        CUBE * rng.uniform(0.1, 1, 3),
        CUBE * (2, 0.0025, 1),
        rng.normal(size=(6, 3)) * (1, 1, 0),
        rng.normal(size=(rng.integers(1, 3), 3)),
    ][rng.integers(5)]
    turn = Rotation.from_rotvec(rng.normal(size=3) * rng.integers(2))
    return turn.apply(points) + rng.normal(size=3) * 0.5


def largest_axis_gap(one, other):
    """The distance in the maximum norm, which is from 1/sqrt(3) to 1 times the true one."""
    between, count = np.vstack([one, -other]).T, len(one)
    weights = np.zeros((2, between.shape[1] + 1))
    weights[0, :count] = weights[1, count:-1] = 1
    within = np.column_stack([np.vstack([between, -between]), -np.ones(6)])
    return linprog(np.eye(between.shape[1] + 1)[-1], within, np.zeros(6), weights, [1, 1]).fun


@seeded
@given(seeds)
def test_touching_agrees_with_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    one, other = shape(rng), shape(rng)
    gap = largest_axis_gap(one, other)
    for pair in ((one, other), (other, one)):
        assert touch(*pair, 3**0.5 * gap + UNDECIDED_M)
        assert gap < 2 * UNDECIDED_M or not touch(*pair, gap - UNDECIDED_M)


@seeded
@given(seeds, st.sampled_from([0.0003, 0.003, 0.05]))
def test_a_known_gap_is_measured_exactly(seed, gap):
    """Two shapes whose extreme points along some direction are put `gap` apart along it."""
    rng = np.random.default_rng(seed)
    one, other = shape(rng), shape(rng)
    way = Rotation.from_rotvec(rng.normal(size=3) * rng.integers(2)).apply([0, 1, 0])
    other += one[(one @ way).argmax()] + gap * way - other[(other @ way).argmin()]
    assert touch(one, other, gap + UNDECIDED_M)
    assert not touch(one, other, gap - UNDECIDED_M)


@seeded
@given(seeds)
def test_a_ray_stops_where_a_linear_program_enters_the_hull(seed):
    rng = np.random.default_rng(seed)
    solid = rng.normal(size=(12, 3)) * 0.5
    start = rng.normal(size=3) * 2
    end = rng.normal(size=3) * 0.7 - start / 2
    on_both = np.vstack([np.column_stack([solid.T, start - end]), [*np.ones(12), 0]])
    entry = linprog(np.eye(13)[-1], A_eq=on_both, b_eq=[*start, 1], bounds=(0, 1))
    (hit,), (share,) = first_hits(pack([solid], 3), start, end)
    assert (hit != NO_HIT) == entry.success
    assert share == pytest.approx(entry.fun if entry.success else 1, abs=2**-11)


def test_a_ray_names_the_nearest_solid_whatever_their_order():
    solids = pack([np.add(CUBE, (x, 0, 0)) for x in (9, 3, 6)], 3)
    hits, shares = first_hits(solids, np.zeros(3), np.array([[10.0, 0, 0], [-10, 0, 0]]))
    assert hits.tolist() == [1, NO_HIT]
    assert shares == pytest.approx([0.2, 1], abs=0.001)


def test_a_face_is_seen_and_what_is_behind_it_is_not():
    solids, eye = pack([CUBE], 3), np.array([3.0, 0, 0])
    points = np.array([[1.0, 0.5, 0], [0.9, 0, 0], [-2, 0, 0], [-2, 5, 0]])
    assert can_see(solids, eye, points).tolist() == [True, False, False, True]
    assert can_see(solids, eye, points, np.array([True])).all()
