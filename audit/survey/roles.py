"""What a joint's part is, from how it moves and how big it is."""

from typing import Literal

import numpy as np

from audit.scene.reader import Scene
from audit.survey.storage import Storage
from audit.words.vocabulary import BASINS, CONTROLS, DOORS, names_a_control
from standing_poses.world import STATIC

Role = Literal["door", "drawer", "lid", "handle", "lever", "unknown"]

# The second longest side of a handle, a knob or a lever is under this.
_SLIM_M = 0.1
# Their flaps and covers can be as small as a lever.
_FOLDING = ("Box", "Laptop", "Book")


def find_roles(scene: Scene, storage: Storage) -> list[Role]:
    guards = {part for access in storage.access for part in access.guards}
    carriers = {volume.carrier for volume in storage.volumes}
    return [_role(scene, storage, k, k in guards, k in carriers) for k in range(len(scene.joints))]


def _role(scene: Scene, storage: Storage, index: int, guards: bool, carries: bool) -> Role:
    joint, part, travel = scene.joints[index], scene.world.parts[index], storage.travels[index]
    if travel is None:
        return "unknown"
    kind, (_, middle, long) = scene.items[joint.owner].type, np.sort(travel.closed.size)
    if part.parent != STATIC and not guards and (long < 0.35 or middle < _SLIM_M):
        return "handle"
    named = names_a_control(joint.raw.name.removeprefix(joint.raw.body))
    if (
        (kind in CONTROLS and not carries)
        or (kind in BASINS and not guards)
        or (not guards and kind not in _FOLDING and (named or (middle < _SLIM_M and long < 0.25)))
    ):
        return "lever"
    if kind in DOORS:
        return "door"
    if joint.raw.kind == "slide":
        return "door" if travel.closed.slides_sideways and not carries else "drawer"
    return "lid" if travel.closed.outward[2] > 0.7 else "door"
