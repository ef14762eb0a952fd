"""Work that has nothing to do with the query, to fill the time before it."""

import random
from contextlib import suppress

import numpy as np

from audit.calibration.plans import Plan, Step, Whereabouts, choose
from audit.house import House
from audit.tasks.binding import Binding
from audit.tasks.candidates import Stock
from navmesh import NoPathError
from reports.records.objects import Object

# Chores draw on this many things and places of a house, so that their trips repeat.
_POOL = 12
_TRIES = 12


class Chores:
    def __init__(self, house: House, stock: Stock, rng: random.Random) -> None:
        self._house, self._stock, self._rng = house, stock, rng
        places = [
            place
            for place in stock.places
            if place.kind != "under" and place.object.type != "Toilet"
        ]
        self._places = rng.sample(places, min(len(places), _POOL))
        laden = {item.rests_on for item in house.objects.values()}
        things = [
            (item, where)
            for item in house.objects.values()
            if item.kind == "pickup"
            and item.movable
            and item.id not in laden
            and (where := self._whereabouts(item))
        ]
        self._things = rng.sample(things, min(len(things), _POOL))

    def add_one(self, plan: Plan, binding: Binding, most_steps: int) -> Plan | None:
        """The plan with one more chore, which keeps clear of the query's things and places."""
        kinds = ((self._carry, 4), (self._look, 3), (self._visit, 1))
        fitting = (add for add, least_steps in kinds if least_steps <= most_steps)
        for add in (add for add in fitting for _ in range(_TRIES)):
            longer = plan.copy()
            with suppress(NoPathError):
                add(longer, binding)
                new = longer.steps[len(plan.steps) :]
                if 0 < len(new) <= most_steps and not self._would_see(new, binding):
                    longer.chores += 1
                    return longer
        return None

    def _would_see(self, steps: list[Step], binding: Binding) -> bool:
        """Whether the robot would stop in view of a thing that is only hidden by where it lies."""
        points = [place.place.pose.point for place in binding.in_the_open if place.place]
        stops = {step.pose[:2] for step in steps} if points else ()
        return any(np.any(self._house.visible(xy, points)) for xy in stops)

    def _carry(self, plan: Plan, binding: Binding) -> None:
        reserved = {item.id for items in binding.things.values() for item in items}
        things = [
            pair
            for pair in self._things
            if pair[0].id not in reserved and _is_unrelated(pair[1], binding)
        ]
        if things:
            item, home = self._rng.choice(things)
            source = plan.moved.get(item.id, home)
            taken = [source.address, *(where.address for where in plan.moved.values())]
            options = [
                Whereabouts.of(place, self._house)
                for place in self._places
                if self._stock.has_room(place, item)
            ]
            free = [
                where
                for where in options
                if where.address not in taken and _is_unrelated(where, binding)
            ]
            plan.carry(item.id, item.type, source, choose(free, self._rng))

    def _look(self, plan: Plan, binding: Binding) -> None:
        options = [Whereabouts.of(place, self._house) for place in self._places if place.guards]
        plan.look_in(
            choose([where for where in options if _is_unrelated(where, binding)], self._rng)
        )

    def _visit(self, plan: Plan, _binding: Binding) -> None:
        rooms = [room for room, pose in self._stock.room_poses.items() if pose.xy != plan.at[:2]]
        plan.visit(self._rng.choice(rooms or list(self._stock.room_poses)))

    def _whereabouts(self, item: Object) -> Whereabouts | None:
        """Where a thing lies, if the robot can get at it."""
        house = self._house
        if not house.usable(item.id):
            return None
        guards, host = house.joints_to_open(item.id), house.objects.get(item.rests_on or "")
        address = item.id
        if guards:
            address = guards[-1]
        elif host and host.kind == "furniture" and host.receptacle and house.usable(host.id):
            address = host.id
        return Whereabouts(
            address=address,
            object=house.usability.owners[address],
            pose=house.pose(item.id),
            guards=guards,
            relation="in" if guards else "on",
            exact=item.id,
        )


def _is_unrelated(where: Whereabouts, binding: Binding) -> bool:
    """Opening a hiding place, or standing at it, would give the answer away."""
    for candidate in binding.places.values():
        guards = candidate.place.guards if candidate.place else []
        if where.address == candidate.address or set(where.guards) & set(guards):
            return False
    return True
