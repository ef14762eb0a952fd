"""Whether things fit in a house's places, by the same packing that placing starts from."""

import math
from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from audit.tasks.places import Place
from navmesh.packed import Flags
from reports.records.manifest import Manifest
from standing_poses.packing import CLEARANCE_M, Load, Space, Way, fit

# A volume over an open surface only marks the surface: taller things stand on it all the same.
_OPEN_HEADROOM_M = 0.25
_BOARD_M = 0.03


class Fitter:
    def __init__(self, manifest: Manifest, places: Sequence[Place]) -> None:
        self._rows = {place.space.id: row for row, place in enumerate(places)}
        self._spaces = [_space_of(place) for place in places]
        sizes = np.array([space.size for space in self._spaces]).reshape(-1, 3)
        sizes[:, :2] = np.sort(sizes[:, :2])[:, ::-1]
        sizes[:, 1] = np.minimum(sizes[:, 1], [_opening_m(place) for place in places])
        self._room = sizes - np.array([2, 2, 1]) * CLEARANCE_M
        lying = [item for item in manifest.objects if item.kind == "pickup" and item.box]
        self._ids = np.array([item.id for item in lying], str)
        self._boxes = np.array([item.box for item in lying]).reshape(-1, 6)
        self._admitted = cache(self._admitted_by_each)
        self._holds = cache(self._fits)

    def admits(self, place: Place, things: tuple[tuple[Way, ...], ...]) -> Flags:
        """For each thing, given by its ways, whether one of them is small enough."""
        return np.asarray(self._admitted(things)[self._rows[place.space.id]])

    def way_in(self, place: Place, ways: tuple[Way, ...]) -> Way:
        """The likeliest that is small enough, if any is."""
        long, wide, tall = self._room[self._rows[place.space.id]].tolist()
        return next((w for w in ways if w[0] <= long and w[1] <= wide and w[2] <= tall), ways[0])

    def holds(self, place: Place, loads: Sequence[Load], gone: Collection[str]) -> bool:
        """Beside what lies there, but for the things that are `gone`."""
        return not loads or self._holds(self._rows[place.space.id], tuple(loads), frozenset(gone))

    def _admitted_by_each(self, things: tuple[tuple[Way, ...], ...]) -> Flags:
        if not things:
            return np.zeros((len(self._room), 0), bool)
        sides = np.array([way[:3] for ways in things for way in ways])
        firsts = np.cumsum([0, *map(len, things[:-1])])
        return np.logical_or.reduceat((sides <= self._room[:, None]).all(axis=2), firsts, axis=1)

    def _fits(self, row: int, loads: tuple[Load, ...], gone: frozenset[str]) -> bool:
        space = self._spaces[row]
        centre, (width, depth, height) = np.asarray(space.centre), np.asarray(space.size).tolist()
        cos, sin = abs(math.cos(space.yaw)), abs(math.sin(space.yaw))
        reach = np.array([cos * width + sin * depth, sin * width + cos * depth, height]) / 2
        boxes = self._boxes
        near = ((boxes[:, :3] < centre + reach) & (boxes[:, 3:] > centre - reach)).all(axis=1)
        taken = [k for k in np.flatnonzero(near).tolist() if self._ids[k] not in gone]
        is_alone = not taken and len(loads) == loads[0].number == 1
        if is_alone and (self._room[row] >= loads[0].way[:3]).all():  # The usual case.
            return True
        return fit(space, loads, boxes[taken]) is not None


def _opening_m(place: Place) -> float:
    """What goes into a drawer passes through as much of it as is out, less its front."""
    for joint in place.object.joints:
        if joint.id == place.address and joint.role == "drawer" and joint.kind == "slide":
            return (
                abs(place.pose.joint_values.get(joint.name, joint.open) - joint.closed) - _BOARD_M
            )
    return np.inf


def _space_of(place: Place) -> Space:
    (x, y, z), (width, depth, height) = place.space.center, place.space.size
    bottom = z - height / 2
    if place.kind == "open":
        shelves = [
            other.center[2] - other.size[2] / 2 - bottom - _BOARD_M
            for other in place.object.volumes
            if abs(other.center[0] - x) + abs(other.center[1] - y) < (width + depth) / 4
        ]
        height = max(height, min([_OPEN_HEADROOM_M, *(rise for rise in shelves if rise > 0)]))
    return Space((x, y, bottom + height / 2), (width, depth, height), place.space.yaw)
