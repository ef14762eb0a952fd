"""Usable means usable in MuJoCo: the base gets there, and the robot opens what it needs."""

import copy
import json
import math
from pathlib import Path

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

import audit
from audit.demo import furniture as f
from audit.driving.driver import Driver
from audit.house import approaches
from audit.scene.locate import Locator
from audit.tasks.places import usable_places
from reports.records.summary import summarise
from reports.records.usability import Usability
from tests.full_model import FullModel, touched_on_the_way
from tests.oracle import faults_of
from tests.small_houses import one_room, two_rooms
from tests.small_scenes import PLANE, box_geom, findings, write_scene

WIDE = audit.Robot("wide", footprint_m=(1.0, 0.95))
FRIDGE_DOOR, DRAWER = "Kitchen/Fridge_01/joint_01", "Bedroom/Dresser_01/joint_02"
DESK = "Bedroom/Desk_01"


def reloaded(manifest):
    return audit.House(copy.deepcopy(manifest))


def as_first_released(manifest):
    """Without the fields that the first release lacked."""
    manifest = copy.deepcopy(manifest)
    for pose in (*manifest.poses, *(gap.pose for gap in manifest.gaps if gap.pose)):
        pose.drivable, pose.part_outlines = None, []
    return manifest


def clean(house, drive, full=None):
    touched = touched_on_the_way(full or FullModel(house.files.xml), house, drive)
    return drive.arrived and not drive.contacts and not touched


def with_a_desk(doorway):
    kit = two_rooms(doorway=doorway)
    kit.place(f.table("Desk", 1.0, 0.75, 0.6), 6, 3.6)
    return kit


def test_every_answer_about_a_new_manifest_agrees(demo):
    manifest = demo.manifest
    for pose in manifest.poses:
        assert demo.usable(pose) == pose.usable == pose.drivable
    for joint in demo.joints.values():
        assert joint.usable == demo.usable(joint.id, "open")
        assert joint.usable or demo.why_not(joint.id, "open")
    assert all(demo.usable(place.space.id) for place in usable_places(Usability(manifest)))
    assert all(map(demo.usable, demo.move_to_choices()))


def test_a_door_between_rooms_is_opened_like_any_other(demo):
    (door,) = demo.objects["Bedroom/Doorway_01"].joints
    assert door.usable
    assert demo.pose(door.id).purpose == "open"
    # The first release tried no such door, which must not pass for its frame being in view.
    manifest = as_first_released(demo.manifest)
    manifest.poses = [pose for pose in manifest.poses if pose.target != door.id]
    assert reloaded(manifest).usable("Bedroom/Doorway_01")
    assert "looked for no pose" in reloaded(manifest).why_not(door.id)


def test_a_room_that_only_the_disk_enters_is_not_reachable(tmp_path):
    xml = with_a_desk((1.6, 2.4)).write(tmp_path)
    assert audit.scan(xml).usable(DESK)
    house = audit.scan(xml, robot=WIDE)
    assert len(house.navmesh.islands) == 1
    assert {name: room.reachable for name, room in house.rooms.items()} == {
        "LivingRoom": True,
        "Bedroom": False,
    }
    assert "no way there for the footprint" in house.why_not(DESK)
    assert house.move_to_choices() == ["LivingRoom"]
    assert house.cost("LivingRoom", "Bedroom") == math.inf
    assert "not the footprint" in findings(house, "room-unreachable")[0].message
    assert not house.usable((6.0, 2.0))


def test_an_old_manifest_gives_no_yes_for_a_room_that_only_the_disk_enters(tmp_path):
    manifest = as_first_released(audit.scan(with_a_desk((1.6, 2.4)).write(tmp_path)).manifest)
    assert reloaded(manifest).usable(DESK)
    manifest.robot = WIDE
    house = reloaded(manifest)
    assert house.move_to_choices() == ["LivingRoom"]
    assert not list(usable_places(Usability(manifest)))
    summary = summarise(manifest, "")
    assert (summary.rooms_cut_off, summary.receptacles_reachable) == (1, 0)


def test_a_wide_base_takes_the_long_way_through_the_wide_door(tmp_path):
    kit = one_room(width=8, depth=9)
    kit.wall((4, 0), (4, 9), [(0.6, 1.4), (7.4, 8.6)])
    kit.place(f.table("Desk", 1.0, 0.75, 0.6), 6, 0.4, 90)
    house = audit.scan(kit.write(tmp_path), robot=WIDE)
    drive = audit.drive(house, (2, 1, 0), "Kitchen/Desk_01")
    assert clean(house, drive)
    assert max(y for _, _, y, _ in drive.trajectory) > 7.5


