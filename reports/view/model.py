"""A house in three dimensions: coloured triangles for its colliders, navmesh and poses."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from navmesh.packed import Floats, Ints
from reports.records.geometry import COLLIDERS, floor_of, islands_of, prism_mesh
from reports.records.manifest import Manifest
from reports.records.poses import Pose
from reports.records.usability import with_checked_poses

_COLOURS = {
    "floor": "f3efe6",
    "navmesh": "8fc7ec",
    "cut off": "cc79a7",
    "wall": "9aa1ab",
    "furniture": "d5ccbb",
    "glass": "d8eefb",
    "pickup": "8d7db8",
    "moving": "f0b63c",
    "reach": "0058a0",
    "open": "009e73",
    "room": "22262b",
}
# An arrow from the robot's centre along +x: its shaft, then its head.
_ARROW = (
    np.array([(0, -0.02), (0.2, -0.02), (0.2, 0.02), (0, 0.02)]),
    np.array([(0.2, -0.07), (0.34, 0), (0.2, 0.07)]),
)
_LIGHT = np.array([0.25, -0.45, 0.86])


class Model(NamedTuple):
    """Each triangle has its own three vertices, so that its shade stays flat. RGB is 0 to 1."""

    vertices: Floats
    triangles: Ints
    colours: Floats


def model_of(manifest: Manifest, cut_m: float) -> Model:
    """All above `cut_m` from the floor is cut away, so that ceilings and walls hide nothing."""
    parts = list(_parts(manifest, cut_m))
    corners = np.concatenate([triangles for triangles, _ in parts])
    colours = np.repeat(
        [list(bytes.fromhex(_COLOURS[kind])) for _, kind in parts],
        [len(triangles) for triangles, _ in parts],
        axis=0,
    )
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facing = np.abs(normals @ _LIGHT) / np.linalg.norm(normals, axis=1).clip(1e-12)
    shaded = (colours / 255 * (0.57 + 0.5 * facing[:, None])).clip(0, 1)
    indices = np.arange(3 * len(corners)).reshape(-1, 3)
    return Model(corners.reshape(-1, 3), indices, shaded.repeat(3, axis=0))


def _parts(manifest: Manifest, cut_m: float) -> Iterator[tuple[Floats, str]]:
    """Arrays of triangles' corners, each with the kind of thing that it shows."""
    floor_z = manifest.house.floor_z
    yield _sheet(floor_of(manifest), floor_z), "floor"
    for index, island in enumerate(islands_of(manifest)):
        yield _sheet(island, floor_z + 0.015), "cut off" if index else "navmesh"
    for solid in manifest.solids:
        low, high = solid.z[0], min(solid.z[1], floor_z + cut_m)
        if solid.kind in COLLIDERS and low < high:
            yield (
                _prism(np.array(solid.outline), low, high),
                "moving" if solid.joint else solid.kind,
            )
    # Of the poses at one stance, one that opens something is shown.
    ranked = sorted(with_checked_poses(manifest).poses, key=lambda pose: pose.purpose == "open")
    for pose in {(pose.xy, pose.yaw): pose for pose in ranked}.values():
        yield _arrow(pose, floor_z), pose.purpose if pose.usable else "cut off"


def _sheet(shape: shapely.Geometry, z: float) -> Floats:
    rings = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shape))
    return np.insert(rings.reshape(-1, 4, 2)[:, :3], 2, z, axis=2)


def _prism(outline: Floats, low: float, high: float) -> Floats:
    vertices, faces = prism_mesh(outline, low, high)
    return vertices[faces]


def _arrow(pose: Pose, floor_z: float) -> Floats:
    cos, sin = np.cos(pose.yaw), np.sin(pose.yaw)
    outlines = [part @ [[cos, sin], [-sin, cos]] + pose.xy for part in _ARROW]
    return np.concatenate([_prism(part, floor_z + 0.03, floor_z + 0.06) for part in outlines])
