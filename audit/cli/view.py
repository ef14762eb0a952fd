"""`audit view`."""

from pathlib import Path
from typing import Annotated

import typer

import audit
from audit.cli import flags
from audit.cli.output import show, show_json
from audit.cli.parsing import listed, workspace


def view(
    house: flags.OneHouse,
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    robot: flags.RobotName = None,
    doors: flags.DoorsOption = flags.Doors.AS_IS,
    without: flags.Without = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a PNG instead of opening a window.")
    ] = None,
    cut: Annotated[
        float, typer.Option(min=0.1, metavar="M", help="Cut away all above this height.")
    ] = 1.5,
    as_json: flags.AsJson = False,
) -> None:
    """Show the colliders, the navmesh and the poses in 3D. Needs the extra `view`."""
    scanned = audit.view(
        house,
        workspace(
            out, assets, dataset=dataset, robot=robot, doors=doors.value, without=listed(without)
        ),
        screenshot=screenshot,
        cut_m=cut,
    )
    if as_json:
        show_json({"manifest": scanned.file, "screenshot": screenshot})
    elif screenshot:
        show(f"Wrote {screenshot}")
