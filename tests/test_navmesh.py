"""The navmesh on scenes whose answers are known."""

import math

import numpy as np
import pytest
import shapely

from navmesh import AuditError, OffMeshError, bake
from navmesh.obstacles import FLOOR_EDGE
from tests.small_scenes import box, turned

FLOOR = shapely.box(-4, -3, 4, 3)
WEST, EAST = (-2, 0), (2, 0)


def baked(*solids, floor=FLOOR, radius=0.3):
    return bake(floor, solids, radius=radius)


def wall_with_gap(width, thickness=0.1):
    x = (-thickness / 2, thickness / 2)
    return [box(x, (-3, -width / 2)), box(x, (width / 2, 3))]


def pillar(x, y, radius):
    return np.array(
        [turned([radius, 0, z], k * math.tau / 90, (x, y)) for k in range(90) for z in (0, 2)]
    )


def test_open_floor_is_a_straight_line():
    path = baked().path((0, 0), (3, 1))
    assert path.points.tolist() == [[0, 0], [3, 1]]
    assert path.length_m == pytest.approx(math.sqrt(10))
    assert baked().area_m2 == pytest.approx(7.4 * 5.4, abs=0.005)


def test_path_goes_round_the_near_side_of_a_pillar():
    path = baked(pillar(0, 0.2, 0.5)).path(WEST, EAST)
    assert path.length_m == pytest.approx(4.18, abs=0.005)
    assert path.points[:, 1].max() <= 0


def test_start_just_off_the_mesh_is_snapped_and_reported():
    path = baked().path((-3.701, 0), (0, 0))
    assert (path.start_snap_m, path.goal_snap_m) == pytest.approx((0.001, 0), abs=1e-4)
    assert path.length_m == pytest.approx(3.7, abs=1e-3)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ((50, 0), r"\(50, 0\) is off the navmesh"),
        ((1e300, -1e300), "off the navmesh"),
        ((math.nan, 0), "NaN"),
        ((math.inf, 0), "infinite"),
        ((1, 2, 3), "shape"),
        ("Kitchen", "two numbers"),
    ],
)
@pytest.mark.parametrize("query", ["path", "distance", "matrix", "nearest"])
def test_bad_points_are_clear_errors(query, start, message):
    with pytest.raises(OffMeshError, match=message):
        getattr(baked(), query)(start, (0, 0))


def test_snap_stays_on_its_own_side_of_a_thin_wall():
    mesh = baked(box((0, 0.005), (-3, 3)), box((-0.7, -0.1), (-1, 1), (0, 0.8)))
    snap = mesh.snap((-0.05, 0))
    assert snap.point[0] < 0
    assert snap.moved_m == pytest.approx(0.95, abs=0.002)
    assert snap.island == mesh.island(WEST) != mesh.island(EAST)
    with pytest.raises(OffMeshError, match="its side of the walls"):
        mesh.snap((-0.05, 0), max_distance=0.5)


@pytest.mark.parametrize("top", [2, 0.5])
def test_no_mesh_inside_or_on_top_of_a_cube_or_a_bed(top):
    mesh = baked(box((-1, 1), (-1, 1), (0, top)))
    assert len(mesh.islands) == 1
    assert not mesh.contains([(0, 0), (0.9, 0.9), (1.29, 0)]).any()


@pytest.mark.parametrize("thickness", [0, 0.005, 0.8])
@pytest.mark.parametrize(
    ("width", "is_open"),
    [(0.58, False), (0.5995, False), (0.6, True), (0.6001, True), (0.603, True), (0.62, True)],
)
def test_gaps_are_open_or_shut_at_any_rotation(width, is_open, thickness):
    for angle in [0, math.pi / 4, *np.random.default_rng(0).uniform(0, math.tau, 10)]:
        floor = shapely.Polygon(turned(FLOOR.exterior.coords, angle))
        mesh = baked(*turned(wall_with_gap(width, thickness), angle), floor=floor)
        length = mesh.distance(*turned([WEST, EAST], angle))
        assert length == pytest.approx(4 if is_open else math.inf, abs=1e-3), angle


