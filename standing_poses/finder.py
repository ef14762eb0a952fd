"""Answers a question with the best stances that the base can get to, or says why there is none."""

import math
from collections import defaultdict
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from navmesh import Robot
from navmesh.obstacles import FLOOR_EDGE
from navmesh.packed import Flags, Floats, bounds
from navmesh.se2_search import SE2, as_se2
from navmesh.slides import Terrain
from navmesh.turning_floor import TurningFloor
from standing_poses.fitting import NO_LINE, NO_WAY
from standing_poses.questions import Aim, OpenedKey, Question, Questioner, key_of
from standing_poses.ranking import Request
from standing_poses.reaching import centre_of, reached_columns
from standing_poses.results import Reason, Refusal, Stance
from standing_poses.search import find_stances
from standing_poses.spots import AMPLE_M, COARSE_M, FINE_M, Floorplan, Spots, find_spots, is_within
from standing_poses.world import Opened, World

NO_SPOTS, _NOWHERE = np.empty((0, 4)), np.empty((0, 3))
# By how far the best of the failed spots got.
_REASONS = (Reason.TOO_FAR, Reason.NO_FOOTPRINT, Reason.NO_SWING, Reason.NO_LINE, Reason.NO_WAY)
# Lines of reach that one search may test before it gives up, shared among its spots.
_COARSE_LINES, _FINE_LINES = 1500, 10_000
# A search for a way is slow, so none starts this near to where one has failed.
_DEAD_END_M = 0.3


class Answer(NamedTuple):
    """`stances` serve the question's `aim`, and `pulls` its `pull`.

    An answer from another island says why there is none on the main one.
    """

    question: Question
    stances: list[Stance]
    pulls: list[Stance]
    island: int
    refusal_on_main: Refusal | None = None


class Finder(Questioner):
    """Answers the questions that it puts together."""

    def __init__(self, world: World, floorplan: Floorplan, robot: Robot) -> None:
        super().__init__(world, robot)
        self.floorplan = floorplan
        self.turning_floor = TurningFloor(floorplan.mesh, robot)
        self._terrains: dict[OpenedKey, Terrain] = {}
        self._dead_ends: dict[OpenedKey, list[tuple[float, float]]] = defaultdict(list)

    @cached_property
    def spots(self) -> Spots:
        corners = self.floorplan.mesh.vertices
        box = np.append(corners.min(axis=0), corners.max(axis=0)) if len(corners) else np.zeros(4)
        return self.spots_in(box, COARSE_M)

    def spots_in(self, box: Floats, spacing: float) -> Spots:
        return find_spots(self.floorplan, box, spacing, self.robot.radius_m + AMPLE_M)

    def fine_spots(self, questions: list[Question]) -> Spots:
        low, high = bounds(np.concatenate([q.aims[-1].goal.points[:, 0, :2] for q in questions]))
        reach = questions[0].aims[-1].goal.reach
        return self.spots_in(np.append(low - reach, high + reach), FINE_M)

    def terrain(self, opened: Opened) -> Terrain:
        key = key_of(opened)
        if key not in self._terrains:
            self._terrains[key] = self.turning_floor.among(self.outlines(opened))
        return self._terrains[key]

    def has_way(self, pose: SE2, opened: Opened, previous: SE2 | None = None) -> bool:
        """Whether the base gets there with these parts open, by a search if no slide does."""
        floor, terrain = self.turning_floor, self.terrain(opened)
        dead_ends = self._dead_ends[key_of(opened)]
        if any(math.dist(pose[:2], other) < _DEAD_END_M for other in dead_ends):
            return False
        way = (
            floor.way_between(previous, pose, terrain) if previous else floor.way_out(pose, terrain)
        )
        if way is None:
            dead_ends.append(pose[:2])
        return way is not None

    def ask(
        self,
        question: Question,
        known: Floats = NO_SPOTS,
        spots: Spots | None = None,
        on_main: bool = True,
        by_search: bool = False,
    ) -> Answer | None:
        """The best stances among the `known` spots and the house's coarse ones, or those given.

        The base must slide to them, unless a way is to be found `by_search`. That is slow, so it
        gives no alternatives.
        """
        aims = question.aims
        first, last = aims[0].goal, aims[-1].goal
        if not is_within(self.floorplan.mesh.boundary, last.points, last.reach):
            return None
        request = Request(
            centre=centre_of(last.points),
            front=question.site.front,
            room=question.site.room,
            swing=question.swing,
            track=question.track,
            track_reach=first.reach,
            known=known,
            on_main_island=on_main,
            line_budget=_COARSE_LINES if spots is None else _FINE_LINES,
            needs_way=on_main and not by_search,
            previous=np.array([question.previous]) if question.previous else _NOWHERE,
        )
        mesh, both, opened = self.floorplan.mesh, first is not last, question.opened
        rows, stage = find_stances(
            spots or self.spots, self.terrain(opened), request, self.body, first, last, both
        )
        question.stage = max(question.stage, stage)
        if by_search:
            ways = (self.has_way(as_se2(row), opened, question.previous) for row in rows)
            rows = rows[list(islice((k for k, has_way in enumerate(ways) if has_way), 1))]
        if not len(rows):
            return None
        island = 0
        if not on_main:
            islands = mesh.island(rows[:, :2])
            rows, island = rows[islands == islands[0]], int(islands[0])
        stances = _stances(rows, 4)
        return Answer(question, stances, _stances(rows, 8) if both else stances, island)

    def insist(self, questions: list[Question], owner: int) -> Answer | Refusal:
        """Where the coarse spots gave no answer: fine spots, harder ways, then other islands."""
        boundary, goals = self.floorplan.mesh.boundary, (q.aims[-1].goal for q in questions)
        if not any(is_within(boundary, goal.points, goal.reach) for goal in goals):
            return self.explain(questions, owner)
        fine = self.fine_spots(questions)
        for question in questions if (fine.islands == 0).any() else ():
            if answer := self.ask(question, spots=fine):
                return answer
        for spots, question in product((None, fine), questions):
            if question.stage == NO_WAY and (
                answer := self.ask(question, spots=spots, by_search=True)
            ):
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
        boxes, (low, high) = obstacles.outlines.boxes, bounds(aim.goal.points[:, 0, :2].copy())
        gaps = np.maximum(boxes[:, :2] - high, low - boxes[:, 2:])
        distances = np.hypot(*np.maximum(gaps, 0).T)
        near = distances < aim.goal.reach + self.robot.radius_m
        near &= obstacles.sources != FLOOR_EDGE
        order = np.argsort(distances[near].round(3), kind="stable")
        others = dict.fromkeys(self.world.owners[obstacles.sources[near][order]].tolist())
        others.pop(owner, None)
        return _REASONS[question.stage], tuple(others)[:5]


def _stances(rows: Floats, point_at: int) -> list[Stance]:
    columns = (row[:4] + row[point_at : point_at + 4] for row in rows.tolist())
    return [Stance(x, y, yaw, gap, (u, v, w), z) for x, y, yaw, gap, u, v, w, z in columns]
