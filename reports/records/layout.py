"""A manifest's rooms, navmesh and solids."""

from typing import Literal

from msgspec import Struct

from reports.records.coordinates import XY


class Narrowest(Struct):
    """The gap that keeps the robot out. With no `objects`, there is no space to stand in."""

    width_m: float
    point: XY
    objects: list[str]
    movable: list[bool]

    def describe(self) -> str:
        x, y = self.point
        if not self.objects:
            return (
                f"the widest free space on the way is {self.width_m:.3f} m, at ({x:.2f}, {y:.2f})"
            )
        sides = [
            f"{name} ({'movable' if free else 'fixed'})"
            for name, free in zip(self.objects, self.movable, strict=True)
        ]
        return (
            f"the narrowest place is {self.width_m:.3f} m wide, at ({x:.2f}, {y:.2f}), by"
            f" {' and '.join(sides)}"
        )


class Room(Struct):
    """`type` is null where the files do not say. `narrowest` is set if it is not `reachable`."""

    name: str
    type: str | None
    body: str | None
    polygon: list[XY]
    area_m2: float
    widest_radius_m: float
    reachable: bool
    narrowest: Narrowest | None


class Connection(Struct):
    """A door, a frame with no leaf, or a stretch with no wall. An outer door has one room."""

    kind: Literal["door", "doorframe", "open"]
    rooms: list[str]
    object: str | None
    span: tuple[XY, XY]
    width_m: float
    widest_radius_m: float


class Island(Struct):
    """`rings` has the vertex count of its outer ring, then of each hole, in `vertices` order."""

    area_m2: float
    rooms: list[str]
    rings: list[int]


class Navmesh(Struct):
    """Where the robot's centre can be. The largest island, the main one, is first."""

    area_m2: float
    islands: list[Island]
    vertices: list[XY]
    triangles: list[tuple[int, int, int]]


class Solid(Struct, omit_defaults=True):
    """A convex outline between two heights.

    A `swing` is what a joint's part passes through and `open` is that part when fully open. Neither
    is a collider. `joint` also marks the colliders that a joint moves.
    """

    owner: str
    kind: Literal["wall", "furniture", "glass", "pickup", "swing", "open"]
    outline: list[XY]
    z: XY
    joint: str | None = None
