"""A manifest in the formats that other programs read."""

from collections.abc import Callable

from navmesh import AuditError
from reports.exports.geojson import geojson_files
from reports.exports.meshes import glb_files, obj_files, pynavmesh_files
from reports.exports.occupancy import map_files
from reports.exports.tables import csv_files
from reports.records.manifest import Manifest

_FORMATS: dict[str, Callable[[Manifest], dict[str, bytes | str]]] = {
    "obj": obj_files,
    "glb": glb_files,
    "geojson": geojson_files,
    "molmospaces": map_files,
    "pynavmesh": pynavmesh_files,
    "csv": csv_files,
}
FORMAT_OF_SUFFIX = {f".{name}": name for name in ("obj", "glb", "geojson", "csv")} | {
    ".png": "molmospaces",
    ".txt": "pynavmesh",
}


def export_files(manifest: Manifest, format: str) -> dict[str, bytes | str]:
    """The contents of each file, by its name."""
    if format not in _FORMATS:
        raise AuditError(f"No export format '{format}'. There are: {', '.join(_FORMATS)}.")
    return _FORMATS[format](manifest)
