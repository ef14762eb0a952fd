"""Navigate-to time as a linear function of a planned route's distance and turning."""

import math
from contextlib import suppress

import numpy as np

from audit.driving.ends import ends_of
from audit.house import House, Location
from navmesh import NoPathError, Robot
from navmesh.following import Follower, top_rates
from navmesh.packed import Flags, Floats
from navmesh.routes import Route, plan_route
from reports.records.calibration import Calibration, Pace, TimingModel

FEATURES = ("distance_m", "turn_rad", "slowing_s")


def route_features(route: Route, robot: Robot, pace: Pace) -> Floats:
    """Distance; the turning that does not fit into the travel; and time planned below top rate."""
    speed, turn_rate = top_rates(robot, pace)
    distance = route.lengths.sum()
    turning = np.maximum(route.turns - route.lengths * turn_rate / speed, 0).sum()
    planned = Follower(route, robot, pace).planned_s
    return np.array([distance, turning, planned - distance / speed - turning / turn_rate])


def fit_timing(features: Floats, seconds: Floats, held_out: Flags, pace: Pace) -> TimingModel:
    weights, error = _least_squares(features, seconds, held_out)
    return TimingModel(
        pace=pace,
        intercept_s=weights[0],
        coefficients=dict(zip(FEATURES, weights[1:], strict=True)),
        fitted_on=int((~held_out).sum()),
        held_out=int(held_out.sum()),
        held_out_error=error,
        held_out_error_without_slowing=_least_squares(features[:, :2], seconds, held_out)[1],
    )


def _least_squares(features: Floats, seconds: Floats, held_out: Flags) -> tuple[list[float], float]:
    """On the share of the time, so that short drives count as much as long ones."""
    design = np.column_stack([np.ones(len(seconds)), features]) / seconds[:, None]
    weights = np.linalg.lstsq(design[~held_out], np.ones((~held_out).sum()), rcond=1e-8)[0].round(5)
    return (weights + 0.0).tolist(), round(float(np.abs(design[held_out] @ weights - 1).mean()), 4)


def seconds_for(model: TimingModel, features: Floats) -> float:
    if not features.any():
        return 0.0
    weights = [model.coefficients.get(name, 0.0) for name in FEATURES]
    return round(max(model.intercept_s + float(features @ weights), 0.2), 2)


def predicted_time(
    house: House, calibration: Calibration, start: Location, goal: Location
) -> float:
    """To the first of the goal's poses that the footprint gets to, as a drive would go."""
    if math.isinf(house.cost(start, goal)):
        return math.inf
    model, (first, goals) = calibration.timing_model, ends_of(house, start, goal)
    for pose in goals:
        with suppress(NoPathError):
            route = plan_route(house.navmesh, house.robot, first, pose, model.pace)
            return seconds_for(model, route_features(route, house.robot, model.pace))
    return math.inf
