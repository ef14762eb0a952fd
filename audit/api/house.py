"""One house: loading, scanning and driving it. Only the calls that need MuJoCo import it."""

from collections.abc import Sequence
from pathlib import Path

from audit.batch.job import Job, collector_paused
from audit.batch.likeness import check_same_house
from audit.batch.selection import Selection, StoredHouse
from audit.batch.workspace import DEFAULT_WORKSPACE, PathLike, Workspace
from audit.house import House, Location
from audit.options import UsageError
from navmesh import AuditError, Robot
from reports.files.calibrations import find_calibration
from reports.files.failures import check_not_stale
from reports.files.store import manifest_file, read_manifest
from reports.records.calibration import Calibration, Drive, Pace
from reports.records.manifest import DoorState


def load(manifest: PathLike, *, pace: Pace | None = None, allow_stale: bool = False) -> House:
    """A house from its manifest, or the folder that holds it. Needs no MuJoCo and no assets.

    `pace` chooses among the output folder's calibrations, for `travel_time`. A manifest whose house
    has since failed to scan is refused, unless `allow_stale`.
    """
    file = manifest_file(Path(manifest))
    if not allow_stale:
        check_not_stale(file)
    house = StoredHouse(file)()
    if pace:
        house.calibration = find_calibration(file, house.robot, pace)
    return house


def open_house(house: House | PathLike, workspace: Workspace = DEFAULT_WORKSPACE) -> House:
    """One house as a command takes it: a manifest is loaded, and any other brought up to date."""
    if isinstance(house, House):
        return house
    selection = Selection(workspace)
    found = selection.find_one(house)
    if isinstance(found, Path):
        return selection.load(found)
    return selection.scan_one(Job(found, workspace.folder, workspace.options))


def scan(
    house: PathLike,
    assets: PathLike | None = None,
    robot: PathLike | Robot = "rby1",
    *,
    dataset: str | None = None,
    out: PathLike | None = None,
    frozen: PathLike | None = None,
    doors: DoorState = "as-is",
    without: Sequence[str] = (),
    renumber: bool = False,
) -> House:
    """Scans one house: a name, a path to an MJCF file, or "demo".

    With `out`, it is as `audit scan`: the manifest is written there, reused while it is current,
    and keeps its ids. Without, nothing is written.
    """
    if frozen and renumber:
        raise UsageError("`frozen` keeps ids and `renumber` drops them: give one.")
    workspace = Workspace(
        out or "", assets, dataset=dataset, robot=robot, doors=doors, without=without
    )
    selection, given = Selection(workspace), Path(frozen) if frozen else None
    files = selection.find_one(house)
    if isinstance(files, Path):
        raise AuditError(f"{files} is a manifest, not a house's files. Open it with audit.load.")
    if out is not None:
        return selection.scan_one(Job(files, workspace.folder, workspace.options, given, renumber))
    from audit.scanning import scan_house

    earlier = [read_manifest(given)] if given else []
    with collector_paused():
        # The scene is freed here, before the collector would walk it.
        manifest = scan_house(files, workspace.options, earlier)[0]
    for old in earlier:
        check_same_house(old, manifest, files)
    return House(manifest, files=files)


def drive(
    house: House,
    start: Location,
    goal: Location,
    pace: Pace = "molmospaces",
    robot_model: PathLike | None = None,
    trace: PathLike | None = None,
) -> Drive:
    """Drives the base from one place to another in physics."""
    from audit.driving.driver import Driver

    return Driver(house, pace, Path(robot_model) if robot_model else None).drive(
        start, goal, Path(trace) if trace else None
    )


def calibrate(
    *houses: House,
    pace: Pace = "molmospaces",
    seed: int = 0,
    drives: int | None = None,
    durations: PathLike | None = None,
) -> Calibration:
    """Measures Navigate-to and the length grades. The houses then have `travel_time`."""
    from audit.calibration.run import Settings, run_calibration

    settings = Settings(
        pace=pace, seed=seed, drives=drives, durations=Path(durations) if durations else None
    )
    calibration, _ = run_calibration([lambda house=house: house for house in houses], settings)
    for house in houses:
        house.calibration = calibration
    return calibration
