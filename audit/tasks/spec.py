"""Tasks as data: the built-in ones, and those that users write."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from audit.options import read_toml, unknown_name
from navmesh import AuditError

Length = Annotated[float, Meta(gt=0, le=2)]
Seconds = Annotated[float, Meta(ge=0, le=3600)]
USER = "user"
ANY = "*"
_MOST_PLACES = 8


class ThingSpec(Struct, forbid_unknown_fields=True):
    """`size_m` (length, width, height) stands in for the library's things, if some must be added.

    If it must be `alone`, no other of its types may lie in the open.
    """

    types: Annotated[list[str], Meta(min_length=1)]
    count: Annotated[int, Meta(ge=1, le=100)] = 1
    size_m: tuple[Length, Length, Length] | None = None
    stack: bool = False
    unlike: str | None = None
    alone: bool = True


class PlaceSpec(Struct, forbid_unknown_fields=True):
    kind: Literal["closed", "surface", "open", "under", "control", "any"] = "any"
    types: list[str] = []
    part: Literal["drawer", "door", "lid"] | None = None
    rooms: list[str] = []
    substitutes: list[str] = []
    substitute_rooms: list[str] = []
    hides: bool = False
    holds: list[str] = []
    holds_all: list[str] = []
    other_room_than: str | None = None
    same_object_as: str | None = None
    other_door_of: str | None = None
    looks_like: str | None = None

    @property
    def held(self) -> list[str]:
        """The things that it must have room for, one or all."""
        return [*self.holds, *self.holds_all]

    @property
    def beside(self) -> list[str]:
        """The places that must be in its room."""
        return [name for name in (self.same_object_as, self.other_door_of, self.looks_like) if name]

    @property
    def related(self) -> list[str]:
        return [*self.beside, *filter(None, [self.other_room_than])]


class Move(Struct, forbid_unknown_fields=True):
    """One piece of the work that is left: a thing to carry, or a control to work."""

    thing: str | None = None
    source: str | None = field(default=None, name="from")
    to: str | None = None
    toggle: str | None = None


class TaskSpec(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1)]
    places: Annotated[dict[str, PlaceSpec], Meta(min_length=1, max_length=_MOST_PLACES)]
    things: dict[str, ThingSpec] = {}
    moves: list[Move] = []
    request: str = ""
    ask_in: str | None = None
    planting_s: tuple[Seconds, Seconds] = (15.0, 110.0)


def is_among(name: str, allowed: list[str]) -> bool:
    """As users type it: `living room` is a LivingRoom."""
    return ANY in allowed or name.lower() in _run_together(*allowed)


@cache
def _run_together(*names: str) -> frozenset[str]:
    return frozenset(name.lower().replace(" ", "").replace("_", "") for name in names)


@cache
def builtin_tasks() -> tuple[TaskSpec, ...]:
    return tuple(read_tasks(Path(__file__).with_name("builtin.toml")))


def load_tasks(files: Sequence[Path] = ()) -> list[TaskSpec]:
    """The built-in tasks and the files'. A file's task replaces a built-in one of the same name."""
    tasks = [*builtin_tasks(), *(task for file in files for task in read_tasks(file))]
    return list({task.name: task for task in tasks}.values())


def read_tasks(path: Path) -> list[TaskSpec]:
    document = read_toml(path)
    tables = document.get("task")
    if list(document) != ["task"] or not tables:
        raise AuditError(
            f"{path} must hold [[task]] tables and nothing else, but has:"
            f" {', '.join(document) or 'nothing'}."
        )
    tasks: dict[str, TaskSpec] = {}
    for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
        name = table.get("name", number) if isinstance(table, dict) else number
        try:
            task = _checked(table)
        except (msgspec.ValidationError, AuditError) as error:
            raise AuditError(f"{path}, task '{name}': {str(error).replace('$.', '')}") from error
        if tasks.setdefault(task.name, task) is not task:
            raise AuditError(f"{path} has two tasks named '{task.name}'.")
    return list(tasks.values())


def _checked(table: object) -> TaskSpec:
    try:
        task = msgspec.convert(table, TaskSpec, strict=False)
    except msgspec.ValidationError as error:
        if unknown := re.search(r"unknown field `(.*?)`(?: - at `\$\.(\w+))?", str(error)):
            kind = {"places": PlaceSpec, "things": ThingSpec, "moves": Move}.get(
                unknown[2], TaskSpec
            )
            raise unknown_name(
                "key", unknown[1], kind.__struct_encode_fields__, unknown[2] or ""
            ) from error
        raise
    places = [name for place in task.places.values() for name in place.related]
    things = [name for place in task.places.values() for name in place.held]
    things += [thing.unlike for thing in task.things.values() if thing.unlike]
    for move in task.moves:
        if bool(move.toggle) == bool(move.thing and move.source and move.to):
            raise AuditError("A move has either `thing`, `from` and `to`, or `toggle`.")
        places += [
            name
            for name in (move.source, move.toggle, None if move.to == USER else move.to)
            if name
        ]
        things += [move.thing] if move.thing else []
    for name in [*places, *([task.ask_in] if task.ask_in else [])]:
        if name not in task.places:
            raise unknown_name("place", name, task.places)
    for name in things:
        if name not in task.things:
            raise unknown_name("thing", name, task.things)
    if clash := set(task.places) & {*task.things, USER, "ask_at", "hand_over_at"}:
        raise AuditError(f"The name '{clash.pop()}' is taken; call the place something else.")
    for move in task.moves:
        for role in filter(None, (move.source, move.to, move.toggle)):
            if role in task.places and (task.places[role].kind == "control") != (
                role == move.toggle
            ):
                raise AuditError(
                    f"`toggle`, and only `toggle`, takes a place of kind \"control\"; see '{role}'."
                )
            if role in task.places and move.thing:  # What is moved must fit at both ends.
                place = task.places[role]
                if move.thing not in place.held:
                    place.holds.append(move.thing)
    return task
