"""Which output folder is a house's. Two different houses never share one."""

import glob
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from audit.batch.likeness import has_bodies_of, is_demo, is_released
from audit.batch.owners import OWNER, Owner, read_owner, write_owner
from audit.scene.house_files import PLAIN, HouseFiles
from navmesh import AuditError
from reports.files.disk import read_bytes
from reports.files.names import MANIFEST
from reports.files.store import read_manifest
from reports.files.text import file_name

# These are ours, at the top of the output folder.
_RESERVED = ("report",)


def usual_folder(out: Path, files: HouseFiles) -> Path:
    dataset = f"{files.dataset}_" if files.dataset in _RESERVED else files.dataset
    return out / file_name(dataset) / file_name(files.name)


def claim_folder(out: Path, files: HouseFiles) -> tuple[Path, HouseFiles]:
    """The house's folder, and the house under the name and data set that it has there.

    That is the folder that it has had, or else `out/<dataset>/<house>`, with a suffix if another
    house has that.
    """
    found = own_folder(out, files) or _folder_of_plain(out, files)
    if found is None:
        usual = usual_folder(out, files)
        is_ours = _claim(usual, files) or _is_same_house(usual, files)
        found = usual if is_ours else _apart(usual, files), files
    write_owner(*found)
    return found


def own_folder(out: Path, files: HouseFiles) -> tuple[Path, HouseFiles] | None:
    """The one that this file was scanned into, or that was copied along with it."""
    named = [files]
    if files.name.endswith(PLAIN) and files.other_variant:  # That may have come since.
        named.append(replace(files, name=files.name.removesuffix(PLAIN)))
    for house in named:
        for folder, dataset in _candidates(out, house):
            owner = read_owner(folder)
            if owner and (owner.xml == files.xml or _came_along(folder, owner, files)):
                return folder, replace(house, dataset=dataset)
    return None


def orphans(out: Path, files: HouseFiles) -> list[Path]:
    """The folders of scenes that had this file's name, and are no longer where they were."""
    found = []
    for folder in dict(_candidates(out, files)):
        owner = read_owner(folder)
        if owner and owner.xml.name == files.xml.name and not owner.files(folder).xml.exists():
            found.append(folder)
    return found


def release(folder: Path) -> None:
    """Gives up a folder in which nothing was written."""
    with suppress(OSError):
        if os.listdir(folder) == [OWNER]:
            (folder / OWNER).unlink()
            folder.rmdir()


def _apart(usual: Path, files: HouseFiles) -> Path:
    return usual.with_name(f"{usual.name}-{zlib.crc32(os.fsencode(files.xml)):08x}")


def _candidates(out: Path, files: HouseFiles) -> Iterator[tuple[Path, str]]:
    """Folders of its name, each with its data set, the likeliest first."""
    usual = usual_folder(out, files)
    yield _apart(usual, files), files.dataset
    # A scene's data set is its folder's name, which a copy of that folder does not have.
    elsewhere = () if is_released(files) else out.glob(f"*/{glob.escape(usual.name)}")
    for folder in (usual, *sorted(set(elsewhere) - {usual})):
        dataset = files.dataset if folder == usual else folder.parent.name
        if folder.exists():
            yield folder, dataset
            for apart in sorted(folder.parent.glob(f"{glob.escape(usual.name)}-????????")):
                yield apart, dataset


def _folder_of_plain(out: Path, files: HouseFiles) -> tuple[Path, HouseFiles] | None:
    """A `_ceiling` file takes over the folder that has its name, and so the ids in it."""
    plain = files.other_variant
    found = own_folder(out, plain) if plain else None
    if found and found[1].name == files.name:
        return found[0], replace(files, dataset=found[1].dataset)
    return None


def _came_along(folder: Path, owner: Owner, files: HouseFiles) -> bool:
    """Whether the folder and the file lie to each other as the folder and its owner once did."""
    if owner.xml.name != files.xml.name:
        return False
    here, scenes = folder.resolve(), files.xml.parent.resolve()
    if owner.from_folder(folder) != scenes / files.xml.name:
        original = (owner.xml.parent / os.path.relpath(here, scenes)).resolve()
        theirs = read_owner(original) if original != here else None
        if theirs is None or theirs.xml != owner.xml:
            return False
    if owner.xml.is_file() and read_bytes(owner.xml) == read_bytes(files.xml):
        return True
    return _bodies_agree(folder, files)


def _claim(folder: Path, files: HouseFiles) -> bool:
    """Of several runs that want an unused folder, exactly one gets it."""
    if folder.exists():
        return False
    draft = folder.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        write_owner(draft, files)
    except AuditError as error:
        cause = getattr(error.__cause__, "strerror", error)
        raise AuditError(
            f"Cannot write in the output folder {folder.parents[1]}: {cause}."
        ) from error
    try:
        draft.rename(folder)
    except OSError:
        release(draft)
        return False
    return True


def _is_same_house(folder: Path, files: HouseFiles) -> bool:
    owner = read_owner(folder)
    if owner and (owner.xml == files.xml or (is_demo(owner.xml) and is_demo(files.xml))):
        return True
    theirs = owner.files(folder) if owner else None
    if theirs is not None and theirs.xml.exists():
        if files.xml.exists() and theirs.xml.samefile(files.xml):
            return True
        # Only a released house's name means the same house in another tree or version.
        if not (is_released(theirs) and is_released(files) and _manifest_in(folder)):
            return False
    # It may have moved, or the manifest may have been copied here: the bodies tell.
    return _bodies_agree(folder, files)


def _bodies_agree(folder: Path, files: HouseFiles) -> bool:
    manifest = _manifest_in(folder)
    return manifest is None or has_bodies_of(files, read_manifest(manifest))


def _manifest_in(folder: Path) -> Path | None:
    return next(iter([*folder.glob(MANIFEST), *sorted(folder.glob(f"*/{MANIFEST}"))]), None)
