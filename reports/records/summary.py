"""One row of figures for each house."""

import msgspec

from reports.records.manifest import Manifest
from reports.records.usability import Usability


class Summary(msgspec.Struct):
    """`folder` is the manifest's, within the output folder. A failed house has only `error`."""

    folder: str
    dataset: str
    house: str
    status: str = "ok"
    error: str = ""
    robot: str = ""
    rooms: int | None = None
    rooms_cut_off: int | None = None
    floor_m2: float | None = None
    free_m2: float | None = None
    islands: int | None = None
    objects: int | None = None
    articulated: int | None = None
    joints: int | None = None
    receptacles: int | None = None
    receptacles_reachable: int | None = None
    poses: int | None = None
    errors: int | None = None
    warnings: int | None = None
    tasks_as_is: str = ""
    tasks_add_objects: str = ""
    tasks_substitute: str = ""


def summarise(manifest: Manifest, folder: str) -> Summary:
    usable = Usability(manifest).usable
    receptacles = [
        item for item in manifest.objects if item.receptacle and item.kind == "furniture"
    ]
    severities = [finding.severity for finding in manifest.findings]

    def tasks(verdict: str) -> str:
        return " ".join(task.task for task in manifest.tasks if task.verdict == verdict)

    return Summary(
        folder=folder,
        dataset=manifest.house.dataset,
        house=manifest.house.name,
        robot=manifest.robot.name,
        rooms=len(manifest.rooms),
        rooms_cut_off=sum(not usable(room.name) for room in manifest.rooms),
        floor_m2=round(sum(room.area_m2 for room in manifest.rooms), 2),
        free_m2=round(manifest.navmesh.area_m2, 2),
        islands=len(manifest.navmesh.islands),
        objects=len(manifest.objects),
        articulated=sum(item.articulated for item in manifest.objects),
        joints=sum(len(item.joints) for item in manifest.objects),
        receptacles=len(receptacles),
        receptacles_reachable=sum(usable(item.id) for item in receptacles),
        poses=len(manifest.poses),
        errors=severities.count("error"),
        warnings=severities.count("warning"),
        tasks_as_is=tasks("as-is"),
        tasks_add_objects=tasks("add-objects"),
        tasks_substitute=tasks("substitute"),
    )
