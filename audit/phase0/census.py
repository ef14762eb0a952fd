"""Counts over many manifests, taken one at a time."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from reports.records.manifest import Manifest
from reports.records.objects import Object
from reports.records.usability import with_checked_poses


@dataclass
class Reach:
    """How many targets of each kind there are, and how many have a usable pose."""

    targets: Counter[str] = field(default_factory=Counter)
    usable: Counter[str] = field(default_factory=Counter)

    def add(self, manifest: Manifest) -> None:
        usable = {(p.target, p.purpose) for p in with_checked_poses(manifest).poses if p.usable}
        asked = {(pose.target, pose.purpose) for pose in manifest.poses}
        asked |= {(entry.target, entry.purpose) for entry in manifest.unreachable}
        objects = {item.id: item.kind for item in manifest.objects}
        for target, purpose in asked:
            kind = (
                "things to pick up"
                if objects.get(target) == "pickup"
                else "receptacles"
                if target in objects
                else "storage behind joints"
            )
            kind = {"room": "rooms", "open": "joints to open"}.get(purpose, kind)
            self.targets[kind] += 1
            self.usable[kind] += (target, purpose) in usable

    @property
    def share(self) -> float:
        return self.usable.total() / max(self.targets.total(), 1)


@dataclass
class Census:
    """Counters named `houses_...` count houses; the others count objects."""

    houses: list[str] = field(default_factory=list)
    typed_houses: int = 0
    houses_with_room: Counter[str] = field(default_factory=Counter)
    houses_with_type: Counter[str] = field(default_factory=Counter)
    houses_with_kitchen: Counter[str] = field(default_factory=Counter)
    houses_cut_off: int = 0
    objects: Counter[str] = field(default_factory=Counter)
    articulated: Counter[str] = field(default_factory=Counter)
    lost_joints: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    verdicts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    states: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    state_examples: dict[tuple[str, str], str] = field(default_factory=dict)
    levers: Counter[str] = field(default_factory=Counter)
    working_levers: Counter[str] = field(default_factory=Counter)
    lever_examples: dict[str, str] = field(default_factory=dict)

    def add(self, manifest: Manifest) -> None:
        label = f"{manifest.house.dataset}/{manifest.house.name}"
        room_types = {room.name: room.type for room in manifest.rooms}
        self.houses.append(label)
        self.typed_houses += all(room_types.values())
        self.houses_with_room.update({kind for kind in room_types.values() if kind})
        self.houses_with_type.update({item.type for item in manifest.objects})
        self.houses_with_kitchen.update(
            {item.type for item in manifest.objects if room_types.get(item.room or "") == "Kitchen"}
        )
        self.houses_cut_off += not all(room.reachable for room in manifest.rooms)
        poses = with_checked_poses(manifest).poses
        workable = {pose.target for pose in poses if pose.usable and pose.purpose == "open"}
        for item in manifest.objects:
            self._add_object(item, label, workable)
        types = {item.id: item.type for item in manifest.objects}
        self.lost_joints.update(
            types[f.subject] for f in manifest.findings if f.code == "joints-lost"
        )
        self.dropped.update(
            f.subject.split("|")[0] for f in manifest.findings if f.code == "object-dropped"
        )
        for task in manifest.tasks:
            self.verdicts[task.task][task.verdict] += 1

    def _add_object(self, item: Object, house: str, workable: set[str]) -> None:
        self.objects[item.type] += 1
        self.articulated[item.type] += item.articulated
        for state in item.states:
            self.states[state.state][state.carrier] += 1
            self.state_examples.setdefault(
                (state.state, state.carrier), f"{item.id} in {house}: {state.evidence}"
            )
        for joint in (joint for joint in item.joints if joint.role == "lever"):
            self.levers[item.type] += 1
            self.working_levers[item.type] += joint.id in workable
            unit = "m" if joint.kind == "slide" else "rad"
            self.lever_examples.setdefault(
                item.type,
                f"{joint.id} in {house}, on past {(joint.closed + joint.open) / 2:.3g} {unit}",
            )
