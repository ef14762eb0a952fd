"""A scanned house, as the benchmark's code asks it questions. Needs only the manifest."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
import shapely
from numpy.typing import ArrayLike

from audit.options import unknown_name
from audit.scene.locate import HouseFiles
from navmesh import AuditError, NavMesh, NoPathError
from navmesh import Path as NavPath
from navmesh.obstacles import FLOOR_EDGE
from navmesh.packed import Floats, Packed
from reports.files.store import find_calibration
from reports.files.text import because
from reports.records.calibration import Calibration
from reports.records.geometry import navmesh_of, prisms_of
from reports.records.layout import Solid
from reports.records.manifest import Manifest
from reports.records.objects import Object
from reports.records.poses import Pose, Purpose
from standing_poses.sight import can_see
from standing_poses.spots import roomy_spots
from standing_poses.tours import cheapest_order

# An address, a room, an instance id, a pose, or (x, y).
Location = str | Pose | Sequence[float]

# MolmoSpaces counts Navigate-to as done within this distance, with the object in view.
_NEAR_M = 1.5
# MolmoSpaces puts the bottom of the Franka's pedestal this far under the target.
_PEDESTAL_DROP_M = {"reach": 0.75, "open": 1.0}


class UnreachableError(AuditError):
    """The target exists, but the robot has no usable pose for it."""


class House:
    """`manifest` has all the records; `calibration` is the fit that `travel_time` uses.

    `file` is the manifest on disk, and `files` the house's own, where they are known.
    """

    def __init__(
        self, manifest: Manifest, file: Path | None = None, files: HouseFiles | None = None
    ) -> None:
        self.manifest, self.file, self.files = manifest, file, files
        self.name, self.robot = manifest.house.name, manifest.robot
        self.rooms = {room.name: room for room in manifest.rooms}
        self.objects = {item.id: item for item in manifest.objects}
        self.joints = {joint.id: joint for item in manifest.objects for joint in item.joints}
        self.calibration: Calibration | None = None
        self._owners = {part: item for item in manifest.objects for part in item.addresses}
        self._rows = {pose.xy: row for row, pose in enumerate(manifest.poses)}
        self._poses: dict[str, list[Pose]] = defaultdict(list)
        self._reasons: dict[tuple[str, str], str] = {}
        for pose in manifest.poses:
            self._poses[pose.target].append(pose)
            if pose.volume:
                self._poses[pose.volume].append(pose)
        for entry in manifest.unreachable:
            self._reasons[entry.target, entry.purpose] = because(entry.reason, entry.blockers)
        for volume in (
            volume for item in manifest.objects for volume in item.volumes if volume.reason
        ):
            self._reasons[volume.id, "reach"] = because(volume.reason or "", volume.blockers)
        for gap in manifest.gaps:
            self._owners[gap.id] = self.objects[gap.object]
            self._poses[gap.id] += [gap.pose] if gap.pose else []
            self._reasons |= {(gap.id, "reach"): gap.reason} if gap.reason else {}

    def __repr__(self) -> str:
        return f"<House {self.label} for {self.robot.name}>"

    @property
    def label(self) -> str:
        return f"{self.manifest.house.dataset}/{self.name}"

    @cached_property
    def navmesh(self) -> NavMesh:
        return navmesh_of(self.manifest)

    def poses(self, target: str, purpose: Purpose | None = None) -> list[Pose]:
        """All of a target's poses, best first, with those off the main island too.

        The default purpose is `reach`, or `open` for a lever. Furniture with nothing to reach
        for, such as a chair, has a `room` pose: a spot nearby with it in view.
        """
        if target not in self.rooms and target not in self._owners:
            raise unknown_name("target", target, [*self.rooms, *self._owners], self.name)
        own = self._poses.get(target, [])
        for wanted in (purpose,) if purpose else ("room", "reach", "open"):
            found = [pose for pose in own if pose.purpose == wanted]
            if found or (target, wanted) in self._reasons or purpose:
                return sorted(found, key=lambda pose: not pose.usable)
        owner = self._owners[target]
        return self.poses(owner.id) if target != owner.id else self._nearby(owner)

    def pose(
        self, target: str, purpose: Purpose | None = None, min_clearance_m: float = 0.0
    ) -> Pose:
        """The best usable pose that has `min_clearance_m` free round its footprint."""
        usable = [pose for pose in self.poses(target, purpose) if pose.usable]
        if not usable:
            raise UnreachableError(
                f"No usable pose for '{target}' in {self.name}: {self.why_not(target, purpose)}."
            )
        choices = [choice for pose in usable for choice in approaches(pose)]
        for choice in choices:
            if choice.clearance_m >= min_clearance_m:
                return choice
        most = max(choice.clearance_m for choice in choices)
        raise UnreachableError(
            f"No pose for '{target}' has {min_clearance_m:g} m of clearance; the most is"
            f" {most:g} m."
        )

    def why_not(self, target: str, purpose: Purpose | None = None) -> str | None:
        """Why a target has no usable pose, or None if it has one."""
        poses = self.poses(target, purpose)
        if poses:
            return None if poses[0].usable else self._why_cut_off(poses[0].xy)
        owner = self._owners[target].id if target in self._owners else target
        keys = [
            (name, wanted)
            for name in (target, owner)
            for wanted in ((purpose,) if purpose else ("room", "reach", "open"))
        ]
        fallback = (
            f"it needs no {purpose} pose"
            if purpose
            else f"no free floor within {_NEAR_M} m has it in view"
        )
        return next((self._reasons[key] for key in keys if key in self._reasons), fallback)

    def move_to_choices(self) -> list[str]:
        """What MOVE_TO may take: the rooms, receptacles and joints that have a usable pose."""
        usable = (pose.target for pose in self.manifest.poses if pose.usable)
        return [target for target in dict.fromkeys(usable) if not target.startswith("inst:")]

    def robot_base_pose(self, target: str | Pose) -> list[float]:
        """[x, y, z, qw, qx, qy, qz], as a MolmoSpaces episode has it."""
        pose = self.pose(target) if isinstance(target, str) else target
        if not pose.usable:
            raise UnreachableError(
                f"That pose for '{pose.target}' is not usable: {self._why_cut_off(pose.xy)}."
            )
        z = self.manifest.house.floor_z
        if self.robot.name == "franka" and pose.purpose in _PEDESTAL_DROP_M:
            z = round(pose.point[2] - _PEDESTAL_DROP_M[pose.purpose], 3)
        return [pose.x, pose.y, z, *pose.quaternion]

    def cost(self, start: Location, goal: Location) -> float:
        """The geodesic in metres; inf if there is no path, or a target has no pose."""
        one, other = self._xy(start), self._xy(goal)
        if one is None or other is None:
            return math.inf
        if one in self._rows and other in self._rows:
            stored = self.manifest.costs_m[self._rows[one]][self._rows[other]]
            return math.inf if stored is None else stored
        return round(float(self.navmesh.distance(one, other)), 3)

    def sequence_cost(self, places: Sequence[Location]) -> float:
        return round(sum(self.cost(*leg) for leg in pairwise(places)), 3)

    def cheapest_order(
        self, start: Location, targets: Sequence[Location]
    ) -> tuple[list[Location], float]:
        """The order that visits all the targets for the least cost, and that cost."""
        places = [start, *targets]
        order, cost = cheapest_order(np.array([[self.cost(a, b) for b in places] for a in places]))
        return [places[index] for index in order], round(cost, 3)

    def path(self, start: Location, goal: Location, clearance: float | None = None) -> NavPath:
        """The shortest path. If there is none, NoPathError says why."""
        ends = []
        for place in (start, goal):
            if (xy := self._xy(place)) is None:
                raise NoPathError(f"No path, as '{place}' has no pose: {self.why_not(str(place))}.")
            ends.append(xy)
        path: NavPath = self.navmesh.path(ends[0], ends[1], clearance)
        if not path:
            snapped = self.navmesh.snap(ends)
            x, y = snapped.point[snapped.island.argmax()].tolist()
            place = (start, goal)[snapped.island.argmax()]
            name = place.target if isinstance(place, Pose) else place
            raise NoPathError(f"No path to or from {name}: {self._why_cut_off((x, y))}.")
        return path

    def rooms_along(self, points: Floats) -> list[str]:
        """The rooms that a path crosses, in order."""
        dense = (
            shapely.get_coordinates(shapely.segmentize(shapely.LineString(points), 0.05))
            if np.ptp(points, axis=0).any()
            else points
        )
        inside = np.array(
            [
                shapely.contains_xy(shapely.Polygon(room.polygon), dense)
                for room in self.rooms.values()
            ]
        )
        names = [list(self.rooms)[k] for k in inside.argmax(axis=0)[inside.any(axis=0)]]
        return [name for name, before in zip(names, [None, *names], strict=False) if name != before]

    def visible(self, pose: Location, point: ArrayLike) -> bool | np.ndarray:
        """Whether (x, y, z) points can be seen from a pose at `eye_m`, facing any way.

        Joints are where the file has them, except those that the pose opens. Things to pick up and
        glass hide nothing.
        """
        place = self.pose(pose) if isinstance(pose, str) else pose
        points, xy = np.asarray(point, float), self._xy(place)
        if (
            points.shape[-1:] != (3,)
            or not np.isfinite(points).all()
            or xy is None
            or not np.isfinite(xy).all()
        ):
            raise AuditError(
                f"Sight needs a finite pose and (x, y, z) points, not {point!r} from {xy}."
            )
        values = place.joint_values if isinstance(place, Pose) else {}
        opened = {joint.id for joint in self.joints.values() if joint.name in values}
        solids, prisms, is_open = self._occluders
        ignored = is_open.copy()
        for index in (
            (k for k, solid in enumerate(solids) if solid.joint in opened) if opened else ()
        ):
            # An open drawer is taken to hide nothing, as the eye looks down into it.
            ignored[index] = (
                not is_open[index] or self.joints[solids[index].joint or ""].role == "drawer"
            )
        eye = np.array([*xy, self.manifest.house.floor_z + self.robot.eye_m])
        seen = can_see(prisms, eye, points, ignored)
        return seen if seen.ndim else bool(seen)

    def travel_time(self, start: Location, goal: Location) -> float:
        """Seconds for Navigate-to, by the fit from `audit calibrate`; inf if there is no path."""
        from audit.calibration.timing import predicted_time  # It imports this module.

        return predicted_time(self, self._calibration(), start, goal)

    def _calibration(self) -> Calibration:
        if self.calibration is None:
            self.calibration = find_calibration(self.file, self.robot)
        if self.calibration.robot != self.robot:
            raise AuditError(
                f"The calibration is for another robot ({self.calibration.robot.name}). Calibrate"
                " with this one."
            )
        return self.calibration

    def _xy(self, place: Location) -> tuple[float, float] | None:
        if isinstance(place, str):
            poses = self.poses(place)
            return poses[0].xy if poses else None
        if hasattr(place, "yaw"):
            return place.x, place.y  # type: ignore[union-attr]
        if len(place) not in (2, 3):
            raise AuditError(f"A place is an address, a pose or (x, y), but got {place}.")
        return float(place[0]), float(place[1])

    @cached_property
    def _occluders(self) -> tuple[list[Solid], Packed, np.ndarray]:
        solids = [
            solid for solid in self.manifest.solids if solid.kind in ("wall", "furniture", "open")
        ]
        return solids, prisms_of(solids), np.array([solid.kind == "open" for solid in solids], bool)

    @cached_property
    def _roomy(self) -> Floats:
        return roomy_spots(self.navmesh, self.robot, 0.15)

    def _nearby(self, item: Object) -> list[Pose]:
        centre = np.mean(item.box, axis=0) if item.box else np.array(item.position)
        solids, prisms, is_open = self._occluders
        distances = np.hypot(*(self._roomy - centre[:2]).T)
        spots = self._roomy[np.argsort(distances, kind="stable")[: (distances <= _NEAR_M).sum()]]
        eyes = np.column_stack(
            [spots, np.full(len(spots), self.manifest.house.floor_z + self.robot.eye_m)]
        )
        # What is set into a wall is seen if the wall's face is.
        points = centre + (eyes - centre) * (
            0.1 / np.maximum(np.linalg.norm(eyes - centre, axis=1, keepdims=True), 0.1)
        )
        own = np.array([solid.owner == item.id for solid in solids], bool)
        for x, y, z in eyes[can_see(prisms, eyes, points, is_open | own)][:1].tolist():
            yaw = round(math.atan2(centre[1] - y, centre[0] - x), 3)
            gap = (
                math.floor((self.navmesh.clearance((x, y)) - self.robot.turning_radius_m) * 1000)
                / 1000
            )
            return [
                Pose(
                    item.id,
                    "room",
                    x,
                    y,
                    yaw,
                    (x, y, z),
                    self.robot.shoulder_m[1],
                    min(gap, 0.5),
                    {},
                    0,
                    True,
                    None,
                    None,
                    [],
                )
            ]
        return []

    def _why_cut_off(self, xy: tuple[float, float]) -> str:
        spot = shapely.Point(xy)
        room = min(
            self.rooms.values(), key=lambda room: shapely.Polygon(room.polygon).distance(spot)
        )
        if room.narrowest is not None:
            return f"{room.name} is cut off from the main island; {room.narrowest.describe()}"
        start = next(
            (pose.xy for pose in self.manifest.poses if pose.usable and pose.purpose == "room"), xy
        )
        neck = self.navmesh.narrowest(start, xy)
        between = sorted({self.manifest.solids[k].owner for k in neck.sources if k != FLOOR_EDGE})
        detail = f"; the way in is {2 * neck.radius_m:.2f} m wide, by {' and '.join(between)}"
        return (
            f"that part of {room.name} is cut off from the main island{detail if between else ''}"
        )


def approaches(pose: Pose) -> list[Pose]:
    """A pose, then each of its alternatives as a pose of its own."""
    fields = map(msgspec.structs.asdict, pose.alternatives)
    return [
        pose,
        *(msgspec.structs.replace(pose, **each, covers=None, alternatives=[]) for each in fields),
    ]
