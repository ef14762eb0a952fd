"""Root bodies as furniture, things to pick up or structure, with their sizes."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from audit.library.index import LibraryIndex
from audit.scene.identity import ROOM_BODY, Identity, identify
from audit.scene.roots import Root
from audit.scene.shapes import Shapes
from audit.scene.sidecars import Entry
from audit.scene.vocabulary import FURNITURE, PICKUPS, STRUCTURE
from navmesh.packed import Floats, Ints, Packed, from_starts
from standing_poses.world import place_each

# The longest side of a thing to pick up: of an unknown type, and of a known one from outside THOR.
_SMALL_M, _CARRIABLE_M = 0.5, 1.2

# What is less opaque than this hides nothing.
GLASS_ALPHA = 0.6

Kind = Literal["furniture", "pickup", "structure"]


@dataclass
class Item:
    """A root body. `box` and `size` are from its colliders, or else its visuals, or else None."""

    root: Root
    identity: Identity
    entry: Entry | None
    kind: Kind
    solids: Ints
    box: Floats | None
    size: Floats | None

    @property
    def type(self) -> str:
        return self.identity.type

    @property
    def is_listed(self) -> bool:
        """Whether it gets an address. Plain walls and floors do not."""
        root = self.root
        return self.kind != "structure" or bool(
            self.entry or root.joints or root.movable or root.sites
        )

    @cached_property
    def glass_bodies(self) -> set[str] | None:
        """Those whose visuals can all be seen through. None if it has no visuals."""
        visuals = [geom for geom in self.root.geoms if not geom.collides]
        opaque = {geom.body for geom in visuals if geom.alpha >= GLASS_ALPHA}
        return {geom.body for geom in visuals} - opaque if visuals else None

    @property
    def centre(self) -> Floats:
        """Its origin, unless that lies outside it, as a built-in fixture's may."""
        position, box = self.root.position, self.box
        if (
            box is None
            or ((position[:2] >= box[:2] - 0.01) & (position[:2] <= box[3:5] + 0.01)).all()
        ):
            return position
        return (box[:3] + box[3:]) / 2

    @property
    def front(self) -> tuple[float, float]:
        """Assets are Y-up and face their own +z. Anything else has no known front."""
        rotation = self.root.rotation
        return (
            (float(rotation[0, 2]), float(rotation[1, 2])) if rotation[2, 1] > 0.9 else (0.0, 0.0)
        )

    @property
    def yaw(self) -> float:
        rotation = self.root.rotation
        level = rotation[:, np.abs(rotation[2]).argmin()]
        return math.atan2(level[1], level[0])


def make_items(
    roots: list[Root],
    solids: Packed,
    owners: Ints,
    shapes: Shapes,
    metadata: dict[str, Entry],
    library: LibraryIndex,
) -> list[Item]:
    starts = np.searchsorted(owners, np.arange(len(roots) + 1)).tolist()
    boxes, sizes = _measure(solids, owners, roots)
    items = []
    for owner, root in enumerate(roots):
        entry = metadata.get(root.name)
        identity = identify(root.name, entry, library.by_hash)
        own = np.arange(starts[owner], starts[owner + 1])
        box, size = boxes.get(owner), sizes.get(owner)
        if not len(own) and _kind(root, identity, None) != "structure":
            visuals = shapes.solids([geom for geom in root.geoms if not geom.collides])[0]
            seen_boxes, seen_sizes = _measure(visuals, np.zeros(visuals.size, np.int64), [root])
            box, size = seen_boxes.get(0), seen_sizes.get(0)
        items.append(Item(root, identity, entry, _kind(root, identity, size), own, box, size))
    return items


def _measure(
    solids: Packed, owners: Ints, roots: list[Root]
) -> tuple[dict[int, Floats], dict[int, Floats]]:
    """By owner, its world box and its size along its own axes. `owners` must be sorted."""
    if not solids.size:
        return {}, {}
    present, firsts = np.unique(owners, return_index=True)
    to_local = np.zeros((len(roots), 3, 4))
    to_local[:, :, :3] = [root.rotation.T for root in roots]
    turned = solids._replace(points=solids.points.copy())
    place_each(turned, to_local[owners])
    world = _merged(solids.boxes, firsts)
    local = _merged(from_starts(turned.points, turned.starts).boxes, firsts)
    keys, sizes = present.tolist(), local[:, 3:] - local[:, :3]
    return dict(zip(keys, world, strict=True)), dict(zip(keys, sizes, strict=True))


def _merged(boxes: Floats, firsts: Ints) -> Floats:
    """One box round each run of boxes."""
    lows, highs = boxes[:, :3], boxes[:, 3:]
    return np.hstack([np.minimum.reduceat(lows, firsts), np.maximum.reduceat(highs, firsts)])


def _kind(root: Root, identity: Identity, size: Floats | None) -> Kind:
    is_empty = not (root.geoms or root.joints or root.sites)
    if is_empty or not root.is_body or ROOM_BODY.fullmatch(root.name):
        return "structure"
    if identity.type in STRUCTURE and not root.movable:
        return "structure"
    longest = 0.0 if size is None else float(size.max())
    if identity.type in PICKUPS:
        carriable = longest <= _CARRIABLE_M and (root.movable or identity.type_source == "metadata")
        return "pickup" if identity.source == "thor" or carriable else "furniture"
    small = identity.type not in FURNITURE and root.movable and longest <= _SMALL_M
    return "pickup" if small else "furniture"
