"""Our navmesh beside Recast with Detour, and pynavmesh, on a folder of houses.

    python benchmarks/navmesh_peers.py FOLDER [--pynavmesh N]

Times are CPU time on one core, the best of several runs, with compiled code already loaded. Excess
is a path's length over ours between the same ends. Clearance is measured by shapely, from the paths
to the colliders' outlines. Exits with 1 if a goal is missed.
"""

import argparse
import multiprocessing
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import shapely
from navmesh_recast import ROBOT, Geometry, Recast, Soup, best_seconds, geometry_of, soup_of

from audit.scene.locate import HouseFiles, from_path
from navmesh import AuditError, NavMesh, bake
from navmesh.packed import Floats, join
from reports.files.text import natural

POINTS, UNRELATED_PAIRS, PATHS = 100, 100_000, 300
PYNAVMESH_CELL_M = 0.05
# Ends are this far inside our navmesh, so that they are on a voxel mesh too.
_INSET_M = 0.08

Pathfinder = Callable[[Floats, Floats], Floats]


@dataclass
class Score:
    """Times and clearances by house; excesses by path."""

    bake_s: list[float] = field(default_factory=list)
    matrix_s: list[float] = field(default_factory=list)
    clearance_m: list[float] = field(default_factory=list)
    excess: list[float] = field(default_factory=list)
    lost: int = 0


def holds_assets(folder: Path) -> bool:
    """A tree's libraries, and the folders that are named after a house."""
    house = folder.with_name(f"{folder.name.removesuffix('_assets')}.xml")
    return folder.name in ("objects", "robots") or house.exists()


def find_houses(folder: Path) -> list[HouseFiles]:
    """Where a house has a `_ceiling` variant, that one."""
    files = [
        file
        for file in folder.rglob("*.xml")
        if not any(holds_assets(folder / up) for up in file.relative_to(folder).parents[:-1])
        and not re.search("_orig|_non_settled", file.stem)
        and not file.with_stem(f"{file.stem}_ceiling").exists()
    ]
    return sorted(map(from_path, files), key=lambda house: natural(house.label))


def our_bake(geometry: Geometry) -> NavMesh:
    mesh = bake(*geometry, ROBOT.radius_m, ROBOT.height_m, ROBOT.step_m)
    _ = mesh.triangles  # They are made on demand, and the peers' times include their polygons.
    return mesh


def inner_points(mesh: NavMesh, count: int) -> Floats:
    return mesh.sample(count, within=mesh.islands[0].buffer(-_INSET_M))


def judge_paths(score: Score, mesh: NavMesh, find_path: Pathfinder) -> None:
    paths = [find_path(*ends) for ends in inner_points(mesh, 2 * PATHS).reshape(-1, 2, 2)]
    lines = [shapely.LineString(path) for path in paths if len(path) > 1]
    score.lost += len(paths) - len(lines)
    if lines:
        ends = np.array([(line.coords[0], line.coords[-1]) for line in lines])
        score.excess += list(shapely.length(lines) / mesh.distance(ends[:, 0], ends[:, 1]) - 1)
        outlines = shapely.STRtree(mesh.obstacles.outlines.hulls())
        score.clearance_m.append(outlines.query_nearest(lines, return_distance=True)[1].min())


def run_pynavmesh(score: Score, mesh: NavMesh, soup: Soup) -> None:
    from pathfinder import PathFinder
    from pathfinder.navmesh_baker import NavmeshBaker

    baker = NavmeshBaker()
    baker.add_geometry(soup.vertices.tolist(), soup.triangles.tolist())
    sizes = PYNAVMESH_CELL_M, ROBOT.step_m, ROBOT.height_m, ROBOT.radius_m, ROBOT.step_m
    score.bake_s.append(best_seconds(lambda: baker.bake(*sizes), 1))
    finder = PathFinder(*baker.get_polygonization())

    def find_path(start: Floats, goal: Floats) -> Floats:
        corners = finder.search_path((start[0], 0, start[1]), (goal[0], 0, goal[1]))
        return np.reshape(corners, (-1, 3))[:, [0, 2]]

    points = inner_points(mesh, POINTS)[np.transpose(np.triu_indices(POINTS, 1))]
    score.matrix_s.append(best_seconds(lambda: [find_path(*ends) for ends in points], 1))
    judge_paths(score, mesh, find_path)


def run_house(scores: dict[str, Score], geometry: Geometry, repeats: int, slow_peer: bool) -> None:
    ours, theirs, soup = scores["ours"], scores["Recast"], soup_of(geometry)
    mesh, recast = our_bake(geometry), Recast(soup)
    points, pairs = inner_points(mesh, POINTS), np.transpose(np.triu_indices(POINTS, 1))
    ours.bake_s.append(best_seconds(lambda: our_bake(geometry), repeats))
    theirs.bake_s.append(best_seconds(lambda: Recast(soup), repeats))
    ours.matrix_s.append(best_seconds(lambda: mesh.matrix(points), repeats))
    theirs.matrix_s.append(best_seconds(lambda: recast.distances(points, pairs), repeats))
    judge_paths(ours, mesh, lambda start, goal: mesh.path(start, goal).points)
    judge_paths(theirs, mesh, recast.path)
    if slow_peer:
        run_pynavmesh(scores["pynavmesh"], mesh, soup)


