"""Laws that hold on any scene, tried on seeded random ones."""

from functools import cache

import numpy as np
import pytest
import shapely

from navmesh import bake
from tests.slow_solver import slow_barriers, slow_free_space, slow_geodesics
from tests.small_scenes import box, turned

RADIUS = 0.3
FLOOR = shapely.Polygon([(0, 0), (6, 0), (6, 3), (4.5, 3), (4.5, 5), (0, 5)])

pytestmark = pytest.mark.parametrize("seed", range(12))


def random_solid(random, aligned):
    """Aligned solids lie on a coarse grid, so that they touch, coincide and line up."""
    if aligned:
        corner, size = random.integers(0, 22, 2) / 4, random.integers(0, 6, 2) / 4
        return box(*np.transpose([corner, corner + size]))
    cloud = random.uniform((-0.5, -0.5, -0.5), (0.5, 0.5, 2.5), (random.integers(4, 12), 3))
    shapes = [cloud, box((-1, 1), (0, 0.005)), box((0, 1e-6), (0, 1e-6)), box((0, 0.9), (0, 0.5))]
    return turned(shapes[random.integers(4)], random.uniform(0, 7), random.uniform(0, 5.5, 2))


@cache
def scene(seed):
    """Its solids, its mesh, and points at which a disk 5 cm wider fits too."""
    random = np.random.default_rng(seed)
    solids = [random_solid(random, seed % 3 == 0) for _ in range(8)]
    roomy = bake(FLOOR, solids, RADIUS + 0.05)
    return solids, bake(FLOOR, solids, RADIUS), roomy.sample(12, seed)


def test_geodesics_lie_between_those_of_a_slow_solver(seed):
    solids, mesh, points = scene(seed)
    low, high = (
        slow_geodesics(slow_free_space(FLOOR, solids, r), points) for r in (RADIUS, RADIUS + 0.01)
    )
    table = mesh.matrix(points)
    assert (table >= low - 0.01).all()
    assert (table <= high + 0.01).all()


def test_free_space_keeps_the_radius_and_gives_little_away(seed):
    solids, mesh, _ = scene(seed)
    free = shapely.MultiPolygon(mesh.islands)
    assert free.is_valid and FLOOR.contains(free)
    assert free.distance(slow_barriers(FLOOR, solids)) >= RADIUS - 0.001
    for part in shapely.get_parts(slow_free_space(FLOOR, solids, RADIUS + 0.01)):
        assert part.area < 0.05 or free.contains(part)


def test_triangles_tile_the_islands(seed):
    _, mesh, _ = scene(seed)
    corners = mesh.vertices[mesh.triangles]
    areas = np.linalg.det(corners[:, 1:] - corners[:, :1]) / 2
    assert (areas > 0).all()
    assert areas.sum() == pytest.approx(mesh.area_m2)
    assert (
        shapely.union_all(shapely.polygons(corners)) ^ shapely.MultiPolygon(mesh.islands)
    ).area < 1e-9


def test_point_queries_agree_with_shapely(seed):
    solids, mesh, _ = scene(seed)
    points = np.random.default_rng(seed).uniform(-1, 7, (500, 2))
    inside = np.array([shapely.contains_xy(island, points) for island in mesh.islands])
    assert (mesh.island(points) == np.where(inside.any(axis=0), inside.argmax(axis=0), -1)).all()
    distances = shapely.distance(slow_barriers(FLOOR, solids), shapely.points(points))
    assert mesh.clearance(points) == pytest.approx(distances, abs=2e-4)


