"""Anywhere that the robot can be sent, in the forms that callers give it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from navmesh import AuditError, OffMeshError
from navmesh.se2_search import SE2
from reports.records.coordinates import XY
from reports.records.poses import Pose

# An address, a room, an instance id, a pose, (x, y) or (x, y, yaw).
Location = str | Pose | Sequence[float]


class End(NamedTuple):
    """One end of a trip, and what is open there. A bare point has no yaw."""

    xy: XY
    yaw: float | None
    joint_values: Mapping[str, float]

    @property
    def se2(self) -> SE2:
        assert self.yaw is not None
        return *self.xy, self.yaw

    @classmethod
    def of(cls, location: Pose | Sequence[float]) -> "End":
        if isinstance(location, Pose):
            return cls(location.xy, location.yaw, location.joint_values)
        if hasattr(location, "yaw"):  # A pose's alternative, or a pose of the caller's own.
            location = [getattr(location, field) for field in ("x", "y", "yaw")]
        try:
            numbers = [float(number) for number in location]
        except (TypeError, ValueError):
            numbers = []
        if len(numbers) not in (2, 3):
            raise AuditError(
                f"A place is an address, a pose, (x, y) or (x, y, yaw), but got {location!r}."
            )
        if not all(map(math.isfinite, numbers)):
            raise OffMeshError(f"A point must be finite, but {location!r} is NaN or infinite.")
        return cls((numbers[0], numbers[1]), numbers[2] if len(numbers) == 3 else None, {})


def name_of(location: Location) -> str:
    if isinstance(location, str):
        return location
    if isinstance(location, Pose):
        return location.target
    end = End.of(location)
    return ",".join(f"{number:g}" for number in (*end.xy, end.yaw) if number is not None)