@pytest.mark.parametrize(
    ("heights", "blocks"),
    [
        ((1.45, 2), True),
        ((1.55, 2), False),
        ((2, 2.3), False),
        ((0, 0.02), False),
        ((0, 0.05), True),
        ((-1, 0), False),
        ((0.7, 0.7), True),
    ],
    ids=["low lintel", "lintel", "lamp", "rug", "sill", "slab", "sheet"],
)
def test_only_the_height_band_blocks(heights, blocks):
    mesh = baked(box((-0.1, 0.1), (-3, 3), heights))
    assert mesh.distance(WEST, EAST) == (math.inf if blocks else 4)


def test_only_the_low_part_of_a_leaning_board_blocks():
    board = [(z + thick, y, z) for z in (0, 3) for y in (-1, 1) for thick in (0, 0.02)]
    assert baked(board).contains([(1.81, 0), (1.83, 0), (-0.26, 0), (-0.28, 0)]).tolist() == [
        False,
        True,
        False,
        True,
    ]


def test_the_band_follows_the_floor():
    mesh = bake(FLOOR, [box((0, 1), (0, 1), (0, 1.02)), box((-2, -1), (0, 1), (2.4, 3))], floor_z=1)
    assert mesh.contains([(0.5, 0.5), (-1.5, 0.5)]).tolist() == [True, False]


@pytest.mark.parametrize(
    "solids",
    [
        [box((-1, 0), (-1, 1)), box((0, 1), (-1, 1))],
        [box((-1, 1), (-1, 1))] * 5,
        [box((x, x + 0.25), (-1, 1)) for x in np.arange(-1, 1, 0.25)],
        [box((-1, 1), (-1, 1)), box((-1, 1), (1, 1)), box((1, 1), (1, 1)), [(1, -1, 1)]],
        [box((-1, 1 + 1e-9 * k), (-1 - 1e-12 * k, 1)) for k in range(5)],
    ],
    ids=["touching", "coincident", "collinear", "flat, needle and point", "nearly coincident"],
)
def test_degenerate_pieces_make_the_same_mesh_as_the_whole(solids):
    whole, pieces = baked(box((-1, 1), (-1, 1))), baked(*solids)
    assert len(pieces.islands) == 1
    assert shapely.hausdorff_distance(whole.islands[0], pieces.islands[0]) < 0.005
    assert pieces.distance(WEST, EAST) == pytest.approx(whole.distance(WEST, EAST), abs=0.005)


def test_a_needle_blocks_a_whole_disk():
    mesh = baked(box((0, 1e-7), (0, 1e-7)))
    assert baked().area_m2 - mesh.area_m2 == pytest.approx(math.pi * 0.09, rel=0.02)


@pytest.mark.parametrize(
    ("floor", "solids"),
    [(shapely.Polygon(), []), (shapely.box(0, 0, 0.5, 5), []), (FLOOR, [box((-5, 5), (-5, 5))])],
    ids=["empty", "too narrow", "covered"],
)
def test_a_mesh_with_no_free_floor(floor, solids):
    mesh = baked(*solids, floor=floor)
    assert (mesh.area_m2, mesh.islands, mesh.triangles.shape) == (0, [], (0, 3))
    assert not mesh.contains((0.25, 1))
    with pytest.raises(OffMeshError):
        mesh.distance((0.25, 1), (0.25, 2))
    with pytest.raises(OffMeshError):
        mesh.sample(1)


def test_holes_and_separate_pieces_of_floor():
    floor = (FLOOR - shapely.box(-1, -1, 1, 1)) | shapely.box(10, 0, 12, 2)
    mesh = baked(floor=floor)
    assert mesh.island([WEST, (11, 1), (0, 0), (7, 0)]).tolist() == [0, 1, -1, -1]
    assert mesh.distance(WEST, EAST) == pytest.approx(
        baked(box((-1, 1), (-1, 1))).distance(WEST, EAST), abs=0.002
    )
    path = mesh.path(WEST, (11, 1))
    assert not path and path.length_m == math.inf


@pytest.mark.parametrize(("side", "islands"), [(0.8, 1), (0.85, 2)])
def test_a_scrap_is_only_an_island_if_it_is_the_main_one(side, islands):
    closet = shapely.box(10, 0, 10 + side, side)
    assert len(baked(floor=FLOOR | closet).islands) == islands
    assert len(baked(floor=closet).islands) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"radius": 35}, "radius_m"),
        ({"radius": math.nan}, "radius_m"),
        ({"step": 0.5, "height": 0.4}, "must be below"),
        ({"floor": shapely.LineString([(0, 0), (1, 1)])}, "must be a polygon"),
        ({"floor": shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])}, "Self-intersection"),
        ({"solids": [np.zeros((4, 2))]}, r"\(n, 3\)"),
        ({"solids": [np.zeros((0, 3))]}, "no vertices"),
        ({"solids": [np.full((4, 3), math.nan)]}, "NaN"),
    ],
)
def test_bad_input_to_bake(change, message):
    with pytest.raises(AuditError, match=message):
        bake(**{"floor": FLOOR, "solids": []} | change)


