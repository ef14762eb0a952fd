"""From the houses that a user names to current manifests."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from audit.batch.checks import check_manifest
from audit.batch.folders import own_folder
from audit.batch.job import Job, Outcome, failure, run_job
from audit.batch.workspace import PathLike, Workspace
from audit.house import House
from audit.options import ScanOptions, UsageError
from audit.scene.house_files import HouseFiles, from_path
from audit.scene.locate import Locator
from audit.workers.child import Failure
from navmesh import AuditError
from navmesh.compiled import kernel_folder
from reports.files.failures import check_not_stale
from reports.files.houses_table import merge_rows
from reports.files.names import EPISODES
from reports.files.store import read_deep_findings, read_manifest
from reports.records.summary import Summary, summarise

# One house, or several: names, ranges, data sets, MJCF files, manifests, or "demo".
Houses = PathLike | Iterable[PathLike]

_ROWS_PER_MERGE = 2000


@dataclass(frozen=True)
class StoredHouse:
    """A manifest on disk, and its house's files if they are known. Calling it opens it."""

    file: Path
    files: HouseFiles | None = None

    def __call__(self) -> House:
        return House(read_manifest(self.file), self.file, self.files)


@dataclass
class Selection:
    """One call's houses. `errors` has a line for each that failed while the rest went on."""

    workspace: Workspace
    errors: list[str] = field(default_factory=list)

    def find(self, houses: Houses) -> list[HouseFiles | Path]:
        """Among several names, one that finds nothing is a failure, and the rest go on."""
        listed = [houses] if isinstance(houses, str | os.PathLike) else houses
        names = [os.fspath(house) for house in listed]
        locator = Locator(self.workspace.tree, self.workspace.dataset)
        found: list[HouseFiles | Path] = []
        for name in names:
            with self._going_on(len(names) > 1):
                found += [_demo()] if name == "demo" else self._locate(locator, name)
        return list(dict.fromkeys(found))

    def find_one(self, house: PathLike) -> HouseFiles | Path:
        found = self.find(house)
        if len(found) != 1:
            raise AuditError(f"'{house}' is {len(found)} houses, and this takes one.")
        return found[0]

    def load(self, manifest: Path) -> House:
        """A house that was named by its manifest, if that can answer for these settings."""
        check_not_stale(manifest)
        house, options = StoredHouse(manifest)(), self.workspace.options
        info = house.manifest.house
        other_robot = self.workspace.robot is not None and house.robot != options.robot
        had, asked = (set(map(str.casefold, each.without)) for each in (info, options))
        other_changes = (info.doors, had) != (options.doors, asked)
        if other_robot or (options.is_what_if and other_changes):
            raise AuditError(
                f"{manifest} was scanned for {house.robot.name} (radius {house.robot.radius_m} m)"
                f" with the doors {info.doors}, and cannot answer for other settings. Name the"
                " house instead, to scan it again."
            )
        return house

    def scan_one(self, job: Job) -> House:
        """In this process. A failure is raised."""
        self._announce_compile()
        outcome = run_job(job)
        if not outcome.skipped and job.out.is_dir():
            (outcome,) = self._recorded([outcome])
        if outcome.file is None:
            raise AuditError(outcome.summary.error)
        return House(outcome.manifest or read_manifest(outcome.file), outcome.file, job.files)

    def scan(
        self,
        houses: Sequence[HouseFiles],
        frozen: Path | None = None,
        renumber: bool = False,
        deep: bool = False,
    ) -> Iterator[Outcome]:
        """Outcomes as they come."""
        if frozen and len(houses) > 1:
            raise UsageError("--frozen holds one house's ids, so it takes one house.")
        out, options = self.workspace.folder, self.workspace.options
        jobs = [Job(files, out, options, frozen, renumber, deep) for files in houses]
        if jobs and self._announce_compile() and not self.workspace.pool.runs_here(len(jobs)):
            _compile_kernels()  # Once here, and not in every worker.
        outcomes = self._recorded(self._outcomes(jobs))
        for outcome in self.workspace.progress(outcomes, len(jobs), "Scanning"):
            if outcome.failed:
                summary = outcome.summary
                self.fail(f"{summary.dataset}/{summary.house}: {summary.error}")
            for row in (row for row in outcome.rows[1:] if row.error and not outcome.failed):
                self.fail(f"{row.folder}: {row.error}")
            yield outcome

    def read(self, manifests: Sequence[Path], deep: bool = False) -> Iterator[Outcome]:
        """The same for houses that were named by their manifests, which are left as they are."""
        check = self.workspace.pool.run(check_manifest, manifests) if deep else None
        for file, findings in check or ((f, read_deep_findings(f.parent)) for f in manifests):
            with self._going_on(has_others=True):
                summary = summarise(self.load(file).manifest, file.parent.name)
                if isinstance(findings, Failure):
                    raise AuditError(f"{file}: {findings.message}")
                outcome = Outcome(summary, file, file, skipped=True)
                outcome.add_deep_findings(findings)
                yield outcome

    def stored(self, houses: Houses) -> list[StoredHouse]:
        """A current manifest for each house that has one, in the order asked for."""
        found = self.find(houses)
        outcomes = self.scan([house for house in found if isinstance(house, HouseFiles)])
        scanned = {outcome.source: outcome.file for outcome in outcomes}
        stored = []
        for house in found:
            if isinstance(house, Path):
                with self._going_on(len(found) > 1):
                    self.load(house)
                    stored.append(StoredHouse(house))
            elif file := scanned[house.xml]:
                stored.append(StoredHouse(file, house))
        return list({house.file.resolve(): house for house in stored}.values())

    def fail(self, message: str) -> None:
        self.workspace.tell(f"Error: {message}")
        self.errors.append(message[:300])

    @contextmanager
    def _going_on(self, has_others: bool) -> Iterator[None]:
        try:
            yield
        except AuditError as error:
            if not has_others:
                raise
            self.fail(str(error))

    def _locate(self, locator: Locator, name: str) -> list[HouseFiles | Path]:
        """Naming a scene whose file is gone is a failed scan of it."""
        try:
            return locator.find(name)
        except AuditError as error:
            path, out = Path(name).expanduser(), self.workspace.folder
            if self.workspace.out and path.suffix.lower() == ".xml":
                job = Job(from_path(path), out, self.workspace.options)
                with suppress(AuditError):
                    if own := own_folder(out, job.files):
                        outcome = failure(replace(job, files=own[1]), str(error), own[0])
                        merge_rows(out, outcome.rows)
            raise

    def _outcomes(self, jobs: Sequence[Job]) -> Iterator[Outcome]:
        for job, result in self.workspace.pool.run(run_job, jobs):
            outcome = failure(job, result.message) if isinstance(result, Failure) else result
            if outcome.failed and len(jobs) == 1 and not job.out.is_dir():
                raise AuditError(outcome.summary.error)
            yield outcome

    def _recorded(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """Passes outcomes through, and puts their rows in `houses.csv`, even if cut short."""
        out, rows, removed = self.workspace.folder, list[Summary](), list[str]()
        episodes = sorted(out.glob(f"{Path(EPISODES).stem}*.json"))
        try:
            for outcome in outcomes:
                while outcome.has_new_ids and episodes:
                    self.workspace.tell(
                        f"{episodes.pop(0)} was made with the old ids. Run `audit calibrate` again."
                    )
                rows += outcome.rows
                removed += outcome.removed
                for path in outcome.removed:
                    self.workspace.tell(f"Removed {out / path}, which had the old ids.")
                yield outcome
                if len(rows) >= _ROWS_PER_MERGE:
                    merge_rows(out, rows, removed)
                    rows, removed = [], []
        finally:
            if rows:
                merge_rows(out, rows, removed)

    def _announce_compile(self) -> bool:
        cold = not any(kernel_folder().glob("*/search.*.nbi"))
        if cold:
            self.workspace.tell(
                "Compiling the geometry kernels. This happens once, and takes under a minute."
            )
        return cold


def _demo() -> HouseFiles:
    from audit.demo import demo_house  # The demo is only built when asked for.

    return demo_house()


def _compile_kernels() -> None:
    from audit.scanning import scan_house

    scan_house(_demo(), ScanOptions(), [])
