"""What is said about assets outside their MJCF: Objaverse's annotations and metadata files."""

import sys
from pathlib import Path
from typing import NamedTuple

from audit.library.json_stream import gzipped_entries
from audit.words.state_names import states_in_fields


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
    return {uid: annotation_of(fields) for uid, fields in gzipped_entries(path)}
