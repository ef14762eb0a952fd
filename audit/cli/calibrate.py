"""`audit calibrate`."""

from typing import Annotated

import typer

import audit
from audit.cli import flags
from audit.cli.output import finish, show, show_json, show_table, tell
from audit.cli.parsing import workspace
from reports.records.calibration import Calibration


def calibrate(
    houses: flags.Houses,
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    robot: flags.RobotName = None,
    pace: flags.PaceOption = flags.Paces.MOLMOSPACES,
    robot_model: flags.RobotModel = None,
    seed: flags.Seed = 0,
    drives: Annotated[
        int | None,
        typer.Option(min=12, max=1_000_000, help="In all. Default: 12 a house, and at least 80."),
    ] = None,
    episodes: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="For each task of each house. Default: 3 to 8."),
    ] = None,
    durations: flags.Durations = None,
    success_rate: Annotated[float, typer.Option(min=0, max=1, help="Of one base task.")] = 0.9,
    task_files: flags.TaskFiles = None,
    jobs: flags.Jobs = None,
    timeout: flags.Timeout = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Measure the base's speed and Navigate-to, and check the length grades L1-L3."""
    run = audit.calibrate_houses(
        houses,
        workspace(
            out,
            assets,
            dataset=dataset,
            robot=robot,
            jobs=jobs,
            timeout_s=timeout,
            scheduler=scheduler,
        ),
        pace=pace.value,
        seed=seed,
        drives=drives,
        episodes=episodes,
        durations=durations,
        robot_model=robot_model,
        task_files=task_files or (),
        success_rate=success_rate,
    )
    if as_json:
        show_json(run.calibration)
    else:
        _show(run.calibration)
    (tell if as_json else show)(f"\nWrote {' and '.join(map(str, run.files))}")
    finish(run.errors)


def _setting(good: tuple[int, int] | None, closest: int | None) -> str:
    from audit.calibration.grades import span_text

    return span_text(good) + (
        f" (closest: {closest})" if good is None and closest is not None else ""
    )


def _show(calibration: Calibration) -> None:
    base, drives, model = calibration.base_speed, calibration.drives, calibration.timing_model
    show(
        f"Base: {base.cruise_mps:.3f} m/s, {base.turn_radps:.2f} rad/s, settles in"
        f" {base.settling_s:.2f} s. {base.label}"
    )
    show(f"Drives: {drives.arrived} of {drives.count} arrived, {drives.with_contact} with contact.")
    for mishap in drives.mishaps[:5]:
        show(f"  {mishap.house}, {mishap.start} to {mishap.goal}: {mishap.cause}")
    terms = "".join(f" {weight:+.2f} x {name}" for name, weight in model.coefficients.items())
    show(
        f"Navigate-to: seconds = {model.intercept_s:.2f}{terms}, off by {model.held_out_error:.1%}"
        f" on {model.held_out} held-out drives ({model.held_out_error_without_slowing or 0:.1%}"
        " from distance and turning alone)."
    )
    for column, outlook in enumerate(
        next((g.outlooks for g in calibration.grades if g.outlooks), [])
    ):
        show(f"\nWith {outlook.times}:")
        rows = [
            (
                grade.grade,
                "-".join(f"{seconds / 60:g}" for seconds in grade.window_s),
                grade.episodes,
                " / ".join(
                    f"{s / 60:.1f}"
                    for s in (o.duration_s.p10, o.duration_s.median, o.duration_s.p90)
                ),
                f"{o.share_inside:.0%}",
                f"{o.navigation_share:.0%}",
                _setting(o.best_base_tasks, o.closest_base_tasks),
                _setting(o.best_chores, o.closest_chores),
            )
            for grade in calibration.grades
            for o in grade.outlooks[column : column + 1]
        ]
        show_table(
            (
                "grade",
                "window, min",
                "episodes",
                "10% / median / 90%",
                "inside",
                "driving",
                "base tasks for 90%",
                "of them chores",
            ),
            rows,
        )
    show()
    for grade in calibration.grades:
        show(grade.sentence)
