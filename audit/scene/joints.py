"""Each joint's closed and open values, and its part's transforms between them, from MuJoCo."""

import math
from collections import defaultdict
from collections.abc import Sequence

import mujoco
import numpy as np

from audit.scene.document import Document
from audit.scene.roots import RawJoint, Root
from audit.scene.vocabulary import OPEN_AT_ZERO
from navmesh.packed import Floats

# How far a joint with no range is taken to open.
_UNLIMITED = {"hinge": math.pi / 2, "slide": 0.3}


def closed_and_open(joint: RawJoint, object_type: str) -> tuple[float, float]:
    if joint.limits is None:
        return 0.0, _UNLIMITED[joint.kind]
    low, high = joint.limits
    closed = min(max(0.0, low), high)
    farthest = high if high - closed >= closed - low else low
    return (farthest, closed) if object_type in OPEN_AT_ZERO else (closed, farthest)


def constrained_joints(documents: Sequence[Document], roots: Sequence[Root]) -> set[RawJoint]:
    """Those that an equality constraint or a limited tendon holds, or whose part one holds."""
    held = {
        (key[:-1], name, document is not documents[0])
        for document in documents
        for constraint in document.root.iterfind("equality/*")
        if constraint.get("active") != "false"
        for key, name in constraint.attrib.items()
        if key[:-1] in ("body", "joint", "site")
    }
    held |= {
        ("joint", joint.get("joint", ""), document is not documents[0])
        for document in documents
        for tendon in document.root.iterfind("tendon/fixed")
        if "range" in tendon.attrib or document.root.find("equality/tendon") is not None
        for joint in tendon
    }
    if not held:
        return set()

    def is_held(kind: str, name: str) -> bool:
        """An attached model's names have gained a prefix."""
        return (kind, name, False) in held or any(
            attached and kind == its_kind and name.endswith(its_name)
            for its_kind, its_name, attached in held
        )

    found: list[RawJoint | None] = []
    for root in roots:
        found += [j for j in root.joints if is_held("joint", j.name) or is_held("body", j.body)]
        if root.joints:
            found += [geom.joint for geom in root.geoms if is_held("body", geom.body)]
            found += [site.joint for site in root.sites if is_held("site", site.name)]
    return {joint for joint in found if joint}


def travel_transforms(joints: Sequence[RawJoint], ends: Floats, stops: Floats) -> Floats:
    """(joint, stop, 4, 4): from where each part is now to each stop between its `ends`.

    Joints at the same depth cannot move each other's bodies, so they are all stepped at once.
    """
    together = defaultdict(list)
    for index, joint in enumerate(joints):
        together[id(joint.chunk), _depth(joint)].append(index)
    # The last frame of each is the part where it is now.
    frames = np.zeros((len(joints), len(stops) + 1, 4, 4))
    frames[..., 3, 3] = 1
    for indices in together.values():
        model, data = joints[indices[0]].chunk
        addresses = np.array([joints[index].address for index in indices])
        bodies = np.array([joints[index].body_id for index in indices])
        closed, opened = ends[indices].T
        qpos, xpos, xmat = data.qpos, data.xpos, data.xmat
        positions, rotations = [], []
        for values in (*(closed + stops[:, None] * (opened - closed)), qpos[addresses]):
            qpos[addresses] = values
            mujoco.mj_kinematics(model, data)
            positions.append(xpos[bodies])
            rotations.append(xmat[bodies])
        frames[indices, :, :3, 3] = np.swapaxes(positions, 0, 1)
        frames[indices, :, :3, :3] = np.swapaxes(rotations, 0, 1).reshape(len(indices), -1, 3, 3)
    return frames[:, :-1] @ np.linalg.inv(frames[:, -1:])


def _depth(joint: RawJoint) -> int:
    return 0 if joint.parent is None else 1 + _depth(joint.parent)
