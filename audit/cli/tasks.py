"""`audit tasks` and `audit split`."""

from collections import Counter, defaultdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, get_args

import typer

from audit.cli import flags
from audit.cli.output import progress, show, show_json, show_table
from audit.cli.selection import Selection
from audit.options import unknown_name
from navmesh import AuditError
from reports.files.disk import to_json, write_whole
from reports.files.store import MANIFEST, read_deep_findings, read_manifest
from reports.files.text import first_few
from reports.records.manifest import Manifest
from reports.records.verdicts import Task, Verdict


class Accept(StrEnum):
    AS_IS = "as-is"
    ADD_OBJECTS = "add-objects"
    SUBSTITUTE = "substitute"


def tasks(
    houses: flags.Houses,
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    robot: flags.RobotName = None,
    task_files: flags.TaskFiles = None,
    jobs: flags.Jobs = None,
    as_json: flags.AsJson = False,
) -> None:
    """Say which of the benchmark's tasks each house can host."""
    from audit.tasks.judge import verdicts_for
    from audit.tasks.spec import load_tasks

    specs, selection = (
        load_tasks(task_files or ()),
        Selection(assets, out, dataset, robot, jobs=jobs),
    )
    found = selection.manifests(houses)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    listed = []
    for file, _ in progress(found, len(found), "Judging"):
        house = selection.loaded(file)
        manifest, verdicts = house.manifest, verdicts_for(house.manifest, specs)
        for task in verdicts:
            counts[task.task][task.verdict] += 1
        if as_json:
            hiding = {"hiding_places": manifest.hiding_places, "look_alikes": manifest.look_alikes}
            listed.append({"house": house.label, "manifest": file, "tasks": verdicts, **hiding})
        elif len(found) == 1:
            _show_house(house.label, manifest, verdicts)
    if as_json:
        show_json({"houses": listed, "counts": counts, "errors": selection.failures})
    elif len(found) > 1:
        kinds = get_args(Verdict)
        show_table(
            ("task", *kinds), ((task, *(n[kind] for kind in kinds)) for task, n in counts.items())
        )
        show(f"Of {len(found):,} houses. Name one house, or add --json, for reasons and bindings.")
    selection.finish()


def _show_house(label: str, manifest: Manifest, verdicts: list[Task]) -> None:
    show(f"{label} ({manifest.house.file}), for {manifest.robot.name}")
    for task in verdicts:
        show(f"\n{task.task}: {task.verdict}. {task.reason}")
        for role, addresses in task.bindings.items():
            if addresses:
                show(f"    {role}: {', '.join(addresses)}")
    show("\nHiding places")
    for kind in ("closed", "other-room", "look-alike", "under"):
        places = list(dict.fromkeys(p.place for p in manifest.hiding_places if kind in p.kinds))
        show(f"    {kind} ({len(places)}): {first_few(places, 6)}")
    show(
        "Look-alike things:"
        f" {', '.join(f'{len(s.objects)} {s.type}' for s in manifest.look_alikes) or 'none'}"
    )


def split(
    houses: Annotated[
        list[str] | None, typer.Argument(metavar="[HOUSE...]", help="Default: every house in OUT.")
    ] = None,
    pilot: Annotated[int, typer.Option(min=0)] = 3,
    test: Annotated[int, typer.Option(min=0)] = 30,
    train: Annotated[int, typer.Option(min=0)] = 200,
    wanted: Annotated[
        list[str] | None,
        typer.Option(
            "--task", metavar="NAME", help="A task that every house must host; `all` for each one."
        ),
    ] = None,
    accept: Annotated[
        Accept, typer.Option(help="The weakest verdict that counts as hosting.")
    ] = Accept.ADD_OBJECTS,
    task_files: flags.TaskFiles = None,
    seed: flags.Seed = 0,
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    jobs: flags.Jobs = None,
    as_json: flags.AsJson = False,
) -> None:
    """Pick disjoint pilot, test and training houses. With no --task, any one task will do."""
    from audit.batch.split import Split, choose, describe
    from audit.tasks.spec import load_tasks
    from reports.files.houses_table import read_rows

    known = {task.name: task for task in load_tasks(task_files or ())}
    names = [name.strip() for each in wanted or () for name in each.split(",")]
    for name in set(names) - {"all", *known}:
        raise unknown_name("task", name, known)
    specs = [task for name, task in known.items() if not names or name in names or "all" in names]
    selection = Selection(assets, out, dataset, jobs=jobs)
    if houses:
        files = [file for file, _ in selection.manifests(houses)]
    else:  # A house whose last scan failed still has its old manifest, which is out of date.
        failed = {row["folder"] for row in read_rows(out) if row["status"] == "failed"}
        files = [f for f in sorted(out.glob(f"*/*/{MANIFEST}")) if _label(f) not in failed]
    if not files:
        raise AuditError(
            f"There are no manifests in {out}. Run `audit scan` first, or name the houses."
        )
    entries = (
        describe(_with_deep_findings(file), _label(file), specs, accept.value, every=bool(names))
        for file in progress(files, len(files), "Reading")
    )
    sets, qualified, considered = choose(
        entries, {"pilot": pilot, "test": test, "train": train}, seed
    )
    result = Split(
        seed,
        [task.name for task in specs] if names else [],
        accept.value,
        qualified,
        considered,
        sets,
    )
    write_whole(out / "split.json", to_json(result))
    if as_json:
        show_json(result)
    else:
        show(f"{qualified:,} of {considered:,} houses qualify.")
        for name, members in sets.items():
            show(f"  {name} ({len(members)}): {first_few(members, 5)}")
        show(f"Wrote {out / 'split.json'}")
    selection.finish()


def _with_deep_findings(file: Path) -> Manifest:
    manifest = read_manifest(file)
    manifest.findings += read_deep_findings(file.parent)
    return manifest


def _label(manifest: Path) -> str:
    return "/".join(manifest.absolute().parts[-3:-1])
