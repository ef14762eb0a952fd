"""An address means one thing in every scan, variant and copy of a house's output folder."""

import json
import random
import shutil

import pytest

import audit
from audit.demo import furniture
from reports.exports import export_files
from tests.small_houses import furnished, one_room

CHAIR = furniture.seat("Chair", 0.45, 0.45, 0.42, arms=False)


def ids(house):
    return {item.body: item.id for item in house.manifest.objects}


def remove(kit, name):
    kit.world.remove(kit.world.find(f"body[@name='{name}']"))
    del kit.metadata[name]


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def with_history(write, out):
    """A house whose ids no fresh scan would give: the chair that came second stands first."""
    kit = furnished()
    kit.place(CHAIR, 4, 1)
    audit.scan(write(kit), out=out)
    kit.place(CHAIR, 3, 1)
    house = audit.scan(write(kit), out=out)
    assert ids(house) != ids(audit.scan(house.files.xml))
    return kit, house


@pytest.mark.parametrize("scenes", [".", "models"])
@pytest.mark.parametrize("by_first_release", [False, True])
def test_a_copy_of_a_project_keeps_its_ids(tmp_path, scenes, by_first_release):
    project, copy = tmp_path / "project", tmp_path / "elsewhere/copy"

    def write(kit):
        shutil.copytree(kit.write(tmp_path / "tree").parent, project / scenes, dirs_exist_ok=True)
        shutil.copytree(tmp_path / "tree/objects", project / "objects", dirs_exist_ok=True)
        xml = project / scenes / "house.xml"
        xml.write_text(xml.read_text().replace("../../objects", str(project / "objects")))
        return xml

    _, house = with_history(write, project / "out")
    if by_first_release:
        house.file.with_name(".source").write_text(str(house.files.xml))
    shutil.copytree(project, copy)
    before = snapshot(project)
    xml = copy / scenes / "house.xml"
    xml.write_text(xml.read_text() + "\n")
    again = audit.scan(xml, out=copy / "out")
    assert ids(again) == ids(house) and again.label == house.label
    assert list(copy.rglob("scene_manifest.json")) == [again.file]
    assert snapshot(project) == before


def test_furniture_added_between_two_robots_scans_has_one_id(tmp_path):
    kit, out = furnished(), tmp_path / "out"
    audit.scan(kit.write(tmp_path), out=out)
    first = kit.place(CHAIR, 4, 1)
    franka = audit.scan(kit.write(tmp_path), robot="franka", out=out)
    second = kit.place(CHAIR, 3, 1)
    rby1 = audit.scan(kit.write(tmp_path), out=out)
    assert ids(rby1)[first] == ids(franka)[first] != ids(rby1)[second]


@pytest.mark.parametrize("seed", range(4))
def test_no_id_gets_a_second_meaning_whatever_is_edited_and_scanned(tmp_path, seed):
    rng, kit, out = random.Random(seed), one_room(), tmp_path / "out"
    chairs, meanings, addresses = [], {}, {}
    for _ in range(12):
        if chairs and rng.random() < 0.4:
            remove(kit, chairs.pop(rng.randrange(len(chairs))))
        chairs.append(kit.place(CHAIR, rng.uniform(0.5, 4.5), rng.choice([0.4, 3.6])))
        known = [addresses[chair] for chair in chairs if chair in addresses]
        settings = rng.choice([{}, {"robot": "franka"}, {"doors": "open"}, {"without": known[:1]}])
        for body, address in ids(audit.scan(kit.write(tmp_path), out=out, **settings)).items():
            assert meanings.setdefault(address, body) == body
            assert addresses.setdefault(body, address) == address


def test_an_object_that_the_only_scan_left_out_keeps_its_id(tmp_path):
    kit, out = furnished(), tmp_path / "out"
    gone = kit.place(CHAIR, 4, 1)
    audit.scan(kit.write(tmp_path), out=out, without=["Kitchen/Chair_01"])
    kit.place(CHAIR, 3, 1)
    assert gone not in ids(audit.scan(kit.write(tmp_path), out=out, without=["Kitchen/Chair_01"]))
    assert ids(audit.scan(kit.write(tmp_path), out=out))[gone] == "Kitchen/Chair_01"


@pytest.mark.parametrize("how", ["--renumber", "--frozen"])
def test_new_ids_leave_no_sub_folder_with_the_old(cli, tmp_path, how):
    out = tmp_path / "audit-out"
    _, house = with_history(lambda kit: kit.write(tmp_path), out)
    xml = house.files.xml
    franka = audit.scan(xml, robot="franka", out=out)
    what_if = audit.scan(xml, without=["Kitchen/Chair_01"], out=out)
    cli("export", xml, "--format", "csv")
    fresh = audit.scan(xml, out=tmp_path / "fresh")
    told = cli("scan", xml, *([how] if how == "--renumber" else [how, fresh.file])).stderr
    assert ids(audit.load(house.file)) == ids(audit.load(franka.file)) == ids(fresh)
    assert not what_if.file.parent.exists() and not list(out.rglob("poses.csv"))
    assert what_if.file.parent.name in told and "poses.csv" in told
    assert "without" not in (out / "houses.csv").read_text()


