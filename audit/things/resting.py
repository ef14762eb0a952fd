"""The ways in which a thing rests on a level surface: standing as it was made, or lying."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from audit.things.shapes import Shape, hull_faces
from navmesh.packed import Floats, Packed, bounds_of
from standing_poses.dropping import fall, is_steady, rotation_about, shifted
from standing_poses.packing import Way
from standing_poses.world import apply

# Nobody puts these away on their sides.
_STAND = frozenset(
    """AlarmClock Bowl Box Candle Cup HousePlant Kettle Laptop Mug Pan Plate Pot Statue
    TableTopDecor TissueBox Toaster ToyCar Vase WateringCan""".split()  # noqa: SIM905
)
# Nobody stands these on end, however their files have them.
_LIE = frozenset(
    """BaseballBat Book ButterKnife CD CellPhone Cloth CreditCard Egg Fork HandTowel Key KeyChain
    Knife Ladle Newspaper Pen Pencil Pillow RemoteControl Smartphone Spatula Spoon TennisRacket
    Towel Watch""".split()  # noqa: SIM905
)
# A thing that a smaller tilt than this tips over does not stand.
_FIRM_RAD = math.radians(10)
# A round collider is here a prism, whose narrow sides are no firm base.
_ROLLING_RAD = math.radians(35)
# It is stood on a face this near to its own underside.
_UNDERSIDE_RAD = math.radians(20)
# Points this near the surface bear on it, as contacts are soft.
_SOLE_M = 0.0003
_MOST_FACES = 40


class Rest(NamedTuple):
    """`transform` takes the thing from its root's frame to where `solids` are: on z = 0, with its
    length along x, and the middle of its box over the origin. A slope of `tip_rad` tips it over.
    """

    transform: Floats
    solids: Packed
    centre_of_mass: Floats
    way: Way
    upright: bool
    tip_rad: float
    rolls: bool


def rests_of(shape: Shape, up: Floats, kind: str) -> list[Rest]:
    """The likelier first. `up` is its own upward direction, and `kind` its type."""
    points = shape.solids.points - shape.centre_of_mass
    downs, heights = _faces_to_rest_on(points)
    near_underside = np.flatnonzero(downs @ -up > math.cos(_UNDERSIDE_RAD))
    tips = {k: _tipping_angle(points, downs[k]) for k in near_underside[:_MOST_FACES].tolist()}
    # Of faces that are as low as each other, such as a book's covers, the underside is taken.
    lowest = np.flatnonzero(heights < heights[0] * 1.02 + _SOLE_M)
    lying = int(lowest[(downs[lowest] @ up).argmin()])
    firm = [k for k, tip in tips.items() if tip > (0.5 if kind in _STAND else 1) * _FIRM_RAD]
    standing = max(firm, key=lambda k: (round(tips[k], 2), -downs[k] @ up), default=None)
    if standing is None:
        faces = [lying]
    elif kind in _STAND or heights[lying] > 0.8 * heights[standing]:
        faces = [standing]
    else:
        faces = [lying] if kind in _LIE else [standing, lying]
    return [_rest(shape, downs[k], up, kind) for k in faces]


def _faces_to_rest_on(points: Floats) -> tuple[Floats, Floats]:
    """The normals of the hull's faces that the origin is over, and its height, the lowest first."""
    faces = hull_faces(points)
    normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    faces, normals = (
        faces[areas > 1e-12],
        (normals / np.maximum(areas, 1e-30)[:, None])[areas > 1e-12],
    )
    heights = np.einsum("ni,ni->n", normals, faces[:, 0])
    sides = np.einsum("nki,ni->nk", np.cross(faces, np.roll(faces, -1, axis=1)), normals)
    over = (sides > -1e-9).all(axis=1)
    over[np.abs(heights).argmin()] = True
    order = np.flatnonzero(over)[np.abs(heights[over]).round(6).argsort(kind="stable")]
    return (normals * np.sign(heights)[:, None])[order], np.abs(heights[order])


def _levelling(down: Floats) -> Floats:
    """The least turn that makes `down` point down."""
    axis = np.cross(down, (0, 0, -1))
    sine = float(np.linalg.norm(axis))
    return rotation_about(axis / sine if sine > 1e-9 else np.eye(3)[0], math.atan2(sine, -down[2]))


def _tipping_angle(points: Floats, down: Floats) -> float:
    level = points @ _levelling(down).T
    height = -level[:, 2].min()
    sole = shapely.multipoints(level[level[:, 2] < _SOLE_M - height, :2]).convex_hull
    middle = shapely.Point(0, 0)
    is_over = sole.area > 0 and sole.contains(middle)
    return math.atan2(sole.exterior.distance(middle), height) if is_over else 0.0


def _rest(shape: Shape, down: Floats, up: Floats, kind: str) -> Rest:
    transform = np.eye(4)
    level = _levelling(down)
    transform[:3, :3] = _squaring(shape.solids.points @ level.T) @ level
    box = bounds_of(shape.solids.moved(transform).boxes)
    transform[:3, 3] = -np.append((box[:2] + box[3:5]) / 2, box[2])
    solids, centre = shape.solids.moved(transform), apply(transform, shape.centre_of_mass)
    length, width, height = (box[3:] - box[:3]).round(5).tolist()
    tip = _tipping_angle(shape.solids.points - shape.centre_of_mass, down)
    upright = bool(down @ -up > math.cos(_UNDERSIDE_RAD))
    rolls = tip < _ROLLING_RAD and height < 1.5 * width and not (upright and kind in _STAND)
    return Rest(
        transform=transform,
        solids=solids,
        centre_of_mass=centre,
        way=Way(length, width, height, None if rolls else _stack_step(solids, centre, height)),
        upright=upright,
        tip_rad=tip,
        rolls=rolls,
    )


def _squaring(points: Floats) -> Floats:
    """The turn about z that gives the smallest box, with its length along x."""
    outline = shapely.get_coordinates(shapely.multipoints(points[:, :2]).convex_hull)
    edges = np.diff(outline, axis=0)
    angles = np.append(0.0, np.arctan2(edges[:, 1], edges[:, 0]))
    lengths = np.ptp(outline @ [np.cos(angles), np.sin(angles)], axis=0)
    widths = np.ptp(outline @ [-np.sin(angles), np.cos(angles)], axis=0)
    best = int((lengths * widths).round(7).argmin())
    return rotation_about(
        np.eye(3)[2], -angles[best] - (widths[best] > lengths[best]) * math.pi / 2
    )


def _stack_step(solids: Packed, centre: Floats, height: float) -> float | None:
    above = height + 0.001
    step = above - fall(shifted(solids, np.array([0, 0, above])), solids, above)[0]
    rise = np.array([0, 0, step])
    steady = step > 0.001 and is_steady(shifted(solids, rise), centre + rise, solids)
    return round(step, 5) if steady else None
