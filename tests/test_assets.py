import csv
import gzip
import json

import pytest

from audit.library import json_stream
from audit.library.inventory import take_inventory, write_inventory
from audit.library.stock import group_of
from navmesh import AuditError
from reports.files.store import read_record
from reports.records.inventory import Inventory

BOX = '<geom type="box" size=".1 .2 .3"/>'
DRAWER = f'<body><joint name="drawer" type="slide" range="0 .3"/>{BOX}</body>'
MESH = "v 0 0 0\nv .1 0 0\nv 0 .2 0\nv 0 0 .3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
USES_MESH = {"body": '<geom type="mesh" mesh="m"/>', "head": '<asset><mesh file="m.obj"/></asset>'}


def put(root, path, body=BOX, head="", ending=""):
    folder = root / path
    folder.mkdir(parents=True, exist_ok=True)
    xml = f'<mujoco><compiler angle="radian"/>{head}<worldbody><body name="root">{body}</body>'
    (folder / f"{folder.name}{ending}.xml").write_text(f"{xml}</worldbody></mujoco>")
    return folder


def annotate(folder, records):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "objects_metadata.json.gz").write_bytes(gzip.compress(json.dumps(records).encode()))


def faults(inventory):
    return {a.id: [fault.code for fault in a.faults] for a in inventory.assets if a.faults}


def split(inventory):
    return {count.type: (count.articulated, count.rigid) for count in inventory.mixed}


@pytest.fixture
def thor(tmp_path):
    root = tmp_path / "tree/objects/thor"
    site = '<site name="Desk_Receptacle_0" type="box" size=".1 .1 .1"/><site name="grip"/>'
    put(root, "Bedroom Objects/Desk/Prefabs/Desk_1", BOX + site + DRAWER)
    put(root, "RoboTHOR Objects/Furniture/Prefabs/desk_lisabo")
    put(root, "Living Room Objects/Sofas/Prefabs/Couch_1")
    (root / "asset_id_to_object_type.json").write_text('{"Desk_1": "Desk", "desk_lisabo": "Desk"}')
    return root


def test_assets_are_measured_typed_and_counted(thor):
    inventory = take_inventory(thor)
    desk, sofa, _ = inventory.assets
    assert (desk.group, desk.size, desk.colliders) == (
        "Bedroom Objects",
        (0.2, 0.4, 0.6),
        {"box": 2},
    )
    assert (desk.hinges, desk.slides, desk.receptacles) == (0, 1, 1)
    assert (sofa.type, sofa.type_source) == ("Sofa", "folder")
    assert split(inventory) == {"Desk": (1, 1)}
    bedroom = next(room for room in inventory.rooms if room.room == "Bedroom")
    assert (bedroom.places, bedroom.closed) == ({"Desk": 2}, {"Desk": 1})
    assert "Bed" in bedroom.missing


def test_exclude_leaves_folders_out_and_says_if_it_did_nothing(thor):
    inventory = take_inventory(thor, ["RoboTHOR*", "Garage*"])
    assert [(t.type, t.articulation) for t in inventory.types] == [
        ("Desk", "always"),
        ("Sofa", "never"),
    ]
    assert inventory.notes == ["--exclude 'Garage*' matches no folder."]


def test_every_layout_gives_the_same_inventory(thor, tmp_path, monkeypatch):
    plain = take_inventory(thor)
    assert take_inventory(thor.parent) == take_inventory(thor.parents[1]) == plain
    assert take_inventory(thor / "RoboTHOR Objects").assets[0].type == "Desk"
    versioned = tmp_path / "bulk/mujoco/objects/thor/20251117"
    put(versioned.with_name("20240101"), "Old/Old_1")
    thor.rename(versioned)
    thor.symlink_to(versioned)
    monkeypatch.setenv("MLSPACES_ASSETS_DIR", str(thor.parents[1]))
    for folder in (tmp_path / "bulk", versioned.parent, versioned, thor.parents[1], None):
        assert take_inventory(folder) == plain


