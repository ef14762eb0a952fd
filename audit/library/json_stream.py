"""Reads a large gzipped JSON object one entry at a time. Parsed whole, it can take gigabytes."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from navmesh import AuditError

_CHUNK_CHARACTERS = 1 << 20
_LONGEST_RECORD = 32 * _CHUNK_CHARACTERS
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')
_END = re.compile(r"\s*\{?\s*\}\s*")


def gzipped_entries(path: Path) -> Iterator[tuple[str, Any]]:
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as stream:
            yield from _entries(stream)
    except (OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise AuditError(f"{path.name} cannot be read: {reason}.") from error


def _entries(stream: IO[str]) -> Iterator[tuple[str, Any]]:
    decode, text, start = json.JSONDecoder().raw_decode, "", 0
    while more := stream.read(_CHUNK_CHARACTERS):
        text, start = text[start:] + more, 0
        while key := _KEY.match(text, start):
            try:
                value, end = decode(text, key.end())
            except json.JSONDecodeError:
                break  # The rest of it is in the next chunk.
            if end == len(text):
                break
            yield json.loads(key[1]), value
            start = end
        if len(text) - start > _LONGEST_RECORD:
            break
    if not _END.fullmatch(text, start):
        raise ValueError("it is cut short, or is not a JSON object of records")
