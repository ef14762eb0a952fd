"""What the search is asked, and what it answers."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from navmesh.packed import Floats, Packed
from navmesh.se2_search import SE2
from standing_poses.travel import Travel
from standing_poses.volumes import Access, Volume
from standing_poses.world import Opened

Purpose = Literal["reach", "open", "room"]
NO_FRONT = (0.0, 0.0)


class Reason(StrEnum):
    TOO_HIGH = "too high"
    TOO_LOW = "too low"
    TOO_FAR = "too far from free floor"
    NO_LINE = "no line of reach"
    NO_FOOTPRINT = "no room for the footprint"
    NO_SWING = "no room for the swing"
    NO_WAY = "no way there for the footprint"
    JOINT_BLOCKED = "joint blocked"


# A reason, and the objects to blame.
Refusal = tuple[Reason, tuple[int, ...]]


class Target(NamedTuple):
    """An object, part or room, by its index."""

    kind: Literal["object", "part", "room"]
    number: int


@dataclass(frozen=True)
class Site:
    """How to approach an object: its room, and its front in the plane, or NO_FRONT."""

    room: int
    front: tuple[float, float]


@dataclass(frozen=True)
class Thing:
    """A thing to pick up. `grasps` are (column, level, xyz) in it. It lies on or in `host`."""

    owner: int
    grasps: Floats
    host: int | None
    enclosure: Access | None
    carrier: int


@dataclass(frozen=True)
class Targets:
    """`sites` is by object and `access` by volume. `movable` parts open, guards or not."""

    sites: list[Site]
    volumes: list[Volume]
    access: list[Access]
    travels: list[Travel | None]
    things: list[Thing]
    movable: list[int]


class Stance(NamedTuple):
    x: float
    y: float
    yaw: float
    clearance_m: float
    point: tuple[float, float, float]
    shoulder_z: float

    @property
    def se2(self) -> SE2:
        return self.x, self.y, self.yaw


@dataclass(frozen=True)
class Solution:
    """`stances` are the best one and its alternatives. `covers` is a share of `volume`.

    `outlines` are where an `open` pose leaves its part in the way of the base.
    """

    target: Target
    purpose: Purpose
    stances: list[Stance]
    opened: Opened
    island: int
    volume: int | None = None
    covers: float | None = None
    outlines: Packed | None = None


@dataclass(frozen=True)
class Failure:
    target: Target
    purpose: Purpose
    reason: Reason
    blockers: tuple[int, ...] = ()


@dataclass
class Outcomes:
    """`covered` is the share of each volume's surface that its usable poses reach together.

    A volume with none is in `refused`. The `openable` parts have a usable `open` pose.
    """

    found: list[Solution] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    covered: dict[int, float] = field(default_factory=dict)
    # Volumes into which the hand gets down to what lies flat.
    reached_low: set[int] = field(default_factory=set)
    refused: dict[int, Refusal] = field(default_factory=dict)
    openable: set[int] = field(default_factory=set)
