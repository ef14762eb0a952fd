"""The files of a furnished house: its MJCF, metadata and house JSON, and the ids that it keeps."""

import copy
import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import tostring

import mujoco
import numpy as np

from audit.furnishing.search import Placed
from audit.library.index import asset_hash
from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import read_document
from audit.mjcf.standalone import standalone
from audit.scene.house_files import HouseFiles
from audit.scene.identity import ROOM_BODY
from audit.stage.importing import Y_UP, import_asset, read_asset
from audit.stage.saving import inherited_ids, json_bytes
from reports.files.disk import read_json
from reports.records.manifest import Manifest


class HouseWriter:
    """Reads the original once, and gives its files with any furniture added."""

    def __init__(self, files: HouseFiles, manifest: Manifest) -> None:
        paths = AssetPaths(files.trees)
        self._root = standalone(read_document(str(files.xml), paths), paths)
        self._metadata = _read_if_there(files.metadata) or {"objects": {}}
        self._plan = _read_if_there(files.house_json)
        self._comment = files.origin.comment()
        self._asset = cache(read_asset)
        for item in manifest.objects:
            # The new house may outlive the tree, and a scan then has no library to ask.
            if item.type_source in ("library", "annotations"):
                entry = self._metadata["objects"].setdefault(item.body, {})
                entry.update(category=item.type, asset_id=item.asset_id)

    def bodies(self, placed: Sequence[Placed]) -> list[str]:
        """As MolmoSpaces names them. Each counts on from the copies of its asset in the house."""
        taken, names = {body.get("name", "") for body in self._root.iter("body")}, []
        for each in placed:
            entry = each.model.entry
            digest = asset_hash(entry.asset_id)
            copies = [name for name in taken if digest in name]
            number = next(k for k in count(1) if not any(f"{digest}_{k}_" in n for n in copies))
            names.append(f"{entry.type.lower()}_{digest}_{number}_0_{_room_number(each)}")
            taken.add(names[-1])
        return names

    def files(self, to: HouseFiles, placed: Sequence[Placed], ids: Manifest) -> dict[Path, bytes]:
        """By path. The MJCF comes last, so that it is never there without the others."""
        root, metadata, plan = copy.deepcopy((self._root, self._metadata, self._plan))
        numbers = Counter[str]()
        for each, body in zip(placed, self.bodies(placed), strict=True):
            entry, room, (position, quaternion) = each.model.entry, _room_number(each), _pose(each)
            imported = import_asset(root, self._asset(entry.path), body, position, quaternion)
            object_id = f"{entry.type}|{room}|added|{numbers[entry.type]}"
            numbers[entry.type] += 1
            metadata["objects"][body] = {
                "hash_name": body,
                "asset_id": entry.asset_id,
                "object_id": object_id,
                "category": entry.type,
                "object_enum": "thor_obj" if entry.source == "thor" else "custom_obj",
                "is_static": True,
                "name_map": imported.name_map,
                "mjcf_path": "",
                "parent": "",
                "room_id": room,
                "children": [],
            }
            if plan:
                plan.setdefault("objects", []).append(_plan_entry(each, object_id))
        files = {to.inherited_ids: inherited_ids(ids), to.metadata: json_bytes(metadata)}
        if plan:
            files[to.house_json] = json_bytes(plan)
        return files | {to.xml: self._comment + tostring(root, "unicode").encode() + b"\n"}


def _read_if_there(path: Path) -> dict[str, Any] | None:
    return read_json(path, dict[str, Any]) if path.exists() else None


def _room_number(placed: Placed) -> int:
    match = ROOM_BODY.fullmatch(placed.room.body or "")
    return int(match[1]) if match else 0


def _pose(placed: Placed) -> tuple[np.ndarray, np.ndarray]:
    """Of its root body, such that the middle of its box's lower back edge is at the spot."""
    box, spot = placed.model.box, placed.spot
    origin = spot.moved(right=-(box[0] + box[3]) / 2, out=-box[2], up=-box[1])
    half_turn, quaternion = (spot.facing + math.pi / 2) / 2, np.empty(4)
    about_z = np.array([math.cos(half_turn), 0, 0, math.sin(half_turn)])
    mujoco.mju_mulQuat(quaternion, about_z, np.array(Y_UP))
    return np.round(origin[:3], 6), quaternion.round(9)


def _plan_entry(placed: Placed, object_id: str) -> dict[str, Any]:
    """In Unity's axes, and by the middle of its box, as ProcTHOR has it."""
    size = placed.model.size
    x, y, z, facing = placed.spot.moved(right=0, out=size.depth / 2, up=size.height / 2)
    return {
        "assetId": placed.model.entry.asset_id,
        "id": object_id,
        "kinematic": True,
        "position": {"x": round(x, 6), "y": round(z, 6), "z": round(y, 6)},
        "rotation": {"x": 0.0, "y": round(90 - math.degrees(facing), 6) % 360, "z": 0.0},
    }
