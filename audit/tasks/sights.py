"""From where a place can be watched, and from where it cannot be seen."""

import math
from collections import defaultdict

import numpy as np

from audit.tasks.places import Place
from navmesh import NavMesh
from navmesh.packed import Floats
from reports.records.geometry import prisms_of
from reports.records.manifest import Manifest
from reports.records.poses import Gap
from standing_poses.sight import can_see
from standing_poses.spots import roomy_spots

# The robot watches from far enough to leave room for a person, and near enough to see.
_WATCH_M, _BEST_WATCH_M = (1.0, 4.5), 2.0
# A thing may stand this tall on a surface, and be this narrow.
_THING_HEIGHT_M, _THING_WIDTH_M = 0.3, 0.08


class Sights:
    """Outlines are a little larger than their solids, so each question takes its own safe side.

    Only walls count as hiding a place, and all furniture as blocking the view of it.
    """

    def __init__(self, manifest: Manifest, mesh: NavMesh) -> None:
        eye_z = manifest.house.floor_z + manifest.robot.eye_m
        solids = [solid for solid in manifest.solids if solid.kind in ("wall", "furniture", "open")]
        self._prisms = prisms_of(solids)
        self._walls = self._prisms.take([k for k, s in enumerate(solids) if s.kind == "wall"])
        low, high = self._prisms.boxes[:, :2].T, self._prisms.boxes[:, 3:5].T
        self._centres, self._spans = (low + high).copy() / 2, (high - low).copy() / 2
        self._is_open = np.array([solid.kind == "open" for solid in solids], bool)
        self._by_joint = defaultdict(list)
        for index, solid in enumerate(solids):
            self._by_joint[solid.joint].append(index)
        asked = [pose for pose in manifest.poses if pose.usable and pose.purpose == "room"]
        self._rooms = [pose.target for pose in asked]
        self._room_eyes = np.array([(*pose.xy, eye_z) for pose in asked]).reshape(-1, 1, 3)
        spots = roomy_spots(mesh, manifest.robot)
        self._eyes = np.column_stack([spots, np.full(len(spots), eye_z)])

    def watch_pose(self, place: Place) -> tuple[float, float, float] | None:
        """Where the robot sees a hand go into the place, with its doors open."""
        points = _hand_points(place)
        apart = np.abs(self._centres - points[0, :2, None]) > self._spans + _WATCH_M[1]
        ignored = self._is_open | apart[0] | apart[1]
        for joint in place.guards:
            rows = self._by_joint[joint]
            # The joint's part is now where it is when open; a drawer does not hide its own inside.
            boxes = self._prisms.boxes[rows]
            holds = ((boxes[:, :2] <= points[0, :2]) & (points[0, :2] <= boxes[:, 3:5])).all(axis=1)
            ignored[rows] = ~self._is_open[rows] | holds
        distances = np.hypot(*(self._eyes[:, :2] - points[0, :2]).T)
        near = np.flatnonzero((distances >= _WATCH_M[0]) & (distances <= _WATCH_M[1]))
        near = near[np.argsort(np.abs(distances[near] - _BEST_WATCH_M), kind="stable")]
        for some in (near[:6], near[6:]):  # One of the best few nearly always sees it.
            seen = can_see(self._prisms, self._eyes[some, None], points, ignored).any(axis=1)
            if seen.any():
                x, y, _ = self._eyes[some[seen.argmax()]].tolist()
                return x, y, round(math.atan2(points[0, 1] - y, points[0, 0] - x), 3) + 0.0
        return None

    def hidden_from(self, place: Place) -> list[str]:
        """The rooms from whose pose no part of the place's rim can be seen."""
        if place.is_shut_away:
            return self._rooms
        seen = np.atleast_1d(can_see(self._walls, self._room_eyes, _rim(place)).any(axis=1))
        return [
            room
            for room, sees in zip(self._rooms, seen, strict=True)
            if not sees and room != place.room
        ]


def _hand_points(place: Place) -> Floats:
    """Where a hand that puts a thing there can be seen: in the place, or just before it goes in."""
    x, y, z = place.pose.point
    if isinstance(place.space, Gap):
        outwards = max(1 - 0.3 / math.hypot(place.pose.x - x, place.pose.y - y), 0.0)
        return np.array([[x + outwards * (place.pose.x - x), y + outwards * (place.pose.y - y), z]])
    above = place.space.center[2] + place.space.size[2] / 2 + 0.05
    behind_a_door = any(j.role == "door" and j.id == place.address for j in place.object.joints)
    return np.array([[x, y, z]] if behind_a_door else [[x, y, z], [x, y, above]])


def _rim(place: Place) -> Floats:
    space = place.space
    (x, y, z), (width, depth, height) = space.center, space.size
    us, vs = (
        np.linspace(-side / 2, side / 2, min(int(side / _THING_WIDTH_M), 60) + 2)
        for side in (width, depth)
    )
    local = np.concatenate([us + 1j * vs[0], us + 1j * vs[-1], us[0] + 1j * vs, us[-1] + 1j * vs])
    turned = local * complex(math.cos(space.yaw), math.sin(space.yaw))
    top = z - height / 2 + (height if place.kind == "under" else _THING_HEIGHT_M)
    return np.column_stack([x + turned.real, y + turned.imag, np.full(len(local), top)])