def test_one_bad_asset_is_one_record(thor, tmp_path):
    put(thor, "Bad/Cut_1", "<geom")
    put(thor, "Bad/Lost_1", USES_MESH["body"] + DRAWER, USES_MESH["head"])
    (put(thor, "Bad/Torn_1", **USES_MESH) / "m.obj").write_text("v 0 0")
    put(thor, "Bad/Bare_1", head='<asset><texture name="t" type="2d" file="t.png"/></asset>')
    put(thor, "Bad/Ghost_1", '<geom size=".1" contype="0" conaffinity="0"/>')
    for ending, body in (("", DRAWER), ("_prim", DRAWER), ("_mesh", BOX), ("_old", "<")):
        put(thor, "Bad/Odd_1", body, ending=ending)
    inventory = take_inventory(thor)
    assert faults(inventory) == {
        "Bare_1": ["missing-file"],
        "Cut_1": ["unreadable"],
        "Ghost_1": ["no-collider"],
        "Lost_1": ["missing-file"],
        "Odd_1": ["variants-differ"],
        "Torn_1": ["bad-mesh"],
    }
    bad = next(count for count in inventory.types if count.type == "Bad")
    assert (bad.articulated, bad.rigid, bad.unreadable) == (2, 3, 1)
    for file in write_inventory(inventory, tmp_path / "out"):
        assert str(tmp_path) not in file.read_text()


def test_a_change_to_a_mesh_or_a_variant_is_seen_through_the_cache(tmp_path):
    folder = put(tmp_path, "Vase_1", **USES_MESH)
    assert faults(take_inventory(tmp_path)) == {"Vase_1": ["missing-file"]}
    for height in ("0.3", "0.55"):
        (folder / "m.obj").write_text(MESH.replace(".3", height))
        assert take_inventory(tmp_path).assets[0].size == (0.1, 0.2, float(height))
    put(tmp_path, "Vase_1", DRAWER, ending="_mesh")
    assert faults(take_inventory(tmp_path)) == {"Vase_1": ["variants-differ"]}


def test_deep_checks_load_each_asset_and_compare_its_meshes(tmp_path):
    visual = '<geom type="mesh" mesh="m" contype="0" conaffinity="0"/>'
    dented = MESH.replace("f 2 3 4\n", "v .005 .01 .015\nf 2 3 5\nf 3 4 5\nf 4 2 5\n")
    for name, body, mesh in (
        ("Good", visual + USES_MESH["body"], MESH),
        ("Apart", visual + '<geom size=".05" pos="1 0 0"/>', MESH),
        ("Flat", USES_MESH["body"], MESH.replace("0 0 .3", ".1 .2 0")),
        ("Hollow", USES_MESH["body"], dented),
    ):
        (put(tmp_path, name, body, USES_MESH["head"]) / "m.obj").write_text(mesh)
    assert faults(take_inventory(tmp_path)) == {}
    assert faults(take_inventory(tmp_path, deep=True)) == {
        "Apart": ["collider-misses-visual", "collider-past-visual"],
        "Flat": ["load-refused", "flat-mesh"],
        "Hollow": ["concave-collider"],
    }


def test_states_are_found_wherever_the_files_carry_them(tmp_path):
    put(tmp_path, "Mug/Mug_1", head='<custom><numeric name="is_dirty" data="1"/></custom>')
    put(tmp_path, "Mug/Mug_2", '<geom size=".1" user="1"/>')
    (put(tmp_path, "Mug/Mug_3") / "Mug_3.json").write_text('{"isFilledWithLiquid": false}')
    put(tmp_path, "Egg/Egg_Cracked_1")
    put(tmp_path, "Microwave/Microwave_1", BOX + DRAWER)
    put(tmp_path, "Toaster/Toaster_1", BOX + DRAWER.replace("0 .3", "-.06 0"))
    knob = f'<body><joint name="knob" range="0 1"/>{BOX}</body>'
    put(tmp_path, "Oven/Oven_1", BOX + knob)
    put(tmp_path, "Dresser/Dresser_1", BOX + DRAWER.replace("</body>", f"{knob}</body>"))
    inventory = take_inventory(tmp_path)
    rows = {(row.type, row.state): row for row in inventory.states}
    for key, carrier in {
        ("Mug", "dirty"): "custom data",
        ("Mug", "unlabelled"): "user data",
        ("Mug", "filled"): "metadata",
        ("Mug", "broken"): "nothing",
        ("Egg", "broken"): "separate asset",
        ("Microwave", "open"): "joint",
        ("Microwave", "toggled"): "nothing",
        ("Toaster", "toggled"): "joint",
    }.items():
        assert rows[key].carrier == carrier, key
    assert rows["Mug", "dirty"].evidence == 'Mug_1: <numeric name="is_dirty">'
    assert rows["Mug", "dirty"].documented and not rows["Dresser", "open"].documented
    assert [(t.asset, t.joint, t.threshold) for t in inventory.toggles] == [
        ("Oven_1", "knob", 0.5),
        ("Toaster_1", "drawer", -0.03),
    ]


