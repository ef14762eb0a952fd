"""Every root body of a scene, with its geoms, joints and sites where MuJoCo puts them."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import Document, read_document
from audit.mjcf.primitives import BOX, CAPSULE, CYLINDER, ELLIPSOID
from audit.mjcf.roots import (
    HEIGHT_FIELD,
    MESH,
    SDF,
    UNNAMED,
    Body,
    Chunk,
    Geom,
    Paint,
    RawJoint,
    Root,
    Site,
)
from audit.mjcf.skeleton import Skeleton
from navmesh import AuditError
from navmesh.packed import Flags, Floats

_FREE, _BALL, _SLIDE = 0, 1, 2
_DEFAULT_RGBA = (0.5, 0.5, 0.5, 1.0)


class Bodies(NamedTuple):
    """`roots` are sorted by name, so nothing downstream depends on the file's order.

    `linked` is the whole scene, if it has rules that only a model of the whole can resolve.
    """

    roots: list[Root]
    documents: list[Document]
    world_sites: list[str]
    linked: Chunk | None


def read_bodies(
    path: str, paths: AssetPaths, joint_values: dict[str, float] | None = None
) -> Bodies:
    document, skeleton = read_document(path, paths), Skeleton(paths)
    models = skeleton.compile(document)
    if skeleton.named_probes:
        _refuse_inherited_fits(document, models, paths)
    if fitted := {group for model in models for group in _fitted_groups(model, skeleton)}:
        skeleton = Skeleton(paths, fitted)
        models = skeleton.compile(document)
    roots, world_sites, unnamed = list[Root](), list[str](), _Unnamed()
    for model in models:
        reader = _ChunkReader(model, skeleton, unnamed)
        roots += reader.roots(joint_values or {})
        world_sites += reader.world_sites
    for kind, names in (
        ("body", [body for root in roots for body in root.bodies]),
        ("joint", [joint.name for root in roots for joint in root.joints]),
    ):
        if len(set(names)) < len(names):
            twice = Counter(names).most_common(1)[0][0]
            raise AuditError(f"{path} has more than one {kind} named '{twice}'.")
    roots.sort(key=lambda root: root.name)
    linked = reader.chunk if skeleton.is_linked else None
    return Bodies(roots, skeleton.documents, world_sites, linked)


class _Unnamed(dict[str, int]):
    """Numbers what has no name, in the file's order."""

    def name(self, kind: str) -> str:
        self[kind] = self.get(kind, 0) + 1
        return f"{UNNAMED} {kind} {self[kind]})"


def _colliding_primitives(model: mujoco.MjModel) -> Flags:
    primitives = (model.geom_type > HEIGHT_FIELD) & (model.geom_type <= BOX)
    return primitives & ((model.geom_contype | model.geom_conaffinity) != 0)


def _fitted_groups(model: mujoco.MjModel, skeleton: Skeleton) -> list[int]:
    groups = model.geom_user[_colliding_primitives(model), 0].astype(int).tolist()
    return [group for group in groups if skeleton.groups[group].meshes]


def _refuse_inherited_fits(
    document: Document, models: list[mujoco.MjModel], paths: AssetPaths
) -> None:
    """A primitive that is fitted to a default's mesh shows by growing with that mesh's probe."""
    skeleton = Skeleton(paths, inherited_scale=2)
    for model, grown in zip(models, skeleton.compile(document), strict=True):
        fitted = _colliding_primitives(model) & (model.geom_size != grown.geom_size).any(axis=1)
        if fitted.any():
            name = skeleton.groups[int(model.geom_user[fitted.argmax(), 0])].name
            raise AuditError(
                f"{document.path}: geom '{name}' is fitted to a mesh that a default names, which "
                "cannot be modelled. Name the mesh on the geom."
            )


def _names(model: mujoco.MjModel, addresses: np.ndarray) -> list[str]:
    text = model.names
    return [text[start : text.index(0, start)].decode() for start in addresses.tolist()]


