"""Every root body of a scene, with its geoms, joints and sites where MuJoCo puts them."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import mujoco
import numpy as np

from audit.scene.asset_paths import AssetPaths
from audit.scene.document import Document, read_document
from audit.scene.primitives import BOX
from audit.scene.skeleton import MeshAsset, Skeleton
from navmesh import AuditError
from navmesh.packed import Floats

PLANE, HEIGHT_FIELD, MESH, SDF = 0, 1, 7, 8
_FREE, _BALL, _SLIDE = 0, 1, 2


class Geom(NamedTuple):
    """One primitive, or several meshes in one frame. `joint` is the innermost that moves it."""

    name: str
    kind: int
    collides: bool
    size: list[float]
    position: Floats
    rotation: Floats
    meshes: list[MeshAsset]
    body: str
    joint: "RawJoint | None"


class Site(NamedTuple):
    name: str
    position: Floats
    rotation: Floats
    half: Floats
    joint: "RawJoint | None"


@dataclass(eq=False)
class RawJoint:
    """`limits` is None if it has none. `axes` are those of its body, as columns."""

    name: str
    kind: Literal["hinge", "slide"]
    limits: tuple[float, float] | None
    value: float
    body: str
    parent: "RawJoint | None"
    axes: Floats
    chunk: "Chunk"
    address: int
    body_id: int


@dataclass(eq=False)
class Root:
    """A child of the world body. Each of the world's own geoms counts as one, with `is_body` false."""

    name: str
    position: Floats
    quaternion: Floats
    rotation: Floats
    is_body: bool = True
    movable: bool = False
    bodies: list[str] = field(default_factory=list)
    geoms: list[Geom] = field(default_factory=list)
    joints: list[RawJoint] = field(default_factory=list)
    ball_joints: list[str] = field(default_factory=list)
    joint_names: list[str] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)


class Chunk(NamedTuple):
    model: mujoco.MjModel
    data: mujoco.MjData


class Bodies(NamedTuple):
    """`roots` are sorted by name, so nothing downstream depends on the file's order."""

    roots: list[Root]
    documents: list[Document]
    world_sites: list[str]


def read_bodies(
    path: str, paths: AssetPaths, joint_values: dict[str, float] | None = None
) -> Bodies:
    document, skeleton = read_document(path, paths), Skeleton(paths)
    models = skeleton.compile(document)
    if fitted := {group for model in models for group in _fitted_groups(model, skeleton)}:
        skeleton = Skeleton(paths, fitted)
        models = skeleton.compile(document)
    roots, world_sites, unnamed = list[Root](), list[str](), _Unnamed()
    for model in models:
        roots += _roots(model, skeleton, joint_values or {}, unnamed, world_sites)
    for kind, names in (
        ("body", [body for root in roots for body in root.bodies]),
        ("joint", [joint.name for root in roots for joint in root.joints]),
    ):
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise AuditError(f"{path} has more than one {kind} named '{twice}'.")
    return Bodies(sorted(roots, key=lambda root: root.name), skeleton.documents, world_sites)


class _Unnamed(dict[str, int]):
    """Numbers what has no name, in the file's order."""

    def name(self, kind: str) -> str:
        self[kind] = self.get(kind, 0) + 1
        return f"(unnamed {kind} {self[kind]})"


def _fitted_groups(model: mujoco.MjModel, skeleton: Skeleton) -> list[int]:
    primitives = (model.geom_type > HEIGHT_FIELD) & (model.geom_type <= BOX)
    colliding = (model.geom_contype | model.geom_conaffinity) != 0
    groups = model.geom_user[primitives & colliding, 0].astype(int).tolist()
    return [group for group in groups if skeleton.groups[group].meshes]


def _names(model: mujoco.MjModel, addresses: np.ndarray) -> list[str]:
    text = model.names
    return [text[start : text.index(0, start)].decode() for start in addresses.tolist()]


