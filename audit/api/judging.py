"""Which tasks houses can host, and which houses go in which set."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from audit.batch.owners import read_owner
from audit.batch.selection import Houses, Selection, StoredHouse
from audit.batch.split import VERDICT_LADDER, choose, describe
from audit.batch.workspace import DEFAULT_WORKSPACE, PathLike, Workspace
from audit.options import UsageError, unknown_name
from audit.scene.house_files import HouseFiles
from audit.tasks.judge import verdicts_for
from audit.tasks.spec import TaskSpec, builtin_tasks, load_tasks
from navmesh import AuditError
from reports.files.disk import to_json, write_whole
from reports.files.names import MANIFEST, SPLIT
from reports.files.own_tasks import write_own_tasks
from reports.files.store import read_manifest
from reports.records.manifest import Manifest
from reports.records.split import Split
from reports.records.verdicts import HidingPlace, LookAlikes, Task


@dataclass
class HouseVerdicts:
    """`file` is the name of the MJCF file that was read."""

    house: str
    manifest: Path
    file: str
    robot: str
    tasks: list[Task]
    hiding_places: list[HidingPlace]
    look_alikes: list[LookAlikes]


@dataclass
class Verdicts:
    """`counts` has, for each task, how many houses got each verdict."""

    houses: list[HouseVerdicts]
    counts: dict[str, Counter[str]]
    errors: list[str]


@dataclass
class SplitRun:
    split: Split
    file: Path
    errors: list[str]


def judge_houses(
    houses: Houses,
    workspace: Workspace = DEFAULT_WORKSPACE,
    *,
    task_files: Sequence[PathLike] = (),
    details: bool = True,
) -> Verdicts:
    """Says which tasks each house can host. Without `details`, several houses are only counted."""
    specs, selection = load_tasks([*map(Path, task_files)]), Selection(workspace)
    stored = selection.stored(houses)
    listed, counts = [], defaultdict[str, Counter[str]](Counter)
    for each in workspace.progress(stored, len(stored), "Judging"):
        manifest = read_manifest(each.file)
        verdicts = HouseVerdicts(
            house=f"{manifest.house.dataset}/{manifest.house.name}",
            manifest=each.file,
            file=manifest.house.file,
            robot=manifest.robot.name,
            tasks=judge_and_keep(each, manifest, specs, workspace),
            hiding_places=manifest.hiding_places,
            look_alikes=manifest.look_alikes,
        )
        for task in verdicts.tasks:
            counts[task.task][task.verdict] += 1
        if details or len(stored) == 1:
            listed.append(verdicts)
    return Verdicts(listed, dict(counts), selection.errors)


def judge_and_keep(
    house: StoredHouse, manifest: Manifest, specs: Sequence[TaskSpec], workspace: Workspace
) -> list[Task]:
    """Verdicts on the user's own tasks are kept for the report, if the house is in its folder."""
    trees = house.files.trees if house.files else list(filter(None, [workspace.tree]))
    verdicts = verdicts_for(manifest, specs, trees)
    own = [v for v, spec in zip(verdicts, specs, strict=True) if spec not in builtin_tasks()]
    if own and house.file.resolve().is_relative_to(workspace.folder.resolve()):
        write_own_tasks(house.file, own)
    return verdicts


def split_houses(
    houses: Houses | None = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    *,
    pilot: int = 3,
    test: int = 30,
    train: int = 200,
    tasks: Sequence[str] = (),
    accept: str = "add-objects",
    task_files: Sequence[PathLike] = (),
    seed: int = 0,
) -> SplitRun:
    """Picks disjoint sets from these houses, or from all in the output folder, into `split.json`.

    Each is first brought up to date and loaded in MuJoCo. It must host all of `tasks`, or with
    none given, any task.
    """
    sizes, names = {"pilot": pilot, "test": test, "train": train}, _listed(tasks)
    if min(sizes.values()) < 0:
        raise UsageError(f"A set cannot have {min(sizes.values())} houses.")
    if accept not in VERDICT_LADDER:
        raise unknown_name("verdict", accept, VERDICT_LADDER)
    specs, selection = _wanted(names, task_files), Selection(workspace)
    found = _in_output_folder(selection) if houses is None else selection.find(houses)
    if not found and not selection.errors:
        raise AuditError(
            f"There are no manifests in {workspace.out}. Run `audit scan`, or name the houses."
        )
    checked = chain(
        selection.read([house for house in found if isinstance(house, Path)], deep=True),
        selection.scan([house for house in found if not isinstance(house, Path)], deep=True),
    )
    entries = []
    for outcome in checked:
        if outcome.file:
            manifest = read_manifest(outcome.file)
            manifest.findings += outcome.deep_findings
            label = _label(outcome.file)
            house = StoredHouse(outcome.file, _files_of(outcome.file))
            verdicts = judge_and_keep(house, manifest, specs, workspace)
            entries.append(describe(manifest, label, verdicts, accept, every=bool(names)))
    sets, qualified, considered = choose(entries, sizes, seed)
    split = Split(
        seed=seed,
        tasks=[task.name for task in specs] if names else [],
        accept=accept,
        qualified=qualified,
        considered=considered,
        sets=sets,
    )
    write_whole(file := workspace.folder / SPLIT, to_json(split))
    return SplitRun(split, file, selection.errors)


def _listed(tasks: Sequence[str]) -> list[str]:
    return [tasks] if isinstance(tasks, str) else list(tasks)


def _wanted(names: list[str], task_files: Sequence[PathLike]) -> list[TaskSpec]:
    known = {task.name: task for task in load_tasks([*map(Path, task_files)])}
    for name in names:
        if name != "all" and name not in known:
            raise unknown_name("task", name, known)
    return [task for name, task in known.items() if not names or name in names or "all" in names]


def _in_output_folder(selection: Selection) -> list[HouseFiles | Path]:
    found: list[HouseFiles | Path] = []
    for manifest in sorted(selection.workspace.folder.glob(f"*/*/{MANIFEST}")):
        files = _files_of(manifest)
        if files and files.xml.exists():
            found.append(replace(files, assets=files.assets or selection.workspace.tree))
        else:  # A scan could only fail, and would mark a manifest that may be good.
            found.append(manifest)
    return list(dict.fromkeys(found))


def _files_of(manifest: Path) -> HouseFiles | None:
    owner = read_owner(manifest.parent)
    return owner.files(manifest.parent) if owner else None


def _label(manifest: Path) -> str:
    """The house's folder in its output folder, also for a manifest in a sub-folder of that."""
    folder = manifest.absolute().parent
    return "/".join((folder.parent if read_owner(folder.parent) else folder).parts[-2:])
