"""The things that could play a role in a task: the house's own, and those that could be added."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from audit.tasks.spec import TaskSpec, ThingSpec, is_among
from audit.things.catalogue import things_of
from reports.records.manifest import Manifest
from reports.records.objects import Object
from reports.records.usability import Usability
from reports.records.verdicts import Asset
from standing_poses.packing import Way

# For a type that neither the task, the library nor our props give a size for.
ASSUMED = Way(0.1, 0.1, 0.1, 0.1)


class Offer(NamedTuple):
    """A thing to add. It has no `asset_id` if it is only a size."""

    type: str
    asset_id: str | None
    ways: tuple[Way, ...]


def assets_for(tasks: Iterable[TaskSpec], trees: Sequence[Path]) -> dict[str, list[Asset]]:
    kinds = {kind for task in tasks for spec in task.things.values() for kind in spec.types}
    return {kind: _assets_of(kind, trees) for kind in sorted(kinds)}


def _assets_of(kind: str, trees: Sequence[Path]) -> list[Asset]:
    return [Asset(thing.asset_id, list(thing.ways)) for thing in things_of(kind, trees).things]


class Supply:
    """`trees` are searched for the types that the manifest has no assets for."""

    def __init__(self, usability: Usability, trees: Sequence[Path]) -> None:
        self._manifest: Manifest = usability.manifest
        self._usability, self._trees = usability, trees
        self._pickups = defaultdict[str, list[Object]](list)
        for item in self._manifest.objects:
            if item.kind == "pickup":
                self._pickups[item.type].append(item)
        self._faulty = {
            f.subject for f in self._manifest.findings if f.code in ("object-sunk", "no-collider")
        }
        self._ways = {a.id: a.ways for assets in self._manifest.assets.values() for a in assets}

    def of_types(self, spec: ThingSpec) -> list[Object]:
        kinds = (kind for kind in self._pickups if is_among(kind, spec.types))
        return [item for kind in kinds for item in self._pickups[kind]]

    def own(self, spec: ThingSpec) -> list[Object]:
        """Those in the open first, and of those the smallest, which fit in the most places."""
        usable = [
            item
            for item in self.of_types(spec)
            if item.movable and item.id not in self._faulty and self._usability.usable(item.id)
        ]
        return sorted(usable, key=lambda item: (item.hidden, max(item.size or (0,))))

    def offers(self, spec: ThingSpec) -> list[Offer]:
        """The smallest first."""
        if spec.size_m:
            long, wide = sorted(spec.size_m[:2], reverse=True)
            return [Offer(spec.types[0], None, (Way(long, wide, spec.size_m[2], spec.size_m[2]),))]
        stored = self._manifest.assets
        offers = [
            Offer(kind, asset.id, tuple(Way(*way) for way in asset.ways))
            for kind in spec.types
            for asset in (stored[kind] if kind in stored else _assets_of(kind, self._trees))
        ]
        offers.sort(key=lambda offer: sum(offer.ways[0][:3]))
        return offers or [Offer(spec.types[0], None, (ASSUMED,))]

    def ways_of(self, item: Object) -> tuple[Way, ...]:
        """Its asset's or, failing that, the way that it stands now."""
        if item.asset_id in self._ways:
            return tuple(Way(*way) for way in self._ways[item.asset_id])
        if item.size is None or item.box is None:
            return (ASSUMED,)
        sides, tall = sorted(max(side, 1e-3) for side in item.size), item.box[1][2] - item.box[0][2]
        sides.remove(height := min(sides, key=lambda side: abs(side - tall)))
        return (Way(sides[1], sides[0], height, height),)
