"""Which volumes cannot be seen into once shut, and which things are hidden as the file has them."""

from typing import NamedTuple

import numpy as np

from audit.scene.reader import Scene
from audit.survey.storage import Storage, volume_round
from navmesh.packed import Floats
from standing_poses.concealment import SEAM_M, is_concealed
from standing_poses.volumes import Access


class Cover(NamedTuple):
    """`opaque` is by volume. `hidden` has, for each hidden thing, the shut joints before it."""

    opaque: list[bool]
    hidden: dict[int, list[int]]


def find_cover(scene: Scene, storage: Storage, spots: Floats, eye_m: float) -> Cover:
    """`spots` are (x, y) rows all over the navmesh."""
    world = scene.world

    def holders(access: Access, *owners: int) -> set[int]:
        return {*owners, *(world.parts[part].owner for part in access.guards)}

    opaque = [
        bool(access.guards or access.sealed)
        and is_concealed(
            world,
            spots,
            eye_m,
            volume,
            holders(access, carcass),
            dict.fromkeys(access.guards, 0),
            access.nearest,
        )
        for volume, carcass, access in zip(
            storage.volumes, storage.carcasses, storage.access, strict=True
        )
    ]
    hidden = {}
    for owner, access in storage.enclosures.items():
        ajar = [part for part in access.guards if _is_ajar(scene, part)]
        shut = [part for part in access.guards if part not in ajar]
        box, rest = scene.items[owner].box, storage.rests[owner]
        if box is not None and (shut or access.sealed):
            hosts = [] if rest.volume is None else [storage.carcasses[rest.volume]]
            hosts += (
                [] if rest.support is None or rest.support < 0 else [world.owners[rest.support]]
            )
            space, covering = volume_round(box, owner), holders(access, *hosts) - {owner}
            if is_concealed(world, spots, eye_m, space, covering, {}, shut, ajar):
                hidden[owner] = shut
    return Cover(opaque, hidden)


def _is_ajar(scene: Scene, part: int) -> bool:
    """Whether any of it is more than a seam's width from where it is when closed."""
    moving = scene.world.parts[part]
    solids = scene.world.solids.take(moving.solids)
    return bool(
        np.abs(solids.moved(moving.transforms[0]).points - solids.points).max(initial=0) > SEAM_M
    )
