"""A manifest's objects, with their joints, volumes and states."""

from typing import Literal

from msgspec import Struct

from reports.records.coordinates import XYZ

# The first three are stated by a file. The rest are ours: from its name, or its shape, or none.
TypeSource = Literal["metadata", "library", "annotations", "name", "guess", "unknown"]


class Joint(Struct):
    """`value` is where the file has it. `free_travel` is null if the part has no collider.

    `opened_at` is the share of its range at which it counts as opened: the robot's
    `open_threshold`, or less for a hinge that can turn past 120°.
    It turns about, or slides along, `axis` through `anchor`, and rides on the joint `carried_by`.
    `in_front` must open first. `usable`: it has a usable `open` pose. `size` is its part's, longest
    side first, and `look` is the same for parts of the same colours and textures.
    """

    id: str
    name: str
    kind: Literal["hinge", "slide"]
    role: Literal["door", "drawer", "lid", "handle", "lever", "unknown"]
    closed: float
    open: float
    value: float
    free_travel: float | None
    usable: bool
    blockers: list[str]
    in_front: list[str]
    handle: XYZ | None
    opened_at: float | None = None
    anchor: XYZ | None = None
    axis: XYZ | None = None
    carried_by: str | None = None
    size: XYZ | None = None
    look: str | None = None


class Volume(Struct):
    """A box that things go in or on, as the file has it. Its surface is `height_m` up.

    `site` is null if it was found from colliders. `requires` are the joints to open, in order.
    `opaque`: with those shut, it cannot be seen into.
    `covered` is the share of it that poses reach; with none, `reason` and `blockers` say why.
    `reached_low`: from some spot the hand gets down to 3 cm over its surface.
    """

    id: str
    site: str | None
    center: XYZ
    size: XYZ
    yaw: float
    height_m: float
    relation: Literal["on", "in"]
    requires: list[str]
    opaque: bool
    covered: float
    reason: str | None
    blockers: list[str]
    reached_low: bool | None = None


class State(Struct):
    """A state that THOR documents for the type, or that the files carry, and what carries it."""

    state: str
    documented: bool
    carrier: Literal[
        "joint", "custom data", "user data", "metadata", "house JSON", "separate asset", "nothing"
    ]
    evidence: str


class Object(Struct):
    """`body` is the MJCF root body, at `position` and `quaternion` (w first).

    `box` is the bounds along the world's axes. `size` is along the body's own x, y and z, so for a
    Y-up asset its height comes second. `movable`: it has a free joint.
    `articulated`: it has a hinge or a slide. `rests_on` is an id, "floor", or null.
    `hidden`: it is behind something closed, which `hidden_by` names if that can open.
    `look` is the same for things to pick up of the same meshes, colours and textures.
    """

    id: str
    body: str
    kind: Literal["furniture", "pickup", "structure"]
    type: str
    type_source: TypeSource
    asset_id: str | None
    source: Literal["thor", "objaverse", "custom", "unknown"]
    room: str | None
    position: XYZ
    quaternion: tuple[float, float, float, float]
    box: tuple[XYZ, XYZ] | None
    size: XYZ | None
    movable: bool
    articulated: bool
    receptacle: bool
    joints: list[Joint]
    volumes: list[Volume]
    rests_on: str | None
    relation: Literal["on", "in"] | None
    in_volume: str | None
    under: str | None
    hidden: bool
    hidden_by: list[str]
    states: list[State]
    look: str | None = None

    @property
    def addresses(self) -> list[str]:
        """Its own, then its joints' and its volumes'."""
        return [self.id, *(joint.id for joint in self.joints), *(v.id for v in self.volumes)]
