"""What the base can hit in a house."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from audit.house import House
from audit.scene.locate import HouseFiles
from audit.scene.reader import Scene, read_scene
from navmesh import AuditError
from navmesh.packed import Packed
from reports.records.geometry import COLLIDERS, part_outlines, prisms_of
from reports.records.layout import Solid
from reports.records.poses import SAME_VALUE


class Colliders(NamedTuple):
    """`solids` stand on z = 0, and `owners` has the id of each."""

    solids: Packed
    owners: list[str]


class Source(Protocol):
    def colliders(self, joint_values: Mapping[str, float]) -> Colliders:
        """With these joints set, and the others where the file has them."""


def source_of(house: House) -> Source:
    """The house's own files if it has them, and otherwise the manifest's outlines."""
    return _FromManifest(house) if house.files is None else _FromFiles(house, house.files)


class _FromManifest:
    def __init__(self, house: House) -> None:
        self._house = house

    def colliders(self, joint_values: Mapping[str, float]) -> Colliders:
        house, floor_z = self._house, self._house.manifest.house.floor_z
        moved = {j.id: j for j in house.joints.values() if j.name in joint_values}
        records = [s for s in house.manifest.solids if s.kind in COLLIDERS and s.joint not in moved]
        band = floor_z + house.robot.step_m, floor_z + house.robot.height_m
        for address, joint in moved.items():
            owner = house.usability.owners[address].id
            for ring in part_outlines(house.manifest, joint, joint_values[joint.name]).shapes():
                records.append(Solid(owner, "furniture", ring.tolist(), band))
        return _above_floor(house, prisms_of(records), [solid.owner for solid in records])


class _FromFiles:
    """A scan's poses have their joints at the scene's stops, so one reading serves them all."""

    def __init__(self, house: House, files: HouseFiles) -> None:
        self._house, self._files = house, files
        self._scene = self._read({})

    def colliders(self, joint_values: Mapping[str, float]) -> Colliders:
        scene, opened = self._scene, {}
        for part, joint in enumerate(scene.joints):
            if joint.raw.name in joint_values:
                values = np.array([joint.value_at(share) for share in scene.world.stops])
                for stop in np.flatnonzero(abs(values - joint_values[joint.raw.name]) < SAME_VALUE):
                    opened[part] = int(stop)
        if len(opened) < len(joint_values):
            scene, opened = self._read(joint_values), {}
        manifest = self._house.manifest
        ids = {item.body: item.id for item in manifest.objects}
        # An older manifest has one address for a group that is now read as its pieces.
        listed = {item.root.name for item in scene.items if item.is_listed}
        for top in (item.root.tree[0] for item in scene.items if item.root.tree):
            group = top.parent
            while group and group.name not in ids:
                group = group.parent
            if group and not (manifest.house.without and group.name in listed):
                ids.setdefault(top.name, ids[group.name])
        names = [
            ids.get(item.root.name) if item.is_listed else f"structure:{item.root.name}"
            for item in scene.items
        ]
        present = np.array([bool(n) and n not in manifest.house.without for n in names], bool)
        kept = np.flatnonzero(present[scene.world.owners])
        owners = [names[k] or "" for k in scene.world.owners[kept]]
        return _above_floor(self._house, scene.world.posed(kept, opened), owners)

    def _read(self, joint_values: Mapping[str, float]) -> Scene:
        house, manifest = self._house, self._house.manifest
        scene = read_scene(
            self._files,
            house.robot.open_threshold,
            joint_values={j.name: j.value for j in house.joints.values()} | dict(joint_values),
            known={item.body for item in manifest.objects},
        )
        if scene.digest != manifest.house.digest and not manifest.house.without:
            raise AuditError(f"{self._files.xml} has changed since it was scanned. Scan it again.")
        return scene


def _above_floor(house: House, solids: Packed, owners: list[str]) -> Colliders:
    floor_z, lowered = house.manifest.house.floor_z, np.eye(4)
    lowered[2, 3] = -floor_z
    # What is lower than a step is driven over, and a user's wheels would scrape on it.
    above = np.flatnonzero(solids.boxes[:, 5] > floor_z + house.robot.step_m + 1e-6)
    return Colliders(solids.take(above).moved(lowered), [owners[k] for k in above])
