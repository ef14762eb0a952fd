"""The records of `scene_manifest.json`. Metres and radians, in MuJoCo's world frame."""

from typing import Final, Literal

from msgspec import Struct

from navmesh import Robot
from reports.records.coordinates import XY
from reports.records.layout import Connection, Navmesh, Room, Solid
from reports.records.objects import Object
from reports.records.poses import Gap, Pose, Unreachable
from reports.records.verdicts import Asset, Finding, HidingPlace, LookAlikes, Task

SCHEMA_VERSION: Final = 1

DoorState = Literal["as-is", "open", "closed"]


class HouseInfo(Struct):
    """What was scanned. `floor` is a list of polygons, each an outer ring and then its holes."""

    name: str
    dataset: str
    file: str
    digest: str
    tool_version: str
    has_metadata: bool
    has_house_json: bool
    doors: DoorState
    without: list[str]
    floor_z: float
    floor_source: Literal["room meshes", "floor fixture", "walls", "plane", "unknown"]
    floor: list[list[list[XY]]]


class Manifest(Struct):
    """Everything known about one house, for one robot. `costs_m` follows the order of `poses`.

    `assets` has, by type, what the library or our props offer for the built-in tasks.
    """

    schema_version: Literal[1]
    house: HouseInfo
    robot: Robot
    rooms: list[Room]
    connections: list[Connection]
    objects: list[Object]
    retired_ids: list[str]
    navmesh: Navmesh
    solids: list[Solid]
    poses: list[Pose]
    unreachable: list[Unreachable]
    costs_m: list[list[float | None]]
    gaps: list[Gap]
    hiding_places: list[HidingPlace]
    look_alikes: list[LookAlikes]
    findings: list[Finding]
    tasks: list[Task]
    assets: dict[str, list[Asset]] = {}