def test_distances_are_a_metric_however_they_are_asked_for(seed):
    _, mesh, points = scene(seed)
    points = np.vstack([points, mesh.vertices[:: len(mesh.vertices) // 12]])
    starts, goals = np.broadcast_arrays(points[:, None], points)
    table = mesh.distance(starts, goals)
    assert table == pytest.approx(table.T, abs=1e-5)
    assert table == pytest.approx(mesh.matrix(points), abs=1e-5)
    assert (np.diag(table) == 0).all()
    assert (table <= (table[:, :, None] + table).min(axis=1) + 1e-5).all()


@pytest.mark.parametrize("clearance", [None, 0.5])
def test_paths_stay_clear(seed, clearance):
    solids, mesh, points = scene(seed)
    barriers, lengths = slow_barriers(FLOOR, solids), mesh.distance(points[1:], points[:-1])
    paths = mesh.path(points[1:], points[:-1], clearance)
    assert [bool(path) for path in paths] == np.isfinite(lengths).tolist()
    for k in np.flatnonzero(np.isfinite(lengths)):
        line = shapely.LineString(paths[k].points)
        assert paths[k].points[[0, -1]].tolist() == points[[k + 1, k]].tolist()
        assert line.distance(barriers) >= RADIUS - 0.001
        assert line.length == pytest.approx(paths[k].length_m)
        assert (
            line.length >= lengths[k] - 1e-6
            if clearance
            else line.length == pytest.approx(lengths[k])
        )


@pytest.mark.parametrize("shift", [(0.3, -2), (1000, -1000)])
def test_rigid_motion_changes_no_distance(seed, shift):
    solids, mesh, points = scene(seed)
    motion = 0.37 * seed, shift
    floor = shapely.Polygon(turned(FLOOR.exterior.coords, *motion))
    moved = bake(floor, [turned(solid, *motion) for solid in solids], RADIUS)
    assert moved.matrix(turned(points, *motion)) == pytest.approx(mesh.matrix(points), abs=0.005)
    assert moved.clearance(turned(mesh.vertices, *motion)) == pytest.approx(
        mesh.clearance(mesh.vertices), abs=2e-4
    )
    for ends in points.reshape(-1, 2, 2):
        assert moved.narrowest(*turned(ends, *motion)).radius_m == pytest.approx(
            mesh.narrowest(*ends).radius_m, abs=2e-4
        )


def test_the_order_of_the_solids_changes_nothing(seed):
    solids, mesh, _ = scene(seed)
    assert bake(FLOOR, solids[::-1], RADIUS).vertices.tolist() == mesh.vertices.tolist()


def test_wider_is_never_shorter(seed):
    solids, _, points = scene(seed)
    tables = [bake(FLOOR, solids, radius).matrix(points) for radius in (0.05, 0.2, 0.3, 0.31, 0.34)]
    assert (np.array(tables[1:]) >= np.array(tables[:-1]) - 1e-6).all()


def test_the_narrowest_place_is_what_shuts_the_way(seed):
    solids, mesh, points = scene(seed)
    for ends in points[:6].reshape(-1, 2, 2):
        radius = mesh.narrowest(*ends).radius_m
        for tried in (radius - 0.003, radius + 0.003):
            parts = shapely.get_parts(slow_free_space(FLOOR, solids, abs(tried)))
            joined = any(shapely.contains_xy(part, ends).all() for part in parts)
            assert joined == (0 < tried < radius)


def test_snapping_crosses_no_wall(seed):
    solids, mesh, _ = scene(seed)
    walls = slow_barriers(shapely.box(-9, -9, 19, 19), [s for s in solids if s[:, 2].max() >= 1.5])
    near = shapely.MultiPolygon(mesh.islands).buffer(0.25)
    points = np.random.default_rng(seed).uniform(0, 6, (400, 2))
    points = points[shapely.contains_xy(near, points) & ~mesh.contains(points)]
    snap = mesh.snap(points)
    assert (mesh.island(snap.point) == snap.island).all()
    assert snap.moved_m == pytest.approx(
        shapely.distance(shapely.MultiPolygon(mesh.islands), shapely.points(points))
    )
    assert not shapely.intersects(
        walls, shapely.linestrings(np.stack([points, snap.point], 1))
    ).any()
