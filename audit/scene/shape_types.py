"""Settles a type that no file states: a name's hint counts only if the shape bears it out."""

from typing import NamedTuple

import numpy as np
import shapely

from audit.mjcf.roots import Root
from audit.scene.identity import Identity
from audit.words.vocabulary import CONTROLS, DOORS, FURNITURE, PICKUPS, RECEPTACLES, STRUCTURE
from navmesh.packed import Floats, Packed
from navmesh.slicing import slice_solids
from standing_poses.surfaces import plan_widths

# The longest side of any thing to pick up, and the least that the longest side of furniture is.
CARRIABLE_M, _LEAST_FURNITURE_M = 1.2, 0.2
_WALL_HEIGHT_M, _WALL_THICKNESS_M, _WALL_LENGTH_M = 1.8, 0.35, 1.0
_ROOM_DOOR_M, _OVERHEAD_M = 1.5, 1.7
# What hangs higher than this is on the ceiling.
_HUNG_M = 2.1
_WORKTOP_M = (0.6, 1.3)
# What is thinner than this is a board or a skin, with no inside.
_THIN_M = 0.08
# Shallow furniture can be as thick as a wall. A wall that thick is also this high, or this long.
_PARTITION_M, _STOREY_M, _ROOM_SIDE_M = 0.2, 2.3, 3.0
# A loose block that is smaller than this is nothing to put things on.
_LEAST_LOOSE_RECEPTACLE_M = 0.3
_BINS = {"GarbageCan", "TrashCan"}
_BASIN_DEPTH_M, _LEAST_BASIN_M2 = 0.45, 0.05
# These can be a single board.
_BOARDS = {"CounterTop", "Counter", "Desk", "Shelf", "ShelvingUnit", "Table", "DogBed", "Drawer"}


class Shape(NamedTuple):
    """`long` and `wide` are its sides in plan. `bottom` and `top` are above the floor.

    `solids` are its colliders, and `moving` the bounds of those that its joints move, if any.
    """

    long: float
    wide: float
    bottom: float
    top: float
    solids: Packed
    moving: Floats | None

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def longest(self) -> float:
        return max(self.long, self.height)


def settle_type(identity: Identity, root: Root, shape: Shape | None) -> Identity:
    """`shape` is None for a body with nothing to measure, whose name is all that there is."""
    plain, loose = identity.hints
    for kind in plain:
        if shape is None or _fits(kind, root, shape, contested=len(set(plain)) > 1):
            return identity._replace(type=kind, type_source="name")
    guesses = list(loose)
    if shape is not None:
        guesses = [kind for kind in loose if _fits(kind, root, shape, contested=True)]
        if not root.movable and identity.source != "objaverse":
            opens = _by_its_parts(root, shape)
            # What has doors and is named for the island that it is in is a cabinet.
            guesses = [k for k in guesses if not (opens and k == "CounterTop")]
            guesses += filter(None, [opens, _by_its_shape(root, shape, identity.may_be_fixture)])
        elif not root.movable and shape.bottom > _HUNG_M and not identity.hints.plain:
            guesses.append("LightFixture")
    if guesses:
        return identity._replace(type=guesses[0], type_source="guess")
    if plain:  # Its name says what it cannot be, and must not pass for that.
        known = identity.type in FURNITURE | PICKUPS | STRUCTURE
        return identity._replace(type="Object" if known else identity.type, type_source="unknown")
    return identity


def is_wall(shape: Shape) -> bool:
    """Tall and thin all along, with no shelves. It may turn corners."""
    solids = shape.solids
    if shape.height < _WALL_HEIGHT_M or shape.long < _WALL_LENGTH_M or not solids.size:
        return False
    bottoms, tops = solids.boxes[:, 2], solids.boxes[:, 5]
    outlines, rows = slice_solids(solids, bottoms.min() + 0.3, bottoms.min() + 1.5)
    widths = plan_widths(outlines)
    is_shelf = (tops - bottoms)[rows] < widths / 2
    is_room_sized = shape.height >= _STOREY_M or shape.long >= _ROOM_SIDE_M
    thickest = _WALL_THICKNESS_M if is_room_sized else _PARTITION_M + 1e-6
    return bool(len(rows) and (widths <= thickest).all() and not is_shelf.any())


