"""One row of figures for each house, and `houses.csv`, which holds them all."""

import csv
import fcntl
import heapq
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from navmesh import AuditError
from reports.files import write_whole
from reports.manifest import Manifest
from reports.store import HOUSES
from reports.text import csv_lines, natural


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
    usable = {pose.target for pose in manifest.poses if pose.usable}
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
        rooms_cut_off=sum(not room.reachable for room in manifest.rooms),
        floor_m2=round(sum(room.area_m2 for room in manifest.rooms), 2),
        free_m2=round(manifest.navmesh.area_m2, 2),
        islands=len(manifest.navmesh.islands),
        objects=len(manifest.objects),
        articulated=sum(item.articulated for item in manifest.objects),
        joints=sum(len(item.joints) for item in manifest.objects),
        receptacles=len(receptacles),
        receptacles_reachable=sum(item.id in usable for item in receptacles),
        poses=len(manifest.poses),
        errors=severities.count("error"),
        warnings=severities.count("warning"),
        tasks_as_is=tasks("as-is"),
        tasks_add_objects=tasks("add-objects"),
        tasks_substitute=tasks("substitute"),
    )


def read_rows(out: Path) -> Iterator[dict[str, str]]:
    if (out / HOUSES).exists():
        with (out / HOUSES).open(encoding="utf-8-sig", errors="replace", newline="") as stream:
            yield from (row for row in csv.DictReader(stream) if row.get("folder"))


def merge_rows(out: Path, summaries: list[Summary]) -> None:
    """Replaces these houses' rows and keeps the rest, as a stream, so memory stays flat."""
    columns = Summary.__struct_fields__
    fresh = {summary.folder: list(msgspec.structs.astuple(summary)) for summary in summaries}
    with _locked(out):
        rows = ([row.get(name) or "" for name in columns] for row in read_rows(out))
        kept = (
            row for row in rows if row[0] not in fresh and row[0].removeprefix("'") not in fresh
        )
        new = [fresh[folder] for folder in sorted(fresh, key=natural)]
        merged = heapq.merge(kept, new, key=lambda row: natural(row[0].removeprefix("'")))
        write_whole(out / HOUSES, csv_lines(columns, merged))


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = (out / ".lock").open("w")
    except OSError as error:
        raise AuditError(f"Cannot write in {out}: {error.strerror}.") from error
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
