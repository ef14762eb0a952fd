"""Every pose, checked in the full MuJoCo model; and proof that the check can fail."""

import copy
import math

import pytest

import audit
from audit.scene.locate import Locator
from benchmarks.brute_force import BruteForce
from benchmarks.pose_coverage import Tally
from tests.full_model import FullModel
from tests.oracle import Oracle, faults_of

DRAWER, FRIDGE_DOOR = "Bedroom/Dresser_01/joint_00", "Kitchen/Fridge_01/joint_01"
TABLE = "Kitchen/DiningTable_01"


@pytest.fixture(scope="module")
def full(demo):
    return FullModel(demo.files.xml)


@pytest.mark.parametrize(
    "robot",
    [
        "rby1",
        "franka",
        audit.Robot("slim disk", radius_m=0.2, footprint_m=(0.8, 0.6), open_threshold=1.0),
        audit.Robot("short", 0.25, (0.3, 0.3), 0.1, 0.6, 0.5, 0.5, 0.5, (0.3, 0.5), (0.2, 0.9)),
    ],
    ids=lambda robot: getattr(robot, "name", robot),
)
def test_every_demo_pose_holds(full, robot):
    house = audit.scan("demo", robot=robot)
    assert {pose.purpose for pose in house.manifest.poses} == {"reach", "open", "room"}
    assert faults_of(house, full) == []


@pytest.mark.houses
def test_every_pose_holds_and_few_are_missed_in_every_house(data):
    names = ("procthor-10k-val", "procthor-objaverse-val", "FloorPlan1")
    houses = [files for name in names for files in Locator(data / "assets").find(name)]
    assert len(houses) == 25
    faults, tallies = {}, {"rby1": Tally(), "franka": Tally()}
    for number, files in enumerate(houses):
        full = FullModel(files.xml)
        for robot, tally in tallies.items():
            house = audit.scan(files.xml, robot=robot)
            faults[files.label, robot] = faults_of(house, full)
            if number % 4 == 0:  # Brute force is slow. The benchmark has it on every house.
                tally.add(house, full)
    assert {key: found for key, found in faults.items() if found} == {}
    for tally in tallies.values():
        assert tally.have.total() >= 0.99 * (tally.have + tally.missed).total(), tally.misses


def _step(stance, ahead):
    stance.x += ahead * math.cos(stance.yaw)
    stance.y += ahead * math.sin(stance.yaw)


def _into_the_table(house):
    pose = house.pose(TABLE)
    pose.x, pose.y = house.objects[TABLE].box[1][0] + 0.1, house.objects[TABLE].position[1]


def _only_a_corner_into_the_dresser(house):
    pose = house.pose("Bedroom/Dresser_01")
    pose.y, pose.yaw = house.objects["Bedroom/Dresser_01"].box[0][1] - 0.36, math.pi / 4


def _into_the_swing(house):
    """Clear of the door both closed and open, but not in between."""
    pose = house.pose(FRIDGE_DOOR, "open")
    pose.x, pose.y, pose.yaw, pose.alternatives = 0.9, 6.6, 0.0, []
    pose.joint_values = {house.joints[FRIDGE_DOOR].name: house.joints[FRIDGE_DOOR].open}


def _half_open(house):
    joint = house.joints[DRAWER]
    house.pose(DRAWER, "open").joint_values[joint.name] = joint.open / 2


def _raised(pose, by):
    pose.point = (*pose.point[:2], pose.point[2] + by)


def _forget(house, target, purpose):
    poses = house.manifest.poses
    poses[:] = [pose for pose in poses if (pose.target, pose.purpose) != (target, purpose)]


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (_into_the_table, "touches diningtable"),
        (_into_the_table, "is off its island"),
        (_only_a_corner_into_the_dresser, "touches dresser"),
        (lambda house: _step(house.pose(TABLE).alternatives[0], 0.3), "touches"),
        (lambda house: _step(house.pose(DRAWER), 0.3), "touches dresser"),
        (_into_the_swing, "on the way"),
        (_half_open, "at 0.500 of its range"),
        (lambda house: _step(house.pose(TABLE), -0.5), "out of reach"),
        (lambda house: _step(house.pose(DRAWER, "open"), -0.3), "out of reach on the way"),
        (lambda house: _raised(house.pose(TABLE), 0.2), "outside Kitchen/DiningTable_01/volume"),
        (lambda house: _raised(house.pose(DRAWER, "open"), 0.4), "thin air"),
        (lambda house: _raised(house.pose("inst:thor:Demo_Pen_1:0"), 0.1), "outside the thing"),
        (lambda house: house.pose(FRIDGE_DOOR).joint_values.clear(), "reaches through fridge"),
        (lambda house: _forget(house, DRAWER, "open"), "no usable pose to open it"),
        (lambda house: _forget(house, TABLE, "reach"), "no pose and no reason"),
    ],
)
def test_the_check_catches_a_spoiled_pose(demo, full, spoil, complaint):
    house = audit.House(copy.deepcopy(demo.manifest))
    spoil(house)
    assert complaint in "\n".join(Oracle(house.manifest, full).faults())


def test_the_check_catches_a_travel_cut_short(demo, full):
    house = audit.House(copy.deepcopy(demo.manifest))
    house.joints[DRAWER].free_travel = 0.5
    assert [fault.split()[0] for fault in Oracle(house.manifest, full).travel_faults()] == [DRAWER]


def test_brute_force_finds_poses_that_are_taken_away(demo, full):
    house = audit.House(copy.deepcopy(demo.manifest))
    _forget(house, DRAWER, "open")
    brute = BruteForce(house.manifest, full)
    assert brute.find_open(house.joints[DRAWER])
    assert brute.find_thing(house.objects["inst:thor:Demo_Mug_1:0"])
    assert all(map(brute.find_volume, house.objects["Bedroom/Dresser_01"].volumes))
