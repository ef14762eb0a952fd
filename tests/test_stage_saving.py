"""What a saved stage replaces, and what a scan of it keeps of the original."""

import json
import shutil

import mujoco
import pytest

import audit
from audit.scene.house_files import from_path
from tests.small_houses import furnished, one_room

BARE = """<mujoco><worldbody><geom name="floor" type="plane" size="2 2 .1"/>
<body name="table" pos="0 1 0"><geom type="box" size=".5 .35 .375" pos="0 0 .375"/></body>
<body name="apple" pos=".3 1 .79"><freejoint/><geom size=".04"/></body>
</worldbody></mujoco>"""


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    return audit.scan(furnished().write(tmp_path_factory.mktemp("a---tree")))


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    xml = tmp_path_factory.mktemp("bare") / "FloorPlan1.xml"
    xml.write_text(BARE)
    return audit.scan(xml)


@pytest.mark.parametrize("name", ["a.xml", "a.json", "a_metadata.json", "a_ceiling.xml"])
def test_the_users_own_files_are_not_replaced(house, tmp_path, name):
    (tmp_path / name).write_text(BARE)
    with pytest.raises(audit.AuditError, match=f"{name}.* Choose another name"):
        audit.Stage(house).save(tmp_path / "a.xml")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: BARE}


def test_a_saved_stage_is_replaced_with_its_sidecars(house, bare, tmp_path):
    audit.Stage(house).save(tmp_path / "a.xml")
    assert len(list(tmp_path.iterdir())) == 4
    saved = audit.Stage(bare).save(tmp_path / "a.xml")
    assert {file.name for file in tmp_path.iterdir()} == {"a.xml", "a_inherited_ids.json"}
    assert mujoco.MjModel.from_xml_path(str(saved)).body("apple")
    (tmp_path / "a.json").write_text("{}")
    with pytest.raises(audit.AuditError, match=r"a\.json is in the way"):
        audit.Stage(bare).save(saved)


def test_removing_furniture_renumbers_nothing_and_is_no_fault(demo, tmp_path):
    stage = audit.Stage(demo)
    stage.remove("Kitchen/Drawer_01")
    again = audit.scan(stage.save(tmp_path / "a.xml"))
    kept = {k: item.body for k, item in demo.objects.items() if k != "Kitchen/Drawer_01"}
    assert {k: item.body for k, item in again.objects.items()} == kept
    dropped = [
        {f.subject for f in each.manifest.findings if f.code == "object-dropped"}
        for each in (demo, again)
    ]
    assert dropped[0] == dropped[1]


def test_with_no_metadata_what_is_removed_still_leaves_the_house_json(tmp_path):
    files = from_path(furnished().write(tmp_path / "tree"))
    files.metadata.unlink()
    house = audit.scan(files.xml)
    stage = audit.Stage(house)
    stage.remove(next(k for k in house.objects if k.startswith("inst:")))
    saved = from_path(stage.save(tmp_path / "a.xml"))
    old, new = (json.loads(each.house_json.read_text())["objects"] for each in (files, saved))
    assert [each["assetId"] for each in old if each not in new] == ["Demo_Mug_1"]


def test_an_ithor_room_keeps_its_type_under_any_file_name(bare, tmp_path):
    again = audit.scan(audit.Stage(bare).save(tmp_path / "fp1.xml"))
    assert [(room.name, room.type) for room in again.manifest.rooms] == [("Kitchen", "Kitchen")]
    assert set(again.objects) == set(bare.objects)


def test_a_saved_stage_has_the_originals_tree_unless_another_is_named(house, tmp_path):
    saved = audit.Stage(house).save(tmp_path / "a.xml")
    assert mujoco.MjModel.from_xml_path(str(saved)).nbody > 1
    assert from_path(saved).trees == house.files.trees
    (tmp_path / "other/objects").mkdir(parents=True)
    assert from_path(saved, tmp_path / "other").trees == [tmp_path / "other"]


def test_a_furnished_house_has_the_originals_tree_while_that_is_there(tmp_path):
    xml = one_room("house", "Bedroom", 5.0).write(tmp_path / "tree")
    (result,) = audit.furnish(xml, audit.Workspace(tmp_path / "out")).houses
    assert result.added
    assert from_path(result.scene).trees == [tmp_path / "tree"]
    shutil.rmtree(tmp_path / "tree")
    assert tmp_path / "tree" not in from_path(result.scene).trees