def _is_basin(shape: Shape) -> bool:
    """A hollow at the height of a worktop, with a rim all round and a bottom."""
    at_worktop = _WORKTOP_M[0] <= shape.top <= _WORKTOP_M[1]
    if not (at_worktop and _THIN_M <= shape.height <= _BASIN_DEPTH_M and shape.solids.size):
        return False
    top = shape.solids.boxes[:, 5].max()
    sides = slice_solids(shape.solids, top - shape.height / 2, top)[0]
    # Convex pieces meet only roughly.
    rim = shapely.union_all(shapely.buffer(sides.hulls(), 0.01))
    hollows = [shapely.Polygon(ring) for part in shapely.get_parts(rim) for ring in part.interiors]
    covered = shapely.union_all(shape.solids.hulls())
    return any(
        (hollow & covered).area > max(hollow.area / 2, _LEAST_BASIN_M2) for hollow in hollows
    )


def _fits(kind: str, root: Root, shape: Shape, contested: bool) -> bool:
    """A `contested` type has a rival in the same name, as in sofa_by_wall."""
    if kind in STRUCTURE and root.movable:
        return False
    if kind == "Floor":
        return shape.top < _THIN_M
    if kind == "Wall":
        return not contested or shape.wide <= _WALL_THICKNESS_M or is_wall(shape)
    if kind in ("Ceiling", "LightFixture"):
        return not contested or shape.bottom > _WORKTOP_M[1]
    if kind == "Decal":
        return min(shape.wide, shape.height) < _THIN_M
    if kind in PICKUPS:
        return shape.longest <= CARRIABLE_M
    if kind in DOORS:
        return shape.height >= _ROOM_DOOR_M
    if kind == "CounterTop":
        is_worktop = shape.wide >= 0.3 and shape.top >= _WORKTOP_M[0]
        return is_worktop or not (contested or shape.longest < _LEAST_FURNITURE_M)
    is_loose_block = root.movable and not root.joints
    if kind in RECEPTACLES:
        if is_loose_block and kind not in _BINS and shape.longest < _LEAST_LOOSE_RECEPTACLE_M:
            return False
        is_deep = shape.height >= _THIN_M or kind in _BOARDS
        return is_deep and shape.longest >= _LEAST_FURNITURE_M
    may_be_small = not (is_loose_block if kind in CONTROLS else root.movable)
    return may_be_small or shape.longest >= _LEAST_FURNITURE_M


def _by_its_parts(root: Root, shape: Shape) -> str | None:
    if shape.moving is None or np.sort(shape.moving[3:] - shape.moving[:3])[1] < 0.1:
        return None
    is_leaf = shape.height >= _WALL_HEIGHT_M and shape.wide <= _WALL_THICKNESS_M
    if is_leaf and shape.bottom < _THIN_M and not root.receptacle_sites:
        return "Door"
    slides = all(joint.kind == "slide" for joint in root.joints)
    if slides and len(root.joints) == 1 and shape.height < 0.5:
        return "Drawer"
    return "Cabinet"


def _by_its_shape(root: Root, shape: Shape, is_fixture: bool) -> str | None:
    if not root.receptacle_sites:
        if is_wall(shape):
            return "Wall"
        if shape.bottom > _OVERHEAD_M and shape.wide > _WALL_HEIGHT_M:
            return "Ceiling"
        if not is_fixture or root.joints:
            return None
        if shape.bottom > _OVERHEAD_M and shape.top > _STOREY_M and shape.long < _WALL_LENGTH_M:
            return "LightFixture"
        return "Sink" if _is_basin(shape) else None
    if not is_fixture:
        return None
    at_worktop = _WORKTOP_M[0] <= shape.top <= _WORKTOP_M[1]
    if at_worktop and shape.long < 0.35 and shape.height < _THIN_M:
        return "StoveBurner"
    return "CounterTop" if at_worktop and shape.wide >= 0.3 else "Shelf"
