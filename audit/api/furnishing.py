"""Furnishing many houses."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from audit.batch.folders import usual_folder
from audit.batch.ids import disagree
from audit.batch.job import Outcome
from audit.batch.owners import read_owner
from audit.batch.selection import Houses, Selection
from audit.batch.workspace import DEFAULT_WORKSPACE, PathLike, Workspace
from audit.furnishing.job import FurnishingJob, furnish_house
from audit.options import UsageError
from audit.scene.house_files import PLAIN, HouseFiles
from audit.tasks.spec import load_tasks
from audit.workers.child import Failure
from navmesh import AuditError
from reports.files.names import FURNISHED
from reports.files.store import read_manifest
from reports.records.furnishing import Furnished

# A large house with few free walls takes some dozens of scans.
_USUAL_TIMEOUT_S = 1200.0


@dataclass
class Furnishings:
    """`errors` tells of each name and house that failed. That nothing fits is no error."""

    houses: list[Furnished]
    errors: list[str]


def furnish(
    houses: Houses,
    workspace: Workspace = DEFAULT_WORKSPACE,
    *,
    task_files: Sequence[PathLike] = (),
) -> Furnishings:
    """Adds what the tasks need and each house lacks, in a new house under `out/furnished`.

    The originals are only read. One house that fails does not stop the rest.
    """
    if workspace.options.is_what_if:
        raise UsageError("A house is furnished as it is, so `doors` and `without` do not apply.")
    tasks, selection = load_tasks([*map(Path, task_files)]), Selection(workspace)
    found = {
        _files_of(house, selection): house if isinstance(house, Path) else None
        for house in selection.find(houses)
    }
    scans = {outcome.source: outcome for outcome in selection.scan(list(found))}
    results, jobs = {}, []
    for files, named_by in found.items():
        scan = scans[files.xml]
        if scan.file is None:
            results[files.xml] = _failed(files, scan.summary.error)
            continue
        if named_by and disagree(read_manifest(named_by), read_manifest(scan.file)):
            raise AuditError(
                f"{named_by} has other ids than {scan.file}. Give its own output folder as --out."
            )
        scene = _scene_for(files, scan, workspace)
        jobs.append(FurnishingJob(files=files, manifest=scan.file, tasks=tasks, scene=scene))
    done = workspace.pool.run(furnish_house, jobs, usual_timeout_s=_USUAL_TIMEOUT_S)
    for job, result in workspace.progress(done, len(jobs), "Furnishing"):
        if isinstance(result, Failure):
            selection.fail(f"{job.files.label}: {result.message}")
            result = _failed(job.files, result.message)
        told = {asset for earlier in results.values() for asset in earlier.skipped}
        for asset in sorted(result.skipped.keys() - told):
            workspace.tell(f"Passed over the asset {asset}. {result.skipped[asset]}")
        if result.replaced:
            workspace.tell(f"Replaced {result.scene}, which was furnished differently.")
        results[job.files.xml] = result
    in_order = dict.fromkeys(files.xml for files in found)
    return Furnishings([results[xml] for xml in in_order], selection.errors)


def _files_of(house: HouseFiles | Path, selection: Selection) -> HouseFiles:
    if isinstance(house, HouseFiles):
        return house
    robot = selection.load(house).robot
    if robot != selection.workspace.options.robot:
        raise UsageError(f"{house} was scanned for {robot.name}. Give that as --robot.")
    for folder in house.absolute().parents[:2]:
        if owner := read_owner(folder):
            return owner.files(folder)
    raise AuditError(f"Furnishing needs the files that {house} was made from. Name the house.")


def _failed(files: HouseFiles, reason: str | None) -> Furnished:
    return Furnished(house=files.label, original=files.xml, reason=reason, failed=True)


def _scene_for(files: HouseFiles, scan: Outcome, workspace: Workspace) -> Path:
    """The file keeps its name. Its folder is a data set of its own, and so is scanned apart.

    What tells the original's scan from others of its name tells the new data sets apart too.
    """
    dataset, folder, *variant = Path(scan.summary.folder).parts
    usual = usual_folder(workspace.folder, files).name.removesuffix(PLAIN)
    name = "-".join([dataset, FURNISHED + folder.removeprefix(usual), *variant])
    return Path(os.path.abspath(workspace.folder)) / FURNISHED / name / files.xml.name
