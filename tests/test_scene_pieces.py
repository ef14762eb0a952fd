"""Groups are split into their pieces, and robots are left out, but nothing else is."""

import pytest

from audit.driving.colliders import source_of
from tests.cabinets import (
    FREE_M2,
    GROUND,
    WALLS,
    body,
    by_body,
    carcass,
    door,
    drawer,
    dresser,
    scan,
    scan_room,
    wall_geoms,
)
from tests.small_scenes import box_geom, findings, write_scene

TABLE = body("table", box_geom((2, 3), (1, 1.7), (0, 0.75)))
BED = box_geom((1.5, 3), (2, 3.85), (0, 1.0))


@pytest.mark.parametrize("names", [("dresser", "bed"), ("a", "b")])
@pytest.mark.parametrize("depth", [1, 3])
def test_furniture_under_one_parent_is_split_into_its_pieces(tmp_path, names, depth):
    group = WALLS + dresser(names[0]) + body(names[1], BED)
    for level in range(depth):
        group = body(f"flat{level}", group)
    house = scan(tmp_path, GROUND, group)
    assert set(by_body(house)) == set(names)
    (joint,) = house.joints.values()
    assert joint.free_travel == pytest.approx(0.25, abs=0.01)
    assert joint.blockers == [by_body(house)[names[1]].id]


@pytest.mark.parametrize("name", ["sofa", "item"])
def test_the_parts_of_one_piece_stay_together(tmp_path, name):
    seat = body("seat", box_geom((1, 3), (1, 1.7), (0.1, 0.45)))
    back = body("back", box_geom((1, 3), (1.7, 1.95), (0.1, 0.9)))
    legs = (body(f"leg{x}", box_geom((x, x + 0.05), (1, 1.05), (0, 0.1))) for x in (1, 2.95))
    assert list(by_body(scan_room(tmp_path, body(name, seat, back, *legs)))) == [name]


def test_a_group_with_an_address_stays_whole_and_one_that_was_split_stays_split(tmp_path):
    def scan_group(out, *children):
        return scan_room(tmp_path, body("suite", *children), out=tmp_path / out)

    whole = scan_group("one", carcass((2.0, 2.6)), drawer("tray"))
    grown = scan_group("one", carcass((2.0, 2.6)), drawer("tray"), TABLE)
    assert list(grown.objects) == list(whole.objects) and list(grown.joints) == list(whole.joints)
    for _ in range(2):
        split = scan_group("two", carcass((2.0, 2.6)), drawer("tray"), TABLE)
        assert set(by_body(split)) == {"suite", "table"} and not split.manifest.retired_ids


def robot(name, prefix=""):
    base = f'<joint name="{prefix}x" type="slide" axis="1 0 0"/>'
    base += f'<joint name="{prefix}y" type="slide" axis="0 1 0"/><joint name="{prefix}turn"/>'
    return body(name, base, box_geom((2, 2.6), (3.2, 3.8), (0.02, 1.2)))


def motors(*joints):
    return (
        "<actuator>" + "".join(f'<position joint="{joint}"/>' for joint in joints) + "</actuator>"
    )


@pytest.mark.parametrize("how", ["plain", "nested", "attached", "on a site"])
def test_a_robot_in_the_scene_is_left_out(tmp_path, how):
    world, head = robot("cart"), motors("x", "y", "turn")
    if how == "nested":
        world = body("lab", world, TABLE)
    elif how == "attached":
        write_scene(tmp_path, world, head, "model")
        head = '<asset><model name="m" file="model.xml"/></asset>'
        world = '<frame><attach model="m" body="cart" prefix="r0/"/></frame>'
    elif how == "on a site":
        world = world.replace("<geom", '<site name="hub"/><geom')
        head = '<actuator><general site="hub" gear="1 0 0 0 0 0"/></actuator>'
    house = scan_room(tmp_path, dresser(), world, head=head)
    assert [(joint.free_travel, joint.usable) for joint in house.joints.values()] == [(1, True)]
    assert [each.subject.removeprefix("r0/") for each in findings(house, "robot-in-scene")] == [
        "cart"
    ]
    assert house.navmesh.contains((2.3, 3.4))


def test_furniture_with_motors_is_no_robot(tmp_path):
    cabinet = body(
        "zork", carcass((3.0, 3.8)), door("a", (3, 3.39)), door("b", (3.41, 3.8), hinge="right")
    )
    head = motors("a_hinge", "b_hinge", "dresser_tray_slide")
    house = scan_room(tmp_path, dresser(), cabinet, head=head)
    assert len(house.joints) == 3 and not findings(house, "robot-in-scene")


def arm(x, y, z):
    """Three links on a foot, leaning, with motors on j0, j1 and j2."""
    links = ""
    for k in (2, 1, 0):
        link = '<geom type="capsule" size=".04" fromto="0 0 0 .3 0 .3"/>'
        at = 'pos=".3 0 .3"' if k else 'pos="0 0 .1"'
        links = body(f"link{k}", f'<joint name="j{k}" range="-2 2"/>', link, links, more=at)
    foot = box_geom((-0.1, 0.1), (-0.1, 0.1), (0, 0.1))
    return body("ur", foot, links, more=f'pos="{x} {y} {z}"')


def robots_in(house):
    return [each.subject for each in findings(house, "robot-in-scene")]


BLOCK = box_geom((2, 2.9), (2, 2.8), (0, 0.8))
LIFT = '<joint name="lift" type="slide" range="0 .3"/>'


