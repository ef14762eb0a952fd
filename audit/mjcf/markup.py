"""MJCF text for MuJoCo to parse, and what it says when it will not."""

import re
from collections.abc import Mapping

from navmesh import AuditError

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", '"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


def attribute_text(attributes: Mapping[str, str]) -> str:
    """Escaping every value is slow, and hardly any needs it."""
    text = "".join([f' {key}="{value}"' for key, value in attributes.items()])
    if "&" in text or "<" in text or "\n" in text or text.count('"') != 2 * len(attributes):
        return "".join(f' {key}="{value.translate(_ESCAPES)}"' for key, value in attributes.items())
    return text


def refusal(path: str, error: ValueError) -> AuditError:
    # The line numbers are those of the cut-down text, and would mislead.
    message = " ".join(re.sub(r",? (line|id) \d+", "", str(error)).split())
    return AuditError(f"MuJoCo cannot read {path}: {message}")
