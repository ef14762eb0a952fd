"""What furnishing did to a house."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from reports.records.coordinates import XYZ
from reports.records.verdicts import Verdict


class Added(Struct, kw_only=True):
    """A new object, under the `id` that a scan of the furnished house gives it."""

    id: str
    type: str
    room: str | None
    body: str
    asset_id: str
    source: Literal["library", "kit"]
    position: XYZ


class Missing(Struct, kw_only=True):
    """Furniture that `tasks` need, and for which no place was found."""

    type: str
    tasks: list[str]
    reason: str


class Furnished(Struct, kw_only=True):
    """`scene` is the MJCF to use from now on, which is `original` if the house lacks nothing.

    If nothing fits, or the house `failed`, there is no `scene` but a `reason`. `skipped` says, by
    asset id, why the library's could not be loaded. `verdicts` are the tasks' in `scene`.
    `replaced`: an earlier run had left a different house there.
    """

    house: str
    original: Path
    scene: Path | None = None
    added: list[Added] = []
    reason: str | None = None
    failed: bool = False
    missing: list[Missing] = []
    skipped: dict[str, str] = {}
    verdicts: dict[str, Verdict] = {}
    replaced: bool = False
