"""Poses that only stand and look."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from navmesh import NavMesh
from navmesh.obstacles import footprint_gaps
from navmesh.packed import Floats
from navmesh.se2_search import SE2
from reports.records.manifest import Manifest
from reports.records.objects import Object
from reports.records.poses import Pose
from reports.records.sightlines import Sightlines
from standing_poses.search import MOST_CLEARANCE_M
from standing_poses.spots import roomy_spots

# MolmoSpaces counts Navigate-to as done within this distance, with the object in view.
_NEAR_M = 1.5


class Views:
    def __init__(self, manifest: Manifest, mesh: NavMesh) -> None:
        self._mesh, self._robot = mesh, manifest.robot
        self.lines = Sightlines(manifest)
        self._eye_z = self.lines.eye_z

    def poses_in_view_of(self, item: Object) -> Iterator[Pose]:
        """Nearest first. Whether the footprint gets to them is not checked."""
        centre = np.mean(item.box, axis=0) if item.box else np.array(item.position)
        distances = np.hypot(*(self._roomy - centre[:2]).T)
        spots = self._roomy[np.argsort(distances, kind="stable")[: (distances <= _NEAR_M).sum()]]
        eyes = np.column_stack([spots, np.full(len(spots), self._eye_z)])
        # What is set into a wall is seen if the wall's face is.
        points = centre + (eyes - centre) * (
            0.1 / np.maximum(np.linalg.norm(eyes - centre, axis=1, keepdims=True), 0.1)
        )
        for x, y, _ in eyes[self.lines.sees(eyes, points, through=item.id)].tolist():
            yaw = round(math.atan2(centre[1] - y, centre[0] - x), 3)
            yield self.standing_at(item.id, (x, y, yaw), island=0)

    def standing_at(self, target: str, pose: SE2, island: int) -> Pose:
        """A `room` pose, which only stands and looks."""
        x, y, yaw = pose
        half = self._robot.half_footprint_m
        gap = footprint_gaps(self._mesh.obstacles, np.array([pose]), half, MOST_CLEARANCE_M)[0]
        return Pose(
            target=target,
            purpose="room",
            x=x,
            y=y,
            yaw=yaw,
            point=(x, y, self._eye_z),
            shoulder_m=self._robot.shoulder_m[1],
            clearance_m=max(math.floor(gap * 1000) / 1000, 0.0),
            joint_values={},
            island=island,
            usable=island == 0,
            volume=None,
            covers=None,
            alternatives=[],
        )

    @cached_property
    def _roomy(self) -> Floats:
        return roomy_spots(self._mesh, self._robot, 0.15)
