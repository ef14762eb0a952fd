"""The six questions."""

from collections import Counter
from pathlib import Path

from audit.calibration.wording import TEMPLATE_VERSION, TEMPLATES
from audit.phase0.census import Census, Reach
from audit.phase0.installed import describe_robot, installed_models
from audit.words.state_names import DOCUMENTED
from reports.files.text import count
from reports.records.calibration import Calibration
from reports.records.inventory import Inventory
from reports.records.phase0 import Answer

# What a running simulation could read or change, as against what only describes the house.
_IN_SIMULATION = ("custom data", "user data")
_PARTIAL = (
    "Only the part of the library that was fetched was seen, so its states, levers and mixed types"
    " are not all known."
)


def live_states(census: Census) -> list[str]:
    return sorted(
        state
        for state, carriers in census.states.items()
        if any(carriers[c] for c in _IN_SIMULATION)
    )


def states(census: Census, inventory: Inventory | None) -> Answer:
    evidence = []
    for state in dict.fromkeys([*DOCUMENTED, *census.states]):
        carriers = census.states.get(state, Counter())
        parts = [
            (
                f"{number} cannot express it"
                if carrier == "nothing"
                else f"{number} by {carrier} (e.g. {census.state_examples[state, carrier]})"
            )
            for carrier, number in carriers.most_common()
        ]
        objects = f"of {count(carriers.total(), 'object')}, {'; '.join(parts)}"
        evidence.append(
            f"{state}: {objects if parts else 'no object here is of a type that has it'}."
        )
    carried = (
        [s for s in inventory.states if s.carrier not in ("nothing", "joint")] if inventory else []
    )
    evidence += [
        f"In the library, {s.type} is {s.state} by {s.carrier}: {s.evidence}." for s in carried[:6]
    ]
    if inventory and inventory.partial:
        evidence.append(_PARTIAL)
    if live := live_states(census):
        answer = (
            f"In part: the MJCF holds data for: {', '.join(live)}. Your own code must update it."
        )
    else:
        opening = (
            "Apart from joints that open or move, no"
            if any(c["joint"] for c in census.states.values())
            else "No"
        )
        answer = (
            f"{opening} object in {count(len(census.houses), 'house')} has a state that a"
            " simulation can read or change."
        )
    return Answer("Do state properties exist?", answer, "measured here", evidence)


def toggle(census: Census, inventory: Inventory | None) -> Answer:
    evidence = [
        f"{kind}: {census.working_levers[kind]} of {count(number, 'lever')} can be worked, e.g."
        f" {census.lever_examples[kind]}."
        for kind, number in census.levers.most_common()
    ]
    jointless = sorted(
        kind for kind in DOCUMENTED["toggled"] if census.objects[kind] and not census.levers[kind]
    )
    if jointless:
        evidence.append(
            f"THOR can toggle these, and here they have no lever: {', '.join(jointless)}."
        )
    if inventory and inventory.toggles:
        assets = Counter(
            kind for kind, _ in {(each.type, each.asset) for each in inventory.toggles}
        )
        evidence.append(
            "Library assets with such a joint:"
            f" {', '.join(f'{kind} {assets[kind]}' for kind in sorted(assets))}."
        )
    if inventory and inventory.partial:
        evidence.append(_PARTIAL)
    working = sorted(DOCUMENTED["toggled"].intersection(+census.working_levers))
    answer = "Not in these houses: none has a device with a lever that the robot can work."
    if working:
        answer = (
            "Only with a joint standing in for the switch, judged by a threshold of your own:"
            f" {', '.join(working)}."
        )
    return Answer(
        "Can TOGGLE be supported?",
        answer,
        "measured here",
        evidence or ["No object here is of a type that THOR can toggle."],
    )


