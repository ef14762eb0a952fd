"""`audit phase0`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from audit.cli import flags
from audit.cli.calibrate import Durations, calibrate_into
from audit.cli.output import progress, show, show_json, tell
from audit.cli.selection import Selection
from audit.scene.locate import HouseFiles
from navmesh import ROBOTS, AuditError
from reports.cores import usable_cores
from reports.files.disk import to_json, write_whole
from reports.files.phase0 import to_markdown
from reports.files.store import CALIBRATION, PHASE0, read_manifest
from reports.records.calibration import Calibration
from reports.records.manifest import SCHEMA_VERSION
from reports.records.phase0 import Phase0

if TYPE_CHECKING:
    from audit.phase0.census import Reach
    from reports.records.inventory import Inventory


def phase0(
    houses: flags.Houses,
    assets: flags.Assets = None,
    out: flags.Out = flags.DEFAULT_OUT,
    dataset: flags.Dataset = None,
    robot: flags.RobotName = None,
    pace: flags.PaceOption = flags.Paces.MOLMOSPACES,
    seed: flags.Seed = 0,
    durations: Durations = None,
    jobs: flags.Jobs = None,
    as_json: flags.AsJson = False,
) -> None:
    """Run assets, scan, tasks, calibrate and report, and answer the six Phase 0 questions."""
    from audit.calibration.durations import read_durations
    from audit.calibration.run import Settings
    from audit.phase0 import answers
    from audit.phase0.census import Census
    from audit.phase0.contradictions import find_contradictions
    from reports.report import build_report

    if durations:
        read_durations(durations)  # A mistake in it is told before the long part.
    selection = Selection(assets, out, dataset, robot, jobs=jobs)
    tell("[1/5] Scanning the houses")
    found = selection.manifests(houses)
    if not found:
        raise AuditError("No house could be scanned.")
    trees = list(dict.fromkeys(tree for _, files in found if files for tree in files.trees))
    tell("[2/5] Auditing the asset library")
    inventory = _inventory(trees or list(filter(None, [assets])), out)
    tell("[3/5] Judging tasks, and each robot's reach")
    census = Census()
    for file, _ in found:
        census.add(read_manifest(file))
    reach = _reach(selection, found)
    tell("[4/5] Driving, and calibrating the length grades")
    calibration: Calibration | str
    try:
        calibration = calibrate_into(
            selection,
            found,
            Settings(pace.value, seed, durations=durations, jobs=jobs or usable_cores()),
        )
    except AuditError as error:
        earlier = " The calibration in the output folder is from an earlier run."
        selection.fail(calibration := f"{error}{earlier * (out / CALIBRATION).exists()}")
    answered = [
        answers.states(census, inventory),
        answers.toggle(census, inventory),
        answers.humans(trees),
        answers.robots(trees, reach),
        answers.speed(calibration),
        answers.instructions(),
    ]
    measured = calibration if isinstance(calibration, Calibration) else None
    result = Phase0(
        SCHEMA_VERSION, census.houses, answered, find_contradictions(census, inventory, measured)
    )
    write_whole(out / PHASE0, to_json(result))
    write_whole(out / "phase0.md", to_markdown(result))
    tell("[5/5] Drawing the report")
    index = build_report(out, progress)
    if as_json:
        show_json(result)
    else:
        _show(result)
        show(f"\nWrote {out / 'phase0.md'}. Open {index}")
    selection.finish()


def _inventory(trees: Sequence[Path], out: Path) -> "Inventory | None":
    from audit.library.inventory import take_inventory
    from reports.files.inventory import write_inventory

    if not trees:
        tell("These houses are in no asset tree, so there is no library to audit.")
        return None
    try:
        inventory = take_inventory(trees[0], progress=progress)
    except AuditError as error:
        tell(f"The library was not audited: {error}")
        return None
    if len(trees) > 1:
        tell(f"The houses come from {len(trees)} trees. The inventory is that of {trees[0]}.")
    write_inventory(inventory, out)
    return inventory


def _reach(selection: Selection, found: list[tuple[Path, HouseFiles | None]]) -> "dict[str, Reach]":
    """For the chosen robot and, where the houses' files are at hand, each built-in one."""
    from audit.phase0.census import Reach

    manifests = {file: None for file, _ in found}
    houses = [files for _, files in found if files]
    for name, robot in ROBOTS.items():
        if robot != selection.options.robot:
            other = Selection(
                selection.assets,
                selection.out,
                robot=name,
                jobs=selection.jobs,
                failures=selection.failures,
            )
            manifests |= dict.fromkeys(other.scanned(houses).values())
    reach: dict[str, Reach] = {}
    for manifest in map(read_manifest, manifests):
        own = "" if manifest.robot in ROBOTS.values() else " (yours)"
        reach.setdefault(manifest.robot.name + own, Reach()).add(manifest)
    return reach


def _show(result: Phase0) -> None:
    for number, answer in enumerate(result.answers, 1):
        show(f"\n{number}. {answer.question} [{answer.standing}]\n   {answer.answer}")
        for line in answer.evidence:
            show(f"   - {line}")
    show("\nWhere these files contradict the benchmark's assumptions:")
    for each in result.contradictions:
        show(f"   Assumed: {each.assumed}\n     Found: {each.found}")
    if not result.contradictions:
        show("   Nowhere that this run could see.")
