"""Each joint's closed and open values, and its part's transforms between them, from MuJoCo."""

import math
from collections import defaultdict
from collections.abc import Sequence

import mujoco
import numpy as np

from audit.mjcf.roots import RawJoint
from audit.words.vocabulary import OPEN_AT_ZERO
from navmesh.packed import Floats

# How far a joint with no range is taken to open.
_UNLIMITED = {"hinge": math.pi / 2, "slide": 0.3}


def other_way(joint: RawJoint, closed: float, opened: float) -> float | None:
    """The far end on the other side of `closed`, if that is at least half as far."""
    if joint.limits is None:
        return -opened
    end = joint.limits[0] if opened > closed else joint.limits[1]
    return end if abs(end - closed) >= abs(opened - closed) / 2 > 0 else None


def closed_and_open(joint: RawJoint, object_type: str) -> tuple[float, float]:
    if joint.limits is None:
        return 0.0, _UNLIMITED[joint.kind]
    low, high = joint.limits
    closed = min(max(0.0, low), high)
    farthest = high if high - closed >= closed - low else low
    return (farthest, closed) if object_type in OPEN_AT_ZERO else (closed, farthest)


def hinge_of(joint: RawJoint) -> Floats:
    """A point on its axis, then the axis, where the file has them."""
    data = joint.chunk.data
    return np.array([data.xanchor[joint.joint_id], data.xaxis[joint.joint_id]])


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
