"""Finds our own records in an output folder, and reads them back."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from navmesh import AuditError
from reports.files.disk import read_bytes, read_json
from reports.files.names import DEEP_FINDINGS, MANIFEST
from reports.records.manifest import SCHEMA_VERSION, Manifest
from reports.records.verdicts import DeepFindings, Finding

T = TypeVar("T")


class _Versioned(msgspec.Struct):
    schema_version: int


def read_record(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(read_bytes(path), type=kind)
    except msgspec.DecodeError:
        pass
    # Either it was saved again by an editor, or the slower reader will name what is wrong.
    version = read_json(path, _Versioned).schema_version
    if version > SCHEMA_VERSION:
        raise AuditError(
            f"{path} has schema version {version}, and this house-audit reads up to "
            f"{SCHEMA_VERSION}. Upgrade house-audit."
        )
    return read_json(path, kind)


def manifest_file(path: Path) -> Path:
    """Takes the file, or the folder that holds it."""
    return path / MANIFEST if path.is_dir() else path


def read_manifest(path: Path) -> Manifest:
    path = manifest_file(path)
    manifest = read_record(path, Manifest)
    poses, navmesh = len(manifest.poses), manifest.navmesh
    if len(manifest.costs_m) != poses or any(len(row) != poses for row in manifest.costs_m):
        raise AuditError(f"{path} is damaged: costs_m does not match its {poses} poses.")
    if sum(sum(island.rings) for island in navmesh.islands) != len(navmesh.vertices):
        raise AuditError(f"{path} is damaged: the navmesh's rings do not match its vertices.")
    uses = Counter(room.name for room in manifest.rooms)
    uses.update(address for item in manifest.objects for address in item.addresses)
    if twice := [address for address, number in uses.items() if number > 1]:
        raise AuditError(f"{path} is damaged: it gives the id '{twice[0]}' to two things.")
    return manifest


def read_deep_findings(folder: Path) -> list[Finding]:
    """None, unless the slow checks have been run on the house."""
    file = folder / DEEP_FINDINGS
    return read_record(file, DeepFindings).findings if file.exists() else []


def manifests_in(out: Path) -> Iterator[Path]:
    """Each house's manifest, followed by those of its other robots and what-if scans."""
    for folder in sorted(out.glob("*/*/")):
        yield from folder.glob(MANIFEST)
        yield from sorted(folder.glob(f"*/{MANIFEST}"))