@pytest.mark.parametrize(
    ("under", "driven"),
    [
        (BLOCK, ()),
        (body("top", BLOCK) + body("rail", box_geom((2, 2.9), (2, 2.02), (0.8, 0.9))), ()),
        ("<freejoint/>" + BLOCK, ()),
        (LIFT + box_geom((2, 3.4), (2, 2.8), (0.1, 0.8)), ("lift",)),
    ],
    ids=["fixed", "in parts", "free", "rising"],
)
@pytest.mark.parametrize("name", ["rig", "robot_cell"])
def test_what_an_arm_stands_on_stays(tmp_path, name, under, driven):
    rig = body(name, under, arm(2.3, 2.3, 0.8))
    house = scan_room(tmp_path, rig, head=motors("j0", "j1", "j2", *driven))
    assert (robots_in(house), list(by_body(house))) == (["ur"], [name])
    assert not house.navmesh.contains((2.4, 2.4))


def test_the_ground_stays_when_its_body_holds_a_robot(tmp_path):
    lab = body("lab", '<geom type="plane" size="3 2 1"/>', arm(0, 0, 0))
    house = scan(tmp_path, lab, head=motors("j0", "j1", "j2"))
    assert (robots_in(house), house.manifest.house.floor_source) == (["ur"], "plane")


@pytest.mark.parametrize("free", ["", "<freejoint/>"])
def test_a_cupboard_with_motors_on_its_door_and_handle_stays(tmp_path, free):
    lever = box_geom((3.6, 3.7), (3.93, 3.95), (0.7, 0.72))
    handle = body("h", '<joint name="latch" axis="0 1 0" pos="3.7 4 .7" range="0 1"/>', lever)
    cupboard = body("zork", free, carcass((3.0, 3.8)), door("a", (3, 3.8), inside=handle))
    house = scan_room(tmp_path, cupboard, head=motors("a_hinge", "latch"))
    assert not robots_in(house) and not house.navmesh.contains((3.4, 4.2))


@pytest.mark.parametrize("joint", ['type="hinge"', 'type="slide" axis="1 0 0"'])
def test_a_partition_of_three_driven_leaves_stays(tmp_path, joint):
    leaves = ""
    for k in (2, 1, 0):
        leaf = box_geom((k * 0.5, k * 0.5 + 0.49), (0, 0.03), (0.02, 0.9))
        pivot = f'<joint name="j{k}" {joint} pos="{k * 0.5} 0 0" range="0 .5"/>'
        leaves = body(f"leaf{k}", pivot, leaf, leaves)
    screen = body("zork", leaves, more='pos="2 2 0" euler="0 0 .785"')
    house = scan_room(tmp_path, screen, head=motors("j0", "j1", "j2"))
    assert not robots_in(house) and not house.navmesh.contains((2.5, 2.5))


def test_a_free_body_on_driven_wheels_is_a_robot(tmp_path):
    wheel = '<joint name="w{0}" axis="0 1 0" pos="2.3 {0} .1"/><geom size=".1" pos="2.3 {0} .1"/>'
    wheels = (body(f"wheel{y}", wheel.format(y)) for y in (2.0, 2.6))
    rover = body("zork", "<freejoint/>", box_geom((2, 2.6), (2.1, 2.5), (0.05, 0.9)), *wheels)
    house = scan_room(tmp_path, rover, head=motors("w2.0", "w2.6"))
    assert robots_in(house) == ["zork"] and house.navmesh.contains((2.3, 2.3))


def block(name, x, height=0.8):
    return body(name, box_geom(x, (1, 1.6), (0, height)))


@pytest.mark.parametrize(
    ("parts", "objects"),
    [
        (block("fridge", (1, 1.6)) + block("stove", (1.6, 2.2)), {"fridge", "stove"}),
        (body("units", block("oven", (1, 1.6)), block("sink", (1.6, 2.2))), {"oven", "sink"}),
        (box_geom((1, 2), (1, 1.6), (0, 0.75)) + block("chair", (2, 2.4)), {"my_table", "chair"}),
        (block("table_base", (1, 2)) + block("shelves", (2, 2.4)), {"my_table"}),
        (block("side_table", (1, 2)) + block("table_end", (2, 2.4)), {"my_table"}),
    ],
)
def test_pieces_of_several_types_outweigh_their_parents_name(tmp_path, parts, objects):
    assert set(by_body(scan_room(tmp_path, body("my_table", parts)))) == objects


@pytest.mark.parametrize(
    "walls",
    [WALLS, "".join(body("", wall) for wall in wall_geoms()), "".join(wall_geoms())],
    ids=["named", "nameless", "its own"],
)
def test_a_group_with_an_address_is_split_if_it_holds_the_walls(tmp_path, walls):
    out = tmp_path / "out"
    whole = scan_room(tmp_path, body("flat", carcass((2.0, 2.6)), drawer("dresser_tray")), out=out)
    flat = body("flat", walls, dresser(), TABLE)
    fresh = scan(tmp_path, GROUND, flat)
    for _ in range(2):
        house = scan(tmp_path, GROUND, flat, out=out)
        assert house.navmesh.area_m2 == fresh.navmesh.area_m2 < FREE_M2
        assert set(by_body(house)) == {"dresser", "table"}
        assert set(house.manifest.retired_ids) == set(by_body(whole)["flat"].addresses)


def test_a_drive_meets_the_pieces_of_a_group_that_its_manifest_has_whole(tmp_path, monkeypatch):
    with monkeypatch.context() as unsplit:
        unsplit.setattr("audit.scene.pieces._Splitter._is_group", lambda *_: False)
        house = scan(tmp_path, GROUND, body("flat", WALLS, dresser(), TABLE))
    assert list(by_body(house)) == ["flat"]
    boxes = source_of(house).colliders({}).solids.boxes
    assert [2, 1, 0, 3, 1.7, 0.75] in boxes.round(3).tolist()
