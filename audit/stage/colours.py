"""Colours that can be told apart, and asked for, by name."""

from collections.abc import Sequence

from audit.options import UsageError, unknown_name

Colour = tuple[float, float, float]

COLOURS: dict[str, Colour] = {
    "red": (0.85, 0.1, 0.1),
    "orange": (0.95, 0.5, 0.05),
    "yellow": (0.95, 0.85, 0.1),
    "green": (0.1, 0.65, 0.2),
    "blue": (0.1, 0.3, 0.9),
    "purple": (0.5, 0.15, 0.7),
    "pink": (0.95, 0.55, 0.7),
    "brown": (0.4, 0.24, 0.1),
    "white": (0.95, 0.95, 0.95),
    "grey": (0.5, 0.5, 0.5),
    "black": (0.05, 0.05, 0.05),
}


def colour_of(given: str | Sequence[float]) -> Colour:
    if isinstance(given, str):
        if given.lower() not in COLOURS:
            raise unknown_name("colour", given, COLOURS)
        return COLOURS[given.lower()]
    if len(given) != 3 or not all(0 <= part <= 1 for part in given):
        raise UsageError(f"A colour is a name, or red, green and blue from 0 to 1, not {given!r}.")
    red, green, blue = map(float, given)
    return red, green, blue
