"""Small scenes whose right poses and reasons are known. Each is also checked in MuJoCo."""

import math
from itertools import combinations

import numpy as np
import pytest
from msgspec.structs import replace

import audit
from audit.demo import furniture as f
from audit.demo.assets import Asset, Piece
from audit.demo.kit import HouseKit
from audit.house import UnreachableError, approaches
from tests.full_model import FullModel
from tests.oracle import Oracle, faults_of

ROBOT = audit.Robot(radius_m=0.3, footprint_m=(0.5, 0.5))
EAST, NORTH, WEST = 0, 90, 180
TABLE, DRAWER = "Kitchen/DiningTable_01", "Kitchen/Dresser_01/joint_00"
CABINET, DOOR = "Kitchen/Cabinet_01", "Kitchen/Cabinet_01/joint_00"
MUG = "inst:thor:Demo_Mug_1:0"


@pytest.fixture
def kit():
    """An empty kitchen, 6 m square. What is placed in it faces south unless told."""
    kit, corners = HouseKit(), [(0, 0), (6, 0), (6, 6), (0, 6)]
    kit.room("Kitchen", corners)
    kit.walls_round(corners)
    return kit


@pytest.fixture
def scan(kit, tmp_path):
    def run(robot=ROBOT, xml=None):
        house = audit.scan(xml or kit.write(tmp_path), robot=robot)
        assert faults_of(house) == []
        return house

    return run


def refusal(house, target, purpose="reach"):
    (entry,) = [e for e in house.manifest.unreachable if (e.target, e.purpose) == (target, purpose)]
    assert target not in house.move_to_choices()
    with pytest.raises(UnreachableError, match=entry.reason):
        house.pose(target, purpose)
    return entry.reason, entry.blockers


def stances(house, target):
    return [stance for pose in house.poses(target) for stance in approaches(pose)]


def off_facing(pose):
    bearing = math.atan2(pose.point[1] - pose.y, pose.point[0] - pose.x)
    return abs(math.degrees(math.remainder(bearing - pose.yaw, math.tau)))


def dresser():
    """One drawer with 0.4 m of travel. Its handle ends 0.275 m in front of its middle."""
    return f.chest("Dresser", 0.8, 0.5, 0.5, 1, legs=0.2, travel=0.4)


def mug():
    return f.round_thing("Mug", 0.08, 0.09)


def cupboard_with_a_drawer():
    """Its door is 0.9 m wide, and hinged on the west when it faces south."""
    asset = f.cabinet(0.9, 1.0, 0.5)
    drawer = asset.body.slide("drawer", (0, 0, 1), 0.3)
    drawer.box((-0.42, 0.3), (0.3, 0.32), (-0.2, 0.2)).box((-0.42, 0.3), (0.3, 0.42), (0.2, 0.22))
    drawer.receptacle((-0.4, 0.28), (0.32, 0.42), (-0.2, 0.2))
    return asset


def test_a_counter_against_a_thin_wall_is_reached_from_its_own_side(kit, scan):
    kit.wall((1, 3), (5, 3), thickness=0.005)
    kit.place(f.counter(1.2), 3, 2.69, z=0.87)
    house = scan()
    assert house.navmesh.clearance((3, 3.35)) > ROBOT.radius_m
    assert all(stance.y < 3 for stance in stances(house, "Kitchen/CounterTop_01"))
    assert house.pose("Kitchen/CounterTop_01").y < 2.39 - ROBOT.radius_m


def test_a_shelf_behind_a_transparent_collider_has_no_line_of_reach(kit, scan):
    kit.place(f.shelving(0.9, (0.8,)), 3, 5.8)
    pane = kit.place(f.block("ShowerGlass", 1.0, 2.2, 0.01), 3, 5.634)
    for geom in kit.world.iterfind(f"body[@name='{pane}']//geom"):
        geom.set("rgba", "0 0 0 0")
    reason, blockers = refusal(scan(), "Kitchen/ShelvingUnit_01")
    assert reason == "no line of reach"
    assert "Kitchen/ShowerGlass_01" in blockers