def humans(trees: list[Path]) -> Answer:
    question = "Are human models installed, for showing the planted event?"
    evidence = [
        (
            "Documented upstream: MolmoSpaces offers robots/humans_rocketbox (MIT), installed on"
            " demand."
        ),
        (
            "Whether a planner understands the event without a person in view is not answerable by"
            " this tool."
        ),
    ]
    if not trees:
        return Answer(
            question,
            "Unknown: these houses are in no asset tree.",
            "not answerable by this tool",
            evidence,
        )
    found = {
        name: files for name, files in installed_models(trees).items() if "human" in name.lower()
    }
    listed = [f"robots/{name}: {count(len(files), 'MJCF file')}." for name, files in found.items()]
    answer = "Yes." if any(found.values()) else "No: the asset tree of these houses has none."
    return Answer(
        question,
        answer,
        "measured here",
        (listed or ["There is no folder of humans under robots/."]) + evidence,
    )


def robots(trees: list[Path], reach: dict[str, Reach]) -> Answer:
    evidence = [
        f"{name}: "
        + ", ".join(
            f"{each.usable[kind]} of {number} {kind}"
            for kind, number in sorted(each.targets.items())
        )
        + "."
        for name, each in reach.items()
    ]
    models = {
        name: files
        for name, files in installed_models(trees).items()
        if "human" not in name.lower()
    }
    evidence += [line for name, files in models.items() for line in describe_robot(name, files)]
    if not models:
        evidence.append("No robot model is installed in the asset tree of these houses.")
    evidence.append(
        "Reach is a straight line from the shoulder, with no arm simulated. Which robot has a"
        " usable checkpoint is not answerable by this tool."
    )
    shares = " and ".join(f"{name} for {each.share:.1%}" for name, each in reach.items())
    return Answer(
        "Which robot?",
        f"Of all targets, there is a usable pose with {shares}.",
        "measured here",
        evidence,
    )


def speed(calibration: Calibration | str) -> Answer:
    """Takes the calibration, or why there is none."""
    question = "How fast is the base, and do L1-L3 hold?"
    if isinstance(calibration, str):
        return Answer(
            question,
            "It could not be measured in these houses.",
            "not answerable by this tool",
            [calibration],
        )
    base, drives, model = calibration.base_speed, calibration.drives, calibration.timing_model
    inside = ", ".join(
        f"{g.grade} {g.outlooks[0].share_inside:.0%}" if g.outlooks else f"{g.grade} not hosted"
        for g in calibration.grades
    )
    assumed = any(time.basis == "assumed" for time in calibration.verb_times.values())
    answer = (
        f"{base.cruise_mps:.3g} m/s in simulation. Episodes inside their"
        f" window{', with manipulation time assumed' if assumed else ''}: {inside}."
    )
    evidence = [
        base.label,
        (
            f"{drives.arrived} of {drives.count} drives arrived, {drives.with_contact} with"
            f" contact. The timing model is off by {model.held_out_error:.1%} on held-out drives"
            f" ({model.held_out_error_without_slowing or 0:.1%} from distance and turning alone)."
        ),
        *(grade.sentence for grade in calibration.grades),
    ]
    return Answer(question, answer, "measured here", evidence)


def instructions() -> Answer:
    evidence = [
        (
            "MolmoSpaces' benchmark: 'pick up the X.', 'pick up the X and place it on the Y.' (or"
            " 'in or on the Y', 'next to the Y'), 'open the X.', 'close the X.', 'Push the door"
            " open', 'Pull the door open', 'Navigate to the X'."
        ),
        "It has no instruction for placing alone, and none for TOGGLE.",
        (
            "MolmoAct2's processor lower-cases a task, strips quotes and final punctuation, joins"
            " sentences with '; ' and puts it after 'The task is to'."
        ),
        f"episodes.json uses template version {TEMPLATE_VERSION}: {' | '.join(TEMPLATES.values())}",
    ]
    answer = "One short English imperative for each base task, from fixed templates."
    return Answer("What is the instruction format?", answer, "documented upstream", evidence)
