import json
import math
from itertools import groupby

import numpy as np
import pytest
import shapely

import audit
from audit.calibration.measuring import measure_base
from audit.demo import furniture
from audit.driving.driver import Driver
from navmesh import ROBOTS, NoPathError, bake
from navmesh.following import Follower
from navmesh.routes import plan_route
from tests.full_model import FullModel, touched_on_the_way
from tests.small_houses import one_room, two_rooms

RBY1 = ROBOTS["rby1"]
PACES = ["molmospaces", "holonomic"]


def test_the_expert_takes_11_6_seconds_for_5_m_and_two_right_angles():
    base = measure_base(RBY1, "molmospaces", None)
    assert base.reference_drive_s == pytest.approx(11.6, rel=0.05)
    assert base.cruise_mps == pytest.approx(0.625, rel=0.02)
    assert base.turn_radps == pytest.approx(math.radians(50), rel=0.03)
    assert "Simulated" in base.label and "best case" in base.label


@pytest.mark.parametrize("doorway", [(0.2, 1.0), (0.2, 1.25)], ids=["tight", "wide"])
def test_the_expert_turns_on_the_spot_only_before_and_after_the_way(tmp_path, doorway):
    house = audit.scan(two_rooms(doorway=doorway).write(tmp_path))
    start, goal = (3.2, 3.2, 1.0), (4.8, 3.2, 0.0)
    route = plan_route(house.navmesh, RBY1, start, goal, "molmospaces")
    follower, pose, actions = Follower(route, RBY1), start, []
    while not follower.done:
        actions.append(follower.action)
        pose = follower.step(pose)
    assert [action for action, _ in groupby(actions)] == ["turn", "follow", "turn"]
    drive = audit.drive(house, start, goal)
    assert drive.arrived and not drive.contacts


@pytest.mark.parametrize("pace", PACES)
def test_turning_from_170_to_minus_170_degrees_takes_20(tmp_path, pace):
    house = audit.scan(one_room().write(tmp_path))
    drive = audit.drive(house, (2, 2, math.radians(170)), (2, 2, math.radians(-170)), pace)
    yaws = np.degrees(np.unwrap(np.array(drive.trajectory)[:, 3]))
    assert drive.arrived
    assert yaws[-1] - yaws[0] == pytest.approx(20, abs=3)
    assert np.ptp(yaws) < 25


@pytest.mark.parametrize("pace", PACES)
def test_a_drive_across_the_demo_arrives_and_stays_clear_in_the_full_model(demo, pace):
    drive = audit.drive(demo, "Kitchen/Fridge_01", "Bedroom/Dresser_01/joint_02", pace)
    goal, (_, x, y, yaw) = demo.pose("Bedroom/Dresser_01/joint_02"), drive.trajectory[-1]
    assert drive.arrived and not drive.contacts and drive.cause is None
    assert math.hypot(x - goal.x, y - goal.y) <= 0.05
    assert abs(math.remainder(yaw - goal.yaw, math.tau)) <= math.radians(3)
    assert drive.geodesic_m - 0.05 <= drive.distance_m <= 1.4 * drive.geodesic_m
    assert drive.joint_values == demo.pose("Kitchen/Fridge_01").joint_values | goal.joint_values
    assert touched_on_the_way(FullModel(demo.files.xml), demo, drive, every=1) == set()


def test_the_holonomic_pace_keeps_the_profiles_limits(demo):
    rows = np.array(audit.drive(demo, "Laundry", "Bedroom/Desk_01", "holonomic").trajectory)[::10]
    velocity = np.diff(rows[:, 1:3], axis=0) / 0.2
    assert 0.8 < np.hypot(*velocity.T).max() <= 1.03 * RBY1.speed_mps
    assert np.abs(np.diff(np.unwrap(rows[:, 3]))).max() / 0.2 <= 1.03 * RBY1.turn_radps
    assert np.hypot(*np.diff(velocity, axis=0).T).max() / 0.2 <= 1.15 * RBY1.accel_mps2


@pytest.mark.parametrize("pace", PACES)
def test_it_lines_up_for_a_doorway_only_just_wider_than_the_disk(tmp_path, pace):
    house = audit.scan(two_rooms(doorway=(1.6, 2.33)).write(tmp_path))
    drive = audit.drive(house, (3.2, 0.7, 2.0), (4.8, 3.3, -1.0), pace)
    assert drive.arrived and not drive.contacts


