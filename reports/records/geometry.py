"""Turns a manifest's numbers back into shapes that can be queried and drawn."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np
import shapely

from navmesh import NavMesh, Robot
from navmesh.obstacles import gather_obstacles
from navmesh.packed import Floats, Ints, Packed, from_starts, pack, starts_of
from reports.records.coordinates import XY
from reports.records.layout import Solid
from reports.records.manifest import Manifest
from reports.records.objects import Joint

COLLIDERS = ("wall", "furniture", "glass", "pickup")


def floor_of(manifest: Manifest) -> shapely.MultiPolygon:
    return shapely.MultiPolygon([(rings[0], rings[1:]) for rings in manifest.house.floor])


def islands_of(manifest: Manifest) -> list[shapely.Polygon]:
    vertices = iter(manifest.navmesh.vertices)
    islands = []
    for island in manifest.navmesh.islands:
        outer, *holes = ([next(vertices) for _ in range(size)] for size in island.rings)
        islands.append(shapely.Polygon(outer, holes))
    return islands


def outlines_of(solids: Sequence[Solid]) -> Packed:
    numbers = np.fromiter(
        chain.from_iterable(chain.from_iterable(s.outline for s in solids)), float
    )
    return from_starts(numbers.reshape(-1, 2), starts_of([len(solid.outline) for solid in solids]))


def prisms_of(solids: Sequence[Solid]) -> Packed:
    outlines = outlines_of(solids)
    heights = np.array([solid.z for solid in solids]).reshape(-1, 2)
    zs = heights.repeat(np.diff(outlines.starts), axis=0).reshape(-1, 1)
    return from_starts(np.hstack([outlines.points.repeat(2, axis=0), zs]), outlines.starts * 2)


def prism_mesh(ring: Floats, low: float, high: float) -> tuple[Floats, Ints]:
    """Vertices and triangles, which face outwards if the convex ring runs counter-clockwise."""
    n = len(ring)
    vertices = np.column_stack([np.tile(ring, (2, 1)), np.repeat([low, high], n)])
    faces = []
    for k in range(n):
        following = (k + 1) % n
        faces += [(k, following, following + n), (k, following + n, k + n)]
        if 0 < k < n - 1:
            faces += [(0, following, k), (n, k + n, following + n)]
    return vertices, np.array(faces)


def _band(manifest: Manifest) -> tuple[float, float]:
    floor_z, robot = manifest.house.floor_z, manifest.robot
    return round(floor_z + robot.step_m, 3), round(floor_z + robot.height_m, 3)


def blocking(manifest: Manifest) -> list[int]:
    """The indices of the solids that the robot's base can hit."""
    low, high = _band(manifest)
    return [
        index
        for index, solid in enumerate(manifest.solids)
        if solid.kind in COLLIDERS and solid.z[1] > low and solid.z[0] < high
    ]


def navmesh_of(manifest: Manifest) -> NavMesh:
    """Its obstacles' `sources` are indices into `manifest.solids`."""
    sources = blocking(manifest)
    solids = [manifest.solids[index] for index in sources]
    top = manifest.house.floor_z + manifest.robot.height_m - 0.001
    tall = np.array([solid.kind == "wall" or solid.z[1] >= top for solid in solids], bool)
    outlines = outlines_of(solids)
    obstacles = gather_obstacles(floor_of(manifest), outlines, np.array(sources, np.int64), tall)
    return NavMesh(islands_of(manifest), obstacles, manifest.robot.radius_m)


def part_outlines(manifest: Manifest, joint: Joint, value: float) -> Packed:
    """Where a joint's part is in the base's way at `value`.

    If no pose has that recorded, it is the box round the part when fully open, or its whole swing.
    """
    for pose in manifest.poses:
        is_pull = pose.target == joint.id and pose.purpose == "open" and pose.drivable is not None
        if is_pull and pose.joint_values[joint.name] == value:
            return pack(pose.part_outlines, 2)
    kind, (low, high) = "open" if value == joint.open else "swing", _band(manifest)
    own = (solid for solid in manifest.solids if solid.joint == joint.id and solid.kind == kind)
    return outlines_of([solid for solid in own if solid.z[1] > low and solid.z[0] < high])


def touches(outlines: Packed, robot: Robot, xy: XY, yaw: float | None) -> bool:
    """Whether the footprint overlaps any of them. With no yaw, whether it does at every yaw."""
    if not outlines.size:
        return False
    ahead, aside = robot.half_footprint_m
    if yaw is None:
        return bool(shapely.dwithin(outlines.hulls(), shapely.Point(xy), min(ahead, aside)).any())
    cos, sin = math.cos(yaw), math.sin(yaw)
    corners = np.array([(ahead, aside), (-ahead, aside), (-ahead, -aside), (ahead, -aside)])
    footprint = shapely.Polygon(corners @ [[cos, sin], [-sin, cos]] + xy)
    return bool(shapely.intersects(outlines.hulls(), footprint).any())
