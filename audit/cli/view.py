"""`audit view`."""

from pathlib import Path
from typing import Annotated

import typer

from audit.cli import flags
from audit.cli.output import show, show_json, tell
from audit.cli.selection import Selection
from navmesh import AuditError
from reports.files.text import printable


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
    from reports.view.model import model_of
    from reports.view.window import require_viewer, save_screenshot, show_model

    if screenshot and screenshot.suffix.lower() != ".png":
        raise AuditError(f"Cannot draw {screenshot}: its name must end in .png.")
    require_viewer()
    scanned = Selection(assets, out, dataset, robot, doors, without or ()).one(house)
    model = model_of(scanned.manifest, cut)
    tell(
        f"{scanned.label} ({scanned.manifest.house.file}), cut at {cut:g} m. The navmesh is light "
        "blue, moving parts are amber, poses are arrows, and what is cut off is pink."
    )
    if screenshot:
        save_screenshot(model, screenshot)
    else:
        tell("Drag to turn, scroll to zoom, Ctrl-drag to move, and press Q to close.")
        show_model(model, printable(scanned.label))
    if as_json:
        show_json({"manifest": scanned.file, "screenshot": screenshot})
    elif screenshot:
        show(f"Wrote {screenshot}")
