import json
from pathlib import Path
from xml.etree.ElementTree import SubElement

import pytest

import audit
from audit.demo import furniture as f
from audit.findings.codes import CODES
from tests.cabinets import body, carcass, drawer, scan, scan_room, site, thing, wall_geoms
from tests.small_houses import furnished, one_room, two_rooms
from tests.small_scenes import box_geom


def found(xml, code):
    return [each for each in audit.scan(xml).manifest.findings if each.code == code]


def test_the_demo_has_nothing_loud(demo):
    assert {finding.severity for finding in demo.manifest.findings} == {"info"}


def test_every_code_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs/findings-and-tasks.md").read_text()
    assert [code for code in CODES if f"`{code}`" not in manual] == []


def test_a_rigid_variant_of_a_mixed_type(tmp_path):
    kit = one_room()
    kit.place(f.table("SideTable", 0.5, 0.5, 0.4, 2), 2, 3.7)
    assert not found(kit.write(tmp_path / "a"), "rigid-variant")
    xml = kit.write(tmp_path / "b", [f.chest("SideTable", 0.5, 0.5, 0.4, 1)])
    assert [each.subject for each in found(xml, "rigid-variant")] == ["Kitchen/SideTable_01"]


def test_joints_lost_in_the_house_though_the_metadata_and_library_have_them(tmp_path):
    kit = furnished()
    for part in kit.world.iterfind(".//joint[@type='slide']/.."):
        part.remove(part.find("joint"))
    house = audit.scan(kit.write(tmp_path))
    assert not house.objects["Kitchen/Dresser_01"].articulated
    findings = {each.code: each for each in house.manifest.findings}
    assert findings["joints-lost"].severity == "warning"
    assert (
        findings["joints-lost"].subject
        == findings["metadata-stale"].subject
        == "Kitchen/Dresser_01"
    )


@pytest.mark.parametrize("with_metadata", [True, False])
def test_objects_that_only_the_house_json_has(tmp_path, with_metadata):
    kit = furnished()
    kit.plan["objects"][0]["children"] = [
        {"id": "KeyChain|1|7", "assetId": "Keychain_1"},
        {"id": "Laptop|1|8", "assetId": "Laptop_3"},
    ]
    xml = kit.write(tmp_path)
    if not with_metadata:
        xml.with_name("house_metadata.json").unlink()
    dropped = {each.subject: each.severity for each in found(xml, "object-dropped")}
    assert dropped == {"KeyChain|1|7": "info", "Laptop|1|8": "warning"}


def test_fallen_and_sunk_objects_are_told_from_settled_ones(tmp_path):
    kit = furnished()
    kit.place(f.block("WashingMachine", 0.6, 0.85, 0.6), 4, 3.5)
    kit.place(f.round_thing("Apple", 0.08, 0.08), 4, 3.5, z=0.4, free=True)
    kit.place(f.round_thing("Egg", 0.05, 0.05), 4, 3.5, z=0.846, free=True)
    kit.place(f.round_thing("Cup", 0.08, 0.1), 2, 2, z=-40, free=True)
    xml = kit.write(tmp_path)
    (sunk,), (fallen,) = found(xml, "object-sunk"), found(xml, "object-outside")
    assert "Apple" in sunk.subject and "WashingMachine_01" in sunk.message
    assert "Cup" in fallen.subject and fallen.severity == "error"


def test_a_joint_held_by_an_equality_is_not_usable(tmp_path):
    kit = furnished()
    name = kit.world.find(".//joint[@type='slide']").get("name")
    SubElement(SubElement(kit.document, "equality"), "joint", joint1=name)
    house = audit.scan(kit.write(tmp_path))
    (held,) = (joint for joint in house.joints.values() if not joint.usable)
    assert held.name == name and "joint blocked" in house.why_not(held.id)
    assert [
        each.subject for each in house.manifest.findings if each.code == "joint-constrained"
    ] == [held.id]


def test_strict_fails_on_a_room_that_is_cut_off(cli, tmp_path):
    xml = two_rooms(doorway=(1, 1.5)).write(tmp_path / "tree")
    assert "room-unreachable" in cli("scan", xml).stdout
    assert "--strict" in cli("scan", xml, "--strict", code=1).stderr


def test_deep_finds_differing_variants_and_a_file_that_mujoco_refuses(cli, tmp_path):
    kit = furnished()
    plain = kit.write(tmp_path / "tree")
    extra = kit.place(f.round_thing("Cup", 0.08, 0.1), 3, 2, free=True)
    SubElement(kit.document.find("asset"), "texture", name="t", type="2d", file="gone.png")
    ceiling = plain.with_name("house_ceiling.xml")
    ceiling.write_text(kit.files()["scenes/small/house.xml"])
    cli("scan", ceiling, "--deep")
    folder = tmp_path / "audit-out/small/house"
    deep = json.loads((folder / "findings.json").read_text())["findings"]
    assert [(each["code"], each["subject"]) for each in deep] == [
        ("mujoco-refuses", "house_ceiling.xml"),
        ("variants-differ", extra),
    ]
    assert "mujoco-refuses" not in (folder / "scene_manifest.json").read_text()


def mug_states(kit, tree):
    mug = next(item for item in audit.scan(kit.write(tree)).objects.values() if item.type == "Mug")
    return {state.state: state.carrier for state in mug.states}


