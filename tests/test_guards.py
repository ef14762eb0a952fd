"""Whatever moving part covers a volume guards it, whoever owns it, and hides what it can."""

import numpy as np
import pytest

import audit
from audit.tasks.judge import judge_tasks
from audit.tasks.spec import PlaceSpec, TaskSpec
from tests.cabinets import GHOST, body, by_body, carcass, door, drawer, scan_room, site, thing
from tests.oracle import faults_of
from tests.rays import Rays
from tests.small_scenes import box_geom

BAY = (4.02, 4.48), (0.5, 1.08)
MUG = "inst:custom:mug:0"


def counter(*bays, x=(2.0, 2.8), name="counter"):
    sites = (site(f"Receptacle{k}", bay, *BAY) for k, bay in enumerate(bays))
    return body(name, carcass(x), *sites)


def is_seen_in_mujoco(house, thing_id):
    return Rays(house).eyes_on(house.objects[thing_id]) > 0


@pytest.mark.parametrize("name", ["cabinet", "cabinet_door", "xq7"])
@pytest.mark.parametrize("sites", [True, False])
def test_a_door_that_is_its_own_body_guards_the_counters_bay(tmp_path, name, sites):
    shell = counter((2.02, 2.78)) if sites else counter()
    leaf = body(name, door("leaf", (1.98, 2.82), more=GHOST))
    house = scan_room(tmp_path, shell, leaf, thing("mug", 2.6, 4.1, 0.5))
    cabinet, mug = by_body(house)[name], house.objects[MUG]
    (joint,), (volume,) = cabinet.joints, cabinet.volumes
    assert (cabinet.type, volume.id) == ("Cabinet", f"{cabinet.id}/volume_00")
    assert (cabinet.type_source == "guess") == (name == "xq7")
    assert (volume.requires, volume.opaque) == ([joint.id], True)
    assert (mug.hidden_by, mug.in_volume, mug.rests_on) == ([joint.id], volume.id, cabinet.id)
    assert not is_seen_in_mujoco(house, MUG)
    for target, purpose in (
        (joint.id, "open"),
        (joint.id, "reach"),
        (cabinet.id, None),
        (MUG, None),
    ):
        assert joint.name in house.pose(target, purpose).joint_values
    wanted = TaskSpec("t", {"place": PlaceSpec("closed", ["Cabinet"], hides=True)})
    assert judge_tasks(house.manifest, [wanted])[0].bindings["place"] == [joint.id]
    assert faults_of(house) == []


def test_two_bays_behind_one_door(tmp_path):
    shell = counter((2.02, 2.38), (2.42, 2.78))
    divider = body("divider", box_geom((2.39, 2.41), *BAY))
    house = scan_room(tmp_path, shell, divider, body("cabinet", door("leaf", (1.98, 2.82))))
    cabinet = by_body(house)["cabinet"]
    assert [volume.requires for volume in cabinet.volumes] == [[cabinet.joints[0].id]] * 2
    assert all(house.why_not(volume.id) is None for volume in cabinet.volumes)


@pytest.mark.parametrize("owners", [1, 2])
def test_one_bay_behind_two_doors(tmp_path, owners):
    leaves = door("a", (1.98, 2.399)), door("b", (2.401, 2.82), hinge="right")
    doors = (
        [body("cabinet", *leaves)] if owners == 1 else map(body, ("cabinet", "cupboard"), leaves)
    )
    house = scan_room(tmp_path, counter((2.02, 2.78)), *doors)
    (volume,) = (volume for item in house.objects.values() for volume in item.volumes)
    assert sorted(volume.requires) == sorted(house.joints) and volume.opaque
    for joint in house.joints.values():
        assert house.pose(joint.id, "reach").volume == volume.id
        assert house.pose(joint.id.rpartition("/")[0]).volume == volume.id


def test_a_table_beside_a_door_and_a_shelf_behind_a_drawer_are_not_guarded(tmp_path):
    top = site("Receptacle", (2.0, 2.6), (4.02, 4.4), (0.6, 0.8))
    table = body("table", box_geom((2.0, 2.6), (4.02, 4.4), (0, 0.6)), top)
    # An open shelf that faces north, with no back of its own but the drawer's.
    boards = [((4, 4.6), (4.5, 4.7), z) for z in ((0, 0.5), (1.1, 1.12))]
    boards += [(x, (4.5, 4.7), (0.5, 1.1)) for x in ((3.98, 4), (4.6, 4.62))]
    inside = site("ShelfReceptacle", (4, 4.6), (4.5, 4.7), (0.5, 1.1))
    shelf = body("shelf", *(box_geom(*board) for board in boards), inside)
    tray = body("chest", drawer("tray", (4.0, 4.6)))
    house = scan_room(tmp_path, table, body("cabinet", door("leaf", (2.0, 2.6))), shelf, tray)
    assert [v.requires for name in ("table", "shelf") for v in by_body(house)[name].volumes] == [
        [],
        [],
    ]


