"""Times every command and API call: on the demo, a large house, ten times that, and a data set.

python benchmarks/commands.py --assets TREE --large HOUSE [--dataset SPLIT --copies 1000]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from copies import write_tiled, write_turned

import audit
from audit.scene.locate import Locator

# A child's peak memory starts at its parent's, so a small process starts the command.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(f"{time.perf_counter() - start:.2f} s, {peak:.0f} MB" + f", exit {code}" * bool(code))
"""


def command(*words: object) -> str:
    """Wall time, and the peak memory of its largest process."""
    line = [sys.executable, "-c", _METER, sys.executable, "-m", "audit", *map(str, words)]
    return subprocess.run(line, capture_output=True, text=True, check=True).stdout.strip()


def call(work: Callable[[], object]) -> str:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{min(times) * 1000:.3g} ms" if min(times) < 1 else f"{min(times):.1f} s"


def one_house(name: object, out: Path) -> dict[str, str]:
    times = {
        "`audit scan`": command("scan", name, "--out", out),
        "`audit scan`, unchanged": command("scan", name, "--out", out),
    }
    (file,) = out.glob("*/*/scene_manifest.json")
    house = audit.load(file)
    choices = house.move_to_choices()
    start, goal, points = choices[0], choices[-1], house.navmesh.sample(100, island=0)
    for label, words in {
        "`audit path`, on a manifest": ("path", file, start, goal),
        "`audit tasks`": ("tasks", name),
        "`audit export`, GLB and map": (
            "export",
            name,
            "--format",
            "glb",
            "--format",
            "molmospaces",
        ),
        "`audit drive`": ("drive", name, start, goal),
        "`audit calibrate`": ("calibrate", name),
        "`audit report`": ("report",),
    }.items():
        times[label] = command(*words, "--out", out)
    times["`audit diff`"] = command("diff", file, file)
    calls = {
        "`audit.scan`": lambda: audit.scan(name),
        "`audit.load`": lambda: audit.load(file),
        "`pose`": lambda: house.pose(goal),
        "`cost`": lambda: house.cost(start, goal),
        "`path`": lambda: house.path(start, goal),
        "`visible`": lambda: house.visible(start, house.pose(goal).point),
        "`travel_time`": lambda: house.travel_time(start, goal),
        "`cheapest_order` of 10": lambda: house.cheapest_order(start, choices[1:11]),
        "`navmesh.matrix` of 100": lambda: house.navmesh.matrix(points),
    }
    size = {"Manifest": f"{file.stat().st_size / 1e6:.1f} MB, {len(house.manifest.poses)} poses"}
    return times | {label: call(work) for label, work in calls.items()} | size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assets", type=Path, required=True)
    parser.add_argument("--large")
    parser.add_argument("--dataset")
    parser.add_argument("--copies", type=int, default=1000)
    parser.add_argument("--report", action="store_true", help="Also draw every copy.")
    arguments = parser.parse_args()
    locator = Locator(arguments.assets)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if arguments.large:
            (large,) = locator.find(arguments.large)
            houses = {
                "demo": "demo",
                large.name: large.xml,
                "ten times that": write_tiled(large, scratch / "tree"),
            }
            columns = [
                one_house(house, scratch / f"out{k}") for k, house in enumerate(houses.values())
            ]
            print(f"| | {' | '.join(houses)} |\n|---|---|---|---|")
            for label in columns[0]:
                print(f"| {label} | {' | '.join(column[label] for column in columns)} |")
            print(f"`audit --help`: {command('--help')}")
        if arguments.dataset:
            write_turned(locator.find(arguments.dataset), scratch / "tree", arguments.copies)
            out, where = ("--out", scratch / "many"), ("--assets", scratch / "tree")
            print(f"| {arguments.copies} houses | |\n|---|---|")
            for label, words in {
                "scan": ("scan", "turned", *where),
                "scan, unchanged": ("scan", "turned", *where),
                "tasks": ("tasks", "turned", *where),
                "split": ("split", "--pilot", 3, "--test", 5, "--train", 200),
                **(
                    dict.fromkeys(("report", "report, unchanged"), ("report",))
                    if arguments.report
                    else {}
                ),
            }.items():
                print(f"| {label} | {command(*words, *out)} |", flush=True)


if __name__ == "__main__":
    main()
