"""Finds the fixtures that a scene has twice, in one place."""

import numpy as np

from audit.scene.items import Item
from navmesh.packed import Packed

_SAME_M = 0.002
_TRUST = ("metadata", "library", "annotations", "name", "guess", "unknown")


def mark_copies(items: list[Item], solids: Packed) -> None:
    """Of rigid, fixed items with the same colliders in the same place, the best named counts."""
    rigid = [
        k
        for k, item in enumerate(items)
        if item.root.tree and len(item.solids) and not (item.root.joints or item.root.movable)
    ]
    rigid.sort(key=lambda k: float(solids.boxes[items[k].solids, 0].min()))
    boxes = np.array([items[k].box for k in rigid]).reshape(-1, 6)
    ends = np.searchsorted(boxes[:, 0], boxes[:, 0] + _SAME_M).tolist()

    def rank(k: int) -> tuple[bool, int, bool, int, str]:
        item = items[k]
        is_exact = item.root.name.lower().partition("_")[0] == item.type.lower()
        trust = _TRUST.index(item.identity.type_source)
        return (
            not item.root.receptacle_sites,
            trust,
            not is_exact,
            len(item.root.name),
            item.root.name,
        )

    for row, end in enumerate(ends):
        if end == row + 1 or items[rigid[row]].copy_of is not None:
            continue
        near = row + np.flatnonzero((np.abs(boxes[row:end] - boxes[row]) < _SAME_M).all(axis=1))
        group = [rigid[k] for k in near if _coincide(solids, items[rigid[row]], items[rigid[k]])]
        original, *copies = sorted(group, key=rank)
        # The one with the sites may be the one with no name.
        best = min(group, key=lambda k: rank(k)[1:])
        if best != original:
            kind, source = items[best].identity[:2]
            items[original].identity = items[original].identity._replace(
                type=kind, type_source=source
            )
            items[original].kind = items[best].kind
        for copy in copies:
            items[copy].copy_of, items[copy].kind = original, "structure"


def _coincide(solids: Packed, one: Item, other: Item) -> bool:
    ours, theirs = (np.sort(solids.boxes[item.solids], axis=0) for item in (one, other))
    return ours.shape == theirs.shape and bool((np.abs(ours - theirs) < _SAME_M).all())
