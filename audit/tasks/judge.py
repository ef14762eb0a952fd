"""Whether a house can host a task, and with which addresses."""

import difflib
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from audit.tasks.candidates import RoleChoice, Stock, is_among
from audit.tasks.spec import PlaceSpec, TaskSpec, builtin_tasks
from audit.words.vocabulary import ITHOR_ROOMS, TYPE_OF_WORD
from reports.records.manifest import Manifest
from reports.records.objects import Object
from reports.records.verdicts import Task, Verdict

# Past this many partial assignments the search gives up, and the verdict is `unknown`.
_MOST_STEPS = 200_000


class _TooHardError(Exception):
    pass


@dataclass
class Binding:
    """`in_the_open` are the hiding places that only walls hide."""

    places: dict[str, RoleChoice]
    things: dict[str, list[Object]]
    ask_at: str
    in_the_open: list[RoleChoice]


def judge_tasks(manifest: Manifest, tasks: Sequence[TaskSpec] | None = None) -> list[Task]:
    stock = Stock(manifest)
    verdicts = [_judge(stock, task) for task in tasks or builtin_tasks()]
    for task, verdict in zip(tasks or (), verdicts, strict=False):
        verdict.reason += "".join(_typos(task, manifest)) if task not in builtin_tasks() else ""
    return verdicts


def _typos(task: TaskSpec, manifest: Manifest) -> Iterator[str]:
    """Any word can be an Objaverse type, so a near miss is only pointed out."""
    known = {
        *TYPE_OF_WORD.values(),
        *ITHOR_ROOMS.values(),
        *(item.type for item in manifest.objects),
    }
    known |= {room.type for room in manifest.rooms if room.type}
    words = [kind for thing in task.things.values() for kind in thing.types]
    words += [kind for place in task.places.values() for kind in (*place.types, *place.rooms)]
    for word in dict.fromkeys(words):
        close = difflib.get_close_matches(word, sorted(known), n=1, cutoff=0.7)
        if close and not any(is_among(kind, [word]) for kind in known):
            yield f" No type '{word}' is known: did you mean '{close[0]}'?"


def verdicts_for(manifest: Manifest, tasks: Sequence[TaskSpec]) -> list[Task]:
    """The manifest's own verdicts for built-in tasks, and fresh ones for the rest."""
    known = {task.task: task for task in manifest.tasks}
    if others := [task for task in tasks if task not in builtin_tasks() or task.name not in known]:
        known |= {task.task: task for task in judge_tasks(manifest, others)}
    return [known[task.name] for task in tasks]


def bind(
    stock: Stock,
    task: TaskSpec,
    rng: random.Random | None = None,
    any_untyped_room: bool = False,
) -> Binding | str:
    """An assignment with the fewest stand-ins, or why there is none. `rng` varies it."""
    things, options = stock.things(task), {}
    for role, spec in task.places.items():
        options[role], why = stock.candidates(spec, task, things, any_untyped_room)
        if not options[role]:
            return f"It needs {_describe(spec)}, and {why}."
        if rng:
            rng.shuffle(options[role])
    search = _Search(stock, task, options)
    if next(search.assignments({}, set(stock.room_poses), len(task.places)), None) is None:
        return f"No choice of places fits together: {search.stuck}."
    for stand_ins in range(len(task.places) + 1):
        for places, rooms in search.assignments({}, set(stock.room_poses), stand_ins):
            # The robot is asked where the work is, if nothing can be seen from there.
            near = [place.room for place in places.values() if place.room in rooms]
            hiding = [place for role, place in places.items() if task.places[role].hides]
            in_the_open = [c for c in hiding if c.place and not c.place.is_shut_away]
            return Binding(places, things, near[0] if near else min(rooms), in_the_open)
    raise AssertionError("The widest search found an assignment.")