def test_every_export_that_holds_ids_is_known_to(demo):
    from reports.files.names import EXPORTS_WITH_IDS

    files = {}
    for kind in ("obj", "glb", "geojson", "molmospaces", "pynavmesh", "csv"):
        files |= export_files(demo.manifest, kind)
    assert {name for name, data in files.items() if "Fridge_01" in str(data)} == {*EXPORTS_WITH_IDS}


@pytest.mark.parametrize("order", [(0, 1, 0), (1, 0, 1)])
def test_a_ceiling_file_that_appears_moves_and_reuses_nothing(tmp_path, order):
    out = tmp_path / "out"
    kit, house = with_history(lambda kit: kit.write(tmp_path), out)
    plain = house.files.xml
    text, ceiling = plain.read_text(), plain.with_stem("house_ceiling")
    newcomer = kit.place(CHAIR, 2, 1)
    remove(kit, next(body for body in ids(house) if ids(house)[body] == "Kitchen/Chair_01"))
    kit.write(tmp_path).rename(ceiling)
    plain.write_text(text)
    for xml in ((plain, ceiling)[index] for index in order):
        now = ids(audit.scan(xml, out=out))
        assert now.pop(newcomer, "Kitchen/Chair_03") == "Kitchen/Chair_03"
        assert now.items() <= ids(house).items()
    assert audit.scan(ceiling, out=out).file == house.file


def test_another_houses_manifest_and_an_id_given_twice_lose_nothing(cli, tmp_path):
    out = tmp_path / "audit-out"
    house = audit.scan(furnished().write(tmp_path / "tree"), out=out)
    kit = one_room("other")
    kit.place(furniture.fridge(), 4, 3.6)
    other = audit.scan(kit.write(tmp_path / "tree"), out=tmp_path / "other")
    twice = json.loads(house.file.read_text())
    twice["objects"][1]["id"] = twice["objects"][0]["id"]
    (tmp_path / "twice.json").write_text(json.dumps(twice))
    before = snapshot(out)
    for frozen, said in ((other.file, "another house"), ("twice.json", "to two things")):
        assert said in cli("scan", house.files.xml, "--frozen", frozen, code=1).stderr
        assert snapshot(out) == before
    with pytest.raises(audit.AuditError, match="another house"):
        audit.scan(house.files.xml, frozen=other.file)


def test_a_manifest_that_lists_only_a_parent_body_is_of_the_same_house(tmp_path):
    xml = furnished().write(tmp_path)
    old = json.loads(audit.scan(xml, out=tmp_path / "old").file.read_text())
    old["objects"] = [old["objects"][0] | {"body": "all", "id": "Kitchen/All_01"}]
    (tmp_path / "old.json").write_text(json.dumps(old))
    renamed = xml.with_name("renamed.xml")
    renamed.write_text(xml.read_text().replace("</worldbody>", '<body name="all"/></worldbody>'))
    assert len(audit.scan(renamed, frozen=tmp_path / "old.json").objects) >= 3


def test_bodies_with_no_name_are_frozen_alike_in_every_sub_folder(tmp_path):
    xml, out = tmp_path / "scene.xml", tmp_path / "out"

    def scan(places, **settings):
        bodies = "".join(
            f'<body pos="{x} 0 .4"><geom type="box" size=".3 .3 .4"/></body>' for x in places
        )
        xml.write_text(
            f'<mujoco><worldbody><geom type="plane" size="4 4 1"/>{bodies}</worldbody></mujoco>'
        )
        return audit.scan(xml, **settings)

    def places(house):
        return {item.id: item.position for item in audit.load(house.file).manifest.objects}

    scan([1], out=out)
    franka, fresh = scan([1, -1], out=out, robot="franka"), scan([1, -1], out=tmp_path / "fresh")
    assert places(franka) != places(fresh)
    scan([1, -1], out=out, frozen=fresh.file)
    assert places(franka) == places(fresh)


def test_another_robots_scan_cannot_be_frozen_apart_from_the_house(tmp_path):
    _, house = with_history(lambda kit: kit.write(tmp_path), tmp_path / "out")
    fresh = audit.scan(house.files.xml, out=tmp_path / "fresh")
    with pytest.raises(audit.AuditError, match="house's own manifest"):
        audit.scan(house.files.xml, robot="franka", out=tmp_path / "out", frozen=fresh.file)


def test_the_demo_keeps_its_folder_after_an_upgrade(demo, demo_out, tmp_path):
    out = shutil.copytree(demo_out, tmp_path / "out")
    older = shutil.copytree(demo.files.xml.parents[2], tmp_path / "cache/demo-0.1.0")
    (out / "demo/demo/.source").write_text(str(older / "scenes/demo/demo.xml"))
    assert audit.scan("demo", out=out).file.parent == out / "demo/demo"
    assert len(list(out.glob("demo/*"))) == 1


