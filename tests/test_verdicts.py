"""Verdicts go by the library's real things, by sense, and by how things look."""

import re

import pytest

import audit
from audit.demo import furniture as f
from audit.tasks.judge import judge_tasks
from audit.tasks.spec import PlaceSpec, TaskSpec, ThingSpec
from tests.cabinets import body, carcass, door, dresser, scan_room, site
from tests.small_houses import one_room, two_rooms
from tests.small_library import library
from tests.small_scenes import box_geom
from tests.staged_verdicts import refusals


def task_of(house, name):
    return next(task for task in house.manifest.tasks if task.task == name)


def verdict(kit, tree, name):
    return task_of(audit.scan(kit.write(tree)), name)


def cube(side):
    return f'<geom type="box" size="{side / 2} {side / 2} {side / 2}"/>'


def kitchen(drawer_m=0.2):
    kit = one_room()
    kit.place(f.chest("Drawer", 0.6, drawer_m, 0.5, 1, legs=0), 1, 3.7, z=0.6)
    kit.place(f.tub("Sink", 0.8, 0.9, 0.6, 0.18), 3, 3.65)
    return kit


def scan_with(kit, tree, **things):
    """The kit's own library would hide the given one."""
    xml = kit.write(tree)
    (tree / "objects/thor").rename(tree / "unused")
    library(tree, **things)
    return audit.scan(xml)


def test_a_drawer_must_take_one_of_the_librarys_cups(tmp_path):
    large = {"Cup_1": cube(0.25), "Cup_2": cube(0.3), "Mug_1": cube(0.26)}
    task = task_of(scan_with(kitchen(), tmp_path / "a", **large), "finish-dishes")
    assert task.verdict == "no" and "room for" in task.reason
    task = task_of(scan_with(kitchen(), tmp_path / "b", **large, Cup_3=cube(0.08)), "finish-dishes")
    assert (task.verdict, task.add, task.assets) == ("add-objects", {"Cup": 3}, {"cups": "Cup_3"})
    assert "1 of 4 are small enough" in task.reason


def test_the_drawer_that_takes_the_most_cups_is_chosen(tmp_path):
    kit = kitchen(drawer_m=0.14)
    kit.place(f.chest("Drawer", 0.6, 0.3, 0.5, 1, legs=0, number=2), 4.2, 3.7, z=0.5)
    house = scan_with(kit, tmp_path, Cup_1=cube(0.05), Cup_2=cube(0.16), Mug_1=cube(0.17))
    assert task_of(house, "finish-dishes").bindings["drawer"] == ["Kitchen/Drawer_02/joint_00"]


def test_a_bowl_of_the_houses_that_is_too_big_makes_way_for_smaller_ones(tmp_path):
    kit = one_room()
    for x in (1.5, 3):
        kit.place(f.cabinet(0.6, 0.77, 0.56), x, 3.68, z=0.1)
    kit.place(f.table("DiningTable", 1.2, 0.75, 0.8), 2, 0.6)
    kit.place(f.round_thing("Bowl", 0.7, 0.6), 2, 0.6, z=0.7505, free=True)
    task = task_of(scan_with(kit, tmp_path, Bowl_1=cube(0.08)), "fix-misplaced")
    assert (task.verdict, task.add["Bowl"], len(task.remove)) == ("add-objects", 4, 1)


@pytest.mark.parametrize(("second", "expected"), [("0 0 1 1", "as-is"), ("1 0 0 1", "substitute")])
def test_two_key_rings_added_by_hand_are_enough(tmp_path, second, expected):
    def keys(name, x, colour):
        ring = box_geom((x, x + 0.08), (0.8, 0.84), (0.75, 0.76), f'rgba="{colour}"')
        return body(name, "<freejoint/>", ring)

    table = body("table", box_geom((2, 3), (0.2, 0.9), (0, 0.75)))
    rings = keys("keychain_a", 2.2, "1 0 0 1"), keys("keychain_b", 2.6, second)
    things = {"key": ThingSpec(["KeyChain"]), "decoy": ThingSpec(["KeyChain"], unlike="key")}
    spec = TaskSpec("keys", {"drawer": PlaceSpec("closed", holds=["key"])}, things)
    (task,) = judge_tasks(scan_room(tmp_path, dresser(), table, *rings).manifest, [spec])
    assert (task.verdict, task.add) == (expected, {})
    assert ("another colour" in task.reason) == (expected == "substitute")


