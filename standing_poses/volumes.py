"""Boxes of space that things are put in, and the parts that guard them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from navmesh.compiled import kernel
from navmesh.packed import Flags, Floats, Ints, bounds
from standing_poses.rays import NO_HIT, first_hits
from standing_poses.travel import Travel, with_fronts
from standing_poses.world import STATIC, World

# A hand goes this far in from a volume's faces: 3 cm, and what rounding may cost.
_INSET_M = 0.031
_COLUMN_SPACING_M = 0.07
_MOST_COLUMNS_ACROSS = 40
# How far beyond a volume its walls and doors may be, and its roof: a volume need not fill its bay.
_SHELL_M, _ROOF_M = 0.3, 1.0
# A door with its handle is no thicker than this.
_PANEL_M = 0.15
_EXITS = np.array([[1.0, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1]])
# Off centre, and more than one, so that the seam of a double door is no way out.
_PROBES = np.array([[0.07, 0.07, 0.0], [-0.55, -0.55, 0.3], [0.55, 0.55, -0.3]])
# One ray for each exit and probe, in a volume's own axes and in shares of its half sizes.
_STARTS, _WAYS = np.tile(_PROBES, (len(_EXITS), 1)), _EXITS.repeat(len(_PROBES), axis=0)
_RIMS = np.where(_WAYS == 0, _STARTS, _WAYS)
_BEYOND = _WAYS * [_SHELL_M, _SHELL_M, _ROOF_M]


@dataclass(frozen=True)
class Volume:
    """A box, where the file has it. The last of its `axes` (columns) is the one nearest to up."""

    owner: int
    carrier: int
    centre: Floats
    axes: Floats
    half: Floats

    @classmethod
    def upright(
        cls, owner: int, carrier: int, centre: Floats, axes: Floats, half: Floats
    ) -> "Volume":
        up = int(np.abs(axes[2]).argmax())
        order = [(up + 1) % 3, (up + 2) % 3, up]
        flip = 1.0 if axes[2, up] > 0 else -1.0
        return cls(owner, carrier, centre, axes[:, order] * [1.0, flip, flip], half[order])

    @property
    def surface_z(self) -> float:
        return float(self.centre[2] - self.half[2] * self.axes[2, 2])

    @property
    def yaw(self) -> float:
        return math.atan2(self.axes[1, 0], self.axes[0, 0])

    def hand_points(self, lowest: float, highest: float) -> Floats:
        """A lattice (column, level, xyz) of places for the hand, drawn into its range."""
        inner = max(float(self.half[2]) - _INSET_M, 0.0)
        low = min(max(-inner, lowest - self.centre[2] + 0.001), inner)
        high = max(min(inner, highest - self.centre[2] - 0.001), low)
        levels = np.array([(low + high) / 2, high, low] if high - low > 0.02 else [high])
        centre, axes, half = map(np.ascontiguousarray, (self.centre, self.axes, self.half))
        return _lattice(centre, axes, half, levels)


class Access(NamedTuple):
    """`guards` are the parts that must open, in order; `nearest` are those next to the volume.

    A `walled` volume has walls on three sides or more: things are in it rather than on it. A
    `sealed` one has no way in at all.
    """

    guards: tuple[int, ...]
    nearest: tuple[int, ...]
    walled: bool
    sealed: bool


def find_access(world: World, travels: list[Travel | None], volume: Volume) -> Access:
    """Looks sideways and up from inside the volume, with every part closed."""
    if volume.carrier != STATIC:
        carriers = world.lineage(volume.carrier)[::-1]
        return Access(tuple(with_fronts(travels, carriers)), (volume.carrier,), True, False)
    met = _look_out(world, volume, _BEYOND)
    if (further := _under_its_roof(world, volume, met)) is not None:
        met = _look_out(world, volume, further)
    is_met = met != NO_HIT
    is_own = is_met & (world.owners[met] == volume.owner)
    # Most of an exit's probes must meet something for it to count as shut.
    shut, own_sides = is_met.sum(axis=1) >= 2, is_own.sum(axis=1) >= 2
    shut_in = bool(shut.all())
    # A table beside a door is not behind it. A bay may lack a side that another carcass stands for.
    is_bay = shut[4] and shut[:4].sum() >= 3
    nearest = _covers(world, travels, volume, met, is_own, shut_in)
    if not nearest and is_bay:
        nearest = _covers(world, travels, volume, met, is_met & ~is_own, shut_in)
    is_boxed = shut_in and own_sides.sum() >= 4 and not nearest
    sealed = bool(is_boxed and _has_lid(world, volume, met) and not _is_buried(world, volume, met))
    walled = bool(nearest or own_sides[:4].sum() >= 3)
    return Access(tuple(with_fronts(travels, nearest)), tuple(nearest), walled, sealed)


def _covers(
    world: World,
    travels: list[Travel | None],
    volume: Volume,
    met: Ints,
    among: Flags,
    shut_in: bool,
) -> list[int]:
    """The parts that the chosen probes met, and that open a way in."""
    facing, sliding = set(), set()
    for way, probe in np.argwhere(among & (world.carriers[met] != STATIC)).tolist():
        part = world.lineage(int(world.carriers[met[way, probe]]))[-1]
        if (travel := travels[part]) is None:
            continue
        moving, outward = world.parts[part], travel.closed.outward
        is_own = moving.owner == volume.owner
        # From behind, another's drawer moves away as a door would, and opens nothing.
        is_drawer = (
            not moving.turn_rad and np.abs(outward @ moving.axes) @ travel.closed.size > _PANEL_M
        )
        if outward @ volume.axes @ _EXITS[way] > 0.5 and (is_own or not is_drawer):
            facing.add(part)
        elif is_own or travel.closed.slides_sideways:
            sliding.add(part)
    # A sliding door opens across the way in. It is only a guard if there is no other way.
    return sorted(facing or (sliding if shut_in else ()))


def _has_lid(world: World, volume: Volume, met: Ints) -> bool:
    """A pot is not sealed by the cabinet that hangs over it."""
    roofs = met[4][met[4] != NO_HIT]
    near = world.solids.boxes[roofs, 2] < volume.centre[2] + volume.half[2] + _SHELL_M
    return bool(((world.owners[roofs] == volume.owner) | (near & ~world.small[volume.owner])).any())


def _is_buried(world: World, volume: Volume, met: Ints) -> bool:
    """A convex collider may fill a hollow that is drawn open, such as a sink's."""
    around = world.shut.solids.take(np.unique(met[met != NO_HIT]))
    return bool(first_hits(around, volume.centre, volume.centre + 0.001)[0][0] != NO_HIT)


