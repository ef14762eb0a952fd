"""The records of `asset_inventory.json`."""

from typing import Literal

from msgspec import Struct

from reports.records.coordinates import XYZ

# As in MolmoSpaces' metadata. It keeps ObjaSideTable out of the counts of THOR's SideTable.
OBJAVERSE_PREFIX = "Obja"

Source = Literal["thor", "objaverse", "custom"]
Articulation = Literal["always", "never", "mixed", "unknown"]
Carrier = Literal["joint", "custom data", "user data", "metadata", "separate asset", "nothing"]


class Fault(Struct, gc=False):
    code: str
    message: str


class Asset(Struct, gc=False):
    """`file` is from its library's root, and `group` is the first folder of that.

    `size` is along the file's own axes. The counts are null if the file could not be read.
    `receptacles` counts receptacle volumes, and `colliders` the colliding geoms by kind.
    """

    id: str
    type: str
    type_source: Literal["table", "metadata", "folder", "unknown"]
    source: Source
    group: str
    file: str
    size: XYZ | None = None
    hinges: int | None = None
    slides: int | None = None
    balls: int | None = None
    receptacles: int | None = None
    colliders: dict[str, int] = {}
    faults: list[Fault] = []

    @property
    def joints(self) -> int | None:
        """Hinges and slides: what makes it articulated, as in a manifest."""
        return None if self.hinges is None or self.slides is None else self.hinges + self.slides


class TypeCount(Struct):
    """One type in one source. `min_joints` and `max_joints` are over its articulated assets."""

    type: str
    source: Source
    assets: int
    articulated: int
    rigid: int
    unreadable: int
    joints: int
    min_joints: int
    max_joints: int
    articulation: Articulation


class RoomStock(Struct):
    """Assets by type: things to `pick_up`, `places` to put them, and places that can be `closed`.

    `missing` are the types usual in such a room that the library has none of.
    """

    room: str
    types: int
    assets: int
    pick_up: dict[str, int]
    places: dict[str, int]
    closed: dict[str, int]
    other: dict[str, int]
    missing: list[str]


class ObjaverseGroup(Struct):
    """`assets` and `categories` count what the annotations list, downloaded or not."""

    group: str
    assets: int
    downloaded: int
    categories: dict[str, int]


class TypeState(Struct):
    """A state that THOR documents for a type, or that its files carry. One record per carrier.

    `assets` is how many of the type's assets carry it that way.
    """

    type: str
    state: str
    documented: bool
    carrier: Carrier
    assets: int
    evidence: str


class Toggle(Struct):
    """A joint that could stand in for TOGGLE: on once past `threshold`, from `off` to `on`."""

    type: str
    asset: str
    joint: str
    kind: Literal["hinge", "slide"]
    off: float
    on: float
    threshold: float


class Inventory(Struct):
    """`notes` say what could not be established.

    `partial`: only some of THOR's assets are on disk, so a type of its that is not mixed here has
    the articulation `unknown`.
    """

    schema_version: Literal[1]
    sources: list[Source]
    excluded: list[str]
    deep: bool
    notes: list[str]
    types: list[TypeCount]
    rooms: list[RoomStock]
    objaverse_groups: list[ObjaverseGroup]
    states: list[TypeState]
    toggles: list[Toggle]
    assets: list[Asset]
    partial: bool = False

    @property
    def mixed(self) -> list[TypeCount]:
        return [count for count in self.types if count.articulation == "mixed"]