def test_a_drive_through_an_obstacle_reports_the_contact_and_tries_other_poses(tmp_path):
    kit = two_rooms()
    kit.place(furniture.table("Desk", 1.0, 0.75, 0.6), 6, 3.6)
    open_way = audit.scan(kit.write(tmp_path / "a"))
    kit.place(furniture.block("Chair", 0.5, 0.9, 0.5), 4, 0.7)
    driver = Driver(audit.scan(kit.write(tmp_path / "b")))
    driver.house = open_way  # It plans as if the chair were not there.
    drive = driver.drive("LivingRoom", "Bedroom/Desk_01")
    assert not drive.arrived
    assert drive.contacts == ["LivingRoom/Chair_01"]
    assert "Stuck" in drive.cause and "Chair_01" in drive.cause
    assert "alternative pose 1" in drive.notes[0]


def test_a_way_that_only_the_disk_passes_is_refused_with_its_place():
    corridor = shapely.box(0, 0, 3, 0.72) | shapely.box(2.28, 0, 3, 3)
    long_robot = audit.Robot(footprint_m=(1.3, 0.61))
    with pytest.raises(NoPathError, match="corners"):
        plan_route(
            bake(corridor, []), long_robot, (0.8, 0.36, 0), (2.64, 2.2, math.pi / 2), "holonomic"
        )


@pytest.mark.parametrize("pace", PACES)
def test_the_follower_needs_no_simulator_and_waits_for_a_base_that_lags(pace):
    route = plan_route(bake(shapely.box(0, 0, 6, 6), []), RBY1, (1, 1, 3.0), (4, 5, -3.0), pace)
    follower, pose = Follower(route, RBY1, pace), (1.0, 1.0, 3.0)
    while not follower.done:
        pose = follower.step(pose)
    assert pose[:2] == pytest.approx((4, 5))
    frozen = Follower(route, RBY1, pace)
    targets = [frozen.step((1.0, 1.0, 3.0)) for _ in range(400)]
    assert frozen.stuck and math.dist(targets[-1][:2], (1, 1)) < 0.3


ROBOT_MODEL = """<mujoco><compiler angle="radian"/><option integrator="implicitfast"/>
  <worldbody><site name="world"/>
  <body name="robot_0/base" pos="{offset} 0">
    <joint name="robot_0/base_x" type="slide" axis="1 0 0"/>
    <joint name="robot_0/base_y" type="slide" axis="0 1 0"/>
    <joint name="robot_0/base_theta" axis="0 0 1" range="-3.1416 3.1416"/>
    <site name="base"/><geom type="cylinder" size="{radius} 0.2" pos="0 0 0.25" mass="150"/>
    <body pos="0 0 1"><joint name="arm" axis="0 1 0"/>
      <geom size="0.05" pos="0.15 0 0" mass="1"/></body>
  </body></worldbody>
  <actuator><position joint="arm" kp="500" dampratio="1"/>{servos}</actuator></mujoco>"""
BY_JOINT = """<position joint="robot_0/base_x" kp="25000" kv="2000"/>
  <position joint="robot_0/base_y" kp="25000" kv="2000"/>
  <position joint="robot_0/base_theta" kp="5000" kv="200" ctrlrange="-3.1416 3.1416"/>"""
BY_SITE = """<position site="base" refsite="world" gear="1 0 0 0 0 0" kp="25000" kv="2000"/>
  <position site="base" refsite="world" gear="0 1 0 0 0 0" kp="25000" kv="2000"/>
  <position site="base" refsite="world" gear="0 0 0 0 0 1" kp="5000" kv="200"
    ctrlrange="-3.1416 3.1416"/>"""


def robot_file(folder, servos, radius=0.3, offset="0.5 -0.2"):
    file = folder / "robot.xml"
    file.write_text(ROBOT_MODEL.format(servos=servos, radius=radius, offset=offset))
    return file


@pytest.mark.parametrize("servos", [BY_JOINT, BY_SITE, ""], ids=["joints", "sites", "none"])
def test_a_users_model_drives_across_the_yaw_wrap(tmp_path, servos):
    house = audit.scan(two_rooms().write(tmp_path))
    drive = audit.drive(house, (6, 2, 2.6), (2, 2, -2.6), robot_model=robot_file(tmp_path, servos))
    ours = audit.drive(house, (6, 2, 2.6), (2, 2, -2.6))
    assert drive.arrived and not drive.contacts and drive.base == "robot.xml"
    assert drive.trajectory[-1][1:] == pytest.approx((2, 2, -2.6), abs=0.05)
    assert drive.duration_s == pytest.approx(ours.duration_s, rel=0.1)


