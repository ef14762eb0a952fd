"""What is an object and what it is, in scenes whose names and nesting cannot be trusted."""

import gzip
import json

import mujoco
import pytest

import audit
from audit.mjcf import limits
from audit.words.type_words import room_type_of
from navmesh import AuditError
from reports.plots.shapes import PlanShapes
from tests.cabinets import (
    FREE_M2,
    GROUND,
    WALLS,
    body,
    by_body,
    carcass,
    scan,
    scan_room,
    site,
    thing,
    wall_geoms,
)
from tests.small_scenes import box_geom, findings, write_scene

TABLE = body("table", box_geom((2, 3), (1, 1.7), (0, 0.75)))


def types_of(house):
    return {item.body: item.type for item in house.objects.values()}


@pytest.mark.parametrize(
    "name", ["drawer_cube", "sofa", "wall_plug", "floor", "toy_door", "tap", "toaster_cube"]
)
def test_size_and_a_free_joint_outweigh_a_name(tmp_path, name):
    cube = by_body(scan_room(tmp_path, TABLE, thing(name, 2.5, 1.2, 0.75)))[name]
    assert (cube.kind, cube.type_source, cube.rests_on) == ("pickup", "unknown", "Room_01/Table_01")


def test_a_loose_block_is_too_small_for_a_table_but_not_for_a_bin(tmp_path):
    blocks = thing("table_block", 1, 1, 0, half=0.12), thing("trash_can", 2, 1, 0, half=0.12)
    found = by_body(scan_room(tmp_path, *blocks))
    assert (found["table_block"].kind, found["trash_can"].type) == ("pickup", "TrashCan")


def test_shallow_furniture_is_no_wall_but_a_wall_may_be_as_thick(tmp_path):
    press = body("press", box_geom((1, 2.5), (0, 0.3), (0, 2.0)))
    pier = body("pier", box_geom((3, 4.5), (2, 2.3), (0, 2.4)))
    assert list(by_body(scan_room(tmp_path, press, pier))) == ["press"]


def test_a_name_with_two_types_goes_by_the_shape(tmp_path):
    sofa = body("sofa_by_wall", box_geom((1, 3), (0, 0.9), (0, 0.8)))
    wall = body("sofa_wall", box_geom((1, 3), (2, 2.1), (0, 2.4)))
    assert types_of(scan_room(tmp_path, sofa, wall)) == {"sofa_by_wall": "Sofa"}


@pytest.mark.parametrize("name", ["walls", "polySurface12"])
def test_walls_that_can_be_seen_through_are_on_the_plan(tmp_path, name):
    house = scan(tmp_path, GROUND, body(name, *wall_geoms(more='rgba="1 1 1 .3"')))
    assert not house.objects and house.navmesh.area_m2 == pytest.approx(FREE_M2, abs=0.01)
    assert PlanShapes(house.manifest).walls.area > 2.2


def fixtures(folder, has_metadata=True, **parts):
    """A scene in which, as in iTHOR, each part's category is its asset id."""
    names = {name: f"{name.lower()}_{k:032x}_1_0_0" for k, name in enumerate(parts)}
    entries = {
        names[name]: {"asset_id": f"{name}_0bed{k:04x}", "category": f"{name}_0bed{k:04x}"}
        for k, name in enumerate(parts)
    }
    if has_metadata:
        (folder / "scene_metadata.json").write_text(json.dumps({"objects": entries}))
    house = scan(folder, *(body(names[name], body("", text)) for name, text in parts.items()))
    return house, {name: by_body(house).get(names[name]) for name in parts}


def test_fixtures_are_typed_by_their_names_and_shapes_and_count_once(tmp_path):
    slab = box_geom((0, 6), (0, 5), (-0.1, 0))
    basin = carcass((1.0, 1.6), (0.1, 0.5), (0.7, 0.9)).replace("<geom", "@<geom").split("@")
    del basin[2]  # Its roof.
    basin = "".join(basin) + box_geom((0.98, 1.62), (0.08, 0.1), (0, 0.9))

    def topped(x, y, z, name):
        return box_geom(x, y, z) + site(f"{name}Receptacle", x, y, (z[1], z[1] + 0.1))

    house, found = fixtures(
        tmp_path,
        Cube=slab + site("aReceptacle", (0, 6), (0, 5), (0, 0.1)),
        Floor=slab + site("bReceptacle", (0, 6), (0, 5), (0, 0.1)),
        Room="".join(wall_geoms()),
        Roof=box_geom((0, 6), (0, 5), (2.4, 2.5)),
        DomeLight2=box_geom((3, 3.3), (3, 3.3), (1.9, 2.4)),
        Decals="",
        Trim=box_geom((0, 0.2), (2, 3), (0, 0.4)),
        SinkMesh=basin,
        Sink=basin,
        StandardIslandHeight=topped((3, 4), (2, 2.8), (0, 0.9), "c"),
        Mesh=topped((3.1, 3.3), (2.1, 2.3), (0.9, 0.93), "d"),
    )
    assert (found.pop("Cube"), found.pop("SinkMesh")) == (None, None)
    assert len(findings(house, "duplicate")) == 2
    assert {
        name: (item.id[8:], item.type_source, item.receptacle) for name, item in found.items()
    } == {
        "Floor": ("Floor_01", "name", False),
        "Room": ("Wall_01", "guess", False),
        "Roof": ("Ceiling_01", "guess", False),
        "DomeLight2": ("LightFixture_01", "name", False),
        "Decals": ("Decal_01", "guess", False),
        "Trim": ("Trim_01", "unknown", False),
        "Sink": ("Sink_01", "name", True),
        "StandardIslandHeight": ("CounterTop_01", "guess", True),
        "Mesh": ("StoveBurner_01", "guess", True),
    }
    (volume,) = found["Sink"].volumes
    assert (volume.height_m, volume.relation) == (0.7, "in")
    targets = {"Room_01", *(item.id for item in found.values() if item.receptacle)}
    assert set(house.move_to_choices()) == targets


