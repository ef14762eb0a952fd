"""One house into its output folder, unless it is there already."""

import gc
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from audit.batch.checks import update_deep_findings
from audit.batch.exports import renew_exports
from audit.batch.folders import claim_folder, own_folder, release, usual_folder
from audit.batch.ids import (
    disagree,
    earlier_manifests,
    folders_sharing_ids,
    keep_ids,
    knows_objects,
    manifests_before_move,
    manifests_of,
)
from audit.batch.likeness import check_same_house
from audit.batch.stamps import Stamp, current_stamp, has_changed_since, write_stamp
from audit.batch.variants import remove_old_ids, replaces_ids
from audit.library.index import library_index
from audit.options import ScanOptions
from audit.scene.house_files import HouseFiles
from navmesh import AuditError
from reports.files.disk import read_bytes, to_json, write_whole
from reports.files.failures import clear_failed, mark_failed
from reports.files.names import MANIFEST
from reports.files.store import read_manifest
from reports.records.manifest import Manifest
from reports.records.summary import Summary, summarise
from reports.records.verdicts import Finding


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
    """How one house's scan went. `source` is the file that was read, and `file` the manifest.

    `skipped`: it was up to date. `rows` are what `houses.csv` is to say, of this scan and of others
    that took new ids from it. `removed` are the paths, in the output folder, that had old ids.
    `has_new_ids`: it replaced a manifest that had other ids.
    `manifest` is only set when it was made in this process.
    """

    summary: Summary
    source: Path
    file: Path | None = None
    skipped: bool = False
    deep_findings: list[Finding] = field(default_factory=list)
    rows: list[Summary] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    has_new_ids: bool = False
    manifest: Manifest | None = None

    @property
    def failed(self) -> bool:
        return self.summary.status == "failed"

    def add_deep_findings(self, findings: list[Finding]) -> None:
        severities, summary = [finding.severity for finding in findings], self.summary
        summary.errors = (summary.errors or 0) + severities.count("error")
        summary.warnings = (summary.warnings or 0) + severities.count("warning")
        self.deep_findings = findings

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"manifest": None}


class _RefusedError(AuditError):
    """The request is at fault and not the house, so what is in the output folder still holds."""


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except AuditError as error:
        raise _RefusedError(str(error)) from error


def run_job(job: Job) -> Outcome:
    try:
        house, files = claim_folder(job.out, job.files)
    except AuditError as error:
        return failure(job, str(error))
    job = replace(job, files=files)
    try:
        outcome, stamp = _scan_into(job, house)
        folder = house / job.options.variant
        outcome.add_deep_findings(update_deep_findings(files, folder, stamp, job.deep))
        if clear_failed(folder):
            outcome.skipped = False  # Its row says that it failed.
        return outcome
    except _RefusedError as error:
        release(house)
        return Outcome(_failed_row(job, house, str(error)), files.xml)
    except AuditError as error:
        return failure(job, str(error), house)
    except Exception as error:
        failure(job, f"house-audit failed on it with {error!r}.", house)
        raise


def failure(job: Job, message: str, house: Path | None = None) -> Outcome:
    """Also marks this scan's manifest as out of date, and the house's others that are."""
    if house is None:
        with suppress(AuditError):
            house, _ = own_folder(job.out, job.files) or (None, None)
    row = _failed_row(job, house or usual_folder(job.out, job.files), message)
    if house is None:
        return Outcome(row, job.files.xml, rows=[row])
    own, rows = house / job.options.variant, [row]
    mark_failed(own, message)
    # The fault may lie in this scan's settings, so the others hold while their files are unchanged.
    for folder in (file.parent for file in manifests_of(house)):
        if folder != own and has_changed_since(folder, job.files.xml):
            mark_failed(folder, message)
            with suppress(AuditError):
                robot, name = read_manifest(folder).robot.name, folder.relative_to(job.out)
                rows.append(msgspec.structs.replace(row, folder=name.as_posix(), robot=robot))
    release(house)
    return Outcome(row, job.files.xml, rows=rows)


