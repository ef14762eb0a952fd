"""What a benchmark asks of a loaded manifest."""

import math
from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import audit
from audit.demo import furniture as f
from audit.demo.kit import HouseKit
from navmesh import AuditError
from standing_poses.tours import MAX_STOPS, cheapest_order

FRIDGE, DRAWER, TABLE = "Kitchen/Fridge_01", "Bedroom/Dresser_01/joint_02", "Kitchen/DiningTable_01"
MUG, EGG = "inst:thor:Demo_Mug_1:0", "inst:thor:Demo_Egg_1:0"


@pytest.fixture(scope="module")
def house(demo):
    return audit.load(demo.file)


def test_rooms_addresses_volumes_and_things_all_have_poses(house):
    volume = house.objects[TABLE].volumes[0].id
    purposes = {"Bedroom": "room", FRIDGE: "reach", DRAWER: "reach", volume: "reach", MUG: "reach"}
    assert {target: house.pose(target).purpose for target in purposes} == purposes
    assert house.pose(DRAWER, "open").purpose == "open"
    assert house.pose("Kitchen/Toaster_01/joint_00").purpose == "open"


def test_furniture_with_nothing_to_reach_gets_a_spot_in_view_of_it(house):
    lamp = next(item for item in house.objects.values() if item.type == "FloorLamp")
    pose = house.pose(lamp.id)
    assert pose.purpose == "room"
    assert math.dist(pose.xy, lamp.position[:2]) <= 1.5
    assert math.isfinite(house.cost("Bedroom", lamp.id))


@pytest.mark.parametrize(
    ("wrong", "right"),
    [("Kitchen/Frige_01", FRIDGE), ("bedrom", "Bedroom"), ("inst:thor:Demo_Mug_1", MUG)],
)
def test_a_wrong_name_gets_a_suggestion(house, wrong, right):
    for ask in (
        house.pose,
        lambda name: house.cost(TABLE, name),
        lambda name: house.path(name, TABLE),
    ):
        with pytest.raises(AuditError, match=f"Did you mean '{right}'"):
            ask(wrong)


def test_costs_are_the_lengths_of_paths(house):
    for start, goal in pairwise([FRIDGE, DRAWER, "Laundry", MUG, (4.5, 3.0)]):
        length = np.hypot(*np.diff(house.path(start, goal).points, axis=0).T).sum()
        assert house.cost(start, goal) == pytest.approx(length, abs=0.002)
        assert house.cost(goal, start) == house.cost(start, goal)
    assert house.cost(FRIDGE, FRIDGE) == 0


def test_a_sequence_costs_the_sum_of_its_legs(house):
    legs = house.cost("Laundry", FRIDGE) + house.cost(FRIDGE, DRAWER)
    assert house.sequence_cost(["Laundry", FRIDGE, DRAWER]) == pytest.approx(legs)
    assert house.sequence_cost([FRIDGE]) == house.sequence_cost([]) == 0


def test_the_cheapest_order_is_the_best_of_all_orders(house):
    targets = [DRAWER, FRIDGE, "Bathroom", TABLE, "Laundry", "LivingRoom"]
    order, cost = house.cheapest_order("Bedroom", targets)
    best = min(house.sequence_cost(["Bedroom", *each]) for each in permutations(targets))
    assert sorted(order) == sorted(targets)
    assert cost == house.sequence_cost(["Bedroom", *order]) == best
    assert house.cheapest_order("Bedroom", []) == ([], 0)


@pytest.mark.parametrize("stops", range(1, 7))
def test_tours_are_exact_on_any_costs(stops):
    costs = np.random.default_rng(stops).uniform(size=(stops + 1, stops + 1))
    tours = {
        order: sum(costs[leg] for leg in pairwise((0, *order)))
        for order in permutations(range(1, stops + 1))
    }
    order, cost = cheapest_order(costs)
    assert tuple(order) == min(tours, key=tours.get)
    assert cost == pytest.approx(min(tours.values()))


def test_a_tour_with_no_path_or_too_many_stops():
    assert cheapest_order(np.array([[0, np.inf], [np.inf, 0]])) == ([1], np.inf)
    with pytest.raises(AuditError, match="limit"):
        cheapest_order(np.zeros((MAX_STOPS + 2, MAX_STOPS + 2)))


def test_move_to_choices_are_all_usable_and_connected(house):
    choices = house.move_to_choices()
    assert {"Kitchen", FRIDGE, DRAWER} <= set(choices)
    assert MUG not in choices
    assert len(set(choices)) == len(choices)
    assert all(house.pose(choice).usable for choice in choices)
    assert math.isfinite(house.sequence_cost(choices))


def test_robot_base_pose_is_a_position_and_a_quaternion_with_w_first(house):
    pose = house.pose(DRAWER)
    x, y, z, w, *vector = house.robot_base_pose(DRAWER)
    assert (x, y, z) == (pose.x, pose.y, 0)
    ahead = Rotation.from_quat([*vector, w]).apply([1, 0, 0])
    assert ahead == pytest.approx([math.cos(pose.yaw), math.sin(pose.yaw), 0])
    assert house.robot_base_pose(pose) == house.robot_base_pose(DRAWER)


def test_the_frankas_pedestal_follows_the_height_of_its_target():
    house = audit.scan("demo", robot="franka")
    assert house.robot_base_pose(TABLE)[2] == pytest.approx(house.pose(TABLE).point[2] - 0.75)


def test_walls_and_closed_doors_hide_and_open_ones_do_not(house):
    on_table, egg = (1.9, 5.1, 0.8), np.mean(house.objects[EGG].box, axis=0)
    assert house.visible(TABLE, on_table) is True
    assert house.visible("Bedroom/Dresser_01", on_table) is False
    assert house.visible(EGG, egg)
    assert not house.visible(house.pose(EGG).xy, egg)
    assert house.visible(TABLE, [on_table, egg]).tolist() == [True, False]


@pytest.mark.parametrize("point", [(1, 2), (1, 2, math.nan)])
def test_sight_refuses_what_is_not_a_point(house, point):
    with pytest.raises(AuditError, match="finite"):
        house.visible(TABLE, point)


def test_a_ten_room_manifest_is_under_two_megabytes(tmp_path):
    kit = HouseKit()
    for k in range(10):
        left, right = 4 * k, 4 * k + 4
        kit.room("Bedroom", [(left, 0), (right, 0), (right, 5), (left, 5)])
        kit.wall((left, 0), (left, 5), [(2, 3)])
        kit.place(f.chest("Dresser", 1.2, 0.85, 0.45, 3, 2), left + 1, 4.7)
        kit.place(f.shelving(0.9, (0.4, 0.8, 1.2)), left + 3, 4.8)
        kit.place(f.table("DiningTable", 1.5, 0.75, 0.8), left + 2, 0.5, 90)
        for x in (1.5, 1.8, 2.1, 2.4):
            kit.place(f.round_thing("Cup", 0.08, 0.1), left + x, 0.75, z=0.75, free=True)
    house = audit.scan(kit.write(tmp_path / "tree"), out=tmp_path / "out")
    assert len(house.manifest.poses) > 200
    assert house.file.stat().st_size < 2_000_000


@pytest.mark.houses
@pytest.mark.parametrize("robot", ["rby1", "franka"])
def test_the_ten_room_stand_in_is_under_two_megabytes(data, tmp_path, robot):
    house = audit.scan("val_20", data / "assets", robot, out=tmp_path)
    assert len(house.rooms) == 10
    assert house.file.stat().st_size < 2_000_000
