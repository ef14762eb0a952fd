"""Simulated seconds for each second of CPU time, with reading, planning and model building.

python benchmarks/drive_speed.py --assets TREE HOUSE...
"""

import argparse
import random
import statistics
import time
from pathlib import Path

import audit
from audit.calibration.measuring import measure_drives
from audit.scene.locate import Locator

DRIVES = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("houses", nargs="+")
    parser.add_argument("--assets", type=Path)
    arguments = parser.parse_args()
    locator = Locator(arguments.assets)
    houses = [audit.scan(files.xml) for name in arguments.houses for files in locator.find(name)]
    audit.calibrate(audit.scan("demo"), drives=20)  # Loads the kernels.
    for pace in ("molmospaces", "holonomic"):
        ratios = []
        for house in houses:
            start = time.process_time()
            drives = list(measure_drives(house, DRIVES, pace, None, random.Random(0)))
            simulated = sum(each.drive.duration_s for each in drives)
            ratios.append(simulated / (time.process_time() - start))
        print(f"{pace}: median {statistics.median(ratios):.0f}x, least {min(ratios):.0f}x")


if __name__ == "__main__":
    main()
