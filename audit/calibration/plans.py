"""Oracle plans: the subgoals for chores and queries, on a house's real addresses."""

import random
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from audit.calibration.wording import TEMPLATES, noun, part_noun
from audit.house import House
from audit.house.locations import End
from audit.house.travel_time import FEATURES, route_features
from audit.house.trips import Opened
from audit.tasks.places import Place
from navmesh import NoPathError
from navmesh.packed import Floats
from navmesh.se2_search import SE2
from reports.records.calibration import Pace, Verb
from reports.records.objects import Object
from reports.records.poses import Pose


class Step(NamedTuple):
    """`trip` has the features of the drive to `pose`, all zero if the robot is there already."""

    phase: Literal["chore", "query"]
    verb: Verb
    arguments: list[str]
    text: str
    pose: SE2
    trip: Floats


class Whereabouts(NamedTuple):
    """Where a thing lies or goes: its receptacle, and the joints to open there.

    `exact` is the volume, gap or thing whose first pose is `pose`.
    """

    address: str
    object: Object | None
    pose: Pose
    guards: list[str]
    relation: str
    exact: str

    @classmethod
    def of(cls, place: Place, house: House) -> "Whereabouts":
        relation = getattr(place.space, "relation", "under")
        address = place.object.id if relation == "under" else place.address
        pose = house.pose(place.space.id)
        # A double door's volume has a pose for each leaf; the joint's own is then the exact one.
        exact = place.space.id if pose.xy == place.pose.xy else place.address
        # Its door may be another object's.
        item = house.usability.owners[address]
        return cls(
            address=address,
            object=item,
            pose=place.pose,
            guards=place.guards,
            relation=relation,
            exact=exact,
        )

    @property
    def noun(self) -> str:
        if self.object is None:
            return noun(self.address)
        return (
            noun(self.object.type)
            if self.address == self.object.id
            else part_noun(self.object, self.address)
        )


class TripFeatures:
    """Plans each trip once, round the parts that stand open meanwhile."""

    def __init__(self, house: House, pace: Pace) -> None:
        self._house, self._pace = house, pace
        self._known: dict[tuple[SE2, SE2, Opened], Floats | None] = {}

    def between(self, start: SE2, goal: SE2, joint_values: dict[str, float]) -> Floats:
        if start == goal:
            return np.zeros(len(FEATURES))
        house, key = self._house, (start, goal, frozenset(joint_values.items()))
        if key not in self._known:
            self._known[key] = None
            one, other = (End(pose[:2], pose[2], joint_values) for pose in (start, goal))
            with suppress(NoPathError):
                route, _ = house.trips.route(one, other, self._pace)
                self._known[key] = route_features(route, house.robot, self._pace)
        if (features := self._known[key]) is None:
            raise NoPathError("The footprint cannot get there.")
        return features


@dataclass
class Plan:
    """Every action leaves the hand empty and the doors shut, so any sequence of them is valid.

    `moved` says where each thing that has been carried now lies, and `opened` what stands open.
    """

    house: House
    trips: TripFeatures
    at: SE2
    phase: Literal["chore", "query"] = "chore"
    steps: list[Step] = field(default_factory=list)
    moved: dict[str, Whereabouts] = field(default_factory=dict)
    opened: dict[str, float] = field(default_factory=dict)
    chores: int = 0

    def copy(self) -> "Plan":
        return replace(
            self, steps=list(self.steps), moved=dict(self.moved), opened=dict(self.opened)
        )

    def visit(self, room: str) -> None:
        self._add("MOVE_TO", [room], self.house.pose(room), place=noun(room))

    def look_in(self, where: Whereabouts) -> None:
        self._arrive(where)
        self._close(where)

    def toggle(self, item: Object, joint: str) -> None:
        pose = self.house.pose(joint, "open")
        self._add("MOVE_TO", [joint], pose, place=noun(item.type))
        self._add("TOGGLE", [joint, "on"], pose, place=part_noun(item, joint))

    def fetch(self, thing: str, kind: str, source: Whereabouts) -> None:
        self._arrive(source)
        self._add("PICK", [thing], source.pose, thing=noun(kind))
        self._close(source)

    def carry(self, thing: str, kind: str, source: Whereabouts, destination: Whereabouts) -> None:
        self.fetch(thing, kind, source)
        self._arrive(destination)
        template = "PLACE on" if destination.relation == "on" else "PLACE in"
        words = {"thing": noun(kind), "place": destination.noun}
        self._add(
            "PLACE",
            [thing, destination.address, destination.relation],
            destination.pose,
            template,
            **words,
        )
        self._close(destination)
        self.moved[thing] = destination

    def _arrive(self, where: Whereabouts) -> None:
        first = self.house.pose(where.guards[0], "open") if where.guards else where.pose
        # At N0 the robot appears at the address's first pose, which must be the one that reaches.
        usual = where.address if self.house.usable(where.address) else where.exact
        address = usual if self.house.pose(usual).xy == where.pose.xy else where.exact
        self._add(
            "MOVE_TO",
            [address],
            first,
            place=noun(where.object.type) if where.object else where.noun,
        )
        for joint in where.guards:
            self._work("OPEN", joint)

    def _close(self, where: Whereabouts) -> None:
        for joint in reversed(where.guards):
            self._work("CLOSE", joint)

    def _work(self, verb: Verb, joint: str) -> None:
        owner, pose = self.house.usability.owners[joint], self.house.pose(joint, "open")
        self._add(verb, [joint], pose, place=part_noun(owner, joint))
        name = self.house.joints[joint].name
        if verb == "OPEN":
            self.opened[name] = pose.joint_values[name]
        else:
            del self.opened[name]

    def _add(
        self,
        verb: Verb,
        arguments: list[str],
        pose: Pose,
        template: str = "",
        **words: str,
    ) -> None:
        to = pose.se2
        text = TEMPLATES[template or verb].format(**words)
        self.steps.append(
            Step(
                self.phase, verb, arguments, text, to, self.trips.between(self.at, to, self.opened)
            )
        )
        self.at = to


def choose(options: list[Whereabouts], rng: random.Random) -> Whereabouts:
    if not options:
        raise NoPathError("There is nowhere to go.")
    return rng.choice(options)
