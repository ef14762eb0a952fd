"""One drive: choose a pose, plan, follow, and try another pose if that fails."""

import math
from pathlib import Path
from typing import get_args

import numpy as np

from audit.driving.base import SAMPLE_S
from audit.driving.colliders import source_of
from audit.driving.simulator import Simulator
from audit.driving.trace import Trace, View
from audit.house import House, Location
from audit.house.locations import End, name_of
from audit.house.trips import Trip
from audit.options import unknown_name
from navmesh import NoPathError, OffMeshError
from navmesh.following import ARRIVED_M, Follower, has_arrived
from navmesh.routes import Route, plan_route
from navmesh.se2_search import SE2
from reports.records.calibration import Drive, Pace

# The base settles for this long, untimed, since its overshoot could still touch something.
_SETTLE_S = 0.4


def follow(
    simulator: Simulator, follower: Follower, rows: list[tuple[float, ...]], whole: bool = True
) -> None:
    """Adds rows of (t, x, y, yaw), until the follower ends or, unless `whole`, changes action."""
    action = follower.action
    while not follower.stuck and (whole or follower.action == action):
        target = follower.step(simulator.pose)
        if follower.done:
            return
        for _ in range(round(follower.period_s / SAMPLE_S)):
            simulator.hold(target, SAMPLE_S)
            rows.append((rows[-1][0] + SAMPLE_S, *simulator.pose))


