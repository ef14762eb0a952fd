"""Where the floor is, and how high, in scenes that say more or less about it."""

import pytest

from audit.demo.kit import HouseKit
from tests import cabinets
from tests.cabinets import FREE_M2, GROUND, WALLS, body, by_body, scan, scan_room, site
from tests.small_scenes import PLANE, box_geom, findings, read, scan_kit, scan_scene, write_scene

ENDLESS = '<geom type="plane" size="0 0 1"/>'
SEEN = 'contype="0" conaffinity="0"'


def walls(name="walls", doorway=0.0):
    """Round a room from (0, 0) to (4, 3)."""
    sides = [
        ((-0.1, 0), (0, 3)),
        ((4, 4.1), (0, 3)),
        ((0, 4), (3, 3.1)),
        ((0, 1), (-0.1, 0)),
        ((1 + doorway, 4), (-0.1, 0)),
    ]
    return f'<body name="{name}">{"".join(box_geom(*side) for side in sides)}</body>'


def slab(name, top=0.0, more=""):
    return f'<body name="{name}">{box_geom((-1, 5), (-1, 4), (top - 0.1, top), more)}</body>'


@pytest.mark.parametrize(
    ("world", "source", "z", "area"),
    [
        (slab("floor", 0.04), "floor fixture", 0.04, 30),
        (ENDLESS + slab("floor_collision", 0.04), "floor fixture", 0.04, 30),
        (ENDLESS + slab("Floor", 0.01, SEEN), "floor fixture", 0, 30),
        (slab("deck", 0.5), "floor fixture", 0.5, 30),
        (ENDLESS + walls(), "walls", 0, 4.2 * 3.2),
        (ENDLESS + walls(doorway=0.9), "walls", 0, 4.2 * 3.2),
        (ENDLESS + walls("shell"), "walls", 0, 4.2 * 3.2),
        (slab("deck") + walls(), "walls", 0, 4.2 * 3.2),
        ('<geom type="plane" size="2 3 1" pos="0 0 .043"/>', "plane", 0.043, 24),
        (ENDLESS + box_geom((0, 1), (0, 1)), "unknown", 0, 25),
    ],
    ids=[
        "fixture",
        "fixture over a plane",
        "visual fixture",
        "nameless slab",
        "walls",
        "open front door",
        "nameless walls",
        "walls on a slab",
        "plane",
        "nothing",
    ],
)
def test_floor_sources(tmp_path, world, source, z, area):
    house = scan_scene(tmp_path, world)
    assert (house.manifest.house.floor_source, house.manifest.house.floor_z) == (source, z)
    assert [room.area_m2 for room in house.rooms.values()] == pytest.approx([area], rel=0.01)
    assert bool(findings(house, "floor-unknown")) == (source == "unknown")
    assert house.navmesh.contains((1.5, 1.5))


def test_a_concave_room_mesh_is_not_its_hull(tmp_path):
    kit = HouseKit()
    kit.room("Kitchen", [(0, 0), (4, 0), (4, 2), (2, 2), (2, 4), (0, 4)])
    house = scan_kit(kit, tmp_path)
    assert (house.manifest.house.floor_source, house.rooms["Kitchen"].area_m2) == (
        "room meshes",
        12,
    )
    assert house.navmesh.contains([(1, 3), (2.5, 2.5)]).tolist() == [True, False]


def test_rooms_with_a_hairline_between_them_are_joined(tmp_path):
    kit = HouseKit()
    kit.room("Kitchen", [(0, 0), (3, 0), (3, 3), (0, 3)])
    kit.room("LivingRoom", [(3.001, 0), (6, 0), (6, 3), (3.001, 3)])
    house = scan_kit(kit, tmp_path)
    assert house.cost((1, 1), (5, 1)) == 4
    assert [(link.kind, link.rooms) for link in house.manifest.connections] == [
        ("open", ["Kitchen", "LivingRoom"])
    ]


@pytest.mark.parametrize(
    ("number", "room"), [(1, "Kitchen"), (201, "LivingRoom"), (330, "Bedroom"), (407, "Bathroom")]
)
def test_an_ithor_floor_stops_at_its_walls(tmp_path, number, room):
    site = '<site name="FloorReceptacle0_0" type="box" size="1 1 .1" pos="2 1.5 .1"/></body>'
    floor = slab("floor", more=SEEN).replace("</body>", site)
    house = scan_scene(tmp_path, ENDLESS + floor + walls(), name=f"FloorPlan{number}_physics")
    assert list(house.rooms) == [room]
    assert house.navmesh.area_m2 == pytest.approx(3.4 * 2.4, abs=0.01)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("bed", ((-1, 1), (-1, 1), (0, 0.45))),
        ("sill", ((-0.1, 0.1), (-3, 3), (0, 0.05))),
        ("floor_mat", ((-0.5, 0.5), (-0.5, 0.5), (0, 0.06))),
        ("floor_cushion", ((-0.5, 0.5), (-0.5, 0.5), (0, 0.3))),
    ],
)
def test_furniture_is_not_taken_for_the_floor(tmp_path, name, shape):
    mug = f'<body name="mug" pos="0 0 {shape[2][1] + 0.01}"><freejoint/><geom size=".01"/></body>'
    house = scan_scene(tmp_path, f'{PLANE}<body name="{name}">{box_geom(*shape)}</body>{mug}')
    assert house.manifest.house.floor_z == 0
    assert name in [item.body for item in house.objects.values()]
    assert house.navmesh.contains([(0, 0.45), (2, 2)]).tolist() == [False, True]


