"""Straight lines through solids."""

import numpy as np

from navmesh.compiled import kernel
from navmesh.packed import Floats, Ints, Packed
from navmesh.tolerances import GRAZE_M
from standing_poses.hulls import segment_touches

NO_HIT = -1


def first_hits(
    solids: Packed, starts: Floats, ends: Floats, among: Ints | None = None
) -> tuple[Ints, Floats]:
    """For each segment, the first solid on it (or NO_HIT) and its share of the way there."""
    segments = np.empty((np.broadcast(starts, ends).size // 3, 2, 3))
    segments[:, 0], segments[:, 1] = starts, ends
    return _first_hits(solids, np.arange(solids.size) if among is None else among, segments)


@kernel
def _first_hits(solids: Packed, among: Ints, segments: Floats) -> tuple[Ints, Floats]:
    hits, shares = np.full(len(segments), NO_HIT), np.ones(len(segments))
    ends = np.empty((2, 3))
    for k in range(len(segments)):
        for axis in range(3):
            ends[0, axis], ends[1, axis] = segments[k, 0, axis], segments[k, 1, axis]
        for index in among:
            if not segment_touches(ends, solids, index, GRAZE_M):
                continue
            # Shorten the segment until it stops just before this solid.
            clear, blocked = 0.0, shares[k]
            for halving in range(13):
                share = (clear + blocked) / 2 if halving < 12 else clear
                for axis in range(3):
                    ends[1, axis] = ends[0, axis] + share * (segments[k, 1, axis] - ends[0, axis])
                if segment_touches(ends, solids, index, GRAZE_M):
                    blocked = share
                else:
                    clear = share
            hits[k], shares[k] = index, clear
    return hits, shares
