"""How many houses with a kitchen host the kitchen tasks with no substitute, once furnished.

python -m benchmarks.furnishing --assets TREE HOUSE...

Each new house is scanned afresh, as a user would, and checked in MuJoCo. With --push, each added
joint is also pushed open in a simulation of the whole house, which takes far longer.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import audit
from reports.records.furnishing import Furnished
from tests.overlaps import overlaps
from tests.pushing import pushed_share

TASKS = ("finish-dishes", "fix-misplaced")


def hosted(house: audit.House) -> set[str]:
    return {t.task for t in house.manifest.tasks if t.verdict in ("as-is", "add-objects")}


def problems(result: Furnished, old: audit.House, new: audit.House, push: bool) -> list[str]:
    bodies = {item.id: item.body for item in new.manifest.objects}
    found = [f"{i.id} is another body" for i in old.manifest.objects if bodies.get(i.id) != i.body]
    targets = {(pose.target, pose.purpose) for pose in old.manifest.poses}
    found += [f"lost {each}" for each in targets if old.usable(*each) and not new.usable(*each)]
    added = [each.body for each in result.added]
    found += [f"{one} overlaps {other}" for one, other in overlaps(result.scene, added)]
    for item in new.manifest.objects if push else ():
        for joint in item.joints if item.body in added else ():
            if (share := pushed_share(result.scene, joint)) < 0.95:
                found.append(f"{joint.id} opens to {share:.0%}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("houses", nargs="+")
    parser.add_argument("--assets", type=Path)
    parser.add_argument("--robot", default="rby1")
    parser.add_argument("--out", type=Path, help="Keep the furnished houses here.")
    parser.add_argument("--push", action="store_true")
    arguments = parser.parse_args()
    before, after, kitchens, faulty = Counter[str](), Counter[str](), 0, 0
    with TemporaryDirectory() as scratch:
        workspace = audit.Workspace(
            arguments.out or scratch, arguments.assets, robot=arguments.robot
        )
        run = audit.furnish(arguments.houses, workspace)
        for result in (each for each in run.houses if not each.failed):
            old = new = audit.open_house(result.original, workspace)
            found = []
            if result.added and result.scene:
                new = audit.scan(result.scene, arguments.assets, arguments.robot)
                found = problems(result, old, new, arguments.push)
            faulty += bool(found)
            missing = [f"no {each.type}: {each.reason}" for each in result.missing]
            print(result.house, f"{len(result.added)} added", *missing, *found, sep="\n    ")
            if any(room.type == "Kitchen" for room in old.manifest.rooms):
                kitchens += 1
                for counts, house in ((before, old), (after, new)):
                    counts.update(hosted(house))
                    counts[" and ".join(TASKS)] += hosted(house).issuperset(TASKS)
    print(f"Of {kitchens} houses with a kitchen, these host with no substitute:")
    for task in sorted(after):
        print(f"    {task}: {before[task]} before, {after[task]} after")
    print(f"{faulty} of {len(run.houses)} houses have a problem, and {len(run.errors)} failed.")


if __name__ == "__main__":
    main()
