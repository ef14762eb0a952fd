"""Which output folder is a house's. Two different houses never share one."""

import html
import os
import re
import zlib
from contextlib import suppress
from pathlib import Path

from audit.scene.locate import HouseFiles
from audit.scene.trees import tree_of
from navmesh import AuditError
from reports.files.disk import read_bytes, write_whole
from reports.files.store import MANIFEST, read_manifest
from reports.files.text import file_name

_OWNER = ".source"
_RELEASED_NAME = re.compile(r"((train|val|test)_|FloorPlan)\d+(_plain)?")
# These are ours, at the top of the output folder.
_RESERVED = ("report",)


def house_folder(out: Path, files: HouseFiles) -> Path:
    """`out/<dataset>/<house>`, or, if another house has that, the same with a suffix."""
    dataset = file_name(files.dataset) + "_" * (files.dataset in _RESERVED)
    usual, source = out / dataset / file_name(files.name), os.fsencode(files.xml)
    apart = usual.with_name(f"{usual.name}-{zlib.crc32(source):08x}")
    if (apart / _OWNER).exists():
        return apart
    folder = usual if _claim(usual, source) or _is_same_house(usual, files) else apart
    if not (folder / _OWNER).exists() or read_bytes(folder / _OWNER) != source:
        write_whole(folder / _OWNER, source)
    return folder


def release(folder: Path) -> None:
    """Gives up a folder in which nothing was written."""
    with suppress(OSError):
        if os.listdir(folder) == [_OWNER]:
            (folder / _OWNER).unlink()
            folder.rmdir()


def _claim(folder: Path, source: bytes) -> bool:
    """Of several runs that want an unused folder, exactly one gets it."""
    if folder.exists():
        return False
    draft = folder.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        write_whole(draft / _OWNER, source)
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
    owner = Path(os.fsdecode(read_bytes(folder / _OWNER))) if (folder / _OWNER).is_file() else None
    if owner == files.xml:
        return True
    if owner is not None and owner.exists():
        if owner.samefile(files.xml):
            return True
        # Only a released house's name means the same house in another tree or version.
        if not (tree_of(owner) and tree_of(files.xml) and _RELEASED_NAME.fullmatch(files.name)):
            return False
    # It may have moved, or the manifest may have been copied here: the bodies tell.
    manifests = [*folder.glob(MANIFEST), *folder.glob(f"*/{MANIFEST}")]
    if not manifests:
        return owner is None or not owner.exists()
    bodies, text = (
        [item.body for item in read_manifest(manifests[0]).objects],
        read_bytes(files.xml),
    )
    return 2 * sum(html.escape(body, quote=False).encode() in text for body in bodies) >= len(
        bodies
    )