def flat(xml, half_width=4, **places):
    """Each keyword is a body's name, and the x at which it stands."""
    bodies = "".join(
        f'<body name="{name}" pos="{x} 0 .4"><geom type="box" size=".3 .3 .4"/></body>'
        for name, x in places.items()
    )
    floor = f'<geom name="floor" type="box" pos="0 0 -.1" size="{half_width} 2 .1"/>'
    xml.parent.mkdir(parents=True, exist_ok=True)
    xml.write_text(f"<mujoco><worldbody>{floor}{bodies}</worldbody></mujoco>")
    return xml


@pytest.mark.parametrize("theirs", [{"table": 3, "desk": 1}, {"table": 3, "half_width": 7}])
def test_a_file_name_and_one_bodys_name_do_not_make_the_same_house(tmp_path, theirs):
    out = tmp_path / "out"
    other = audit.scan(flat(tmp_path / "a/scene.xml", **theirs), out=out)
    xml = flat(tmp_path / "b/scene.xml", table=-2, bed=0, sofa=2)
    audit.scan(xml, out=out)
    before = snapshot(out)
    with pytest.raises(audit.AuditError, match="another house"):
        audit.scan(xml, out=out, frozen=other.file)
    assert snapshot(out) == before


@pytest.mark.parametrize(
    "edited", [{"table": -1}, {"table": 3, "bed": 0, "half_width": 7}, {"table": 0, "desk": 2}]
)
def test_a_much_edited_house_still_takes_its_frozen_manifest(tmp_path, edited):
    old = audit.scan(flat(tmp_path / "a/scene.xml", table=3, desk=1, sofa=-2), out=tmp_path / "out")
    new = audit.scan(flat(tmp_path / "b/scene.xml", **edited), frozen=old.file)
    assert ids(new)["table"] == ids(old)["table"]


@pytest.mark.parametrize("renumbered", [0, 1])
def test_new_ids_reach_the_other_of_a_plain_and_a_ceiling_file(tmp_path, renumbered):
    out = tmp_path / "out"
    _, house = with_history(lambda kit: kit.write(tmp_path), out)
    plain = house.files.xml
    scenes = [shutil.copy(plain, plain.with_stem("house_ceiling")), plain]
    files = [audit.scan(xml, out=out).file for xml in scenes]
    fresh = audit.scan(scenes[renumbered], out=out, renumber=True)
    assert ids(audit.load(files[0])) == ids(audit.load(files[1])) == ids(fresh) != ids(house)


def test_new_ids_name_the_episodes_that_have_the_old(tmp_path):
    out, told = tmp_path / "out", []
    _, house = with_history(lambda kit: kit.write(tmp_path), out)
    (out / "episodes.json").write_text("{}")
    for _ in range(2):  # The second time, no id changes.
        audit.scan_houses(house.files.xml, audit.Workspace(out, tell=told.append), renumber=True)
    assert sum("episodes.json was made with the old ids" in line for line in told) == 1


def test_a_scene_whose_folder_is_renamed_keeps_its_ids_and_a_namesake_gets_none(tmp_path):
    out = tmp_path / "out"
    audit.scan(flat(tmp_path / "a/scene.xml", table_b=2), out=out)
    old = audit.scan(flat(tmp_path / "a/scene.xml", table_b=2, table_a=0), out=out)
    before = snapshot(old.file.parent)
    xml = (tmp_path / "a").rename(tmp_path / "b") / "scene.xml"
    assert ids(audit.scan(xml, out=out)) == ids(old) != ids(audit.scan(xml))
    other = flat(tmp_path / "c/scene.xml", half_width=7, table_b=5, table_a=-5)
    assert ids(audit.scan(other, out=out)) == ids(audit.scan(other))
    assert snapshot(old.file.parent) == before


def test_what_is_left_out_may_be_named_in_another_letter_case(tmp_path):
    xml, out = flat(tmp_path / "scene.xml", table=2, desk=0), tmp_path / "out"
    address = ids(audit.scan(xml, out=out))["table"]
    house = audit.scan(xml, out=out, without=[address.lower()])
    assert list(ids(house)) == ["desk"] and house.manifest.house.without == [address]
    assert audit.open_house(house.file, audit.Workspace(out, without=[address.lower()])).objects


def test_a_manifest_of_one_group_with_no_name_is_of_the_house_that_has_its_pieces(tmp_path):
    xml = flat(tmp_path / "scene.xml", table=2, desk=0)
    old = json.loads(audit.scan(xml, out=tmp_path / "out").file.read_text())
    group = {"body": "(unnamed body 1)", "box": [[-0.3, -0.3, 0], [2.3, 0.3, 0.8]]}
    old["objects"], old["house"]["digest"] = [old["objects"][0] | group], "of an earlier release"
    (tmp_path / "old.json").write_text(json.dumps(old))
    assert len(audit.scan(xml, frozen=tmp_path / "old.json").objects) == 2
