import json
import subprocess
import sys

import msgspec
import pytest

import audit
from audit.demo import furniture
from audit.options import load_robot
from tests.small_houses import furnished, two_rooms


def test_bad_input_names_its_cause_and_leaves_earlier_output_whole(cli, tmp_path):
    xml = furnished().write(tmp_path / "tree")
    assert str(xml) in cli("scan", xml).stdout
    manifest = tmp_path / "audit-out/small/house/scene_manifest.json"
    before = manifest.read_bytes()
    for file, message in ((xml, "XML"), (xml.with_name("house_metadata.json"), "JSON")):
        text = file.read_text()
        file.write_text(text[: len(text) // 2])
        errors = cli("scan", xml, code=1).stderr
        assert message in errors and file.name in errors
        file.write_text(text)
    assert "is a folder" in cli("scan", xml.parent, code=1).stderr
    assert "Cannot write" in cli("scan", xml, "--out", manifest / "below", code=1).stderr
    assert manifest.read_bytes() == before


def test_wrong_usage_exits_with_2_and_a_failed_request_still_prints_json(cli, demo):
    cli("scan", code=2)
    cli("path", demo.file, "Kitchen", "--nonsense", code=2)
    done = cli("path", demo.file, "Kitchen/Frige_01", "Bedroom", "--json", code=1)
    assert "Did you mean 'Kitchen/Fridge_01'?" in json.loads(done.stdout)["error"]


def test_path_takes_rooms_addresses_and_points_and_reports_a_snap(cli, demo):
    path = json.loads(cli("path", demo.file, "Laundry", "Bedroom/Desk_01", "--json").stdout)
    assert path["rooms"] == ["Laundry", "Kitchen", "LivingRoom", "Bedroom"]
    assert path["length_m"] == pytest.approx(demo.cost("Laundry", "Bedroom/Desk_01"), abs=0.002)
    assert "was moved" in cli("path", demo.file, "5.5,1.5", "Kitchen").stdout
    assert "off the navmesh" in cli("path", demo.file, "-40,2", "Kitchen", code=1).stderr
    assert (
        "Name the house"
        in cli("path", demo.file, "Laundry", "Kitchen", "--robot", "franka", code=1).stderr
    )


def test_no_path_says_why_and_without_takes_several_ids(cli, tmp_path):
    kit = two_rooms()
    for y in (0.45, 0.95):
        kit.place(furniture.block("Chair", 0.4, 0.9, 0.4), 3.7, y, free=True)
    xml = kit.write(tmp_path / "tree")
    errors = cli("path", xml, "LivingRoom", "Bedroom", code=1).stderr
    assert "cut off" in errors and "Chair_0" in errors and "movable" in errors
    chairs = ("LivingRoom/Chair_01", "LivingRoom/Chair_02")
    assert (
        "LivingRoom > Bedroom"
        in cli("path", xml, "LivingRoom", "Bedroom", "--without", *chairs).stdout
    )


def test_diff_tells_added_removed_and_changed(cli, tmp_path):
    kit = furnished()
    old = audit.scan(kit.write(tmp_path / "tree"), out=tmp_path / "old")
    assert "No differences" in cli("diff", old.file, old.file).stdout
    dresser, _, mug = (kit.world.find(f"body[@name='{name}']") for name in kit.metadata)
    kit.world.remove(dresser)
    mug.set("pos", "3 2 0")
    kit.place(furniture.fridge(), 4, 3.6)
    new = audit.scan(kit.write(tmp_path / "tree"), out=tmp_path / "new", frozen=old.file)
    found = json.loads(cli("diff", old.file, new.file, "--json").stdout)
    assert (
        "Kitchen/Fridge_01" in found["added"] and "Kitchen/Dresser_01/joint_00" in found["removed"]
    )
    change = {
        "subject": "inst:thor:Demo_Mug_1:0",
        "field": "rests_on",
        "old": "Kitchen/DiningTable_01",
        "new": "floor",
    }
    assert change in found["changed"]


def test_a_name_cannot_drive_the_terminal_or_a_spreadsheet(cli, tmp_path):
    xml = furnished().write(tmp_path / "tree")
    hostile = xml.rename(xml.with_name("=1+1\x1b[31m.xml"))
    output = cli("scan", hostile).stdout
    assert "\x1b" not in output and "=1+1\\x1b[31m" in output
    assert ",'=1+1" in (tmp_path / "audit-out/houses.csv").read_text()


def test_a_manifest_is_queried_without_mujoco(demo):
    program = f"""
import sys
sys.modules["mujoco"] = None
import audit
house = audit.load({str(demo.file)!r})
print(house.cost("Kitchen", "Bedroom"), round(house.path("Kitchen", "Bedroom").length_m, 3))
"""
    cost, length = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, check=True
    ).stdout.split()
    assert cost == length


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:5000], "not valid JSON"),
        (lambda text: text.replace('"schema_version":1', '"schema_version":9'), "Upgrade"),
        (
            lambda text: text.replace('"poses":[\n{', '"poses":[\n{"x":"a",', 1).replace(
                '"yaw"', '"jaw"'
            ),
            "yaw",
        ),
    ],
)
def test_a_damaged_or_newer_manifest_is_refused(demo, tmp_path, change, message):
    (tmp_path / "m.json").write_text(change(demo.file.read_text()))
    with pytest.raises(audit.AuditError, match=message):
        audit.load(tmp_path / "m.json")


def test_a_robot_file_takes_missing_keys_from_rby1(tmp_path):
    (tmp_path / "slim.toml").write_text("\ufeffradius_m = 0.25\r\nmass_kg = 90\r\n", newline="")
    expected = msgspec.structs.replace(audit.Robot(), name="slim", radius_m=0.25, mass_kg=90.0)
    assert load_robot(tmp_path / "slim.toml") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("radius = 0.3", "Did you mean 'radius_m'"),
        ("radius_m = 35", "from 0.01 to 3"),
        ("radius_m = nan", "radius_m is nan"),
        ("radius_m = 0,3", "radius_m = 0,3"),
        ("shoulder_m = [1.4, 0.7]", "lower height comes first"),
        ("footprint_m = 0.5", "footprint_m"),
    ],
)
def test_a_mistake_in_a_robot_file_is_named(tmp_path, text, message):
    (tmp_path / "robot.toml").write_text(text)
    with pytest.raises(audit.AuditError, match=message):
        load_robot(tmp_path / "robot.toml")


def test_a_scan_needs_no_graphics_whatever_the_environment_asks_for(cli):
    assert "demo" in cli("scan", "demo", env={"MUJOCO_GL": "no-such-back-end"}).stdout
