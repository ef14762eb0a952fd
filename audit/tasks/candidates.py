"""Which of a house's places could fill a role in a task."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from audit.tasks.casting import Casting
from audit.tasks.fitting import Fitter
from audit.tasks.places import Place, usable_places
from audit.tasks.spec import ANY, PlaceSpec, TaskSpec, is_among
from audit.tasks.supply import Supply
from audit.words.sense import suits_furniture, suits_room
from audit.words.type_words import camel_case
from reports.records.manifest import Manifest
from reports.records.objects import Object
from reports.records.poses import Pose
from reports.records.usability import Usability
from reports.records.verdicts import HidingPlace
from standing_poses.packing import Load

_APPLIANCES = {"Fridge", "Dishwasher", "Oven", "Microwave", "WashingMachine", "ClothesDryer"}
# These serve, but only when nothing more usual does.
_LAST_RESORTS = {*_APPLIANCES, "Chair", "Stool", "ArmChair", "Footstool", "Ottoman"}
# Nobody leaves a key or a book in these.
_NOT_SURFACES = {
    "Toilet",
    "Sink",
    "GarbageCan",
    "TrashCan",
    "DogBed",
    "LaundryHamper",
    "Toaster",
    "Bathtub",
}


class RoleChoice(NamedTuple):
    """`stand_in` says how it differs from what was asked for. A control has no `place`."""

    address: str
    object: Object
    room: str
    place: Place | None
    hiding: HidingPlace | None
    stand_in: str

    @property
    def key(self) -> str:
        return self.place.space.id if self.place else self.address


class Stock:
    """A house's usable places and things."""

    def __init__(self, manifest: Manifest, trees: Sequence[Path] = ()) -> None:
        self.manifest, usability = manifest, Usability(manifest)
        self.places = list(usable_places(usability))
        self.room_poses: dict[str, Pose] = {
            pose.target: pose for pose in usability.usable_poses if pose.purpose == "room"
        }
        self._hiding = {place.volume: place for place in manifest.hiding_places}
        self._room_types = {room.name: room.type for room in manifest.rooms}
        self._usable = usability.usable
        self._supply, self._fitter = Supply(usability, trees), Fitter(manifest, self.places)

    def casting(self, task: TaskSpec) -> Casting:
        return Casting(task, self._supply, self._fitter)

    def has_room(self, place: Place, item: Object) -> bool:
        way = self._fitter.way_in(place, self._supply.ways_of(item))
        return self._fitter.holds(place, [Load(way)], [item.id])

    def candidates(
        self, spec: PlaceSpec, task: TaskSpec, casting: Casting, any_untyped_room: bool
    ) -> tuple[list[RoleChoice], str]:
        """The best first; and, if there are none, the test that the last of them failed."""
        held = [camel_case(task.things[role].types[0]) for role in spec.held]
        ranked, furthest = [], (0, "the robot can use none")
        for address, item, place in self._of_kind(spec):
            if (differences := self._differences(spec, item, place, any_untyped_room)) is None:
                continue
            hiding = self._hiding.get(place.space.id) if place else None
            if not self._is_sensible(spec, item, held):
                furthest = max(furthest, (1, "nobody would put such things in those there are"))
            elif not (rating := casting.rating(place, spec) if place else (True, 1.0)):
                furthest = max(furthest, (2, "none has room for the things"))
            elif spec.hides and hiding is None:
                furthest = max(
                    furthest, (3, "none is both out of sight and in view of a spot to watch from")
                )
            else:
                stand_in, (takes_own, share) = " and ".join(differences), rating
                choice = RoleChoice(
                    address=address,
                    object=item,
                    room=item.room or "",
                    place=place,
                    hiding=hiding,
                    stand_in=stand_in,
                )
                is_cramped = bool(place and place.is_barely_reached)
                order = len(differences), _preference(item, spec), is_cramped, not takes_own
                ranked.append(((*order, -round(share, 1), address), choice))
        return [choice for _, choice in sorted(ranked, key=lambda pair: pair[0])], furthest[1]

    def _is_sensible(self, spec: PlaceSpec, item: Object, held: list[str]) -> bool:
        """What the task names outright is taken at its word."""
        room = self._room_types.get(item.room or "")
        return all(
            (suits_furniture(kind, item.type) or _names(item.type, spec.types, spec.substitutes))
            and (suits_room(kind, room) or _names(room or "", spec.rooms, spec.substitute_rooms))
            for kind in held
        )

    def _of_kind(self, spec: PlaceSpec) -> list[tuple[str, Object, Place | None]]:
        if spec.kind == "control":
            return [
                (joint.id, item, None)
                for item in self.manifest.objects
                for joint in item.joints
                if joint.role == "lever" and self._usable(joint.id, "open")
            ]
        return [(p.address, p.object, p) for p in self.places if _is_of_kind(p, spec)]

    def _differences(
        self, spec: PlaceSpec, item: Object, place: Place | None, any_untyped_room: bool
    ) -> list[str] | None:
        """How it differs from what the task asks for, or None if it cannot stand in."""
        differences = []
        role = next((j.role for j in item.joints if place and j.id == place.address), None)
        # A fridge's crisper slides, but is not what anyone means by a drawer.
        inner = not spec.types and (item.type in _APPLIANCES or (place and len(place.requires) > 1))
        other_part = spec.part and (role != spec.part or inner)
        if (spec.types and not is_among(item.type, spec.types)) or other_part:
            if not is_among(item.type, spec.substitutes):
                return None
            wanted = " ".join(filter(None, [spec.types[0] if spec.types else "", spec.part]))
            differences.append(f"a {item.type}{f' {role}' if role else ''} for the {wanted}")
        room = self._room_types.get(item.room or "")
        if (
            spec.rooms
            and not is_among(room or "", spec.rooms)
            and not (room is None and any_untyped_room)
        ):
            if room is None or not is_among(room, spec.substitute_rooms):
                return None
            differences.append(f"the {room} for the {spec.rooms[0]}")
        return differences


def _names(name: str, *lists: list[str]) -> bool:
    return is_among(name, [each for names in lists for each in names if each != ANY])


def _preference(item: Object, spec: PlaceSpec) -> int:
    """Substitutes in the order in which they are listed."""
    listed = (k for k, kind in enumerate(spec.substitutes) if _names(item.type, [kind]))
    return next(listed, len(spec.substitutes) + (item.type in _LAST_RESORTS))


def _is_of_kind(place: Place, spec: PlaceSpec) -> bool:
    everyday = bool(spec.types) or place.object.type not in _NOT_SURFACES
    if spec.kind == "open" and place.kind == "closed":  # A dishwasher, for a sink.
        return place.object.type in _APPLIANCES and _names(place.object.type, spec.substitutes)
    if spec.kind == "surface":
        return place.kind == "open" and everyday
    if spec.kind == "any":
        return place.kind != "under" and everyday
    return place.kind == spec.kind and everyday
