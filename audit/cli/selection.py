"""From the houses named on a command line to current manifests."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import typer

from audit.api import find_one, load
from audit.batch.job import Job, Outcome, run_job, scan_or_reuse
from audit.batch.running import DEFAULT_TIMEOUT_S, recorded, run_jobs
from audit.cli.flags import Doors
from audit.cli.output import progress, tell
from audit.house import House, Place
from audit.options import ScanOptions, load_robot
from audit.scene.locate import HouseFiles, Locator
from navmesh import AuditError
from navmesh.compiled import kernel_folder
from reports.cores import usable_cores
from reports.files.store import MANIFEST
from reports.files.text import file_name


@dataclass
class Selection:
    """A command's options for finding and scanning houses. `failures` counts those that failed."""

    assets: Path | None
    out: Path
    dataset: str | None = None
    robot: str | None = None
    doors: Doors = Doors.AS_IS
    without: Sequence[str] = ()
    jobs: int | None = None
    frozen: Path | None = None
    renumber: bool = False
    deep: bool = False
    timeout_s: float = DEFAULT_TIMEOUT_S
    scheduler: str | None = None
    failures: list[str] = field(default_factory=list)

    @cached_property
    def options(self) -> ScanOptions:
        leave_out = {name.strip() for names in self.without for name in names.split(",")}
        return ScanOptions(
            load_robot(self.robot or "rby1"), self.doors.value, tuple(sorted(leave_out))
        )

    def one(self, name: str) -> House:
        found = find_one(name, self.assets, self.dataset)
        announce_compile()
        return self.loaded(found) if isinstance(found, Path) else scan_or_reuse(self._job(found))

    def loaded(self, manifest: Path) -> House:
        house = load(manifest)
        info, options = house.manifest.house, self.options
        other_robot = self.robot is not None and house.robot != options.robot
        if other_robot or (
            options.is_what_if
            and (info.doors, tuple(info.without)) != (options.doors, options.without)
        ):
            raise AuditError(
                f"{manifest} was scanned for {house.robot.name} (radius {house.robot.radius_m} m)"
                f" with the doors {info.doors}, and cannot answer for other settings. Name the"
                " house instead, to scan it again."
            )
        return house

    def find(self, names: Sequence[str]) -> list[HouseFiles | Path]:
        """Among several names, one that finds nothing is a failure, and the rest go on."""
        locator, found = Locator(self.assets, self.dataset), []
        for name in names:
            try:
                found += locator.find(name)
            except AuditError as error:
                if len(names) == 1:
                    raise
                self.fail(str(error))
        return list(dict.fromkeys(found))

    def scan(self, houses: Sequence[HouseFiles]) -> Iterator[Outcome]:
        """Outcomes as they come. Of several houses, each is scanned in a process of its own."""
        if self.frozen and len(houses) > 1:
            raise typer.BadParameter(
                "It holds one house's ids, so it takes one house.", param_hint="--frozen"
            )
        jobs, cold = map(self._job, houses), announce_compile()
        if len(houses) == 1 and not self.scheduler:
            outcome = run_job(next(jobs))
            if outcome.failed and not self.out.is_dir():
                raise AuditError(outcome.summary.error)
            outcomes = iter([outcome])
        else:
            if cold:  # Once here, and not in every worker.
                warm_up()
            workers = max(min(self.jobs or usable_cores(), len(houses)), 1)
            outcomes = run_jobs(jobs, workers, self.timeout_s, self.scheduler)
        for outcome in progress(recorded(outcomes, self.out), len(houses), "Scanning"):
            if outcome.failed:
                self.fail(
                    f"{outcome.summary.dataset}/{outcome.summary.house}: {outcome.summary.error}"
                )
            yield outcome

    def scanned(self, houses: Sequence[HouseFiles]) -> dict[Path, Path]:
        """The manifest of each house that did not fail, by its MJCF file."""
        outcomes = (outcome for outcome in self.scan(houses) if not outcome.failed)
        return {each.source: self.out / each.summary.folder / MANIFEST for each in outcomes}

    def manifests(self, names: Sequence[str]) -> list[tuple[Path, HouseFiles | None]]:
        """A current manifest for each house that has one, in the order asked for."""
        found = self.find(names)
        scanned = self.scanned([house for house in found if isinstance(house, HouseFiles)])
        listed = [
            (house, None) if isinstance(house, Path) else (scanned[house.xml], house)
            for house in found
            if isinstance(house, Path) or house.xml in scanned
        ]
        return list({file.resolve(): (file, files) for file, files in listed}.values())

    def open(self, manifest: Path, files: HouseFiles | None) -> House:
        house = self.loaded(manifest)
        house.files = files
        return house

    def finish(self) -> None:
        if self.failures:
            raise typer.Exit(1)

    def _job(self, files: HouseFiles) -> Job:
        return Job(
            files,
            self.out.absolute() if self.scheduler else self.out,
            self.options,
            self.frozen,
            self.renumber,
            self.deep,
        )

    def fail(self, message: str) -> None:
        tell(f"Error: {message}")
        self.failures.append(message[:300])


def announce_compile() -> bool:
    cold = not any(kernel_folder().glob("*/search.*.nbi"))
    if cold:
        tell("Compiling the geometry kernels. This happens once, and takes under a minute.")
    return cold


def warm_up() -> None:
    from audit.api import scan

    scan("demo").navmesh.path((1.0, 3.5), (7.0, 2.5), clearance=0.5)


def parse_place(text: str) -> Place:
    """`x,y` or `x,y,yaw` is a point, and anything else a name."""
    if text.startswith("--"):
        raise typer.BadParameter(f"No such option: {text}")
    try:
        numbers = [float(part) for part in text.strip("()[] ").split(",")]
    except ValueError:
        return text
    if len(numbers) not in (2, 3) or not all(map(math.isfinite, numbers)):
        raise AuditError(f"'{text}' is not a point: give x,y as finite numbers.")
    return numbers


def folder_for(house: House, out: Path) -> Path:
    """Where files about a house go: beside its manifest, unless that lies outside OUT."""
    if house.file is not None and house.file.absolute().is_relative_to(out.absolute()):
        return house.file.parent
    return out / file_name(house.manifest.house.dataset) / file_name(house.name)
