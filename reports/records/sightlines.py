"""What can be seen among a manifest's solids, with its joints at any values."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from navmesh.packed import Flags, Floats, Packed, bounds, join, meeting
from reports.records.geometry import prisms_of
from reports.records.manifest import Manifest
from reports.records.objects import Joint
from standing_poses.sight import can_see


class Sightlines:
    """Glass and things to pick up hide nothing.

    Outlines are a little larger than their solids. So what is seen is truly seen, and to be sure
    that a thing is not, ask about walls alone.
    """

    def __init__(self, manifest: Manifest) -> None:
        self.eye_z = manifest.house.floor_z + manifest.robot.eye_m
        self._joints = {joint.id: joint for item in manifest.objects for joint in item.joints}
        self._solids = [solid for solid in manifest.solids if solid.kind in ("wall", "furniture")]
        self._prisms = prisms_of(self._solids)
        self._columns = self._prisms.boxes.T.copy()
        self._wide_open = {solid.joint: solid for solid in manifest.solids if solid.kind == "open"}
        self._rows: dict[str | None, list[int]] = defaultdict(list)
        for row, solid in enumerate(self._solids):
            self._rows[solid.joint].append(row)
        self._moved_by: dict[str, list[Joint]] = defaultdict(list)
        for joint in self._joints.values():
            for carrier in self._lineage(joint):
                self._moved_by[carrier.name].append(joint)
        self._walls = self._prisms.take([k for k, s in enumerate(self._solids) if s.kind == "wall"])

    def sees(
        self,
        eyes: Floats,
        points: Floats,
        joint_values: Mapping[str, float] | None = None,
        through: str | None = None,
    ) -> Flags:
        """For eyes and points that broadcast. The object `through` hides nothing.

        Joints are where the file has them, but for `joint_values`, by their MJCF names.
        """
        values = joint_values or {}
        ends = np.concatenate([eyes, points], axis=None, dtype=float).reshape(-1, 3)
        ignored = np.ones(self._prisms.size, bool)
        ignored[meeting(self._columns, *bounds(ends))] = False
        if through is not None:
            ignored |= np.array([solid.owner == through for solid in self._solids], bool)
        moved = {joint.id: joint for name in values for joint in self._moved_by[name]}
        for address in moved:
            ignored[self._rows[address]] = True
        seen = can_see(self._prisms, eyes, points, ignored)
        if moved and seen.any():
            seen &= can_see(join(*(self._posed(j, values) for j in moved.values())), eyes, points)
        return seen

    def sees_past_walls(self, eyes: Floats, points: Floats) -> Flags:
        """As if there were no furniture, which can be seen round."""
        return can_see(self._walls, eyes, points)

    def _posed(self, joint: Joint, values: Mapping[str, float]) -> Packed:
        if joint.axis is None:
            # A stored manifest may have only the part's box when open, which would fill a drawer.
            is_known = joint.id in self._wide_open and joint.role != "drawer"
            return prisms_of([self._wide_open[joint.id]] if is_known else [])
        transform = np.eye(4)
        for each in self._lineage(joint):
            transform = _motion(each, values.get(each.name, each.value) - each.value) @ transform
        return self._prisms.take(self._rows[joint.id]).moved(transform)

    def _lineage(self, joint: Joint) -> list[Joint]:
        return [joint, *(self._lineage(self._joints[joint.carried_by]) if joint.carried_by else ())]


def _motion(joint: Joint, change: float) -> Floats:
    axis, anchor, transform = np.array(joint.axis), np.array(joint.anchor), np.eye(4)
    if joint.kind == "slide":
        transform[:3, 3] = change * axis
    else:
        x, y, z = axis.tolist()
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        transform[:3, :3] += math.sin(change) * cross + (1 - math.cos(change)) * cross @ cross
        transform[:3, 3] = anchor - transform[:3, :3] @ anchor
    return transform