def test_a_sealed_table_and_a_boxed_in_table_have_different_reasons(kit, scan):
    kit.walls_round([(0, 0), (2.5, 0), (2.5, 2.5), (0, 2.5)])
    kit.place(f.table("DiningTable", 0.6, 0.75, 0.6), 0.5, 0.5)
    kit.place(f.table("Desk", 0.6, 0.75, 0.6), 5.6, 5.6)
    kit.place(f.block("WashingMachine", 1.4, 0.7, 0.7), 5.25, 4.9)
    kit.place(f.block("ClothesDryer", 0.7, 0.7, 0.7), 4.9, 5.6)
    house = scan()
    assert not any(pose.usable for pose in house.poses(TABLE))
    assert "cut off from the main island" in house.why_not(TABLE)
    assert house.objects[TABLE].volumes[0].covered == 0
    assert house.cost("Kitchen", TABLE) == math.inf
    assert TABLE not in house.move_to_choices()
    with pytest.raises(UnreachableError, match="not usable"):
        house.robot_base_pose(house.poses(TABLE)[0])
    reason, blockers = refusal(house, "Kitchen/Desk_01")
    assert reason == "too far from free floor"
    assert {"Kitchen/WashingMachine_01", "Kitchen/ClothesDryer_01"} <= set(blockers)


@pytest.mark.parametrize("facing", [270, 0, 37, 200])
def test_a_drawer_is_opened_and_reached_from_one_spot_clear_of_it(kit, scan, facing):
    kit.place(dresser(), 3, 3, facing)
    house, front = (
        scan(),
        np.array([math.cos(math.radians(facing)), math.sin(math.radians(facing))]),
    )
    pull, reach = house.pose(DRAWER, "open"), house.pose(DRAWER)
    assert (pull.xy, pull.yaw) == (reach.xy, reach.yaw)
    assert list(pull.joint_values.values()) == [0.4]
    assert np.subtract(pull.xy, 3) @ front > 0.275 + 0.4 + 0.25
    for out in (0.275, 0.675):
        assert math.dist(pull.xy, 3 + out * front) <= ROBOT.open_reach_m + 0.012
    assert off_facing(reach) < 20


@pytest.mark.parametrize(("gap", "share"), [(0.1, 0.25), (0.2, 0.5)])
def test_a_bed_in_front_of_a_drawer_blocks_it(kit, scan, gap, share):
    kit.place(dresser(), 3, 5)
    kit.place(f.bed(), 3, 5 - 0.275 - gap - 1.025, NORTH)
    house = scan()
    joint = house.joints[DRAWER]
    assert joint.free_travel == pytest.approx(share, abs=0.005)
    assert (joint.usable, joint.blockers) == (False, ["Kitchen/Bed_01"])
    assert (
        refusal(house, DRAWER, "open")
        == refusal(house, DRAWER)
        == ("joint blocked", joint.blockers)
    )
    assert any(
        n.subject == DRAWER and "Kitchen/Bed_01" in n.message for n in house.manifest.findings
    )
    joint.free_travel = 0.8
    assert "hits {'bed" in next(Oracle(house.manifest, FullModel(house.files.xml)).travel_faults())


def test_a_loose_chair_does_not_block_a_drawer(kit, scan):
    kit.place(dresser(), 3, 5)
    kit.place(f.seat("Chair", 0.42, 0.44, 0.41, arms=False), 3, 4.4, free=True)
    assert scan().joints[DRAWER].free_travel == 1


def test_a_door_stops_at_a_wall(kit, scan):
    kit.place(f.cabinet(0.6, 0.8, 0.5), 3, 5)
    # From the hinge, at 45 degrees to the closed door. The handle meets it first.
    kit.wall((2.7 + 0.3, 4.732 - 0.3), (2.7 + 1, 4.732 - 1), thickness=0.002)
    expected = (math.pi / 4 - math.atan2(0.022, 0.542)) / (math.pi / 2)
    assert scan().joints[DOOR].free_travel == pytest.approx(expected, abs=0.005)


def test_too_high_and_too_low(kit, scan):
    kit.place(f.counter(1.0), 2, 5.6, z=2.0)
    kit.place(mug(), 4, 3, free=True)
    house = scan(replace(ROBOT, reach_height_m=(0.3, 1.9)))
    assert refusal(house, "Kitchen/CounterTop_01") == ("too high", [])
    assert refusal(house, MUG) == ("too low", [])


def test_a_lid_whose_edge_rises_out_of_reach_cannot_be_opened(kit, scan):
    kit.place(f.hamper(), 3, 3)
    lid = "Kitchen/LaundryHamper_01/joint_00"
    assert scan().pose(lid, "open").usable
    assert refusal(scan(replace(ROBOT, reach_height_m=(0, 0.8))), lid, "open") == ("too high", [])