class _Search:
    def __init__(self, stock: Stock, task: TaskSpec, options: dict[str, list[RoleChoice]]) -> None:
        self._task, self._options, self._steps, self._deepest = task, options, 0, -1
        self._only_stand_ins = {r for r, found in options.items() if all(c.stand_in for c in found)}
        self._by_room: dict[tuple[str, str], list[RoleChoice]] = defaultdict(list)
        for role, found in options.items():
            for option in found:
                self._by_room[role, option.room].append(option)
        self.stuck = "the robot can stand in no room"
        # Roles that are tied to others, or narrow the rooms to be asked in, fail soonest.
        tied = {
            name
            for role, spec in task.places.items()
            if spec.related
            for name in (role, *spec.related)
        }
        self._order = sorted(
            task.places, key=lambda r: not (r in tied or task.places[r].hides or r == task.ask_in)
        )

    def assignments(
        self, chosen: dict[str, RoleChoice], rooms: set[str], stand_ins: int
    ) -> Iterator[tuple[dict[str, RoleChoice], set[str]]]:
        """`rooms` are those where the robot could still be asked."""
        if len(chosen) == len(self._order):
            if rooms:
                yield {role: chosen[role] for role in self._task.places}, rooms
            return
        role = self._order[len(chosen)]
        spec, left = self._task.places[role], self._order[len(chosen) + 1 :]
        needed = len(self._only_stand_ins.intersection(left))
        for option in self._worth_trying(role, chosen):
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise _TooHardError
            if bool(option.stand_in) + needed > stand_ins:
                continue
            trial = chosen | {role: option}
            still = (
                rooms & set(option.hiding.hidden_from) if spec.hides and option.hiding else rooms
            )
            still = still & {option.room} if role == self._task.ask_in else still
            clash = self._clash(trial, role) or (
                "" if still else "no room has every hiding place out of sight"
            )
            if not clash:
                yield from self.assignments(trial, still, stand_ins - bool(option.stand_in))
            elif len(chosen) > self._deepest:
                self._deepest, self.stuck = len(chosen), clash

    def _worth_trying(self, role: str, chosen: dict[str, RoleChoice]) -> list[RoleChoice]:
        """A place that is tied to a chosen one by its furniture or looks is in the same room."""
        for name, other in chosen.items():
            if name in self._task.places[role].beside or role in self._task.places[name].beside:
                # With none there, one from elsewhere still shows what is wrong.
                return self._by_room[role, other.room] or self._options[role][:1]
        return self._options[role]

    def _clash(self, chosen: dict[str, RoleChoice], newest: str) -> str:
        for role, one in chosen.items():
            spec = self._task.places[role]
            if (other := chosen.get(spec.other_room_than or "")) and one.room == other.room:
                return f"{role} must be in another room than {spec.other_room_than}"
            if (other := chosen.get(spec.same_object_as or "")) and one.object is not other.object:
                return f"{role} must be part of the same furniture as {spec.same_object_as}"
            if (other := chosen.get(spec.other_door_of or "")) and not _behind_other_doors(
                one, other
            ):
                return (
                    f"{role} must be behind another door of the same furniture as"
                    f" {spec.other_door_of}"
                )
            if (other := chosen.get(spec.looks_like or "")) and not (
                one.hiding and other.address in one.hiding.looks_like
            ):
                return f"{role} must look the same as {spec.looks_like}"
        if any(one.key == chosen[newest].key for role, one in chosen.items() if role != newest):
            return f"{newest} needs a place of its own"
        return ""


def _behind_other_doors(one: RoleChoice, other: RoleChoice) -> bool:
    doors = [set(c.place.requires) if c.place else set() for c in (one, other)]
    return one.object is other.object and all(doors) and doors[0].isdisjoint(doors[1])


def _describe(spec: PlaceSpec) -> str:
    nouns = {
        "closed": "closed place",
        "open": "open place",
        "under": "gap",
        "control": "working lever",
        "any": "place",
    }
    noun = spec.part or nouns.get(spec.kind, spec.kind)
    text = f"{'an' if noun[0] == 'o' else 'a'} {noun}"
    if spec.types:
        text += f" {'under' if spec.kind == 'under' else 'of'} a {' or '.join(spec.types)}"
    return text + (
        f" in a {' or '.join(spec.rooms)}" if spec.rooms and not spec.substitute_rooms else ""
    )


def _judge(stock: Stock, task: TaskSpec) -> Task:
    def without_bindings(verdict: Verdict, reason: str) -> Task:
        return Task(
            task=task.name,
            verdict=verdict,
            reason=reason,
            bindings={},
            volumes={},
            poses={},
            add={},
            substitutes={},
        )

    manifest = stock.manifest
    try:
        binding = bind(stock, task)
        untyped = isinstance(binding, str) and any(room.type is None for room in manifest.rooms)
        if untyped and not isinstance(bind(stock, task, any_untyped_room=True), str):
            return without_bindings(
                "unknown", "It depends on room types, which the files do not give."
            )
    except _TooHardError:
        return without_bindings(
            "unknown", "There are too many ways to choose its places to try them all."
        )
    if not isinstance(binding, str):
        return _hosted(stock, task, binding)
    nameless = [
        item.id
        for item in manifest.objects
        if item.type_source == "unknown" and (item.receptacle or item.articulated)
    ]
    if nameless and any(spec.types for spec in task.places.values()):
        return without_bindings("unknown", f"{binding} But the type of {nameless[0]} is not known.")
    return without_bindings("no", binding)


def _hosted(stock: Stock, task: TaskSpec, binding: Binding) -> Task:
    add: dict[str, int] = {}
    for role, spec in task.things.items():
        if missing := spec.count - len(binding.things[role]):
            add[spec.types[0]] = add.get(spec.types[0], 0) + missing
    substitutes = {
        role: f"{c.address}: {c.stand_in}" for role, c in binding.places.items() if c.stand_in
    }
    sentences = [f"Uses {text}." for text in substitutes.values()]
    if add:
        sentences.append(f"Add {', '.join(f'{n} {kind}' for kind, n in add.items())}.")
    asked = stock.room_poses[binding.ask_at]
    # The user stands a step away from where the robot is asked.
    handing = asked.alternatives[0] if asked.alternatives else asked
    poses = {
        "ask_at": (asked.x, asked.y, asked.yaw),
        "hand_over_at": (handing.x, handing.y, handing.yaw),
    }
    poses |= {
        f"watch_{role}": c.hiding.watch_from
        for role, c in binding.places.items()
        if c.hiding and task.places[role].hides
    }
    return Task(
        task=task.name,
        verdict="substitute" if substitutes else "add-objects" if add else "as-is",
        reason=" ".join(sentences) or "Everything is there and usable.",
        bindings={role: [c.address] for role, c in binding.places.items()}
        | {role: [item.id for item in items] for role, items in binding.things.items()}
        | {"ask_at": [binding.ask_at], "hand_over_at": [binding.ask_at]},
        volumes={role: c.key for role, c in binding.places.items() if c.place},
        poses=poses,
        add=add,
        substitutes=substitutes,
    )
