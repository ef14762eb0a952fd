"""Lets a rigid group of solids down on others, and says whether it would stay there."""

import math

import numpy as np

from navmesh.compiled import kernel
from navmesh.packed import Flags, Floats, Packed
from standing_poses.hulls import hulls_touch
from standing_poses.rays import NO_HIT

# Hulls this near each other touch, and a run is found to within as much.
_TOUCH_M = 1e-5
_TILT_RAD = math.radians(2)
_COMPASS = np.array([[math.cos(k * math.pi / 4), math.sin(k * math.pi / 4), 0] for k in range(8)])
# A steady thing's centre of mass is this far inside its support: so much, or this share of its
# height if that is more.
_MARGIN_M, _MARGIN_SHARE = 0.012, 0.3


@kernel
def free_run(own: Packed, others: Packed, run: Floats) -> tuple[float, int]:
    """The share of the straight `run` that `own` can go, and the solid that stops it, or NO_HIT."""
    share, stop = 1.0, NO_HIT
    length = math.sqrt(run[0] ** 2 + run[1] ** 2 + run[2] ** 2)
    swept = np.empty((2 * len(own.points), 3))
    for solid in range(len(own.boxes)):
        first, count = own.starts[solid], own.starts[solid + 1] - own.starts[solid]
        for other in range(len(others.boxes)):
            apart = False
            for axis in range(3):
                low = own.boxes[solid, axis] + min(share * run[axis], 0.0)
                high = own.boxes[solid, axis + 3] + max(share * run[axis], 0.0)
                apart |= low > others.boxes[other, axis + 3] or high < others.boxes[other, axis]
            clear, blocked, tried = 0.0, share, share
            while not apart:
                for k in range(count):
                    for axis in range(3):
                        swept[k, axis] = own.points[first + k, axis]
                        swept[count + k, axis] = swept[k, axis] + tried * run[axis]
                if hulls_touch(swept, 2 * count, (0.0, 0.0, 0.0), others, other, _TOUCH_M):
                    blocked = tried
                elif tried == share:
                    break
                else:
                    clear = tried
                if (blocked - clear) * length <= _TOUCH_M:
                    share, stop = clear, other
                    break
                tried = (clear + blocked) / 2
            if share == 0.0:
                return share, stop
    return share, stop


@kernel
def within(own: Packed, others: Packed, margin: float) -> Flags:
    """Whether each of `others` is within `margin` of any of `own`."""
    near = np.zeros(len(others.boxes), np.bool_)
    for other in range(len(others.boxes)):
        for solid in range(len(own.boxes)):
            apart = False
            for axis in range(3):
                apart |= own.boxes[solid, axis] - margin > others.boxes[other, axis + 3]
                apart |= own.boxes[solid, axis + 3] + margin < others.boxes[other, axis]
            if not apart:
                points = own.points[own.starts[solid] : own.starts[solid + 1]]
                if hulls_touch(points, len(points), (0.0, 0.0, 0.0), others, other, margin):
                    near[other] = True
                    break
    return near


def shifted(solids: Packed, shift: Floats) -> Packed:
    return Packed(solids.points + shift, solids.starts, solids.boxes + np.append(shift, shift))


def fall(own: Packed, others: Packed, most: float) -> tuple[float, int]:
    """How far it falls, in metres, and the solid that it lands on, or NO_HIT."""
    share, stop = free_run(own, others, np.array([0.0, 0.0, -most]))
    return share * most, stop


def rotation_about(axis: Floats, angle: float) -> Floats:
    skew = np.cross(np.eye(3), axis)
    return np.asarray(np.eye(3) + math.sin(angle) * skew + (1 - math.cos(angle)) * skew @ skew)


_TILTS = [rotation_about(axis, _TILT_RAD) for axis in _COMPASS]


def is_steady(own: Packed, centre_of_mass: Floats, supports: Packed, firm_rad: float = 0.0) -> bool:
    """Whether, resting on `supports`, it is lifted by a small tilt in every direction.

    That fails on a slope, at an edge and on a ridge. It need be no steadier than on a level floor,
    except that a slope of `firm_rad` must not tip it over.
    """
    offsets = own.points - centre_of_mass
    height = -float(offsets[:, 2].min())
    enough = max(_MARGIN_M, _MARGIN_SHARE * height) * math.sin(_TILT_RAD)
    firm = (
        height * (math.cos(firm_rad - _TILT_RAD) / math.cos(firm_rad) - 1) if firm_rad else -np.inf
    )
    lift = 0.01 + 2 * math.sin(_TILT_RAD) * float(np.abs(offsets).max())
    for tilt in _TILTS:
        transform = np.eye(4)
        transform[:3, :3] = tilt
        transform[:3, 3] = centre_of_mass - tilt @ centre_of_mass + (0, 0, lift)
        on_the_level = -float((offsets @ tilt[2]).min()) - height
        least = max(min(on_the_level, enough), firm) - 4 * _TOUCH_M
        fallen, stop = fall(own.moved(transform), supports, lift - least)
        if stop == NO_HIT or fallen == 0:
            return False
    return True
