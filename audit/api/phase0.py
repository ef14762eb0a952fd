"""Phase 0 in one go: scans, the library, a calibration, the six answers and the report."""

from dataclasses import dataclass, replace
from pathlib import Path

from audit.api.calibrating import calibrate_stored
from audit.api.library import inventory_assets
from audit.api.reporting import draw_report
from audit.batch.selection import Houses, Selection, StoredHouse
from audit.batch.workspace import DEFAULT_WORKSPACE, PathLike, Workspace
from audit.calibration.durations import read_durations
from audit.calibration.run import Settings
from audit.phase0 import answers
from audit.phase0.census import Census, Reach
from audit.phase0.contradictions import find_contradictions
from navmesh import ROBOTS, AuditError
from reports.files.calibrations import calibrations_in
from reports.files.disk import to_json, write_whole
from reports.files.names import PHASE0, PHASE0_TEXT
from reports.files.phase0 import to_markdown
from reports.files.store import read_manifest
from reports.records.calibration import Calibration, Pace
from reports.records.inventory import Inventory
from reports.records.manifest import SCHEMA_VERSION
from reports.records.phase0 import Phase0


@dataclass
class Phase0Run:
    """`file` has the answers as Markdown, and `page` is the report's first."""

    phase0: Phase0
    file: Path
    page: Path
    errors: list[str]


def run_phase0(
    houses: Houses,
    workspace: Workspace = DEFAULT_WORKSPACE,
    *,
    pace: Pace = "molmospaces",
    seed: int = 0,
    durations: PathLike | None = None,
) -> Phase0Run:
    """Answers the benchmark's six Phase 0 questions from these houses."""
    settings = Settings(pace=pace, seed=seed, durations=Path(durations) if durations else None)
    if settings.durations:
        read_durations(settings.durations)  # A mistake in it is told before the long part.
    selection, out, tell = Selection(workspace), workspace.folder, workspace.tell
    tell("[1/5] Scanning the houses")
    stored = selection.stored(houses)
    if not stored:
        raise AuditError("No house could be scanned.")
    trees = list(dict.fromkeys(tree for each in stored if each.files for tree in each.files.trees))
    tell("[2/5] Auditing the asset library")
    inventory = _inventory(trees or list(filter(None, [workspace.tree])), workspace)
    tell("[3/5] Judging tasks, and each robot's reach")
    census = Census()
    for house in stored:
        census.add(read_manifest(house.file))
    reach = _reach(selection, stored)
    tell("[4/5] Driving, and calibrating the length grades")
    calibration = _calibration(selection, stored, settings)
    measured = calibration if isinstance(calibration, Calibration) else None
    phase0 = Phase0(
        schema_version=SCHEMA_VERSION,
        houses=census.houses,
        answers=[
            answers.states(census, inventory),
            answers.toggle(census, inventory),
            answers.humans(trees),
            answers.robots(trees, reach),
            answers.speed(calibration),
            answers.instructions(),
        ],
        contradictions=find_contradictions(census, inventory, measured),
    )
    write_whole(out / PHASE0, to_json(phase0))
    write_whole(out / PHASE0_TEXT, to_markdown(phase0))
    tell("[5/5] Drawing the report")
    report = draw_report(workspace)
    for problem in report.problems:
        selection.fail(problem)
    return Phase0Run(phase0, out / PHASE0_TEXT, report.page, selection.errors)


def _inventory(trees: list[Path], workspace: Workspace) -> Inventory | None:
    if not trees:
        workspace.tell("These houses are in no asset tree, so there is no library to audit.")
        return None
    try:
        inventory = inventory_assets(trees[0], workspace).inventory
    except AuditError as error:
        workspace.tell(f"The library was not audited: {error}")
        return None
    if len(trees) > 1:
        workspace.tell(
            f"The houses come from {len(trees)} trees. The inventory is that of {trees[0]}."
        )
    return inventory


def _reach(selection: Selection, stored: list[StoredHouse]) -> dict[str, Reach]:
    """For the chosen robot and, where the houses' files are at hand, each built-in one."""
    manifests = [house.file for house in stored]
    scenes = [house.files for house in stored if house.files]
    for robot in ROBOTS.values():
        if robot != selection.workspace.options.robot:
            other = Selection(replace(selection.workspace, robot=robot), selection.errors)
            manifests += [outcome.file for outcome in other.scan(scenes) if outcome.file]
    reach: dict[str, Reach] = {}
    for manifest in map(read_manifest, dict.fromkeys(manifests)):
        own = "" if manifest.robot in ROBOTS.values() else " (yours)"
        reach.setdefault(manifest.robot.name + own, Reach()).add(manifest)
    return reach


def _calibration(
    selection: Selection, stored: list[StoredHouse], settings: Settings
) -> Calibration | str:
    """The calibration, or why there is none."""
    try:
        return calibrate_stored(selection, stored, settings).calibration
    except AuditError as error:
        message = str(error)
        if calibrations_in(selection.workspace.folder):
            message += " The calibration in the output folder is from an earlier run."
        selection.fail(message)
        return message