def test_queries_answer_in_the_shape_of_their_input():
    mesh = baked(pillar(0, 0, 0.5))
    points = mesh.sample(6)
    table = mesh.matrix(points)
    assert isinstance(mesh.distance(WEST, EAST), float)
    assert mesh.distance(points[:, None], points) == pytest.approx(table)
    assert mesh.distance(points[0], points) == pytest.approx(table[0])
    assert mesh.matrix(points, points[:2]) == pytest.approx(table[:, :2])
    paths = mesh.path(points[:2, None], points[:3])
    assert [path.length_m for path in paths] == pytest.approx(table[:2, :3].ravel())
    assert mesh.clearance(points.reshape(2, 3, 2)).shape == (2, 3)
    assert (mesh.matrix([]).shape, mesh.distance([], WEST).shape) == ((0, 0), (0,))
    assert mesh.path(WEST, WEST, clearance=1).length_m == 0
    with pytest.raises(AuditError, match="do not pair up"):
        mesh.distance(points[:2], points[:3])


def test_nearest_goes_by_the_way_there():
    mesh = baked(box((0, 0.1), (-2, 3)), box((3, 3.1), (-3, 3)))
    assert mesh.nearest((-0.5, 2), [(0.6, 2), (-3, 2)]) == (1, 2.5)
    assert mesh.nearest((-0.5, 2), [(3.55, 0)]) == (-1, math.inf)
    assert mesh.nearest((-0.5, 2), []) == (-1, math.inf)


def test_narrowest_is_the_best_of_the_ways_through():
    mesh = baked(box((0, 0.1), (-3, -2)), box((0, 0.1), (-1.6, 1)), box((0, 0.1), (1.5, 3)))
    neck = mesh.narrowest(WEST, EAST)
    assert neck.radius_m == pytest.approx(0.25)
    assert sorted(neck.sources) == [1, 2]
    assert neck.point[1] == pytest.approx(1.25)
    assert sorted(baked(box((0, 1), (-3, 2.6))).narrowest(WEST, EAST).sources) == [FLOOR_EDGE, 0]
    assert baked().narrowest(WEST, (3.5, 0)) == (0.5, (3.5, 0), ())


def test_preferred_clearance_is_kept_where_there_is_room():
    mesh = baked(pillar(0, 0.2, 0.5))
    line = shapely.LineString(mesh.path(WEST, EAST, clearance=0.7).points)
    assert line.distance(shapely.Point(0, 0.2)) - 0.5 == pytest.approx(0.7, abs=0.01)


def test_preferred_clearance_takes_the_middle_of_a_doorway():
    walls = wall_with_gap(0.8)
    line = shapely.LineString(baked(*walls).path((-2, 2), (2, 2), clearance=0.6).points)
    assert line.distance(shapely.multipoints(np.vstack(walls)[:, :2])) > 0.39


def test_sampling_is_seeded_and_uniform():
    mesh = baked(box((1, 1.1), (-3, 3)), pillar(-2, 0, 0.5))
    points = mesh.sample(20_000, seed=1)
    assert (points == mesh.sample(20_000, seed=1)).all()
    assert (points != mesh.sample(20_000, seed=2)).all()
    assert mesh.contains(points).all()
    for patch in (shapely.box(-3, -1, -1, 1), shapely.box(1, -3, 4, 3), shapely.box(-4, 2, 0, 3)):
        share = (shapely.union_all(mesh.islands) & patch).area / mesh.area_m2
        assert shapely.contains_xy(patch, points).mean() == pytest.approx(share, abs=0.01)
    assert (mesh.island(mesh.sample(50, island=1)) == 1).all()
    corner = [(-4, -3), (0, -3), (-4, 1)]
    assert shapely.contains_xy(shapely.Polygon(corner), mesh.sample(50, within=corner)).all()
    with pytest.raises(AuditError, match="No island 2"):
        mesh.sample(1, island=2)
    with pytest.raises(OffMeshError):
        mesh.sample(1, island=1, within=corner)
