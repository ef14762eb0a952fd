"""Where a house can hide things, and which of its things look alike."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from navmesh import NavMesh
from navmesh.packed import Flags, Floats
from reports.geometry import prisms_of
from reports.manifest import Gap, HidingPlace, LookAlikes, Manifest, Object, Pose, Volume
from standing_poses.sight import can_see
from standing_poses.spots import roomy_spots

# The robot watches from far enough to leave room for a person, and near enough to see.
_WATCH_M = (1.0, 4.5)
_BEST_WATCH_M = 2.0
# Closed places look the same if their sizes are within this share of each other.
_SAME_SIZE = 0.1
# A thing stands this far above its surface, and may be seen there.
_THING_HEIGHT_M = 0.3
_SAMPLES = np.array([(x, y) for x in (-0.5, -0.25, 0, 0.25, 0.5) for y in (-0.5, 0, 0.5)])

Kind = Literal["closed", "other-room", "look-alike", "under"]


class Place(NamedTuple):
    """Somewhere to put a thing, with a pose on the main island. `address` is what MOVE_TO takes."""

    address: str
    object: Object
    space: Volume | Gap
    pose: Pose
    room: str

    @property
    def guards(self) -> list[str]:
        """The joints that its pose opens, in order."""
        names = {joint.name: joint.id for joint in self.object.joints}
        return [names[name] for name in self.pose.joint_values if name in names]

    @property
    def kind(self) -> Literal["closed", "open", "under"]:
        return (
            "under" if isinstance(self.space, Gap) else "closed" if self.space.requires else "open"
        )


def usable_places(manifest: Manifest) -> Iterator[Place]:
    """Each volume and gap of furniture that the robot can get to, open and reach into."""
    openable = {pose.target for pose in manifest.poses if pose.usable and pose.purpose == "open"}
    doubtful = {
        f.subject for f in manifest.findings if f.code in ("opened-without-ref", "joint-unlimited")
    }
    by_volume: dict[str | None, list[Pose]] = defaultdict(list)
    for pose in manifest.poses:
        if pose.usable:
            by_volume[pose.volume].append(pose)
    objects = {item.id: item for item in manifest.objects if item.kind == "furniture" and item.room}
    for item in objects.values():
        for volume in item.volumes:
            # A guarded volume is addressed by the joint next to it.
            poses = [
                p
                for p in by_volume[volume.id]
                if not volume.requires or p.target in volume.requires
            ]
            for pose in sorted(
                poses, key=lambda p: -volume.requires.index(p.target) if volume.requires else 0
            ):
                place = Place(pose.target, item, volume, pose, item.room or "")
                if openable.issuperset(place.guards) and doubtful.isdisjoint(place.guards):
                    yield place
                    break
    for gap in manifest.gaps:
        if gap.pose and gap.object in objects:
            yield Place(gap.id, objects[gap.object], gap, gap.pose, objects[gap.object].room or "")


def find_hiding_places(manifest: Manifest, mesh: NavMesh) -> list[HidingPlace]:
    sights, places = (
        _Sights(manifest, roomy_spots(mesh, manifest.robot)),
        list(usable_places(manifest)),
    )
    watched = [(place, watch) for place in places if (watch := sights.watch_pose(place))]
    closed = [place for place, _ in watched if place.kind == "closed"]
    found = []
    for place, watch in watched:
        hidden_from = sights.hidden_from(place)
        twins = sorted({other.address for other in closed if _look_the_same(place, other)})
        kinds: list[Kind] = [] if place.kind == "open" else [place.kind]
        kinds += ["other-room"] * any(room != place.room for room in hidden_from)  # type: ignore[list-item]
        kinds += ["look-alike"] * bool(twins)  # type: ignore[list-item]
        if hidden_from:
            found.append(
                HidingPlace(
                    place.address, place.space.id, kinds, place.room, watch, hidden_from, twins
                )
            )
    return [place for place in found if place.kinds]


def find_look_alikes(manifest: Manifest) -> list[LookAlikes]:
    by_type = defaultdict(list)
    for item in manifest.objects:
        if item.kind == "pickup" and item.movable and item.asset_id:
            by_type[item.type].append(item)
    return [
        LookAlikes(kind, [item.id for item in items])
        for kind, items in sorted(by_type.items())
        if len({item.asset_id for item in items}) > 1
    ]


def _look_the_same(one: Place, other: Place) -> bool:
    if one.kind != "closed" or one.room != other.room or one.object.type != other.object.type:
        return False
    # Built-in cabinets each have an asset of their own, and one kitchen's are of one style.
    same_asset = one.object.asset_id is not None and one.object.asset_id == other.object.asset_id
    if not (one.object is other.object or same_asset or one.object.type in ("Cabinet", "Drawer")):
        return False
    if set(one.space.requires) & set(other.space.requires):  # type: ignore[union-attr]
        return False
    sizes = ((*sorted(place.space.size[:2]), place.space.size[2]) for place in (one, other))
    return all(abs(a - b) <= _SAME_SIZE * max(a, b) for a, b in zip(*sizes, strict=True))


class _Sights:
    """Outlines are a little larger than their solids, so each question takes its own safe side.

    Only walls count as hiding a place, and every fixed thing as blocking the view of it.
    """

    def __init__(self, manifest: Manifest, standing: Floats) -> None:
        self._eye_z = manifest.house.floor_z + manifest.robot.eye_m
        solids = [solid for solid in manifest.solids if solid.kind in ("wall", "furniture", "open")]
        self._prisms = prisms_of(solids)
        self._is_wall = np.array([solid.kind == "wall" for solid in solids], bool)
        self._is_open = np.array([solid.kind == "open" for solid in solids], bool)
        self._by_joint = defaultdict(list)
        for index, solid in enumerate(solids):
            self._by_joint[solid.joint].append(index)
        usable = [pose for pose in manifest.poses if pose.usable]
        self._asked_at = {p.target: (p.x, p.y, self._eye_z) for p in usable if p.purpose == "room"}
        self._spots = standing

    def watch_pose(self, place: Place) -> tuple[float, float, float] | None:
        """Where the robot sees a hand go into the place, with its doors open."""
        point = np.array(place.pose.point)
        if isinstance(place.space, Gap):  # The hand is seen at the rim, just before it goes under.
            towards = np.array(place.pose.xy) - point[:2]
            point[:2] += towards * max(1 - 0.3 / np.hypot(*towards), 0.0)
        else:
            top = place.space.center[2] + place.space.size[2] / 2
            drawer = any(j.role == "drawer" and j.id == place.address for j in place.object.joints)
            point[2] = (
                top + 0.06
                if drawer
                else top + 0.02
                if place.kind == "open" and place.space.relation == "in"
                else point[2]
            )
        ignored = self._is_open.copy()
        for joint in place.guards:
            rows = self._by_joint[joint]
            ignored[rows] = ~self._is_open[rows] | _holds(self._prisms.boxes[rows], point)
        distances = np.hypot(*(self._spots - point[:2]).T)
        near = np.flatnonzero((distances >= _WATCH_M[0]) & (distances <= _WATCH_M[1]))
        near = near[np.argsort(np.abs(distances[near] - _BEST_WATCH_M), kind="stable")]
        for some in (near[:6], near[6:]):
            eyes = np.column_stack([self._spots[some], np.full(len(some), self._eye_z)])
            seen = can_see(self._prisms, eyes, point, ignored)
            if seen.any():
                x, y, _ = eyes[seen.argmax()].tolist()
                return x, y, round(float(np.arctan2(point[1] - y, point[0] - x)), 3) + 0.0
        return None

    def hidden_from(self, place: Place) -> list[str]:
        if place.kind == "closed":
            return list(self._asked_at)
        space = place.space
        cos, sin = np.cos(space.yaw), np.sin(space.yaw)
        xy = space.center[:2] + (_SAMPLES * space.size[:2]) @ np.array([[cos, sin], [-sin, cos]])
        bottom = space.center[2] - space.size[2] / 2
        heights = (
            bottom + 0.02,
            bottom + (space.size[2] if place.kind == "under" else _THING_HEIGHT_M),
        )
        points = np.vstack([np.column_stack([xy, np.full(len(xy), z)]) for z in heights])
        eyes = np.array(list(self._asked_at.values())).reshape(-1, 1, 3)
        seen = can_see(self._prisms, eyes, points, ~self._is_wall).any(axis=1)
        return [
            room
            for room, sees in zip(self._asked_at, seen, strict=True)
            if not sees and room != place.room
        ]


def _holds(boxes: Floats, point: Floats) -> Flags:
    return np.asarray(((boxes[:, :3] <= point) & (point <= boxes[:, 3:])).all(axis=1))
