"""Whether a manifest is still what a scan would write."""

import hashlib
import zlib
from functools import cache
from pathlib import Path

import msgspec

from audit.mjcf.file_cache import Signature, signature
from navmesh.sources import source_digest, sources_behind
from reports.files.disk import write_whole
from reports.files.names import MANIFEST
from reports.records.summary import Summary

STAMP = ".inputs"


class Stamp(msgspec.Struct):
    """`files` are all that the scan read or looked for, and `files_state` how they were.

    `state` sums up the rest: the code, the settings and the manifest itself.
    """

    files: list[str]
    files_state: str
    state: str
    summary: Summary

    def files_are_unchanged(self) -> bool:
        return self.files_state == digest_of(list(map(signature, self.files)))


def scan_sources() -> list[Path]:
    """Our own files that a manifest and its row in `houses.csv` depend on."""
    choosing_ids = (Path(__file__).with_name(name) for name in ("ids.py", "job.py"))
    return [*sources_behind("audit.scanning", "reports.records.summary"), *choosing_ids]


@cache
def tool_digest() -> str:
    return source_digest(scan_sources())


def digest_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


def read_stamp(folder: Path) -> Stamp | None:
    try:
        return msgspec.json.decode(zlib.decompress((folder / STAMP).read_bytes()), type=Stamp)
    except (OSError, zlib.error, msgspec.DecodeError):
        return None


def current_stamp(folder: Path, settings: object) -> Stamp | None:
    """The manifest's stamp, if nothing that it depends on has changed."""
    stamp = read_stamp(folder)
    if stamp is None or not (folder / MANIFEST).is_file():
        return None
    same = stamp.state == _state(settings, (folder / MANIFEST).read_bytes())
    return stamp if same and stamp.files_are_unchanged() else None


def has_changed_since(folder: Path, xml: Path) -> bool:
    """Whether the house's files are no longer those that the folder's manifest was made from."""
    stamp = read_stamp(folder)
    if stamp and str(xml) in stamp.files:
        return not stamp.files_are_unchanged()
    try:  # It was copied here, or an earlier release wrote it.
        return xml.stat().st_ctime_ns > (folder / MANIFEST).stat().st_mtime_ns
    except OSError:
        return True


def write_stamp(
    folder: Path,
    settings: object,
    files: dict[str, Signature | None],
    manifest: bytes,
    summary: Summary,
) -> Stamp:
    stamp = Stamp(
        files=list(files),
        files_state=digest_of(list(files.values())),
        state=_state(settings, manifest),
        summary=summary,
    )
    write_whole(folder / STAMP, zlib.compress(msgspec.json.encode(stamp), 1))
    return stamp


def _state(settings: object, manifest: bytes) -> str:
    return digest_of(tool_digest(), settings, zlib.crc32(manifest))
