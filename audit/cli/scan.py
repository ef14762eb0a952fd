"""`audit scan`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from audit.batch.running import DEFAULT_TIMEOUT_S
from audit.cli import flags
from audit.cli.output import show, show_json, show_table, tell
from audit.cli.selection import Selection
from reports.files.store import HOUSES, MANIFEST, read_deep_findings, read_manifest
from reports.files.text import count, natural
from reports.records.manifest import Manifest
from reports.records.summary import Summary, summarise

_FINDINGS_SHOWN, _HOUSES_SHOWN = 8, 40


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
        bool, typer.Option("--strict", help="Exit 1 if a finding is an error.")
    ] = False,
    deep: Annotated[
        bool, typer.Option("--deep", help="Also run the slow checks, into findings.json.")
    ] = False,
    jobs: flags.Jobs = None,
    timeout: Annotated[
        float,
        typer.Option(min=0.1, max=86_400, metavar="SECONDS", help="For each house of a batch."),
    ] = DEFAULT_TIMEOUT_S,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Write each house's manifest: addresses, navmesh, standing poses and costs."""
    if frozen and renumber:
        raise typer.BadParameter("--frozen keeps ids and --renumber drops them: give one.")
    selection = Selection(
        assets,
        out,
        dataset,
        robot,
        doors,
        without or (),
        jobs,
        frozen,
        renumber,
        deep,
        timeout,
        scheduler,
    )
    found = selection.find(houses)
    if (deep or frozen or renumber) and any(isinstance(house, Path) for house in found):
        raise typer.BadParameter("--deep, --frozen and --renumber need a house, not a manifest.")
    totals, rows, last = Counter[str](), list[dict[str, object]](), None

    def note(summary: Summary, manifest: Path, source: Path, skipped: bool) -> None:
        totals.update(
            {
                "failed" if summary.error else "unchanged" if skipped else "scanned": 1,
                "errors": summary.errors or 0,
            }
        )
        if as_json or len(rows) <= _HOUSES_SHOWN:
            extra = {
                "manifest": None if summary.error else manifest,
                "source": source,
                "unchanged": skipped,
            }
            rows.append(msgspec.structs.asdict(summary) | extra)

    for file in (house for house in found if isinstance(house, Path)):
        last = selection.loaded(file).manifest
        note(summarise(last, file.parent.name), file, file, True)
    for outcome in selection.scan([house for house in found if not isinstance(house, Path)]):
        note(
            outcome.summary,
            out / outcome.summary.folder / MANIFEST,
            outcome.source,
            outcome.skipped,
        )
        last = outcome.manifest
    rows.sort(key=lambda row: natural(str(row["folder"])))
    if as_json:
        show_json({"houses": rows, "errors": selection.failures})
    elif len(found) > 1:
        _show_batch(rows, totals, out)
    elif rows and isinstance(written := rows[0]["manifest"], Path):
        _show_house(last or read_manifest(written), rows[0], written)
    if strict and totals["errors"]:
        tell(f"--strict: {count(totals['errors'], 'finding')} of severity error.")
        raise typer.Exit(1)
    selection.finish()


def _show_batch(rows: list[dict[str, object]], totals: Counter[str], out: Path) -> None:
    if len(rows) <= _HOUSES_SHOWN:
        keys = (
            "folder",
            "status",
            "rooms",
            "rooms_cut_off",
            "free_m2",
            "joints",
            "poses",
            "errors",
            "warnings",
            "source",
        )
        header = (
            "house",
            "status",
            "rooms",
            "cut off",
            "free m²",
            "joints",
            "poses",
            "errors",
            "warnings",
            "read from",
        )
        show_table(header, (["" if row[key] is None else row[key] for key in keys] for row in rows))
    show(
        f"{totals['scanned']:,} scanned, {totals['unchanged']:,} unchanged, {totals['failed']:,}"
        f" failed. See {out / HOUSES}"
    )


def _show_house(manifest: Manifest, row: dict[str, object], file: Path) -> None:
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
    findings = read_deep_findings(file.parent) + manifest.findings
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
