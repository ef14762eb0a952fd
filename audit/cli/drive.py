"""`audit drive`."""

from pathlib import Path
from typing import Annotated

import typer

import audit
from audit.cli import flags
from audit.cli.output import show, show_json, tell
from audit.cli.parsing import listed, parse_place, workspace


def drive(
    house: flags.OneHouse,
    start: flags.Start,
    goal: flags.Goal,
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    robot: flags.RobotName = None,
    doors: flags.DoorsOption = flags.Doors.AS_IS,
    without: flags.Without = None,
    pace: flags.PaceOption = flags.Paces.MOLMOSPACES,
    robot_model: flags.RobotModel = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw it, as PNG or SVG.")
    ] = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Animate it.")] = None,
    trace: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Record each step, with maps.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Drive the base between two places in physics. Exit 1 unless it arrives with no contact."""
    places = parse_place(start), parse_place(goal)
    scanned = audit.open_house(
        house,
        workspace(
            out, assets, dataset=dataset, robot=robot, doors=doors.value, without=listed(without)
        ),
    )
    result = audit.drive(scanned, *places, pace.value, robot_model, trace)
    if plot or gif:
        from reports.plots.route import animate_drive, plot_drive

        for draw, file in ((plot_drive, plot), (animate_drive, gif)):
            if file:
                draw(scanned.manifest, result, file)
    for file in filter(None, (plot, gif, trace and trace / "trace.jsonl")):
        tell(f"Wrote {file}")
    if as_json:
        show_json(result)
    else:
        show(
            f"{'Arrived' if result.arrived else 'Did not arrive'} after {result.duration_s:.1f} s,"
            f" simulated: {result.base}, {result.pace} pace"
        )
        show(f"  House     {scanned.label} ({scanned.manifest.house.file})")
        show(
            f"  Distance  {result.distance_m:.2f} m, against a geodesic of"
            f" {result.geodesic_m or 0:.2f} m"
        )
        show(
            f"  Speed     {result.mean_speed_mps:.2f} m/s mean, {result.peak_speed_mps:.2f} m/s"
            " peak"
        )
        show(f"  Contacts  {', '.join(result.contacts) or 'none'}")
        for note in (*result.notes, *filter(None, [result.cause])):
            show(f"  {note}")
    if not result.arrived or result.contacts:
        raise typer.Exit(1)
