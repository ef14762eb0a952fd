import json

import pytest

import audit
from audit.demo import furniture as f
from audit.tasks.judge import judge_tasks
from audit.tasks.spec import read_tasks
from tests.small_houses import one_room, two_rooms


def verdict(kit, tree, name):
    return next(task for task in audit.scan(kit.write(tree)).manifest.tasks if task.task == name)


def test_the_demo_hosts_every_task_with_usable_bindings(demo):
    assert [task.verdict for task in demo.manifest.tasks] == ["as-is"] * 9
    for task in demo.manifest.tasks:
        for address in (address for addresses in task.bindings.values() for address in addresses):
            assert demo.pose(address).island == 0
        assert {"ask_at", "hand_over_at"} <= set(task.poses)
        assert demo.navmesh.contains([pose[:2] for pose in task.poses.values()]).all()
    assert {kind for place in demo.manifest.hiding_places for kind in place.kinds} == {
        *("closed", "other-room", "look-alike", "under")
    }
    assert "KeyChain" in [group.type for group in demo.manifest.look_alikes]


def test_an_open_hiding_place_is_seen_from_its_watch_pose_and_not_from_where_it_is_hidden(demo):
    volumes = {volume.id: volume for item in demo.objects.values() for volume in item.volumes}
    surfaces = [p for p in demo.manifest.hiding_places if p.kinds == ["other-room"]]
    assert len(surfaces) > 5
    for place in surfaces:
        x, y, z = volumes[place.volume].center
        assert not any(demo.visible(room, (x, y, z)) for room in place.hidden_from)
    assert all(
        demo.visible(p.watch_from[:2], demo.pose(p.volume).point)
        for p in surfaces
        if volumes[p.volume].relation == "on"
    )


def remote_house(doorway):
    kit = two_rooms(doorway=doorway)
    kit.place(f.table("CoffeeTable", 0.8, 0.45, 0.5), 1, 3.6)
    kit.place(f.table("SideTable", 0.5, 0.6, 0.4), 5, 3.7)
    kit.place(f.block("RemoteControl", 0.17, 0.02, 0.05), 1, 3.5, z=0.4505, free=True)
    return kit


def test_a_room_that_is_open_to_this_one_hides_nothing(tmp_path):
    assert (
        verdict(remote_house((0.2, 1.2)), tmp_path / "a", "finish-living-room").verdict == "as-is"
    )
    open_plan = verdict(remote_house(None), tmp_path / "b", "finish-living-room")
    assert open_plan.verdict == "no" and "out of sight" in open_plan.reason


def test_a_place_in_a_room_that_is_cut_off_is_no_place(tmp_path):
    assert verdict(remote_house((0.2, 0.7)), tmp_path, "finish-living-room").verdict == "no"


def test_without_room_types_the_verdict_is_unknown_only_where_they_matter(tmp_path):
    xml = remote_house((0.2, 1.2)).write(tmp_path)
    xml.with_suffix(".json").unlink()
    verdicts = {task.task: task.verdict for task in audit.scan(xml).manifest.tasks}
    assert verdicts["finish-living-room"] == "unknown"
    assert verdicts["resume-toaster"] == "no"


def test_missing_things_are_listed_and_stand_ins_are_named(tmp_path):
    kit = one_room()
    kit.place(f.desk(), 2, 3.65)
    desk = verdict(kit, tmp_path / "a", "finish-desk")
    assert (desk.verdict, desk.add) == ("add-objects", {"Pen": 1})
    kit = one_room()
    kit.place(f.chest("Dresser", 1, 0.8, 0.45, 2), 2, 3.7)
    dresser = verdict(kit, tmp_path / "b", "finish-desk")
    assert dresser.verdict == "substitute" and "Dresser" in dresser.substitutes["drawer"]


def test_a_blocked_drawer_hosts_nothing(tmp_path):
    kit = one_room()
    kit.place(f.desk(), 2, 3.65)
    kit.place(f.block("Bed", 2, 0.7, 0.3), 2, 3.1)
    assert verdict(kit, tmp_path, "finish-desk").verdict == "no"


@pytest.mark.parametrize(
    ("widths", "expected"), [((0.6, 0.6), "add-objects"), ((0.6, 0.9), "no"), ((0.22, 0.22), "no")]
)
def test_cabinets_must_look_alike_and_have_room_for_the_plates(tmp_path, widths, expected):
    kit = one_room()
    for number, width in enumerate(widths):
        kit.place(f.cabinet(width, 0.77, 0.56, number), 1.5 + 1.5 * number, 3.68, z=0.1)
    assert verdict(kit, tmp_path, "fix-misplaced").verdict == expected


