"""Picks disjoint sets of houses that can host the tasks, keeping near-duplicates together."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from navmesh import AuditError
from reports.records.manifest import Manifest
from reports.records.verdicts import Task

# Two plans are near-duplicates if each room's area, outline and place agree this closely.
_SAME_SHARE, _SAME_M = 0.05, 0.15
VERDICT_LADDER = ("as-is", "add-objects", "substitute")


class Entry(NamedTuple):
    """`plan` describes the rooms in a way that turning, mirroring and moving do not change."""

    label: str
    area_m2: float
    plan: tuple[float, ...]
    ruled_out_by: tuple[str, ...]


def describe(
    manifest: Manifest, label: str, tasks: Sequence[Task], accept: str, every: bool
) -> Entry:
    """The house must host `every` task, or else any one of them."""
    accepted = VERDICT_LADDER[: VERDICT_LADDER.index(accept) + 1]
    ruled_out = [task.task for task in tasks if task.verdict not in accepted]
    if not every:
        ruled_out = ["hosting no task"] if len(ruled_out) == len(tasks) else []
    if manifest.house.dataset == manifest.house.name == "demo":
        ruled_out.append("being the demo")
    ruled_out += sorted(
        {finding.code for finding in manifest.findings if finding.severity == "error"}
    )
    rooms = np.array([shapely.Polygon(room.polygon) for room in manifest.rooms])
    areas, centres = shapely.area(rooms), shapely.get_coordinates(shapely.centroid(rooms))
    spread = np.hypot(*(centres - areas @ centres / areas.sum()).T)
    plan = np.concatenate(
        [np.sort(np.sqrt(areas)), np.sort(shapely.length(rooms) / 4), np.sort(spread)]
    )
    return Entry(label, float(areas.sum()), tuple(plan.round(3).tolist()), tuple(ruled_out))


def choose(
    entries: Iterable[Entry], sizes: dict[str, int], seed: int
) -> tuple[dict[str, list[str]], int, int]:
    """The sets, and how many houses qualified out of how many."""
    every = sorted({entry.label: entry for entry in entries}.values())
    fit = [entry for entry in every if not entry.ruled_out_by]
    wanted = sum(sizes.values())
    if wanted and not every:
        raise AuditError(
            "No house could be checked in MuJoCo: each one's scene is broken, or is not on this"
            " machine. Run `audit split` where the scenes are, or `audit scan --deep` there and"
            " copy the output folder again."
        )
    if len(fit) < wanted:
        causes = Counter(cause for entry in every for cause in entry.ruled_out_by).most_common(4)
        ruled_out = ", ".join(f"{cause} ({number})" for cause, number in causes)
        advice = f" Most are ruled out by: {ruled_out}." if causes else " Scan more houses."
        raise AuditError(
            f"{wanted} houses are wanted, and {len(fit)} of {len(every)} qualify.{advice}"
        )
    families, rng = _families(fit), random.Random(seed)
    count, sets = len(families), {}
    for name, size in sorted(sizes.items(), key=lambda pair: pair[1]):
        sets[name] = _draw(families, size, rng)
        if len(sets[name]) < size:
            raise AuditError(
                f"{len(fit)} of {len(every)} houses qualify, but they have only {count} different"
                f" floor plans. With near-duplicates kept on one side, {name} gets"
                f" {len(sets[name])} of {size}."
            )
    return {name: sets[name] for name in sizes}, len(fit), len(every)


def _draw(families: list[list[Entry]], size: int, rng: random.Random) -> list[str]:
    """Takes families out, one from each band of floor area, so that the set has all sizes."""
    bands = min(size, len(families))
    picks = []
    for band in range(bands):
        rows = range(band * len(families) // bands, (band + 1) * len(families) // bands)
        # Large families are left for the largest set, which alone may need their other members.
        smallest = min(len(families[row]) for row in rows)
        picks.append(rng.choice([row for row in rows if len(families[row]) == smallest]))
    taken = [families.pop(row) for row in reversed(picks)]
    for family in taken:
        rng.shuffle(family)
    ranked = sorted((rank, entry.label) for family in taken for rank, entry in enumerate(family))
    return sorted(label for _, label in ranked[:size])


def _families(entries: list[Entry]) -> list[list[Entry]]:
    """Groups of near-duplicates, smallest floor first."""
    parent = list(range(len(entries)))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = index = parent[parent[index]]
        return index

    by_rooms = defaultdict(list)
    for index, entry in enumerate(entries):
        by_rooms[len(entry.plan)].append(index)
    for indices in by_rooms.values():
        plans = np.array([entries[index].plan for index in indices])
        plans, first, which = np.unique(plans, axis=0, return_index=True, return_inverse=True)
        for index, unique in zip(indices, which.ravel().tolist(), strict=True):
            parent[index] = indices[first[unique]]
        # Sorted by their first figure, a plan's near-duplicates all lie in a short run after it.
        slack = np.maximum(plans * _SAME_SHARE / 2, _SAME_M)
        ends = np.searchsorted(plans[:, 0], plans[:, 0] + slack[:, 0], side="right")
        for row, end in enumerate(ends.tolist()):
            near = np.arange(row + 1, end)
            for column in range(1, plans.shape[1]):
                near = near[np.abs(plans[near, column] - plans[row, column]) <= slack[row, column]]
            for other in near.tolist():
                parent[root(indices[first[other]])] = root(indices[first[row]])
    groups = defaultdict(list)
    for index, entry in enumerate(entries):
        groups[root(index)].append(entry)
    return sorted(groups.values(), key=lambda family: (family[0].area_m2, family[0].label))