def test_a_pose_round_a_bend_that_no_slide_takes_is_found_and_driven_to(tmp_path):
    kit = one_room(width=6, depth=6)
    kit.place(f.block("WashingMachine", 2.0, 1.8, 2.0), 1.0, 4.2)
    kit.wall((2.78, 6), (2.78, 3.2))
    kit.place(f.table("Desk", 0.4, 0.75, 0.4), 0.25, 5.6)
    house = audit.scan(kit.write(tmp_path))
    assert clean(house, audit.drive(house, "Kitchen", "Kitchen/Desk_01"))


def test_with_nowhere_to_turn_the_base_still_slides(tmp_path):
    kit = one_room(width=4, depth=0.8)
    kit.place(f.table("Desk", 0.4, 0.75, 0.4), 3.75, 0.4)
    house = audit.scan(kit.write(tmp_path))
    assert house.usable("Kitchen")
    assert house.usable("Kitchen/Desk_01")
    assert clean(house, audit.drive(house, "Kitchen", "Kitchen/Desk_01"))


def hinge_gap(folder, side, gap):
    """A cupboard from x = -0.35 to 0.35, hinged at `side`, with a table close in front of it."""
    spans = {
        "west": ((-2.6, -2.5), (-3.4, 0.8)),
        "east": ((2.5, 2.6), (-3.4, 0.8)),
        "south": ((-2.5, 2.5), (-3.4, -3.3)),
        "north": ((-2.5, 2.5), (0.7, 0.8)),
    }
    walls = "".join(f'<body name="wall_{k}">{box_geom(*xy)}</body>' for k, xy in spans.items())
    across, deep, tall = (-0.35, 0.35), (0, 0.65), (0, 1.7)
    boards = [box_geom((x - 0.01, x + 0.01), deep, tall) for x in (-0.34, 0.34)]
    boards += [box_geom(across, deep, (z, z + 0.02)) for z in (0, 0.78, 1.68)]
    boards.append(box_geom(across, (0.63, 0.65), tall))
    knob = -0.29 * side
    cupboard = f"""<body name="fridge">{"".join(boards)}
      <site name="Receptacle0" type="box" pos="0 .315 1" size=".32 .285 .2"/>
      <body><joint name="door" pos="{0.35 * side} {-gap} 0" axis="0 0 {side}" range="0 90"/>
        {box_geom(across, (-gap, 0.025 - gap), (0.05, 1.7))}
        {box_geom((knob - 0.01, knob + 0.01), (-gap - 0.04, -gap), (0.8, 0.95))}
      </body></body>"""
    table = f'<body name="island">{box_geom((-1.5, 1.5), (-1.9, -1.2), (0, 0.9))}</body>'
    return write_scene(folder, PLANE + walls + cupboard + table)


@pytest.mark.parametrize(("side", "gap"), [(-1, 0.03), (1, 0.03), (1, 0.07)])
def test_the_arm_goes_in_at_the_side_that_opens_and_not_through_the_hinge(tmp_path, side, gap):
    house = audit.scan(hinge_gap(tmp_path, side, gap))
    (door,) = house.joints.values()
    stances = [each for pose in house.poses(door.id, "reach") for each in approaches(pose)]
    assert house.usable(door.id, "reach")
    assert all(stance.x * side < 0.35 for stance in stances), [s.xy for s in stances]
    assert faults_of(house) == []


def test_loose_furniture_stops_the_arm(tmp_path):
    kit = one_room()
    kit.place(f.shelving(0.9, (0.8,)), 2.5, 3.8)
    assert audit.scan(kit.write(tmp_path / "a")).usable("Kitchen/ShelvingUnit_01")
    kit.place(f.block("ArmChair", 1.0, 1.8, 0.04), 2.5, 3.6, free=True)
    house = audit.scan(kit.write(tmp_path / "b"))
    assert house.why_not("Kitchen/ShelvingUnit_01").startswith("no line of reach")
    assert "Kitchen/ArmChair_01" in house.why_not("Kitchen/ShelvingUnit_01")


