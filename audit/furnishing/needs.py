"""Which of the furniture that we can add the tasks need, and a house lacks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from audit.tasks.judge import verdicts_for
from audit.tasks.spec import ANY, PlaceSpec, TaskSpec, is_among
from reports.records.layout import Room
from reports.records.manifest import Manifest

# What can be added, in the order in which it is, and where it goes if the task does not say.
USUAL_ROOMS = {
    "Sink": ("Kitchen",),
    "Cabinet": ("Kitchen",),
    "Drawer": ("Kitchen",),
    "Toaster": ("Kitchen",),
    "LaundryHamper": ("Laundry", "Bathroom", "Bedroom"),
}


@dataclass
class Need:
    """Furniture of one type, in one of `room_types`, the best first.

    `trials` are the tasks that want it, cut down to the places that it would fill.
    """

    type: str
    room_types: tuple[str, ...]
    trials: list[TaskSpec] = field(default_factory=list)

    @property
    def count(self) -> int:
        return max(len(trial.places) for trial in self.trials)

    @property
    def tasks(self) -> list[str]:
        return [trial.name for trial in self.trials]

    def is_met(self, manifest: Manifest) -> bool:
        return all(task.bindings for task in verdicts_for(manifest, self.trials))

    def rooms(self, manifest: Manifest) -> list[Room]:
        """Those that the robot can get into."""
        return [
            room
            for wanted in self.room_types
            for room in sorted(manifest.rooms, key=lambda room: -room.area_m2)
            if room.reachable and room.type and is_among(room.type, [wanted])
        ]


def find_needs(manifest: Manifest, tasks: Sequence[TaskSpec]) -> list[Need]:
    needs: list[Need] = []
    for kind, usual in USUAL_ROOMS.items():
        by_rooms: dict[tuple[str, ...], Need] = {}
        for task in tasks:
            roles: dict[tuple[str, ...], list[str]] = {}
            for role, place in task.places.items():
                if _type_for(place) == kind:
                    rooms = tuple(place.rooms) if place.rooms and ANY not in place.rooms else usual
                    roles.setdefault(rooms, []).append(role)
            for rooms, names in roles.items():
                trial = _cut_down(task, names)
                if not Need(kind, rooms, [trial]).is_met(manifest):
                    by_rooms.setdefault(rooms, Need(kind, rooms)).trials.append(trial)
        needs += by_rooms.values()
    return needs


def _type_for(place: PlaceSpec) -> str | None:
    if not place.types or ANY in place.types:
        return "Drawer" if place.part == "drawer" else None
    return next((kind for kind in USUAL_ROOMS if is_among(kind, place.types)), None)


def _cut_down(task: TaskSpec, roles: list[str]) -> TaskSpec:
    """The task with only these places, their ties to each other, and nothing standing in."""

    def kept(role: str | None) -> str | None:
        return role if role in roles else None

    places = {
        role: replace(
            place,
            substitutes=[],
            substitute_rooms=[],
            other_room_than=kept(place.other_room_than),
            same_object_as=kept(place.same_object_as),
            other_door_of=kept(place.other_door_of),
            looks_like=kept(place.looks_like),
        )
        for role, place in task.places.items()
        if role in roles
    }
    return replace(task, places=places, moves=[], ask_in=kept(task.ask_in))
