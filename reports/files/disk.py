"""Reads and writes files, whole or not at all, with errors that name the file."""

import io
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from navmesh import AuditError

T = TypeVar("T")

_encode = msgspec.json.Encoder().encode


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise AuditError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise AuditError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def write_whole(path: Path, data: bytes | str | Iterable[bytes | str]) -> None:
    """A reader, or a run that is killed, sees the old file or the new one and nothing between."""
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                for piece in [data] if isinstance(data, bytes | str) else data:
                    stream.write(
                        piece.encode(errors="replace") if isinstance(piece, str) else piece
                    )
            os.replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise AuditError(f"Cannot write {path}: {error.strerror}.") from error


def to_json(record: Any) -> bytes:
    """One list item to a line, so that files stay small and their diffs readable."""
    sections = []
    for key, value in msgspec.structs.asdict(record).items():
        if isinstance(value, list) and value:
            text = b"[\n" + b",\n".join(map(_encode, value)) + b"\n]"
        else:
            text = _encode(value)
        sections.append(_encode(key) + b":" + text)
    return b"{\n" + b",\n".join(sections) + b"\n}\n"


def read_json(path: Path, kind: type[T]) -> T:
    """For files that other programs or people wrote."""
    try:
        return msgspec.convert(json.loads(read_bytes(path)), kind, strict=False)
    except msgspec.ValidationError as error:
        raise AuditError(f"{path} is not laid out as expected: {error}.") from error
    except (ValueError, RecursionError) as error:
        raise AuditError(f"{path} is not valid JSON: {error}.") from error