def _roots(
    model: mujoco.MjModel,
    skeleton: Skeleton,
    joint_values: dict[str, float],
    unnamed: _Unnamed,
    world_sites: list[str],
) -> list[Root]:
    chunk = Chunk(model, data := mujoco.MjData(model))
    body_names = [
        "world",
        *(n or unnamed.name("body") for n in _names(model, model.name_bodyadr)[1:]),
    ]
    joint_names = _names(model, model.name_jntadr)
    kinds, addresses = model.jnt_type.tolist(), model.jnt_qposadr.tolist()
    for joint, kind in enumerate(kinds):
        if kind != _FREE:
            joint_names[joint] = joint_names[joint] or unnamed.name("joint")
            if joint_names[joint] in joint_values:
                data.qpos[addresses[joint]] = joint_values[joint_names[joint]]
    mujoco.mj_kinematics(model, data)
    positions, quaternions, rotations = (
        data.xpos.copy(),
        data.xquat.copy(),
        data.xmat.reshape(-1, 3, 3).copy(),
    )
    root_of: dict[int, Root] = {}
    moved_by: dict[int, RawJoint | None] = {0: None}
    first_joints, joint_counts = model.body_jntadr.tolist(), model.body_jntnum.tolist()
    for body, parent in list(enumerate(model.body_parentid.tolist()))[1:]:
        name = body_names[body]
        root = root_of[body] = root_of.get(parent) or Root(
            name, positions[body], quaternions[body], rotations[body]
        )
        root.bodies.append(name)
        moved_by[body] = moved_by[parent]
        for joint in range(first_joints[body], first_joints[body] + joint_counts[body]):
            root.joint_names.append(joint_names[joint])
            if kinds[joint] == _FREE:
                root.movable = True
            elif kinds[joint] == _BALL:
                root.ball_joints.append(joint_names[joint])
            else:
                moved_by[body] = raw = RawJoint(
                    joint_names[joint],
                    "slide" if kinds[joint] == _SLIDE else "hinge",
                    tuple(model.jnt_range[joint].tolist()) if model.jnt_limited[joint] else None,
                    float(data.qpos[addresses[joint]]),
                    name,
                    moved_by[body],
                    rotations[body],
                    chunk,
                    addresses[joint],
                    body,
                )
                root.joints.append(raw)
    roots = list(dict.fromkeys(root_of.values()))
    for body, geom in _geoms(chunk, skeleton, body_names, moved_by):
        if body:
            root_of[body].geoms.append(geom)
        else:
            name = geom.name or unnamed.name("geom")
            roots.append(
                Root(name, geom.position, np.array([1.0, 0, 0, 0]), np.eye(3), False, geoms=[geom])
            )
    for site, (name, body) in enumerate(
        zip(_names(model, model.name_siteadr), model.site_bodyid.tolist(), strict=True)
    ):
        if not body:
            world_sites.append(name)
            continue
        size, kind = model.site_size[site], model.site_type[site]
        # Of a round site, only the box inside it is sure to be free.
        half = (
            size.copy()
            if kind == BOX
            else np.array(
                [size[0] * 0.577, size[0] * 0.577, size[1 if kind in (3, 5) else 0] * 0.577]
            )
        )
        place = data.site_xpos[site].copy(), data.site_xmat[site].reshape(3, 3).copy()
        root_of[body].sites.append(Site(name, *place, half, moved_by[body]))
    return roots


def _geoms(
    chunk: Chunk, skeleton: Skeleton, body_names: list[str], moved_by: dict[int, RawJoint | None]
) -> list[tuple[int, Geom]]:
    model, data = chunk
    positions, rotations = data.geom_xpos.copy(), data.geom_xmat.reshape(-1, 3, 3).copy()
    # MuJoCo moves a mesh geom's frame to its mesh's centre of mass. All probes share one.
    is_mesh, shift = model.geom_type == MESH, np.empty(9)
    mujoco.mju_quat2Mat(shift, model.mesh_quat[0])
    rotations[is_mesh] = rotations[is_mesh] @ shift.reshape(3, 3).T
    positions[is_mesh] -= rotations[is_mesh] @ model.mesh_pos[0]
    colliding = ((model.geom_contype | model.geom_conaffinity) != 0).tolist()
    numbers, sizes = model.geom_user[:, 0].astype(int).tolist(), model.geom_size.tolist()
    geoms = []
    for k, (kind, body) in enumerate(
        zip(model.geom_type.tolist(), model.geom_bodyid.tolist(), strict=True)
    ):
        group = skeleton.groups[numbers[k]]
        if colliding[k] and kind in (HEIGHT_FIELD, SDF):
            what = "a height field" if kind == HEIGHT_FIELD else "a signed distance field"
            raise AuditError(
                f"{skeleton.documents[0].path}: geom '{group.name}' of body '{body_names[body]}' is "
                f"{what}, a kind of collider that cannot be modelled."
            )
        meshes = group.meshes if kind == MESH else []
        if kind == MESH and not meshes:
            meshes = [
                skeleton.named_probes[int(model.mesh(model.geom_dataid[k]).name.rpartition("#")[2])]
            ]
        place = positions[k], rotations[k]
        geoms.append(
            (
                body,
                Geom(
                    group.name,
                    kind,
                    colliding[k],
                    sizes[k],
                    *place,
                    meshes,
                    body_names[body],
                    moved_by[body],
                ),
            )
        )
    return geoms
