"""Missing, broken and optional files."""

import json
import os

import jsonschema
import pytest

import audit
from audit.demo import furniture
from navmesh import AuditError
from tests.small_scenes import PLANE, box, findings, numbers, scan_kit, scan_scene, two_rooms

SEEN = 'contype="0" conaffinity="0"'


@pytest.fixture
def xml(tmp_path):
    kit = two_rooms()
    kit.place(furniture.fridge(), 1, 3.6)
    kit.place(furniture.round_thing("Mug", 0.08, 0.1), 2, 1, free=True)
    return kit.write(tmp_path / "tree")


def test_a_missing_collider_mesh_is_an_error_that_names_it(tmp_path):
    head = '<asset><mesh file="gone.obj"/></asset>'
    with pytest.raises(AuditError, match=r"gone\.obj is missing.*'sofa'"):
        scan_scene(
            tmp_path, PLANE + '<body name="sofa"><geom type="mesh" mesh="gone"/></body>', head
        )


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("bad.obj", b""),
        ("bad.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 1 1"),
        ("bad.obj", b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n"),
        ("bad.obj", b"version https://git-lfs.github.com/spec/v1\n"),
        ("bad.stl", bytes(80) + b"\x04\0\0\0" + bytes(120)),
    ],
)
def test_a_broken_collider_mesh_is_an_error_that_names_it(tmp_path, file, content):
    (tmp_path / file).write_bytes(content)
    with pytest.raises(AuditError, match=file):
        scan_scene(
            tmp_path,
            PLANE + '<geom type="mesh" mesh="bad"/>',
            f'<asset><mesh file="{file}"/></asset>',
        )


def test_a_missing_texture_or_visual_is_a_finding(tmp_path):
    head = """<asset><mesh file="gone.obj"/><texture name="t" type="2d" file="oak.png"/>
        <material name="m" texture="t"/></asset>"""
    sofa = f'<geom type="mesh" mesh="gone" material="m" {SEEN}/><geom size=".3"/>'
    house = scan_scene(tmp_path, f'{PLANE}<body name="sofa">{sofa}</body>', head)
    messages = " ".join(finding.message for finding in findings(house, "file-missing"))
    assert "gone.obj" in messages and "oak.png" in messages
    assert not house.navmesh.contains((0, 0))


@pytest.mark.parametrize("collides", [True, False])
def test_a_flat_mesh_is_scanned_with_a_finding(tmp_path, collides):
    head = f'<asset><mesh name="decal" vertex="{numbers(box([0], (-1, 1)))}"/></asset>'
    poster = (
        f'<body name="poster"><geom type="mesh" mesh="decal" {"" if collides else SEEN}/></body>'
    )
    house = scan_scene(tmp_path, PLANE + poster, head)
    assert ["'decal'" in finding.message for finding in findings(house, "flat-mesh")] == [True]
    assert house.navmesh.contains((0, 0)) != collides


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not well-formed"),
        ("<robot/>", "not an MJCF file"),
        ("<mujoco/>", "has no floor"),
        ('<mujoco><include file="gone.xml"/></mujoco>', r"gone\.xml"),
        ('<mujoco><include file="scene.xml"/></mujoco>', "includes itself"),
        ('<mujoco><worldbody><geom type="cone" size="1"/></worldbody></mujoco>', "cone"),
        (
            '<mujoco><worldbody><geom type="mesh" mesh="m"/></worldbody></mujoco>',
            "'m'.*not defined",
        ),
        ('<mujoco><worldbody><body name="a"/><body name="a"/></worldbody></mujoco>', "'a'"),
        ('<mujoco><worldbody><geom type="plane" size="900 900 1"/></worldbody></mujoco>', "metres"),
    ],
)
def test_a_file_that_is_no_house(tmp_path, text, message):
    (tmp_path / "scene.xml").write_text(text)
    with pytest.raises(AuditError, match=message):
        audit.scan(tmp_path / "scene.xml")


@pytest.mark.parametrize("file", ["house.xml", "house.json", "house_metadata.json"])
def test_a_truncated_file_is_named_and_earlier_output_stays(xml, tmp_path, file):
    manifest = audit.scan(xml, out=tmp_path / "out").file
    before, broken = manifest.read_bytes(), xml.with_name(file)
    os.truncate(broken, broken.stat().st_size // 2)
    with pytest.raises(AuditError, match=file):
        audit.scan(xml, out=tmp_path / "out")
    assert manifest.read_bytes() == before


def test_metadata_of_the_wrong_shape_names_the_object(xml):
    xml.with_name("house_metadata.json").write_text('{"objects": {"fridge": {"asset_id": 3}}}')
    with pytest.raises(AuditError, match="object 'fridge'"):
        audit.scan(xml)


def test_without_metadata_the_library_gives_the_same_ids(xml):
    whole = audit.scan(xml)
    xml.with_name("house_metadata.json").unlink()
    bare = audit.scan(xml)
    assert (
        list(bare.objects) == list(whole.objects) == ["Kitchen/Fridge_01", "inst:thor:Demo_Mug_1:0"]
    )
    assert {item.type_source for item in bare.objects.values()} == {"library"}
    assert not bare.manifest.house.has_metadata


def test_with_the_xml_alone_types_come_from_names_and_rooms_have_none(xml, tmp_path):
    for file in ("house_metadata.json", "house.json"):
        xml.with_name(file).unlink()
    (tmp_path / "tree" / "objects").rename(tmp_path / "away")
    house = audit.scan(xml)
    assert {name: room.type for name, room in house.rooms.items()} == {
        "Room_01": None,
        "Room_02": None,
    }
    fridge = house.objects["Room_01/Fridge_01"]
    assert (fridge.type_source, fridge.asset_id, len(fridge.joints)) == ("name", None, 2)
    assert findings(house, "room-types-unknown")


def test_holodeck_room_ids_are_free_text(tmp_path):
    kit = two_rooms()
    kit.plan["rooms"][0] |= {"id": "2nd living room 1", "roomType": "living room"}
    kit.plan["rooms"][1] |= {"id": "kid's room2", "roomType": "walk-in closet"}
    rooms = scan_kit(kit, tmp_path).rooms
    assert {name: room.body for name, room in rooms.items()} == {
        "LivingRoom": "room_1",
        "WalkInCloset": "room_2",
    }


def test_a_missing_room_mesh_falls_back_on_the_house_json(xml):
    whole = audit.scan(xml)
    (xml.parent / "house_assets" / "room_2.obj").unlink()
    house = audit.scan(xml)
    assert house.rooms["Bedroom"].area_m2 == 12
    assert house.navmesh.area_m2 == pytest.approx(whole.navmesh.area_m2, abs=0.01)
    assert findings(house, "room-mesh-missing")


def test_the_manifest_is_valid_by_its_schema(demo, cli):
    schema, manifest = json.loads(cli("schema").stdout), json.loads(demo.file.read_text())
    jsonschema.validate(manifest, schema)
    del manifest["rooms"][0]["polygon"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(manifest, schema)