class _ChunkReader:
    """Arrays are turned into lists first, as indexing MuJoCo's one by one is slow."""

    def __init__(self, model: mujoco.MjModel, skeleton: Skeleton, unnamed: _Unnamed) -> None:
        self.chunk = Chunk(model, mujoco.MjData(model))
        self._skeleton, self._unnamed = skeleton, unnamed
        self._bodies = [name or unnamed.name("body") for name in _names(model, model.name_bodyadr)]
        self._joints = [
            name if name or kind == _FREE else unnamed.name("joint")
            for name, kind in zip(
                _names(model, model.name_jntadr), model.jnt_type.tolist(), strict=True
            )
        ]
        self._root_of: dict[int, Root] = {}
        self._moved_by: dict[int, RawJoint | None] = {0: None}
        self.world_sites: list[str] = []

    def roots(self, joint_values: dict[str, float]) -> list[Root]:
        model, data = self.chunk
        for joint, name in enumerate(self._joints):
            if name in joint_values:
                data.qpos[model.jnt_qposadr[joint]] = joint_values[name]
        mujoco.mj_kinematics(model, data)
        self._read_tree()
        self._read_sites()
        roots = list(dict.fromkeys(self._root_of.values()))
        for body, geom in self._geoms():
            if body:
                self._root_of[body].geoms.append(geom)
            else:
                name, unturned = geom.name or self._unnamed.name("geom"), np.array([1.0, 0, 0, 0])
                roots.append(Root(name, geom.position, unturned, np.eye(3), geoms=[geom]))
        return roots

    def _read_tree(self) -> None:
        model, data = self.chunk
        positions, quaternions = data.xpos.copy(), data.xquat.copy()
        rotations, kinds = data.xmat.reshape(-1, 3, 3).copy(), model.jnt_type.tolist()
        first_joints, joint_counts = model.body_jntadr.tolist(), model.body_jntnum.tolist()
        tree: dict[int, Body] = {}
        for body, parent in enumerate(model.body_parentid[1:].tolist(), 1):
            name, frame = self._bodies[body], (positions[body], quaternions[body], rotations[body])
            root = self._root_of[body] = self._root_of.get(parent) or Root(name, *frame)
            tree[body] = Body(name, tree.get(parent), *frame, joint_names=[])
            root.tree.append(tree[body])
            self._moved_by[body] = self._moved_by[parent]
            for joint in range(first_joints[body], first_joints[body] + joint_counts[body]):
                tree[body].joint_names.append(self._joints[joint])
                if kinds[joint] == _FREE:
                    root.movable = True
                elif kinds[joint] == _BALL:
                    root.ball_joints[self._joints[joint]] = name
                else:
                    root.joints.append(self._joint(joint, kinds[joint], body, rotations[body]))
                    self._moved_by[body] = root.joints[-1]

    def _joint(self, joint: int, kind: int, body: int, axes: Floats) -> RawJoint:
        model, data = self.chunk
        address = int(model.jnt_qposadr[joint])
        return RawJoint(
            name=self._joints[joint],
            kind="slide" if kind == _SLIDE else "hinge",
            limits=tuple(model.jnt_range[joint].tolist()) if model.jnt_limited[joint] else None,
            value=float(data.qpos[address]),
            body=self._bodies[body],
            parent=self._moved_by[body],
            axes=axes,
            chunk=self.chunk,
            address=address,
            joint_id=joint,
            body_id=body,
        )

    def _read_sites(self) -> None:
        model = self.chunk.model
        names = _names(model, model.name_siteadr)
        for site, body in enumerate(model.site_bodyid.tolist()):
            if not body:
                self.world_sites.append(names[site])
                continue
            position, rotation = _site_frame(self.chunk, site)
            self._root_of[body].sites.append(
                Site(
                    name=names[site],
                    position=position,
                    rotation=rotation,
                    half=_box_inside(model, site),
                    body=self._bodies[body],
                    joint=self._moved_by[body],
                )
            )

    def _geoms(self) -> Iterator[tuple[int, Geom]]:
        (model, _), skeleton = self.chunk, self._skeleton
        positions, rotations = _geom_frames(self.chunk)
        contypes, conaffinities = model.geom_contype.tolist(), model.geom_conaffinity.tolist()
        numbers, sizes = model.geom_user[:, 0].astype(int).tolist(), model.geom_size.tolist()
        kinds, alphas, groups = model.geom_type.tolist(), _alphas(model), model.geom_group.tolist()
        inherited = model.geom_priority.tolist()
        colours = model.geom_rgba.tolist()
        # Only those that a rule names keep a name in the model, with any prefix that it gains.
        names = _names(model, model.name_geomadr) if skeleton.is_linked else [""] * model.ngeom
        for k, body in enumerate(model.geom_bodyid.tolist()):
            group, kind, owner = skeleton.groups[numbers[k]], kinds[k], self._bodies[body]
            collides = bool(contypes[k] or conaffinities[k])
            if collides and kind in (HEIGHT_FIELD, SDF):
                what = "a height field" if kind == HEIGHT_FIELD else "a signed distance field"
                raise AuditError(
                    f"{skeleton.documents[0].path}: geom '{group.name}' of body '{owner}' is "
                    f"{what}, a kind of collider that cannot be modelled."
                )
            meshes = group.meshes if kind == MESH else []
            if kind == MESH and not meshes:  # A default names its mesh.
                probe = model.mesh(model.geom_dataid[k]).name
                meshes = [skeleton.named_probes[int(probe.rpartition("#")[2])]]
            geom = Geom(
                name=names[k] or group.name,
                kind=kind,
                collides=collides,
                size=sizes[k],
                position=positions[k],
                rotation=rotations[k],
                meshes=meshes,
                body=owner,
                joint=self._moved_by[body],
                alpha=alphas[k],
                group=groups[k],
                paint=Paint(group.paints, skeleton.materials[inherited[k]], colours[k]),
                contype=contypes[k],
                conaffinity=conaffinities[k],
            )
            yield body, geom


