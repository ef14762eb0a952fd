"""A root body and what it holds, in world coordinates."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import mujoco

from audit.scene.mesh_assets import MeshAsset
from navmesh.packed import Floats

# MuJoCo's geom types, beside those in `primitives`.
PLANE, HEIGHT_FIELD, MESH, SDF = 0, 1, 7, 8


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
    alpha: float = 1.0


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
    """A child of the world body. Each of the world's geoms is one too, with `is_body` false."""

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
    """A few root bodies, compiled together."""

    model: mujoco.MjModel
    data: mujoco.MjData