def test_two_shelves_behind_one_door_are_not_two_compartments(tmp_path):
    fridge = f.fridge()
    fridge.body.children[1].joint = None
    kit = one_room()
    kit.place(fridge, 2, 3.6)
    task = verdict(kit, tmp_path, "finish-groceries")
    assert task.verdict == "no" and "another door" in task.reason


OWN_TASK = """
[[task]]
name = "stow-apple"
moves = [{ thing = "apple", from = "shelf", to = "fridge" }]
things.apple = { types = ["Apple"] }
places.shelf = { kind = "open", types = ["side table"], hides = true, holds = ["apple"] }
places.fridge = { kind = "closed", types = ["Fridge"], holds = ["apple"] }
"""


def test_a_users_own_task_is_judged_from_the_manifest(cli, demo, tmp_path):
    (tmp_path / "mine.toml").write_text(OWN_TASK)
    (house,) = json.loads(cli("tasks", demo.file, "--tasks", "mine.toml", "--json").stdout)[
        "houses"
    ]
    assert len(house["tasks"]) == 10
    assert house["tasks"][-1]["bindings"]["shelf"] == ["Bedroom/SideTable_01"]
    assert judge_tasks(audit.load(demo.file).manifest) == demo.manifest.tasks


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("hides", "hide", "Did you mean 'hides'"),
        ('from = "shelf"', 'from = "shelve"', "Did you mean 'shelf'"),
        ('holds = ["apple"]', 'holds = ["pear"]', "No thing 'pear'"),
        ('"closed"', '"shut"', "'shut'"),
        ("[[task]]", "[[tasks]]", r"\[\[task\]\]"),
        ('"stow-apple"', "stow-apple", "line 3"),
    ],
)
def test_a_mistake_in_a_task_file_is_named(tmp_path, old, new, message):
    (tmp_path / "mine.toml").write_text(OWN_TASK.replace(old, new))
    with pytest.raises(audit.AuditError, match=message):
        read_tasks(tmp_path / "mine.toml")


@pytest.mark.houses
def test_stand_in_houses_lack_cabinets_key_rings_and_some_joints(data):
    lost, dropped = set(), set()
    for number in range(22):
        house = audit.scan(f"procthor-10k-val/val_{number}", data / "assets")
        tasks = {task.task: task for task in house.manifest.tasks}
        assert tasks["fix-misplaced"].verdict != "as-is" != tasks["fetch-keys"].verdict
        for finding in house.manifest.findings:
            if finding.code == "joints-lost":
                lost.add(house.objects[finding.subject].type)
            elif finding.code == "object-dropped":
                dropped.add(finding.subject.split("|")[0])
    assert {"Book", "Faucet", "Toilet"} <= lost and "Doorway" not in lost
    assert "KeyChain" in dropped


@pytest.mark.parametrize("flaw", ["no back", "glass door"])
def test_a_cabinet_that_can_be_seen_into_hides_nothing(tmp_path, flaw):
    kit, cabinet = one_room(), f.cabinet(0.6, 0.77, 0.56)
    if flaw == "no back":
        del cabinet.body.shapes[1]
    for x in (1.5, 3):
        kit.place(cabinet, x, 2, z=0.1)
    mug = kit.place(f.round_thing("Mug", 0.08, 0.1), 1.5, 1.9, z=0.1185, free=True)
    if flaw == "glass door":
        for geom in kit.world.iterfind(".//joint[@type='hinge']/../geom[@rgba]"):
            geom.set("rgba", "1 1 1 0.15")
    manifest = audit.scan(kit.write(tmp_path)).manifest
    assert not manifest.hiding_places
    assert not next(item for item in manifest.objects if item.body == mug).hidden
    assert next(task for task in manifest.tasks if task.task == "fix-misplaced").verdict == "no"


def test_a_drawer_in_a_fridge_is_only_a_stand_in_for_a_kitchen_drawer(tmp_path):
    kit = one_room()
    kit.place(f.chest("Fridge", 0.7, 0.9, 0.6, 2), 1, 3.6)
    kit.place(f.tub("Sink", 0.8, 0.9, 0.6, 0.18), 3, 3.65)
    task = verdict(kit, tmp_path, "finish-dishes")
    assert task.verdict == "substitute" and "Fridge" in task.substitutes["drawer"]


def test_what_is_moved_must_fit_and_a_mistyped_type_is_pointed_out(demo, tmp_path):
    file = tmp_path / "mine.toml"
    text = OWN_TASK.replace(', holds = ["apple"]', "")
    file.write_text(text.replace('["Apple"]', '["Aple"], size_m = [1.5, 1, 1]'))
    (task,) = judge_tasks(demo.manifest, read_tasks(file))
    assert (
        task.verdict == "no" and "room for" in task.reason and "did you mean 'Apple'" in task.reason
    )
