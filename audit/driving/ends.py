"""The poses that a drive starts from and may end at. Needs no MuJoCo."""

import math

import numpy as np

from audit.house import House, Location, approaches
from navmesh.routes import best_yaw
from navmesh.se2_search import SE2
from reports.records import poses as pose_records


def name_of(place: Location) -> str:
    if isinstance(place, str | pose_records.Pose):
        return place if isinstance(place, str) else place.target
    return ",".join(f"{number:g}" for number in place)


def ends_of(house: House, start: Location, goal: Location) -> tuple[SE2, list[SE2]]:
    """The start, and the goal followed by its alternatives. With no path, says why."""
    points = house.path(start, goal).points
    # A bare point has no yaw, and takes that of the path.
    headings = [math.atan2(*(b - a)[::-1]) for a, b in (points[:2], points[-2:])]
    return _poses(house, start, points[0], headings[0])[0], _poses(
        house, goal, points[-1], headings[1]
    )


def _poses(house: House, place: Location, xy: np.ndarray, heading: float) -> list[SE2]:
    if isinstance(place, str):
        place = house.poses(place)[0]
    if isinstance(place, pose_records.Pose):
        return [(pose.x, pose.y, pose.yaw) for pose in approaches(place)]
    if len(place) == 3:
        return [(float(xy[0]), float(xy[1]), float(place[2]))]
    # A snapped point is on the navmesh's very edge, where the footprint may fit at no yaw.
    return [(float(xy[0]), float(xy[1]), best_yaw(house.navmesh, house.robot, xy, heading))]