def _alphas(model: mujoco.MjModel) -> list[float]:
    """MuJoCo draws a geom in its material's colour, unless it has been given one of its own."""
    alphas = model.geom_rgba[:, 3].copy()
    if model.nmat:
        tinted = (model.geom_matid >= 0) & (model.geom_rgba == _DEFAULT_RGBA).all(axis=1)
        alphas[tinted] = model.mat_rgba[model.geom_matid[tinted], 3]
    return list(alphas.tolist())


def _geom_frames(chunk: Chunk) -> tuple[Floats, Floats]:
    """Undoes MuJoCo's move of a mesh geom to its mesh's centre of mass. All probes share one."""
    model, data = chunk
    positions, rotations = data.geom_xpos.copy(), data.geom_xmat.reshape(-1, 3, 3).copy()
    is_mesh, shift = model.geom_type == MESH, np.empty(9)
    mujoco.mju_quat2Mat(shift, model.mesh_quat[0])
    rotations[is_mesh] = rotations[is_mesh] @ shift.reshape(3, 3).T
    positions[is_mesh] -= rotations[is_mesh] @ model.mesh_pos[0]
    return positions, rotations


def _site_frame(chunk: Chunk, site: int) -> tuple[Floats, Floats]:
    """Unlike a geom, a site is not moved to its mesh's centre of mass, though its size is."""
    model, data = chunk
    position, rotation = data.site_xpos[site].copy(), data.site_xmat[site].reshape(3, 3).copy()
    if model.site_type[site] != MESH:
        return position, rotation
    mesh, turn = model.site_dataid[site], np.empty(9)
    mujoco.mju_quat2Mat(turn, model.mesh_quat[mesh])
    return position + rotation @ model.mesh_pos[mesh], rotation @ turn.reshape(3, 3)


def _box_inside(model: mujoco.MjModel, site: int) -> Floats:
    """Half its sides. Of a round site, only the box inside it is sure to be free."""
    kind, size = int(model.site_type[site]), np.array(model.site_size[site])
    if kind == BOX:
        return size
    if kind == MESH:
        first, count = (
            a[model.site_dataid[site]] for a in (model.mesh_vertadr, model.mesh_vertnum)
        )
        is_box = np.allclose(np.abs(model.mesh_vert[first : first + count]), size, atol=1e-4)
        return size if is_box else size / math.sqrt(3)
    if kind in (CAPSULE, CYLINDER):
        return np.array([size[0] / math.sqrt(2), size[0] / math.sqrt(2), size[1]])
    return (size if kind == ELLIPSOID else np.full(3, size[0])) / math.sqrt(3)