def test_an_old_reach_pose_that_needs_its_door_wider_than_it_is_pulled_is_no_yes(demo):
    manifest, door = as_first_released(demo.manifest), demo.joints[FRIDGE_DOOR]
    assert reloaded(manifest).usable(FRIDGE_DOOR)
    for pose in manifest.poses:
        if (pose.target, pose.purpose) == (FRIDGE_DOOR, "open"):
            pose.joint_values[door.name] *= 0.9
    house = reloaded(manifest)
    assert house.usable(FRIDGE_DOOR, "open")
    assert "further open" in house.why_not(FRIDGE_DOOR)
    assert FRIDGE_DOOR not in house.move_to_choices()
    assert FRIDGE_DOOR not in [place.address for place in usable_places(Usability(manifest))]


def test_an_old_joint_with_no_pose_is_not_usable_whatever_its_flag(demo):
    manifest = as_first_released(demo.manifest)
    manifest.poses = [p for p in manifest.poses if (p.target, p.purpose) != (DRAWER, "open")]
    house = reloaded(manifest)
    assert house.joints[DRAWER].usable
    assert not house.usable(DRAWER, "open")
    assert "cannot open" in house.why_not(DRAWER)


def test_the_stored_manifest_keeps_its_true_yeses():
    house = audit.load(Path(__file__).parent / "stored/manifest_1.json")
    assert all(house.usable(pose) for pose in house.manifest.poses if pose.usable)


@pytest.fixture(scope="module")
def aisle(tmp_path_factory):
    """A dishwasher whose door folds down across the straight way along the north wall."""
    kit = one_room(width=6)
    kit.place(f.dishwasher(), 3, 3.7)
    return audit.scan(kit.write(tmp_path_factory.mktemp("aisle")))


@pytest.mark.parametrize("has_files", [True, False])
def test_a_trip_goes_round_the_door_that_its_pose_has_open(aisle, has_files):
    house = aisle if has_files else reloaded(aisle.manifest)
    pose = house.pose("Kitchen/Dishwasher_01/joint_00")
    beyond, full = (6 - pose.x, pose.y), FullModel(aisle.files.xml)
    assert abs(pose.x - 3) > 0.5
    assert house.cost(pose, beyond) == house.cost(beyond, pose) > house.cost(pose.xy, beyond) + 0.3
    assert house.path(pose, beyond).length_m == pytest.approx(house.cost(pose, beyond), abs=0.001)
    drive = audit.drive(house, pose, (*beyond, pose.yaw))
    assert drive.joint_values == pose.joint_values
    assert clean(aisle, drive, full)

    # Planned as if it were shut, the same drive hits it, in our physics and in the full model.
    driver = Driver(reloaded(house.manifest) if not has_files else copy.copy(house))
    driver.house.trips = copy.copy(house.trips)
    driver.house.trips.mesh = lambda _: house.navmesh
    blind = driver.drive(pose, (*beyond, pose.yaw))
    assert blind.contacts == ["Kitchen/Dishwasher_01"]
    straight = audit.drive(house, pose.se2, (*beyond, pose.yaw))
    assert touched_on_the_way(full, aisle, replace(straight, joint_values=pose.joint_values))


def test_a_part_that_the_goal_stands_in_is_shut_first_and_the_trip_says_so(aisle):
    door, inside = "Kitchen/Dishwasher_01/joint_00", (3.0, 2.95)
    assert aisle.trip(door, inside).shut == [door]
    assert aisle.trip(door, "Kitchen").shut == []
    assert door in audit.drive(aisle, door, inside).notes[-1]


def test_the_order_of_opening_does_not_ride_on_the_order_of_keys(tmp_path):
    cupboard = f.cabinet(0.9, 1.0, 0.5)
    drawer = cupboard.body.slide("a_drawer", (0, 0, 1), 0.3)
    drawer.box((-0.3, 0.3), (0.3, 0.32), (-0.2, 0.2)).box((-0.3, 0.3), (0.3, 0.42), (0.2, 0.22))
    drawer.receptacle((-0.28, 0.28), (0.32, 0.42), (-0.2, 0.2))
    kit = one_room()
    kit.place(cupboard, 2.5, 3.7)
    kit.place(f.round_thing("Mug", 0.08, 0.09), 2.5, 3.6, z=0.32, free=True)
    house = audit.scan(kit.write(tmp_path))
    order = ["Kitchen/Cabinet_01/joint_00", "Kitchen/Cabinet_01/joint_01"]
    for manifest in (house.manifest, as_first_released(house.manifest)):
        for reverse in (False, True):
            stored = json.loads(msgspec.json.encode(manifest))
            for pose in stored["poses"]:
                pose["joint_values"] = dict(sorted(pose["joint_values"].items(), reverse=reverse))
            (tmp_path / "saved.json").write_text(json.dumps(stored))
            saved = audit.load(tmp_path / "saved.json")
            assert saved.joints_to_open("inst:thor:Demo_Mug_1:0") == order
            inner = (p for p in usable_places(Usability(saved.manifest)) if p.address == order[1])
            assert {tuple(place.guards) for place in inner} == {tuple(order)}


