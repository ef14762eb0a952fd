"""Times the sampled episodes, and sets them against the length grades."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from audit.calibration.durations import VerbTimes
from audit.calibration.episodes import GRADES, GradeSpec, Script
from audit.house.travel_time import seconds_for
from reports.records.calibration import Episode, Grade, Outlook, Spread, Subgoal, TimingModel

_WANTED_SHARE = 0.9
# A setting with fewer episodes than this says too little to be recommended.
_LEAST_EPISODES = 3


class Timed(NamedTuple):
    script: Script
    duration_s: float
    driving_s: list[float]


def time_scripts(
    scripts: Sequence[Script], model: TimingModel, times: VerbTimes, seed: int
) -> list[Timed]:
    rng, timed = random.Random(seed), []
    for script in scripts:
        seconds = [
            times.step_seconds(step.verb, seconds_for(model, step.trip), rng)
            for step in script.steps
        ]
        timed.append(
            Timed(
                script,
                round(script.planting_s + sum(map(sum, seconds)), 1),
                [pair[0] for pair in seconds],
            )
        )
    return timed


def episode_record(timed: Timed) -> Episode:
    script = timed.script
    subgoals = [
        Subgoal(
            phase=step.phase,
            verb=step.verb,
            arguments=step.arguments,
            text=step.text,
            pose=step.pose,
            navigation_s=seconds,
        )
        for step, seconds in zip(script.steps, timed.driving_s, strict=True)
    ]
    return Episode(
        house=script.house,
        task=script.task,
        verdict=script.verdict,
        grade=script.grades[0],
        request=script.request,
        start=script.start,
        planting_s=script.planting_s,
        planted=script.planted,
        chores=script.chores,
        duration_s=timed.duration_s,
        subgoals=subgoals,
    )


def grade_records(
    timings: dict[str, list[Timed]], house: str | None, success_rate: float
) -> list[Grade]:
    """`timings` has the same episodes under each set of times, by its label."""
    return [_grade(grade, timings, house, success_rate) for grade in GRADES]


def _grade(
    grade: GradeSpec, timings: dict[str, list[Timed]], house: str | None, success_rate: float
) -> Grade:
    suited = {
        label: [t for t in timed if grade.name in t.script.grades]
        for label, timed in timings.items()
    }
    lengths = [len(t.script.steps) for t in next(iter(suited.values())) if t.script.to_grade]
    record = partial(
        Grade,
        grade=grade.name,
        house=house,
        window_s=grade.window_s,
        base_task_window=grade.base_tasks,
        episodes=len(lengths),
    )
    if not lengths:
        need = "leaves work in three rooms" if grade.three_rooms else "is short enough"
        sentence = f"{grade.name}: no task that can be hosted {need}."
        return record(base_tasks=None, chance_of_finishing=None, outlooks=[], sentence=sentence)
    outlooks = [_outlook(grade, label, timed) for label, timed in suited.items()]
    chance = round(fmean(success_rate**length for length in lengths), 4)
    sentence = (
        _sentence(grade, outlooks, lengths)
        + f" At {success_rate:.0%} for each base task, {chance:.1%} are finished."
    )
    return record(
        base_tasks=_spread(lengths),
        chance_of_finishing=chance,
        outlooks=outlooks,
        sentence=sentence,
    )


def _outlook(grade: GradeSpec, label: str, timed: list[Timed]) -> Outlook:
    built = [t for t in timed if t.script.to_grade]
    durations = [t.duration_s for t in built]
    by_chores = _shares(grade, [(t.script.chore_steps, t.duration_s) for t in timed])
    by_length = _shares(grade, [(len(t.script.steps), t.duration_s) for t in timed])
    return Outlook(
        times=label,
        duration_s=_spread(durations),
        share_inside=round(fmean(_is_inside(grade, seconds) for seconds in durations), 3),
        navigation_share=round(sum(sum(t.driving_s) for t in built) / sum(durations), 3),
        best_chores=_good_run(by_chores),
        best_base_tasks=_good_run(by_length),
        best_share=round(max(by_length.values(), default=0.0), 3),
        durations_s=durations,
        closest_chores=max(by_chores, key=by_chores.__getitem__, default=None),
        closest_base_tasks=max(by_length, key=by_length.__getitem__, default=None),
    )


def _is_inside(grade: GradeSpec, seconds: float) -> bool:
    return grade.window_s[0] <= seconds <= grade.window_s[1]


def _shares(grade: GradeSpec, episodes: list[tuple[int, float]]) -> dict[int, float]:
    """For each setting, the share of its episodes inside the window."""
    groups = defaultdict(list)
    for setting, seconds in sorted(episodes):
        groups[setting].append(_is_inside(grade, seconds))
    return {
        setting: fmean(inside)
        for setting, inside in groups.items()
        if len(inside) >= _LEAST_EPISODES
    }


def _good_run(shares: dict[int, float]) -> tuple[int, int] | None:
    """The longest run of settings that all put enough episodes inside."""
    best, run = list[int](), list[int]()
    for setting, share in shares.items():
        run = [*run, setting] if share >= _WANTED_SHARE else []
        best = max(best, run, key=len)
    return (best[0], best[-1]) if best else None


def _spread(values: Sequence[float]) -> Spread:
    return Spread(*np.percentile(values, [0, 10, 50, 90, 100]).round(1).tolist())


def span_text(span: tuple[int, int] | None) -> str:
    return (
        "none" if span is None else str(span[0]) if span[0] == span[1] else f"{span[0]}-{span[1]}"
    )


def _sentence(grade: GradeSpec, outlooks: list[Outlook], lengths: list[int]) -> str:
    main, (low, high) = outlooks[0], grade.window_s
    text = (
        f"{grade.name}: with {span_text((min(lengths), max(lengths)))} base tasks, an episode takes"
        f" a median {main.duration_s.median / 60:.1f} min, and {main.share_inside:.0%} fall within"
        f" {low / 60:g}-{high / 60:g} min ({main.times})."
    )
    if main.best_base_tasks:
        chores = f", or {span_text(main.best_chores)} of chores," if main.best_chores else ""
        text += f" {span_text(main.best_base_tasks)} base tasks{chores} would put 90% inside."
    elif main.closest_base_tasks is not None:
        text += (
            f" No length puts 90% inside; {main.closest_base_tasks} base tasks come closest, with"
            f" {main.best_share:.0%}."
        )
    return text + "".join(
        f" With {other.times}: {other.share_inside:.0%} inside." for other in outlooks[1:]
    )
