"""The note in a house's folder that says which file it belongs to."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from audit.scene.house_files import HouseFiles, from_path
from reports.files.disk import read_bytes, write_whole

OWNER = ".source"


class Owner(NamedTuple):
    """`relative` is the way from the folder to `xml`, which holds when both are copied or moved."""

    xml: Path
    relative: str | None = None
    assets: Path | None = None

    def from_folder(self, folder: Path) -> Path | None:
        return Path(os.path.normpath(folder.resolve() / self.relative)) if self.relative else None

    def files(self, folder: Path) -> HouseFiles:
        """Where the house is now: in a copy of a project, the copy's own."""
        moved = self.from_folder(folder)
        has_moved = moved and moved != _real(self.xml) and moved.exists()
        return from_path(moved if moved and has_moved else self.xml, self.assets)


def read_owner(folder: Path) -> Owner | None:
    if not (folder / OWNER).is_file():
        return None
    text = os.fsdecode(read_bytes(folder / OWNER))
    if text.startswith("/"):  # Release 0.1.0 wrote the path alone.
        return Owner(Path(text))
    try:
        note = json.loads(text)
        assets = Path(note["assets"]) if note["assets"] else None
        return Owner(Path(note["xml"]), note["relative"], assets)
    except (ValueError, KeyError, TypeError):
        return None


def write_owner(folder: Path, files: HouseFiles) -> None:
    note = {
        "xml": str(files.xml),
        "relative": os.path.relpath(_real(files.xml), folder.resolve()),
        "assets": os.path.abspath(files.assets.expanduser()) if files.assets else None,
    }
    data = json.dumps(note).encode()
    if not (folder / OWNER).is_file() or read_bytes(folder / OWNER) != data:
        write_whole(folder / OWNER, data)


def _real(xml: Path) -> Path:
    """The file itself may be a link into a cache, which is not where the scene is seen."""
    return xml.parent.resolve() / xml.name
