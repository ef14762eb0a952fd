"""What users stored with a release must open, whole, in every later one. Never edit `stored/`."""

import json
from pathlib import Path

import msgspec
import pytest

import audit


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
