"""Tries the spots of a place, the likeliest first, until one passes every check."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import shapely

from audit.stage.contents import Contents, Placed, Subject
from audit.stage.places import NEXT_TO_M, Region
from audit.stage.refusals import Refusal, Why
from audit.stage.serving import serve
from audit.stage.settling import settle
from audit.things.resting import Rest
from navmesh.packed import Floats, bounds_of
from standing_poses.packing import CLEARANCE_M, Way, free_berths

# Spots tried for each region and way of resting: among the boxes of what lies there, and then
# slanted, or where only the colliders themselves can say.
_TRIES, _LAST_TRIES = 60, 30
# The first few are near the scan's own poses, which will probably reach them.
_HANDY_TRIES = 12
_MOST_WEIGHED = 600
# A drawer or a door brings what lies in it this much nearer, at the most.
_BROUGHT_M = 0.6
_PILE_OFFSETS = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]) * 0.15


@dataclass
class Search:
    """For one request. `refusals` counts why spots failed. A `tight` one packs from a corner."""

    rng: np.random.Generator
    in_sight: bool
    accept: Callable[[Contents, Region, Placed], bool]
    tight: bool = False
    refusals: Counter[Refusal] = field(default_factory=Counter)

    def find(
        self, contents: Contents, regions: list[Region], subject: Subject
    ) -> tuple[Region, Placed] | None:
        """A thing only lies on its side if it can stand nowhere in the place."""
        for rest in subject.rests:
            for region in regions:
                for berth in self._berths(contents, region, rest):
                    found = settle(contents, region, subject, rest, berth)
                    if isinstance(found, Placed):
                        found = serve(contents, region, found, self.in_sight)
                    if isinstance(found, Placed) and self.accept(contents, region, found):
                        return region, found
                    self.refusals[
                        Refusal(Why.REJECTED) if isinstance(found, Placed) else found
                    ] += 1
        return None

    def might_fit(self, regions: list[Region], ways: tuple[Way, ...], stacked: bool) -> bool:
        """Whether a thing is worth loading."""
        if stacked and not any(way.stack_m for way in ways):
            self.refusals[Refusal(Why.NO_STACK)] += 1
            return False
        for region, way in ((region, way) for region in regions for way in ways):
            if region.pile or any(len(_cut(region, way, slanted=s)) for s in (False, True)):
                return True
        self.refusals[Refusal(Why.TOO_BIG)] += 1
        return False

    def reason(self, contents: Contents) -> str:
        """The nearest miss, and what was most often to blame for it."""
        why = max(self.refusals, key=Refusal.rank).why
        blamed = [each.blocker for each, _ in self.refusals.most_common() if each.why is why]
        # The others are copies that were only tried.
        names = [contents.name(k) for k in blamed if k is not None and k < contents.next_owner][:3]
        return f"{why.value} ({', '.join(names)})" if names else why.value

    def _berths(self, contents: Contents, region: Region, rest: Rest) -> Iterator[Floats]:
        if region.pile:
            yield from _on_the_pile(contents, region)
            return
        taken, tried = _things_in(contents, region), set[bytes]()
        passes = [(taken, False, _TRIES), (taken, True, _LAST_TRIES)]
        if len(taken):
            passes.append((taken[:0], False, _LAST_TRIES))
        for boxes, slanted, most in passes:
            berths = _cut(region, rest.way, boxes, slanted)
            for berth in self._ordered(contents, region, rest, berths)[:most]:
                if berth.tobytes() not in tried:
                    tried.add(berth.tobytes())
                    # A box is the same turned half round, and a cup is not.
                    yield berth + np.array([0, 0, math.pi * self.rng.integers(2)])
            if len(berths) and not tried:
                self.refusals[Refusal(Why.NO_ROOM)] += 1
        self.refusals[Refusal(Why.TOO_BIG)] += 1

    def _ordered(self, contents: Contents, region: Region, rest: Rest, berths: Floats) -> Floats:
        """At random, of those that the relation and the robot's reach leave."""
        house, radius = contents.original.house, math.hypot(*rest.way[:2]) / 2
        berths = berths[self.rng.permutation(len(berths))]
        if region.relation == "next_to":
            host = shapely.linestrings(contents.solids_of(region.host).points[:, :2]).convex_hull
            gaps = shapely.distance(host, shapely.points(berths[:, :2]))
            berths = berths[(gaps > rest.way.width_m / 2) & (gaps < NEXT_TO_M + radius)]
        if not len(berths := berths if self.tight else berths[:_MOST_WEIGHED]):
            return berths
        rides = any(pose.joint_values for pose in region.poses)
        reach = house.robot.reach_m + radius + (_BROUGHT_M if rides else 0)
        low, high = berths[:, :2].min(axis=0) - reach, berths[:, :2].max(axis=0) + reach
        floor = shapely.clip_by_rect(contents.original.free_floor, *low, *high)
        from_floor = shapely.distance(floor, shapely.points(berths[:, :2]))
        if not (is_near := from_floor < reach).any():
            self.refusals[Refusal(Why.FAR)] += 1
            return berths[:0]
        berths, from_floor = berths[is_near], from_floor[is_near]
        if self.tight:
            local = (berths[:, 0] + 1j * berths[:, 1]) * np.exp(-1j * region.space.yaw)
            order = np.lexsort((local.imag.round(3), local.real.round(3)))
            # Each corner in turn, as some may be out of reach.
            return berths[order if self.rng.integers(2) else order[::-1]]
        # What is nearer the free floor is likelier to be reached and seen, so it is tried more.
        order = np.argsort(np.arange(len(berths)) * (from_floor + 0.05) ** 2, kind="stable")
        if region.poses:
            spots = np.array([pose.xy for pose in region.poses])
            distances = np.linalg.norm(berths[order, None, :2] - spots, axis=2).min(axis=1)
            handy = order[distances < house.robot.reach_m][:_HANDY_TRIES]
            # A flat thing on a high shelf is only reached at the very front.
            front = np.argsort(from_floor.round(2), kind="stable")[:_HANDY_TRIES]
            order = np.array([*dict.fromkeys([*handy, *front, *order[:_TRIES]])])
        return berths[order]


def _cut(region: Region, way: Way, taken: Floats | tuple[()] = (), slanted: bool = False) -> Floats:
    """A volume's height says little, so the first cut is in the plane, as high as the thing."""
    height = way.height_m + 2 * CLEARANCE_M
    centre = np.append(np.asarray(region.space.centre)[:2], region.surface_z + height / 2)
    size = np.append(np.asarray(region.space.size)[:2], height)
    return free_berths(region.space._replace(centre=centre, size=size), way, taken, slanted)


def _things_in(contents: Contents, region: Region) -> Floats:
    """The boxes of the small things in and round a region."""
    world, centre = contents.world, np.asarray(region.space.centre)
    half = np.full(3, np.linalg.norm(region.space.size) / 2)
    near = world.near(centre - half, centre + half)
    owners = world.owners[near]
    things = np.unique(owners[contents.is_thing[owners]])
    return np.reshape([bounds_of(world.solids.boxes[near[owners == k]]) for k in things], (-1, 6))


def _on_the_pile(contents: Contents, region: Region) -> Iterator[Floats]:
    """Square on the host, as one plate lies on another, and then turned or a little aside."""
    frame, size = contents.frame_of(region.host), np.asarray(region.space.size)[:2]
    yaw = math.atan2(frame[1, 0], frame[0, 0])
    for offset in _PILE_OFFSETS * size:
        for turn in (0, math.pi, math.pi / 2, math.pi / 4, -math.pi / 4):
            yield np.append(frame[:2, 3] + offset, yaw + turn)
