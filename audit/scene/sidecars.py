"""The metadata and the house JSON beside a scene. Both are optional, and neither gives geometry."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from navmesh import AuditError
from reports.files.disk import read_json


class NameMap(Struct):
    """Names in the house, to names in the asset."""

    bodies: dict[str, str] = {}
    joints: dict[str, str] = {}


class Entry(Struct):
    asset_id: str | None = None
    object_id: str | None = None
    category: str | None = None
    object_enum: str | None = None
    name_map: NameMap | None = None
    fields: dict[str, Any] = {}


class JsonRoom(Struct, rename="camel"):
    id: str | int = ""
    room_type: str | None = None
    floor_polygon: list[dict[str, float]] = []

    @property
    def number(self) -> str | None:
        match = re.search(r"(\d+)$", str(self.id))
        return str(int(match[1])) if match else None


class HouseJson(Struct):
    """A ProcTHOR or Holodeck house."""

    rooms: list[JsonRoom] = []
    objects: list[dict[str, Any]] = field(default_factory=list)
    doors: list[dict[str, Any]] = field(default_factory=list)
    windows: list[dict[str, Any]] = field(default_factory=list)

    def every_object(self) -> Iterator[dict[str, Any]]:
        pending = [*self.objects, *self.doors, *self.windows]
        while pending:
            item = pending.pop()
            children = item.get("children")
            pending += (
                [c for c in children if isinstance(c, dict)] if isinstance(children, list) else []
            )
            yield item


class _Metadata(Struct):
    objects: dict[str, dict[str, Any]]


def read_metadata(path: Path) -> dict[str, Entry] | None:
    """By root body."""
    if not path.exists():
        return None
    entries = {}
    for body, fields in read_json(path, _Metadata).objects.items():
        try:
            entries[body] = msgspec.convert(fields | {"fields": fields}, Entry)
        except msgspec.ValidationError as error:
            raise AuditError(f"{path}, object '{body}': {error}.") from error
    return entries


def read_house_json(path: Path) -> HouseJson | None:
    plan = read_json(path, HouseJson) if path.exists() else None
    return plan if plan and plan.rooms else None
