"""Tells furniture from things to pick up and from structure, by size and by type."""

import numpy as np

from audit.mjcf.shapes import Shapes
from audit.scene.copies import mark_copies
from audit.scene.floor_level import FLAT_M, Level
from audit.scene.identity import ROOM_BODY, Identity
from audit.scene.items import Item, Kind
from audit.scene.shape_types import CARRIABLE_M, Shape, settle_type
from audit.words.vocabulary import FURNITURE, PICKUPS, SHELL, STRUCTURE
from navmesh.packed import Flags, Floats, Ints, Packed, bounds_of
from standing_poses.world import place_each

# The longest side of a thing to pick up whose type does not say.
_SMALL_M = 0.5
# Scenes park the colliders that they do not need this far over the rest of their body.
_PARKED_M = 5.0
_FLUSH_M, _FLOOR_M2 = 0.005, 4.0


def classify(
    items: list[Item], solids: Packed, moving: Flags, shapes: Shapes, level: Level
) -> None:
    """Gives each item its measures, its type, its kind, and the one that it is a copy of."""
    owners = np.repeat(np.arange(len(items)), [len(item.solids) for item in items])
    _measure(items, solids, owners)
    spans = solids.boxes[level.slabs, 3:5] - solids.boxes[level.slabs, :2]
    flush = np.abs(solids.boxes[level.slabs, 5] - level.z) < _FLUSH_M
    floor_areas = np.bincount(owners[level.slabs], spans.prod(axis=1) * flush, len(items))
    for item, floor_m2 in zip(items, floor_areas.tolist(), strict=True):
        root, identity = item.root, item.identity
        if not root.tree or ROOM_BODY.fullmatch(root.name):
            continue
        is_shell = not SHELL.isdisjoint((identity.type, *identity.hints.plain[:1]))
        if not len(item.solids) and not (is_shell and len(identity.hints.plain) < 2):
            visuals = shapes.solids([geom for geom in root.geoms if not geom.collides])[0]
            _measure([item], visuals, np.zeros(visuals.size, np.int64))
        if not identity.is_stated:
            shape = _shape_of(item, solids, moving, level.z)
            item.identity = _settled(item, shape, floor_m2)
        item.kind = _kind(item)
    _mark_plinths(items, level.z)
    mark_copies(items, solids)


def _mark_plinths(items: list[Item], floor_z: float) -> None:
    """A low block of no known type, with built-in furniture standing on it."""
    fixed = [i for i in items if i.kind == "furniture" and not i.root.movable and len(i.solids)]
    boxes = np.array([item.box for item in fixed]).reshape(-1, 6)
    for item, box in zip(fixed, boxes, strict=True):
        is_plain = not (item.root.joints or item.root.receptacle_sites)
        if item.identity.type_source == "unknown" and is_plain and box[5] < floor_z + FLAT_M:
            shared = np.minimum(boxes[:, 3:5], box[3:5]) - np.maximum(boxes[:, :2], box[:2])
            on_it = np.abs(boxes[:, 2] - box[5]) < _FLUSH_M
            if shared[on_it].clip(0).prod(axis=1).sum() > 0.9 * (box[3:5] - box[:2]).prod():
                item.identity = item.identity._replace(type="Plinth", type_source="guess")
                item.kind = "structure"


def _measure(items: list[Item], solids: Packed, owners: Ints) -> None:
    """Each one's world box, and its size along its own axes. `owners` must be sorted."""
    if not solids.size:
        return
    present, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
    to_local = np.zeros((len(items), 3, 4))
    to_local[:, :, :3] = [item.root.rotation.T for item in items]
    turned = solids._replace(points=solids.points.copy(), boxes=solids.boxes.copy())
    place_each(turned, to_local[owners])
    bottoms = solids.boxes[:, 2:3]
    parked = (
        bottoms > np.minimum.reduceat(solids.boxes[:, 5:], firsts).repeat(counts, 0) + _PARKED_M
    )

    def merged(boxes: Floats) -> Floats:
        lows, highs = (
            np.where(parked, np.inf, boxes[:, :3]),
            np.where(parked, -np.inf, boxes[:, 3:]),
        )
        return np.hstack([np.minimum.reduceat(lows, firsts), np.maximum.reduceat(highs, firsts)])

    local = merged(turned.boxes)
    sizes = local[:, 3:] - local[:, :3]
    for owner, box, size in zip(present.tolist(), merged(solids.boxes), sizes, strict=True):
        items[owner].box, items[owner].size = box, size


def _shape_of(item: Item, solids: Packed, moving: Flags, floor_z: float) -> Shape | None:
    if item.box is None or item.size is None:
        return None
    sides = item.size.tolist()
    del sides[int(np.abs(item.root.rotation[2]).argmax())]
    parts = solids.boxes[item.solids[moving[item.solids]]]
    return Shape(
        long=max(sides),
        wide=min(sides),
        bottom=float(item.box[2]) - floor_z,
        top=float(item.box[5]) - floor_z,
        solids=solids.take(item.solids),
        moving=bounds_of(parts) if len(parts) else None,
    )


def _settled(item: Item, shape: Shape | None, floor_m2: float) -> Identity:
    """What the robot stands on is the floor, whatever it is called."""
    identity = settle_type(item.identity, item.root, shape)
    if shape is None or item.root.movable or item.root.joints or identity.type in SHELL:
        return identity
    is_under = shape.top < _FLUSH_M and identity.type not in FURNITURE | PICKUPS
    if is_under or floor_m2 >= _FLOOR_M2:
        return identity._replace(type="Floor" if shape.top < 1 else "Wall", type_source="guess")
    return identity


def _kind(item: Item) -> Kind:
    root, identity = item.root, item.identity
    if not (root.geoms or root.joints or root.receptacle_sites):
        return "structure"
    if not root.movable:
        # Objaverse has ornaments that are annotated as a wall or a floor.
        is_prop = identity.source == "objaverse" and identity.type in SHELL
        is_trim = identity.fixture and identity.type_source == "unknown" and not root.joints
        if is_trim or (identity.type in STRUCTURE and not is_prop):
            return "structure"
    if root.movable and not item.loose:
        return "furniture"
    longest = 0.0 if item.size is None else float(item.size.max())
    if identity.type in PICKUPS:
        carriable = longest <= CARRIABLE_M and (root.movable or identity.type_source == "metadata")
        is_thors = identity.source == "thor" and not identity.fixture
        return "pickup" if is_thors or carriable else "furniture"
    small = identity.type not in FURNITURE and root.movable and longest <= _SMALL_M
    return "pickup" if small else "furniture"
