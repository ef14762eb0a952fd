"""Searches for places and things that fill all of a task's roles together."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from audit.tasks.candidates import RoleChoice, Stock
from audit.tasks.casting import Cast, Casting
from audit.tasks.spec import PlaceSpec, TaskSpec
from reports.records.objects import Object

# Past this many partial assignments the search gives up, and the verdict is `unknown`.
_MOST_STEPS = 200_000
_STEPS_PER_CAST = 100


class TooHardError(Exception):
    pass


@dataclass
class Binding:
    """`in_the_open` are the hiding places that only walls hide.

    `rivals` are the things that would pass for the task's own.
    """

    places: dict[str, RoleChoice]
    cast: Cast
    rivals: list[str]
    ask_at: str
    in_the_open: list[RoleChoice]

    @property
    def things(self) -> dict[str, list[Object]]:
        return {role: part.own for role, part in self.cast.items()}


def bind(
    stock: Stock,
    task: TaskSpec,
    rng: random.Random | None = None,
    any_untyped_room: bool = False,
) -> Binding | str:
    """An assignment with the fewest stand-ins, or why there is none. `rng` varies it."""
    casting, options = stock.casting(task), {}
    for role, spec in task.places.items():
        options[role], why = stock.candidates(spec, task, casting, any_untyped_room)
        if not options[role]:
            return f"It needs {_describe(spec)}, and {why}."
        if rng:
            rng.shuffle(options[role])
    search = _Search(task, options, casting)
    if next(search.assignments({}, set(stock.room_poses), len(task.places)), None) is None:
        return f"No choice of places fits together: {search.stuck}."
    for stand_ins in range(len(task.places) + 1):
        for places, rooms in search.assignments({}, set(stock.room_poses), stand_ins):
            # The robot is asked where the work is, if nothing can be seen from there.
            near = [place.room for place in places.values() if place.room in rooms]
            hiding = [place for role, place in places.items() if task.places[role].hides]
            in_the_open = [c for c in hiding if c.place and not c.place.is_shut_away]
            cast = search.cast(places)
            assert cast is not None
            return Binding(
                places=places,
                cast=cast,
                rivals=casting.rivals(cast),
                ask_at=near[0] if near else min(rooms),
                in_the_open=in_the_open,
            )
    raise AssertionError("The widest search found an assignment.")


class _Search:
    def __init__(
        self, task: TaskSpec, options: dict[str, list[RoleChoice]], casting: Casting
    ) -> None:
        self._task, self._options, self._steps, self._deepest = task, options, 0, -1
        self._casting, self._casts = casting, dict[tuple[tuple[str, str], ...], Cast | None]()
        self._too_small: set[tuple[str, str]] = set()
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
                raise TooHardError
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
            clash = clash or self._lacks_room(trial)
            if not clash:
                yield from self.assignments(trial, still, stand_ins - bool(option.stand_in))
            elif len(chosen) > self._deepest:
                self._deepest, self.stuck = len(chosen), clash

    def cast(self, chosen: dict[str, RoleChoice]) -> Cast | None:
        places = {role: choice.place for role, choice in chosen.items() if choice.place}
        key = tuple(sorted((role, place.space.id) for role, place in places.items()))
        if key not in self._casts:
            self._steps += _STEPS_PER_CAST
            self._casts[key] = self._casting.cast(places)
        return self._casts[key]

    def _lacks_room(self, chosen: dict[str, RoleChoice]) -> str:
        """Why the things do not fit. They nearly always do, so only whole choices are tried."""
        otherwise = ""
        if len(chosen) == len(self._order) and self.cast(chosen) is None:
            alone = ((role, c) for role, c in chosen.items() if self.cast({role: c}) is None)
            self._too_small |= {(role, choice.key) for role, choice in alone}
            otherwise = "no one thing fits in all of them"
        for role, choice in chosen.items():
            if (role, choice.key) in self._too_small:
                return f"{role} has no room for the things"
        return otherwise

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
