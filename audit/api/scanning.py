"""Scans of many houses."""

from dataclasses import dataclass
from pathlib import Path

from audit.batch.job import Outcome
from audit.batch.selection import Houses, Selection
from audit.batch.workspace import DEFAULT_WORKSPACE, PathLike, Workspace
from audit.options import UsageError
from reports.files.text import count, natural


@dataclass
class Scans:
    """`errors` tells of each name and house that failed or has no free floor, and of `strict`."""

    houses: list[Outcome]
    errors: list[str]


def scan_houses(
    houses: Houses,
    workspace: Workspace = DEFAULT_WORKSPACE,
    *,
    frozen: PathLike | None = None,
    renumber: bool = False,
    deep: bool = False,
    strict: bool = False,
) -> Scans:
    """Brings each house's manifest up to date. One that fails does not stop the rest.

    `strict` runs the `deep` checks too, and makes an error of any finding of that severity.
    """
    if frozen and renumber:
        raise UsageError("--frozen keeps ids and --renumber drops them: give one.")
    selection = Selection(workspace)
    found = selection.find(houses)
    manifests = [house for house in found if isinstance(house, Path)]
    if manifests and (deep or frozen or renumber):
        raise UsageError("--deep, --frozen and --renumber need a house, not a manifest.")
    scenes = [house for house in found if not isinstance(house, Path)]
    given = Path(frozen).absolute() if frozen else None
    outcomes = [
        *selection.read(manifests, strict),
        *selection.scan(scenes, given, renumber, deep or strict),
    ]
    outcomes.sort(key=lambda outcome: natural(outcome.summary.folder))
    for outcome in outcomes:
        if outcome.summary.islands == 0:
            selection.fail(f"{outcome.summary.folder}: the robot has no free floor to stand on.")
    errors = sum(outcome.summary.errors or 0 for outcome in outcomes)
    if strict and errors:
        selection.fail(f"--strict: {count(errors, 'finding')} of severity error.")
    return Scans(outcomes, selection.errors)
