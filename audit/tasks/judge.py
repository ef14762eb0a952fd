"""Whether a house can host a task, and with which addresses."""

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from audit.tasks.binding import Binding, TooHardError, bind
from audit.tasks.candidates import Stock
from audit.tasks.casting import RoleThings, look_of
from audit.tasks.spec import TaskSpec, builtin_tasks, is_among
from audit.tasks.supply import ASSUMED
from audit.words.vocabulary import ITHOR_ROOMS, TYPE_OF_WORD
from reports.files.text import first_few
from reports.records.manifest import Manifest
from reports.records.verdicts import Task, Verdict


def judge_tasks(
    manifest: Manifest, tasks: Sequence[TaskSpec] | None = None, trees: Sequence[Path] = ()
) -> list[Task]:
    """`trees` have the things of types that no built-in task uses."""
    stock = Stock(manifest, trees)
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


def verdicts_for(
    manifest: Manifest, tasks: Sequence[TaskSpec], trees: Sequence[Path] = ()
) -> list[Task]:
    """The manifest's own verdicts for built-in tasks, and fresh ones for the rest."""
    known = {task.task: task for task in manifest.tasks}
    if others := [task for task in tasks if task not in builtin_tasks() or task.name not in known]:
        known |= {task.task: task for task in judge_tasks(manifest, others, trees)}
    return [known[task.name] for task in tasks]


def _judge(stock: Stock, task: TaskSpec) -> Task:
    def without_bindings(verdict: Verdict, reason: str) -> Task:
        return Task(task.name, verdict, reason)

    manifest = stock.manifest
    try:
        binding = bind(stock, task)
        untyped = isinstance(binding, str) and any(room.type is None for room in manifest.rooms)
        if untyped and not isinstance(bind(stock, task, any_untyped_room=True), str):
            return without_bindings(
                "unknown", "It depends on room types, which the files do not give."
            )
    except TooHardError:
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
    add, assets, additions = Counter[str](), dict[str, str](), []
    for role, part in binding.cast.items():
        if part.offer:
            add[part.offer.type] += part.missing
            assets |= {role: part.offer.asset_id} if part.offer.asset_id else {}
            additions.append(_addition(part))
    substitutes = {
        role: f"{c.address}: {c.stand_in}" for role, c in binding.places.items() if c.stand_in
    }
    substitutes |= _recolourings(task, binding)
    sentences = [f"Uses {text}." for text in substitutes.values()]
    if additions:
        sentences.append(f"Add {', '.join(additions)}.")
    if binding.rivals:
        sentences.append(f"Take away {first_few(binding.rivals, 4)}: the request fits those too.")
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
        verdict="substitute"
        if substitutes
        else "add-objects"
        if add or binding.rivals
        else "as-is",
        reason=" ".join(sentences) or "Everything is there and usable.",
        bindings={role: [c.address] for role, c in binding.places.items()}
        | {role: [item.id for item in items] for role, items in binding.things.items()}
        | {"ask_at": [binding.ask_at], "hand_over_at": [binding.ask_at]},
        volumes={role: c.key for role, c in binding.places.items() if c.place},
        poses=poses,
        add=dict(add),
        substitutes=substitutes,
        assets=assets,
        remove=binding.rivals,
    )


def _addition(part: RoleThings) -> str:
    assert part.offer is not None
    text = f"{part.missing} {part.offer.type}"
    if part.offer.asset_id is None:
        is_assumed = part.offer.ways == (ASSUMED,)
        return f"{text} (taken as a {ASSUMED.height_m * 100:.0f} cm cube)" if is_assumed else text
    others = f"; {part.small_enough} of {part.offered} are small enough" if part.offered > 1 else ""
    return f"{text} (such as {part.offer.asset_id}{others})"


def _recolourings(task: TaskSpec, binding: Binding) -> dict[str, str]:
    return {
        role: f"{item.id}: in another colour, as it looks the same as {other.id}"
        for role, spec in task.things.items()
        for item in binding.things[role]
        for other in binding.things.get(spec.unlike or "", ())
        if look_of(item) == look_of(other)
    }
