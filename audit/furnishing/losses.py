"""Compares the scan of a furnished house with the one before it."""

from collections.abc import Iterator, Sequence

from audit.tasks.judge import verdicts_for
from audit.tasks.spec import TaskSpec
from reports.records.manifest import Manifest
from reports.records.usability import Usability

_WORST_FIRST = ("no", "unknown", "substitute", "add-objects", "as-is")
# Two scans may differ by this share of a joint's range with nothing new in its way.
_SAME_TRAVEL = 0.01


def losses(before: Manifest, after: Manifest, tasks: Sequence[TaskSpec]) -> Iterator[str]:
    """What the robot could do in the house before, and no longer can."""
    reachable = {room.name for room in after.rooms if room.reachable}
    for room in before.rooms:
        if room.reachable and room.name not in reachable:
            yield f"it would cut off {room.name}"
    was, now = Usability(before), Usability(after)
    for pose in was.usable_poses:
        for target in filter(None, (pose.target, pose.volume)):
            if not now.usable(target, pose.purpose):
                yield f"{target} would no longer be usable"
    for target in was.owners:
        if was.usable(target) and not now.usable(target):
            yield f"{target} would no longer be usable"
    travels = {joint.id: joint.free_travel for item in after.objects for joint in item.joints}
    for joint in (joint for item in before.objects for joint in item.joints):
        if (travels.get(joint.id) or 0) < (joint.free_travel or 0) - _SAME_TRAVEL:
            yield f"{joint.id} would not open as far"
    for old, new in zip(verdicts_for(before, tasks), verdicts_for(after, tasks), strict=True):
        if _WORST_FIRST.index(new.verdict) < _WORST_FIRST.index(old.verdict):
            yield f"{old.task} would go from {old.verdict} to {new.verdict}"


def faults(before: Manifest, after: Manifest) -> Iterator[str]:
    """What is wrong with the furniture that is new."""
    known, usability = {item.id for item in before.objects}, Usability(after)
    for item in (item for item in after.objects if item.id not in known):
        if not usability.usable(item.id):
            yield f"the robot could not use the {item.type}"
        for joint in item.joints:
            if joint.role != "handle" and not usability.usable(joint.id, "open"):
                yield f"the robot could not open the {item.type}"
            if joint.blockers:
                yield f"the {item.type} would open against {joint.blockers[0]}"
    found = {(finding.code, finding.subject) for finding in before.findings}
    for finding in after.findings:
        if finding.severity != "info" and (finding.code, finding.subject) not in found:
            yield f"{finding.subject} would get the finding {finding.code}"
