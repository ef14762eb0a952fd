"""Whether the robot can use a target. Everything that says "usable" asks here."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from navmesh import NavMesh
from navmesh.se2_search import SE2
from navmesh.turning_floor import TurningFloor
from reports.records.cut_off import why_cut_off
from reports.records.geometry import navmesh_of, part_outlines, touches
from reports.records.manifest import Manifest
from reports.records.objects import Joint, Object
from reports.records.poses import SAME_VALUE, Pose, Purpose, because
from reports.records.views import Views
from standing_poses.results import Reason

# With no purpose given, the first of these that the scan tried for the target.
_PURPOSES: tuple[Purpose, ...] = ("room", "reach", "open")


class Usability:
    """A pose is usable if the footprint drives to it, and the robot opens its joints as it needs.

    A scan sees to both. They are checked here all the same, because a manifest may be from a
    release that did not.
    """

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.owners = {part: item for item in manifest.objects for part in item.addresses}
        self._joints = {joint.name: joint for item in manifest.objects for joint in item.joints}
        self._volumes = {volume.id: volume for item in manifest.objects for volume in item.volumes}
        self._poses: dict[tuple[str, str], list[Pose]] = defaultdict(list)
        self._reasons: dict[tuple[str, str], str] = {}
        self._answers: dict[tuple[str, Purpose | None], bool] = {}
        self._ways: dict[SE2, bool] = {}
        for pose in manifest.poses:
            self._poses[pose.target, pose.purpose].append(pose)
            if pose.volume:
                self._poses[pose.volume, pose.purpose].append(pose)
        for entry in manifest.unreachable:
            self._reasons[entry.target, entry.purpose] = because(entry.reason, entry.blockers)
        for volume in self._volumes.values():
            if volume.reason:
                self._reasons[volume.id, "reach"] = because(volume.reason, volume.blockers)
        for gap in manifest.gaps:
            if gap.object in self.owners:
                self.owners[gap.id] = self.owners[gap.object]
            if gap.pose:
                self._poses[gap.id, "reach"].append(gap.pose)
            else:
                self._reasons[gap.id, "reach"] = gap.reason or Reason.NO_LINE.value

    def usable(self, target: str, purpose: Purpose | None = None) -> bool:
        if (target, purpose) not in self._answers:
            poses = self._lookup(target, purpose)[0]
            self._answers[target, purpose] = any(self.fault(pose) is None for pose in poses)
        return self._answers[target, purpose]

    def why_not(self, target: str, purpose: Purpose | None = None) -> str | None:
        """Why a target has no usable pose, or None if it has one."""
        poses, reason = self._lookup(target, purpose)
        if not poses:
            return reason
        return None if self.usable(target, purpose) else self.explain(poses[0])

    def poses(self, target: str, purpose: Purpose | None = None) -> list[Pose]:
        """Best first, each with a `usable` that is true to this class."""
        poses = map(self.checked, self._lookup(target, purpose)[0])
        return sorted(poses, key=lambda pose: not pose.usable)

    @cached_property
    def usable_poses(self) -> list[Pose]:
        """Those of `manifest.poses`, in their order."""
        return [pose for pose in map(self.checked, self.manifest.poses) if pose.usable]

    def checked(self, pose: Pose) -> Pose:
        """The pose itself, or a copy that claims no more than holds."""
        if self.fault(pose) is not None:
            return replace(pose, usable=False) if pose.usable else pose
        if pose.drivable:
            return pose
        kept = [each for each in pose.alternatives if self._has_way((each.x, each.y, each.yaw))]
        return pose if len(kept) == len(pose.alternatives) else replace(pose, alternatives=kept)

    def fault(self, pose: Pose) -> str | None:
        """In short, why a pose is not usable, or None."""
        if pose.island != 0:
            return "it is off the main island" if pose.island > 0 else "it is off the navmesh"
        if pose.drivable is None and not self._has_way(pose.se2):
            return Reason.NO_WAY.value
        if pose.joint_values and (fault := next(self._joint_faults(pose), None)):
            return fault
        return None if pose.usable else "it is marked as not usable"

    def explain(self, pose: Pose) -> str | None:
        """The same, with what cuts it off, which takes a search."""
        if pose.island > 0:
            return why_cut_off(self.manifest, self.mesh, pose.xy)
        return self.fault(pose)

    def opening_order(self, pose: Pose) -> list[Joint]:
        """The joints that a pose has open, in the order in which to open them."""
        joints = [self._joints[name] for name in pose.joint_values]
        if len(joints) < 2:
            return joints
        ids = {joint.id for joint in joints}
        own = [self._volumes[pose.volume]] if pose.volume else []
        for volume in (*own, *self._volumes.values()):
            if ids.issubset(volume.requires):
                return sorted(joints, key=lambda joint: volume.requires.index(joint.id))
        return sorted(joints, key=lambda joint: (self._depth(joint), joint.id))

    @cached_property
    def mesh(self) -> NavMesh:
        return navmesh_of(self.manifest)

    @cached_property
    def views(self) -> Views:
        return Views(self.manifest, self.mesh)

    @cached_property
    def _turning_floor(self) -> TurningFloor:
        return TurningFloor(self.mesh, self.manifest.robot)

    def _lookup(self, target: str, purpose: Purpose | None) -> tuple[list[Pose], str]:
        """A target's poses as they are stored, and what to say if there are none."""
        for wanted in (purpose,) if purpose else _PURPOSES:
            if (target, wanted) in self._poses or (target, wanted) in self._reasons:
                key = target, wanted
                return self._poses.get(key, []), self._reasons.get(key, "")
        owner = self.owners.get(target)
        if target in self._volumes and owner is not None and owner.kind == "pickup":
            return self._lookup(owner.id, purpose)  # A bowl's inside is reached where the bowl is.
        if owner is not None and target == owner.id and purpose in (None, "room"):
            return self._in_view_of(owner), "no free floor nearby has it in view"
        return [], f"the scan looked for no pose to {purpose or 'use'} it"

    def _in_view_of(self, item: Object) -> list[Pose]:
        """Furniture with nothing to reach for is used by going near it."""
        poses = (pose for pose in self.views.poses_in_view_of(item) if self.fault(pose) is None)
        return list(islice(poses, 1))

    def _depth(self, joint: Joint) -> int:
        """How many joints its own `open` pose has open: it, and all that come before it."""
        pulls = self._poses.get((joint.id, "open"))
        return len(pulls[0].joint_values) if pulls else len(joint.in_front) + 1

    def _has_way(self, pose: SE2) -> bool:
        if pose not in self._ways:
            self._ways[pose] = self._turning_floor.way_out(pose) is not None
        return self._ways[pose]

    def _joint_faults(self, pose: Pose) -> Iterator[str]:
        """Follows the robot as it opens each joint from that joint's own pose, and comes here."""
        left_open: list[tuple[Joint, float]] = []
        for joint in self.opening_order(pose):
            is_own = (joint.id, "open") == (pose.target, pose.purpose)
            pull = pose if is_own else next(iter(self._poses.get((joint.id, "open"), [])), None)
            if pull is None or (not is_own and self.fault(pull)):
                yield f"it needs {joint.id} open, which the robot cannot open"
                return
            value = pull.joint_values[joint.name]
            needed = abs(pose.joint_values[joint.name] - joint.closed)
            if needed > abs(value - joint.closed) + SAME_VALUE:
                yield f"it needs {joint.id} further open than the robot can pull it"
            if pose.drivable is None:
                yield from self._in_the_way(pull, left_open)
            left_open.append((joint, value))
        yield from self._in_the_way(pose, left_open)

    def _in_the_way(self, pose: Pose, left_open: list[tuple[Joint, float]]) -> Iterator[str]:
        """A pose was only fitted round the joint values that it has itself."""
        for joint, value in left_open:
            if pose.joint_values.get(joint.name) != value:
                outlines = part_outlines(self.manifest, joint, value)
                if touches(outlines, self.manifest.robot, pose.xy, pose.yaw):
                    yield f"the robot would stand in {joint.id} where it leaves that open"


def with_checked_poses(manifest: Manifest) -> Manifest:
    """For drawing and counting: each pose's `usable` is true to `Usability`."""
    if all(pose.drivable is not None for pose in manifest.poses):
        return manifest
    return replace(manifest, poses=list(map(Usability(manifest).checked, manifest.poses)))
