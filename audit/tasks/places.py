"""The places in a house where the robot can put a thing."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from reports.records.objects import Object, Volume
from reports.records.poses import Gap, Pose
from reports.records.usability import Usability

# A share of a volume's surface.
_BARELY = 0.1


class Place(NamedTuple):
    """Somewhere to put a thing, with a pose on the main island. `address` is what MOVE_TO takes."""

    address: str
    object: Object
    space: Volume | Gap
    pose: Pose
    room: str
    guards: list[str]  # The joints that its pose opens, in order.

    @property
    def requires(self) -> list[str]:
        """Every joint that guards it."""
        return [] if isinstance(self.space, Gap) else self.space.requires

    @property
    def is_shut_away(self) -> bool:
        return self.kind == "closed" and not isinstance(self.space, Gap) and self.space.opaque

    @property
    def is_barely_reached(self) -> bool:
        return not isinstance(self.space, Gap) and self.space.covered < _BARELY

    @property
    def kind(self) -> Literal["closed", "open", "under"]:
        return (
            "under" if isinstance(self.space, Gap) else "closed" if self.space.requires else "open"
        )


def usable_places(usability: Usability) -> Iterator[Place]:
    """Each volume and gap of furniture that the robot can get to, open and reach down into."""
    manifest = usability.manifest
    doubtful = {
        f.subject for f in manifest.findings if f.code in ("opened-without-ref", "joint-unlimited")
    }
    by_volume: dict[str | None, list[Pose]] = defaultdict(list)
    for pose in usability.usable_poses:
        by_volume[pose.volume].append(pose)
    objects = {item.id: item for item in manifest.objects if item.kind == "furniture" and item.room}
    for item in objects.values():
        for volume in (each for each in item.volumes if each.reached_low is not False):
            # A guarded volume is addressed by the joint next to it.
            poses = [
                p
                for p in by_volume[volume.id]
                if not volume.requires or p.target in volume.requires
            ]
            for pose in sorted(
                poses, key=lambda p: -volume.requires.index(p.target) if volume.requires else 0
            ):
                guards = [joint.id for joint in usability.opening_order(pose)]
                if doubtful.isdisjoint(guards):
                    yield Place(pose.target, item, volume, pose, item.room or "", guards)
                    break
    for gap in manifest.gaps:
        if gap.pose and gap.object in objects and usability.usable(gap.id):
            item = objects[gap.object]
            yield Place(gap.id, item, gap, gap.pose, item.room or "", [])
