"""A manifest's standing poses, and the targets that have none."""

import math
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from navmesh.se2_search import SE2
from reports.records.coordinates import XY, XYZ

Purpose = Literal["reach", "open", "room"]
# Joint values are stored to five places.
SAME_VALUE = 2e-5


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
    `drivable`: the footprint gets there too; it is null where the scan did not check that.
    `part_outlines` are where an `open` pose leaves its part in the way of the base.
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
    drivable: bool | None = None
    part_outlines: list[list[XY]] = []

    @property
    def xy(self) -> XY:
        return self.x, self.y

    @property
    def se2(self) -> SE2:
        return self.x, self.y, self.yaw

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


def because(reason: str, blockers: Sequence[str]) -> str:
    return f"{reason} ({', '.join(blockers)})" if blockers else reason
