"""Calibrations and their episodes on disk: one pair of files for each robot, base and pace."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from navmesh import AuditError, Robot
from reports.files.disk import to_json, write_whole
from reports.files.names import CALIBRATION, EPISODES
from reports.files.store import read_record
from reports.files.text import file_name
from reports.records.calibration import Calibration, Episodes, Pace


def write_calibration(calibration: Calibration, episodes: Episodes, out: Path) -> list[Path]:
    """Returns the two files. The first that an output folder gets have the plain names."""
    file = _file_for(calibration, out)
    episodes_file = out / (Path(EPISODES).stem + file.name.removeprefix(Path(CALIBRATION).stem))
    write_whole(episodes_file, to_json(episodes))
    write_whole(file, to_json(calibration))
    return [file, episodes_file]


def _file_for(calibration: Calibration, out: Path) -> Path:
    taken = set()
    for file in calibrations_in(out):
        with suppress(AuditError):  # A damaged one is mended by calibrating again.
            if _subject(read_record(file, Calibration)) == _subject(calibration):
                return file
            taken.add(file.name)
    if CALIBRATION not in taken:
        return out / CALIBRATION
    robot, pace = file_name(calibration.robot.name), calibration.base_speed.pace
    stem = f"{Path(CALIBRATION).stem}.{robot}.{pace}"
    names = (f"{stem}.json" if number == 1 else f"{stem}.{number}.json" for number in count(1))
    return out / next(name for name in names if name not in taken)


def _subject(calibration: Calibration) -> tuple[object, ...]:
    return calibration.robot, calibration.base_speed.pace, calibration.base_speed.base


def calibrations_in(out: Path) -> list[Path]:
    """The first that was made, then those for other robots, bases and paces."""
    return [*out.glob(CALIBRATION), *sorted(out.glob(f"{Path(CALIBRATION).stem}.*.json"))]


def find_calibration(manifest: Path | None, robot: Robot, pace: Pace | None = None) -> Calibration:
    """The robot's, in the manifest's output folder. With no `pace`, MolmoSpaces' comes first."""
    folders = manifest.absolute().parents[2:4] if manifest else []
    files = next(filter(None, map(calibrations_in, folders)), [])
    every = [read_record(file, Calibration) for file in files]
    fitting = [c for c in every if c.robot == robot and pace in (None, c.timing_model.pace)]
    if fitting:
        return min(fitting, key=lambda each: each.timing_model.pace != "molmospaces")
    wanted = f"{robot.name} at the {pace} pace" if pace else robot.name
    others = ", ".join(f"{each.robot.name} ({each.timing_model.pace})" for each in every)
    there = f" Those there are for another robot or pace: {others}." if others else ""
    raise AuditError(
        f"travel_time needs a calibration for {wanted}. Run `audit calibrate` into the manifest's"
        f" output folder, or call audit.calibrate(house).{there}"
    )
