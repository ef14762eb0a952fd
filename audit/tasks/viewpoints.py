"""From where a place can be watched, and from where it cannot be seen."""

import math

import numpy as np

from audit.tasks.places import Place
from navmesh import NavMesh
from navmesh.packed import Floats
from reports.records.manifest import Manifest
from reports.records.poses import Gap
from reports.records.sightlines import Sightlines
from standing_poses.spots import roomy_spots

# The robot watches from far enough to leave room for a person, and near enough to see.
_WATCH_M, _BEST_WATCH_M = (1.0, 4.5), 2.0
# A thing may stand this tall on a surface, and be this narrow.
_THING_HEIGHT_M, _THING_WIDTH_M = 0.3, 0.08


class Viewpoints:
    """Only walls count as hiding a place, and all furniture as blocking the view of it."""

    def __init__(self, manifest: Manifest, mesh: NavMesh) -> None:
        self._lines = Sightlines(manifest)
        eye_z = self._lines.eye_z
        asked = [pose for pose in manifest.poses if pose.usable and pose.purpose == "room"]
        self._rooms = [pose.target for pose in asked]
        self._room_eyes = np.array([(*pose.xy, eye_z) for pose in asked]).reshape(-1, 1, 3)
        spots = roomy_spots(mesh, manifest.robot)
        self._eyes = np.column_stack([spots, np.full(len(spots), eye_z)])

    def watch_pose(self, place: Place) -> tuple[float, float, float] | None:
        """Where the robot sees a hand go into the place, with its doors open."""
        points = _hand_points(place)
        distances = np.hypot(self._eyes[:, 0] - points[0, 0], self._eyes[:, 1] - points[0, 1])
        near = np.flatnonzero((distances >= _WATCH_M[0]) & (distances <= _WATCH_M[1]))
        near = near[np.argsort(np.abs(distances[near] - _BEST_WATCH_M), kind="stable")]
        for some in (near[:6], near[6:36], near[36:]):  # One of the best few nearly always sees it.
            seen = self._lines.sees(self._eyes[some, None], points, place.pose.joint_values).any(
                axis=1
            )
            if seen.any():
                x, y, _ = self._eyes[some[seen.argmax()]].tolist()
                return x, y, round(math.atan2(points[0, 1] - y, points[0, 0] - x), 3) + 0.0
        return None

    def hidden_from(self, place: Place) -> list[str]:
        """The rooms from whose pose no part of the place's rim can be seen."""
        if place.is_shut_away:
            return self._rooms
        seen = np.atleast_1d(self._lines.sees_past_walls(self._room_eyes, _rim(place)).any(axis=1))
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