def _failed_row(job: Job, house: Path, message: str) -> Summary:
    return Summary(
        folder=(house / job.options.variant).relative_to(job.out).as_posix(),
        dataset=job.files.dataset,
        house=job.files.name,
        status="failed",
        error=message,
        robot=job.options.robot.name,
    )


def _scan_into(job: Job, house: Path) -> tuple[Outcome, Stamp]:
    folder = house / job.options.variant
    with _refusing():
        given = _given_manifest(job, house)
    settings = _settings(job, house, given)
    if not job.renumber and (stamp := current_stamp(folder, settings)):
        summary = stamp.summary
        outcome = Outcome(summary, job.files.xml, folder / MANIFEST, skipped=True, rows=[summary])
        return outcome, stamp
    from audit.scanning import scan_house  # A house that is up to date never needs it.

    with collector_paused():
        earlier = _earlier(job, house, given)
        if not (earlier or job.renumber):
            plain = ScanOptions(job.options.robot)
            earlier = manifests_before_move(
                job.out, job.files, lambda: scan_house(job.files, plain, [])[0]
            )
        whole = None
        if not knows_objects(earlier, job.options.without):
            # This manifest will not say which bodies it left out, so another one must.
            whole, _ = scan_house(job.files, ScanOptions(job.options.robot), earlier)
            earlier = [whole, *earlier]
        manifest, scene = scan_house(job.files, job.options, earlier)
        if given:
            with _refusing():
                check_same_house(given, manifest, job.files)
        data = to_json(manifest)
        summary = summarise(manifest, folder.relative_to(job.out).as_posix())
    outcome = Outcome(summary, job.files.xml, folder / MANIFEST, rows=[summary], manifest=manifest)
    again: list[Job] = []
    if job.renumber or given:
        outcome.has_new_ids = replaces_ids(folder, manifest)
        for shared, files in folders_sharing_ids(job.out, house, job.files).items():
            scans, removed = remove_old_ids(shared, folder, None if job.renumber else manifest)
            again += [Job(files, job.out, options) for options in scans]
            outcome.removed += [path.relative_to(job.out).as_posix() for path in removed]
    elif (folder / MANIFEST).exists() and earlier and earlier[0].house.file != job.files.xml.name:
        keep_ids(house, earlier[0])  # The other variant's, whose folder this was.
    if whole:
        keep_ids(house, whole)
    write_whole(folder / MANIFEST, data)
    renew_exports(folder, manifest)
    stamp = write_stamp(folder, settings, scene.shapes.paths.seen, data, summary)
    for other in again:
        outcome.rows += run_job(other).rows
    return outcome, stamp


def _given_manifest(job: Job, house: Path) -> Manifest | None:
    given = read_manifest(job.frozen) if job.frozen else None
    own = house / MANIFEST
    changes_ids = job.renumber or given is not None
    if not (changes_ids and job.options.variant and own.exists()):
        return given
    if given is None or disagree(given, read_manifest(own)):
        raise AuditError(
            "This scan takes its ids from the house's own manifest. Use"
            f" {'--frozen' if given else '--renumber'} on that, without --robot, --doors or"
            " --without."
        )
    return given


def _settings(job: Job, house: Path, given: Manifest | None) -> object:
    # A manifest's own ids are no input: scanning again would keep them.
    ruling = to_json(given) if given else b""
    if job.options.variant and (house / MANIFEST).exists():
        ruling += read_bytes(house / MANIFEST)
    files = job.files
    library = library_index(files.trees).digest
    return str(files.xml), files.label, job.options, zlib.crc32(ruling), library


def _earlier(job: Job, house: Path, given: Manifest | None) -> list[Manifest]:
    if job.renumber:
        return []
    if given is None:
        return earlier_manifests(job.out, house, job.files)
    with suppress(AuditError):  # Giving a manifest is how a damaged one is restored.
        return [given, *earlier_manifests(job.out, house, job.files)]
    return [given]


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