def test_a_users_model_that_is_wider_than_its_profile_hits_the_doorway(tmp_path):
    house = audit.scan(two_rooms().write(tmp_path))
    drive = audit.drive(
        house, "Bedroom", "LivingRoom", robot_model=robot_file(tmp_path, BY_JOINT, 0.6)
    )
    assert not drive.arrived and drive.contacts[0].startswith("structure:wall")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("base_theta", "yaw", "one joint named base_theta"),
        (
            '<position joint="robot_0/base_x" kp="25000" kv="2000"/>',
            '<motor joint="robot_0/base_x"/>',
            "position servo",
        ),
        ("<geom ", '<geom contype="0" conaffinity="0" ', "no colliders"),
        ("</mujoco>", "", "cannot load"),
    ],
)
def test_a_model_that_cannot_be_driven_says_why(demo, tmp_path, old, new, message):
    file = robot_file(tmp_path, BY_JOINT)
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(audit.AuditError, match=message):
        audit.drive(demo, "Kitchen", "Bedroom", robot_model=file)


def test_the_command_traces_plots_and_animates_from_a_manifest_alone(cli, demo, tmp_path):
    words = ("--trace", "t", "--plot", "d.png", "--gif", "d.gif", "--json")
    drive = json.loads(cli("drive", demo.file, "Kitchen", "Kitchen/Sink_01", *words).stdout)
    assert drive["arrived"] and len(drive["trajectory"][0]) == 4
    lines = [json.loads(line) for line in (tmp_path / "t/trace.jsonl").read_text().splitlines()]
    assert [line["step"] for line in lines] == list(range(1, len(lines) + 1))
    assert [line["function"] for line in lines[:2]] == ["choose_pose", "plan"]
    assert {"turn", "follow"} <= {line["function"] for line in lines}
    for line in lines:
        assert line["result"]["ok"] and line["duration_ms"] >= 0 and line["arguments"]
        assert (tmp_path / "t" / line["before"]).read_bytes().startswith(b"\x89PNG")
        assert (tmp_path / "t" / line["after"]).exists()
    assert (tmp_path / "d.gif").read_bytes().startswith(b"GIF")
    assert (tmp_path / "d.png").stat().st_size > 10_000


def test_a_trace_records_the_step_that_failed(tmp_path):
    house = audit.scan(two_rooms(doorway=(1, 1.5)).write(tmp_path))
    with pytest.raises(NoPathError):
        audit.drive(house, "LivingRoom", "Bedroom", trace=tmp_path / "t")
    (line,) = map(json.loads, (tmp_path / "t/trace.jsonl").read_text().splitlines())
    assert not line["result"]["ok"] and "cut off" in line["result"]["error"]


@pytest.mark.houses
@pytest.mark.parametrize("pace", PACES)
def test_drives_in_stand_in_houses_touch_nothing(data, pace):
    houses = [audit.scan(f"procthor-10k-val/val_{k}", data / "assets") for k in (3, 7, 16)]
    calibration = audit.calibrate(*houses, pace=pace, drives=60)
    drives = calibration.drives
    assert drives.with_contact == 0
    assert drives.arrived + len(drives.mishaps) == drives.count == 60
    assert drives.arrived >= 58
    assert calibration.timing_model.held_out_error <= 0.05


@pytest.mark.parametrize("pace", PACES)
def test_it_slides_sideways_out_of_a_slot_with_millimetres_to_spare(tmp_path, pace):
    kit = one_room()
    for x in (1.5 - 0.606, 1.5 + 0.606):
        kit.place(furniture.block("WashingMachine", 0.5, 0.85, 1.2), x, 0.65)
    house = audit.scan(kit.write(tmp_path))
    for trip in (((1.502, 0.5, 0.005), (4, 3, 1)), ((4, 3, 1), (1.502, 0.5, 0.005))):
        drive = audit.drive(house, *trip, pace)
        assert drive.arrived and not drive.contacts


def test_a_goal_inside_furniture_is_not_arrived_at(demo):
    drive = audit.drive(demo, "Bedroom", (8.4, 1.3))
    assert not drive.arrived and "cannot stand there" in drive.cause and "moved" in drive.notes[0]
