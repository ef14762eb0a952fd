"""`audit furnish`."""

from collections import Counter

import audit
from audit.cli import flags
from audit.cli.output import finish, show, show_json
from audit.cli.parsing import workspace
from reports.records.furnishing import Furnished


def furnish(
    houses: flags.Houses,
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    robot: flags.RobotName = None,
    task_files: flags.TaskFiles = None,
    jobs: flags.Jobs = None,
    timeout: flags.Timeout = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Add the furniture that the tasks need and a house lacks, in a new house under OUT."""
    run = audit.furnish(
        houses,
        workspace(
            out,
            assets,
            dataset=dataset,
            robot=robot,
            jobs=jobs,
            timeout_s=timeout,
            scheduler=scheduler,
        ),
        task_files=task_files or (),
    )
    if as_json:
        show_json(run.houses)
    else:
        for house in run.houses:
            _show_house(house)
    finish(run.errors)


def _show_house(house: Furnished) -> None:
    if house.added:
        show(f"{house.house}: wrote {house.scene}")
    elif house.failed:
        show(f"{house.house}: failed")
    else:
        show(f"{house.house}: {'nothing fits' if house.missing else 'nothing to add'}")
    for room in dict.fromkeys(each.room for each in house.added):
        counts = Counter(each.type for each in house.added if each.room == room)
        show(f"    {room}: {', '.join(f'{number} {kind}' for kind, number in counts.items())}")
    for missing in house.missing:
        show(f"    Could not add a {missing.type} for {', '.join(missing.tasks)}. {missing.reason}")
