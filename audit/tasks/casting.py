"""Chooses the things for a task's roles, so that they fit in the places that are to hold them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from audit.tasks.fitting import Fitter
from audit.tasks.places import Place
from audit.tasks.spec import PlaceSpec, TaskSpec
from audit.tasks.supply import Offer, Supply
from reports.records.objects import Object
from standing_poses.packing import Load, Way

# Whether to use the house's own things, and how far up from the smallest to take what is added.
_TRIES = ((True, 0.5), (True, 0.0), (False, 0.5), (False, 0.25), (False, 0.0))


class RoleThings(NamedTuple):
    """A role's things: `own` ones, and `missing` more of `offer`.

    `small_enough` counts the offers that its places admit, of `offered`.
    """

    own: list[Object]
    offer: Offer | None
    missing: int
    small_enough: int
    offered: int


Cast = dict[str, RoleThings]


class Casting:
    def __init__(self, task: TaskSpec, supply: Supply, fitter: Fitter) -> None:
        self._task, self._supply, self._fitter = task, supply, fitter
        self._own = {role: supply.own(spec) for role, spec in task.things.items()}
        self._offers = {role: supply.offers(spec) for role, spec in task.things.items()}
        self._own_ways = {r: tuple(map(supply.ways_of, own)) for r, own in self._own.items()}
        self._offer_ways = {r: tuple(o.ways for o in offers) for r, offers in self._offers.items()}
        self._in_the_open = {
            item.id
            for spec in task.things.values()
            for item in supply.of_types(spec)
            if spec.alone and item.room and not item.hidden
        }

    def rating(self, place: Place, spec: PlaceSpec) -> tuple[bool, float] | None:
        """Whether it admits the house's own things, and the share of those on offer that it does.

        None if it admits none of some role's.
        """
        takes_own, share = True, 1.0
        for role in spec.held:
            own = self._fitter.admits(place, self._own_ways[role]).tolist()
            offers = self._fitter.admits(place, self._offer_ways[role]).tolist()
            count = self._task.things[role].count
            if sum(own) < count and not any(offers):
                return None
            takes_own &= sum(own) >= min(count, len(own))
            share = min(share, sum(offers) / len(offers))
        return takes_own, share

    def cast(self, places: Mapping[str, Place]) -> Cast | None:
        """For some or all of the task's places, by role. The house's own things come first."""
        tried = []
        for use_own, rank in _TRIES:
            cast = dict(self._parts(places, use_own, rank))
            if cast in tried or any(part.missing and not part.offer for part in cast.values()):
                continue
            tried.append(cast)
            gone = [item.id for part in cast.values() for item in part.own] + self.rivals(cast)
            if all(
                self._fitter.holds(place, self._loads(place, role, cast), gone)
                for role, place in places.items()
            ):
                return cast
        return None

    def rivals(self, cast: Cast) -> list[str]:
        """Other things in the open, which the request would fit as well."""
        return sorted(self._in_the_open - {item.id for part in cast.values() for item in part.own})

    def _parts(
        self, places: Mapping[str, Place], use_own: bool, rank: float
    ) -> Iterator[tuple[str, RoleThings]]:
        taken, looks = set[str](), dict[str, set[object]]()
        things = self._task.things
        for role in sorted(things, key=lambda role: things[role].unlike is not None):
            fits_own = np.full(len(self._own[role]), use_own)
            fits_offer = np.ones(len(self._offers[role]), bool)
            for name, place in places.items():
                if role in self._task.places[name].held:
                    fits_own &= self._fitter.admits(place, self._own_ways[role])
                    fits_offer &= self._fitter.admits(place, self._offer_ways[role])
            avoided = looks.get(things[role].unlike or "", set())
            own = [self._own[role][k] for k in np.flatnonzero(fits_own)]
            own = [item for item in own if item.id not in taken]
            own = sorted(own, key=lambda item: look_of(item) in avoided)[: things[role].count]
            offers = [self._offers[role][k] for k in np.flatnonzero(fits_offer)]
            missing, offer = things[role].count - len(own), None
            if missing and offers:
                others = [each for each in offers if each.asset_id not in avoided] or offers
                offer = others[int(rank * (len(others) - 1))]
            taken |= {item.id for item in own}
            looks[role] = {*map(look_of, own), *(item.asset_id for item in own if item.asset_id)}
            looks[role] |= {offer.asset_id} if offer else set()
            yield role, RoleThings(own, offer, missing, len(offers), len(self._offers[role]))

    def _loads(self, place: Place, role: str, cast: Cast) -> list[Load]:
        """Only things of one shape stack. Where one is held, it may be the largest."""
        spec, loads = self._task.places[role], []
        for thing in spec.held:
            part, way_in = cast[thing], partial(self._fitter.way_in, place)
            ways = Counter(way_in(self._supply.ways_of(item)) for item in part.own)
            if part.offer:
                ways[way_in(part.offer.ways)] += part.missing
            if thing in spec.holds_all:
                stacks = self._task.things[thing].stack
                loads += [Load(way, number, stacks) for way, number in ways.items()]
            else:
                loads.append(Load(Way(*np.max([way[:3] for way in ways], axis=0).tolist())))
        return loads


def look_of(item: Object) -> str:
    """The same for things that cannot be told apart."""
    return item.look or item.asset_id or item.id
