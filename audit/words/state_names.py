"""The states that THOR documents for each type, and how files name them."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from audit.words.type_words import words_of

# From AI2-THOR's documentation of object types. For some types, it is only some of the assets.
_DOCUMENTED = {
    "dirty": "Bed Bowl Cloth Cup Mirror Mug Pan Plate Pot",
    "filled": "Bottle Bowl Cup HousePlant Kettle Mug Pot WateringCan WineBottle",
    "toggled": "Candle CellPhone CoffeeMachine DeskLamp Faucet FloorLamp Laptop LightSwitch "
    "Microwave ShowerHead StoveBurner StoveKnob Television Toaster",
    "cooked": "BreadSliced EggCracked Potato PotatoSliced",
    "sliced": "Apple Bread Egg Lettuce Potato Tomato",
    "broken": "Bottle Bowl CellPhone Cup Egg Laptop Mirror Mug Plate ShowerDoor ShowerGlass Statue "
    "Television Vase Window WineBottle",
    "used up": "PaperTowelRoll SoapBottle TissueBox ToiletPaper",
    "open": "Blinds Book Box Cabinet Drawer Fridge Kettle Laptop Microwave Safe ShowerCurtain "
    "ShowerDoor Toilet",
}
DOCUMENTED = {state: frozenset(types.split()) for state, types in _DOCUMENTED.items()}
_WORDS = {
    "dirty": "dirty|dirtiness|is clean",
    "filled": "filled|fill level|fill liquid",
    "toggled": "toggled?|is on|switched on|power(ed)?",
    "cooked": "cooked",
    "sliced": "sliced",
    "broken": "broken|cracked|shattered",
    "used up": "used up",
    "open": "is open|openness",
}
_PATTERNS = {state: re.compile(rf"\b({words})\b") for state, words in _WORDS.items()}


@lru_cache(maxsize=10_000)
def states_named(name: str) -> list[str]:
    """The states that a field's or an asset's name speaks of: isDirty, mug_dirty, Egg_Cracked_1."""
    words = " ".join(words_of(name))
    return [state for state, pattern in _PATTERNS.items() if pattern.search(words)]


def states_in_fields(fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """(state, evidence) for each field that carries one, also in a nested `state` table."""
    for key, value in fields.items():
        if isinstance(value, dict) and key.lower() in ("state", "states", "properties"):
            yield from states_in_fields(value)
        elif value is not None:
            yield from ((state, f"{key} = {str(value)[:40]}") for state in states_named(key))


def state_assets(types: Mapping[str, str]) -> dict[tuple[str, str], str]:
    """By (type, state), an asset that shows that type in that state."""
    found: dict[tuple[str, str], str] = {}
    for asset in sorted(types):
        if re.search("crack|used|slice|cook|broken|dirty|fill", asset, re.IGNORECASE):
            for state in states_named(asset):
                found.setdefault(
                    (re.sub("Cracked$|Sliced$|UsedUp$", "", types[asset]), state), asset
                )
    return found
