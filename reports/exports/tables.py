"""The poses and their costs as CSV."""

import json
import math

from reports.files.text import csv_lines
from reports.records.manifest import Manifest
from reports.records.usability import with_checked_poses

_POSE_COLUMNS = (
    *("pose", "target", "purpose", "x", "y", "yaw", "point_x", "point_y", "point_z"),
    *("island", "usable", "volume", "joint_values"),
)


def csv_files(manifest: Manifest) -> dict[str, bytes | str]:
    """A target can have several poses, so the costs' columns go by the pose's number."""
    poses = (
        [
            *(number, pose.target, pose.purpose, pose.x, pose.y, pose.yaw, *pose.point),
            *(pose.island, pose.usable, pose.volume, json.dumps(pose.joint_values)),
        ]
        for number, pose in enumerate(with_checked_poses(manifest).poses)
    )
    costs = (
        [number, manifest.poses[number].target, *(math.inf if m is None else m for m in row)]
        for number, row in enumerate(manifest.costs_m)
    )
    header = ["pose", "target", *map(str, range(len(manifest.poses)))]
    return {
        "poses.csv": "".join(csv_lines(_POSE_COLUMNS, poses)),
        "costs.csv": "".join(csv_lines(header, costs)),
    }
