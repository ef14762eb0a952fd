"""Where furniture is added, and what must not suffer from it."""

import mujoco
import pytest
import shapely

import audit
from audit.demo import furniture
from audit.demo.kit import HouseKit
from audit.furnishing.losses import losses
from audit.furnishing.spots import Spots
from audit.tasks.spec import builtin_tasks
from tests.overlaps import overlaps
from tests.pushing import pushed_share
from tests.small_houses import one_room, rectangle, two_rooms

HOSTED = ("as-is", "add-objects")


def furnish(kit, folder, spare_assets=(), task_files=()):
    xml = kit.write(folder / "tree", spare_assets)
    run = audit.furnish(xml, audit.Workspace(folder / "out"), task_files=task_files)
    assert not run.errors
    return run.houses[0]


def verdicts(house):
    return {task.task: task.verdict for task in house.manifest.tasks}


def ground(house, address):
    low, high = house.objects[address].box
    return shapely.box(*low[:2], *high[:2])


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    kit = two_rooms(("Kitchen", "Bedroom"), doorway=(1.4, 2.45))
    kit.place(furniture.doorway(1.05), 3.999, 1.925, 180, opened=True)
    kit.place(furniture.fridge(), 0.5, 3.62)
    kit.place(furniture.block("Window", 1.4, 1.0, 0.08), 2.2, 3.995, 270, z=1.1)
    kit.place(furniture.chest("Dresser", 1.0, 0.8, 0.45, 2), 6.0, 3.7)
    kit.place(furniture.table("SideTable", 0.45, 0.55, 0.45), 3.7, 0.3, 90)
    result = furnish(kit, tmp_path_factory.mktemp("flat"))
    return result, audit.scan(result.scene)


def test_a_bare_kitchen_comes_to_host_the_tasks(flat):
    result, house = flat
    old = verdicts(audit.scan(result.original))
    for task in ("finish-dishes", "fix-misplaced", "finish-towels", "resume-toaster"):
        assert old[task] not in HOSTED and verdicts(house)[task] in HOSTED
    assert result.verdicts == verdicts(house) and not result.missing
    for each in result.added:
        assert each.room == ("Bedroom" if each.type == "LaundryHamper" else "Kitchen")
        assert house.objects[each.id].body == each.body and house.usable(each.id)


def test_it_keeps_clear_of_the_window_and_the_door(flat):
    result, house = flat
    window, door = shapely.box(1.5, 3.5, 2.9, 4), shapely.box(3.0, 1.4, 4.8, 2.45)
    walls = shapely.box(0, 0, 4, 4).exterior | shapely.box(4, 0, 8, 4).exterior
    for each in result.added:
        assert ground(house, each.id).disjoint(window | door)
        if each.type != "Toaster":
            assert ground(house, each.id).distance(walls) < 0.1


def test_in_mujoco_it_overlaps_nothing_and_opens(flat):
    result, house = flat
    assert not overlaps(result.scene, [each.body for each in result.added])
    model = mujoco.MjModel.from_xml_path(str(result.scene))
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 250)
    joints = [joint for each in result.added for joint in house.objects[each.id].joints]
    assert {joint.role for joint in joints} == {"door", "drawer", "lid", "lever"}
    for joint in joints:
        assert abs(data.joint(joint.name).qpos[0] - joint.closed) < 0.002
        assert pushed_share(result.scene, joint) > 0.95, joint.id


def test_the_check_for_overlaps_sees_fixed_furniture_and_swings(tmp_path):
    kit = one_room()
    sunk = kit.place(furniture.table("Desk", 1, 0.7, 0.6), 1, 3.8)
    blocked = kit.place(furniture.cabinet(0.6, 0.7, 0.5), 3, 0.5)
    assert {one for one, _ in overlaps(kit.write(tmp_path), [sunk, blocked])} == {sunk, blocked}


def test_drawers_and_cabinets_take_real_dishes_and_look_alike(flat):
    result, house = flat
    for kind, clear_m in (("Drawer", 0.24), ("Cabinet", 0.45)):
        added = [each for each in result.added if each.type == kind]
        assert sum(each.asset_id == added[0].asset_id for each in added) >= 2
        for each in added:
            (volume,) = house.objects[each.id].volumes
            assert volume.size[2] >= clear_m and min(volume.size[:2]) > 0.3 and volume.opaque


def test_a_house_that_lacks_nothing_gets_nothing(flat, tmp_path):
    for house in ("demo", flat[0].scene):
        (result,) = audit.furnish(house, audit.Workspace(tmp_path)).houses
        assert (result.added, result.reason, result.scene) == ([], None, result.original)
    assert not (tmp_path / "furnished").exists()


def test_only_what_is_lacking_is_added(tmp_path):
    kit = one_room()
    kit.place(furniture.tub("Sink", 0.8, 0.9, 0.6, 0.18), 1, 3.65)
    result = furnish(kit, tmp_path)
    assert {each.type for each in result.added} == {"Cabinet", "Drawer", "CounterTop", "Toaster"}
    assert [(each.type, each.tasks) for each in result.missing] == [
        ("LaundryHamper", ["finish-towels"])
    ]