def unrelated_pairs(geometry: Geometry) -> tuple[float, float, float]:
    """Our seconds, the peak megabytes of this whole process, and Detour's seconds."""
    mesh = our_bake(geometry)
    points = inner_points(mesh, 2 * UNRELATED_PAIRS)
    ours = best_seconds(lambda: mesh.distance(points[::2], points[1::2]), 2)
    # getrusage would count the parent's peak too.
    peak_mb = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024e-6
    recast, pairs = Recast(soup_of(geometry)), np.arange(len(points)).reshape(-1, 2)
    return ours, peak_mb, best_seconds(lambda: recast.distances(points, pairs), 2)


def tenfold(geometry: Geometry) -> Geometry:
    """Ten copies on one floor, with a street round each."""
    left, bottom, right, top = geometry.floor.bounds
    wide, deep = right - left + 2, top - bottom + 2
    shifts = np.tile(np.eye(4), (10, 1, 1))
    shifts[:, :2, 3] = [(column * wide, row * deep) for column in range(5) for row in range(2)]
    floor = shapely.box(left - 2, bottom - 2, left + 5 * wide, bottom + 2 * deep)
    return Geometry(floor, join(*map(geometry.solids.moved, shifts)))


def print_scores(scores: dict[str, Score]) -> None:
    print("\n| Baker | Houses | Bake, ms | Matrix, ms | Mean excess | Worst excess ", end="")
    print("| Least clearance, m | Paths not found |\n" + "|---" * 8 + "|")
    for name, score in scores.items():
        print(
            f"| {name} | {len(score.bake_s)} | {1e3 * np.median(score.bake_s):.1f} "
            f"| {1e3 * np.median(score.matrix_s):.2f} | {np.mean(score.excess):z.1%} "
            f"| {max(score.excess):z.1%} | {min(score.clearance_m):.4f} "
            f"| {score.lost} of {score.lost + len(score.excess)} |"
        )
    print("\nTimes are medians over the houses.\n")


def judge_goals(scores: dict[str, Score], largest: Geometry, repeats: int) -> dict[str, bool]:
    goals = {}
    for job, peer in (("bake", "Recast"), ("matrix", "Detour")):
        ratios = np.divide(*(getattr(scores[name], f"{job}_s") for name in ("Recast", "ours")))
        figures = (
            f"median {np.median(ratios):.1f}x, from {ratios.min():.1f}x to {ratios.max():.1f}x"
        )
        goals[f"{job} at least 2x as fast as {peer} in every house: {figures}"] = ratios.min() >= 2
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        ours, peak_mb, detour = fresh.submit(unrelated_pairs, largest).result()
    figures = f"{peak_mb:.0f} MB, in {ours:.2f} s (Detour: {detour:.2f} s)"
    goals[f"{UNRELATED_PAIRS:,} pairs in the largest house under 500 MB: {figures}"] = peak_mb < 500
    town = tenfold(largest)
    one = best_seconds(lambda: our_bake(largest), 2 * repeats)
    ten = best_seconds(lambda: our_bake(town), repeats)
    figures = f"{ten / one:.1f}x ({town.solids.size:,} solids in {1e3 * ten:.0f} ms)"
    goals[f"ten times its obstacles in at most 15x its time: {figures}"] = ten <= 15 * one
    return goals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="searched for MJCF files, at any depth")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--pynavmesh", type=int, default=0, metavar="N", help="run it too, on the first N houses"
    )
    options = parser.parse_args()
    houses = find_houses(options.folder)
    if not houses or options.repeats < 1:
        parser.error(f"needs houses in {options.folder}, and at least one repeat")
    scores, geometries = defaultdict[str, Score](Score), []
    for number, house in enumerate(houses):
        geometries.append(geometry_of(house))
        run_house(scores, geometries[-1], options.repeats, number < options.pynavmesh)
        times = (
            f"{name} {1e3 * scores[name].bake_s[-1]:.1f} + {1e3 * scores[name].matrix_s[-1]:.2f} ms"
            for name in ("ours", "Recast")
        )
        print(f"{house.label}, bake + matrix: {', '.join(times)}", file=sys.stderr)
    print_scores(scores)
    largest = max(geometries, key=lambda geometry: geometry.solids.size)
    goals = judge_goals(scores, largest, options.repeats)
    for goal, met in goals.items():
        print(f"{'Met' if met else 'MISSED'}: {goal}")
    return 0 if all(goals.values()) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except AuditError as error:
        sys.exit(str(error))
