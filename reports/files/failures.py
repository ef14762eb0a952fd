"""The mark on a manifest whose house has since failed to scan."""

import zlib
from contextlib import suppress
from pathlib import Path

from navmesh import AuditError
from reports.files.disk import read_bytes
from reports.files.names import FAILED, MANIFEST


class StaleManifestError(AuditError):
    """The manifest is from before a scan that failed."""


def mark_failed(folder: Path, message: str) -> None:
    # Written in place, as even a full disk takes an empty file, and that is mark enough.
    with suppress(OSError):
        mark = f"{_checksum(folder / MANIFEST)} {message}"
        (folder / FAILED).write_bytes(mark.encode(errors="replace"))


def clear_failed(folder: Path) -> bool:
    """Returns whether there was a mark."""
    if marked := (folder / FAILED).exists():
        (folder / FAILED).unlink(missing_ok=True)
    return marked


def check_not_stale(manifest: Path) -> None:
    """The mark is for the bytes that were there, so a manifest that is put in their place opens."""
    mark = manifest.with_name(FAILED)
    if manifest.name != MANIFEST or not (mark.exists() and manifest.exists()):
        return
    checksum, _, message = read_bytes(mark).decode(errors="replace").partition(" ")
    if checksum in ("", _checksum(manifest)):
        raise StaleManifestError(
            f"{manifest} is out of date: a later scan of its house failed. {message}\nScan the"
            " house again, with the same settings. To use the old manifest, copy it elsewhere, or"
            " load it with allow_stale=True."
        )


def _checksum(manifest: Path) -> str:
    return f"{zlib.crc32(manifest.read_bytes()):08x}"
