"""What is made from a manifest alone: exports, the 3D view, differences and the schema."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from audit.api.house import load, open_house
from audit.batch.workspace import DEFAULT_WORKSPACE, PathLike, Workspace
from audit.house import House
from navmesh import AuditError
from reports.files.disk import write_whole
from reports.files.names import EXPORT
from reports.files.text import file_name, printable
from reports.records.diff import Diff
from reports.records.diff import diff as compare
from reports.records.manifest import Manifest


def export(
    house: House | PathLike,
    formats: str | Sequence[str],
    workspace: Workspace = DEFAULT_WORKSPACE,
    *,
    to: PathLike | None = None,
) -> list[Path]:
    """Writes a house in other programs' formats, by default into `export` in its folder."""
    from reports.exports import export_files

    house = open_house(house, workspace)
    folder = Path(to) if to else _folder_for(house, workspace.folder) / EXPORT
    files: dict[str, bytes | str] = {}
    for kind in [formats] if isinstance(formats, str) else formats:
        files |= export_files(house.manifest, kind)
    for name, data in files.items():
        write_whole(folder / name, data)
    return [folder / name for name in files]


def _folder_for(house: House, out: Path) -> Path:
    """Beside its manifest, unless that lies outside the output folder."""
    if house.file is not None and house.file.absolute().is_relative_to(out.absolute()):
        return house.file.parent
    return out / file_name(house.manifest.house.dataset) / file_name(house.name)


def view(
    house: House | PathLike,
    workspace: Workspace = DEFAULT_WORKSPACE,
    *,
    screenshot: PathLike | None = None,
    cut_m: float = 1.5,
) -> House:
    """Shows a house in a 3D window until that is closed, or saves a PNG. Needs the extra `view`."""
    from reports.view.model import model_of
    from reports.view.window import require_viewer, save_screenshot, show_model

    if screenshot and Path(screenshot).suffix.lower() != ".png":
        raise AuditError(f"Cannot draw {screenshot}: its name must end in .png.")
    require_viewer()
    house = open_house(house, workspace)
    model = model_of(house.manifest, cut_m)
    workspace.tell(
        f"{house.label} ({house.manifest.house.file}), cut at {cut_m:g} m. The navmesh is light "
        "blue, moving parts are amber, poses are arrows, and what is cut off is pink."
    )
    if screenshot:
        save_screenshot(model, Path(screenshot))
    else:
        workspace.tell("Drag to turn, scroll to zoom, Ctrl-drag to move, and press Q to close.")
        show_model(model, printable(house.label))
    return house


def diff(old: House | PathLike, new: House | PathLike) -> Diff:
    """What was added, removed or changed between two houses, manifests, or their folders."""
    before, after = (each if isinstance(each, House) else load(each) for each in (old, new))
    return compare(before.manifest, after.manifest)


def schema() -> dict[str, Any]:
    """The manifest's JSON Schema."""
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, **msgspec.json.schema(Manifest)}