def test_two_targets_that_are_not_usable_have_no_cost(tmp_path):
    house = audit.scan(with_a_desk((1.0, 1.5)).write(tmp_path))
    one, other = house.poses("Bedroom")[0], house.poses(DESK)[0]
    assert one.island == other.island > 0
    assert house.cost("Bedroom", DESK) == house.cost(one, other) == math.inf
    assert house.cost(DESK, DESK) == math.inf
    with pytest.raises(audit.NoPathError, match="cut off"):
        house.path("Bedroom", DESK)


def test_cost_refuses_a_point_where_the_robot_cannot_stand(aisle):
    assert aisle.cost((0.37, 1), (2, 1)) == pytest.approx(1.62, abs=0.001)
    with pytest.raises(audit.OffMeshError, match=r"0\.28 m off the navmesh"):
        aisle.cost((0.1, 1), (2, 1))
    assert aisle.path((0.1, 1), (2, 1)).start_snap_m == pytest.approx(0.28, abs=0.001)


def test_every_call_takes_a_tuple(demo):
    x, y = point = demo.pose("Kitchen").xy
    assert demo.robot_base_pose(point) == [x, y, 0, 1, 0, 0, 0]
    assert demo.robot_base_pose(np.array([x, y, math.pi]))[3:] == pytest.approx([0, 0, 0, 1])
    assert demo.usable(point)
    assert (demo.why_not(point), demo.pose(point).xy) == (None, point)
    with pytest.raises(audit.UnreachableError, match="off the navmesh"):
        demo.robot_base_pose(demo.objects["Kitchen/Fridge_01"].position[:2])
    for wrong in ((1,), ("a", "b"), None, (math.nan, 1)):
        with pytest.raises(audit.AuditError):
            demo.robot_base_pose(wrong)


def test_addresses_work_in_any_case_unless_that_is_ambiguous(demo):
    volume = demo.objects[DESK].volumes[0]
    assert demo.volumes[volume.id] is demo.volumes[volume.id.upper()] is volume
    assert demo.pose(DRAWER.lower()) == demo.pose(DRAWER)
    assert demo.cost("kitchen", DESK.upper()) == demo.cost("Kitchen", DESK)
    manifest = copy.deepcopy(demo.manifest)
    manifest.rooms.append(replace(demo.rooms["Kitchen"], name="KITCHEN"))
    assert reloaded(manifest).usable("Kitchen")
    with pytest.raises(audit.UnknownNameError, match="'Kitchen' or 'KITCHEN'"):
        reloaded(manifest).usable("kitchen")


def failed_drives(house):
    """Drives to each usable pose from the one before, nearest first, and lists what goes wrong."""
    gap_poses = (gap.pose for gap in house.manifest.gaps if gap.pose)
    poses = [pose for pose in (*house.manifest.poses, *gap_poses) if pose.usable]
    left = {(p.se2, *sorted(p.joint_values.items())): replace(p, alternatives=[]) for p in poses}
    driver, full, failed = Driver(house), FullModel(house.files.xml), []
    here, count = poses[0].se2, len(left)
    while left:
        goal = left.pop(min(left, key=lambda key: math.dist(key[0][:2], here[:2])))
        drive = driver.drive(here, goal)
        if not clean(house, drive, full):
            failed.append((house.label, here, goal.target, goal.se2, drive.cause))
        here = goal.se2
    return count, failed


def test_every_usable_pose_of_the_demo_is_driven_to(demo):
    count, failed = failed_drives(demo)
    assert count > 40
    assert failed == []


@pytest.mark.houses
def test_every_usable_pose_of_every_house_is_driven_to(data):
    names = ("procthor-10k-val", "procthor-objaverse-val", "FloorPlan1")
    houses = [files for name in names for files in Locator(data / "assets").find(name)]
    counts, failed = zip(*(failed_drives(audit.scan(files.xml)) for files in houses), strict=True)
    print(sum(counts), "drives")
    assert len(houses) == 25
    assert sum(counts) > 1000
    assert [each for house in failed for each in house] == []
