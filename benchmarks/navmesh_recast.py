"""Recast and Detour on a house's solids. Needs g++, librecast-dev and scipy."""

import ctypes
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import ConvexHull

from audit.scene.locate import HouseFiles
from audit.scene.reader import read_scene
from navmesh import AuditError, Robot
from navmesh.packed import Floats, Ints, Packed

CELL_M = 0.025
ROBOT = Robot()
_WALKABLE, _LONGEST_PATH = 63, 512


class Geometry(NamedTuple):
    """What every baker is given. The floor is at height zero."""

    floor: shapely.Geometry
    solids: Packed


class Soup(NamedTuple):
    """Triangles with Y up, the floor's first, and the box that is worth voxelising."""

    vertices: np.ndarray
    triangles: np.ndarray
    areas: np.ndarray
    low: np.ndarray
    high: np.ndarray


def recast_bake_seconds(house: HouseFiles, repeats: int = 3) -> float:
    """CPU time from triangles in memory to a mesh that Detour can query."""
    soup = soup_of(geometry_of(house))
    _library()  # The first call builds it.
    return best_seconds(lambda: Recast(soup), repeats)


def best_seconds(work: Callable[[], object], repeats: int) -> float:
    """The least CPU time, which other processes disturb the least."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def geometry_of(house: HouseFiles) -> Geometry:
    scene = read_scene(house)
    lowered = np.eye(4)
    lowered[2, 3] = -scene.floor.z
    return Geometry(scene.floor.region, scene.world.solids.moved(lowered))


def soup_of(geometry: Geometry) -> Soup:
    """Hulls are found here, off the peer's clock, and only for solids that can block."""
    floor = shapely.get_coordinates(shapely.constrained_delaunay_triangles(geometry.floor))
    corners = floor.reshape(-1, 4, 2)[:, :3]
    clockwise = np.linalg.det(corners[:, 1:] - corners[:, :1]) < 0
    corners[~clockwise] = corners[~clockwise, ::-1]  # Swapping y and z will mirror them.
    vertices = [np.pad(corners.reshape(-1, 2), [(0, 0), (0, 1)])]
    triangles = [np.arange(3 * len(corners)).reshape(-1, 3)]
    boxes, offset = geometry.solids.boxes, len(vertices[0])
    for index in np.flatnonzero((boxes[:, 5] > ROBOT.step_m) & (boxes[:, 2] < ROBOT.height_m)):
        points = geometry.solids.shape(index)
        points = np.tile(points, (4, 1)) if len(points) < 4 else points
        triangles.append(ConvexHull(points, qhull_options="QJ").simplices + offset)
        vertices.append(points)
        offset += len(points)
    faces = np.concatenate(triangles).astype(np.int32)
    areas = np.where(np.arange(len(faces)) < len(corners), _WALKABLE, 0).astype(np.uint8)
    left, bottom, right, top = geometry.floor.bounds
    low, high = y_up([[left, bottom, -0.005], [right, top, ROBOT.height_m + 0.1]])
    return Soup(y_up(np.concatenate(vertices)), faces, areas, low, high)


def y_up(points: Floats | list[list[float]]) -> np.ndarray:
    points = np.asarray(points, np.float32)
    padded = np.pad(points, [(0, 0), (0, 3 - points.shape[1])])
    return np.ascontiguousarray(padded[:, [0, 2, 1]])


class Recast:
    """A baked mesh."""

    def __init__(self, soup: Soup) -> None:
        self._library = _library()
        sizes = map(ctypes.c_float, (CELL_M, ROBOT.radius_m, ROBOT.height_m, ROBOT.step_m))
        self._peer = ctypes.c_void_p(
            self._library.peer_bake(
                *(soup.vertices.ctypes, len(soup.vertices)),
                *(soup.triangles.ctypes, soup.areas.ctypes, len(soup.triangles)),
                *(soup.low.ctypes, soup.high.ctypes, *sizes),
            )
        )
        if not self._peer:
            raise AuditError("Recast found no walkable floor.")

    def __del__(self) -> None:
        self._library.peer_free(self._peer)

    def distances(self, points: Floats, pairs: Ints) -> Floats:
        places, rows = y_up(points), np.ascontiguousarray(pairs, np.int32)
        lengths = np.empty(len(rows))
        self._library.peer_distances(
            self._peer, places.ctypes, len(places), rows.ctypes, len(rows), lengths.ctypes
        )
        return lengths

    def path(self, start: Floats, goal: Floats) -> Floats:
        ends, corners = y_up(np.array([start, goal])), np.empty((_LONGEST_PATH, 3), np.float32)
        count = self._library.peer_path(self._peer, ends[0].ctypes, ends[1].ctypes, corners.ctypes)
        return corners[:count, [0, 2]].astype(float)


@cache
def _library() -> ctypes.CDLL:
    source = Path(__file__).with_suffix(".cpp")
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/recast.so"
        command = ["g++", "-O2", "-shared", "-fPIC", "-I/usr/include/recastnavigation"]
        try:
            subprocess.run([*command, source, "-lRecast", "-lDetour", "-o", built], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise AuditError("The Recast driver needs g++ and librecast-dev to build.") from error
        library = ctypes.CDLL(built)
    library.peer_bake.restype = ctypes.c_void_p
    return library
