"""Small houses, from their files to what the manifest says of them."""

import math

import msgspec
import numpy as np
import pytest

import audit
from audit.demo import furniture
from navmesh import AuditError, NoPathError, Robot, bake
from tests.small_scenes import (
    PLANE,
    box,
    box_geom,
    findings,
    ids_by_body,
    numbers,
    read,
    scan_kit,
    scan_scene,
    two_rooms,
    write_scene,
)

MUG = furniture.round_thing("Mug", 0.08, 0.09)
ARCH = [((0, 0.2), (-4, -0.5), (0, 2)), ((0, 0.2), (0.5, 4), (0, 2)), ((0, 0.2), (-4, 4), (2, 2.3))]


def test_an_arch_blocks_as_one_mesh_and_not_as_three_boxes(tmp_path):
    head = f'<asset><mesh name="arch" vertex="{numbers([box(*part) for part in ARCH])}"/></asset>'
    whole = scan_scene(tmp_path, PLANE + '<geom type="mesh" mesh="arch"/>', head)
    parts = scan_scene(tmp_path, PLANE + "".join(box_geom(*part) for part in ARCH))
    assert (whole.cost((-2, 0), (2, 0)), parts.cost((-2, 0), (2, 0))) == (math.inf, 4)


def test_a_mirrored_off_centre_mesh_has_the_outline_of_its_box(tmp_path):
    corners = numbers(box((1, 2), (0.2, 0.6), (0, 1)))
    head = f'<asset><mesh name="crate" vertex="{corners}" scale="-1 1 1"/></asset>'
    meshes = [
        scan_scene(
            tmp_path, f'{PLANE}<body name="crate" euler="0 0 33">{geom}</body>', head
        ).navmesh
        for geom in ('<geom type="mesh" mesh="crate"/>', box_geom((-2, -1), (0.2, 0.6), (0, 1)))
    ]
    assert meshes[0].islands[0].interiors
    assert meshes[0].islands[0].hausdorff_distance(meshes[1].islands[0]) < 2e-4


@pytest.mark.parametrize("group", [0, 2, 4])
def test_conaffinity_alone_collides(tmp_path, group):
    geom = box_geom((0, 1), (0, 1), more=f'contype="0" conaffinity="7" group="{group}"')
    assert not scan_scene(tmp_path, PLANE + geom).navmesh.contains((0.5, 0.5))


def test_an_upright_plane_is_a_wall(tmp_path):
    house = scan_scene(
        tmp_path, PLANE + '<geom type="plane" size="1 1 1" pos="1 0 0" zaxis="-1 0 0"/>'
    )
    assert house.navmesh.islands[0].bounds == pytest.approx((-3.7, -3.7, 0.7, 3.7), abs=1e-3)


def test_a_sink_with_no_collider_does_not_block(tmp_path):
    geom = box_geom((0, 1), (0, 1), (0, 0.9), 'contype="0" conaffinity="0"')
    house = scan_scene(tmp_path, f'{PLANE}<body name="sink">{geom}</body>')
    assert house.navmesh.contains((0.5, 0.5))
    assert [finding.subject for finding in findings(house, "no-collider")] == ["Room_01/Sink_01"]


def test_the_order_of_bodies_changes_nothing(tmp_path):
    kit = two_rooms()
    kit.place(furniture.block("Rug", 1, 0.02, 1), 2, 2)
    kit.place(furniture.block("Sill", 1, 0.05, 0.1), 4, 2, facing=0)
    kit.place(furniture.fridge(), 1, 3.6)
    house = scan_kit(kit, tmp_path)
    assert house.navmesh.contains((2, 2)) and not house.rooms["Bedroom"].reachable
    kit.world[:] = kit.world[::-1]
    other = scan_kit(kit, tmp_path).manifest
    other.house.digest = house.manifest.house.digest
    assert msgspec.json.encode(other) == msgspec.json.encode(house.manifest)


@pytest.fixture
def blocked():
    kit = two_rooms()
    kit.place(furniture.seat("Chair", 0.45, 0.45, 0.42, arms=False), 3.95, 2.1, free=True)
    kit.place(furniture.seat("Chair", 0.45, 0.45, 0.42, arms=False), 1, 1, free=True)
    return kit


