"""Times `audit assets` beside loading each asset in MuJoCo, and measures its memory at scale.

    python benchmarks/assets.py speed LIBRARY    # objects/thor, or any folder of assets
    python benchmarks/assets.py memory [--assets 129000]

Times are CPU seconds, each in a process of its own, with imports and compiled kernels left out.
"""

import argparse
import gzip
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_CATEGORIES = ("mug", "bowl", "crate", "toy car", "sneaker", "book", "apple", "statue", "sword")
_TETRAHEDRON = "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
_OBJAVERSE_ASSET = """<mujoco><asset><mesh name="m" file="collider.obj"/></asset><worldbody>
<body name="object"><freejoint/><geom type="mesh" mesh="m"/></body></worldbody></mujoco>"""
_REPEATS = 3


def time_mujoco(library: Path) -> float:
    from audit.library.walk import walk_assets
    from audit.mjcf.full_load import refusal_of

    files = [asset.path for asset in walk_assets(library)]
    start = time.process_time()
    for file in files:
        refusal_of(file)
    return time.process_time() - start


def time_inventory(library: Path) -> float:
    from audit.demo import demo_tree
    from audit.library.inventory import take_inventory, write_inventory

    take_inventory(demo_tree())  # Loads or compiles the kernels.
    with tempfile.TemporaryDirectory() as out:
        start = time.process_time()
        write_inventory(take_inventory(library), Path(out))
        return time.process_time() - start


def speed(library: Path) -> None:
    def timed(what: str, cache: str) -> float:
        command = [sys.executable, __file__, what, str(library)]
        return float(
            subprocess.check_output(command, env=os.environ | {"HOUSE_AUDIT_CACHE": cache})
        )

    runs: dict[str, list[float]] = {"MuJoCo, each asset": [], "cold caches": [], "warm caches": []}
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(_REPEATS):
            for database in Path(cache).glob("*.sqlite"):
                database.unlink()
            for times, what in zip(runs.values(), ("mujoco", "ours", "ours"), strict=True):
                times.append(timed(what, cache))
    theirs = min(runs["MuJoCo, each asset"])
    for name, times in runs.items():
        print(f"{name:20} {min(times):7.2f} s  {min(times) / theirs:5.2f} of MuJoCo's")


def write_objaverse(objects: Path, assets: int) -> None:
    """Small assets, with annotations of 2 kB each."""
    (objects / "objathor_metadata").mkdir(parents=True)
    annotations = objects / "objathor_metadata" / "objects_metadata.json.gz"
    with gzip.open(annotations, "wt", compresslevel=1) as stream:
        for number in range(assets):
            uid = f"{number:032x}"
            folder = objects / "objaverse" / uid
            folder.mkdir(parents=True)
            (folder / f"{uid}.xml").write_text(_OBJAVERSE_ASSET)
            (folder / "collider.obj").write_text(_TETRAHEDRON)
            record = {"category": _CATEGORIES[number % len(_CATEGORIES)], "description": uid * 64}
            stream.write(f'{"," if number else "{"}"{uid}": {json.dumps(record)}')
        stream.write("}")


def memory(assets: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_objaverse(Path(folder, "objects"), assets)
        command = [sys.executable, "-m", "audit", "assets", folder, "--out", f"{folder}/out"]
        environment = os.environ | {"HOUSE_AUDIT_CACHE": f"{folder}/cache"}
        subprocess.run(command, env=environment, check=True, capture_output=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{assets:,} assets, cold caches: {megabytes:.0f} MB at the peak, {seconds:.0f} s in all")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("speed", "mujoco", "ours"):
        commands.add_parser(name).add_argument("library", type=Path)
    commands.add_parser("memory").add_argument("--assets", type=int, default=129_000)
    given = parser.parse_args()
    if given.command == "memory":
        memory(given.assets)
    elif given.command == "speed":
        speed(given.library)
    else:
        print((time_mujoco if given.command == "mujoco" else time_inventory)(given.library))


if __name__ == "__main__":
    main()