def test_a_passage_that_fits_the_disk_but_not_the_base(kit, scan):
    kit.wall((0.71, 3), (0.71, 6))
    kit.place(f.table("DiningTable", 0.5, 0.75, 0.5), 0.35, 5.7)
    kit.wall((1.0, 3), (1.0, 6), thickness=0.6)
    assert scan().pose(TABLE).usable
    wide = replace(ROBOT, footprint_m=(0.7, 0.7))
    assert refusal(scan(wide), TABLE)[0] == "no room for the footprint"


def test_a_drawer_behind_a_door_that_the_robot_cannot_open_has_no_pose(kit, scan):
    kit.place(cupboard_with_a_drawer(), 3, 5.7)
    kit.place(mug(), 3, 5.6, z=0.32, free=True)
    drawer, robot = f"{CABINET}/joint_01", replace(ROBOT, open_reach_m=0.85)
    house = scan(robot)
    assert house.joints[drawer].in_front == [DOOR]
    assert len(house.pose(MUG).joint_values) == 2
    # A shorter arm opens the door, but not wide enough to let the drawer out.
    house = scan(replace(ROBOT, open_reach_m=0.72))
    assert house.usable(DOOR, "open")
    assert refusal(house, MUG) == ("no room for the swing", [CABINET])
    # In an alcove, no spot is both clear of the door and in reach of its handle all the way.
    kit.wall((3.52, 6), (3.52, 3.5))
    kit.wall((2.3, 6), (2.3, 3.5))
    house = scan(robot)
    assert house.joints[DOOR].free_travel >= robot.open_threshold
    assert not house.joints[DOOR].usable
    for target, purpose in ((DOOR, "open"), (drawer, "open"), (drawer, "reach"), (MUG, "reach")):
        assert refusal(house, target, purpose)[0] == "no room for the swing"


def test_a_drawer_comes_out_as_far_as_a_half_open_door_lets_it(kit, scan):
    kit.place(cupboard_with_a_drawer(), 3, 5.7)
    kit.place(f.round_thing("FloorLamp", 0.04, 1.6), 2.7, 4.7)
    house = scan(replace(ROBOT, open_threshold=0.15))
    drawer = house.joints[f"{CABINET}/joint_01"]
    assert house.joints[DOOR].blockers == ["Kitchen/FloorLamp_01"]
    assert 0.045 < house.pose(drawer.id, "open").joint_values[drawer.name] < drawer.open


def test_a_seam_in_a_welded_front_is_no_way_in(kit, scan):
    asset = f.shelving(0.9, (0.8,))
    for side in ((-0.45, -0.004), (0.004, 0.45)):
        asset.body.box(side, (0, 1.18), (0.16, 0.165))
    kit.place(asset, 3, 5.8)
    shelf = "Kitchen/ShelvingUnit_01"
    assert refusal(scan(), shelf) == ("no line of reach", [shelf])


def test_a_long_table_is_covered_by_several_poses(kit, scan):
    kit.place(f.table("DiningTable", 2.4, 0.75, 0.6), 3, 3)
    house = scan()
    poses, (volume,) = house.poses(TABLE), house.objects[TABLE].volumes
    top = np.mgrid[1.83:4.17:100j, 2.73:3.27:30j].reshape(2, -1).T
    reached = np.array([np.hypot(*(top - pose.xy).T) <= ROBOT.reach_m for pose in poses])
    assert len(poses) > 2
    assert [pose.covers for pose in poses] == pytest.approx(reached.mean(axis=1), abs=0.04)
    assert volume.covered == pytest.approx(reached.any(axis=0).mean(), abs=0.06)
    assert volume.covered > 0.7
    assert house.pose(TABLE).y < 2.7  # At its front.


def test_each_arm_of_a_u_counter_has_a_pose(kit, scan):
    body = Piece().box((-1.5, 1.5), (0, 0.9), (-1, -0.4))
    body.box((-1.5, -0.9), (0, 0.9), (-0.4, 1)).box((0.9, 1.5), (0, 0.9), (-0.4, 1))
    kit.place(Asset("CounterTop", "U_1", body), 3, 4.96)
    points = np.array([pose.point for pose in scan().poses("Kitchen/CounterTop_01")])
    x, y, z = points.T
    assert (z > 0.9).all()
    assert ((x < 2.1) & (y < 5.3)).any()
    assert ((x > 3.9) & (y < 5.3)).any()
    assert ((abs(x - 3) < 0.9) & (y > 5.36)).any()


