"""Writes the inventory as JSON and as two tables."""

from pathlib import Path

from msgspec.structs import astuple

from reports.files.disk import to_json, write_whole
from reports.files.names import INVENTORY
from reports.files.text import csv_lines
from reports.records.inventory import Asset, Inventory, TypeCount

ASSETS_CSV = "asset_inventory.csv"
TYPES_CSV = "asset_types.csv"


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
