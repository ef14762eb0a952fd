"""Numbers as a manifest stores them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely


def number(value: float, digits: int = 3) -> float:
    return round(float(value), digits) + 0.0  # Adding zero turns -0.0 into 0.0.


def vector(values: Iterable[float], digits: int = 3) -> Any:
    values = values.tolist() if isinstance(values, np.ndarray) else values
    return tuple([round(value, digits) + 0.0 for value in values])


def rows(array: np.ndarray, digits: int = 4) -> Any:
    return list(zip(*(array.round(digits) + 0).T.tolist(), strict=True))


def rings(polygon: shapely.Polygon) -> list[Any]:
    """Outer ring first, counter-clockwise, without the repeated last corner."""
    ordered = shapely.orient_polygons(shapely.normalize(polygon))
    return [rows(shapely.get_coordinates(ring)[:-1]) for ring in shapely.get_rings(ordered)]
