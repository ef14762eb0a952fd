"""Every path between a house's poses, in a form that a page only has to look up."""

from typing import TypedDict

from reports.records.coordinates import XY
from reports.records.geometry import navmesh_of
from reports.records.manifest import Manifest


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
    corners, before = navmesh_of(manifest).path_trees(spots)
    numbers: dict[int, int] = {}  # Only the corners that some path bends at are kept.
    trees = []
    for start, row in enumerate(before):
        tree: dict[int, int] = {}
        for goal, cost in enumerate(costs[start], start + 1):
            point, corner = goal, int(row[goal])
            while cost is not None and point != start and point not in tree:
                tree[point] = (
                    start if corner < 0 else numbers.setdefault(corner, len(spots) + len(numbers))
                )
                point, corner = tree[point], int(row[len(spots) + corner])
        trees.append([number for pair in tree.items() for number in pair])
    index_of = {spot: index for index, spot in enumerate(spots)}
    return PathTable(
        points=[(round(x, 3), round(y, 3)) for x, y in (*spots, *corners[list(numbers)].tolist())],
        spot_of_pose=[index_of[pose.xy] for pose in manifest.poses],
        costs=costs,
        trees=trees,
    )