def test_a_dishwasher_stands_in_for_a_sink_before_a_counter_does(tmp_path):
    kit = one_room()
    kit.place(f.chest("Drawer", 0.6, 0.25, 0.5, 1, legs=0), 1, 3.7, z=0.6)
    kit.place(f.dishwasher(), 2.5, 3.68)
    kit.place(f.counter(1.1), 4, 3.665, z=0.87)
    assert "Dishwasher" in verdict(kit, tmp_path, "finish-dishes").substitutes["sink"]


@pytest.mark.parametrize(
    ("kind", "expected"), [("Safe", "no"), ("Bed", "no"), ("Desk", "substitute")]
)
@pytest.mark.parametrize("name", ["finish-dishes", "fix-misplaced"])
def test_dishes_go_only_where_a_person_might_put_them(tmp_path, kind, expected, name):
    kit = one_room()
    for x in (1, 2.2):
        cupboard = f.cabinet(0.6, 0.77, 0.56)
        cupboard.type = kind
        kit.place(cupboard, x, 3.68, z=0.1)
    kit.place(f.tub("Sink", 0.8, 0.9, 0.6, 0.18), 4, 3.65)
    assert verdict(kit, tmp_path, name).verdict == expected


@pytest.mark.parametrize(("room", "expected"), [("Bathroom", "no"), ("LivingRoom", "substitute")])
def test_dishes_are_not_washed_in_the_bathroom(tmp_path, room, expected):
    kit = two_rooms(("Kitchen", room))
    kit.place(f.chest("Drawer", 0.6, 0.25, 0.5, 1, legs=0), 1, 3.7, z=0.6)
    kit.place(f.tub("Sink", 0.8, 0.9, 0.6, 0.18), 6, 3.65)
    assert verdict(kit, tmp_path, "finish-dishes").verdict == expected


def test_other_remotes_lying_about_must_go(tmp_path):
    kit = two_rooms()
    kit.place(f.table("CoffeeTable", 0.8, 0.45, 0.5), 1, 3.6)
    kit.place(f.table("SideTable", 0.5, 0.6, 0.4), 5, 3.7)
    for x in (0.75, 1, 1.25):
        kit.place(f.block("RemoteControl", 0.17, 0.02, 0.05), x, 3.5, z=0.4505, free=True)
    task = verdict(kit, tmp_path, "finish-living-room")
    assert (task.verdict, task.add, len(task.remove)) == ("add-objects", {}, 2)
    assert not set(task.remove) & set(task.bindings["remote"])


PAINTS = (
    '<asset><material name="oak" rgba=".6 .4 .2 1"/><material name="oak2" rgba=".6 .4 .2 1"/>'
    '<material name="white"/></asset>'
    '<default><default class="pale"><geom material="white"/></default>'
    '<default class="wood"><geom material="oak"/></default></default>'
)


@pytest.mark.parametrize(
    ("paint", "height", "alike"),
    [
        ('material="oak2"', 1.12, True),
        ('class="wood"', 1.12, True),
        ('class="pale"', 1.12, False),
        ('material="oak" rgba="1 0 0 1"', 1.12, False),
        ('material="oak"', 1.5, False),
    ],
)
def test_look_alikes_have_the_same_fronts(tmp_path, paint, height, alike):
    def cabinet(name, x, paint, top):
        bay = site(f"{name}Receptacle", (x, x + 0.6), (4.02, 4.48), (0.5, 1.08))
        leaf = door(f"{name}_leaf", (x - 0.02, x + 0.62), z=(0.48, top), more=paint)
        return body(name, carcass((x, x + 0.6)), bay, leaf)

    pair = cabinet("cabinet_a", 1, 'material="oak"', 1.12), cabinet("cabinet_b", 3, paint, height)
    places = scan_room(tmp_path, *pair, head=PAINTS).manifest.hiding_places
    assert [bool(place.looks_like) for place in places if "closed" in place.kinds] == [alike] * 2


def test_the_report_shows_a_replaced_task_and_says_when_that_is_stale(cli, tmp_path):
    def in_report():
        cli("report", "--jobs", 1)
        (page,) = (tmp_path / "audit-out/report/houses").rglob("index.html")
        return re.search(r'finish-dishes<td><span class="badge ([\w-]+)', page.read_text())[1]

    xml = kitchen().write(tmp_path / "tree")
    own = '[[task]]\nname = "finish-dishes"\nplaces.tub = { types = ["Bathtub"] }\n'
    (tmp_path / "mine.toml").write_text(own)
    cli("tasks", xml, "--tasks", "mine.toml")
    assert in_report() == "no"
    kitchen(0.25).write(tmp_path / "tree")
    cli("scan", xml)
    assert in_report() == "unknown"


def test_the_stage_carries_out_the_demos_verdicts(demo):
    found = list(refusals(demo))
    assert len(found) > 15 and [each for each in found if each[-1]] == []