def test_frozen_addresses_outlast_a_change_of_owner(tmp_path):
    first = scan_room(tmp_path, counter((2.02, 2.78)), out=tmp_path / "out")
    (volume,) = by_body(first)["counter"].volumes
    leaf = body("cabinet", door("leaf", (1.98, 2.82)))
    second = scan_room(tmp_path, counter((2.02, 2.78)), leaf, out=tmp_path / "out")
    assert [each.id for each in by_body(second)["cabinet"].volumes] == [volume.id]
    assert audit.load(second.file).pose(volume.id).joint_values


SEEN_ONLY = 'contype="0" conaffinity="0"'
TINT = '<asset><material name="glass" rgba=".9 .9 1 .2"/><material name="oak"/></asset>'
TINT += '<default><default class="glazed"><geom material="glass"/></default></default>'
LEAF_Y = (3.978, 3.998)


def framed(pane_alpha):
    """One collider for the whole leaf, drawn as a frame round a pane."""
    bars = [((1.98, 2.1), (0.48, 1.12)), ((2.7, 2.82), (0.48, 1.12))]
    bars += [((2.1, 2.7), (0.48, 0.52)), ((2.1, 2.7), (1.08, 1.12))]
    drawn = [box_geom(x, LEAF_Y, z, SEEN_ONLY) for x, z in bars]
    drawn.append(
        box_geom((2.1, 2.7), LEAF_Y, (0.52, 1.08), f'{SEEN_ONLY} rgba="1 1 1 {pane_alpha}"')
    )
    return door("leaf", (1.98, 2.82), more=f'rgba="1 1 1 {pane_alpha}"', inside="".join(drawn))


def ajar(angle):
    x, y = 1.98, 3.978
    cos, sin = np.cos(-angle), np.sin(-angle)
    place = f'pos="{x - cos * x + sin * y} {y - sin * x - cos * y} 0" euler="0 0 {-angle}"'
    leaf = door("leaf", (1.98, 2.82)).replace('name="leaf"', f'name="leaf" {place}')
    return leaf.replace("range=", f'ref="{-angle}" range=')


PANE = box_geom((1.98, 2.82), LEAF_Y, (0.48, 1.12), f'{SEEN_ONLY} rgba="1 1 1 .2"')
GLASS_SHELF = box_geom((2.0, 2.8), (4.0, 4.5), (0.9, 0.91), f'{SEEN_ONLY} rgba="1 1 1 .3"')


@pytest.mark.parametrize(
    ("leaf", "hidden", "hiding_place"),
    [
        (door("leaf", (1.98, 2.82)), True, True),
        (framed(1), True, True),
        (framed(0.2), False, False),
        (framed(0), False, False),
        (door("leaf", (1.98, 2.82), more='rgba="0 0 0 0"'), False, False),
        (door("leaf", (1.98, 2.82), more='group="3"', inside=body("pane", PANE)), False, False),
        (door("leaf", (1.98, 2.82), more='class="glazed"'), False, False),
        (door("leaf", (1.98, 2.82), more='class="glazed" material="oak"'), True, True),
        (door("leaf", (1.98, 2.82), z=(0.72, 1.12)), False, False),
        (door("leaf", (1.98, 2.82), z=(0.48, 0.75)), False, False),
        (door("leaf", (1.98, 2.66)), False, False),
        (ajar(0.2), False, True),
    ],
    ids=[
        "solid",
        "panelled",
        "pane",
        "frame",
        "undrawn",
        "child",
        "class",
        "overridden",
        "high",
        "low",
        "narrow",
        "ajar",
    ],
)
def test_a_thing_is_hidden_only_if_no_eye_sees_it(tmp_path, leaf, hidden, hiding_place):
    # A glass shelf inside does not make its walls glass.
    drawn = carcass((2.0, 2.8), more=SEEN_ONLY) + GLASS_SHELF
    cabinet = body(
        "cabinet", carcass((2.0, 2.8)), drawn, site("Receptacle", (2.02, 2.78), *BAY), leaf
    )
    house = scan_room(tmp_path, cabinet, thing("mug", 2.72, 4.06, 0.5), head=TINT)
    assert house.objects[MUG].hidden == hidden != is_seen_in_mujoco(house, MUG)
    closed = [place for place in house.manifest.hiding_places if "closed" in place.kinds]
    assert bool(closed) == hiding_place


