"""A whole calibration, over one house or many."""

import multiprocessing
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from audit.calibration.durations import TIME_LIMIT_S, TIMELINE_S, VerbTimes, read_durations
from audit.calibration.episodes import Script, sample_scripts
from audit.calibration.grades import Timed, episode_record, grade_records, time_scripts
from audit.calibration.measuring import Measured, measure_base, measure_drives
from audit.calibration.timing import fit_timing, seconds_for
from audit.calibration.wording import TEMPLATE_VERSION
from audit.house import House
from audit.tasks.spec import load_tasks
from navmesh import AuditError, Robot
from reports.records.calibration import (
    Calibration,
    Drives,
    Episodes,
    Mishap,
    Pace,
    Sample,
    TimingModel,
)
from reports.records.manifest import SCHEMA_VERSION

_LEAST_CLEAN_DRIVES = 12


@dataclass(frozen=True)
class Settings:
    """`drives` is for all houses together, and `episodes` for each task of each house."""

    pace: Pace = "molmospaces"
    seed: int = 0
    drives: int | None = None
    episodes: int | None = None
    durations: Path | None = None
    robot_model: Path | None = None
    task_files: tuple[Path, ...] = ()
    success_rate: float = 0.9
    jobs: int = 1


class _HouseResult(NamedTuple):
    label: str
    robot: Robot
    drives: list[Measured]
    scripts: list[Script]


def run_calibration(
    houses: Sequence[Callable[[], House]],
    settings: Settings,
    progress: Callable[[Iterable[_HouseResult], int], Iterable[_HouseResult]] = lambda results, _: (
        results
    ),
) -> tuple[Calibration, Episodes]:
    """Each of `houses` opens one, so that only a few are in memory at a time."""
    if not houses:
        raise AuditError("There is no house to calibrate on.")
    measured = read_durations(settings.durations) if settings.durations else {}
    load_tasks(settings.task_files)  # A mistake in a file is told before any driving.
    robot = houses[0]().robot
    base_speed = measure_base(robot, settings.pace, settings.robot_model)
    results = list(progress(_each_house(houses, settings), len(houses)))
    if other := next((result for result in results if result.robot != robot), None):
        raise AuditError(
            f"{other.label} was scanned for another robot than {results[0].label}. Calibrate one"
            " robot at a time."
        )
    drives, model = _fit([drive for result in results for drive in result.drives], settings)

    scripts = [script for result in results for script in result.scripts]
    options = [VerbTimes(measured, seconds) for seconds in (TIME_LIMIT_S, TIMELINE_S)]
    timings = {times.label: time_scripts(scripts, model, times, settings.seed) for times in options}
    by_house: dict[str, dict[str, list[Timed]]] = defaultdict(
        lambda: {label: [] for label in timings}
    )
    for label, timed in timings.items():
        for each in timed:
            by_house[each.script.house][label].append(each)
    labels, rate = [result.label for result in results], settings.success_rate
    calibration = Calibration(
        schema_version=SCHEMA_VERSION,
        seed=settings.seed,
        robot=robot,
        houses=labels,
        base_speed=base_speed,
        drives=drives,
        timing_model=model,
        verb_times=options[0].records(),
        success_rate=rate,
        grades=grade_records(timings, None, rate),
        house_grades=[
            grade for label in labels for grade in grade_records(by_house[label], label, rate)
        ],
    )
    episodes = [
        episode_record(timed) for timed in timings[options[0].label] if timed.script.to_grade
    ]
    return calibration, Episodes(SCHEMA_VERSION, TEMPLATE_VERSION, settings.seed, episodes)


def _each_house(
    houses: Sequence[Callable[[], House]], settings: Settings
) -> Iterator[_HouseResult]:
    total = settings.drives or max(80, 12 * len(houses))
    shares = [total // len(houses) + (k < total % len(houses)) for k in range(len(houses))]
    work = partial(_in_house, settings, settings.episodes or min(max(40 // len(houses), 3), 8))
    if min(settings.jobs, len(houses)) == 1:
        yield from map(work, houses, shares)
        return
    pool = ProcessPoolExecutor(
        min(settings.jobs, len(houses)), multiprocessing.get_context("spawn")
    )
    try:
        yield from pool.map(work, houses, shares)
    finally:
        pool.shutdown(cancel_futures=True)


def _in_house(
    settings: Settings, samples: int, open_house: Callable[[], House], drives: int
) -> _HouseResult:
    """Seeded by the house's name, so that the order and the number of workers do not matter."""
    house = open_house()
    seeds = (
        random.Random(f"{settings.seed} {house.label} {stage}") for stage in ("drives", "episodes")
    )
    measured = list(measure_drives(house, drives, settings.pace, settings.robot_model, next(seeds)))
    scripts = sample_scripts(
        house, load_tasks(settings.task_files), samples, settings.pace, next(seeds)
    )
    return _HouseResult(house.label, house.robot, measured, scripts)


def _fit(measured: list[Measured], settings: Settings) -> tuple[Drives, TimingModel]:
    clean = [(each.drive, each.features) for each in measured if each.features is not None]
    if len(clean) < _LEAST_CLEAN_DRIVES:
        cause = next(
            (f" One failed with: {each.drive.cause}" for each in measured if each.drive.cause), ""
        )
        raise AuditError(
            f"Only {len(clean)} of {len(measured)} drives went cleanly from pose to pose, and a fit"
            f" needs {_LEAST_CLEAN_DRIVES}. Ask for more drives, or use a house with more usable"
            f" poses.{cause}"
        )
    held_out = np.random.default_rng(settings.seed).permutation(len(clean)) < len(clean) // 4
    seconds = np.array([drive.duration_s for drive, _ in clean])
    model = fit_timing(
        np.array([features for _, features in clean]), seconds, held_out, settings.pace
    )
    samples = [
        Sample(
            d.house,
            d.start,
            d.goal,
            d.geodesic_m or 0.0,
            *features[:2].round(3).tolist(),
            d.duration_s,
            seconds_for(model, features),
            bool(out),
        )  # type: ignore[call-arg]
        for (d, features), out in zip(clean, held_out, strict=True)
    ]
    drives = [each.drive for each in measured]
    mishaps = [Mishap(d.house, d.start, d.goal, d.cause) for d in drives if d.cause]
    return (
        Drives(
            len(drives),
            sum(d.arrived for d in drives),
            sum(bool(d.contacts) for d in drives),
            samples,
            mishaps,
        ),
        model,
    )
