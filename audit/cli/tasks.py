"""`audit tasks` and `audit split`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, get_args

import typer

import audit
from audit.cli import flags
from audit.cli.output import finish, show, show_json, show_table
from audit.cli.parsing import listed, workspace
from reports.files.text import first_few
from reports.records.verdicts import Verdict

if TYPE_CHECKING:
    from audit.api.judging import HouseVerdicts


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
    found = audit.judge_houses(
        houses,
        workspace(out, assets, dataset=dataset, robot=robot, jobs=jobs),
        task_files=task_files or (),
        details=as_json,
    )
    if as_json:
        show_json(found)
    elif found.houses:
        _show_house(found.houses[0])
    elif counts := found.counts:
        kinds = get_args(Verdict)
        show_table(
            ("task", *kinds), ((task, *(n[kind] for kind in kinds)) for task, n in counts.items())
        )
        total = next(iter(counts.values())).total()
        show(f"Of {total:,} houses. Name one house, or add --json, for reasons and bindings.")
    finish(found.errors)


def _show_house(house: "HouseVerdicts") -> None:
    show(f"{house.house} ({house.file}), for {house.robot}")
    for task in house.tasks:
        show(f"\n{task.task}: {task.verdict}. {task.reason}")
        for role, addresses in task.bindings.items():
            if addresses:
                show(f"    {role}: {', '.join(addresses)}")
    show("\nHiding places")
    for kind in ("closed", "other-room", "look-alike", "under"):
        places = list(dict.fromkeys(p.place for p in house.hiding_places if kind in p.kinds))
        show(f"    {kind} ({len(places)}): {first_few(places, 6)}")
    show(
        "Look-alike things:"
        f" {', '.join(f'{len(s.objects)} {s.type}' for s in house.look_alikes) or 'none'}"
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
    timeout: flags.Timeout = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Pick disjoint pilot, test and training houses. With no --task, any one task will do."""
    run = audit.split_houses(
        houses or None,
        workspace(out, assets, dataset=dataset, jobs=jobs, timeout_s=timeout, scheduler=scheduler),
        pilot=pilot,
        test=test,
        train=train,
        tasks=listed(wanted),
        accept=accept.value,
        task_files=task_files or (),
        seed=seed,
    )
    if as_json:
        show_json(run.split)
    else:
        show(f"{run.split.qualified:,} of {run.split.considered:,} houses qualify.")
        for name, members in run.split.sets.items():
            show(f"  {name} ({len(members)}): {first_few(members, 5)}")
        show(f"Wrote {run.file}")
    finish(run.errors)