class Driver:
    """Keeps one house's simulation between drives. `route` is the last of its `attempts`."""

    def __init__(
        self, house: House, pace: Pace = "molmospaces", model_file: Path | None = None
    ) -> None:
        if pace not in get_args(Pace):
            raise unknown_name("pace", pace, get_args(Pace))
        self.house, self.pace = house, pace
        self._source, self._opened = source_of(house), dict[str, float]()
        self.simulator = Simulator(self._source.colliders({}), house.robot, model_file)
        self.trip: Trip | None = None
        self.route: Route | None = None
        self.attempts = 0
        self._rows: list[tuple[float, ...]] = []
        self._goal: SE2 | None = None

    def drive(self, start: Location, goal: Location, trace_folder: Path | None = None) -> Drive:
        self.route, self._goal, self._rows, self.simulator.touched = None, None, [], {}
        self.attempts, self.trip = 0, None
        trace, notes, cause = (
            Trace(trace_folder, self.house.manifest, self._view),
            list[str](),
            None,
        )
        with trace.call("choose_pose", start=name_of(start), goal=name_of(goal)) as result:
            first, ends = self.house.drive_ends(start, goal)
            goals = [end.se2 for end in ends]
            self._rows, self._goal = [(0.0, *first.se2)], goals[0]
            result |= {"start": first.se2, "goal": goals[0], "alternatives": goals[1:]}
        for number, pose in enumerate(goals):
            if number:
                with trace.call("retry", alternative=number, because=cause) as result:
                    self._goal = result["goal"] = pose
                    notes.append(
                        f"{cause} Trying alternative pose {number}, at ({pose[0]:.2f},"
                        f" {pose[1]:.2f})."
                    )
            if (cause := self._attempt(first, ends[number], trace)) is None:
                break
        path = self.house.path(start, goal)
        for end, moved in (("start", path.start_snap_m), ("goal", path.goal_snap_m)):
            if moved > 0:
                notes.append(f"The {end} was off the navmesh, and was moved {moved:.3f} m.")
        if self.trip and self.trip.shut:
            notes.append(
                f"Shut during the drive, as there is no way past: {', '.join(self.trip.shut)}."
            )
        if cause is None and path.goal_snap_m > ARRIVED_M:
            cause = f"The robot cannot stand there, and stopped {path.goal_snap_m:.2f} m away."
        return self._report(
            name_of(start),
            name_of(goal),
            (self.trip.path if self.trip else path).length_m,
            cause,
            notes,
        )

    def _attempt(self, start: End, goal: End, trace: Trace) -> str | None:
        """Returns why it failed, or None."""
        here, simulator = self._here, self.simulator
        try:
            with trace.call("plan", start=here, goal=goal.se2, pace=self.pace) as result:
                self.route = route = self._plan(start, goal)
                result |= {
                    "length_m": float(route.lengths.sum()),
                    "least_gap_m": float(route.gaps.min(initial=0.05)),
                }
        except (NoPathError, OffMeshError) as error:
            return str(error)
        self.attempts += 1
        follower = Follower(route, self.house.robot, self.pace)
        simulator.start(here, route.poses)
        while not (follower.done or follower.stuck):
            with trace.call(follower.action, start=self._here) as result:
                follow(simulator, follower, self._rows, whole=False)
                result |= {"ok": not follower.stuck, "stuck": follower.stuck, "pose": self._here}
                result |= {"t": round(self._rows[-1][0], 3), "contacts": list(simulator.touched)}
        if follower.stuck:
            x, y, _ = self._here
            against = f", against {', '.join(simulator.touched)}" if simulator.touched else ""
            return f"Stuck at ({x:.2f}, {y:.2f}){against}."
        simulator.hold(follower.step(self._here), _SETTLE_S)
        return None

    def _plan(self, start: End, goal: End) -> Route:
        """A base that is stuck against something first backs out along the way that it came."""
        if self.trip is None:
            route, self.trip = self.house.trips.route(start, goal, self.pace)
            if self.trip.joint_values != self._opened:
                self._opened = self.trip.joint_values
                self.simulator.set_colliders(self._source.colliders(self._opened))
            return route
        mesh, robot, here = self.house.trips.mesh(self._opened), self.house.robot, self._here
        past = np.array(self._rows)[::-1, 1:]
        away = np.hypot(*(past[:, :2] - here[:2]).T) + np.abs(past[:, 2] - here[2]) / 2
        back = past[min(int(np.searchsorted(np.maximum.accumulate(away), 0.12)), len(past) - 1)]
        onward = plan_route(mesh, robot, (back[0], back[1], back[2]), goal.se2, self.pace)
        if np.allclose(back, here):
            return onward
        return Route(np.vstack([here, onward.poses]), np.append(0.02, onward.gaps))

    @property
    def _here(self) -> SE2:
        _, x, y, yaw = self._rows[-1]
        return x, y, yaw

    def _view(self) -> View:
        usable = (pose.se2 for pose in self.house.usability.usable_poses)
        here = self._here if self._rows else next(usable, (0.0, 0.0, 0.0))
        return here, self.route.poses if self.route else None, self._goal

    def _report(
        self, start: str, goal: str, geodesic_m: float, cause: str | None, notes: list[str]
    ) -> Drive:
        assert self._goal is not None
        rows, contacts = np.array(self._rows), list(self.simulator.touched)
        steps, duration = np.hypot(*np.diff(rows[:, 1:3], axis=0).T), float(rows[-1, 0])
        peak = float((steps / np.diff(rows[:, 0])).max(initial=0.0))
        rows[:, 3] = (rows[:, 3] + math.pi) % math.tau - math.pi
        return Drive(
            house=self.house.label,
            start=start,
            goal=goal,
            pace=self.pace,
            base=self.simulator.label,
            arrived=cause is None and has_arrived(self._here, self._goal),
            duration_s=round(duration, 3),
            distance_m=round(float(steps.sum()), 3),
            geodesic_m=round(geodesic_m, 3),
            mean_speed_mps=round(float(steps.sum()) / duration, 3) if duration else 0.0,
            peak_speed_mps=round(peak, 3),
            contacts=contacts,
            cause=cause or (f"Touched {', '.join(contacts)}." if contacts else None),
            notes=notes,
            joint_values=self.trip.joint_values if self.trip else {},
            goal_pose=self._goal,
            trajectory=list(zip(*(rows.round(4) + 0.0).T.tolist(), strict=True)),
        )