@pytest.mark.parametrize("has_metadata", [True, False])
def test_fixtures_with_no_telling_names_are_guessed_from_their_shapes(tmp_path, has_metadata):
    def trough(x, closed):
        sides = [((x, x + 0.02), (1, 1.5)), ((x + 0.58, x + 0.6), (1, 1.5))]
        sides += [((x, x + 0.6), (1, 1.02))] + ([((x, x + 0.6), (1.48, 1.5))] if closed else [])
        bottom = box_geom((x, x + 0.6), (1, 1.5), (0.7, 0.72))
        return bottom + "".join(box_geom(*side, (0.7, 0.9)) for side in sides)

    top = (3, 4), (3, 3.8)
    house, found = fixtures(
        tmp_path,
        Aa=box_geom((0, 6), (0, 5), (-0.1, 0)),
        Bb="".join(wall_geoms()),
        Cc=trough(1, closed=True),
        Dd=trough(3, closed=False),
        Ee=box_geom(*top, (0, 0.9)) + site("Receptacle", *top, (0.9, 1)),
        Ff=box_geom((2, 2.2), (2, 2.2), (1.8, 2.4)),
        has_metadata=has_metadata,
    )
    sink, counter = found["Cc"], found["Ee"]
    assert (sink.type, counter.type) == ("Sink", "CounterTop")
    assert {sink.type_source, counter.type_source} == {"guess"}
    assert [(volume.height_m, volume.relation) for volume in sink.volumes] == [(0.72, "in")]
    assert found["Dd"].type == "Dd"
    assert not [o for o in house.objects.values() if o.kind == "furniture" and o.box[0][2] > 1]


def test_a_copy_that_has_an_address_keeps_it(tmp_path):
    other = TABLE.replace('"table"', '"table_mesh"')
    moved = other.replace("<body", '<body pos="2 0 0"')
    first = scan_room(tmp_path, TABLE, moved, out=tmp_path / "out")
    second = scan_room(tmp_path, TABLE, other, out=tmp_path / "out")
    assert list(second.objects) == list(first.objects)
    assert [item.receptacle for item in second.objects.values()] == [True, False]


UIDS = [f"{k:x}" * 32 for k in range(1, 6)]


def holodeck(tree, records):
    """Two rooms. Every name ends in room 0, as Holodeck's do, wherever the thing stands."""
    drawn = 'contype="0" conaffinity="0"'
    rooms = [
        body(f"room_{k}", box_geom(x, (0, 5), (-0.01, 0), drawn))
        for k, x in enumerate([(0, 3), (3, 6)])
    ]
    shapes = [
        box_geom((4.5, 6), (0, 2), (0, 0.5)),
        box_geom((0, 0.7), (0, 1.2), (0, 0.75)),
        box_geom((3.004, 3.03), (1, 1.6), (1.2, 1.7)),
        box_geom((1, 1.5), (3, 3.5), (2.2, 2.4)),
        "<freejoint/>" + box_geom((0.5, 0.58), (0.5, 0.58), (0.75, 0.85)),
    ]
    names = [f"obja_{uid}_1_0_0" for uid in UIDS]
    folder = tree / "scenes" / "holodeck-objaverse-val"
    folder.mkdir(parents=True)
    entries = {
        n: {"asset_id": uid, "category": "", "object_id": "small3|x (room0)"}
        for n, uid in zip(names, UIDS, strict=True)
    }
    (folder / "val_3_metadata.json").write_text(json.dumps({"objects": entries}))
    plan = [
        {"id": "room0", "roomType": "sales floor"},
        {"id": "room1", "roomType": "master bedroom"},
    ]
    (folder / "val_3.json").write_text(json.dumps({"rooms": plan}))
    between = body("wall_0_1", box_geom((2.997, 3.003), (0, 3.5), (0, 2.4)))
    write_scene(
        folder, "".join([GROUND, WALLS, between, *rooms, *map(body, names, shapes)]), name="val_3"
    )
    if records is not None:
        annotate(tree, records)