def test_objaverse_groups_count_what_is_not_downloaded(thor, monkeypatch):
    monkeypatch.setattr(json_stream, "_CHUNK_CHARACTERS", 7)
    objaverse, metadata = thor.with_name("objaverse"), thor.with_name("objathor_metadata")
    for uid in ("a", "d", "stray"):
        put(objaverse, uid, f"<freejoint/>{BOX}")
    categories = {"a": "mug", "b": "coffee mug", "c": "toy car", "d": "desk", 'e"}': None}
    annotate(metadata, {u: {"category": c, "scale": float("nan")} for u, c in categories.items()})
    inventory = take_inventory(objaverse)
    groups = {g.group: (g.assets, g.downloaded) for g in inventory.objaverse_groups if g.assets}
    assert groups == {"tableware": (2, 1), "toys": (1, 0)}
    assert [asset.type for asset in inventory.assets] == ["ObjaMug", "ObjaDesk", "ObjaUnknown"]
    assert split(take_inventory(thor.parent)) == {"Desk": (1, 1)}
    (metadata / "objects_metadata.json.gz").write_bytes(gzip.compress(b'{"a": {}, "b": {"cat'))
    damaged = take_inventory(objaverse)
    assert (len(damaged.assets), damaged.objaverse_groups) == (3, [])
    assert "cut short" in damaged.notes[0]


def test_a_category_goes_by_its_last_noun():
    categories = ("mug rack", "Sneakers", "pencil case", "toy phone", "")
    assert list(map(group_of, categories)) == [None, "clothing", "stationery", "toys", None]


def test_a_users_library_is_read_by_its_index_and_its_text_stays_text(tmp_path):
    put(tmp_path, "models/one")
    (tmp_path / "one.json").write_text('{"category": "side table"}')
    index = {
        "=one": {"object_path": "models/one/one.xml", "metadata_path": "one.json"},
        "two\x1b[2J": {"object_path": "gone.xml", "metadata_path": "gone.json"},
    }
    (tmp_path / "assets_index.json").write_text(json.dumps(index))
    _, table, _ = write_inventory(take_inventory(tmp_path), tmp_path / "out")
    one, two = csv.DictReader(table.read_text().splitlines())
    assert (one["id"], one["type"], one["source"]) == ("'=one", "SideTable", "custom")
    assert (two["id"], two["hinges"]) == ("two\\x1b[2J", "")
    assert "unreadable" in two["faults"] and "bad-metadata" in two["faults"]


def test_a_folder_with_no_assets_is_an_error(tmp_path):
    for folder, said in (
        (tmp_path, "No assets in"),
        (tmp_path / "x", "not a folder"),
        (None, "Searched"),
    ):
        with pytest.raises(AuditError, match=said):
            take_inventory(folder)


def test_the_command_on_the_demo(cli, tmp_path):
    assert "Stand-ins for TOGGLE" in cli("assets", "demo").stdout
    file = tmp_path / "audit-out/asset_inventory.json"
    first = file.read_bytes()
    assert json.loads(cli("assets", "demo", "--json").stdout) == json.loads(first)
    assert file.read_bytes() == first
    inventory = read_record(file, Inventory)
    assert inventory.mixed and not faults(inventory)


@pytest.mark.houses
def test_seven_types_are_mixed_and_bed_too_with_robothor(data):
    seven = {
        "SideTable": (35, 32),
        "Desk": (14, 15),
        "CoffeeTable": (3, 23),
        "ShelvingUnit": (4, 8),
        "Faucet": (24, 13),
        "Box": (30, 4),
        "ShowerHead": (1, 1),
    }
    assert split(take_inventory(data / "assets", ["RoboTHOR*"])) == seven
    whole = take_inventory(data / "assets/objects/thor")
    assert (len(whole.assets), faults(whole)) == (1694, {})
    assert split(whole).keys() == {*seven, "Bed"}
    assert split(whole)["Bed"] == (1, 37)
