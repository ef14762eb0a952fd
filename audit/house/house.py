"""A scanned house, as the benchmark's code asks it questions. Needs only the manifest."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np
import shapely
from numpy.typing import ArrayLike

from audit.house.locations import End, Location, name_of
from audit.house.travel_time import route_features, seconds_for
from audit.house.trips import Trip, Trips
from audit.options import ByAddress, unknown_name
from audit.scene.locate import HouseFiles
from navmesh import AuditError, NavMesh, NoPathError, OffMeshError
from navmesh import Path as NavPath
from navmesh.boundary import OFF_MESH
from navmesh.following import ARRIVED_M
from navmesh.obstacles import roomiest_yaw
from navmesh.packed import Floats
from reports.files.calibrations import find_calibration
from reports.records.calibration import Calibration
from reports.records.cut_off import why_cut_off
from reports.records.manifest import Manifest
from reports.records.poses import Pose, Purpose
from reports.records.usability import Usability
from standing_poses.sight import Camera
from standing_poses.tours import cheapest_order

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
        self.rooms = ByAddress({room.name: room for room in manifest.rooms})
        self.objects = ByAddress({item.id: item for item in manifest.objects})
        self.joints = ByAddress({j.id: j for item in manifest.objects for j in item.joints})
        self.volumes = ByAddress({v.id: v for item in manifest.objects for v in item.volumes})
        self.calibration: Calibration | None = None
        self.usability = Usability(manifest)
        self._targets = ByAddress(dict.fromkeys([*self.rooms, *self.usability.owners]))
        self._rows = {pose.xy: row for row, pose in enumerate(manifest.poses)}

    def __repr__(self) -> str:
        return f"<House {self.label} for {self.robot.name}>"

    @property
    def label(self) -> str:
        return f"{self.manifest.house.dataset}/{self.name}"

    @property
    def navmesh(self) -> NavMesh:
        return self.usability.mesh

    @cached_property
    def trips(self) -> Trips:
        return Trips(self.manifest, self.navmesh)

    def address(self, target: str) -> str:
        """A room, address or instance id as the manifest spells it."""
        spelled = self._targets.spelled(target)
        if spelled is None:
            raise unknown_name("target", target, self._targets, self.name)
        return spelled

    def usable(self, target: Location, purpose: Purpose | None = None) -> bool:
        """Whether the robot can drive to a pose for the target, and open what that needs open."""
        return any(pose.usable for pose in self.poses(target, purpose))

    def why_not(self, target: Location, purpose: Purpose | None = None) -> str | None:
        """Why a target is not usable, or None if it is."""
        poses = self.poses(target, purpose)
        if poses:
            return self.usability.explain(poses[0])
        if isinstance(target, str):
            return self.usability.why_not(self.address(target), purpose)
        return f"it is no pose to {purpose}"

    def poses(self, target: Location, purpose: Purpose | None = None) -> list[Pose]:
        """All of a target's poses, best first, with those that are not usable too.

        The default purpose is `reach`, or `open` for a joint that guards nothing. Furniture with
        nothing to reach for, such as a chair, has a `room` pose: a spot nearby with it in view.
        """
        if purpose is not None and purpose not in get_args(Purpose):
            raise unknown_name("purpose", str(purpose), get_args(Purpose))
        if isinstance(target, str):
            return self.usability.poses(self.address(target), purpose)
        pose = target if isinstance(target, Pose) else self._pose_at(target)
        return [self.usability.checked(pose)] if purpose in (None, pose.purpose) else []

    def pose(
        self, target: Location, purpose: Purpose | None = None, min_clearance_m: float = 0.0
    ) -> Pose:
        """The best usable pose that has `min_clearance_m` free round its footprint."""
        usable = [pose for pose in self.poses(target, purpose) if pose.usable]
        if not usable:
            raise UnreachableError(
                f"'{name_of(target)}' is not usable in {self.name}:"
                f" {self.why_not(target, purpose)}."
            )
        choices = [choice for pose in usable for choice in approaches(pose)]
        for choice in choices:
            if choice.clearance_m >= min_clearance_m:
                return choice
        most = max(choice.clearance_m for choice in choices)
        raise UnreachableError(
            f"No pose for '{name_of(target)}' has {min_clearance_m:g} m of clearance; the most is"
            f" {most:g} m."
        )

    def joints_to_open(self, target: Location, purpose: Purpose | None = None) -> list[str]:
        """The addresses of the joints that its pose has open, in the order of opening."""
        return [joint.id for joint in self.usability.opening_order(self.pose(target, purpose))]

    def move_to_choices(self) -> list[str]:
        """What MOVE_TO may take: the rooms, receptacles and joints that are usable."""
        targets = dict.fromkeys(pose.target for pose in self.manifest.poses)
        return [name for name in targets if not name.startswith("inst:") and self.usable(name)]

    def robot_base_pose(self, target: Location) -> list[float]:
        """[x, y, z, qw, qx, qy, qz], as a MolmoSpaces episode has it."""
        pose, z = self.pose(target), self.manifest.house.floor_z
        if self.robot.name == "franka" and pose.purpose in _PEDESTAL_DROP_M:
            z = round(pose.point[2] - _PEDESTAL_DROP_M[pose.purpose], 3)
        return [pose.x, pose.y, z, *pose.quaternion]

    def cost(self, start: Location, goal: Location) -> float:
        """Metres along `path`; inf if there is none, or an end is a target that is not usable.

        A point may be off the navmesh by no more than the 5 cm that count as having arrived.
        Its cost is the disk's: ask `usable` whether the real footprint gets there.
        """
        one, other = self._end(start), self._end(goal)
        if one is None or other is None:
            return math.inf
        is_stored = one.xy in self._rows and other.xy in self._rows
        if is_stored and not one.joint_values and not other.joint_values:
            stored = self.manifest.costs_m[self._rows[one.xy]][self._rows[other.xy]]
            return math.inf if stored is None else stored
        snaps = self.navmesh.snap([one.xy, other.xy]).moved_m
        if snaps.max() > ARRIVED_M:
            x, y = (one, other)[snaps.argmax()].xy
            raise OffMeshError(
                f"({x:g}, {y:g}) is {snaps.max():.2f} m off the navmesh, so the robot cannot stand"
                " there. `house.navmesh.snap` gives the nearest point where it can."
            )
        trip = next(self.trips.options(one, other), None)
        return math.inf if trip is None else round(trip.path.length_m, 3)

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
        """The shortest, round what its ends have open. If there is none, NoPathError says why."""
        return self.trip(start, goal, clearance).path

    def trip(self, start: Location, goal: Location, clearance: float | None = None) -> Trip:
        """That path, with the joints that are open on the way and those that have to be shut."""
        one, other = self._end(start), self._end(goal)
        if one is None or other is None:
            lost = start if one is None else goal
            raise NoPathError(f"No path to or from {name_of(lost)}: {self.why_not(lost)}.")
        if trip := next(self.trips.options(one, other, clearance), None):
            return trip
        snapped = self.navmesh.snap([one.xy, other.xy])
        if snapped.island[0] == snapped.island[1]:
            raise NoPathError(
                f"No path to {name_of(goal)}: what both ends have open is in the way."
            )
        far = snapped.island.argmax()
        why = why_cut_off(self.manifest, self.navmesh, tuple(snapped.point[far].tolist()))
        raise NoPathError(f"No path to or from {name_of((start, goal)[far])}: {why}.")

    def drive_ends(self, start: Location, goal: Location) -> tuple[End, list[End]]:
        """Where a drive starts, and its goal followed by the alternatives, each with a yaw."""
        points = self.path(start, goal).points
        first, last = (math.atan2(*(b - a)[::-1]) for a, b in (points[:2], points[-2:]))
        return self._ends(start, points[0], first)[0], self._ends(goal, points[-1], last)

    def rooms_along(self, points: Floats) -> list[str]:
        """The rooms that a path crosses, in order."""
        if np.ptp(points, axis=0).any():
            points = shapely.get_coordinates(shapely.segmentize(shapely.LineString(points), 0.05))
        polygons = [shapely.Polygon(room.polygon) for room in self.rooms.values()]
        inside = np.array([shapely.contains_xy(polygon, points) for polygon in polygons])
        return [list(self.rooms)[k] for k, _ in groupby(inside.argmax(axis=0)[inside.any(axis=0)])]

    def visible(
        self,
        pose: Location,
        point: ArrayLike,
        joint_values: Mapping[str, float] | None = None,
        camera: Camera | None = None,
    ) -> bool | np.ndarray:
        """Whether (x, y, z) points can be seen from `eye_m`: facing any way, or in a `camera`.

        Joints are where the file has them, but for the pose's own values and then `joint_values`,
        which takes addresses or MJCF names. Things to pick up and glass hide nothing.
        """
        end = End.of(self.pose(pose) if isinstance(pose, str) else pose)
        points = np.asarray(point, float)
        if points.shape[-1:] != (3,) or not np.isfinite(points).all():
            raise AuditError(f"Sight needs finite (x, y, z) points, not {point!r}.")
        lines = self.usability.views.lines
        eye = np.array([*end.xy, lines.eye_z])
        seen = lines.sees(eye, points, {**end.joint_values, **self._by_name(joint_values or {})})
        if camera is not None:
            if end.yaw is None:
                raise AuditError("A camera needs a pose with a yaw: give (x, y, yaw).")
            seen = seen & camera.frames(eye, end.yaw, points)
        return seen if seen.ndim else bool(seen)

    def travel_time(self, start: Location, goal: Location) -> float:
        """Seconds for Navigate-to, by the fit from `audit calibrate`; inf if there is no route."""
        self.calibration = self.calibration or find_calibration(self.file, self.robot)
        if self.calibration.robot != self.robot:
            raise AuditError(
                f"The calibration is for another robot ({self.calibration.robot.name}). Calibrate"
                " with this one."
            )
        if math.isinf(self.cost(start, goal)):
            return math.inf
        model, (first, goals) = self.calibration.timing_model, self.drive_ends(start, goal)
        for end in goals:
            with suppress(NoPathError):
                route, _ = self.trips.route(first, end, model.pace)
                return seconds_for(model, route_features(route, self.robot, model.pace))
        return math.inf

    def _by_name(self, joint_values: Mapping[str, float]) -> dict[str, float]:
        names = {joint.name for joint in self.joints.values()} if joint_values else set()
        for key in joint_values.keys() - names:
            if self.joints.spelled(key) is None:
                raise unknown_name("joint", key, [*self.joints, *names])
        if not np.isfinite(list(joint_values.values())).all():
            raise AuditError(f"Joint values must be finite, not {dict(joint_values)}.")
        return {k if k in names else self.joints[k].name: q for k, q in joint_values.items()}

    def _end(self, location: Location) -> End | None:
        """None for a target or a pose that is not usable."""
        if not isinstance(location, str | Pose):
            return End.of(location)
        poses = self.poses(location)
        return End.of(poses[0]) if poses and poses[0].usable else None

    def _ends(self, location: Location, xy: Floats, heading: float) -> list[End]:
        """A bare point is moved to `xy`, on the navmesh, and faces as near `heading` as fits."""
        if isinstance(location, str | Pose):
            return [End.of(pose) for pose in approaches(self.pose(location))]
        return [End.of((*xy, self._yaw_at(End.of(location).yaw, xy, heading)))]

    def _pose_at(self, point: Sequence[float]) -> Pose:
        end, island = End.of(point), OFF_MESH
        with suppress(OffMeshError):
            island = self.navmesh.snap(end.xy, ARRIVED_M).island
        yaw = self._yaw_at(end.yaw, np.array(end.xy), 0.0)
        return self.usability.views.standing_at(name_of(point), (*end.xy, yaw), island)

    def _yaw_at(self, given: float | None, xy: Floats, heading: float) -> float:
        if given is not None:
            return given
        return roomiest_yaw(self.navmesh.obstacles, self.robot.half_footprint_m, xy, heading)


def approaches(pose: Pose) -> list[Pose]:
    """A pose, then each of its alternatives as a pose of its own."""
    fields = map(msgspec.structs.asdict, pose.alternatives)
    return [
        pose,
        *(msgspec.structs.replace(pose, **each, covers=None, alternatives=[]) for each in fields),
    ]
