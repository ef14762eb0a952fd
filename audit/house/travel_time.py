"""Navigate-to time as a linear function of a planned route's distance and turning."""

import numpy as np

from navmesh import Robot
from navmesh.following import Follower, top_rates
from navmesh.packed import Floats
from navmesh.routes import Route
from reports.records.calibration import Pace, TimingModel

FEATURES = ("distance_m", "turn_rad", "slowing_s")


def route_features(route: Route, robot: Robot, pace: Pace) -> Floats:
    """Distance; the turning that does not fit into the travel; and time planned below top rate."""
    speed, turn_rate = top_rates(robot, pace)
    distance = route.lengths.sum()
    turning = np.maximum(route.turns - route.lengths * turn_rate / speed, 0).sum()
    planned = Follower(route, robot, pace).planned_s
    return np.array([distance, turning, planned - distance / speed - turning / turn_rate])


def seconds_for(model: TimingModel, features: Floats) -> float:
    if not features.any():
        return 0.0
    weights = [model.coefficients.get(name, 0.0) for name in FEATURES]
    return round(max(model.intercept_s + float(features @ weights), 0.2), 2)
