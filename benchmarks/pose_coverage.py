"""How many of the targets that have a valid pose get one.

    python -m benchmarks.pose_coverage --assets DIR procthor-10k-val FloorPlan1

Each target with no usable pose is searched for again by brute force, in the full MuJoCo model:
every 2 cm of the main island, every 10 degrees, and every 5% of its joint's range.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import audit
from audit.scene.locate import Locator
from benchmarks.brute_force import BruteForce
from tests.full_model import FullModel


class Tally:
    def __init__(self) -> None:
        self.have, self.missed, self.reasons = Counter(), Counter(), Counter()
        self.shares: dict[str, list[bool]] = defaultdict(list)
        self.misses: list[str] = []

    def add(self, house, full) -> None:
        brute, manifest = BruteForce(house.manifest, full), house.manifest
        usable = [pose for pose in manifest.poses if pose.usable]
        posed = {(pose.target, pose.purpose) for pose in usable}
        every = {(pose.target, pose.purpose) for pose in manifest.poses}
        self.reasons.update(entry.reason for entry in manifest.unreachable)
        self.reasons["(a pose, but off the main island)"] += len(every - posed)
        served = {pose.volume for pose in usable}
        volumes = [v for o in manifest.objects if o.kind != "pickup" for v in o.volumes]
        self.shares["receptacle volumes with a pose"] += [v.id in served for v in volumes]
        found = {v.id: v.id in served or brute.find_volume(v) for v in volumes}
        for name, outcome in found.items():
            self._count("volume", f"{house.label} {name}", outcome)
        asked = every | {(entry.target, entry.purpose) for entry in manifest.unreachable}
        for target, purpose in sorted(asked):
            item, joint = house.objects.get(target), house.joints.get(target)
            name, outcome = f"{house.label} {target}", (target, purpose) in posed
            if purpose == "open":
                self._count("joint, open", name, outcome or brute.find_open(joint))
            elif item and item.kind == "pickup":
                self._count("thing", name, outcome or brute.find_thing(item))
            elif purpose == "reach":
                own = [v for v in volumes if target in (v.id.rpartition("/")[0], *v.requires)]
                # A volume that is only served through another door says nothing of this one.
                other = next((found[v.id] for v in own if isinstance(found[v.id], tuple)), None)
                self._count("receptacle" if item else "joint, reach", name, outcome or other)
        for item in manifest.objects:
            for joint in (joint for joint in item.joints if (joint.id, "open") in asked):
                self._count_joint(house, item, joint, posed)

    def _count(self, kind, name, outcome) -> None:
        if outcome is True:
            self.have[kind] += 1
        elif outcome:
            self.missed[kind] += 1
            self.misses.append(f"{name} ({kind}): {outcome}")

    def _count_joint(self, house, item, joint, posed) -> None:
        both = {(joint.id, "open"), (joint.id, "reach")} <= posed
        if joint.role == "door" and item.type == "Fridge":
            self.shares["fridge doors with open and reach poses"].append(both)
        if joint.role == "drawer":
            self.shares["drawers with open and reach poses"].append(both)
            if both:
                same = house.pose(joint.id, "open").xy == house.pose(joint.id, "reach").xy
                self.shares["of those, both from one spot"].append(same)

    def show(self) -> None:
        for kind in [*sorted(self.have), "all"]:
            have, missed = (
                c.total() if kind == "all" else c[kind] for c in (self.have, self.missed)
            )
            print(f"  findable, {kind}: {_share(have, have + missed)}")
        for name, outcomes in self.shares.items():
            print(f"  {name}: {_share(sum(outcomes), len(outcomes))}")
        for reason, count in self.reasons.most_common():
            print(f"  {count:5} {reason}")
        for miss in self.misses:
            print(f"  missed {miss}")


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("houses", nargs="+")
    parser.add_argument("--assets", type=Path)
    parser.add_argument("--robot", action="append", help="default: rby1 and franka")
    given = parser.parse_args()
    tallies = {robot: Tally() for robot in given.robot or ("rby1", "franka")}
    houses = [files for name in given.houses for files in Locator(given.assets).find(name)]
    for files in houses:
        full = FullModel(files.xml)
        for robot, tally in tallies.items():
            tally.add(audit.scan(files.xml, given.assets, robot), full)
    for robot, tally in tallies.items():
        print(f"{robot}, {len(houses)} houses")
        tally.show()


if __name__ == "__main__":
    main()
