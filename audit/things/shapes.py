"""A thing's colliders and centre of mass, as MuJoCo compiles them, in its root body's frame."""

import copy
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import read_document
from audit.mjcf.primitives import BOX, SPHERE, UNIT_BOX, round_vertices
from audit.mjcf.roots import MESH
from audit.mjcf.standalone import compile_tree, file_attributes, standalone, untextured
from navmesh import AuditError
from navmesh.packed import Floats, Ints, Packed, pack


class Shape(NamedTuple):
    """`masks` has each solid's contype and conaffinity."""

    solids: Packed
    centre_of_mass: Floats
    mass_kg: float
    masks: Ints


def read_shape(path: str, paths: AssetPaths) -> Shape:
    """Of an asset's file. An AuditError says why it will not load."""
    root = standalone(read_document(path, paths), paths)
    for element, key in file_attributes(root):
        if not paths.note(element.attrib[key]):
            raise AuditError(f"{path} lacks the file {element.attrib[key]}.")
    return shape_of(compile_tree(untextured(root), path), path)


def shape_of_body(house: Element, name: str) -> Shape:
    """Of one root body of a house's standalone tree, which is compiled with nothing else."""
    body = next((b for b in house.iterfind("worldbody//body") if b.get("name") == name), None)
    if body is None:
        raise AuditError(f"The body '{name}' is unnamed, replicated or attached in its file.")
    root = Element("mujoco")
    root.extend(each for each in house if each.tag in ("compiler", "default"))
    SubElement(root, "worldbody").append(body)
    used = {each.get(key) for each in root.iter() for key in ("mesh", "material")}
    assets = (each for each in house.iterfind("asset/*") if each.get("name", "") in used)
    SubElement(root, "asset").extend(assets)
    return shape_of(compile_tree(untextured(copy.deepcopy(root)), name), name)


def shape_of(model: mujoco.MjModel, name: str) -> Shape:
    """Of a model that holds one thing, with its joints as they are written."""
    if np.count_nonzero(model.body_parentid[1:] == 0) != 1:
        raise AuditError(f"{name} is not one thing: it must have exactly one root body.")
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    masks = np.column_stack([model.geom_contype, model.geom_conaffinity]).astype(np.int64)
    colliders = np.flatnonzero(masks.any(axis=1) & (model.geom_bodyid > 0))
    if not len(colliders):
        raise AuditError(f"Nothing in {name} collides.")
    origin, axes = data.xpos[1], data.xmat[1].reshape(3, 3)
    solids = [
        (_vertices(model, k, name) @ data.geom_xmat[k].reshape(3, 3).T + data.geom_xpos[k] - origin)
        @ axes
        for k in colliders.tolist()
    ]
    centre = (data.subtree_com[1] - origin) @ axes
    return Shape(pack(solids, 3), centre, float(model.body_subtreemass[1]), masks[colliders])


def _vertices(model: mujoco.MjModel, geom: int, name: str) -> Floats:
    kind, size = int(model.geom_type[geom]), model.geom_size[geom]
    if kind == MESH:
        return _hull(model, model.geom_dataid[geom])[0]
    if not SPHERE <= kind <= BOX:
        raise AuditError(f"{name} has a kind of collider that cannot be modelled.")
    return UNIT_BOX * size if kind == BOX else round_vertices(kind, *size.tolist())


def _hull(model: mujoco.MjModel, mesh: int) -> tuple[Floats, Floats]:
    """A colliding mesh's extreme points, and the triangles between them."""
    first, start = model.mesh_vertadr[mesh], model.mesh_graphadr[mesh]
    vertices = model.mesh_vert[first : first + model.mesh_vertnum[mesh]].astype(float)
    if start < 0:
        return vertices, np.empty((0, 3, 3))
    (corners, faces), graph = model.mesh_graph[start : start + 2], model.mesh_graph[start + 2 :]
    triangles = graph[3 * corners + 3 * faces :][: 3 * faces].reshape(-1, 3)
    return vertices[graph[corners : 2 * corners]], vertices[triangles]


def hull_faces(points: Floats) -> Floats:
    """The triangles of the hull of some points, as (n, 3, 3)."""
    spec = mujoco.MjSpec()
    spec.add_mesh(name="hull", uservert=np.unique(points.round(7), axis=0).ravel())
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="hull")
    try:
        model = spec.compile()
    except ValueError as error:
        raise AuditError(f"Its colliders have no volume: {error}") from error
    turn = np.empty(9)
    mujoco.mju_quat2Mat(turn, model.mesh_quat[0])
    return np.asarray(_hull(model, 0)[1] @ turn.reshape(3, 3).T + model.mesh_pos[0])
