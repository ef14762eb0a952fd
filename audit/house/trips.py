"""Paths and routes that go round the parts which their ends have open."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from audit.house.locations import End
from navmesh import NavMesh, NoPathError, OffMeshError, Path
from navmesh.free_space import free_islands
from navmesh.obstacles import with_outlines
from navmesh.packed import Packed, join, pack
from navmesh.routes import Pace, Route, plan_route
from reports.records.geometry import floor_of, part_outlines, touches
from reports.records.manifest import Manifest

# Joints by their MJCF names, each with its value.
Opened = frozenset[tuple[str, float]]

_KEPT_NAVMESHES = 256
_STATION_M = 0.02
# What the navmesh's rounded corners may take off the way out from beside an open part.
_LEEWAY_M = 0.02


class Trip(NamedTuple):
    """`joint_values` are open all the way. The joints in `shut` are open at an end, but leave no
    way: the robot closes them before it sets off, or opens them once it is there."""

    path: Path
    joint_values: dict[str, float]
    shut: list[str]


class Trips:
    """A navmesh is baked for each set of open parts that gets in a trip's way."""

    def __init__(self, manifest: Manifest, mesh: NavMesh) -> None:
        self._manifest, self._mesh, self._robot = manifest, mesh, manifest.robot
        self._joints = {joint.name: joint for item in manifest.objects for joint in item.joints}
        self._outlines: dict[tuple[str, float], Packed] = {}
        self._baked = lru_cache(_KEPT_NAVMESHES)(self._bake)

    def mesh(self, joint_values: Mapping[str, float]) -> NavMesh:
        """The navmesh with these joints' parts in the way as well."""
        opened = frozenset(part for part in joint_values.items() if self._outlines_of(part).size)
        return self._baked(opened) if opened else self._mesh

    def options(self, start: End, goal: End, clearance: float | None = None) -> Iterator[Trip]:
        """With both ends' parts open; then with one end's, the shorter first; then with neither's.

        A part that both ends have open stays open. One that the robot stands in is shut.
        """
        plain: Path = self._mesh.path(start.xy, goal.xy)
        if not plain:
            return
        one, other = (frozenset(end.joint_values.items()) for end in (start, goal))
        wanted = one | other
        able = frozenset(part for part in wanted if not self._is_stood_in(part, start, goal))
        tried: set[Opened] = set()
        for choices in ([wanted], [one, other], [one & other]):
            fresh = [each for each in dict.fromkeys(c & able for c in choices) if each not in tried]
            tried.update(fresh)
            paths = [(self._path(plain, opened, clearance), opened) for opened in fresh]
            for path, opened in sorted(paths, key=lambda pair: pair[0].length_m):
                if path:
                    values = dict(sorted(opened))
                    shut = {self._joints[name].id for name, _ in wanted if name not in values}
                    yield Trip(path, values, sorted(shut))

    def route(self, start: End, goal: End, pace: Pace) -> tuple[Route, Trip]:
        """For the footprint, by the first of the options that it can take. Both ends have yaws."""
        failure = NoPathError("The two places are on different islands.")
        for trip in self.options(start, goal):
            try:
                mesh = self.mesh(trip.joint_values)
                return plan_route(mesh, self._robot, start.se2, goal.se2, pace), trip
            except NoPathError as error:
                failure = error
        raise failure

    def _path(self, plain: Path, opened: Opened, clearance: float | None) -> Path:
        """`plain` is the shortest path with nothing open, and has the ends on the navmesh."""
        ends, snaps = plain.points[[0, -1]], (plain.start_snap_m, plain.goal_snap_m)
        parts = join(pack([], 2), *map(self._outlines_of, opened))
        if clearance is None and self._keeps_clear(plain, parts):
            return plain
        mesh, none = self.mesh(dict(sorted(opened))), Path(np.empty((0, 2)), math.inf, *snaps)
        try:
            path: Path = mesh.path(ends[0], ends[1], clearance)
        except OffMeshError:
            return none
        if not path:
            return none
        # A pose may be nearer to its part than the disk can, so there is a step to the navmesh.
        points = path.points
        for end, step_m in ((ends[0], path.start_snap_m), (ends[1], path.goal_snap_m)):
            if step_m:
                step = np.linspace(end, points[0], math.ceil(step_m / _STATION_M) + 1)
                room = mesh.clearance(step)
                if room.min() < room[0] - _LEEWAY_M:
                    return none
                points = np.vstack([end, points])
            points = points[::-1]
        return Path(points, path.length_m + path.start_snap_m + path.goal_snap_m, *snaps)

    def _keeps_clear(self, path: Path, parts: Packed) -> bool:
        if not parts.size or not path.length_m:
            return True
        line = shapely.LineString(path.points)
        return not shapely.dwithin(parts.hulls(), line, self._mesh.radius).any()

    def _is_stood_in(self, part: tuple[str, float], *ends: End) -> bool:
        outlines = self._outlines_of(part)
        return any(touches(outlines, self._robot, end.xy, end.yaw) for end in ends)

    def _outlines_of(self, part: tuple[str, float]) -> Packed:
        if part not in self._outlines:
            name, value = part
            self._outlines[part] = part_outlines(self._manifest, self._joints[name], value)
        return self._outlines[part]

    def _bake(self, opened: Opened) -> NavMesh:
        parts = join(*map(self._outlines_of, sorted(opened)))
        obstacles, radius = with_outlines(self._mesh.obstacles, parts), float(self._mesh.radius)
        islands, bordering = free_islands(floor_of(self._manifest), obstacles, radius)
        return NavMesh(islands, obstacles, radius, bordering)
