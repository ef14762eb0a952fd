"""The manifests that know a house's ids. All its variants share what ids were ever given."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from audit.batch.folders import orphans, own_folder
from audit.batch.likeness import has_same_floor, is_same_house
from audit.scene.house_files import HouseFiles
from navmesh import AuditError
from reports.files.disk import to_json, write_whole
from reports.files.names import MANIFEST
from reports.files.store import read_manifest
from reports.files.text import file_name
from reports.records.manifest import Manifest

# Manifests that are kept only for ids that no other manifest in the folder ties to a body.
KEPT = ".ids"


def manifests_of(house: Path) -> list[Path]:
    """The house's own first."""
    return [*house.glob(MANIFEST), *sorted(house.glob(f"*/{MANIFEST}"))]


def folders_sharing_ids(out: Path, house: Path, files: HouseFiles) -> dict[Path, HouseFiles]:
    """The house's own, then that of its plain or `_ceiling` variant."""
    other = own_folder(out, files.other_variant) if files.other_variant else None
    return {house: files, other[0]: other[1]} if other and other[0] != house else {house: files}


def earlier_manifests(out: Path, house: Path, files: HouseFiles) -> list[Manifest]:
    """The ruling one first: this folder's, then those of the plain or `_ceiling` variant's."""
    found = []
    for folder in folders_sharing_ids(out, house, files):
        read = map(_read, [*manifests_of(folder), *sorted(folder.glob(f"{KEPT}/*.json"))])
        if folder == house:
            found += list(read)
        else:
            found += sorted(read, key=lambda manifest: manifest.house.file != files.xml.name)
    # An id that was left out, and that nothing ties to its body, could only be retired.
    return [manifest for manifest in found if knows_objects(found, manifest.house.without)]


def manifests_before_move(
    out: Path, files: HouseFiles, scan: Callable[[], Manifest]
) -> list[Manifest]:
    """Those of this scene from before its folder was renamed or moved. They are only read."""
    firsts = {file: house for house in orphans(out, files) for file in manifests_of(house)[:1]}
    if not firsts:
        return []
    new, alike = scan(), []
    for file, house in firsts.items():
        with suppress(AuditError):
            old = read_manifest(file)
            if has_same_floor(old, new) and is_same_house(old, new, files):
                alike.append((old.house.digest == new.house.digest, file.stat().st_mtime, house))
    return earlier_manifests(out, max(alike)[-1], files) if alike else []


def knows_objects(manifests: Iterable[Manifest], addresses: Iterable[str]) -> bool:
    """A wall needs no knowing: its address is its body's name."""
    wanted = {name for name in map(str.casefold, addresses) if not name.startswith("structure:")}
    known = (item.id.casefold() for each in manifests for item in each.objects)
    return not wanted or wanted <= set(known)


def keep_ids(house: Path, manifest: Manifest) -> None:
    write_whole(house / KEPT / f"{file_name(manifest.house.file)}.json", to_json(manifest))


def disagree(one: Manifest, other: Manifest) -> bool:
    """Whether a thing has two ids in them, or an id two meanings."""
    # A house that is up to date never needs these.
    from audit.survey.registry import Registry, Sign, frozen_ids

    ours, theirs = (frozen_ids([manifest]) for manifest in (one, other))
    signs: dict[str, Sign] = {address: key for key, address in theirs.ids.items()}
    signs |= {address: mark for marks in theirs.landmarks.values() for mark, address in marks}
    signs |= theirs.rooms
    registry, used = Registry(ours), ours.addresses
    known = {address: registry.known_by(sign) for address, sign in signs.items()}
    return any(name not in found and (found or name in used) for name, found in known.items())


def _read(path: Path) -> Manifest:
    try:
        return read_manifest(path)
    except AuditError as error:
        advice = "Its ids cannot be kept: restore it, or scan with --renumber."
        raise AuditError(f"{error} {advice}") from error
