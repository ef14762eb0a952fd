"""The navmesh and the colliders as triangle meshes."""

from collections import defaultdict
from typing import Any

import numpy as np
import shapely

from navmesh import AuditError
from navmesh.packed import Floats, Ints
from reports.records.geometry import COLLIDERS, prism_mesh
from reports.records.layout import Solid
from reports.records.manifest import Manifest

_GREEN, _GREY = (80, 180, 120, 255), (190, 190, 190, 255)
_Z_UP_TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], float)


def obj_files(manifest: Manifest) -> dict[str, bytes | str]:
    """In the world's frame, Z up."""
    options = {"include_color": False, "include_normals": False, "digits": 6, "header": None}
    return {
        f"{n}.obj": scene.export(file_type="obj", **options)
        for n, scene in _scenes(manifest).items()
    }


def glb_files(manifest: Manifest) -> dict[str, bytes | str]:
    """Y up, as glTF requires: the world's (x, y, z) is at (x, z, -y)."""
    return {
        f"{name}.glb": scene.apply_transform(_Z_UP_TO_Y_UP).export(file_type="glb")
        for name, scene in _scenes(manifest).items()
    }


def pynavmesh_files(manifest: Manifest) -> dict[str, bytes | str]:
    """Y up, on ProcTHOR's axes: the world's (x, y, z) is at (x, z, y)."""
    vertices, triangles = _navmesh(manifest)
    # Its reader wants clockwise polygons, and exactly three lines with no final newline.
    lines = (vertices[:, [0, 2, 1]], triangles[:, ::-1], np.full(len(triangles), 3))
    return {"navmesh.txt": "\n".join(" ".join(map(str, line.ravel().tolist())) for line in lines)}


def _navmesh(manifest: Manifest) -> tuple[Floats, Ints]:
    """Its triangles run counter-clockwise, seen from above."""
    if not manifest.navmesh.triangles:
        raise AuditError(f"{manifest.house.name} has no navmesh: this robot fits nowhere in it.")
    points, triangles = np.array(manifest.navmesh.vertices), np.array(manifest.navmesh.triangles)
    clockwise = ~shapely.is_ccw(shapely.linearrings(points[triangles]))
    triangles[clockwise] = triangles[clockwise, ::-1]
    return np.column_stack([points, np.full(len(points), manifest.house.floor_z)]), triangles


def _scenes(manifest: Manifest) -> dict[str, Any]:
    """The solids are one mesh for each owner, named by its address."""
    import trimesh  # It takes a second to import.

    owned = defaultdict(list)
    for solid in manifest.solids:
        if solid.kind in COLLIDERS and len(solid.outline) > 2:
            owned[solid.owner].append(_prism(solid))
    scenes = {"navmesh": trimesh.Scene(), "solids": trimesh.Scene()}
    mesh = trimesh.Trimesh(*_navmesh(manifest), vertex_colors=_GREEN, process=False)
    scenes["navmesh"].add_geometry(mesh, node_name="navmesh", geom_name="navmesh")
    for owner, prisms in owned.items():
        joined = trimesh.util.append_faces(*zip(*prisms, strict=True))
        name = "_".join(owner.split())  # In an OBJ, a name ends at white space.
        mesh = trimesh.Trimesh(*joined, vertex_colors=_GREY, process=False)
        scenes["solids"].add_geometry(mesh, node_name=name, geom_name=name)
    return {name: scene for name, scene in scenes.items() if scene.geometry}


def _prism(solid: Solid) -> tuple[Floats, Ints]:
    is_ccw = shapely.LinearRing(solid.outline).is_ccw
    return prism_mesh(np.array(solid.outline if is_ccw else solid.outline[::-1]), *solid.z)
