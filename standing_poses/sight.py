"""Lines of sight among solids."""

import numpy as np

from navmesh.compiled import kernel
from navmesh.packed import Flags, Floats, Packed
from navmesh.tolerances import GRAZE_M
from standing_poses.hulls import segment_touches

# A point on a surface is seen if the line gets this close to it.
_SURFACE_M = 0.005


def can_see(solids: Packed, eyes: Floats, points: Floats, ignored: Flags | None = None) -> Flags:
    """For eyes and points that broadcast, whether no solid but the `ignored` lies between."""
    eyes, points = np.broadcast_arrays(eyes, points)
    run = points - eyes
    length = np.maximum(np.linalg.norm(run, axis=-1, keepdims=True), _SURFACE_M)
    segments = np.stack([eyes, points - run * (_SURFACE_M / length)], axis=-2).reshape(-1, 2, 3)
    opaque = np.arange(solids.size) if ignored is None else np.flatnonzero(~ignored)
    return _clear(solids, opaque, np.ascontiguousarray(segments, float)).reshape(run.shape[:-1])


@kernel
def _clear(solids: Packed, opaque: np.ndarray, segments: Floats) -> Flags:
    clear = np.ones(len(segments), np.bool_)
    for k in range(len(segments)):
        ends = segments[k]
        for slot in range(len(opaque)):
            if segment_touches(ends, solids, opaque[slot], GRAZE_M):
                clear[k] = False
                # It will probably hide the next point too, so it moves up the order.
                opaque[slot], opaque[slot // 8] = opaque[slot // 8], opaque[slot]
                break
    return clear