def test_a_mug_in_a_drawer_needs_it_open_and_one_on_top_does_not(kit, scan):
    kit.place(dresser(), 3, 5.7)
    kit.place(mug(), 3, 5.6, z=0.243, free=True)
    kit.place(mug(), 3, 5.6, z=0.5, free=True)
    house = scan()
    inside, on_top = house.pose(MUG), house.pose("inst:thor:Demo_Mug_1:1")
    assert inside.xy == house.pose(DRAWER).xy
    assert inside.joint_values == {house.joints[DRAWER].name: 0.4}
    assert inside.point[:2] == pytest.approx((3, 5.2))
    assert (on_top.xy, on_top.joint_values) == (house.pose("Kitchen/Dresser_01").xy, {})


@pytest.mark.parametrize("z", [0.0, 0.75], ids=["floor", "table"])
def test_a_flat_card_is_reached_and_not_stood_on(kit, scan, z):
    kit.place(f.table("DiningTable", 0.6, 0.75, 0.6), 3, 3 if z else 5)
    kit.place(f.block("CreditCard", 0.085, 0.001, 0.054), 3, 2.9, z=z, free=True)
    for stance in stances(house := scan(), card := "inst:thor:Demo_CreditCard_1:0"):
        assert math.dist(stance.xy, (3, 2.9)) > ROBOT.turning_radius_m
    assert off_facing(house.pose(card)) < 20


def test_alternatives_come_from_other_sides_and_offer_clearance(kit, scan):
    kit.place(f.table("DiningTable", 0.5, 0.75, 0.5), 3, 3)
    kit.wall((2.66, 2), (2.66, 2.6))
    house = scan()
    choices = stances(house, TABLE)
    bearings = [math.atan2(choice.y - 3, choice.x - 3) for choice in choices]
    assert len(choices) == 4
    for one, other in combinations(bearings, 2):
        assert abs(math.remainder(one - other, math.tau)) > math.radians(29.9)
    most = max(choice.clearance_m for choice in choices)
    assert house.pose(TABLE).clearance_m < most
    roomy = house.pose(TABLE, min_clearance_m=most)
    assert roomy.clearance_m == most
    with pytest.raises(UnreachableError, match=f"the most is {most:g} m"):
        house.pose(TABLE, min_clearance_m=most + 0.01)


def test_clearance_is_the_gap_round_the_footprint(demo):
    full, robot = FullModel(demo.files.xml), demo.robot
    full.collide_only(full.boxes, full.colliders)
    for stance in (each for pose in demo.manifest.poses for each in approaches(pose)):
        # Grown by this much on each side, its corners move out by the clearance.
        grown = np.add(robot.footprint_m, 2**0.5 * stance.clearance_m)
        full.stand([stance], replace(robot, footprint_m=tuple(grown)), 0.0)
        assert full.contacts(stance.joint_values) == {}, stance


def test_poses_keep_out_of_doorways_and_in_their_own_room(tmp_path):
    kit = HouseKit()
    kit.room("Kitchen", [(0, 0), (4, 0), (4, 4), (0, 4)])
    kit.room("Bedroom", [(4, 0), (8, 0), (8, 4), (4, 4)])
    kit.wall((4, 0), (4, 4), [(1.5, 2.5)])
    kit.place(f.doorway(1.0), 4.001, 2, EAST, opened=True)
    # Its front faces the doorway.
    kit.place(f.table("DiningTable", 0.5, 0.75, 0.5), 3.7, 1.1, NORTH)
    house = audit.scan(kit.write(tmp_path), robot=ROBOT)
    assert house.pose(TABLE).x < 3.6
    assert max(stance.y for stance in stances(house, TABLE)) > 1.65


def wardrobe(sliding):
    """Two leaves in front of one shelf."""
    body = f.shelving(1.2, (0.8,)).body
    for side, front in ((-1, 0.165), (1, 0.19 if sliding else 0.165)):
        leaf = (
            body.slide(f"leaf{side}", (-side, 0, 0), 0.55)
            if sliding
            else body.hinge(f"leaf{side}", (0.6 * side, 0, 0.185), (0, side, 0))
        )
        leaf.box((0.001 * side, 0.6 * side), (0.02, 1.18), (front, front + 0.02))
    return Asset("Wardrobe", f"Wardrobe_{sliding:d}", body)


