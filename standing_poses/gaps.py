"""Gaps under furniture, and where to stand to reach into them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from standing_poses.finder import Finder
from standing_poses.results import Reason, Site, Stance
from standing_poses.surfaces import find_gap
from standing_poses.volumes import Volume

# On top of a volume's own inset, so that a thing at the hand's point is wholly underneath.
_TUCKED_M = 0.03


class Gap(NamedTuple):
    volume: Volume
    stances: list[Stance]
    reason: Reason | None


def find_gaps(finder: Finder, yaws: dict[int, float], sites: list[Site]) -> list[Gap]:
    """For the objects in `yaws`. Only the main island's coarse spots are tried."""
    gaps = []
    for owner, yaw in yaws.items():
        volume = find_gap(finder.world, np.flatnonzero(finder.world.owners == owner), yaw)
        if volume is None:
            continue
        tucked = replace(volume, half=volume.half - [_TUCKED_M, _TUCKED_M, 0.0])
        points = tucked.hand_points(*finder.hand_range)[:, -1:]
        points[..., 2] = min(points[0, 0, 2], finder.world.floor_z + 0.02)
        aim = finder.aim(points, finder.robot.reach_m, {}, [owner])
        if isinstance(aim, Reason):
            gaps.append(Gap(volume, [], aim))
            continue
        question = finder.to_reach(sites[owner], aim, {})
        answer = finder.ask(question)
        reason = None if answer else finder.explain([question], owner)[0]
        gaps.append(Gap(volume, answer.stances if answer else [], reason))
    return gaps
