"""Whether a manifest is still what a scan would write."""

import hashlib
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from audit.scene.file_cache import Signature, signature
from reports.files.disk import write_whole
from reports.files.store import MANIFEST
from reports.records.summary import Summary

_STAMP = ".inputs"


class _Stamp(msgspec.Struct):
    """`files` are all that the scan read or looked for, and `state` a digest of how they were."""

    files: list[str]
    state: str
    summary: Summary


@cache
def tool_digest() -> int:
    """Of the sources, since an install from git changes without a new version number."""
    root, digest = Path(__file__).parents[2], 0
    for package in ("audit", "reports", "standing_poses", "navmesh"):
        for source in sorted((root / package).rglob("*")):
            if source.suffix in (".py", ".toml"):
                digest = zlib.crc32(source.read_bytes(), digest)
    return digest


def _state(settings: object, signatures: Iterable[Signature | None], manifest: bytes) -> str:
    parts = (tool_digest(), settings, list(signatures), zlib.crc32(manifest))
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


def current_summary(folder: Path, settings: object) -> Summary | None:
    """The manifest's summary, if nothing that it depends on has changed."""
    try:
        stamp = msgspec.json.decode(zlib.decompress((folder / _STAMP).read_bytes()), type=_Stamp)
        state = _state(settings, map(signature, stamp.files), (folder / MANIFEST).read_bytes())
    except (OSError, zlib.error, msgspec.DecodeError):
        return None
    return stamp.summary if state == stamp.state else None


def write_stamp(
    folder: Path,
    settings: object,
    files: dict[str, Signature | None],
    manifest: bytes,
    summary: Summary,
) -> None:
    stamp = _Stamp(list(files), _state(settings, files.values(), manifest), summary)
    write_whole(folder / _STAMP, zlib.compress(msgspec.json.encode(stamp), 1))
