"""What things are called, and that their names last."""

import json

import numpy as np
import pytest

from audit.demo import furniture
from audit.demo.kit import HouseKit
from tests.small_scenes import (
    PLANE,
    box_geom,
    findings,
    ids_by_body,
    numbers,
    scan_kit,
    scan_scene,
    two_rooms,
)

CHAIR = furniture.seat("Chair", 0.45, 0.45, 0.42, arms=False)
MUG = furniture.round_thing("Mug", 0.08, 0.09)


def body(kit, name):
    return kit.world.find(f"body[@name='{name}']")


def remove(kit, name):
    kit.world.remove(body(kit, name))
    del kit.metadata[name]


def test_rooms_are_numbered_only_when_their_type_repeats(tmp_path):
    kit = HouseKit()
    for kind, x, y in (("Bedroom", 3, 0), ("Bedroom", 0, 3), ("Kitchen", 3, 3), ("Bedroom", 0, 0)):
        kit.room(kind, [(x, y), (x + 3, y), (x + 3, y + 3), (x, y + 3)])
    bodies = {name: room.body for name, room in scan_kit(kit, tmp_path).rooms.items()}
    assert bodies == {
        "Bedroom_01": "room_4",
        "Bedroom_02": "room_2",
        "Bedroom_03": "room_1",
        "Kitchen": "room_3",
    }


@pytest.mark.parametrize("seed", range(4))
def test_furniture_goes_by_x_then_y_then_height_despite_noise(tmp_path, seed):
    kit, random = two_rooms(), np.random.default_rng(seed)
    places = np.array([(1, 1, 0), (1, 3, 0), (1, 3, 1.2), (2, 0.5, 0), (2, 2, 0)])
    places += random.uniform(-0.001, 0.001, places.shape)
    cabinet = furniture.cabinet(0.5, 0.7, 0.4)
    names = {k: kit.place(cabinet, *places[k, :2], z=places[k, 2]) for k in random.permutation(5)}
    assert ids_by_body(scan_kit(kit, tmp_path)) == {
        name: f"Kitchen/Cabinet_0{k + 1}" for k, name in names.items()
    }


@pytest.mark.parametrize(("facing", "right"), [(270, (1, 0)), (90, (-1, 0)), (0, (0, 1))])
def test_joints_go_from_the_top_and_left_to_right(tmp_path, facing, right):
    kit = two_rooms()
    kit.place(furniture.chest("Dresser", 1.0, 0.8, 0.5, rows=2, columns=2), 2, 2, facing)
    joints = scan_kit(kit, tmp_path).objects["Kitchen/Dresser_01"].joints
    assert [joint.id for joint in joints] == [f"Kitchen/Dresser_01/joint_0{k}" for k in range(4)]
    handles = np.array([joint.handle for joint in joints])
    assert (handles[:, 2] > 0.45).tolist() == [True, True, False, False]
    assert ((handles[:, :2] - 2) @ right > 0).tolist() == [False, True, False, True]


def test_kind_goes_by_type_and_for_an_unknown_type_by_size(tmp_path):
    kit = two_rooms()
    kit.place(furniture.block("Box", 0.6, 0.4, 0.6), 1, 1, free=True)
    kit.place(furniture.block("GarbageCan", 0.2, 0.3, 0.2), 2, 1, free=True)
    kit.place(furniture.block("Gizmo", 0.1, 0.1, 0.1), 3, 1, free=True)
    kit.place(furniture.block("Gadget", 0.8, 0.8, 0.8), 6, 1, free=True)
    assert set(scan_kit(kit, tmp_path).objects) == {
        "inst:thor:Demo_Box_1:0",
        "Kitchen/GarbageCan_01",
        "inst:thor:Demo_Gizmo_1:0",
        "Bedroom/Gadget_01",
    }


@pytest.mark.parametrize("has_metadata", [True, False])
def test_an_objaverse_thing_is_named_by_its_uid(tmp_path, has_metadata):
    uid = "3fa9c1" + "0" * 26
    name = f"objamug_{uid}_2_0_4"
    if has_metadata:
        entry = {"asset_id": uid, "category": "ObjaMug", "object_enum": "objaverse_obj"}
        (tmp_path / "scene_metadata.json").write_text(json.dumps({"objects": {name: entry}}))
    house = scan_scene(
        tmp_path, f'{PLANE}<body name="{name}"><freejoint/><geom size=".05"/></body>'
    )
    assert ids_by_body(house) == {name: "inst:obja:mug_3fa9c1:1"}


def test_nameless_and_like_named_bodies_each_get_an_id(tmp_path):
    names = ['name="mug 1"', 'name="mug:1"', "", ""]
    world = "".join(
        f'<body {name} pos="{k} 0 0"><freejoint/>{box_geom((0, 0.1), (0, 0.1), (0, 0.1))}</body>'
        for k, name in enumerate(names)
    )
    house = scan_scene(tmp_path, PLANE + world)
    assert len(house.objects) == 4
    assert len(findings(house, "unnamed")) == 2


@pytest.fixture
def furnished():
    kit = two_rooms()
    kit.place(furniture.chest("Dresser", 0.8, 0.8, 0.5, rows=2), 6, 3.7)
    chairs = [kit.place(CHAIR, x, 0.5, free=True) for x in (1, 2, 3)]
    return kit, chairs, [kit.place(MUG, x, 3, free=True) for x in (1, 2)]


def test_frozen_ids_outlast_moving_reordering_and_deleting(furnished, tmp_path):
    kit, chairs, mugs = furnished
    old = scan_kit(kit, tmp_path, out=tmp_path / "out")
    body(kit, mugs[0]).set("pos", numbers([5, 1, 0]))
    body(kit, chairs[1]).set("pos", numbers([6, 1, 0]))
    remove(kit, chairs[0])
    kit.world[:] = kit.world[::-1]
    new = scan_kit(kit, tmp_path, frozen=old.file)
    assert ids_by_body(new) | {chairs[0]: "Kitchen/Chair_01"} == ids_by_body(old)
    assert new.joints == old.joints
    assert new.objects["Kitchen/Chair_02"].room == "Bedroom"
    assert new.manifest.retired_ids == ["Kitchen/Chair_01"]


def test_a_retired_id_is_never_given_again_until_renumbered(furnished, tmp_path):
    (kit, chairs, _), out = furnished, tmp_path / "out"
    scan_kit(kit, tmp_path, out=out)
    remove(kit, chairs[2])
    scan_kit(kit, tmp_path, out=out)
    newcomer = kit.place(CHAIR, 0.4, 1.5, free=True)
    house = scan_kit(kit, tmp_path, out=out)
    assert ids_by_body(house)[newcomer] == "Kitchen/Chair_04"
    assert house.manifest.retired_ids == ["Kitchen/Chair_03"]
    house = scan_kit(kit, tmp_path, out=out, renumber=True)
    assert (ids_by_body(house)[newcomer], house.manifest.retired_ids) == ("Kitchen/Chair_01", [])


def test_a_frozen_room_keeps_its_name_when_a_second_of_its_type_comes(tmp_path):
    kit = two_rooms()
    old = scan_kit(kit, tmp_path, out=tmp_path / "out")
    kit.room("Bedroom", [(-3, 0), (0, 0), (0, 4), (-3, 4)])
    rooms = scan_kit(kit, tmp_path, frozen=old.file).rooms
    assert (rooms["Bedroom"].body, rooms["Bedroom_01"].body) == ("room_2", "room_3")
