"""What the base can hit in a house."""

from typing import NamedTuple

import numpy as np

from audit.house import House
from audit.scene.reader import read_scene
from navmesh import AuditError
from navmesh.packed import Packed
from reports.records.geometry import COLLIDERS, prisms_of


class Colliders(NamedTuple):
    """`solids` stand on z = 0, and `owners` has the id of each."""

    solids: Packed
    owners: list[str]


def colliders_of(house: House) -> Colliders:
    """From the house's own files if it has them, and otherwise the manifest's outlines."""
    manifest = house.manifest
    if house.files is None:
        records = [solid for solid in manifest.solids if solid.kind in COLLIDERS]
        solids, owners = prisms_of(records), [solid.owner for solid in records]
    else:
        values = {joint.name: joint.value for joint in house.joints.values()}
        scene = read_scene(
            house.files, joint_values=values, known={o.body for o in manifest.objects}
        )
        if scene.digest != manifest.house.digest and not manifest.house.without:
            raise AuditError(f"{house.files.xml} has changed since it was scanned. Scan it again.")
        ids = {item.body: item.id for item in manifest.objects}
        names = [
            ids.get(item.root.name) if item.is_listed else f"structure:{item.root.name}"
            for item in scene.items
        ]
        present = np.array(
            [name is not None and name not in manifest.house.without for name in names], bool
        )
        kept = np.flatnonzero(present[scene.world.owners])
        solids, owners = (
            scene.world.solids.take(kept),
            [names[k] or "" for k in scene.world.owners[kept]],
        )
    lowered = np.eye(4)
    lowered[2, 3] = -manifest.house.floor_z
    # What is lower than a step is driven over, and a user's wheels would scrape on it.
    above = np.flatnonzero(solids.boxes[:, 5] > manifest.house.floor_z + house.robot.step_m + 1e-6)
    return Colliders(solids.take(above).moved(lowered), [owners[k] for k in above])
