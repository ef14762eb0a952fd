"""Whether a manifest is of the same house as a scene, which may have been edited since."""

import re
from pathlib import Path

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import read_document
from audit.mjcf.trees import tree_of
from audit.scene.house_files import PLAIN, HouseFiles
from navmesh import AuditError
from reports.records.manifest import Manifest

_RELEASED_NAME = re.compile(rf"((train|val|test)_|FloorPlan)\d+({PLAIN})?")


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


def check_same_house(old: Manifest, new: Manifest, files: HouseFiles) -> None:
    """`new` is the scan of `files`. Which bodies count as objects can differ between releases."""
    bodies = {item.body for item in old.objects}
    shared = len(bodies & ({item.body for item in new.objects} | _body_names(files)))
    names = {manifest.house.name.removesuffix(PLAIN) for manifest in (old, new)}
    if len(names) == 1:  # Under its own name, a house may have lost most of its furniture.
        is_same = 2 * shared >= min(len(bodies), len(new.objects))
    else:
        is_same = 2 * shared > len(bodies) and not all(map(_RELEASED_NAME.fullmatch, names))
    if not is_same:
        raise AuditError(
            f"The frozen manifest is of another house, {old.house.dataset}/{old.house.name}:"
            f" {files.label} has {shared} of its {len(bodies)} bodies. Nothing was written."
        )


def _body_names(files: HouseFiles) -> set[str]:
    try:
        root = read_document(str(files.xml), AssetPaths(files.trees)).root
    except AuditError:
        return set()
    return {body.get("name", "") for body in root.iter("body")}
