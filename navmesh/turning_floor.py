"""Where the real footprint can drive to, which is less than where the navmesh's disk can.

Where its turning circle fits, the base moves freely. So only the passages between those areas, and
the last stretch to a pose, have to be tried with the footprint itself.
"""

import math
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
import shapely
from numpy.typing import ArrayLike

from navmesh.boundary import OFF_MESH, islands_at, sides_at, trace_boundary
from navmesh.free_space import rough_islands
from navmesh.grid import build_grid
from navmesh.mesh import NavMesh
from navmesh.obstacles import Obstacles, clearances, footprint_gaps, roomiest_yaw, with_outlines
from navmesh.packed import Flags, Floats, Ints, Packed
from navmesh.path_smoothing import smooth_path
from navmesh.robot import Robot
from navmesh.se2_search import LEAST_GAP_M, SE2, as_se2, find_way
from navmesh.slides import Terrain, link_areas, short_way, slide_out_of
from navmesh.tolerances import SCRAP_M2

_STATION_M, _STATIONS_MORE, _SEARCH_MARGIN_M = 0.05, 10, 0.6
# What one search over position and yaw may queue before it gives up.
_MOST_ENTRIES = 60_000


class TurningFloor:
    """The `areas` of the main island where the base can turn, and the `passages` between them.

    It starts out in the group of linked areas with the most floor: those are `terrain.reached`.
    """

    def __init__(self, mesh: NavMesh, robot: Robot) -> None:
        self.mesh = mesh
        circle = robot.turning_radius_m + LEAST_GAP_M
        self.areas = mesh.islands[:1]
        if self.areas and circle > mesh.radius:
            self.areas = rough_islands(self.areas[0], _bordering(mesh), circle)
        self._sizes, self._groups = shapely.area(self.areas), np.arange(len(self.areas))
        self.terrain = Terrain(
            obstacles=mesh.obstacles,
            areas=trace_boundary(self.areas),
            reached=np.ones(len(self.areas), bool),
            half=robot.half_footprint_m,
            disk=float(mesh.radius),
            circle=circle,
        )
        self.passages: dict[tuple[int, int], Floats] = {}
        if len(self.areas) > 1:
            self._link_by_slides()
            self._link_by_searches()
            self.terrain.reached[:] = self._groups == self._main_group()

    def among(self, parts: Packed) -> Terrain:
        """The terrain with the outlines of some open parts in it."""
        if not parts.size:
            return self.terrain
        return self.terrain._replace(obstacles=with_outlines(self.mesh.obstacles, parts))

    def way_out(self, pose: SE2, terrain: Terrain | None = None) -> Floats | None:
        """Poses from one on the main island to a reached area, or None if no way is found."""
        terrain = terrain or self.terrain
        if footprint_gaps(terrain.obstacles, np.array([pose]), terrain.half, 0.01)[0] <= 0:
            return None
        x, y, area = slide_out_of(terrain, pose)
        if area != OFF_MESH and terrain.reached[area]:
            return np.array([pose, (x, y, pose[2])])
        if area != OFF_MESH and self._sizes[area] >= SCRAP_M2:
            return None  # The way on from there has been searched for already.
        if not self.areas:
            return self.way_between(pose, self._home, terrain)
        stations, areas = self._stations(pose[:2], self._home[:2], until=terrain.reached)
        roomy = clearances(terrain.obstacles, stations, terrain.circle) >= terrain.circle
        arrived = roomy & (areas != OFF_MESH) & terrain.reached[areas]
        if not arrived.any():
            return None
        stations = stations[: arrived.argmax() + 1]
        return _search(terrain, pose, as_se2((*stations[-1], pose[2])), stations)

    def way_between(self, start: SE2, goal: SE2, terrain: Terrain | None = None) -> Floats | None:
        """Poses from one to another nearby, or None if no way is found."""
        terrain = terrain or self.terrain
        way = short_way(terrain, start, goal)
        return way if len(way) else _search(terrain, start, goal, np.array([start, goal])[:, :2])

    def legs(self, start: SE2, goal: SE2) -> list[Floats] | None:
        """The tight pieces of a way. Each ends in the area that the next one starts in."""
        out, back = self.way_out(start), self.way_out(goal)
        if out is None or back is None or not self.areas:
            way = self.way_between(start, goal)
            return None if way is None else [way]
        first, last = islands_at(self.terrain.areas, np.array([out[-1, :2], back[-1, :2]])).tolist()
        ways, queue = {first: [out]}, [first]
        for area in queue:
            for (here, there), passage in self.passages.items():
                if here == area and there not in ways:
                    ways[there] = [*ways[area], passage]
                    queue.append(there)
        return [*ways[last], back[::-1]]

    @cached_property
    def _home(self) -> SE2:
        """A pose in the largest reached area or, with nowhere to turn, where there is most room."""
        if self.areas:
            point = self.areas[int(self.terrain.reached.argmax())].point_on_surface()
            return point.x, point.y, 0.0
        xy = np.array(shapely.maximum_inscribed_circle(self.mesh.islands[0], 0.001).coords[0])
        return as_se2((*xy, roomiest_yaw(self.mesh.obstacles, self.terrain.half, xy, 0.0)))

    def _main_group(self) -> int:
        return int(np.bincount(self._groups, self._sizes).argmax())

    def _link_by_slides(self) -> None:
        boundary = self.terrain.areas
        before, after = sides_at(boundary.vertices, boundary.following)
        is_tip = before[:, 0] * after[:, 1] > before[:, 1] * after[:, 0]
        tips, areas = boundary.vertices[is_tip], boundary.islands[is_tip]
        for one, other, yaw in link_areas(self.terrain, tips, areas, self._groups).tolist():
            ends = [int(one), int(other)]
            here, there = areas[ends].tolist()
            self._add_passage(here, there, np.column_stack([tips[ends], [yaw, yaw]]))

    def _link_by_searches(self) -> None:
        """Where no slide leads, along the disk's path from each area that is more than a scrap."""
        groups, tried = self._groups, set[tuple[int, int]]()
        for area in np.flatnonzero(self._sizes >= SCRAP_M2).tolist():
            main = int((groups == self._main_group()).argmax())
            if groups[area] == groups[main]:
                continue
            ends = shapely.get_coordinates(shapely.point_on_surface(self.areas))[[area, main]]
            stations, areas = self._stations(ends[0], ends[1], until=groups == groups[main])
            inside = np.flatnonzero(areas != OFF_MESH).tolist()
            runs = [list(rows) for _, rows in groupby(inside, areas.__getitem__)]
            for first, last in ((one[-1], other[0]) for one, other in pairwise(runs)):
                here, there = areas[[first, last]].tolist()
                if groups[here] == groups[there] or (here, there) in tried:
                    continue
                tried.add((here, there))
                dx, dy = stations[last] - stations[first]
                start, goal = (as_se2((*stations[k], math.atan2(dy, dx))) for k in (first, last))
                way = _search(self.terrain, start, goal, stations[first : last + 1])
                if way is not None:
                    groups[groups == groups[here]] = groups[there]
                    self._add_passage(here, there, way)

    def _add_passage(self, here: int, there: int, poses: Floats) -> None:
        self.passages[here, there], self.passages[there, here] = poses, poses[::-1]

    def _stations(self, start: ArrayLike, goal: ArrayLike, until: Flags) -> tuple[Floats, Ints]:
        """Points along the disk's path, kept to the middle, and the area that each is in.

        It ends soon after it first enters one of the areas in `until`.
        """
        mesh, path = self.mesh, self.mesh.path(start, goal)
        if not path or not path.length_m:
            return np.empty((0, 2)), np.empty(0, np.int64)
        passed = _spaced(path.points, _STATION_M)
        areas = islands_at(self.terrain.areas, passed)
        # A few stations more, so that there is room to turn even beside an open part.
        corners = passed[: ((areas != OFF_MESH) & until[areas]).argmax() + _STATIONS_MORE]
        wanted = self.terrain.circle + 2 * _STATION_M
        stations = _spaced(
            smooth_path(mesh.boundary, mesh.obstacles, corners, wanted, (20,)), _STATION_M
        )
        return stations, islands_at(self.terrain.areas, stations)


def _spaced(corners: Floats, spacing: float) -> Floats:
    return np.asarray(
        shapely.get_coordinates(shapely.segmentize(shapely.LineString(corners), spacing))
    )


def _search(terrain: Terrain, start: SE2, goal: SE2, near: Floats) -> Floats | None:
    box = np.append(near.min(axis=0) - _SEARCH_MARGIN_M, near.max(axis=0) + _SEARCH_MARGIN_M)
    return find_way(terrain.obstacles, terrain.half, terrain.disk, start, goal, box, _MOST_ENTRIES)


def _bordering(mesh: NavMesh) -> Obstacles:
    """What the navmesh's edge does not follow is too far back to shape a smaller region."""
    obstacles, which = mesh.obstacles, mesh.bordering
    outlines = obstacles.outlines.take(which)
    grid = build_grid(outlines.boxes, obstacles.grid.cell_m)
    return Obstacles(outlines, obstacles.sources[which], obstacles.tall[which], grid)
