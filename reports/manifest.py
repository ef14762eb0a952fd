"""The records of `scene_manifest.json`. Metres and radians, in MuJoCo's world frame."""

import math
from typing import Final, Literal

from msgspec import Struct

from navmesh import Robot

SCHEMA_VERSION: Final = 1

XY = tuple[float, float]
XYZ = tuple[float, float, float]
Purpose = Literal["reach", "open", "room"]
Severity = Literal["error", "warning", "info"]
Verdict = Literal["as-is", "add-objects", "substitute", "no", "unknown"]
DoorState = Literal["as-is", "open", "closed"]


class HouseInfo(Struct):
    """What was scanned. `floor` is a list of polygons, each an outer ring and then its holes."""

    name: str
    dataset: str
    file: str
    digest: str
    tool_version: str
    has_metadata: bool
    has_house_json: bool
    doors: DoorState
    without: list[str]
    floor_z: float
    floor_source: Literal["room meshes", "floor fixture", "walls", "plane", "unknown"]
    floor: list[list[list[XY]]]


class Narrowest(Struct):
    """The gap that keeps the robot out. With no `objects`, there is no space to stand in."""

    width_m: float
    point: XY
    objects: list[str]
    movable: list[bool]

    def describe(self) -> str:
        x, y = self.point
        if not self.objects:
            return (
                f"the widest free space on the way is {self.width_m:.3f} m, at ({x:.2f}, {y:.2f})"
            )
        sides = [
            f"{name} ({'movable' if free else 'fixed'})"
            for name, free in zip(self.objects, self.movable, strict=True)
        ]
        return (
            f"the narrowest place is {self.width_m:.3f} m wide, at ({x:.2f}, {y:.2f}), by"
            f" {' and '.join(sides)}"
        )


class Room(Struct):
    """`type` is null where the files do not say. `narrowest` is set if it is not `reachable`."""

    name: str
    type: str | None
    body: str | None
    polygon: list[XY]
    area_m2: float
    widest_radius_m: float
    reachable: bool
    narrowest: Narrowest | None


class Connection(Struct):
    """A door, a frame with no leaf, or a stretch with no wall. An outer door has one room."""

    kind: Literal["door", "doorframe", "open"]
    rooms: list[str]
    object: str | None
    span: tuple[XY, XY]
    width_m: float
    widest_radius_m: float


class Joint(Struct):
    """`value` is where the file has it. `free_travel` is null if the part has no collider.

    `in_front` must open first. `usable`: it is free to move at least as far as `open_threshold`.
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


class Volume(Struct):
    """A box that things go in or on, as the file has it. Its surface is `height_m` up.

    `site` is null if it was found from colliders. `requires` are the joints to open, in order.
    `opaque`: with those shut, it cannot be seen into.
    `covered` is the share of it that poses reach; with none, `reason` and `blockers` say why.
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

    `box` is the world bounds and `size` the extents along the body's own axes. `movable`: it has a
    free joint. `articulated`: it has a hinge or a slide. `rests_on` is an id, "floor", or null.
    `hidden`: it is behind something closed, which `hidden_by` names if that can open.
    """

    id: str
    body: str
    kind: Literal["furniture", "pickup", "structure"]
    type: str
    type_source: Literal["metadata", "library", "name", "unknown"]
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

    @property
    def addresses(self) -> list[str]:
        """Its own, then its joints' and its volumes'."""
        return [self.id, *(joint.id for joint in self.joints), *(v.id for v in self.volumes)]


class Island(Struct):
    """`rings` has the vertex count of its outer ring, then of each hole, in `vertices` order."""

    area_m2: float
    rooms: list[str]
    rings: list[int]


class Navmesh(Struct):
    """Where the robot's centre can be. The largest island, the main one, is first."""

    area_m2: float
    islands: list[Island]
    vertices: list[XY]
    triangles: list[tuple[int, int, int]]


class Solid(Struct, omit_defaults=True):
    """A convex outline between two heights.

    A `swing` is what a joint's part passes through and `open` is that part when fully open. Neither
    is a collider. `joint` also marks the colliders that a joint moves.
    """

    owner: str
    kind: Literal["wall", "furniture", "glass", "pickup", "swing", "open"]
    outline: list[XY]
    z: XY
    joint: str | None = None


class Alternative(Struct):
    """Another way to come at the same target, with the same joints open."""

    x: float
    y: float
    yaw: float
    point: XYZ
    shoulder_m: float
    clearance_m: float


class Pose(Struct):
    """Where the base stands, and the `point` that the hand goes to from `shoulder_m` high.

    `clearance_m` is the gap round the footprint, up to 0.5. `covers` is the share of `volume` in
    reach. A pose off the main island is not `usable`: the robot cannot get there.
    """

    target: str
    purpose: Purpose
    x: float
    y: float
    yaw: float
    point: XYZ
    shoulder_m: float
    clearance_m: float
    joint_values: dict[str, float]
    island: int
    usable: bool
    volume: str | None
    covers: float | None
    alternatives: list[Alternative]

    @property
    def xy(self) -> XY:
        return self.x, self.y

    @property
    def quaternion(self) -> tuple[float, float, float, float]:
        return math.cos(self.yaw / 2), 0.0, 0.0, math.sin(self.yaw / 2)


class Unreachable(Struct):
    """A target with no pose."""

    target: str
    purpose: Purpose
    reason: str
    blockers: list[str]


class Gap(Struct):
    """Low space under furniture. With no `pose` to reach into it from, `reason` says why."""

    id: str
    object: str
    center: XYZ
    size: XYZ
    yaw: float
    pose: Pose | None
    reason: str | None


class HidingPlace(Struct):
    """A place with a usable pose, which the robot can watch being filled from `watch_from`.

    `hidden_from` are the rooms from whose pose it cannot be seen. `looks_like` are the other closed
    places in its room that look the same.
    """

    place: str
    volume: str
    kinds: list[Literal["closed", "other-room", "look-alike", "under"]]
    room: str
    watch_from: XYZ
    hidden_from: list[str]
    looks_like: list[str]


class LookAlikes(Struct):
    """Things to pick up that share a type, but not an asset."""

    type: str
    objects: list[str]


class Finding(Struct):
    """Something that a user of the house should know, and what to do about it."""

    code: str
    severity: Severity
    subject: str
    message: str
    advice: str


class DeepFindings(Struct):
    """`findings.json`, beside a manifest."""

    schema_version: int
    mujoco_version: str
    findings: list[Finding]


class Task(Struct):
    """`bindings` maps each role to addresses, with the rooms `ask_at` and `hand_over_at`.

    `volumes` is each place's volume, and `poses` has (x, y, yaw) to be asked at, to hand over at
    and to watch each hiding place from. `add` counts the missing things by type.
    """

    task: str
    verdict: Verdict
    reason: str
    bindings: dict[str, list[str]]
    volumes: dict[str, str]
    poses: dict[str, XYZ]
    add: dict[str, int]
    substitutes: dict[str, str]


class Manifest(Struct):
    """Everything known about one house, for one robot. `costs_m` follows the order of `poses`."""

    schema_version: Literal[1]
    house: HouseInfo
    robot: Robot
    rooms: list[Room]
    connections: list[Connection]
    objects: list[Object]
    retired_ids: list[str]
    navmesh: Navmesh
    solids: list[Solid]
    poses: list[Pose]
    unreachable: list[Unreachable]
    costs_m: list[list[float | None]]
    gaps: list[Gap]
    hiding_places: list[HidingPlace]
    look_alikes: list[LookAlikes]
    findings: list[Finding]
    tasks: list[Task]
