"""One house into its output folder, unless it is there already."""

import gc
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from audit.batch.folders import house_folder, release
from audit.batch.stamps import current_summary, write_stamp
from audit.house import House
from audit.library.index import library_index
from audit.options import ScanOptions
from audit.scene.locate import HouseFiles
from navmesh import AuditError
from reports.files.disk import read_bytes, to_json, write_whole
from reports.files.houses_table import merge_rows
from reports.files.store import DEEP_FINDINGS, MANIFEST, read_deep_findings, read_manifest
from reports.files.text import file_name
from reports.records.manifest import Manifest
from reports.records.summary import Summary, summarise


@dataclass(frozen=True)
class Job:
    files: HouseFiles
    out: Path
    options: ScanOptions = ScanOptions()  # noqa: RUF009 (it is frozen)
    frozen: Path | None = None
    renumber: bool = False
    deep: bool = False


@dataclass
class Outcome:
    """`manifest` is only set when it was made in this process."""

    summary: Summary
    source: Path
    skipped: bool = False
    manifest: Manifest | None = None

    @property
    def failed(self) -> bool:
        return self.summary.status == "failed"


def run_job(job: Job) -> Outcome:
    try:
        house = house_folder(job.out, job.files)
    except AuditError as error:
        return failure(job, str(error))
    try:
        outcome = _scan_into(job, house)
        if job.deep:
            from audit.findings.deep import write_deep_findings

            write_deep_findings(job.files, job.out / outcome.summary.folder)
        summary = outcome.summary
        deep = [finding.severity for finding in read_deep_findings(job.out / summary.folder)]
        summary.errors = (summary.errors or 0) + deep.count("error")
        summary.warnings = (summary.warnings or 0) + deep.count("warning")
        return outcome
    except AuditError as error:
        release(house)
        return failure(job, str(error), house)


def scan_or_reuse(job: Job) -> House:
    """The house in the output folder, scanned now if it is not current there."""
    outcome = run_job(job)
    if outcome.failed:
        raise AuditError(outcome.summary.error)
    if not outcome.skipped:
        merge_rows(job.out, [outcome.summary])
    file = job.out / outcome.summary.folder / MANIFEST
    return House(outcome.manifest or read_manifest(file), file, job.files)


def failure(job: Job, message: str, house: Path | None = None) -> Outcome:
    files = job.files
    folder = (
        house.relative_to(job.out)
        if house
        else Path(file_name(files.dataset), file_name(files.name))
    )
    where = (folder / job.options.variant).as_posix()
    return Outcome(
        Summary(where, files.dataset, files.name, "failed", message, job.options.robot.name),
        files.xml,
    )


def _scan_into(job: Job, house: Path) -> Outcome:
    folder = house / job.options.variant
    if job.renumber and folder != house and (house / MANIFEST).exists():
        raise AuditError(
            "This scan takes its ids from the house's own manifest. Use --renumber on that, "
            "without --robot, --doors or --without."
        )
    given = job.frozen / MANIFEST if job.frozen and job.frozen.is_dir() else job.frozen
    frozen = given or (None if job.renumber else _earlier_manifest(house, folder))
    # A manifest's own ids are no input: scanning again would keep them.
    ruling = given or (house / MANIFEST if folder != house else None)
    ids = zlib.crc32(read_bytes(ruling)) if ruling and (job.frozen or ruling.exists()) else None
    settings = (str(job.files.xml), job.options, ids, library_index(job.files.trees).digest)
    if not job.renumber and (summary := current_summary(folder, settings)):
        return Outcome(summary, job.files.xml, skipped=True)
    from audit.survey.assembly import scan_house  # A house that is up to date never needs it.

    with collector_paused():
        manifest, scene = scan_house(job.files, job.options, _read_frozen(frozen, job))
        data, summary = (
            to_json(manifest),
            summarise(manifest, folder.relative_to(job.out).as_posix()),
        )
    (folder / DEEP_FINDINGS).unlink(missing_ok=True)  # They were about the files as they were.
    write_whole(folder / MANIFEST, data)
    write_stamp(folder, settings, scene.shapes.paths.seen, data, summary)
    return Outcome(summary, job.files.xml, manifest=manifest)


def _earlier_manifest(house: Path, folder: Path) -> Path | None:
    """The house's own manifest rules its ids. One with objects left out knows too few of them."""
    others = sorted(
        path for path in house.glob(f"*/{MANIFEST}") if "without-" not in path.parent.name
    )
    return next(
        (path for path in (house / MANIFEST, folder / MANIFEST, *others) if path.exists()), None
    )


def _read_frozen(path: Path | None, job: Job) -> Manifest | None:
    try:
        return read_manifest(path) if path else None
    except AuditError as error:
        advice = (
            "" if job.frozen else " Its ids cannot be kept: restore it, or scan with --renumber."
        )
        raise AuditError(f"{error}{advice}") from error


@contextmanager
def collector_paused() -> Iterator[None]:
    """A scan makes many objects and keeps them, so looking for cycles is waste."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
