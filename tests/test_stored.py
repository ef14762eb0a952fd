"""What users stored with a release must open, whole, in every later one. Never edit `stored/`."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

import audit
from reports.files.store import read_record
from reports.records.calibration import Calibration, Episodes
from reports.records.inventory import Inventory
from reports.records.phase0 import Phase0
from reports.records.split import Split
from reports.records.verdicts import DeepFindings

STORED = Path(__file__).with_name("stored")
RECORDS = {
    "calibration": Calibration,
    "episodes": Episodes,
    "asset_inventory": Inventory,
    "split": Split,
    "phase0": Phase0,
    "findings": DeepFindings,
}


def holds(now, stored):
    if isinstance(stored, dict):
        return all(key in now and holds(now[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(holds, now, stored))
    return now == stored


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("stored/manifest_*.json")))
def test_a_stored_manifest_opens_whole_and_answers(file):
    house = audit.load(file)
    assert holds(json.loads(msgspec.json.encode(house.manifest)), json.loads(file.read_text()))
    trip = ("LivingRoom", "Bedroom/Dresser_01/joint_01")
    assert house.path(*trip).length_m == pytest.approx(house.cost(*trip), abs=0.002)
    assert house.cost(*trip) > 4


@pytest.mark.parametrize("name", RECORDS)
def test_each_other_stored_record_opens_whole(name):
    file = STORED / f"{name}_1.json"
    record = read_record(file, RECORDS[name])
    assert holds(json.loads(msgspec.json.encode(record)), json.loads(file.read_text()))


def test_a_stored_output_folder_is_reported_and_gives_travel_times(tmp_path):
    house = tmp_path / "set/house"
    house.mkdir(parents=True)
    shutil.copy(STORED / "manifest_1.json", house / "scene_manifest.json")
    for name in RECORDS:
        shutil.copy(
            STORED / f"{name}_1.json", (house if name == "findings" else tmp_path) / f"{name}.json"
        )
    report = audit.draw_report(audit.Workspace(tmp_path))
    assert (report.drawn, report.problems) == (1, [])
    assert 3 < audit.load(house).travel_time("LivingRoom", "Bedroom") < 30