def _under_its_roof(world: World, volume: Volume, met: Ints) -> Floats | None:
    """Longer ways out, if its own roof runs on past one that met nothing: the bay is deep."""
    roofs = met[4][(met[4] != NO_HIT) & (world.owners[met[4]] == volume.owner)]
    if len(roofs) < 2 or (met != NO_HIT).all():
        return None
    corners = (world.shut.solids.take(roofs).points - volume.centre) @ volume.axes
    eaves = (corners @ _WAYS.T).max(axis=0) - np.abs(_WAYS) @ volume.half + _PANEL_M
    is_longer = (met == NO_HIT).ravel() & (eaves > _SHELL_M) & (_WAYS[:, 2] == 0)
    return (
        np.where(is_longer[:, None], _WAYS * eaves[:, None], _BEYOND) if is_longer.any() else None
    )


def _look_out(world: World, volume: Volume, beyond: Floats) -> Ints:
    """By exit and probe, the first solid on the way out that is fixed or its owner's, or NO_HIT."""
    world = world.shut
    starts = volume.centre + (_STARTS * volume.half) @ volume.axes.T
    ends = volume.centre + (_RIMS * volume.half + beyond) @ volume.axes.T
    near = world.near(*bounds(np.concatenate([starts, ends])))
    owners = world.owners[near]
    near = near[(owners == volume.owner) | ~world.loose[owners]]
    return first_hits(world.solids, starts, ends, near)[0].reshape(len(_EXITS), len(_PROBES))


@kernel
def _lattice(centre: Floats, axes: Floats, half: Floats, levels: Floats) -> Floats:
    wide, long = max(half[0] - _INSET_M, 0.0), max(half[1] - _INSET_M, 0.0)
    across = math.ceil(min(_MOST_COLUMNS_ACROSS, 2 * wide / _COLUMN_SPACING_M))
    deep = math.ceil(min(_MOST_COLUMNS_ACROSS, 2 * long / _COLUMN_SPACING_M))
    points = np.empty(((across + 1) * (deep + 1), len(levels), 3))
    for column in range(len(points)):
        u = (column // (deep + 1) / max(across, 1) * 2 - 1) * wide
        v = (column % (deep + 1) / max(deep, 1) * 2 - 1) * long
        for axis in range(3):
            middle = centre[axis] + (u * axes[axis, 0] + v * axes[axis, 1])
            for level in range(len(levels)):
                points[column, level, axis] = middle + levels[level] * axes[axis, 2]
    return points