def test_the_highest_plane_is_the_floor(tmp_path):
    world = PLANE + '<geom type="plane" size="0 0 1" pos="0 0 -1"/>'
    assert read(write_scene(tmp_path, world)).floor.z == 0


def level(name, x=(0, 6), y=(0, 5), z=(-0.05, 0), more=""):
    return body(name, box_geom(x, y, z), more)


@pytest.mark.parametrize("names", [("floor", "floor_backing"), ("parquet", "screed")])
@pytest.mark.parametrize("ground", ["", GROUND.replace("/>", ' pos="0 0 -.3"/>')])
def test_the_floor_is_the_top_of_stacked_slabs(tmp_path, names, ground):
    backing = level(names[1], (-0.2, 6.2), (-0.2, 5.2), (-0.3, -0.05))
    house = scan(tmp_path, ground, level(names[0]), backing, WALLS)
    assert (house.manifest.house.floor_z, house.objects) == (0, {})
    assert house.navmesh.area_m2 == pytest.approx(FREE_M2, abs=0.01)


def test_a_raised_floor_between_walls_that_start_under_it(tmp_path):
    house = scan_room(tmp_path, level("boards", z=(0, 0.25)))
    assert (house.manifest.house.floor_z, house.objects) == (0.25, {})


@pytest.mark.parametrize("name", ["floor", "terrain"])
@pytest.mark.parametrize("sides", [4, 3])
def test_the_floor_is_indoors(tmp_path, name, sides):
    walls = body("shell", *cabinets.wall_geoms()[4 - sides :])
    table = body("table", box_geom((2, 3), (2, 2.7), (0, 0.75)))
    house = scan(tmp_path, level(name, (-8, 14), (-8, 13)), walls, table)
    assert len(house.navmesh.islands) == 1 and house.navmesh.area_m2 < FREE_M2
    assert house.why_not("Room_01/Table_01") is None


def test_a_closet_is_not_the_house(tmp_path):
    closet = body("walls", *cabinets.wall_geoms(1.5, 1.5))
    table = body("table", box_geom((3, 4), (3, 3.7), (0, 0.75)))
    house = scan(tmp_path, level("floor", (-1, 7), (-1, 6)), closet, table)
    assert house.why_not("Room_01/Table_01") is None


@pytest.mark.parametrize("name", ["sofa_floor1", "ground_floor_sofa", "floor"])
def test_furniture_with_floor_in_its_name_stands_on_the_floor(tmp_path, name):
    house = scan_room(tmp_path, body(name, box_geom((1, 2.8), (1, 2), (0, 0.5))))
    assert house.manifest.house.floor_z == 0 and not house.navmesh.contains((2, 1.5))
    item = by_body(house)[name]
    assert (item.kind, item.type) == ("furniture", "Sofa" if "sofa" in name else "Object")


@pytest.mark.parametrize("name", ["floor", "deck"])
@pytest.mark.parametrize(
    "below",
    [
        level("pit", (4, 6), z=(-1.1, -1)),
        level("step", (4, 6), z=(-0.2, -0.1)),
        GROUND.replace("/>", ' pos="0 0 -.4"/>'),
        "",
    ],
)
def test_no_navmesh_lies_over_a_drop(tmp_path, name, below):
    house = scan(tmp_path, level(name, (0, 4)), below, WALLS)
    assert house.manifest.house.floor_z == 0
    assert house.navmesh.contains([(3.6, 2), (3.7, 2), (5, 2)]).tolist() == [True, False, False]
    assert ["10.00 m²" in each.message for each in findings(house, "floor-drop")] == [True]


def test_a_hole_is_walked_round_and_a_crack_is_not_one(tmp_path):
    tiles = [
        box_geom((x + 0.002, x + 0.998), (y + 0.002, y + 0.998), (-0.05, 0))
        for x in range(6)
        for y in range(5)
        if (x, y) != (3, 2)
    ]
    house = scan(tmp_path, body("tiles", *tiles), WALLS)
    assert house.cost((1, 1), (5, 1)) == 4 < house.cost((1, 2.5), (5, 2.5))
    assert len(findings(house, "floor-drop")) == 1


def test_a_floor_with_a_receptacle_site_is_no_target(tmp_path):
    slabs = (
        level(name, more=site(f"{name}Receptacle", (0, 6), (0, 5), (0, 0.1)))
        for name in ("floor", "mesh")
    )
    house = scan(tmp_path, *slabs, WALLS)
    assert house.move_to_choices() == ["Room_01"] and not house.objects


