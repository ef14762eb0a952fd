"""Puts a question together: where to stand for these points, with these joints set."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from navmesh import Robot
from navmesh.packed import Floats, Ints, Packed, bounds, join, pack
from navmesh.se2_search import SE2
from navmesh.slicing import slice_solids
from standing_poses.fitting import FOOTPRINT_MARGIN_M, TOO_FAR, Body, Swing
from standing_poses.hinge_slits import slit_plug
from standing_poses.reaching import Goal
from standing_poses.results import Reason, Site
from standing_poses.silhouettes import as_the_base_meets_it
from standing_poses.sweeps import sweep
from standing_poses.world import STATIC, Opened, World, apply

_NO_OUTLINES = pack([], 2)
# Up to this far over `step_m`, a point may have nothing round it that keeps the base off it.
_UNDERFOOT_M = 0.05
# What rounding a handle's point to the millimetre may add to its distance.
_ROUNDING_M = 0.002
# A part must stand this far open for a hand to go in past it.
_HAND_M = 0.08

OpenedKey = tuple[tuple[int, int], ...]


class Aim(NamedTuple):
    """A goal, with the object that each of its solids belongs to."""

    goal: Goal
    owners: np.ndarray


@dataclass
class Question:
    """Reach `aim`, or pull `pull` along `track`, or do both from one spot.

    The base comes from `previous`, where it opened a part, or else from anywhere in the house.
    """

    site: Site
    opened: Opened
    swing: Swing
    aim: Aim | None = None
    pull: Aim | None = None
    track: Floats = field(default_factory=lambda: np.empty((0, 2)))
    previous: SE2 | None = None
    stage: int = TOO_FAR

    @property
    def aims(self) -> list[Aim]:
        return [aim for aim in (self.pull, self.aim) if aim is not None]


class Questioner:
    """For one robot in one house."""

    def __init__(self, world: World, robot: Robot) -> None:
        self.world, self.robot = world, robot
        lowest, highest = robot.reach_height_m
        self.hand_range = world.floor_z + lowest, world.floor_z + highest
        low, high = robot.shoulder_m
        shoulders = world.floor_z + low + (high - low) * np.array([1.0, 0.5, 0.0, 0.75, 0.25])
        self.body = Body(float(robot.radius_m), robot.half_footprint_m, shoulders)
        self._band = world.floor_z + robot.step_m, world.floor_z + robot.height_m
        # Small loose things come and go, and are no reason to stand elsewhere.
        self._lasting = ~(world.loose & world.small)
        self._for_base = as_the_base_meets_it(world, *self._band)
        self._outlines: dict[OpenedKey, Packed] = {(): _NO_OUTLINES}
        self._sweeps: dict[tuple[int, OpenedKey], tuple[int, Packed, Ints]] = {}
        self._grips: dict[tuple[int, OpenedKey, bytes], Aim | Reason] = {}
        self._gaps: dict[tuple[int, int], float] = {}
        self._plugs: dict[tuple[int, int], Packed] = {}

    def aim(
        self, points: Floats, reach: float, opened: Opened, firm: Sequence[int], held: int = -1
    ) -> Aim | Reason:
        """A goal of (column, level, xyz) points. `firm` objects block the arm, however small."""
        world, points = self.world, points.round(3)
        low, high = bounds(np.ascontiguousarray(points).reshape(-1, 3))
        if low[2] < self.hand_range[0] or high[2] > self.hand_range[1]:
            within = (points[..., 2] >= self.hand_range[0]) & (points[..., 2] <= self.hand_range[1])
            if not within.any():
                return Reason.TOO_HIGH if high[2] > self.hand_range[1] else Reason.TOO_LOW
            points = points[within][:, None]
        if any(stop and self._gap_m(part, stop) < _HAND_M for part, stop in opened.items()):
            return Reason.NO_LINE
        nearest = 0.0
        if low[2] < world.floor_z + self.robot.step_m + _UNDERFOOT_M:
            nearest = min(self.robot.turning_radius_m, 0.9 * reach)
        low[2], high[2] = min(low[2], self.body.shoulders[2]), max(high[2], self.body.shoulders[0])
        margin = np.array([reach, reach, 0.01])
        near = world.near(low - margin, high + margin)
        if opened:
            near = world.with_moved(near, opened)
        blocks = self._lasting.copy()
        for owner in firm:
            blocks[owner] = True
        if held >= 0:
            blocks[held] = False
        near = near[blocks[world.owners[near]]]
        if not opened:  # Nothing has moved, so no solid need be copied.
            blame = np.zeros(len(world.owners), np.int64)
            return Aim(Goal(points, nearest, float(reach), world.solids, near, blame), world.owners)
        solids, owners = world.posed(near, opened), world.owners[near]
        for part, stop in opened.items():
            if stop and world.parts[part].turn_rad:
                plug = self._plug(part, stop, opened)
                solids = join(solids, plug)
                owners = np.append(owners, np.full(plug.size, world.parts[part].owner))
        order = np.arange(len(owners))
        return Aim(Goal(points, nearest, float(reach), solids, order, order * 0), owners)

    def _gap_m(self, part: int, stop: int) -> float:
        """The furthest that any of a part is from where it is when closed."""
        if (part, stop) not in self._gaps:
            moving = self.world.parts[part]
            points, change = self.world.solids.take(moving.solids).points, moving.transforms[stop]
            shifts = apply(change - moving.transforms[0], points)
            self._gaps[part, stop] = float(np.linalg.norm(shifts, axis=1).max(initial=0.0))
        return self._gaps[part, stop]

    def _plug(self, part: int, stop: int, opened: Opened) -> Packed:
        if (part, stop) not in self._plugs:
            self._plugs[part, stop] = slit_plug(self.world, part, stop)
        plug, parent = self._plugs[part, stop], self.world.parts[part].parent
        return plug if parent == STATIC else plug.moved(self.world.transform(parent, opened))

    def outlines(self, opened: Opened) -> Packed:
        """Where the moved parts stand in the way of the base."""
        key = key_of(opened)
        if key not in self._outlines:
            moved = self.world.posed(self._for_base.moved_by(opened), opened)
            self._outlines[key] = self._in_band(moved)
        return self._outlines[key]

    def part_outlines(self, part: int, opened: Opened) -> Packed:
        """The same for one of them."""
        if len(opened) == 1:
            return self.outlines(opened)
        return self._in_band(self.world.posed(self._for_base.parts[part].solids, opened))

    def to_reach(
        self, site: Site, aim: Aim, opened: Opened, previous: SE2 | None = None
    ) -> Question:
        swing = Swing(self.outlines(opened), FOOTPRINT_MARGIN_M)
        return Question(site, opened, swing, aim, previous=previous)

    def to_open(
        self, site: Site, part: int, handle: Floats, opened: Opened, previous: SE2 | None
    ) -> Question | Reason:
        """Pulling `part`, by its `handle` when closed, from closed to its stop in `opened`."""
        world, moving, stop = self.world, self.world.parts[part], opened[part]
        before = {other: at for other, at in opened.items() if other != part}
        carried = world.transform(moving.parent, opened)
        along, closed = carried @ moving.transforms[: stop + 1], moving.transforms[0]
        as_filed = (handle - closed[:3, 3]) @ closed[:3, :3]
        tracks = along[:, :3, :3] @ as_filed.T + along[:, :3, 3:]  # (stop, xyz, point)
        lowest, highest = bounds(tracks[:, 2].copy())
        too_high = highest > self.hand_range[1]
        held = ~too_high & (lowest >= self.hand_range[0])
        if not held.any():
            return Reason.TOO_HIGH if too_high.any() else Reason.TOO_LOW
        tracks, points = tracks[..., held], apply(carried, handle[held])[:, None]
        # A hinge's sweep and track bulge between two stops, by the sagitta of a leg.
        bulge = float(np.linalg.norm(tracks[1, :, 0] - tracks[0, :, 0])) * moving.turn_rad / 100
        reach = self.robot.open_reach_m - _ROUNDING_M - bulge
        # It takes hold of the closed part in the same way, however far it then pulls.
        key = part, key_of(before), held.tobytes()
        if key not in self._grips:
            self._grips[key] = self.aim(points, reach, {**before, part: 0}, [moving.owner])
        pull = self._grips[key]
        if isinstance(pull, Reason):
            return pull
        track = np.ascontiguousarray(tracks[:, :2].transpose(0, 2, 1)).reshape(-1, 2)
        swept = join(self.outlines(before), self._swept(part, stop, before))
        swing = Swing(swept, FOOTPRINT_MARGIN_M + bulge)
        return Question(site, opened, swing, pull=pull, track=track, previous=previous)

    def _swept(self, part: int, stop: int, before: Opened) -> Packed:
        """What a part passes over up to `stop`. A hinge's narrower swing is part of a wider one."""
        world, key = self._for_base, (part, key_of(before))
        if not world.parts[part].turn_rad:
            return self._in_band(sweep(world, part, stop, before))
        if key not in self._sweeps or self._sweeps[key][0] < stop:
            self._sweeps[key] = stop, *slice_solids(sweep(world, part, stop, before), *self._band)
        _, outlines, pieces = self._sweeps[key]
        return outlines.take(np.flatnonzero(pieces < stop * len(world.parts[part].solids)))

    def _in_band(self, solids: Packed) -> Packed:
        return slice_solids(solids, *self._band)[0]


def key_of(opened: Opened) -> OpenedKey:
    return tuple(sorted(opened.items()))
