"""A calibration over many houses, into the output folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from audit.api.judging import judge_and_keep
from audit.batch.selection import Houses, Selection, StoredHouse
from audit.batch.workspace import DEFAULT_WORKSPACE, PathLike, Workspace
from audit.calibration.run import Settings, Sharing, run_calibration
from audit.tasks.spec import load_tasks
from reports.files.calibrations import write_calibration
from reports.files.store import read_manifest
from reports.records.calibration import Calibration, Pace


@dataclass
class CalibrationRun:
    """`files` are the calibration's and its episodes'."""

    calibration: Calibration
    files: list[Path]
    errors: list[str]


def calibrate_houses(
    houses: Houses,
    workspace: Workspace = DEFAULT_WORKSPACE,
    *,
    pace: Pace = "molmospaces",
    seed: int = 0,
    drives: int | None = None,
    episodes: int | None = None,
    durations: PathLike | None = None,
    robot_model: PathLike | None = None,
    task_files: Sequence[PathLike] = (),
    success_rate: float = 0.9,
) -> CalibrationRun:
    """Measures the base's speed, Navigate-to and the length grades, and writes them."""
    settings = Settings(
        pace=pace,
        seed=seed,
        drives=drives,
        episodes=episodes,
        durations=Path(durations) if durations else None,
        robot_model=Path(robot_model).absolute() if robot_model else None,
        task_files=tuple(Path(file).absolute() for file in task_files),
        success_rate=success_rate,
    )
    selection = Selection(workspace)
    return calibrate_stored(selection, selection.stored(houses), settings)


def calibrate_stored(
    selection: Selection, stored: Sequence[StoredHouse], settings: Settings
) -> CalibrationRun:
    workspace = selection.workspace
    sharing = Sharing(
        pool=workspace.pool,
        manifests=[house.file for house in stored],
        progress=workspace.progress,
        fail=selection.fail,
    )
    for house in stored if settings.task_files else ():
        judge_and_keep(house, read_manifest(house.file), load_tasks(settings.task_files), workspace)
    calibration, episodes = run_calibration(stored, settings, sharing)
    files = write_calibration(calibration, episodes, workspace.folder)
    return CalibrationRun(calibration, files, selection.errors)
