"""Lines of sight among solids, and what a camera has in its frame."""

import math
from typing import NamedTuple

import numpy as np

from navmesh import AuditError
from navmesh.compiled import kernel, leaf
from navmesh.packed import Flags, Floats, Packed
from navmesh.tolerances import GRAZE_M
from standing_poses.hulls import box_round, hulls_touch, is_apart, segment_meets_box

# A point on a surface is seen if the line gets this close to it.
_SURFACE_M = 0.005


class Camera(NamedTuple):
    """`fovy_deg` is its vertical field of view, and `aspect` its width over its height.

    It looks along the base's heading turned by `pan_rad`, and `pitch_rad` up from level.
    """

    fovy_deg: float
    aspect: float
    pitch_rad: float = 0.0
    pan_rad: float = 0.0

    def frames(self, eye: Floats, yaw: float, points: Floats) -> Flags:
        if not (0 < self.fovy_deg < 180 and self.aspect > 0):
            raise AuditError(f"{self} must have fovy_deg between 0 and 180, and a positive aspect.")
        cos, sin = math.cos(yaw + self.pan_rad), math.sin(yaw + self.pan_rad)
        level, rise = math.cos(self.pitch_rad), math.sin(self.pitch_rad)
        forward, left = np.array([cos * level, sin * level, rise]), np.array([-sin, cos, 0.0])
        offsets = points - eye
        half_height = offsets @ forward * math.tan(math.radians(self.fovy_deg) / 2)
        is_abreast = np.abs(offsets @ left) <= half_height * self.aspect
        return np.asarray(is_abreast & (np.abs(offsets @ np.cross(forward, left)) <= half_height))


def can_see(
    solids: Packed,
    eyes: Floats,
    points: Floats,
    ignored: Flags | None = None,
    seam_m: float = 2 * GRAZE_M,
) -> Flags:
    """For eyes and points that broadcast, whether no solid but the `ignored` lies between.

    Nothing is seen through a gap that is narrower than `seam_m`.
    """
    shape = np.broadcast(eyes, points).shape
    segments = np.empty((*shape[:-1], 2, 3))
    segments[..., 0, :], segments[..., 1, :] = eyes, points
    opaque = np.arange(solids.size) if ignored is None else (~ignored).nonzero()[0]
    return _clear(solids, opaque, segments.reshape(-1, 2, 3), seam_m / 2).reshape(shape[:-1])


@leaf
def _fills_its_box(solids: Packed, index: int) -> bool:
    """Most colliders are boxes along the world's axes, for which the cheap test is exact."""
    corners = 0
    for k in range(solids.starts[index], solids.starts[index + 1]):
        corner = 0
        for axis in range(3):
            if solids.points[k, axis] > solids.boxes[index, axis + 3] - 1e-4:
                corner += 1 << axis
            elif solids.points[k, axis] > solids.boxes[index, axis] + 1e-4:
                corner = 8
        corners |= 1 << corner
    return corners & 255 == 255


@kernel
def _clear(solids: Packed, opaque: np.ndarray, segments: Floats, margin: float) -> Flags:
    clear, is_box = np.ones(len(segments), np.bool_), np.full(len(solids.boxes), -1, np.int8)
    ends = np.empty((2, 3))
    for k in range(len(segments)):
        length = 0.0
        for axis in range(3):
            length += (segments[k, 1, axis] - segments[k, 0, axis]) ** 2
        kept = 1 - _SURFACE_M / max(math.sqrt(length), _SURFACE_M)
        for axis in range(3):
            ends[0, axis] = segments[k, 0, axis]
            ends[1, axis] = ends[0, axis] + kept * (segments[k, 1, axis] - ends[0, axis])
        low, high = box_round(ends, margin)
        for slot in range(len(opaque)):
            solid = opaque[slot]
            if is_apart(solids.boxes, solid, low, high):
                continue
            if not segment_meets_box(ends, solids.boxes, solid, margin):
                continue
            if is_box[solid] < 0:
                is_box[solid] = _fills_its_box(solids, solid)
            if is_box[solid] or hulls_touch(ends, 2, (0.0, 0.0, 0.0), solids, solid, margin):
                clear[k] = False
                # It will probably hide the next point too, so it moves up the order.
                opaque[slot], opaque[slot // 8] = opaque[slot // 8], solid
                break
    return clear
