"""Where a house can hide things, and which of its things look alike."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from audit.tasks.places import Place, usable_places
from audit.tasks.viewpoints import Viewpoints
from navmesh import NavMesh
from reports.records.manifest import Manifest
from reports.records.objects import Joint
from reports.records.usability import Usability
from reports.records.verdicts import HidingPlace, LookAlikes

# Closed places look the same if their sizes are within this share of each other.
_SAME_SIZE = 0.1

Kind = Literal["closed", "other-room", "look-alike", "under"]


def find_hiding_places(manifest: Manifest, mesh: NavMesh) -> list[HidingPlace]:
    viewpoints = Viewpoints(manifest, mesh)
    places = usable_places(Usability(manifest))
    hidden = [(p, rooms) for p in places if (rooms := viewpoints.hidden_from(p))]
    watched = [(p, rooms, watch) for p, rooms in hidden if (watch := viewpoints.watch_pose(p))]
    closed = defaultdict(list)
    for place, _, _ in watched:
        if place.is_shut_away:
            closed[place.room, place.object.type].append(place)
    found = []
    for place, rooms, watch in watched:
        others = closed[place.room, place.object.type] if place.is_shut_away else []
        twins = sorted({other.address for other in others if _look_the_same(place, other)})
        holds: dict[Kind, bool] = {
            "closed": place.is_shut_away,
            "under": place.kind == "under",
            "other-room": any(room != place.room for room in rooms),
            "look-alike": bool(twins),
        }
        kinds = [kind for kind, is_so in holds.items() if is_so]
        found.append(
            HidingPlace(
                place=place.address,
                volume=place.space.id,
                kinds=kinds,
                room=place.room,
                watch_from=watch,
                hidden_from=rooms,
                looks_like=twins,
            )
        )
    return found


def find_look_alikes(manifest: Manifest) -> list[LookAlikes]:
    by_type = defaultdict(list)
    for item in manifest.objects:
        if item.kind == "pickup" and item.movable and item.asset_id:
            by_type[item.type].append(item)
    return [
        LookAlikes(kind, [item.id for item in items])
        for kind, items in sorted(by_type.items())
        if len({item.asset_id for item in items}) > 1
    ]


def _look_the_same(one: Place, other: Place) -> bool:
    # Built-in cabinets each have an asset of their own, so only their fronts can be compared.
    same_asset = one.object.asset_id is not None and one.object.asset_id == other.object.asset_id
    if not (one.object is other.object or same_asset or one.object.type in ("Cabinet", "Drawer")):
        return False
    if set(one.requires) & set(other.requires):
        return False
    fronts = [_fronts(place) for place in (one, other)]
    if len(fronts[0]) != len(fronts[1]):
        return False
    for mine, theirs in zip(*fronts, strict=True):
        if (mine.role, mine.look) != (theirs.role, theirs.look):
            return False
        # Its thickness is its handle's, as often as not.
        if mine.size and theirs.size and not _are_close(mine.size[:2], theirs.size[:2]):
            return False
    sizes = ((*sorted(place.space.size[:2]), place.space.size[2]) for place in (one, other))
    return _are_close(*sizes)


def _fronts(place: Place) -> list[Joint]:
    fronts = (joint for joint in place.object.joints if joint.id in place.requires)
    return sorted(fronts, key=lambda joint: (joint.role, joint.size or ()))


def _are_close(one: Sequence[float], other: Sequence[float]) -> bool:
    return all(abs(a - b) <= _SAME_SIZE * max(a, b) for a, b in zip(one, other, strict=True))
