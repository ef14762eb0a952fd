"""One request: which asset goes where, or why none does."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from audit.stage.contents import Contents, Placed, Subject
from audit.stage.places import NoPlacementError, Region, regions_of
from audit.stage.search import Search
from audit.stage.subjects import assets_named, new_subject, own_subject
from audit.things.catalogue import Thing
from navmesh import AuditError

# Of the assets that are small enough, so many are tried before a place is given up.
_MOST_ASSETS = 6
# Several things are laid out at random, and if that leaves no room, packed from a corner.
_LAYOUTS = (False, True, True, True)

Found = tuple[Region, Placed]


class Request(NamedTuple):
    thing: str
    place: str
    relation: str | None
    number: int = 1
    stacked: bool = False

    def rng(self, seed: int, contents: Contents) -> np.random.Generator:
        """The same for the same request of the same stage, whatever was refused before."""
        told = repr((seed, len(contents.placed), *self))
        return np.random.default_rng(zlib.crc32(told.encode(errors="replace")))


@dataclass
class Placer:
    """`skipped` gains each asset that is passed over, with why it will not load."""

    request: Request
    search: Search
    trees: list[Path]
    skipped: dict[str, str]

    def move(self, contents: Contents, owner: int) -> list[Found]:
        subject, others = own_subject(contents, owner), contents.without(owner)
        place = self.request.place
        if subject.id in (place, contents.original.house.objects.spelled(place)):
            raise NoPlacementError(f"{subject.id} cannot be its own place.")
        if found := self.search.find(others, self._regions(others), subject):
            return [found]
        raise self._refusal(contents, {})

    def add(self, contents: Contents) -> list[Found]:
        things, unusable = assets_named(self.request.thing, self.trees, self.search.rng)
        regions = self._regions(contents)
        for asset in self._worth_trying(contents, regions, things, unusable):
            for tight in _LAYOUTS:
                self.search.tight = tight
                found = list(self._copies(contents, regions, asset))
                if len(found) == self.request.number:
                    self.skipped |= unusable
                    return found
                if not found:
                    break
        self.skipped |= unusable
        raise self._refusal(contents, unusable)

    def _regions(self, contents: Contents) -> list[Region]:
        regions = regions_of(contents, self.request.place, self.request.relation)
        if regions[0].relation == "under":
            return regions
        return [regions[k] for k in self.search.rng.permutation(len(regions))]

    def _worth_trying(
        self,
        contents: Contents,
        regions: list[Region],
        things: tuple[Thing, ...],
        unusable: dict[str, str],
    ) -> Iterator[Thing]:
        tried = 0
        for asset in things:
            stacked = self.request.stacked and self.request.number > 1
            if tried == _MOST_ASSETS or not self.search.might_fit(regions, asset.ways, stacked):
                continue
            try:
                self._subject(contents, regions[0], asset)
            except AuditError as error:
                unusable[asset.asset_id] = str(error)
            else:
                tried += 1
                yield asset

    def _subject(self, contents: Contents, region: Region, asset: Thing) -> Subject:
        return new_subject(contents, asset, contents.room_number(region.host))

    def _copies(self, contents: Contents, regions: list[Region], asset: Thing) -> Iterator[Found]:
        """In stacks, each goes on the one before while it can, and else starts a new stack."""
        last = None
        for _ in range(self.request.number):
            subject = self._subject(contents, regions[0], asset)
            found = None
            if last and self.request.stacked:
                alike = subject._replace(rests=[last.rest])
                found = self.search.find(
                    contents, regions_of(contents, last.subject.id, "on"), alike
                )
            if not (found := found or self.search.find(contents, regions, subject)):
                return
            yield found
            last, contents = found[1], contents.with_placed(found[1])
            self.search.refusals.clear()

    def _refusal(self, contents: Contents, unusable: dict[str, str]) -> NoPlacementError:
        thing, place, relation, number, _ = self.request
        what = f"{number} of {thing}" if number > 1 else thing
        why = self.search.reason(contents) if self.search.refusals else "no such asset loads"
        faults = "".join(f"\n  {asset} was skipped: {fault}" for asset, fault in unusable.items())
        where = f"{(relation or 'to').replace('_', ' ')} {place}"
        return NoPlacementError(f"{what} cannot go {where}: {why}.{faults}")