def test_the_run_goes_in_pieces_between_windows_that_it_could_stand_under(tmp_path):
    kit = one_room(width=4, depth=4)
    pane = furniture.block("Window", 2.2, 1.0, 0.08)
    for x, y, facing in ((2, 0, 90), (2, 4, 270)):
        kit.place(pane, x, y, facing, z=1.0)
    for x, facing in ((0, 0), (4, 180)):
        kit.place(furniture.block("Window", 2.4, 1.0, 0.08, 2), x, 2, facing, z=1.0)
    result = furnish(kit, tmp_path)
    assert result.verdicts["finish-dishes"] in HOSTED and result.verdicts["fix-misplaced"] in HOSTED
    house = audit.scan(result.scene)
    before_windows = shapely.box(0.9, 0, 3.1, 4) | shapely.box(0, 0.8, 4, 3.2)
    assert all(ground(house, each.id).disjoint(before_windows) for each in result.added)


def corridor():
    """The only way to the office is through a kitchen with no width to spare."""
    kit = HouseKit()
    kit.room("LivingRoom", rectangle(0, 0, 4, 4))
    kit.room("Kitchen", rectangle(4, 0, 7, 1.3))
    kit.room("Office", rectangle(7, 0, 10, 4))
    kit.walls_round([(0, 0), (10, 0), (10, 4), (7, 4), (7, 1.3), (4, 1.3), (4, 4), (0, 4)])
    return kit


@pytest.mark.parametrize("sieve", [True, False])
def test_no_room_is_cut_off_even_if_the_sieve_lets_the_spot_through(tmp_path, monkeypatch, sieve):
    if not sieve:
        monkeypatch.setattr(Spots, "_hindrance", lambda self, spot, size: abs(spot.x - 5.5))
        monkeypatch.setattr("audit.furnishing.search._MOST_SPOTS", 1)
        monkeypatch.setattr("audit.furnishing.search.faults", lambda before, after: ())
    result = furnish(corridor(), tmp_path)
    assert result.scene is None and not result.added and not result.failed
    assert ("no free wall" if sieve else "would cut off Office") in result.reason


def test_a_drawer_that_can_no_longer_be_opened_is_a_loss(tmp_path):
    kit = one_room()
    kit.place(furniture.chest("Dresser", 1.0, 0.8, 0.45, 2), 2.0, 3.7)
    before = audit.scan(kit.write(tmp_path / "before")).manifest
    kit.place(furniture.block("Safe", 1.2, 0.9, 0.4), 2.0, 3.15)
    after = audit.scan(kit.write(tmp_path / "after")).manifest
    assert not list(losses(before, before, builtin_tasks()))
    lost = list(losses(before, after, builtin_tasks()))
    assert "Kitchen/Dresser_01/joint_00 would no longer be usable" in lost


def test_the_librarys_furniture_comes_before_the_kits(tmp_path):
    rigid, hinged = (furniture.cabinet(0.6, 0.8, 0.5, k, welded=k == 1) for k in (1, 2))
    spare = [rigid, hinged, furniture.tub("Sink", 0.7, 0.9, 0.6, 0.2), furniture.toaster()]
    result = furnish(one_room(), tmp_path, spare)
    theirs = [each.asset_id for each in result.added if each.source == "library"]
    assert sorted(theirs) == [hinged.id, hinged.id, "Demo_Sink_1", "Demo_Toaster_1"]
    assert result.verdicts["fix-misplaced"] in HOSTED and not result.skipped
    assert not overlaps(result.scene, [each.body for each in result.added])


def test_a_task_of_ones_own_chooses_the_room(tmp_path):
    (tasks := tmp_path / "tasks.toml").write_text("""
        [[task]]
        name = "wash-up"
        places.basin = { kind = "open", types = ["sink"], rooms = ["living room"] }
    """)
    result = furnish(one_room(kind="LivingRoom"), tmp_path, task_files=[tasks])
    assert [each.id for each in result.added] == ["LivingRoom/Sink_01"]
    assert result.verdicts["wash-up"] == "as-is"


@pytest.mark.houses
@pytest.mark.parametrize("name", ["val_1", "val_3", "val_15"])
def test_stand_in_houses(data, tmp_path, name):
    workspace = audit.Workspace(tmp_path, data / "assets", dataset="procthor-10k-val")
    (result,) = audit.furnish(name, workspace).houses
    old, new = audit.open_house(name, workspace), audit.scan(result.scene)
    assert verdicts(new)["finish-dishes"] in HOSTED and verdicts(new)["fix-misplaced"] in HOSTED
    assert all(new.objects[item.id].body == item.body for item in old.manifest.objects)
    assert all(new.usable(p.target, p.purpose) for p in old.manifest.poses if p.usable)
    assert not overlaps(result.scene, [each.body for each in result.added])
