"""What one asset's own files say, whatever its type."""

from typing import Literal

from msgspec import Struct

from reports.records.coordinates import XYZ
from reports.records.inventory import Carrier, Fault


class JointFacts(Struct, array_like=True):
    """`off` is its value at rest and `on` the far end. `nested`: it rides on another's part."""

    name: str
    body: str
    kind: Literal["hinge", "slide"]
    off: float
    on: float
    nested: bool


class Facts(Struct, array_like=True):
    """`joints` is None if the file cannot be read. `states` are (state, carrier, evidence)."""

    joints: list[JointFacts] | None = None
    balls: int | None = None
    receptacles: int | None = None
    size: XYZ | None = None
    colliders: dict[str, int] = {}
    states: list[tuple[str, Carrier, str]] = []
    faults: list[Fault] = []
