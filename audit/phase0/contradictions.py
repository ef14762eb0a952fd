"""Sets each of the benchmark's assumptions against this run, and keeps those that fail."""

from collections.abc import Iterator
from statistics import median

from audit.phase0.answers import live_states
from audit.phase0.census import Census
from reports.files.text import count
from reports.records.calibration import Calibration
from reports.records.inventory import Inventory
from reports.records.phase0 import Contradiction

_OPENS = ("Book", "Faucet", "Toilet", "Fridge", "Dresser", "Microwave", "Toaster", "Laptop", "Safe")
_RIGID = ("WashingMachine", "ClothesDryer", "GarbageCan", "CoffeeMachine")
_MIXED = {"SideTable", "Desk", "CoffeeTable", "ShelvingUnit", "Faucet", "Box", "ShowerHead"}
_BASE_TASK_S = 20


def find_contradictions(
    census: Census, inventory: Inventory | None, calibration: Calibration | None
) -> list[Contradiction]:
    pairs = [
        *_furnishing(census),
        *_joints(census, inventory),
        *(_timing(calibration) if calibration else ()),
    ]
    return [Contradiction(*pair) for pair in pairs]


def _furnishing(census: Census) -> Iterator[tuple[str, str]]:
    houses, kitchens = len(census.houses), census.houses_with_room["Kitchen"]
    lacking = [
        kind
        for kind in ("Cabinet", "Drawer", "Dishwasher", "Sink")
        if census.houses_with_kitchen[kind] < kitchens
    ]
    if lacking:
        found = ", ".join(f"{kind} in {census.houses_with_kitchen[kind]}" for kind in lacking)
        yield (
            "A kitchen has cabinets, drawers, a dishwasher and a sink.",
            f"Of {count(kitchens, 'house')} with a kitchen: {found}.",
        )
    laundries = sum(number for kind, number in census.houses_with_room.items() if "Laundry" in kind)
    if laundries < census.typed_houses:
        types = ", ".join(sorted(census.houses_with_room))
        yield (
            "A house has a laundry.",
            (
                f"{laundries} of {count(census.typed_houses, 'house')} with known room types. The"
                f" types are: {types}."
            ),
        )
    for kind, thing in (("KeyChain", "a key ring"), ("Watch", "a watch")):
        if census.houses_with_type[kind] < houses:
            listed = census.dropped[kind]
            dropped = f" The house JSON lists {listed} that the MJCF lacks." if listed else ""
            yield (
                f"A house has {thing}.",
                f"{census.houses_with_type[kind]} of {count(houses, 'house')}.{dropped}",
            )
    if census.houses_cut_off:
        yield (
            "The robot can get to every room.",
            f"It is cut off from a room in {census.houses_cut_off} of {count(houses, 'house')}.",
        )
    rare = [
        f"{task} in {n['as-is']}" for task, n in census.verdicts.items() if n["as-is"] < houses / 2
    ]
    if rare:
        yield (
            "A house hosts the tasks as it is.",
            f"Of {count(houses, 'house')}, hosted as-is: {', '.join(rare)}.",
        )


def _joints(census: Census, inventory: Inventory | None) -> Iterator[tuple[str, str]]:
    for kind in _OPENS:
        if census.articulated[kind] < census.objects[kind]:
            stripped = census.lost_joints[kind]
            lost = f" {stripped} lost joints that they have in the library." if stripped else ""
            yield (
                f"A {kind} has joints.",
                f"{census.articulated[kind]} of {census.objects[kind]} in these houses do.{lost}",
            )
    for kind in _RIGID:
        if census.articulated[kind]:
            yield (
                f"A {kind} has no joints.",
                f"{census.articulated[kind]} of {census.objects[kind]} in these houses have.",
            )
    if live := live_states(census):
        yield "Objects have no states.", f"The MJCF holds data for: {', '.join(live)}."
    if inventory:
        thor = [each for each in inventory.types if each.source == "thor"]
        more = [
            f"{t.type} ({t.articulated} articulated, {t.rigid} rigid)"
            for t in thor
            if t.articulation == "mixed" and t.type not in _MIXED
        ]
        fewer = [t.type for t in thor if t.type in _MIXED and t.articulation != "mixed"]
        found = [f"Also mixed: {', '.join(more)}."] if more else []
        if found and inventory.partial:
            found.append("That is in the part of the library that was fetched; there may be more.")
        if fewer and not inventory.partial:
            found.append(f"Not mixed here: {', '.join(fewer)}.")
        if found:
            yield "Seven types come both articulated and rigid.", " ".join(found)


def _timing(calibration: Calibration) -> Iterator[tuple[str, str]]:
    seconds = [sample.duration_s for sample in calibration.drives.samples]
    if abs(median(seconds) - _BASE_TASK_S) > 0.1 * _BASE_TASK_S:
        found = (
            f"A simulated Navigate-to takes {min(seconds):.0f} to {max(seconds):.0f} s, with a"
            f" median of {median(seconds):.0f} s."
        )
        yield (
            f"Every base task takes {_BASE_TASK_S} s.",
            f"{found} Upstream, 20 s is the time limit of a pick.",
        )
    for grade in calibration.grades:
        if not grade.outlooks or grade.outlooks[0].share_inside < 0.9:
            (low, high), (least, most) = grade.window_s, grade.base_task_window
            main = grade.outlooks[0] if grade.outlooks else None
            found = (
                f"{main.share_inside:.0%} of such episodes do ({main.times})."
                if main
                else grade.sentence
            )
            yield (
                (
                    f"{grade.grade} episodes of {least}-{most} base tasks last"
                    f" {low / 60:g}-{high / 60:g} min."
                ),
                found,
            )
