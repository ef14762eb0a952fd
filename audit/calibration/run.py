"""A whole calibration, over one house or many."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from audit.calibration.durations import TIME_LIMIT_S, TIMELINE_S, VerbTimes, read_durations
from audit.calibration.episodes import Script, sample_scripts
from audit.calibration.grades import Timed, episode_record, grade_records, time_scripts
from audit.calibration.measuring import Measured, measure_base, measure_drives
from audit.calibration.timing import fit_timing
from audit.calibration.wording import TEMPLATE_VERSION
from audit.house import House
from audit.house.travel_time import seconds_for
from audit.tasks.spec import load_tasks
from audit.workers.child import Failure
from audit.workers.pool import USUAL_TIMEOUT_S, Pool
from navmesh import AuditError, Robot
from reports.progress import Progress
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
# Far more than a drive, or an episode of each task, takes. Only a hang should meet the time-out.
_MOST_S_EACH = 10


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


@dataclass(frozen=True)
class Sharing:
    """How to share out houses that are on disk. `fail` hears of each that is left out."""

    pool: Pool
    manifests: Sequence[Path]
    progress: Progress
    fail: Callable[[str], None]


class _Share(NamedTuple):
    """One house's part. `episodes` are for each of its tasks."""

    number: int
    open_house: Callable[[], House]
    drives: int
    episodes: int
    settings: Settings


class _HouseResult(NamedTuple):
    label: str
    robot: Robot
    drives: list[Measured]
    scripts: list[Script]


def run_calibration(
    houses: Sequence[Callable[[], House]],
    settings: Settings,
    sharing: Sharing | None = None,
) -> tuple[Calibration, Episodes]:
    """Each of `houses` opens one, so that only a few are in memory at a time."""
    if not houses:
        raise AuditError("There is no house to calibrate on.")
    measured = read_durations(settings.durations) if settings.durations else {}
    load_tasks(settings.task_files)  # A mistake in a file is told before any driving.
    robot = houses[0]().robot
    base_speed = measure_base(robot, settings.pace, settings.robot_model)
    results = _each_house(houses, settings, sharing)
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
    houses: Sequence[Callable[[], House]], settings: Settings, sharing: Sharing | None
) -> list[_HouseResult]:
    each, extra = divmod(settings.drives or max(80, 12 * len(houses)), len(houses))
    episodes = settings.episodes or min(max(40 // len(houses), 3), 8)
    shares = [
        _Share(k, house, drives=each + (k < extra), episodes=episodes, settings=settings)
        for k, house in enumerate(houses)
    ]
    if sharing is None:
        return list(map(_in_house, shares))

    def inputs(share: _Share) -> list[Path]:
        return [sharing.manifests[share.number], *settings.task_files]

    finishing = sharing.pool.run(
        _in_house,
        shares,
        usual_timeout_s=USUAL_TIMEOUT_S + _MOST_S_EACH * (each + episodes),
        # A robot's model can name further files, whose changes would go unseen.
        resume_on=None if settings.robot_model else inputs,
    )
    results = {}
    for share, result in sharing.progress(finishing, len(shares), "Driving"):
        if isinstance(result, Failure):
            sharing.fail(f"{sharing.manifests[share.number].parent}: {result.message}")
        else:
            results[share.number] = result
    return [results[number] for number in sorted(results)]


def _in_house(share: _Share) -> _HouseResult:
    """Seeded by the house's name, so that the order and the number of workers do not matter."""
    house, settings = share.open_house(), share.settings
    seeds = (
        random.Random(f"{settings.seed} {house.label} {stage}") for stage in ("drives", "episodes")
    )
    measured = list(
        measure_drives(house, share.drives, settings.pace, settings.robot_model, next(seeds))
    )
    scripts = sample_scripts(
        house, load_tasks(settings.task_files), share.episodes, settings.pace, next(seeds)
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
            house=d.house,
            start=d.start,
            goal=d.goal,
            geodesic_m=d.geodesic_m or 0.0,
            distance_m=float(features[0].round(3)),
            turn_rad=float(features[1].round(3)),
            duration_s=d.duration_s,
            predicted_s=seconds_for(model, features),
            held_out=bool(out),
        )
        for (d, features), out in zip(clean, held_out, strict=True)
    ]
    drives = [each.drive for each in measured]
    mishaps = [Mishap(d.house, d.start, d.goal, d.cause) for d in drives if d.cause]
    return (
        Drives(
            count=len(drives),
            arrived=sum(d.arrived for d in drives),
            with_contact=sum(bool(d.contacts) for d in drives),
            samples=samples,
            mishaps=mishaps,
        ),
        model,
    )