def test_a_chair_in_the_only_doorway_is_named(blocked, tmp_path):
    house = scan_kit(blocked, tmp_path)
    room = house.rooms["Bedroom"]
    assert not room.reachable
    assert dict(zip(room.narrowest.objects, room.narrowest.movable, strict=True))[
        "Kitchen/Chair_02"
    ]
    assert room.narrowest.width_m == pytest.approx(0.375, abs=0.002)
    assert house.cost("Kitchen", "Bedroom") == math.inf
    with pytest.raises(NoPathError, match="Kitchen/Chair_02"):
        house.path("Kitchen", "Bedroom")


def test_without_an_object_the_rest_keep_their_ids(blocked, tmp_path):
    freed = scan_kit(blocked, tmp_path, without=["Kitchen/Chair_02"])
    assert freed.rooms["Bedroom"].reachable
    assert freed.rooms["Bedroom"].widest_radius_m == 0.5
    assert list(scan_kit(blocked, tmp_path, without=["Kitchen/Chair_01"]).objects) == [
        "Kitchen/Chair_02"
    ]
    with pytest.raises(AuditError, match="Did you mean 'Kitchen/Chair_02'"):
        scan_kit(blocked, tmp_path, without=["Kitchen/Chiar_02"])


@pytest.mark.parametrize("written_open", [True, False])
def test_doors_open_and_closed(tmp_path, written_open):
    kit = two_rooms()
    kit.place(furniture.doorway(1.0), 4, 2, facing=0, opened=written_open)
    kit.place(furniture.fridge(), 1, 3.6)
    houses = {state: scan_kit(kit, tmp_path, doors=state) for state in ("as-is", "open", "closed")}
    reachable = {state: house.rooms["Bedroom"].reachable for state, house in houses.items()}
    assert reachable == {"as-is": written_open, "open": True, "closed": False}
    for house in houses.values():
        assert ids_by_body(house) == ids_by_body(houses["as-is"])
        assert [joint.value for joint in house.objects["Kitchen/Fridge_01"].joints] == [0, 0]


def test_widest_radius_is_the_widest_that_a_scan_lets_through(tmp_path):
    kit = two_rooms(doorway=(1.5, 2.26))
    assert scan_kit(kit, tmp_path).rooms["Bedroom"].widest_radius_m == 0.38
    for radius, reachable in ((0.38, True), (0.381, False)):
        house = scan_kit(kit, tmp_path, robot=Robot(radius_m=radius))
        assert house.rooms["Bedroom"].reachable == reachable


def test_another_radius_never_gets_the_old_answer(tmp_path):
    kit, out = two_rooms(doorway=(1.5, 2.2)), tmp_path / "out"
    for radius, cost in ((0.2, 4), (0.4, math.inf), (0.2, 4)):
        house = scan_kit(kit, tmp_path, robot=Robot(radius_m=radius), out=out)
        assert house.cost((2, 1.85), (6, 1.85)) == cost


def test_only_a_joint_in_the_mjcf_makes_a_cabinet_articulated(tmp_path):
    kit = two_rooms()
    hinged = kit.place(furniture.cabinet(0.5, 0.8, 0.5), 1, 3.7)
    welded = kit.place(furniture.cabinet(0.5, 0.8, 0.5, number=2, welded=True), 2, 3.7)
    kit.metadata[welded]["name_map"]["joints"] = {"ghost": "ghost"}
    house = scan_kit(kit, tmp_path)
    assert {item.body: item.articulated for item in house.objects.values()} == {
        hinged: True,
        welded: False,
    }


def test_a_mug_in_a_drawer_is_told_from_one_on_top(tmp_path):
    kit = two_rooms()
    dresser = kit.place(furniture.chest("Dresser", 0.8, 0.8, 0.5, rows=2), 2, 3.7)
    mugs = [kit.place(MUG, 2, 3.7, z=z, free=True) for z in (0.458, 0.8)]
    kit.place(MUG, 1, 1, free=True)
    kit.metadata[dresser]["children"] = mugs
    house = scan_kit(kit, tmp_path)
    seen = [
        (m.rests_on, m.relation, m.hidden, m.hidden_by)
        for m in house.objects.values()
        if m.type == "Mug"
    ]
    assert seen == [
        ("Kitchen/Dresser_01", "in", True, ["Kitchen/Dresser_01/joint_00"]),
        ("Kitchen/Dresser_01", "on", False, []),
        ("floor", "on", False, []),
    ]


