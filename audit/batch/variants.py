"""Clears a house's sub-folders of ids that its manifest is about to give up."""

from contextlib import suppress
from pathlib import Path

from audit.batch.checks import DEEP_STAMP
from audit.batch.ids import KEPT, disagree, manifests_of
from audit.batch.stamps import STAMP
from audit.options import ScanOptions
from navmesh import AuditError
from reports.files.names import DEEP_FINDINGS, EXPORT, EXPORTS_WITH_IDS, FAILED, MANIFEST, OWN_TASKS
from reports.files.store import read_manifest
from reports.records.manifest import Manifest


def remove_old_ids(
    house: Path, folder: Path, new: Manifest | None
) -> tuple[list[ScanOptions], list[Path]]:
    """Removes what disagrees with `new`, which is to go in `folder`; with none, all that has ids.

    Returns the scans to make again, and what is gone for good: exports, and scans that were asked
    for by old ids.
    """
    again, removed = [], []
    for file in [*manifests_of(house), *house.glob(f"{KEPT}/*.json")]:
        old = _readable(file)
        if old and new and not disagree(old, new):
            continue
        if file.parent.name == KEPT:
            file.unlink(missing_ok=True)
            continue
        for export in filter(Path.exists, (file.parent / EXPORT / n for n in EXPORTS_WITH_IDS)):
            export.unlink()
            removed.append(export)
        if file.parent == folder:
            continue
        file.unlink(missing_ok=True)
        if old and not old.house.without:
            again.append(ScanOptions(old.robot, old.house.doors))
            continue
        for name in (STAMP, DEEP_STAMP, DEEP_FINDINGS, OWN_TASKS, FAILED):
            file.with_name(name).unlink(missing_ok=True)
        for emptied in (file.parent / EXPORT, file.parent):
            with suppress(OSError):
                emptied.rmdir()
        removed.append(file.parent)
    return again, removed


def replaces_ids(folder: Path, new: Manifest) -> bool:
    old = _readable(folder / MANIFEST)
    return old is not None and disagree(old, new)


def _readable(file: Path) -> Manifest | None:
    try:
        return read_manifest(file)
    except AuditError:
        return None
