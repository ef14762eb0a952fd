"""A root body and what it holds, in world coordinates."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import mujoco

from audit.mjcf.mesh_assets import MeshAsset
from navmesh.packed import Floats

# MuJoCo's geom types, beside those in `primitives`.
PLANE, HEIGHT_FIELD, MESH, SDF = 0, 1, 7, 8
UNNAMED = "(unnamed"
_FIRST_HIDDEN_GROUP = 3


class Paint(NamedTuple):
    """The `material` and `rgba` that each of some geoms states, and those that they inherit."""

    stated: list[tuple[str | None, str | None]]
    material: str | None
    rgba: list[float]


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
    alpha: float
    group: int
    paint: Paint
    contype: int
    conaffinity: int

    @property
    def is_drawn(self) -> bool:
        return self.alpha > 0 and self.group < _FIRST_HIDDEN_GROUP


class Site(NamedTuple):
    name: str
    position: Floats
    rotation: Floats
    half: Floats
    body: str
    joint: "RawJoint | None"


@dataclass(eq=False, slots=True)
class Body:
    """`parent` is None for a child of the world body. `joint_names` has joints of every kind."""

    name: str
    parent: "Body | None"
    position: Floats
    quaternion: Floats
    rotation: Floats
    joint_names: list[str]

    @property
    def weld(self) -> "Body | None":
        """The nearest body, from itself up, that has a joint. None if it is fixed to the world."""
        body: Body | None = self
        while body is not None and not body.joint_names:
            body = body.parent
        return body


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
    joint_id: int
    body_id: int


@dataclass(eq=False)
class Root:
    """A body with all below it, parents first in `tree`. A geom of the world's has no `tree`.

    `movable`: it has a free joint. `ball_joints` has the body of each, by its name.
    """

    name: str
    position: Floats
    quaternion: Floats
    rotation: Floats
    movable: bool = False
    tree: list[Body] = field(default_factory=list)
    geoms: list[Geom] = field(default_factory=list)
    joints: list[RawJoint] = field(default_factory=list)
    ball_joints: dict[str, str] = field(default_factory=dict)
    sites: list[Site] = field(default_factory=list)

    @property
    def bodies(self) -> list[str]:
        return [body.name for body in self.tree]

    @property
    def joint_names(self) -> list[str]:
        return [name for body in self.tree for name in body.joint_names]

    @property
    def receptacle_sites(self) -> list[Site]:
        return [site for site in self.sites if names_a_receptacle(site.name)]


def is_unnamed(name: str) -> bool:
    """Whether the reader made it up. Such a name changes with the file's order."""
    return name.startswith(UNNAMED)


def names_a_receptacle(site: str) -> bool:
    return "receptacle" in site.lower()


class Chunk(NamedTuple):
    """A few root bodies, compiled together."""

    model: mujoco.MjModel
    data: mujoco.MjData
