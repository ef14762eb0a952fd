"""Follows a route: a pose in, the next target out. It needs no simulator of ours."""

import math
from typing import Literal

import numpy as np

from navmesh.obstacles import AMPLE_GAP_M
from navmesh.packed import Floats
from navmesh.robot import Robot
from navmesh.routes import TURN_STEP_RAD, WAYPOINT_M, Pace, Route, shortest_turn, subdivided
from navmesh.se2_search import SE2

ARRIVED_M, ARRIVED_RAD = 0.05, math.radians(3)
_EXPERT_PERIOD_S, _STUCK_S = 0.2, 2.0
# A servo overshoots by a sixth of a step, so near things a step is this many gaps long at most.
_STEP_PER_GAP, _LEAST_STEP_M = 3.0, 0.01
# The same for the smooth pace: speed in m/s for each metre of gap.
_SPEED_PER_GAP, _LEAST_SPEED_MPS = 12.0, 0.06
# The smooth pace waits if the base falls this many seconds of travel behind.
_LAG_S = 0.3


def has_arrived(pose: SE2, goal: SE2) -> bool:
    near = math.hypot(pose[0] - goal[0], pose[1] - goal[1]) <= ARRIVED_M
    return near and abs(shortest_turn(pose[2], goal[2])) <= ARRIVED_RAD


def top_rates(robot: Robot, pace: Pace) -> tuple[float, float]:
    """The most that the targets move, in m/s and rad/s."""
    if pace == "holonomic":
        return robot.speed_mps, robot.turn_radps
    return WAYPOINT_M / _EXPERT_PERIOD_S, TURN_STEP_RAD / _EXPERT_PERIOD_S


def _careful_steps(route: Route, robot: Robot) -> Floats:
    """How many of the expert's steps each move takes: one, unless something is close."""
    sweep = route.lengths + robot.turning_radius_m * route.turns
    longest = np.where(route.gaps < 0.7 * AMPLE_GAP_M, _STEP_PER_GAP * route.gaps, np.inf)
    return np.asarray(np.maximum(np.ceil(sweep / np.maximum(longest, _LEAST_STEP_M)), 1))


class Follower:
    """Call `step` every `period_s` with the base's pose, and send it the target that comes back.

    A target's yaw is the one nearest the yaw that was passed in, so it never spins the long way.
    """

    def __init__(self, route: Route, robot: Robot, pace: Pace = "molmospaces") -> None:
        self.route, self.period_s = route, _EXPERT_PERIOD_S if pace == "molmospaces" else 0.02
        plan = (
            _waypoints(route, robot)
            if pace == "molmospaces"
            else _smooth(route, robot, self.period_s)
        )
        self._targets = [(x, y, yaw) for x, y, yaw in plan[:, :3].tolist()]
        self._tolerances: list[float] = plan[:, 3].tolist()
        self._arm = robot.turning_radius_m
        self._next, self._waited_s = 0, 0.0
        self.done = False

    @property
    def planned_s(self) -> float:
        """How long the targets take if the base never keeps them waiting."""
        return (len(self._targets) - 1) * self.period_s

    @property
    def stuck(self) -> bool:
        return self._waited_s > _STUCK_S

    @property
    def action(self) -> Literal["turn", "follow"]:
        """What the coming step does."""
        last = min(self._next + 1, len(self._targets) - 1)
        before, after = self._targets[max(last - 1, 0)], self._targets[last]
        return (
            "turn"
            if math.dist(before[:2], after[:2]) < 1e-7 and before[2] != after[2]
            else "follow"
        )

    def step(self, pose: SE2) -> SE2:
        """At most one waypoint further, and only once the base has caught up with the last."""
        x, y, yaw = self._targets[self._next]
        behind = max(
            math.hypot(pose[0] - x, pose[1] - y), self._arm * abs(shortest_turn(pose[2], yaw))
        )
        at_end = self._next == len(self._targets) - 1
        if at_end and has_arrived(pose, (x, y, yaw)):
            self.done = True
        elif not at_end and behind <= self._tolerances[self._next]:
            self._next, self._waited_s = self._next + 1, 0.0
        else:
            self._waited_s += self.period_s
        x, y, yaw = self._targets[self._next]
        return x, y, pose[2] + shortest_turn(pose[2], yaw)


def _subdivided(route: Route, parts: Floats) -> tuple[Floats, Floats]:
    """The route with each move in equal parts, and the gap on each."""
    counts = parts.astype(int)
    return subdivided(route.poses, counts), route.gaps.repeat(counts)


def _waypoints(route: Route, robot: Robot) -> Floats:
    """Rows of (x, y, yaw, how close the base must come before the next)."""
    poses, gaps = _subdivided(route, _careful_steps(route, robot))
    return np.column_stack([poses, np.clip(np.append(gaps, 1.0), _LEAST_STEP_M, ARRIVED_M)])


def _smooth(route: Route, robot: Robot, period_s: float) -> Floats:
    """The same rows, one a period, within the limits of speed, turn rate and acceleration."""
    # Yaw counts as distance at the arm where both limits are the same speed.
    arm, top, accel = robot.speed_mps / robot.turn_radps, robot.speed_mps, robot.accel_mps2
    poses, gaps = _subdivided(
        route, np.maximum(np.ceil(np.hypot(route.lengths, arm * route.turns) / 0.02), 2)
    )
    if not len(gaps):
        return np.array([[*poses[0], ARRIVED_M]])
    moves = np.diff(poses, axis=0) * [1, 1, arm]
    lengths = np.linalg.norm(moves, axis=1)
    directions = moves / lengths[:, None]
    limits = top / np.maximum(np.hypot(*directions[:, :2].T), np.abs(directions[:, 2]))
    careful = np.maximum(_SPEED_PER_GAP * gaps, _LEAST_SPEED_MPS)
    limits = np.where(gaps < 0.7 * AMPLE_GAP_M, np.minimum(limits, careful), limits)
    # The servo spreads a corner over about 5 cm. Sideways, the base gets 70% of its acceleration.
    bends = np.linalg.norm(np.diff(directions, axis=0), axis=1) / 0.05
    cornering = np.sqrt(0.7 * accel / np.maximum(bends, 1e-9))
    speeds = [0.0, *np.minimum(np.minimum(limits[:-1], limits[1:]), cornering).tolist(), 0.0]
    gains = (2 * 0.7 * accel * lengths).tolist()
    for k, gain in enumerate(gains):
        speeds[k + 1] = min(speeds[k + 1], math.sqrt(speeds[k] ** 2 + gain))
    for k, gain in reversed(list(enumerate(gains))):
        speeds[k] = min(speeds[k], math.sqrt(speeds[k + 1] ** 2 + gain))
    entry, leave = np.array(speeds[:-1]), np.array(speeds[1:])
    spans = 2 * lengths / (entry + leave)
    times = np.concatenate([[0], np.cumsum(spans)])
    ticks = np.minimum(np.arange(math.ceil(times[-1] / period_s) + 1) * period_s, times[-1])
    move = np.minimum(np.searchsorted(times, ticks, side="right") - 1, len(spans) - 1)
    into = ticks - times[move]
    share = into * (entry[move] + (leave - entry)[move] * into / spans[move] / 2) / lengths[move]
    targets = poses[move] + share[:, None] * np.diff(poses, axis=0)[move]
    return np.column_stack([targets, ARRIVED_M / 2 + _LAG_S * np.maximum(entry, leave)[move]])
