"""`audit path` and `audit export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import audit
from audit.cli import flags
from audit.cli.output import show, show_json, tell
from audit.cli.parsing import listed, parse_place, workspace


class Format(StrEnum):
    OBJ = "obj"
    GLB = "glb"
    GEOJSON = "geojson"
    MOLMOSPACES = "molmospaces"
    PYNAVMESH = "pynavmesh"
    CSV = "csv"


def path(
    house: flags.OneHouse,
    start: flags.Start,
    goal: flags.Goal,
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    robot: flags.RobotName = None,
    doors: flags.DoorsOption = flags.Doors.AS_IS,
    without: flags.Without = None,
    clearance: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=5,
            metavar="M",
            help="Keep the centre this far from things where there is room.",
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw it, as PNG or SVG.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Find the shortest path between two places."""
    places = parse_place(start), parse_place(goal)
    scanned = audit.open_house(
        house,
        workspace(
            out, assets, dataset=dataset, robot=robot, doors=doors.value, without=listed(without)
        ),
    )
    found = scanned.path(*places, clearance=clearance)
    rooms, corners = scanned.rooms_along(found.points), found.points.round(3).tolist()
    if plot:
        from reports.plots.route import plot_route

        plot_route(
            scanned.manifest, found.points, f"{start} to {goal}: {found.length_m:.2f} m", plot
        )
        tell(f"Wrote {plot}")
    snaps = {
        "start_snap_m": round(found.start_snap_m, 4),
        "goal_snap_m": round(found.goal_snap_m, 4),
    }
    if as_json:
        show_json(
            {
                "length_m": round(found.length_m, 3),
                "rooms": rooms,
                "points": corners,
                **snaps,
                "manifest": scanned.file,
            }
        )
        return
    show(
        f"{found.length_m:.3f} m from {start} to {goal}, in {scanned.label}"
        f" ({scanned.manifest.house.file})"
    )
    for end, moved in zip(("start", "goal"), snaps.values(), strict=True):
        if moved:
            show(f"The {end} was off the navmesh, and was moved {moved:.3f} m onto it.")
    show(f"Rooms: {' > '.join(rooms)}")
    show(f"Corners: {' '.join(f'({x:.2f}, {y:.2f})' for x, y in corners)}")


def export(
    house: flags.OneHouse,
    formats: Annotated[list[Format], typer.Option("--format", help="May be given more than once.")],
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    robot: flags.RobotName = None,
    doors: flags.DoorsOption = flags.Doors.AS_IS,
    without: flags.Without = None,
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Default: `export`, in the house's folder in OUT."),
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Write the navmesh, the map, or the poses and costs for other programs."""
    written = audit.export(
        house,
        [kind.value for kind in formats],
        workspace(
            out, assets, dataset=dataset, robot=robot, doors=doors.value, without=listed(without)
        ),
        to=to,
    )
    if as_json:
        show_json({"files": written})
    else:
        show("\n".join(f"Wrote {file}" for file in written))