@pytest.mark.parametrize("floor", [GROUND, level("floor", (0, 3.2), (0, 2.5)), level("deck"), ""])
@pytest.mark.parametrize("height", [0.2, 0.3])
def test_a_low_bed_that_fills_most_of_the_room_is_not_its_floor(tmp_path, floor, height):
    bed = level("bed", (0, 2.1), (0, 2.4), (0, height))
    house = scan(tmp_path, floor, body("walls", *cabinets.wall_geoms(3.2, 2.5)), bed)
    assert house.manifest.house.floor_z == 0 and not findings(house, "floor-drop")
    assert house.navmesh.contains([(1, 1), (2.65, 1)]).tolist() == [False, True]


def test_a_bed_on_a_slab_with_no_walls_is_not_the_floor(tmp_path):
    bed = level("bed", (0, 2.1), (0, 2.4), (0, 0.3))
    house = scan(tmp_path, level("floor", (0, 3.2), (0, 2.5)), bed)
    assert house.navmesh.contains([(1, 1), (2.65, 1)]).tolist() == [False, True]


def test_many_beds_are_not_one_platform(tmp_path):
    corners = [(x, y) for x in (0, 4) for y in (0, 2.6)]
    beds = (
        level(f"bed_{k}", (x, x + 2), (y, y + 2.4), (0, 0.25)) for k, (x, y) in enumerate(corners)
    )
    assert scan_room(tmp_path, *beds).manifest.house.floor_z == 0


@pytest.mark.parametrize(
    ("room", "name", "width"),
    [((3, 2.5), "boards", 3), ((3, 2.5), "floor", 2), ((6, 5), "boards", 4)],
)
def test_a_raised_floor_is_wall_to_wall_or_named_or_larger_than_a_bed(tmp_path, room, name, width):
    raised = level(name, (0, width), (0, room[1]), (0, 0.25))
    house = scan(tmp_path, GROUND, body("walls", *cabinets.wall_geoms(*room)), raised)
    assert house.manifest.house.floor_z == 0.25


def table_at(name, x, y):
    return level(name, (x, x + 1), (y, y + 0.7), (0, 0.75))


def fence(width, depth, height):
    sides = [(x, (0, depth)) for x in ((-0.1, 0), (width, width + 0.1))]
    sides += [((-0.1, width + 0.1), y) for y in ((-0.1, 0), (depth, depth + 0.1))]
    return "".join(level(f"part_{k}", x, y, (0, height)) for k, (x, y) in enumerate(sides))


GARDEN = level("floor", (-8, 14), (-8, 13))


@pytest.mark.parametrize("ground", [GROUND, GARDEN], ids=["plane", "slab"])
@pytest.mark.parametrize("sides", [WALLS, fence(6, 5, 1.2)], ids=["walls", "low and nameless"])
@pytest.mark.parametrize("outside", [0, 7])
def test_a_furnished_room_is_indoors_whatever_stands_outside(tmp_path, ground, sides, outside):
    benches = (table_at(f"bench_{k}", 8, 2 * k - 4) for k in range(outside))
    house = scan(tmp_path, ground, sides, table_at("table", 2, 2), *benches)
    assert len(house.navmesh.islands) == 1 and house.navmesh.area_m2 < FREE_M2
    assert house.why_not(by_body(house)["table"].id) is None


@pytest.mark.parametrize(
    "pen",
    [
        fence(1.5, 1.5, 1.2),
        body("walls", *cabinets.wall_geoms(1.8, 1.8)) + table_at("shelf", 0, 0),
        fence(4, 4, 1.2),
    ],
    ids=["crate", "closet with a shelf", "empty pen"],
)
def test_what_is_no_furnished_room_leaves_the_floor_whole(tmp_path, pen):
    house = scan(tmp_path, GARDEN, pen, table_at("table", 8, 2), table_at("desk", 8, 5))
    assert house.why_not(by_body(house)["table"].id) is None


TILES = [box_geom((x / 2, x / 2 + 0.5), (0, 5), (-0.05, 0)) for x in range(12)]


@pytest.mark.parametrize("name", ["floor", "deck"])
@pytest.mark.parametrize("tilt", ["0 .001 0", "0 -.003 0", ".002 .002 0"])
@pytest.mark.parametrize(
    "geoms",
    [[box_geom((0, 6), (0, 5), (-0.05, 0))], TILES, [box_geom((-20, 26), (-20, 25), (-0.05, 0))]],
    ids=["slab", "planks", "past the walls"],
)
def test_a_floor_that_is_tilted_by_rounding_is_whole(tmp_path, name, tilt, geoms):
    house = scan(tmp_path, body(name, *geoms, more=f'euler="{tilt}"'), WALLS)
    assert house.manifest.house.floor_z == pytest.approx(0, abs=0.02)
    assert house.navmesh.area_m2 == pytest.approx(FREE_M2, abs=0.05)
    assert not findings(house, "floor-drop")


def test_a_ramp_is_no_tilted_floor(tmp_path):
    ramp = body("ramp", box_geom((0, 2), (0, 5), (-0.05, 0)), more='pos="4 0 0" euler="0 .1 0"')
    house = scan(tmp_path, level("floor", (0, 4)), ramp, WALLS)
    assert house.navmesh.contains([(3, 2), (5, 2)]).tolist() == [True, False]
