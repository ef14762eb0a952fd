"""A figure that the report offers, before it is drawn."""

from collections.abc import Callable
from typing import NamedTuple

from matplotlib.figure import Figure


class Chart(NamedTuple):
    """`name` is its files' stem. A `wide` one takes the page's whole width.

    `uses_houses`: it is drawn again when the houses change, whatever its section.
    """

    name: str
    caption: str
    draw: Callable[[], Figure]
    wide: bool = False
    uses_houses: bool = False