@pytest.mark.parametrize("door", ["shut", "open", "welded"])
def test_what_hides_a_mug_in_a_cabinet(tmp_path, door):
    kit = two_rooms()
    cabinet = furniture.cabinet(0.5, 0.8, 0.5, welded=door == "welded")
    kit.place(cabinet, 2, 3.7, opened=door == "open")
    kit.place(MUG, 2, 3.7, z=0.018, free=True)
    mug = scan_kit(kit, tmp_path).objects["inst:thor:Demo_Mug_1:0"]
    assert (mug.hidden, len(mug.hidden_by)) == (door != "open", int(door == "shut"))


@pytest.mark.parametrize(
    ("name", "limits", "ends"),
    [("cabinet", "0 90", (0, 90)), ("cabinet", "-120 0", (0, -120)), ("laptop", "0 100", (100, 0))],
)
def test_closed_and_open_values(tmp_path, name, limits, ends):
    geom = box_geom((0, 0.3), (0, 0.02), (0.1, 0.3))
    lid = f'<body><joint name="j" range="{limits}"/>{geom}</body>'
    (joint,) = scan_scene(tmp_path, f'{PLANE}<body name="{name}">{lid}</body>').joints.values()
    assert (joint.closed, joint.open) == pytest.approx(np.radians(ends), abs=1e-5)


@pytest.mark.parametrize("attached", [False, True])
@pytest.mark.parametrize(
    ("constraint", "usable"),
    [
        ('<joint joint1="hinge"/>', False),
        ('<weld body1="leaf" body2="cabinet"/>', False),
        ('<weld body1="grip" body2="cabinet"/>', False),
        ('<weld site1="latch" site2="catch"/>', False),
        ('<weld body1="leaf" active="false"/>', True),
    ],
)
def test_a_door_that_a_constraint_holds_is_not_usable(tmp_path, constraint, usable, attached):
    head = f"<equality>{constraint}</equality>"
    world = f"""<body name="cabinet"><site name="catch"/><body name="leaf">
        <joint name="hinge" range="0 90"/>{box_geom((0, 0.5), (0, 0.02), (0.1, 0.8))}
        <site name="latch"/><body name="grip"><geom size=".02" pos=".4 -.02 .6"/></body>
        </body></body>"""
    if attached:
        write_scene(tmp_path, world, head, name="cabinet")
        head = '<asset><model name="m" file="cabinet.xml"/></asset>'
        world = '<frame><attach model="m" body="cabinet" prefix="left/"/></frame>'
    (joint,) = scan_scene(tmp_path, PLANE + world, head).joints.values()
    assert joint.usable == usable


def test_a_room_with_only_a_scrap_of_free_floor_is_cut_off(tmp_path):
    kit = two_rooms()
    kit.room("Closet", [(7, 0), (7.8, 0), (7.8, 0.8), (7, 0.8)])
    house = scan_kit(kit, tmp_path)
    assert len(house.navmesh.islands) == 1
    assert house.cost("Kitchen", "Closet") == math.inf
    assert house.rooms["Closet"].widest_radius_m == 0
    assert [finding.subject for finding in findings(house, "room-unreachable")] == ["Closet"]


def test_a_loaded_manifest_answers_as_the_baked_mesh_does(demo):
    scene, loaded = read(audit.scan("demo").files.xml), audit.load(demo.file).navmesh
    baked = bake(scene.floor.region, scene.world.solids)
    points = baked.sample(40)
    assert (loaded.sample(40) == points).all()
    assert (loaded.triangles == baked.triangles).all()
    assert (loaded.matrix(points) == baked.matrix(points)).all()
    assert (
        loaded.nearest(points[:9], points[9:]).goal == baked.nearest(points[:9], points[9:]).goal
    ).all()
    anywhere = np.random.default_rng(0).uniform((0.1, 0.1), (9.4, 7.9), (500, 2))
    assert (loaded.island(anywhere) == baked.island(anywhere)).all()
    assert loaded.clearance(anywhere) == pytest.approx(baked.clearance(anywhere), abs=1e-3)
    beside = anywhere[baked.clearance(anywhere) > 0.15]
    assert loaded.snap(beside, 5).point == pytest.approx(baked.snap(beside, 5).point)
    for ends in points.reshape(-1, 2, 2)[:8]:
        assert loaded.narrowest(*ends).radius_m == pytest.approx(
            baked.narrowest(*ends).radius_m, abs=1e-3
        )
        assert loaded.path(*ends, 0.5).length_m == pytest.approx(
            baked.path(*ends, 0.5).length_m, abs=0.01
        )
