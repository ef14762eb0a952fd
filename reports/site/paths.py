"""Every path between a house's poses, in a form that a page only has to look up."""

from itertools import pairwise
from typing import TypedDict

from reports.geometry import navmesh_of
from reports.manifest import XY, Manifest


class PathTable(TypedDict):
    """`points` has the spots that poses stand at, then the corners that paths bend round.

    For spots a < b, `costs[a][b - a - 1]` is the manifest's cost, and `trees[a]` leads from b back
    to a: it is a flat list of pairs, a point and then the one before it.
    """

    points: list[XY]
    spot_of_pose: list[int]
    costs: list[list[float | None]]
    trees: list[list[int]]


def path_table(manifest: Manifest) -> PathTable:
    row_of = {pose.xy: row for row, pose in enumerate(manifest.poses)}
    spots, rows = list(row_of), list(row_of.values())
    costs = [
        [manifest.costs_m[row][other] for other in rows[k + 1 :]] for k, row in enumerate(rows)
    ]
    corners: dict[XY, int] = {}
    trees = []
    mesh = navmesh_of(manifest) if spots else None
    for start, spot in enumerate(spots):
        before: dict[int, int] = {}
        for goal in range(start + 1, len(spots)):
            if mesh is None or not (path := mesh.path(spot, spots[goal])):
                continue
            bends = [
                corners.setdefault((x, y), len(spots) + len(corners))
                for x, y in path.points[1:-1].tolist()
            ]
            for earlier, later in pairwise([start, *bends, goal]):
                before.setdefault(later, earlier)
        trees.append([number for pair in before.items() for number in pair])
    index_of = {spot: index for index, spot in enumerate(spots)}
    return PathTable(
        points=[(round(x, 3), round(y, 3)) for x, y in (*spots, *corners)],
        spot_of_pose=[index_of[pose.xy] for pose in manifest.poses],
        costs=costs,
        trees=trees,
    )
