"""The drives that a calibration rests on: on open floor, and between a house's poses."""

import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from audit.driving.base import SAMPLE_S
from audit.driving.colliders import Colliders
from audit.driving.driver import Driver, follow
from audit.driving.simulator import Simulator
from audit.house import House
from audit.house.travel_time import route_features
from navmesh import Robot, bake
from navmesh.following import Follower
from navmesh.packed import Floats, pack
from navmesh.routes import plan_route
from navmesh.se2_search import SE2
from reports.records.calibration import BaseSpeed, Drive, Pace

_SETTLED_M = 0.002
# Every third trip is one of the shortest this many from its start, as trips within a room are.
_NEIGHBOURS = 8


class Measured(NamedTuple):
    """`features` is None unless the drive went straight to a pose and touched nothing."""

    drive: Drive
    features: Floats | None


def measure_base(robot: Robot, pace: Pace, model_file: Path | None) -> BaseSpeed:
    mesh = bake(shapely.box(-30, -30, 30, 30), [], robot.radius_m, robot.height_m, robot.step_m)
    simulator = Simulator(Colliders(pack([], 3), []), robot, model_file)

    def run(start: SE2, goal: SE2) -> Floats:
        route, rows = (
            plan_route(mesh, robot, start, goal, pace),
            list[tuple[float, ...]]([(0.0, *start)]),
        )
        simulator.start(start, route.poses)
        follow(simulator, Follower(route, robot, pace), rows)
        return np.array(rows)

    def steady_rate(rows: Floats, column: int) -> float:
        """Over the middle half of the way, clear of speeding up and slowing down."""
        first, last = np.interp(
            np.array([0.25, 0.75]) * rows[-1, column],
            np.maximum.accumulate(rows[:, column]),
            rows[:, 0],
        )
        return round(float(0.5 * rows[-1, column] / (last - first)), 3)

    turning, straight = run((0, 0, 0), (0, 0, math.radians(179))), run((0, 0, 0), (10, 0, 0))
    errors = []
    for _ in range(round(3 / SAMPLE_S)):
        errors.append(math.dist(simulator.pose[:2], (10, 0)))
        simulator.hold((10, 0, 0), SAMPLE_S)
    settling = SAMPLE_S * max(
        (k + 1 for k, error in enumerate(errors) if error > _SETTLED_M), default=0
    )
    reference = run((0, 0, math.pi / 2), (5, 0, math.pi / 2))
    # Over a whole control period, since within one the servo surges and rests.
    every = reference[:: round(0.2 / SAMPLE_S)]
    changes = np.diff(every, axis=0)
    rates = np.column_stack(
        [
            every[1:, 0],
            np.hypot(changes[:, 1], changes[:, 2]) / changes[:, 0],
            np.abs(changes[:, 3]) / changes[:, 0],
        ]
    )
    return BaseSpeed(
        label=(
            f"Simulated with the {simulator.label} at the {pace} pace. The servos have no limit, so"
            " the pace sets the speed: a best case."
        ),
        base=simulator.label,
        pace=pace,
        cruise_mps=steady_rate(straight, 1),
        turn_radps=steady_rate(turning, 3),
        settling_s=round(settling, 2),
        reference_drive_s=round(float(reference[-1, 0]), 2),
        profile=[(0.0, 0.0, 0.0), *zip(*rates.round(3).T.tolist(), strict=True)],
    )


def measure_drives(
    house: House, count: int, pace: Pace, model_file: Path | None, rng: random.Random
) -> Iterator[Measured]:
    """Between usable poses at different spots: short and long, within and across rooms."""
    spots = list({pose.xy: pose for pose in reversed(house.usability.usable_poses)}.values())
    if len(spots) < 2:
        return
    driver = Driver(house, pace, model_file)
    for number in range(count):
        start = rng.choice(spots)
        others = [pose for pose in spots if pose is not start]
        if number % 3 == 0:
            others = sorted(others, key=lambda pose: house.cost(start.xy, pose.xy))[:_NEIGHBOURS]
        drive = driver.drive(start, rng.choice(others))
        drive.trajectory = []
        clean = (
            drive.arrived and not drive.contacts and driver.attempts == 1 and drive.duration_s > 0
        )
        yield Measured(
            drive,
            route_features(driver.route, house.robot, pace) if clean and driver.route else None,
        )
