"""Where the floor is, and how high, in scenes that say more or less about it."""

import pytest

from audit.demo.kit import HouseKit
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
