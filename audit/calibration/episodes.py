"""Samples episodes: planting, chores, then the query."""

import random
from contextlib import suppress
from typing import Literal, NamedTuple

from audit.calibration.chores import Chores
from audit.calibration.plans import Plan, Step, TripFeatures, Whereabouts
from audit.house import House
from audit.tasks.binding import Binding, bind
from audit.tasks.candidates import Stock
from audit.tasks.judge import verdicts_for
from audit.tasks.spec import USER, TaskSpec
from navmesh import NoPathError
from reports.records.calibration import Pace

_MOST_CHORES = 8


class GradeSpec(NamedTuple):
    """`chore_steps` is the benchmark's suggestion, in base tasks."""

    name: Literal["L1", "L2", "L3"]
    window_s: tuple[float, float]
    base_tasks: tuple[int, int]
    chore_steps: tuple[int, int]
    three_rooms: bool


GRADES = (
    GradeSpec("L1", (90.0, 150.0), (6, 9), (2, 3), False),
    GradeSpec("L2", (180.0, 330.0), (11, 18), (4, 6), False),
    GradeSpec("L3", (360.0, 480.0), (20, 26), (6, 6), True),
)


class Script(NamedTuple):
    """An episode before it is timed. `grades` are those that its query suits.

    It is either built `to_grade`, or one of a series with more and more chores.
    """

    house: str
    task: str
    verdict: str
    request: str
    start: str
    planting_s: float
    planted: dict[str, str]
    chores: int
    steps: list[Step]
    grades: list[str]
    to_grade: bool

    @property
    def chore_steps(self) -> int:
        return sum(step.phase == "chore" for step in self.steps)


def sample_scripts(
    house: House, tasks: list[TaskSpec], samples: int, pace: Pace, rng: random.Random
) -> list[Script]:
    trees = house.files.trees if house.files else []
    stock, trips = Stock(house.manifest, trees), TripFeatures(house, pace)
    chores, scripts = Chores(house, stock, rng), []
    for task, judged in zip(tasks, verdicts_for(house.manifest, tasks, trees), strict=True):
        # Only one built-in task suits L3, so it is sampled more.
        for _ in range(
            samples * (3 if len(task.moves) > 2 else 1) if judged.bindings and task.moves else 0
        ):
            binding = bind(stock, task, rng)
            if isinstance(binding, Binding):
                with suppress(NoPathError):
                    scripts += _Sampler(house, task, binding, trips, chores, rng).scripts(
                        judged.verdict
                    )
    return scripts


class _Sampler:
    def __init__(
        self,
        house: House,
        task: TaskSpec,
        binding: Binding,
        trips: TripFeatures,
        chores: Chores,
        rng: random.Random,
    ) -> None:
        self._house, self._task, self._binding, self._chores, self._rng = (
            house,
            task,
            binding,
            chores,
            rng,
        )
        hiding = [binding.places[role].hiding for role, spec in task.places.items() if spec.hides]
        asked = house.pose(binding.ask_at)
        watch = next(
            (place.watch_from for place in reversed(hiding) if place), (asked.x, asked.y, asked.yaw)
        )
        self._start = Plan(house, trips, watch)
        # What is shut away is hidden from everywhere. Anything else, only from the room of asking.
        self._must_return = bool(binding.in_the_open)

    def scripts(self, verdict: str) -> list[Script]:
        task, places = self._task, self._binding.places
        bare, planting = self._asked(self._start), round(self._rng.uniform(*task.planting_s), 1)
        query = sum(step.phase == "query" for step in bare.steps)
        rooms = len({places[move.source].room for move in task.moves if move.source})
        grades = [
            g
            for g in GRADES
            if g.three_rooms == (rooms >= 3) and query + g.chore_steps[0] <= g.base_tasks[1]
        ]
        planted = {
            self._thing(move.thing)[0]: places[move.source].key
            for move in task.moves
            if move.thing and move.source
        }
        start = self._house.rooms_along(self._house.navmesh.snap([self._start.at[:2]]).point)[:1]

        def script(plan: Plan, names: list[str], to_grade: bool) -> Script:
            return Script(
                house=self._house.label,
                task=task.name,
                verdict=verdict,
                request=task.request,
                start="".join(start),
                planting_s=planting,
                planted=planted,
                chores=plan.chores,
                steps=plan.steps,
                grades=names,
                to_grade=to_grade,
            )

        found = []
        for grade in grades:
            steps = self._rng.randint(*grade.chore_steps)
            steps = min(max(steps, grade.base_tasks[0] - query), grade.base_tasks[1] - query)
            if filled := self._filled(steps):
                found.append(script(self._asked(filled), [grade.name], True))
        plan: Plan | None = self._start
        while grades and plan and plan.chores <= _MOST_CHORES:
            found.append(script(self._asked(plan), [grade.name for grade in grades], False))
            plan = self._chores.add_one(plan, self._binding, 8)
        return found

    def _filled(self, steps: int) -> Plan | None:
        """Chores of exactly this many base tasks, counting the way back to be asked."""
        plan: Plan | None = self._start
        while plan and (left := steps - self._must_return - len(plan.steps)) > 0:
            plan = self._chores.add_one(plan, self._binding, left)
        return plan

    def _asked(self, chores: Plan) -> Plan:
        plan, places = chores.copy(), self._binding.places
        if self._must_return:
            plan.visit(self._binding.ask_at)
        plan.phase = "query"
        for move in self._task.moves:
            if move.toggle:
                plan.toggle(places[move.toggle].object, places[move.toggle].address)
            elif move.to == USER:
                plan.fetch(*self._thing(move.thing), self._whereabouts(move.source))
                plan.visit(self._binding.ask_at)
            else:
                plan.carry(
                    *self._thing(move.thing),
                    self._whereabouts(move.source),
                    self._whereabouts(move.to),
                )
        return plan

    def _whereabouts(self, role: str | None) -> Whereabouts:
        place = self._binding.places[role or ""].place
        assert place is not None
        return Whereabouts.of(place, self._house)

    def _thing(self, role: str | None) -> tuple[str, str]:
        """Its id and type. One that the house lacks is named for its role, and must be added."""
        items = self._binding.things[role or ""]
        return (
            (items[0].id, items[0].type)
            if items
            else (f"add:{role}", self._task.things[role or ""].types[0])
        )
