"""Keeps the exports in a house's folder true to its manifest."""

from pathlib import Path

from reports.files.disk import write_whole
from reports.files.names import EXPORT
from reports.records.manifest import Manifest


def renew_exports(folder: Path, manifest: Manifest) -> None:
    """Writes again those that are there, and no others."""
    there = {file.name: file for file in folder.glob(f"{EXPORT}/*")}
    if not there:
        return
    from reports.exports import FORMAT_OF_SUFFIX, export_files  # Most houses have none.

    for kind in filter(None, {FORMAT_OF_SUFFIX.get(file.suffix) for file in there.values()}):
        for name, data in export_files(manifest, kind).items():
            if name in there:
                write_whole(there[name], data)
