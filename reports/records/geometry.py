"""Turns a manifest's numbers back into shapes that can be queried and drawn."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import shapely

from navmesh import NavMesh
from navmesh.obstacles import gather_obstacles
from navmesh.packed import Floats, Ints, Packed, from_starts, starts_of
from reports.records.layout import Solid
from reports.records.manifest import Manifest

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


def blocking(manifest: Manifest) -> list[int]:
    """The indices of the solids that the robot's base can hit."""
    low = round(manifest.house.floor_z + manifest.robot.step_m, 3)
    high = round(manifest.house.floor_z + manifest.robot.height_m, 3)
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
