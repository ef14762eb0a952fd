"""`audit scan`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

import audit
from audit.cli import flags
from audit.cli.output import finish, show, show_json, show_table
from audit.cli.parsing import listed, workspace
from reports.files.names import HOUSES
from reports.files.store import read_manifest
from reports.files.text import count

if TYPE_CHECKING:
    from audit.batch.job import Outcome

_FINDINGS_SHOWN, _HOUSES_SHOWN = 8, 40
_COLUMNS = {
    "folder": "house",
    "status": "status",
    "rooms": "rooms",
    "rooms_cut_off": "cut off",
    "free_m2": "free m²",
    "joints": "joints",
    "poses": "poses",
    "errors": "errors",
    "warnings": "warnings",
    "source": "read from",
}


def scan(
    houses: flags.Houses,
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    robot: flags.RobotName = None,
    frozen: Annotated[
        Path | None, typer.Option(metavar="MANIFEST", help="Keep this manifest's ids.")
    ] = None,
    renumber: Annotated[
        bool, typer.Option("--renumber", help="Drop the ids of the manifest in OUT.")
    ] = False,
    doors: flags.DoorsOption = flags.Doors.AS_IS,
    without: flags.Without = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="As --deep, and exit 1 if a finding is an error.")
    ] = False,
    deep: Annotated[
        bool, typer.Option("--deep", help="Also run the slow checks, into findings.json.")
    ] = False,
    jobs: flags.Jobs = None,
    timeout: flags.Timeout = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Write each house's manifest: addresses, navmesh, standing poses and costs."""
    settings = workspace(
        out,
        assets,
        dataset=dataset,
        robot=robot,
        doors=doors.value,
        without=listed(without),
        jobs=jobs,
        timeout_s=timeout,
        scheduler=scheduler,
    )
    scans = audit.scan_houses(
        houses, settings, frozen=frozen, renumber=renumber, deep=deep, strict=strict
    )
    if as_json:
        show_json({"houses": list(map(_row, scans.houses)), "errors": scans.errors})
    elif len(scans.houses) > 1:
        _show_batch(scans.houses, out)
    elif scans.houses and (file := scans.houses[0].file):
        _show_house(scans.houses[0], file)
    finish(scans.errors)


def _row(outcome: "Outcome") -> dict[str, object]:
    extra = {"manifest": outcome.file, "source": outcome.source, "unchanged": outcome.skipped}
    return msgspec.structs.asdict(outcome.summary) | extra


def _show_batch(outcomes: "list[Outcome]", out: Path) -> None:
    if len(outcomes) <= _HOUSES_SHOWN:
        rows = map(_row, outcomes)
        cells = (["" if row[key] is None else row[key] for key in _COLUMNS] for row in rows)
        show_table(list(_COLUMNS.values()), cells)
    failed, unchanged = sum(o.failed for o in outcomes), sum(o.skipped for o in outcomes)
    show(
        f"{len(outcomes) - failed - unchanged:,} scanned, {unchanged:,} unchanged, {failed:,}"
        f" failed. See {out / HOUSES}"
    )


def _show_house(outcome: "Outcome", file: Path) -> None:
    manifest, row = outcome.manifest or read_manifest(file), _row(outcome)
    house, robot = manifest.house, manifest.robot
    things = sum(item.kind == "pickup" for item in manifest.objects)
    verdicts = Counter(task.verdict for task in manifest.tasks)
    rooms = [room.name + ("" if room.reachable else " (cut off)") for room in manifest.rooms]
    islands = count(len(manifest.navmesh.islands), "island")
    jointed = f"{row['articulated']} articulated with {row['joints']} joints"
    lines = {
        "Read": row["source"],
        "Rooms": ", ".join(rooms),
        "Free floor": f"{row['free_m2']} of {row['floor_m2']} m², in {islands}",
        "Objects": f"{row['objects']}: {things} to pick up, {jointed}",
        "Receptacles": f"{row['receptacles_reachable']} of {row['receptacles']} within reach",
        "Poses": f"{row['poses']}, and {count(len(manifest.unreachable), 'target')} with none",
        "Tasks": ", ".join(f"{number} {verdict}" for verdict, number in verdicts.most_common()),
    }
    show(f"{house.dataset}/{house.name}, for {robot.name} (radius {robot.radius_m:g} m)")
    for label, text in lines.items():
        show(f"  {label:<13}{text}")
    findings = outcome.deep_findings + manifest.findings
    loud = sorted((f for f in findings if f.severity != "info"), key=lambda f: f.severity)
    errors = sum(finding.severity == "error" for finding in loud)
    show(
        f"  Findings     {count(errors, 'error')}, {count(len(loud) - errors, 'warning')},"
        f" {len(findings) - len(loud)} usual"
    )
    # One of each kind first, so that many of one kind do not hide another.
    codes = [finding.code for finding in loud]
    for index in sorted(
        sorted(range(len(loud)), key=lambda k: k - codes.index(codes[k]))[:_FINDINGS_SHOWN]
    ):
        shown = loud[index]
        show(f"    {shown.severity} {shown.code}, {shown.subject}: {shown.message}")
    if len(loud) > _FINDINGS_SHOWN:
        show(f"    ... and {len(loud) - _FINDINGS_SHOWN} more")
    show(f"{'Up to date:' if row['unchanged'] else 'Wrote'} {file}")
