"""Whether a manifest is of the same house as a scene, which may have been edited since."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import ArrayLike

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import read_document
from audit.mjcf.trees import tree_of
from audit.scene.house_files import PLAIN, HouseFiles
from navmesh import AuditError
from reports.records.coordinates import XYZ
from reports.records.manifest import Manifest

_RELEASED_NAME = re.compile(rf"((train|val|test)_|FloorPlan)\d+({PLAIN})?")
_SAME_FLOOR_SHARE, _UNMOVED_M = 0.9, 0.05


def is_released(files: HouseFiles) -> bool:
    return bool(tree_of(files.xml) and _RELEASED_NAME.fullmatch(files.name))


def is_demo(xml: Path) -> bool:
    """Of any release, in any cache folder."""
    return xml.match("demo-[0-9]*/scenes/demo/demo.xml")


def has_bodies_of(files: HouseFiles, old: Manifest) -> bool:
    """For a scene that is not scanned yet: it has at least half of the manifest's bodies."""
    from audit.mjcf.roots import is_unnamed  # It imports MuJoCo, which loading must not need.

    bodies = {item.body for item in old.objects if not is_unnamed(item.body)}
    return 2 * len(bodies & _body_names(files)) >= len(bodies)


def is_same_house(old: Manifest, new: Manifest, files: HouseFiles) -> bool:
    """`new` is the scan of `files`.

    Any two scenes may be called `scene` and have a `table`. So a few shared names count only if
    the floor is the same too, or those bodies stand where they stood.
    """
    names = {manifest.house.name.removesuffix(PLAIN) for manifest in (old, new)}
    if len(names) > 1 and all(map(_RELEASED_NAME.fullmatch, names)):
        return False
    if old.house.digest == new.house.digest:
        return True
    shared, unmoved = _shared_bodies(old, new, files)
    sizes = len(old.objects), len(new.objects)
    kept = shared if 2 * shared > max(sizes) or has_same_floor(old, new) else unmoved
    if len(names) > 1:
        return 2 * kept > len(old.objects)
    # Under its own name, a house may have lost most of its furniture.
    return 2 * kept > min(sizes) or 2 * unmoved >= min(sizes)


def check_same_house(old: Manifest, new: Manifest, files: HouseFiles) -> None:
    if not is_same_house(old, new, files):
        shared, unmoved = _shared_bodies(old, new, files)
        raise AuditError(
            f"The frozen manifest is of another house, {old.house.dataset}/{old.house.name}:"
            f" {files.label} has {shared} of its {len(old.objects)} bodies, {unmoved} of them in"
            " the same place. Nothing was written."
        )


def has_same_floor(old: Manifest, new: Manifest) -> bool:
    one, other = (
        shapely.union_all([shapely.Polygon(room.polygon).buffer(0) for room in manifest.rooms])
        for manifest in (old, new)
    )
    return bool((one & other).area >= _SAME_FLOOR_SHARE * (one | other).area)


def _shared_bodies(old: Manifest, new: Manifest, files: HouseFiles) -> tuple[int, int]:
    """How many of the old bodies the scene has, and how many of those have not moved.

    Which bodies count as objects can differ between releases, so the file's own names count too.
    """
    from audit.mjcf.roots import is_unnamed

    places = defaultdict(list)
    for item in new.objects:
        places[None if is_unnamed(item.body) else item.body].append(item.box or item.position)
    names, shared, unmoved = _body_names(files), 0, 0
    for item in old.objects:
        name = None if is_unnamed(item.body) else item.body
        stays = any(_is_near(item.box or item.position, place) for place in places.get(name, []))
        is_there = name in places or name in names if name else _was_split(item.box, new)
        shared += stays or is_there
        unmoved += stays
    return shared, unmoved


def _was_split(box: tuple[XYZ, XYZ] | None, new: Manifest) -> bool:
    """Whether several objects now stand in the box of one, as the pieces of a group do."""
    if box is None:
        return False
    pieces = np.reshape([item.box for item in new.objects if item.box], (-1, 2, 3))
    return sum(_is_near(piece, piece.clip(*box)) for piece in pieces) > 1


def _is_near(one: ArrayLike, other: ArrayLike) -> bool:
    return bool(np.abs(np.subtract(one, other)).max() < _UNMOVED_M)


def _body_names(files: HouseFiles) -> set[str]:
    try:
        root = read_document(str(files.xml), AssetPaths(files.trees)).root
    except AuditError:
        return set()
    return {body.get("name", "") for body in root.iter("body")}