def test_states_are_found_wherever_a_scene_carries_them(tmp_path):
    kit = furnished()
    assert mug_states(kit, tmp_path / "a") == dict.fromkeys(
        ("broken", "dirty", "filled"), "nothing"
    )
    body = list(kit.metadata)[-1]
    SubElement(SubElement(kit.document, "custom"), "numeric", name=f"{body}_isDirty", data="1")
    kit.metadata[body]["is_filled_with_liquid"] = True
    kit.plan["objects"][-1]["isBroken"] = False
    kit.world.find(f"body[@name='{body}']").set("user", "1")
    assert mug_states(kit, tmp_path / "b") == {
        "dirty": "custom data",
        "filled": "metadata",
        "broken": "house JSON",
        "unlabelled": "user data",
    }


def test_a_room_that_the_disk_only_just_enters_is_reachable_with_a_warning(tmp_path):
    house = audit.scan(two_rooms(doorway=(1, 1.71)).write(tmp_path))
    assert all(room.reachable for room in house.rooms.values())
    assert [each.code for each in house.manifest.findings] == ["room-tight"]


def test_a_joint_that_a_tendon_limits_is_not_usable(tmp_path):
    kit = furnished()
    name = kit.world.find(".//joint[@type='slide']").get("name")
    tendon = SubElement(SubElement(kit.document, "tendon"), "fixed", range="0 0.01")
    SubElement(tendon, "joint", joint=name, coef="1")
    joints = audit.scan(kit.write(tmp_path)).joints.values()
    assert [joint.name for joint in joints if not joint.usable] == [name]


def test_a_wall_unit_is_furniture_and_too_many_targets_are_refused(tmp_path, monkeypatch):
    kit = furnished()
    body = SubElement(kit.world, "body", name="wall_unit", pos="4 3.7 0.4")
    SubElement(body, "geom", type="box", size="0.4 0.2 0.4")
    xml = kit.write(tmp_path)
    assert audit.scan(xml).objects["Kitchen/WallUnit_01"].receptacle
    monkeypatch.setattr("audit.survey.surveying.MAX_TARGETS", 3)
    with pytest.raises(audit.AuditError, match="past the limit of 3"):
        audit.scan(xml)


def subjects(house, code):
    return [each.subject for each in house.manifest.findings if each.code == code]


def test_no_free_floor(tmp_path):
    walls = body("walls", *wall_geoms(0.6, 3))
    house = scan(tmp_path, body("floor", box_geom((0, 0.6), (0, 3), (-0.1, 0))), walls)
    assert subjects(house, "no-free-floor") == ["scene"]
    assert not subjects(scan_room(tmp_path), "no-free-floor")


def test_joints_with_no_range_no_collider_or_a_ball(tmp_path):
    leaf = box_geom((2, 2.6), (3.97, 3.99), (0.5, 1.1))
    parts = body("leaf", '<joint name="free_hinge" pos="2 3.97 0" axis="0 0 -1"/>', leaf)
    ghost = '<geom size=".02" pos="2.3 4.2 1.3" contype="0" conaffinity="0"/>'
    parts += body("ghost", '<joint name="ghost_hinge" range="0 1"/>', ghost)
    parts += body("lamp", '<joint name="ball" type="ball"/><geom size=".02" pos="2.3 4.4 1.3"/>')
    house = scan_room(tmp_path, body("cabinet", carcass((2.0, 2.6)), parts))
    ids = {joint.name: joint.id for joint in house.joints.values()}
    assert subjects(house, "joint-unlimited") == [ids["free_hinge"]]
    assert subjects(house, "joint-unmodelled") == ["Room_01/Cabinet_01", ids["ghost_hinge"]]


@pytest.mark.parametrize("openness", [0, 0.8])
def test_a_slide_that_the_house_json_opened(tmp_path, openness):
    kit = one_room()
    kit.place(f.chest("Dresser", 1.0, 0.35, 0.45, 1), 2.0, 3.7, z=0.45)
    kit.plan["objects"][0]["openness"] = openness
    house = audit.scan(kit.write(tmp_path))
    assert subjects(house, "opened-without-ref") == (list(house.joints) if openness else [])
    assert bool(house.manifest.hiding_places) != bool(openness)


def test_what_is_out_of_reach_or_has_no_owner(tmp_path):
    high = body(
        "shelf",
        box_geom((2, 3), (4.7, 5), (2.1, 2.12)),
        site("ShelfReceptacle", (2, 3), (4.7, 5), (2.12, 2.3)),
    )
    low = body("dresser", carcass((4.0, 4.6)), drawer("tray", (4.0, 4.6)))
    sill = body(
        "wall_sill",
        box_geom((0, 0.1), (1, 2), (0, 1)),
        site("SillReceptacle", (0, 0.1), (1, 2), (1, 1.1)),
    )
    stray = site("WorldReceptacle", (1, 2), (1, 2), (0, 0.1))
    house = scan_room(
        tmp_path, high, low, sill, stray, thing("mug", 2.5, 4.8, 2.12), thing("cup", 3, 2, 0)
    )
    assert subjects(house, "receptacle-unreachable") == ["Room_01/ShelvingUnit_01"]
    assert subjects(house, "pickup-unreachable") == ["inst:custom:mug:0"]
    assert subjects(house, "receptacle-unowned") == ["SillReceptacle", "WorldReceptacle"]
