"""Tells whether a part of the report was drawn from the same input, by the same code."""

import hashlib
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from navmesh.sources import source_digest, sources_behind

T = TypeVar("T")

STAMP = ".drawn.json"


def stamp_of(*inputs: bytes | Path) -> str:
    """A file that cannot be read counts as empty: whoever needs it will say so."""
    digest = hashlib.sha256(_code_stamp())
    for each in inputs:
        try:
            data = each.read_bytes() if isinstance(each, Path) else each
        except OSError:
            data = b"?" if isinstance(each, Path) and each.exists() else b""
        digest.update(len(data).to_bytes(8) + data)
    return digest.hexdigest()[:24]


def read_stamp(folder: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode((folder / STAMP).read_bytes(), type=kind)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


@cache
def _code_stamp() -> bytes:
    templates = sorted(Path(__file__).with_name("templates").glob("*.html"))
    return source_digest([*sources_behind("reports.report"), *templates]).encode()
