"""The navmesh and its queries."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from navmesh.bottlenecks import Bottleneck, find_bottlenecks
from navmesh.boundary import OFF_MESH, islands_at, trace_boundary
from navmesh.errors import AuditError, OffMeshError
from navmesh.geodesics import distance_table, new_scratch, pair_distances
from navmesh.obstacles import Obstacles, clearances
from navmesh.packed import Floats, Ints
from navmesh.path_smoothing import smooth_path
from navmesh.snapping import snap_points
from navmesh.triangles import sample_triangles, triangulate
from navmesh.visibility import build_graph

MAX_TABLE_CELLS = 100_000_000
_NO_TREES = np.empty((0, 0), np.int64)


@dataclass(frozen=True)
class Path:
    """A polyline on the navmesh. With no way through, it has no points and its length is inf."""

    points: Floats
    length_m: float
    start_snap_m: float
    goal_snap_m: float

    def __bool__(self) -> bool:
        return len(self.points) > 0


class Snap(NamedTuple):
    point: Floats
    moved_m: Any
    island: Any


class Nearest(NamedTuple):
    """`goal` is the index of the nearest one, or -1 where none can be reached."""

    goal: Any
    distance_m: Any


class NavMesh:
    """Where the centre of a disk can be, and the shortest ways through it.

    A query takes one (x, y) or an array of them, and answers in kind. Paths and distances first
    snap their ends by up to the disk's diameter, and measure between the snapped ends.
    """

    def __init__(
        self,
        islands: Sequence[shapely.Polygon],
        obstacles: Obstacles,
        radius: float,
        bordering: Ints | None = None,
    ) -> None:
        self.islands = list(islands)
        self.obstacles = obstacles
        self.radius = radius
        # Outlines that include all those which the islands' edges follow.
        self.bordering = np.arange(obstacles.outlines.size) if bordering is None else bordering
        self.boundary = trace_boundary(self.islands)
        self._graph = build_graph(self.boundary, len(self.islands))

    @property
    def area_m2(self) -> float:
        return sum(island.area for island in self.islands)

    @property
    def vertices(self) -> Floats:
        return self.boundary.vertices

    @cached_property
    def triangles(self) -> Ints:
        """Rows of three indices into `vertices`, counter-clockwise."""
        return triangulate(self.islands, self.vertices)

    def island(self, points: ArrayLike) -> Any:
        """The island under each point: 0 is the largest, and -1 is off the navmesh."""
        flat, shape = _flatten(points)
        return _shaped(islands_at(self.boundary, flat), shape)

    def contains(self, points: ArrayLike) -> Any:
        return self.island(points) != OFF_MESH

    def clearance(self, points: ArrayLike) -> Any:
        """Metres from each point to the nearest collider or edge of the floor."""
        flat, shape = _flatten(points)
        return _shaped(clearances(self.obstacles, flat, np.inf), shape)

    def snap(self, points: ArrayLike, max_distance: float = 2.0) -> Snap:
        """The nearest place on the navmesh that is not behind a wall."""
        flat, shape = _flatten(points)
        snapped, islands = self._snap(flat, max_distance)
        moved = np.hypot(*(snapped - flat).T)
        return Snap(snapped.reshape(*shape, 2), _shaped(moved, shape), _shaped(islands, shape))

    def distance(self, starts: ArrayLike, goals: ArrayLike) -> Any:
        """Geodesics in metres between starts and goals, which broadcast; inf with no path."""
        (starts, start_shape), (goals, goal_shape) = _flatten(starts), _flatten(goals)
        rows, columns = _pairings(start_shape, goal_shape)
        if rows.size == len(starts) * len(goals) > 4:
            return self.matrix(starts, goals)[rows, columns]
        shape, rows, columns = rows.shape, rows.ravel(), columns.ravel()
        (starts, start_islands), (goals, goal_islands) = self._snap(starts), self._snap(goals)
        shared = np.where(start_islands[rows] == goal_islands[columns], start_islands[rows], -1)
        scratch = new_scratch(self._graph)
        found, _ = pair_distances(
            self.boundary, self._graph, scratch, starts[rows], goals[columns], shared
        )
        return _shaped(found, shape)

    def matrix(self, points: ArrayLike, goals: ArrayLike | None = None) -> Floats:
        """Geodesics between all the points, or from each of them to each of `goals`."""
        rows = self._snap(_flatten(points)[0])
        columns = rows if goals is None else self._snap(_flatten(goals)[0])
        if len(rows[0]) * len(columns[0]) > MAX_TABLE_CELLS:
            raise AuditError(
                f"A table of {len(rows[0]):,} by {len(columns[0]):,} distances is past the limit "
                f"of {MAX_TABLE_CELLS:,} cells. Ask for it in blocks."
            )
        search = (self.boundary, self._graph, new_scratch(self._graph))
        if len(rows[0]) > len(columns[0]):  # Each row costs a search.
            return distance_table(*search, *columns, *rows, False, _NO_TREES).T
        return distance_table(*search, *rows, *columns, goals is None, _NO_TREES)

    def path_trees(self, points: ArrayLike) -> tuple[Floats, Ints]:
        """The paths from each point to all later ones that it can get to, with one search each.

        Returns the corners that paths bend at, and for each start the corner before each point,
        then before each corner, or -1 where the start itself comes before.
        """
        ends, corners = self._snap(_flatten(points)[0]), self._graph.corners[:2].T
        before = np.full((len(ends[0]), len(ends[0]) + len(corners)), -1)
        search = (self.boundary, self._graph, new_scratch(self._graph))
        distance_table(*search, *ends, *ends, True, before)
        return corners, before

    def nearest(self, starts: ArrayLike, goals: ArrayLike) -> Nearest:
        """For each start, the goal with the shortest geodesic."""
        flat, shape = _flatten(starts)
        table = np.column_stack([np.full(len(flat), np.inf), self.matrix(flat, goals)])
        return Nearest(_shaped(table.argmin(axis=1) - 1, shape), _shaped(table.min(axis=1), shape))

    def path(self, start: ArrayLike, goal: ArrayLike, clearance: float | None = None) -> Any:
        """The shortest `Path`, or a list of them for arrays.

        With `clearance`, it keeps that far from colliders wherever there is room.
        """
        (starts, start_shape), (goals, goal_shape) = _flatten(start), _flatten(goal)
        if start_shape or goal_shape:
            rows, columns = _pairings(start_shape, goal_shape)
            pairs = zip(starts[rows.ravel()], goals[columns.ravel()], strict=True)
            return [self.path(one, other, clearance) for one, other in pairs]
        asked = np.concatenate([starts, goals])
        ends, islands = self._snap(asked)
        moved = np.hypot(*(ends - asked).T).tolist()
        if islands[0] != islands[1]:
            return Path(np.empty((0, 2)), np.inf, *moved)
        scratch = new_scratch(self._graph)
        _, corner = pair_distances(
            self.boundary, self._graph, scratch, ends[:1], ends[1:], islands[:1]
        )
        bends = []
        while corner >= 0:
            bends.append(corner)
            corner = scratch.came_from[corner]
        points = np.concatenate([ends[:1], self._graph.corners[:2, bends[::-1]].T, ends[1:]])
        if clearance is not None and clearance > self.radius and (ends[0] != ends[1]).any():
            points = smooth_path(self.boundary, self.obstacles, points, clearance)
        return Path(points, float(np.hypot(*(points[1:] - points[:-1]).T).sum()), *moved)

    def narrowest(self, start: ArrayLike, goal: ArrayLike) -> Bottleneck:
        """The widest disk that can go from one point to another, and the gap that limits it."""
        every, tall = np.arange(self.obstacles.outlines.size), self.obstacles.tall
        return find_bottlenecks(
            self.obstacles, _flatten(start)[0][0], _flatten(goal)[0], tall, every
        )[0]

    def sample(
        self,
        count: int,
        seed: int = 0,
        island: int | None = None,
        within: BaseGeometry | ArrayLike | None = None,
    ) -> Floats:
        """Points drawn uniformly from the navmesh, one island of it, or its part in a polygon."""
        if island is not None and not 0 <= island < len(self.islands):
            raise AuditError(f"No island {island}: there are {len(self.islands)}, counted from 0.")
        region = shapely.MultiPolygon(self.islands) if island is None else self.islands[island]
        if within is not None:
            region &= within if isinstance(within, BaseGeometry) else shapely.Polygon(within)
        if region.area == 0:
            raise OffMeshError("There is no free floor to sample there.")
        return sample_triangles(region, count, np.random.default_rng(seed))

    def _snap(self, points: Floats, limit: float | None = None) -> tuple[Floats, Ints]:
        limit = 2 * self.radius if limit is None else float(limit)
        snapped, islands = snap_points(self.boundary, self.obstacles, points, limit)
        if OFF_MESH in islands:
            x, y = points[np.argmin(islands)]
            raise OffMeshError(
                f"({x:g}, {y:g}) is off the navmesh, and no free floor lies within {limit:g} m "
                "of it on its side of the walls."
            )
        return snapped, islands


def _flatten(points: ArrayLike) -> tuple[Floats, tuple[int, ...]]:
    """The points as rows, and the shape that the answer should have."""
    try:
        array = np.array(points, dtype=np.float64, order="C")
    except (ValueError, TypeError) as error:
        raise OffMeshError(f"A point is two numbers, (x, y): {error}") from error
    if array.shape == (0,):
        array = array.reshape(0, 2)
    if array.shape[-1:] != (2,):
        raise OffMeshError(f"A point is (x, y), but this has shape {array.shape}.")
    if not np.isfinite(array).all():
        raise OffMeshError("A point has a coordinate that is NaN or infinite.")
    return array.reshape(-1, 2), array.shape[:-1]


def _pairings(start_shape: tuple[int, ...], goal_shape: tuple[int, ...]) -> Sequence[Ints]:
    """Which start and which goal make each pair, by numpy's broadcasting."""
    numbers = (np.arange(math.prod(shape)).reshape(shape) for shape in (start_shape, goal_shape))
    try:
        return np.broadcast_arrays(*numbers)
    except ValueError as error:
        raise AuditError(
            f"Starts of shape {(*start_shape, 2)} and goals of shape {(*goal_shape, 2)} do not "
            "pair up. For every start to every goal, use `matrix`."
        ) from error


def _shaped(values: np.ndarray, shape: tuple[int, ...]) -> Any:
    return values.reshape(shape) if shape else values.item()
