"""Scenes that others built: a transcription of the released FloorPlan1, and two kitchens."""

import re
from functools import cache

import pytest

import audit
from tests.oracle import faults_of
from tests.pushing import pushed_share
from tests.rays import Rays

pytestmark = pytest.mark.houses

FLOOR_PLAN = "released/scenes/ithor/FloorPlan1_physics.xml"
ROBOCASA = "real/robocasa/kitchen.xml"
scanned = cache(audit.scan)


def opening_joints(house):
    return [joint for joint in house.joints.values() if joint.role in ("door", "drawer", "lid")]


def test_every_door_of_the_floor_plan_opens_fully_and_has_a_pose_or_a_reason(data):
    house = scanned(data / FLOOR_PLAN)
    assert [joint.free_travel for joint in house.joints.values()] == [1] * 30
    cabinets = [item for item in house.objects.values() if item.type == "Cabinet"]
    doors = [joint for item in cabinets for joint in item.joints]
    assert (len(cabinets), len(doors)) == (9, 14)
    assert all(
        item.volumes and all(v.requires and v.opaque for v in item.volumes) for item in cabinets
    )
    answered = {(each.target, each.purpose) for each in house.manifest.poses}
    answered |= {(each.target, each.purpose) for each in house.manifest.unreachable}
    for joint in opening_joints(house):
        assert {(joint.id, "open"), (joint.id, "reach")} <= answered
    assert faults_of(house) == []


def test_the_floor_plans_addresses_read_as_types(data):
    house = scanned(data / FLOOR_PLAN)
    furniture = [item for item in house.objects.values() if item.kind != "pickup"]
    assert all(re.fullmatch(r"Kitchen/[A-Za-z]+_\d\d", item.id) for item in furniture)
    types = [item.type for item in furniture]
    assert [types.count(kind) for kind in ("Sink", "Faucet", "Floor", "CounterTop")] == [1, 1, 1, 2]
    assert house.pose("Kitchen/Sink_01").point[2] < 1
    assert not any(re.search("Wall|Floor|Ceiling|Light", name) for name in house.move_to_choices())


@pytest.mark.parametrize("asset", ["Plate_1", "Cup_1", "Wine_Bottle_1"])
def test_what_is_in_an_upper_cabinet_is_hidden_by_its_doors(data, asset):
    house = scanned(data / FLOOR_PLAN)
    item, rays = house.objects[f"inst:thor:{asset}:0"], Rays(house)
    assert item.hidden and all("/Cabinet_" in joint for joint in item.hidden_by)
    assert rays.eyes_on(item, seam_m=0.01) == 0
    rays.set_joints({house.joints[door].name: house.joints[door].open for door in item.hidden_by})
    assert rays.eyes_on(item) > 50


def test_robocasa_has_its_floor_and_its_doors_open(data):
    house = scanned(data / ROBOCASA)
    assert (house.manifest.house.floor_z, len(house.navmesh.islands)) == (0, 1)
    assert house.navmesh.area_m2 == pytest.approx(9.6, abs=0.1)
    square = [joint for joint in opening_joints(house) if joint.free_travel < 0.67]
    assert square and all(joint.opened_at < joint.free_travel for joint in square)
    assert any(joint.usable for joint in square)
    assert faults_of(house) == []


@pytest.mark.parametrize("scene", [FLOOR_PLAN, ROBOCASA])
def test_doors_go_as_far_as_a_push_takes_them(data, scene):
    house = scanned(data / scene)
    stopped = [joint for joint in opening_joints(house) if joint.free_travel < 0.9]
    joints = stopped or [joint for joint in opening_joints(house) if "Cabinet" in joint.id][::3]
    beyond = sorted(pushed_share(data / scene, joint) - joint.free_travel for joint in joints)
    # Contacts are soft, so one handle may slip past another. No door may stop sooner than we say.
    assert beyond[0] > -0.01 and beyond[len(beyond) // 2] < 0.04


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_kitchen_under_one_body_is_its_furniture(data, number):
    house = scanned(data / f"real/furniture_sim/kitchen/kitchen{number}.xml")
    assert sorted(item.type for item in house.objects.values()) == [
        *("Cabinet", "Cabinet", "CounterTop", "Kettle", "Microwave", "Oven", "Sink")
    ]
    assert house.pose("Room_01/CounterTop_01") and house.manifest.house.floor_z == pytest.approx(
        0, abs=0.005
    )
