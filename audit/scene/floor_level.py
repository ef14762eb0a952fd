"""How high the floor is."""

import numpy as np

from audit.scene.roots import PLANE, Geom, Root
from audit.scene.shapes import Shapes
from navmesh.packed import Flags, Floats, Packed

# What lies no higher than this over the floor is part of it, or flat on it.
FLAT_M = 0.15
# A floor with no name is a slab at least this wide, at most this thick, across most of the scene.
_SLAB_WIDTH_M, _SLAB_THICKNESS_M, _SLAB_SHARE = 2.0, 0.5, 0.8
_RESTING_M = 0.01


def is_floor_plane(geom: Geom) -> bool:
    return geom.kind == PLANE and geom.rotation[2, 2] > 0.9999


def floor_level(
    planes: list[Geom], floors: list[Root], shapes: Shapes, solids: Packed, fixed: Flags
) -> float:
    """The top of what the robot stands on: the plane, or a floor collider that lies over it.

    `floors` are the room bodies and floor fixtures.
    """
    heights = [float(plane.position[2]) for plane in planes]
    geoms = [geom for root in floors for geom in root.geoms if geom.kind != PLANE]
    boxes = shapes.solids([geom for geom in geoms if geom.collides])[0].boxes
    if not heights and not len(boxes):
        boxes = shapes.solids(geoms)[0].boxes
    if not geoms and solids.size:
        boxes = solids.boxes[fixed & _could_be_floor(solids.boxes, max(heights, default=None))]
    if len(boxes):
        broadest = (boxes[:, 3:5] - boxes[:, :2]).prod(axis=1).argmax()
        heights.append(float(boxes[broadest, 5]))
    lowest = float(solids.boxes[:, 2].min()) if solids.size else 0.0
    return round(max(heights, default=lowest), 4) + 0.0


def _could_be_floor(boxes: Floats, plane: float | None) -> Flags:
    """Taking a bed or a sill for the floor would free the space that it blocks."""
    bottoms, tops, spans = boxes[:, 2], boxes[:, 5], boxes[:, 3:5] - boxes[:, :2]
    whole = boxes[:, 3:5].max(axis=0) - boxes[:, :2].min(axis=0)
    broad = (spans >= np.maximum(_SLAB_SHARE * whole, _SLAB_WIDTH_M)).all(axis=1)
    if plane is not None:
        return broad & (tops < plane + FLAT_M) & (tops < bottoms.max() + _RESTING_M)
    return broad & (tops < bottoms.min() + _SLAB_THICKNESS_M)