def annotate(tree, records):
    file = tree / "objects" / "objathor_metadata" / "20260129" / "objects_metadata.json.gz"
    file.parent.mkdir(parents=True)
    file.write_bytes(
        records if isinstance(records, bytes) else gzip.compress(json.dumps(records).encode())
    )


CATEGORIES = ["bed", "desk", "painting", "pendant light", "mug"]
RECORDS = {
    uid: {"category": kind, "synset": None} for uid, kind in zip(UIDS, CATEGORIES, strict=True)
}


def test_holodeck_is_typed_by_the_annotations_and_roomed_by_geometry(tmp_path):
    holodeck(tmp_path, RECORDS | {"0" * 32: {"category": None}, "short": None})
    house = audit.scan("val_3", assets=tmp_path)
    assert {(item.id, item.kind, item.type_source) for item in house.objects.values()} == {
        ("Bedroom/Bed_01", "furniture", "annotations"),
        ("SalesFloor/Desk_01", "furniture", "annotations"),
        ("Bedroom/Painting_01", "furniture", "annotations"),
        ("SalesFloor/LightFixture_01", "structure", "annotations"),
        ("inst:obja:mug_555555:0", "pickup", "annotations"),
    }


def test_annotations_that_arrive_later_type_the_house_and_move_no_address(tmp_path):
    holodeck(tmp_path, None)
    before = audit.scan("val_3", assets=tmp_path, out=tmp_path / "out")
    assert {item.type_source for item in before.objects.values()} == {"unknown", "guess"}
    annotate(tmp_path, RECORDS)
    after = audit.scan("val_3", assets=tmp_path, out=tmp_path / "out")
    assert list(after.objects) == list(before.objects) and "Bed" in types_of(after).values()


def test_damaged_annotations_are_an_error(tmp_path):
    holodeck(tmp_path, gzip.compress(json.dumps(RECORDS).encode())[:-30])
    with pytest.raises(AuditError, match=r"objects_metadata\.json\.gz cannot be read"):
        audit.scan("val_3", assets=tmp_path)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("LivingRoom", "LivingRoom"),
        ("guest bedroom 2", "Bedroom"),
        ("restroom a", "Bathroom"),
        ("bakery kitchen", "Kitchen"),
        ("bedroom closet", "BedroomCloset"),
        ("", None),
    ],
)
def test_a_room_is_typed_by_its_last_noun(text, kind):
    assert room_type_of(text) == kind


def test_a_mesh_is_read_by_its_content_type(tmp_path):
    corners = [f"v {x} {y} {z}" for x in (2, 3) for y in (1, 2) for z in (0, 1)]
    (tmp_path / "crate.stl").write_text("\n".join([*corners, "f 1 2 3", "f 6 7 8", ""]))
    head = '<asset><mesh name="m" file="crate.stl" content_type="model/obj"/></asset>'
    house = scan_room(tmp_path, body("crate", '<geom type="mesh" mesh="m"/>'), head=head)
    assert by_body(house)["crate"].box == ((2, 1, 0), (3, 2, 1))


def test_a_site_may_be_a_mesh(tmp_path):
    if not hasattr(mujoco.MjModel, "site_dataid"):
        pytest.skip("This MuJoCo has no mesh sites.")
    corners = " ".join(f"{x} {y} {z}" for x in (2, 3) for y in (1, 1.7) for z in (0.75, 0.95))
    sites = '<site name="Receptacle" type="mesh" mesh="m"/><site type="mesh" mesh="m"/><geom'
    house = scan_room(
        tmp_path,
        TABLE.replace("<geom", sites),
        head=f'<asset><mesh name="m" vertex="{corners}"/></asset>',
    )
    (volume,) = by_body(house)["table"].volumes
    assert (volume.center, volume.height_m) == ((2.5, 1.35, 0.85), 0.75)


def test_one_body_of_sixty_thousand_geoms(tmp_path):
    corners = ((k % 300 / 10, k // 300 / 10) for k in range(60_000))
    pegs = (box_geom((x, x + 0.02), (y, y + 0.02), (0, 1)) for x, y in corners)
    house = scan(tmp_path, '<geom type="plane" size="35 25 1"/>', body("television", *pegs))
    assert by_body(house)["television"].size == (29.92, 19.92, 1)


@pytest.mark.parametrize("attached", [False, True])
def test_what_replicate_would_make_is_counted_before_it_is_made(tmp_path, monkeypatch, attached):
    monkeypatch.setattr("mujoco.MjModel.from_xml_string", None)
    inner, head = '<replicate count="500"><geom size=".1"/></replicate>', ""
    if attached:
        write_scene(tmp_path, body("row", inner), name="row")
        head = '<asset><model name="m" file="row.xml"/></asset>'
        inner = '<attach model="m" body="row" prefix="r"/>'
    with pytest.raises(
        AuditError, match=f"250,000 geoms, past the limit of {limits.MAX_ELEMENTS:,}"
    ):
        scan(tmp_path, f'<replicate count="500">{inner}</replicate>', head=head)
