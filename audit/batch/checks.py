"""Keeps a house's slow checks, in `findings.json`, true to its files."""

import zlib
from functools import cache
from pathlib import Path

from audit.batch.owners import read_owner
from audit.batch.stamps import Stamp, digest_of, read_stamp
from audit.mjcf.file_cache import signature
from audit.scene.house_files import HouseFiles
from navmesh import AuditError
from navmesh.sources import source_digest, sources_behind
from reports.files.disk import read_bytes, to_json, write_whole
from reports.files.names import DEEP_FINDINGS
from reports.files.store import read_deep_findings
from reports.records.verdicts import Finding

DEEP_STAMP = ".checked"


def update_deep_findings(
    files: HouseFiles, folder: Path, stamp: Stamp, wanted: bool
) -> list[Finding]:
    """What was found once is looked for again when the house changes, `wanted` or not."""
    file = folder / DEEP_FINDINGS
    if not wanted and not file.exists():
        return []
    inputs = _inputs(files, stamp)
    if _is_current(folder, inputs):
        return read_deep_findings(folder)
    if not wanted and _found_nothing(folder):
        file.unlink(missing_ok=True)
        return []
    from audit.findings.deep import deep_findings

    found = deep_findings(files)
    write_whole(file, data := to_json(found))
    write_whole(folder / DEEP_STAMP, digest_of(inputs, zlib.crc32(data)))
    return found.findings


def check_manifest(manifest: Path) -> list[Finding]:
    """The slow checks for a house that was named by its manifest. Nothing is written."""
    folder = manifest.absolute().parent
    house = next((up for up in (folder, folder.parent) if read_owner(up)), folder)
    owner, stamp = read_owner(house), read_stamp(folder)
    files = owner.files(house) if owner else None
    if files is None or not files.xml.exists():
        if (folder / DEEP_FINDINGS).exists():  # Every scan renews or removes them.
            return read_deep_findings(folder)
        raise AuditError(
            "Its scene is not on this machine, so it cannot be checked in MuJoCo. Run `audit scan"
            " --deep` where the scene is, and copy the output folder again."
        )
    if not (stamp and str(files.xml) in stamp.files and stamp.files_are_unchanged()):
        raise AuditError(
            "Its house's files have changed or are not known, so it cannot be checked. Name the"
            " house instead, to scan it again."
        )
    if _is_current(folder, _inputs(files, stamp)):
        return read_deep_findings(folder)
    from audit.findings.deep import deep_findings

    return deep_findings(files).findings


def _inputs(files: HouseFiles, stamp: Stamp) -> str:
    other = files.other_variant
    return digest_of(_checker(), stamp.files_state, signature(str(other.xml)) if other else None)


@cache
def _checker() -> tuple[str, str]:
    from importlib.metadata import version  # Slow to import, and most scans never come here.

    return version("mujoco"), source_digest(sources_behind("audit.findings.deep"))


def _is_current(folder: Path, inputs: str) -> bool:
    file, stamp = folder / DEEP_FINDINGS, folder / DEEP_STAMP
    if not (file.exists() and stamp.exists()):
        return False
    return read_bytes(stamp) == digest_of(inputs, zlib.crc32(read_bytes(file))).encode()


def _found_nothing(folder: Path) -> bool:
    try:
        return not read_deep_findings(folder)
    except AuditError:
        return False
