"""`audit diff` and `audit schema`."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

import audit
from audit.cli import flags
from audit.cli.output import show, show_json


def diff(
    old: Annotated[Path, typer.Argument(help="A manifest, or its folder.")],
    new: Annotated[Path, typer.Argument(help="The same.")],
    as_json: flags.AsJson = False,
) -> None:
    """Say what was added, removed or changed between two manifests."""
    found = audit.diff(old, new)
    if as_json:
        show_json(found)
        return
    for subject in found.added:
        show(f"added    {subject}")
    for subject in found.removed:
        show(f"removed  {subject}")
    for change in found.changed:
        before, after = (
            msgspec.json.encode(value).decode()[:100] for value in (change.old, change.new)
        )
        show(f"changed  {change.subject}: {change.field} {before} -> {after}")
    changed = len({change.subject for change in found.changed})
    same = not (found.added or found.removed or changed)
    show(
        "No differences."
        if same
        else f"{len(found.added)} added, {len(found.removed)} removed, {changed} changed."
    )


def schema(as_json: flags.AsJson = False) -> None:
    """Print the manifest's JSON Schema."""
    print(
        msgspec.json.format(
            msgspec.json.encode(audit.schema()), indent=0 if as_json else 2
        ).decode()
    )
