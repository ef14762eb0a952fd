"""Furnishes one house, from its files and manifest to the new house's files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from audit.furnishing.needs import find_needs
from audit.furnishing.search import Layout, Placed, Search
from audit.furnishing.units import Showroom
from audit.furnishing.writing import HouseWriter
from audit.options import ScanOptions
from audit.scanning import scan_house
from audit.scene.house_files import HouseFiles, from_path
from audit.tasks.judge import verdicts_for
from audit.tasks.spec import TaskSpec
from reports.files.disk import read_bytes, write_whole
from reports.files.store import read_manifest
from reports.records.furnishing import Added, Furnished
from reports.records.manifest import Manifest


@dataclass(frozen=True)
class FurnishingJob:
    """`manifest` is the current scan of `files`, and `scene` the MJCF file to write."""

    files: HouseFiles
    manifest: Path
    tasks: Sequence[TaskSpec]
    scene: Path


def furnish_house(job: FurnishingJob) -> Furnished:
    files, manifest = job.files, read_manifest(job.manifest)
    result = Furnished(house=files.label, original=files.xml, scene=files.xml)
    if needs := find_needs(manifest, job.tasks):
        writer, new = HouseWriter(files, manifest), from_path(job.scene, _tree_of(files))
        with TemporaryDirectory(prefix="house-audit-") as scratch:
            trial = replace(new, xml=Path(scratch, "trial", job.scene.name))

            def scan(placed: Sequence[Placed], earlier: Manifest) -> Manifest:
                _write(writer.files(trial, placed, earlier))
                return scan_house(trial, ScanOptions(earlier.robot), [])[0]

            showroom = Showroom(files.trees, Path(scratch))
            search = Search(manifest, job.tasks, showroom, scan)
            result.missing, result.skipped = search.meet(needs), showroom.skipped
            manifest, placed = search.layout.manifest, search.layout.placed
            if placed:
                result.scene, result.added = new.xml, _added(search.layout, writer)
                result.replaced = _write(writer.files(new, placed, manifest))
            else:
                reasons = (f"{each.type}: {each.reason}" for each in result.missing)
                result.scene, result.reason = None, " ".join(["Nothing fits.", *reasons])
    result.verdicts = {task.task: task.verdict for task in verdicts_for(manifest, job.tasks)}
    return result


def _tree_of(files: HouseFiles) -> Path | None:
    """What --assets must be for a house outside the tree to have the same library."""
    return files.trees[0] if len(files.trees) == 1 else files.assets


def _write(files: dict[Path, bytes]) -> bool:
    """Leaves alone what is right already, so that scans stay current. Says if any was replaced."""
    changed = [path for path in files if not path.exists() or read_bytes(path) != files[path]]
    replaced = any(path.exists() for path in changed)
    for path in changed:
        write_whole(path, files[path])
    return replaced


def _added(layout: Layout, writer: HouseWriter) -> list[Added]:
    by_body = {item.body: item for item in layout.manifest.objects}
    return [
        Added(
            id=by_body[body].id,
            type=each.model.entry.type,
            room=by_body[body].room,
            body=body,
            asset_id=each.model.entry.asset_id,
            source="kit" if each.model.is_ours else "library",
            position=by_body[body].position,
        )
        for each, body in zip(layout.placed, writer.bodies(layout.placed), strict=True)
    ]
