"""A root body as an object of the scene."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import shapely

from audit.mjcf.roots import Root
from audit.scene.identity import Identity
from audit.scene.sidecars import Entry
from navmesh.packed import Floats, Ints, Packed

Kind = Literal["furniture", "pickup", "structure"]


@dataclass
class Item:
    """A root body. `box` and `size` are from its colliders, or else its visuals, or else None.

    A `loose` one has a free joint that nothing holds. `copy_of` is the item that it coincides
    with. A `known` one has an address already.
    """

    root: Root
    identity: Identity
    entry: Entry | None
    loose: bool
    known: bool
    solids: Ints
    kind: Kind = "structure"
    box: Floats | None = None
    size: Floats | None = None
    copy_of: int | None = None

    @property
    def type(self) -> str:
        return self.identity.type

    @property
    def is_listed(self) -> bool:
        """Whether it gets an address. Plain walls and floors do not."""
        if self.known or self.copy_of is not None:
            return self.known
        root = self.root
        return self.kind != "structure" or bool(self.entry or root.joints or root.movable)

    @property
    def is_called_a_floor(self) -> bool:
        plain = (self.type,) if self.identity.is_stated else self.identity.hints.plain
        return set(plain) == {"Floor"} and not self.root.movable

    @cached_property
    def centre(self) -> Floats:
        """Its origin, unless that lies outside it, as a built-in fixture's may."""
        position, box = self.root.position, self.box
        if box is None or all(box[k] - 0.01 <= position[k] <= box[k + 3] + 0.01 for k in (0, 1)):
            return position
        return (box[:3] + box[3:]) / 2

    @property
    def front(self) -> tuple[float, float]:
        """Assets are Y-up and face their own +z. Anything else has no known front."""
        rotation = self.root.rotation
        return (
            (float(rotation[0, 2]), float(rotation[1, 2])) if rotation[2, 1] > 0.9 else (0.0, 0.0)
        )

    @property
    def yaw(self) -> float:
        rotation = self.root.rotation
        level = rotation[:, np.abs(rotation[2]).argmin()]
        return math.atan2(level[1], level[0])

    def square_yaw(self, solids: Packed) -> float:
        """The way that its sides run. An asset may lie askew in its own frame."""
        if self.identity.source == "thor":
            return self.yaw
        points = solids.take(self.solids).points[:, :2] @ [1, 1j]
        along = points * complex(math.cos(self.yaw), -math.sin(self.yaw))
        tightest = shapely.oriented_envelope(shapely.linestrings(points.real, points.imag))
        if not 0 < tightest.area < 0.97 * np.ptp(along.real) * np.ptp(along.imag):
            return self.yaw
        (x, y), (to_x, to_y) = shapely.get_coordinates(tightest)[:2].tolist()
        return self.yaw + math.remainder(math.atan2(to_y - y, to_x - x) - self.yaw, math.pi / 2)
