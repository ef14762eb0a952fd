"""A whole scan beside MuJoCo's load and Recast's bake, in a batch and as a process.

python benchmarks/scan_speed.py --assets TREE HOUSE...
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import mujoco
from navmesh_recast import recast_bake_seconds

from audit.batch.job import Job, run_job
from audit.demo import demo_house
from audit.scene.locate import HouseFiles, Locator

ROUNDS = 3


def batch_times(houses: list[HouseFiles], out: Path) -> tuple[list[float], list[float]]:
    """CPU seconds for each house, ours and MuJoCo's, as a worker goes through a batch.

    Each round is in a fresh process, so that either side's memory of meshes holds only those of the
    houses before, as it would in a batch of houses that are all different.
    """
    ours, loads = [], []
    for house in houses:
        start = time.process_time()
        outcome = run_job(Job(house, out, renumber=True))
        ours.append(time.process_time() - start)
        assert not outcome.failed, outcome.summary.error
        start = time.process_time()
        mujoco.MjModel.from_xml_path(str(house.xml))
        loads.append(time.process_time() - start)
    return ours, loads


def process_seconds(command: list[str], environment: dict[str, str] | None = None) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    one_core = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    subprocess.run(
        command, check=True, capture_output=True, env=os.environ | one_core | (environment or {})
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def one_round(houses: list[HouseFiles], out: Path) -> tuple[list[float], list[float]]:
    run_job(Job(demo_house(), out, renumber=True))  # A worker starts up only once.
    return batch_times(houses, out)


def cache_with_kernels_only(folder: Path) -> dict[str, str]:
    from navmesh.compiled import cache_folder

    folder.mkdir()
    (folder / "kernels").symlink_to(cache_folder() / "kernels")
    return {"HOUSE_AUDIT_CACHE": str(folder)}


def in_fresh_process(
    houses: list[HouseFiles], out: Path, environment: dict[str, str]
) -> tuple[list[float], list[float]]:
    import multiprocessing

    os.environ.update(environment)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        result = pool.apply(one_round, (houses, out))
    for name in environment:
        del os.environ[name]
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("houses", nargs="+")
    parser.add_argument("--assets", type=Path)
    parser.add_argument("--single", help="The house to scan as a process. Default: the first.")
    arguments = parser.parse_args()
    locator = Locator(arguments.assets)
    houses = [house for name in arguments.houses for house in locator.find(name)]
    single = locator.find(arguments.single)[0] if arguments.single else houses[0]
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(
        f"MuJoCo {mujoco.__version__}, {len(houses)} houses, one core, CPU time, best of {ROUNDS}"
    )
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        in_fresh_process(houses, out, {})  # Fills the caches on disk.
        rounds = [in_fresh_process(houses, out, {}) for _ in range(ROUNDS)]
        ours, load = (
            statistics.fmean(map(min, zip(*side, strict=True)))
            for side in zip(*rounds, strict=True)
        )
        cold = statistics.fmean(
            in_fresh_process(houses, out, cache_with_kernels_only(Path(scratch, "a")))[0]
        )
        bake = statistics.fmean(map(recast_bake_seconds, houses))
        print(f"In a batch: MuJoCo {load * 1e3:.0f} ms + Recast {bake * 1e3:.0f} ms a house")
        for name, seconds in (("warm caches", ours), ("no mesh cache", cold)):
            print(
                f"  ours, {name}: {seconds * 1e3:.0f} ms, {(load + bake) / seconds:.2f}x as fast"
                " (goal: 2x)"
            )

        scan = [
            sys.executable,
            "-m",
            "audit",
            "scan",
            str(single.xml),
            "--out",
            str(out),
            "--renumber",
        ]
        bare = [
            sys.executable,
            "-c",
            f"import mujoco; mujoco.MjModel.from_xml_path({str(single.xml)!r})",
        ]
        pairs = [(process_seconds(scan), process_seconds(bare)) for _ in range(2 * ROUNDS)]
        warm, loading = map(min, zip(*pairs, strict=True))
        print(f"As a process, {single.label}: a bare load takes {loading:.2f} s")
        for name, seconds in (
            ("warm caches", warm),
            ("no mesh cache", process_seconds(scan, cache_with_kernels_only(Path(scratch, "b")))),
            (
                "first run ever",
                process_seconds(scan, {"HOUSE_AUDIT_CACHE": str(Path(scratch, "c"))}),
            ),
        ):
            print(
                f"  ours, {name}: {seconds:.2f} s, {seconds / loading:.2f}x as long (goal: at"
                " most 2x)"
            )


if __name__ == "__main__":
    main()
