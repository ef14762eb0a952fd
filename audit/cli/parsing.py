"""From the words of a command line to the API's arguments."""

import math
from collections.abc import Sequence
from functools import partial

import typer

from audit.batch.workspace import Workspace
from audit.cli.output import progress, tell
from navmesh import AuditError

# A workspace that shows its progress and its messages.
workspace = partial(Workspace, progress=progress, tell=tell)


def listed(words: Sequence[str] | None) -> list[str]:
    """An option may be given more than once, and each time with commas."""
    return [name.strip() for word in words or () for name in word.split(",")]


def parse_place(text: str) -> str | list[float]:
    """`x,y` or `x,y,yaw` is a point, and anything else a name."""
    if text.startswith("--"):
        raise typer.BadParameter(f"No such option: {text}")
    try:
        numbers = [float(part) for part in text.strip("()[] ").split(",")]
    except ValueError:
        return text
    if len(numbers) not in (2, 3) or not all(map(math.isfinite, numbers)):
        raise AuditError(f"'{text}' is not a point: give x,y as finite numbers.")
    return numbers
