"""One question to the search: where to stand for these points, with these joints set."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from navmesh import Robot
from navmesh.obstacles import FLOOR_EDGE
from navmesh.packed import Flags, Floats, Packed, join, pack
from navmesh.slicing import slice_solids
from standing_poses.fitting import FOOTPRINT_MARGIN_M, NO_LINE, TOO_FAR, Body, Swing
from standing_poses.ranking import Request
from standing_poses.reaching import Goal, reached_columns
from standing_poses.results import Reason, Refusal, Site, Stance
from standing_poses.search import find_stances
from standing_poses.spots import AMPLE_M, COARSE_M, FINE_M, Floorplan, Spots, find_spots
from standing_poses.sweeps import sweep
from standing_poses.world import Opened, World, apply

NO_SPOTS = np.empty((0, 4))
_NO_OUTLINES = pack([], 2)
# By how far the best of the failed spots got.
_REASONS = (Reason.TOO_FAR, Reason.NO_FOOTPRINT, Reason.NO_SWING, Reason.NO_LINE)
# Lines of reach that one search may test before it gives up, shared among its spots.
_COARSE_LINES, _FINE_LINES = 1500, 10_000
# Up to this far over `step_m`, a point may have nothing round it that keeps the base off it.
_UNDERFOOT_M = 0.05
# What rounding a handle's point to the millimetre may add to its distance.
_ROUNDING_M = 0.002


class Aim(NamedTuple):
    """A goal, with the object that each of its solids belongs to."""

    goal: Goal
    owners: np.ndarray


@dataclass
class Question:
    """Reach `aim`, or pull `pull` along `track`, or do both from one spot."""

    site: Site
    opened: Opened
    swing: Swing
    aim: Aim | None = None
    pull: Aim | None = None
    track: Floats = field(default_factory=lambda: np.empty((0, 2)))
    stage: int = TOO_FAR

    @property
    def aims(self) -> list[Aim]:
        return [aim for aim in (self.pull, self.aim) if aim is not None]


class Answer(NamedTuple):
    """`stances` serve the question's `aim`, and `pulls` its `pull`.

    An answer from another island says why there is none on the main one.
    """

    question: Question
    stances: list[Stance]
    pulls: list[Stance]
    island: int
    refusal_on_main: Refusal | None = None


class Finder:
    """Puts questions together for one robot in one house, and answers them."""

    def __init__(self, world: World, floorplan: Floorplan, robot: Robot) -> None:
        self.world, self.floorplan, self.robot = world, floorplan, robot
        lowest, highest = robot.reach_height_m
        self.hand_range = world.floor_z + lowest, world.floor_z + highest
        low, high = robot.shoulder_m
        shoulders = world.floor_z + low + (high - low) * np.array([1.0, 0.5, 0.0, 0.75, 0.25])
        self.body = Body(float(robot.radius_m), robot.half_footprint_m, shoulders)
        self._swings: dict[tuple[tuple[int, int], ...], Packed] = {}

    @cached_property
    def spots(self) -> Spots:
        corners = self.floorplan.mesh.vertices
        box = np.append(corners.min(axis=0), corners.max(axis=0)) if len(corners) else np.zeros(4)
        return self.spots_in(box, COARSE_M)

    def spots_in(self, box: Floats, spacing: float) -> Spots:
        return find_spots(self.floorplan, box, spacing, self.robot.radius_m + AMPLE_M)

    def aim(
        self, points: Floats, reach: float, opened: Opened, firm: Sequence[int], held: int = -1
    ) -> Aim | Reason:
        """A goal of (column, level, xyz) points. `firm` objects block the arm even if loose."""
        world, points = self.world, points.round(3)
        low, high = points.min(axis=(0, 1)), points.max(axis=(0, 1))
        if low[2] < self.hand_range[0] or high[2] > self.hand_range[1]:
            within = (points[..., 2] >= self.hand_range[0]) & (points[..., 2] <= self.hand_range[1])
            if not within.any():
                return Reason.TOO_HIGH if high[2] > self.hand_range[1] else Reason.TOO_LOW
            points = points[within][:, None]
        nearest = 0.0
        if low[2] < world.floor_z + self.robot.step_m + _UNDERFOOT_M:
            nearest = min(self.robot.turning_radius_m, 0.9 * reach)
        low[2], high[2] = min(low[2], self.body.shoulders[2]), max(high[2], self.body.shoulders[0])
        margin = np.array([reach, reach, 0.01])
        near = world.near(low - margin, high + margin)
        if opened:
            near = world.with_moved(near, opened)
        # Small loose things come and go, and are no reason to stand elsewhere.
        loose = world.loose.copy()
        loose[list(firm)] = False
        owners = world.owners[near]
        near = near[~(loose & world.small)[owners] & (owners != held)]
        owners, order = world.owners[near], np.arange(len(near))
        solids = world.posed(near, opened)
        goal = Goal(points, nearest, float(reach), solids, loose[owners], order, order * 0)
        return Aim(goal, owners)

    def outlines(self, opened: Opened) -> Packed:
        """Where the moved parts stand in the way of the base."""
        key = tuple(sorted(opened.items()))
        if key and key not in self._swings:
            self._swings[key] = self._in_band(self.world.posed(self.world.moved_by(opened), opened))
        return self._swings[key] if key else _NO_OUTLINES

    def to_reach(self, site: Site, aim: Aim, opened: Opened) -> Question:
        return Question(site, opened, Swing(self.outlines(opened), FOOTPRINT_MARGIN_M), aim)

    def to_open(self, site: Site, part: int, handle: Floats, opened: Opened) -> Question | Reason:
        """Pulling `part`, by its `handle` when closed, from closed to its stop in `opened`."""
        world, moving, stop = self.world, self.world.parts[part], opened[part]
        before = {other: at for other, at in opened.items() if other != part}
        carried = world.transform(moving.parent, opened)
        along = carried @ moving.transforms[: stop + 1] @ np.linalg.inv(moving.transforms[0])
        tracks = along[:, :3, :3] @ handle.T + along[:, :3, 3:]  # (stop, xyz, point)
        too_high = tracks[:, 2].max(axis=0) > self.hand_range[1]
        held = ~too_high & (tracks[:, 2].min(axis=0) >= self.hand_range[0])
        if not held.any():
            return Reason.TOO_HIGH if too_high.any() else Reason.TOO_LOW
        tracks, points = tracks[..., held], apply(carried, handle[held])[:, None]
        # A hinge's sweep and track bulge between two stops, by the sagitta of a leg.
        bulge = float(np.linalg.norm(tracks[1, :, 0] - tracks[0, :, 0])) * moving.turn_rad / 100
        reach = self.robot.open_reach_m - _ROUNDING_M - bulge
        pull = self.aim(points, reach, {**before, part: 0}, [moving.owner])
        if isinstance(pull, Reason):
            return pull
        track = np.ascontiguousarray(tracks[:, :2].transpose(0, 2, 1)).reshape(-1, 2)
        swept = join(self.outlines(before), self._in_band(sweep(world, part, stop, before)))
        return Question(site, opened, Swing(swept, FOOTPRINT_MARGIN_M + bulge), None, pull, track)

    def ask(
        self,
        question: Question,
        known: Floats = NO_SPOTS,
        spots: Spots | None = None,
        on_main: bool = True,
    ) -> Answer | None:
        """The best stances among the `known` spots and the house's coarse ones, or those given."""
        aims = question.aims
        first, last = aims[0].goal, aims[-1].goal
        centre = last.points[:, 0, :2].sum(axis=0) / len(last.points)
        request = Request(
            tuple(centre.tolist()),
            question.site.front,
            question.site.room,
            question.swing,
            question.track,
            first.reach,
            known,
            on_main,
            _COARSE_LINES if spots is None else _FINE_LINES,
        )
        mesh, both = self.floorplan.mesh, first is not last
        rows, stage = find_stances(
            spots or self.spots, mesh.obstacles, request, self.body, first, last, both
        )
        question.stage = max(question.stage, stage)
        if not len(rows):
            return None
        island = 0
        if not on_main:
            islands = mesh.island(rows[:, :2])
            rows, island = rows[islands == islands[0]], int(islands[0])
        stances = _stances(rows, 4)
        return Answer(question, stances, _stances(rows, 8) if both else stances, island)

    def insist(self, questions: list[Question], owner: int) -> Answer | Refusal:
        """For questions that the coarse spots did not answer: fine spots, then other islands."""
        points = np.concatenate([q.aims[-1].goal.points[:, 0, :2] for q in questions])
        reach = questions[0].aims[-1].goal.reach
        box = np.append(points.min(axis=0) - reach, points.max(axis=0) + reach)
        fine = self.spots_in(box, FINE_M)
        for question in questions if (fine.islands == 0).any() else ():
            if answer := self.ask(question, spots=fine):
                return answer
        refusal = self.explain(questions, owner)
        if not fine.islands.any():
            return refusal
        for spots, question in product((None, fine), questions):
            if answer := self.ask(question, spots=spots, on_main=False):
                return answer._replace(refusal_on_main=refusal)
        return self.explain(questions, owner)

    def reached(self, aim: Aim, stance: Stance) -> Flags:
        return reached_columns(aim.goal, stance.x, stance.y, self.body.shoulders)

    def explain(self, questions: list[Question], owner: int) -> Refusal:
        """Why none of the questions has an answer, and the objects most to blame."""
        question = max(questions, key=lambda asked: asked.stage)
        aim = question.aims[-1]
        if question.stage == NO_LINE:
            blame = np.bincount(aim.owners, aim.goal.blame)
            worst = np.argsort(-blame, kind="stable")[:3]
            return Reason.NO_LINE, tuple(worst[blame[worst] > 0.1 * blame.sum()].tolist())
        # Whatever takes up the floor round the target, nearest first.
        obstacles = self.floorplan.mesh.obstacles
        boxes, points = obstacles.outlines.boxes, aim.goal.points[:, 0, :2]
        gaps = np.maximum(boxes[:, :2] - points.max(axis=0), points.min(axis=0) - boxes[:, 2:])
        distances = np.hypot(*np.maximum(gaps, 0).T)
        near = distances < aim.goal.reach + self.robot.radius_m
        near &= obstacles.sources != FLOOR_EDGE
        order = np.argsort(distances[near].round(3), kind="stable")
        others = dict.fromkeys(self.world.owners[obstacles.sources[near][order]].tolist())
        others.pop(owner, None)
        return _REASONS[question.stage], tuple(others)[:5]

    def _in_band(self, solids: Packed) -> Packed:
        floor_z, robot = self.world.floor_z, self.robot
        return slice_solids(solids, floor_z + robot.step_m, floor_z + robot.height_m)[0]


def _stances(rows: Floats, point_at: int) -> list[Stance]:
    columns = rows[:, [0, 1, 2, 3, *range(point_at, point_at + 4)]].tolist()
    return [Stance(x, y, yaw, gap, (u, v, w), z) for x, y, yaw, gap, u, v, w, z in columns]
