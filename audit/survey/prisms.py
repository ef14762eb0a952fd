"""Colliders and swings as outlines with heights, which is all that a loaded manifest needs."""

from itertools import pairwise
from typing import Literal

import numpy as np

from audit.mjcf.primitives import UNIT_BOX
from audit.survey.addresses import Addresses
from audit.survey.surveying import Survey
from navmesh.covering import areas, uncovered
from navmesh.packed import Floats, Ints, Packed, bounds, from_starts, join, starts_of
from navmesh.slicing import slice_each
from navmesh.tolerances import GRAZE_M
from reports.records.layout import Solid
from standing_poses.world import STATIC, World

Kind = Literal["wall", "furniture", "glass", "pickup", "swing", "open"]

_SKY_M = 1e3


def solid_records(survey: Survey, addresses: Addresses) -> list[Solid]:
    scene, world = survey.scene, survey.scene.world
    kinds: list[Kind] = ["wall" if item.kind == "structure" else item.kind for item in scene.items]
    # Things to pick up come and go, so only those that shape the navmesh are kept.
    wanted = ~world.small[world.owners]
    wanted[survey.mesh.obstacles.sources[survey.mesh.obstacles.sources >= 0]] = True
    outlines, heights, sources = _layers(survey, np.flatnonzero(wanted))
    owners, carriers = world.owners[sources], world.carriers[sources]
    # Lifting each owner's and part's heights apart keeps one from covering another.
    glass = world.glass[sources] & ~world.small[owners]
    apart = ((owners * (len(world.parts) + 1) + carriers) * 2 + glass)[:, None] * 1e4
    kept = uncovered(outlines, (heights + apart).round(3))
    kept = kept[np.argsort(owners[kept], kind="stable")]
    rows = zip(
        *_rounded(outlines.take(kept), heights[kept]),
        owners[kept].tolist(),
        carriers[kept].tolist(),
        glass[kept].tolist(),
        strict=True,
    )
    records = [
        Solid(
            owner=addresses.objects[owner],
            kind="glass" if is_glass else kinds[owner],
            outline=outline,
            z=z,
            joint=None if part == STATIC else addresses.joints[part],
        )
        for outline, z, owner, part, is_glass in rows
    ]
    return records + _swings(survey, addresses)


def _layers(survey: Survey, which: Ints) -> tuple[Packed, Floats, Ints]:
    """Upright solids whole; leaning and round ones in layers, cut at the robot's band."""
    solids, robot = survey.scene.world.solids, survey.robot
    levels = [*np.linspace(robot.step_m, robot.height_m, 4), robot.height_m + 0.5, _SKY_M]
    cuts = survey.scene.floor.z + np.array(levels)
    bottoms, tops = solids.boxes[which, 2:3], solids.boxes[which, 5:6]
    enters = (tops > cuts[:-1] + GRAZE_M) & (bottoms < cuts[1:] - GRAZE_M)
    lows = np.maximum(bottoms, cuts[:-1] - GRAZE_M)[enters]
    highs = np.minimum(tops, cuts[1:] + GRAZE_M)[enters]
    cut_from = which[np.nonzero(enters)[0]]
    layers = slice_each(solids, cut_from, lows - GRAZE_M, highs + GRAZE_M)
    firsts, lasts = _runs_alike(layers, cut_from)
    sources, heights = cut_from[firsts], np.column_stack([lows[firsts], highs[lasts]])
    # A run of one layer has its outline already.
    long, rows = np.flatnonzero(lasts > firsts), firsts.copy()
    runs = slice_each(solids, sources[long], heights[long, 0] - GRAZE_M, heights[long, 1] + GRAZE_M)
    rows[long] = layers.size + np.arange(len(long))
    return join(layers, runs).take(rows), heights, sources


def _runs_alike(layers: Packed, cut_from: Ints) -> tuple[Ints, Ints]:
    """The first and last of each run of one solid's layers that have the same outline."""
    sizes, count = areas(layers), layers.size
    differs = np.diff(cut_from) != 0
    differs |= np.abs(np.diff(sizes)) > 1e-5 + 1e-3 * sizes[1:]
    differs |= (np.abs(np.diff(layers.boxes, axis=0)) > 5e-4).any(axis=1)
    firsts = np.flatnonzero(np.concatenate([[True], differs])[:count])
    return firsts, np.append(firsts[1:], count)[: len(firsts)] - 1


def _swings(survey: Survey, addresses: Addresses) -> list[Solid]:
    world, clouds = survey.scene.world, []
    labels: list[tuple[str, Kind, str]] = []
    for part, (travel, role) in enumerate(zip(survey.storage.travels, survey.roles, strict=True)):
        if travel is not None and role in ("door", "drawer", "lid"):
            corners = _corners(world, part)
            moved = world.parts[part].transforms @ corners.T
            path = moved[:, :3].transpose(0, 2, 1)
            clouds += [path.reshape(-1, 3), path[-1]]
            owner, joint = addresses.objects[world.parts[part].owner], addresses.joints[part]
            labels += [(owner, "swing", joint), (owner, "open", joint)]
    if not clouds:
        return []
    hulls = from_starts(np.concatenate(clouds), starts_of([len(cloud) for cloud in clouds]))
    heights = hulls.boxes[:, [2, 5]]
    outlines = slice_each(hulls, np.arange(hulls.size), heights[:, 0] - 1, heights[:, 1] + 1)
    rows = zip(labels, *_rounded(outlines, heights), strict=True)
    return [Solid(owner, kind, outline, z, joint) for (owner, kind, joint), outline, z in rows]


def _corners(world: World, part: int) -> Floats:
    """Of the box round a part, along its own axes, as rows of (x, y, z, 1)."""
    moving = world.parts[part]
    local = world.solids.take(moving.solids).points @ moving.axes
    low, high = bounds(local)
    corners = np.where(UNIT_BOX > 0, high, low) @ moving.axes.T
    return np.column_stack([corners, np.ones(8)])


def _rounded(
    outlines: Packed, heights: Floats
) -> tuple[list[list[tuple[float, float]]], list[tuple[float, float]]]:
    """To a tenth of a millimetre across, which keeps thin walls convex, and a millimetre up."""
    corners = list(zip(*(outlines.points.round(4) + 0.0).T.tolist(), strict=True))
    starts = outlines.starts.tolist()
    rings = [list(dict.fromkeys(corners[a:b])) for a, b in pairwise(starts)]
    return rings, list(zip(*(heights.round(3) + 0.0).T.tolist(), strict=True))
