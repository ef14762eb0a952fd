"""The records of `asset_inventory.json`, and the files that they are written to."""

from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

from reports.files import to_json, write_whole
from reports.manifest import XYZ
from reports.store import INVENTORY
from reports.text import csv_lines

ASSETS_CSV = "asset_inventory.csv"
TYPES_CSV = "asset_types.csv"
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
    """`notes` say what could not be established."""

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

    @property
    def mixed(self) -> list[TypeCount]:
        return [count for count in self.types if count.articulation == "mixed"]


def write_inventory(inventory: Inventory, out: Path) -> list[Path]:
    """Returns the files written, the JSON first."""
    write_whole(out / INVENTORY, to_json(inventory))
    write_whole(out / ASSETS_CSV, csv_lines(_ASSET_COLUMNS, map(_asset_row, inventory.assets)))
    write_whole(
        out / TYPES_CSV, csv_lines(TypeCount.__struct_fields__, map(astuple, inventory.types))
    )
    return [out / INVENTORY, out / ASSETS_CSV, out / TYPES_CSV]


_ASSET_COLUMNS = (
    *("id", "type", "type_source", "source", "group", "file", "size_x_m", "size_y_m", "size_z_m"),
    *("hinges", "slides", "balls", "receptacles", "colliders", "faults"),
)


def _asset_row(asset: Asset) -> list[object]:
    return [
        *(asset.id, asset.type, asset.type_source, asset.source, asset.group, asset.file),
        *(asset.size or (None, None, None)),
        *(asset.hinges, asset.slides, asset.balls, asset.receptacles),
        "; ".join(f"{number} {kind}" for kind, number in asset.colliders.items()),
        "; ".join(f"{fault.code}: {fault.message}" for fault in asset.faults),
    ]
