"""What is said about assets outside their MJCF: Objaverse's annotations and metadata files."""

import gzip
import json
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from audit.scene.state_names import states_in_fields
from navmesh import AuditError

_CHUNK_CHARACTERS = 1 << 20
_LONGEST_RECORD = 32 * _CHUNK_CHARACTERS
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')
_END = re.compile(r"\s*\{?\s*\}\s*")


class Annotation(NamedTuple):
    """`states` are (state, evidence)."""

    category: str = ""
    states: tuple[tuple[str, str], ...] = ()


def annotation_of(fields: object) -> Annotation:
    if not isinstance(fields, dict):
        return Annotation()
    category = fields.get("category")
    return Annotation(
        sys.intern(category.strip()) if isinstance(category, str) else "",
        tuple(states_in_fields(fields)),
    )


def read_annotations(path: Path) -> dict[str, Annotation]:
    """By uid."""
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as stream:
            return {uid: annotation_of(fields) for uid, fields in _entries(stream)}
    except (OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise AuditError(f"{path.name} cannot be read: {reason}.") from error


def _entries(stream: IO[str]) -> Iterator[tuple[str, Any]]:
    """One JSON object's entries, one at a time: parsed whole, the descriptions take gigabytes."""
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
