"""Each subgoal as one line of English. Phrasing sways policies, so it is versioned."""

from audit.words.type_words import words_of
from reports.records.objects import Object

# Raise this with any change to what a subgoal says.
TEMPLATE_VERSION = 1
# MolmoSpaces' own phrasing, but for TOGGLE, which it lacks. It has none for placing alone.
TEMPLATES = {
    "MOVE_TO": "Navigate to the {place}",
    "OPEN": "open the {place}.",
    "CLOSE": "close the {place}.",
    "PICK": "pick up the {thing}.",
    "PLACE on": "pick up the {thing} and place it on the {place}.",
    "PLACE in": "pick up the {thing} and place it in or on the {place}.",
    "TOGGLE": "push the {place}.",
}
_ORDINALS = [
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
]


def noun(kind: str) -> str:
    """DiningTable is a dining table, and Bedroom_02 a bedroom."""
    return " ".join(words_of(kind)) or "object"


def part_noun(item: Object, joint_id: str) -> str:
    role = next(joint.role for joint in item.joints if joint.id == joint_id)
    alike = [joint.id for joint in item.joints if joint.role == role]
    if len(alike) == 1:
        return (
            noun(item.type)
            if role != "lever" and (role != "drawer" or item.type == "Drawer")
            else f"{role} of the {noun(item.type)}"
        )
    number = alike.index(joint_id)
    return (
        f"{_ORDINALS[number] if number < len(_ORDINALS) else f'{number + 1}th'} {role} of the"
        f" {noun(item.type)}"
    )