@pytest.mark.parametrize("sliding", [False, True], ids=["hinged", "sliding"])
def test_each_of_two_leaves_is_a_way_in(kit, scan, sliding):
    kit.place(wardrobe(sliding), 3, 5.8)
    kit.place(mug(), 3.3, 5.75, z=0.8, free=True)
    house = scan()
    for joint in house.objects["Kitchen/Wardrobe_01"].joints:
        assert list(house.pose(joint.id, "open").joint_values) == [joint.name]
        assert list(house.pose(joint.id).joint_values) == [joint.name]
    assert house.pose(MUG).joint_values


@pytest.mark.parametrize("seed", range(12))
def test_poses_hold_among_furniture_strewn_at_random(kit, scan, seed):
    rng, placed = np.random.default_rng(seed), []
    assets = [f.fridge(), f.dishwasher(), f.desk(), f.hamper(), dresser(), f.toaster()]
    assets += [wardrobe(True), wardrobe(False), cupboard_with_a_drawer(), f.toilet()]
    for asset in assets:
        free = (xy for xy in rng.uniform(0.6, 5.4, (999, 2)) if _apart(xy, placed))
        placed.append(next(free))
        kit.place(asset, *placed[-1], rng.uniform(0, 360), free=rng.random() < 0.2)
    assert len(scan(["rby1", "franka", ROBOT][seed % 3]).manifest.poses) > 15


def _apart(xy, others):
    return all(math.dist(xy, other) > 1.15 for other in others)


PLAIN = """
<mujoco>
  <worldbody>
    <geom type="plane" size="4 4 .1"/>
    <body name="table" pos="-2 0 0" euler="0 0 {turn}">
      <geom type="box" size=".5 .3 .02" pos="0 0 .73"/>
      <geom type="cylinder" size=".05 .355" pos="0 0 .355"/>
    </body>
    <body name="cabinet" pos="1.5 0 0" euler="0 0 {turn}">
      <geom type="box" size=".25 .3 .01" pos="0 0 .3"/>
      <geom type="box" size=".25 .3 .01" pos="0 0 .89"/>
      <geom type="box" size=".25 .01 .45" pos="0 .29 .45"/>
      <geom type="box" size=".25 .01 .45" pos="0 -.29 .45"/>
      <geom type="box" size=".01 .3 .45" pos="-.24 0 .45"/>
      <body pos=".26 {hinge} .6">
        <joint name="door" axis="0 0 1" range="{swing}"/>
        <geom type="box" size=".009 .3 .3" pos="0 {leaf} 0"/>
      </body>
    </body>
    <body name="dresser" pos="0 2.3 0" euler="0 0 {turn}">
      <geom type="box" size=".25 .3 .01" pos="0 0 .69"/>
      <geom type="box" size=".25 .3 .24" pos="0 0 .24"/>
      <body pos="0 0 .5">
        <joint name="drawer" type="slide" axis="-1 0 0" range="-.35 0"/>
        <geom type="box" size=".24 .28 .005"/>
        <geom type="box" size=".01 .28 .085" pos=".25 0 .08"/>
        <geom type="capsule" size=".01" fromto=".28 -.05 .1 .28 .05 .1"/>
      </body>
    </body>
    <body name="mug" pos="0 2.3 .536"><freejoint/><geom type="sphere" size=".03"/></body>
  </worldbody>
</mujoco>
"""


@pytest.mark.parametrize(("turn", "side"), [(0, 1), (31, -1), (135, 1), (-107, -1)])
@pytest.mark.parametrize("robot", ["rby1", "franka"])
def test_plain_mjcf_furniture_at_any_angle(tmp_path, scan, turn, side, robot):
    xml, swing = tmp_path / "plain.xml", "0 100" if side > 0 else "-100 0"
    xml.write_text(PLAIN.format(turn=turn, hinge=0.3 * side, leaf=-0.3 * side, swing=swing))
    house = scan(robot, xml)
    by_body = {item.body: item for item in house.objects.values()}
    assert house.pose(by_body["table"].id).point[2] > 0.75
    assert list(house.pose(by_body["mug"].id).joint_values) == ["drawer"]
    for body, name, height in (("cabinet", "door", 0.31), ("dresser", "drawer", 0.505)):
        (joint,) = by_body[body].joints
        (volume,) = [volume for volume in by_body[body].volumes if volume.requires]
        assert (volume.height_m, volume.requires, joint.role) == (height, [joint.id], name)
        assert list(house.pose(joint.id, "open").joint_values) == [name]
        assert house.pose(joint.id).volume == volume.id
