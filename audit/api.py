"""The front door for programs. MuJoCo is only imported by the calls that need it."""

import os
from collections.abc import Sequence
from pathlib import Path

from audit.house import House, Place
from audit.options import ScanOptions, load_robot
from audit.scene.locate import HouseFiles, Locator
from navmesh import AuditError, Robot
from reports.files.store import MANIFEST, read_manifest
from reports.records.calibration import Calibration, Drive, Pace
from reports.records.manifest import DoorState

PathLike = str | os.PathLike[str]


def load(manifest: PathLike) -> House:
    """A house from its manifest, or the folder that holds it. Needs no MuJoCo and no assets."""
    path = Path(manifest)
    return House(read_manifest(path), path / MANIFEST if path.is_dir() else path)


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
    from audit.batch.job import Job, collector_paused, scan_or_reuse
    from audit.survey.assembly import scan_house

    files = find_one(house, assets, dataset)
    if isinstance(files, Path):
        raise AuditError(f"{files} is a manifest, not a house's files. Open it with audit.load.")
    leave_out = (without,) if isinstance(without, str) else tuple(sorted(set(without)))
    options = ScanOptions(
        load_robot(robot if isinstance(robot, Robot) else os.fspath(robot)), doors, leave_out
    )
    if out is not None:
        return scan_or_reuse(
            Job(files, Path(out), options, Path(frozen) if frozen else None, renumber)
        )
    with collector_paused():
        return House(
            scan_house(files, options, read_manifest(Path(frozen)) if frozen else None)[0],
            files=files,
        )


def find_one(
    house: PathLike, assets: PathLike | None = None, dataset: str | None = None
) -> HouseFiles | Path:
    found = Locator(Path(assets) if assets else None, dataset).find(os.fspath(house))
    if len(found) != 1:
        raise AuditError(f"'{house}' is {len(found)} houses, and this takes one.")
    return found[0]


def drive(
    house: House,
    start: Place,
    goal: Place,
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
