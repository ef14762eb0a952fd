"""Which of a house's places and things could fill a role in a task."""

from collections import defaultdict
from typing import NamedTuple

from audit.tasks.places import Place, usable_places
from audit.tasks.spec import ANY, PlaceSpec, TaskSpec, ThingSpec
from reports.records.manifest import Manifest
from reports.records.objects import Object
from reports.records.poses import Pose
from reports.records.usability import Usability
from reports.records.verdicts import HidingPlace

Size = tuple[float, float, float]

# A volume over an open surface only marks the surface: taller things stand on it all the same.
_OPEN_HEADROOM_M = 0.25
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

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        usability = Usability(manifest)
        self.places = list(usable_places(manifest))
        self.room_poses: dict[str, Pose] = {
            p.target: p for p in usability.usable_poses if p.purpose == "room"
        }
        self._hiding = {place.volume: place for place in manifest.hiding_places}
        self._room_types = {room.name: room.type for room in manifest.rooms}
        self._usable = usability.usable
        self._contents = defaultdict(list)
        for item in manifest.objects:
            self._contents[item.in_volume].append(item)

    def things(self, task: TaskSpec) -> dict[str, list[Object]]:
        """Each role gets its own objects, the smallest first, as they fit in the most places."""
        faulty = {
            f.subject for f in self.manifest.findings if f.code in ("object-sunk", "no-collider")
        }
        pool = [
            item
            for item in self.manifest.objects
            if item.kind == "pickup"
            and item.movable
            and self._usable(item.id, "reach")
            and item.id not in faulty
        ]
        chosen: dict[str, list[Object]] = {}
        for role, spec in sorted(task.things.items(), key=lambda pair: pair[1].unlike is not None):
            others = {item.asset_id for item in chosen.get(spec.unlike or "", [])}
            fitting = [
                item
                for item in pool
                if is_among(item.type, spec.types) and item.asset_id not in others
            ]
            chosen[role] = sorted(fitting, key=lambda item: max(item.size or (0,)))[: spec.count]
            pool = [item for item in pool if not any(item is taken for taken in chosen[role])]
        return chosen

    def candidates(
        self,
        spec: PlaceSpec,
        task: TaskSpec,
        things: dict[str, list[Object]],
        any_untyped_room: bool,
    ) -> tuple[list[RoleChoice], str]:
        """The best first; and, if there are none, the test that the last of them failed."""
        load = [(task.things[role], things[role], 1) for role in spec.holds]
        load += [
            (task.things[role], things[role], task.things[role].count) for role in spec.holds_all
        ]
        found, furthest = [], (0, "the robot can use none")
        for address, item, place in self._of_kind(spec):
            differences = self._differences(spec, item, place, any_untyped_room)
            hiding = self._hiding.get(place.space.id) if place else None
            if differences is None:
                continue
            if place and not self.has_room(place, load):
                furthest = max(furthest, (1, "none has room for the things"))
            elif spec.hides and hiding is None:
                furthest = max(
                    furthest, (2, "none is both out of sight and in view of a spot to watch from")
                )
            else:
                found.append(
                    RoleChoice(
                        address, item, item.room or "", place, hiding, " and ".join(differences)
                    )
                )
        return sorted(
            found,
            key=lambda c: (
                c.stand_in.count(" and ") + bool(c.stand_in),
                c.object.type in _LAST_RESORTS,
                c.address,
            ),
        ), furthest[1]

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

    def has_room(self, place: Place, load: list[tuple[ThingSpec, list[Object], int]]) -> bool:
        """Each kind of thing stands in rows of its own, beside what lies there already."""
        width, depth, height = place.space.size
        if place.kind == "open":
            height = max(height, _OPEN_HEADROOM_M)
        own = {item.id for _, items, _ in load for item in items}
        others = [_lying(item) for item in self._contents[place.space.id] if item.id not in own]
        used = sum(size[0] * size[1] for size in others) / max(width * depth, 1e-9)
        for spec, items, number in load:
            sizes = [_lying(item) for item in items]
            if len(items) < spec.count:
                sizes.append(spec.size_m)
            long, wide, tall = (max(side) for side in zip(*sizes, strict=True))
            across = max((width // long) * (depth // wide), (width // wide) * (depth // long))
            layers = height // tall if spec.stack else min(height // tall, 1)
            if not across * layers:
                return False
            used += -(-number // layers) * long * wide / (width * depth)
            if number > across * layers:
                return False
        return used <= 1 or not load


def is_among(name: str, allowed: list[str]) -> bool:
    """As users type it: `living room` is a LivingRoom."""
    return ANY in allowed or name.lower() in [
        each.lower().replace(" ", "").replace("_", "") for each in allowed
    ]


def _is_of_kind(place: Place, spec: PlaceSpec) -> bool:
    everyday = bool(spec.types) or place.object.type not in _NOT_SURFACES
    if spec.kind == "surface":
        return place.kind == "open" and everyday
    if spec.kind == "any":
        return place.kind != "under" and everyday
    return place.kind == spec.kind and everyday


def _lying(item: Object) -> Size:
    """Its length, width and height as it stands. Assets are Y-up; others are taken as they lie."""
    if item.size is None or item.box is None:
        return 0.1, 0.1, 0.1
    sides = sorted(item.size)
    height = min(sides, key=lambda side: abs(side - (item.box[1][2] - item.box[0][2])))  # type: ignore[index]
    sides.remove(height)
    return max(sides[1], 1e-3), max(sides[0], 1e-3), max(height, 1e-3)