def test_a_pot_under_a_wall_cabinet_hides_nothing(tmp_path):
    sides = [((2.0, 2.01), (4, 4.3)), ((2.29, 2.3), (4, 4.3)), ((2, 2.3), (4, 4.01))]
    sides.append(((2, 2.3), (4.29, 4.3)))
    pot = [box_geom(*side, (0.9, 1.0)) for side in sides] + [
        box_geom((2, 2.3), (4, 4.3), (0.9, 0.91))
    ]
    house = scan_room(
        tmp_path,
        body("table", box_geom((1.8, 2.6), (3.9, 4.6), (0, 0.9))),
        body("cupboard", box_geom((1.8, 2.6), (3.9, 4.6), (1.6, 2.0))),
        body(
            "pot", "<freejoint/>", *pot, site("Receptacle", (2.01, 2.29), (4.01, 4.29), (0.91, 1))
        ),
        thing("mug", 2.15, 4.2, 0.91, half=0.02),
    )
    assert is_seen_in_mujoco(house, MUG) and not house.objects[MUG].hidden


@pytest.mark.parametrize("own_door", [True, False])
def test_a_door_guards_the_back_of_a_deep_bay(tmp_path, own_door):
    leaf, back = door("leaf", (1.98, 2.82)), site("Receptacle", (2.02, 2.78), (4.4, 4.48), BAY[1])
    bodies = [body("counter", carcass((2.0, 2.8)), back), body("cabinet", leaf)]
    if own_door:
        bodies = [body("cabinet", carcass((2.0, 2.8)), back, leaf)]
    house = scan_room(tmp_path, *bodies, thing("mug", 2.4, 4.44, 0.5))
    (joint,), (volume,) = by_body(house)["cabinet"].joints, by_body(house)["cabinet"].volumes
    assert volume.requires == house.objects[MUG].hidden_by == [joint.id]
    assert not is_seen_in_mujoco(house, MUG)


def test_a_plate_in_a_cabinet_keeps_its_own_volume(tmp_path):
    top = site("plateReceptacle", (2.3, 2.5), (4.1, 4.3), (0.52, 0.6))
    plate = body("plate", "<freejoint/>", box_geom((2.3, 2.5), (4.1, 4.3), (0.5, 0.52)), top)
    leaf = body("cabinet", door("leaf", (1.98, 2.82)))
    house = scan_room(tmp_path, counter((2.02, 2.78)), leaf, plate)
    assert [len(by_body(house)[name].volumes) for name in ("cabinet", "plate")] == [1, 1]
    assert len([place for place in house.manifest.hiding_places if "closed" in place.kinds]) == 1


def test_a_thing_inside_a_collider_is_not_hidden_by_it(tmp_path):
    """Its hollow may be drawn, and only be missing from the collider."""
    block = box_geom((2.0, 2.8), (4.0, 4.6), (0.2, 0.9)) + box_geom((2, 2.8), (4, 4.6), (0, 0.2))
    cabinet = body("cabinet", block, door("leaf", (1.98, 2.82), z=(0.1, 0.5)))
    house = scan_room(tmp_path, cabinet, thing("mug", 2.4, 4.3, 0.84, half=0.02))
    assert not house.objects[MUG].hidden


@pytest.mark.parametrize(("slit", "opaque"), [(0.004, True), (0.02, False), (0.05, False)])
def test_a_slit_beside_the_door_of_a_wide_cabinet_is_no_cover(tmp_path, slit, opaque):
    panel = box_geom((2.0 + slit, 3.32), LEAF_Y, (0.48, 1.12))
    parts = carcass((1.5, 3.3)), panel, site("Receptacle", (1.5, 3.3), (4.0, 4.5), (0.5, 1.1))
    cabinet = body("cabinet", *parts, door("leaf", (1.48, 2.0)))
    house = scan_room(tmp_path, cabinet, thing("mug", 2.0 + slit / 2, 4.06, 0.7))
    assert by_body(house)["cabinet"].volumes[0].opaque == opaque
    assert (Rays(house).eyes_on(house.objects[MUG], seam_m=0.01) == 0) == opaque


@pytest.mark.parametrize("has_side", [True, False])
def test_a_side_that_is_not_drawn_hides_nothing(tmp_path, has_side):
    boards = carcass((2.0, 2.8), more=SEEN_ONLY).split("/>")
    drawn = "/>".join(boards if has_side else boards[:3] + boards[4:])
    bay, leaf = site("Receptacle", (2.02, 2.78), *BAY), door("leaf", (1.98, 2.82))
    cabinet = body("cabinet", carcass((2.0, 2.8), more='rgba="0 0 0 0"'), drawn, bay, leaf)
    house = scan_room(tmp_path, cabinet, thing("mug", 2.72, 4.2, 0.5))
    assert house.objects[MUG].hidden == has_side != is_seen_in_mujoco(house, MUG)
