"""The stage as its user calls it. MuJoCo judges what it writes."""

from collections import Counter

import mujoco
import numpy as np
import pytest

import audit
from audit.demo import furniture
from benchmarks.placing import brute_force, fill, houses_in
from tests.placing_check import Trial
from tests.small_houses import furnished, one_room
from tests.small_library import library

DRESSER, TABLE, MUG = "Kitchen/Dresser_01", "Kitchen/DiningTable_01", "inst:thor:Demo_Mug_1:0"
DRAWER = f"{DRESSER}/joint_00"


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    return audit.scan(furnished().write(tmp_path_factory.mktemp("tree")))


def faults_of(stage, folder, asked=None):
    asked = asked or {p.id: (p.place, p.relation) for p in stage.placements.values()}
    saved = stage.save(folder / "stage.xml")
    return Trial(saved, stage.house.manifest, stage.placements.values(), asked).run()


def test_seeded_placings_in_the_demo_hold_in_mujoco(demo, tmp_path):
    stage, tally = audit.Stage(demo), Counter()
    asked = fill(stage, demo.files.trees, 40, np.random.default_rng(0), tally)
    assert len(asked) >= 40
    assert all(tally[kind] for kind in ("riding", "piled", "placed next_to", "placed in"))
    assert faults_of(stage, tmp_path, asked) == {}


@pytest.mark.houses
@pytest.mark.parametrize("name", ["val_2", "released", "kitchen_textured"])
def test_seeded_placings_in_other_houses(data, name, tmp_path):
    stage = audit.Stage(audit.scan(houses_in(data)[name]), assets=data / "assets")
    asked = fill(stage, [data / "assets"], 15, np.random.default_rng(0), Counter())
    assert len(asked) >= 15
    assert faults_of(stage, tmp_path, asked) == {}


@pytest.mark.parametrize(
    ("shift", "said"), [((0, 0, -0.005), "into"), ((0, 0, 0.02), "moved"), ((0, 0.2, 0), "point")]
)
def test_the_judge_notices_a_wrong_pose(house, tmp_path, shift, said):
    stage = audit.Stage(house)
    cup = stage.place("Book", DRAWER)
    trial = Trial(stage.save(tmp_path / "a.xml"), house.manifest, [cup], {cup.id: (DRAWER, "in")})
    trial.data.joint(f"{cup.body}_jntfree_0").qpos[:3] += shift
    assert said in " ".join(trial.run()[cup.id])


def test_a_drawer_is_filled_until_brute_force_finds_no_more(house, tmp_path):
    stage = audit.Stage(house)
    with pytest.raises(audit.NoPlacementError, match=r"Prop_Book cannot go in .*joint_00: "):
        for _ in range(20):
            stage.place("Prop_Book", DRAWER, "in")
    assert len(stage.placements) >= 2
    assert not brute_force(stage, [], "Prop_Book", DRAWER, "in")
    assert brute_force(audit.Stage(house), [], "Prop_Book", DRAWER, "in")
    assert faults_of(stage, tmp_path) == {}


def test_what_is_too_tall_for_a_drawer_lies_down_or_stays_out(house, tmp_path):
    tall = '<geom type="cylinder" size=".05 .19" euler="90 0 0"/>'
    stage = audit.Stage(house, assets=library(tmp_path / "tree", Vase_1=tall, Bottle_1=tall))
    with pytest.raises(audit.NoPlacementError, match=r"no room|in the way"):
        stage.place("Vase", DRAWER)
    assert stage.place("Bottle", DRESSER, "on").upright
    lying = stage.place("Bottle", DRAWER)
    assert (lying.upright, lying.rides_on) == (False, DRAWER)
    assert faults_of(stage, tmp_path) == {}


def test_stacks_are_whole_or_not_at_all(house, tmp_path):
    stage = audit.Stage(house)
    plates = stage.place_all("Plate", 4, DRAWER, stacked=True)
    assert [each.rests_on for each in plates] == [DRESSER, *(each.id for each in plates[:-1])]
    before = stage.xml()
    with pytest.raises(audit.NoPlacementError, match="12 of Towel"):
        stage.place_all("Towel", 12, TABLE)
    with pytest.raises(audit.UsageError, match="bears"):
        stage.remove(plates[0].id)
    assert stage.xml() == before
    assert faults_of(stage, tmp_path) == {}


def test_a_seed_fixes_the_stage_and_a_copy_goes_its_own_way(house):
    def staged(seed):
        stage = audit.Stage(house, seed)
        stage.place("Watch", DRESSER, "in")
        stage.place(MUG, DRESSER, "on")
        return stage

    one = staged(1)
    assert one.xml() == staged(1).xml() != staged(2).xml()
    one.copy().place("Pen", TABLE)
    assert one.xml() == staged(1).xml()


def test_the_saved_house_has_its_joints_set_and_scans_with_the_same_ids(house, tmp_path):
    stage = audit.Stage(house)
    keys = stage.place("KeyChain", DRAWER, colour="blue")
    stage.set_joint(DRAWER, 0.2)
    stage.remove(MUG)
    stage.recolour(TABLE, (0, 1, 0))
    moved = np.subtract(stage.placements[keys.id].position, keys.position)
    assert moved == pytest.approx([0, -0.2, 0], abs=1e-4)
    model, data = stage.compile()
    mujoco.mj_step(model, data, 250)
    assert data.joint(house.joints[DRAWER].name).qpos[0] == pytest.approx(0.2, abs=1e-3)
    assert data.body(keys.body).xpos == pytest.approx(stage.placements[keys.id].position, abs=1e-3)
    roots = model.body_rootid[model.geom_bodyid]
    colours = model.geom_rgba[roots == model.body(keys.body).id]
    assert np.isclose(colours, (0.1, 0.3, 0.9, 1)).all(axis=1).any()
    assert (
        model.geom_rgba[roots == model.body(house.objects[TABLE].body).id] == (0, 1, 0, 1)
    ).all()
    again = audit.scan(stage.save(tmp_path / "saved.xml"))
    assert set(again.objects) == {*house.objects, keys.id} - {MUG}
    assert again.objects[keys.id].type == "KeyChain"
    assert again.joints[DRAWER].value == pytest.approx(0.2)


def test_a_door_is_saved_where_mujoco_would_swing_it(demo):
    stage, door = audit.Stage(demo), demo.joints["Kitchen/Fridge_01/joint_00"]
    plain, swung = stage.compile()
    swung.joint(door.name).qpos[0] = (door.closed + door.open) / 2
    mujoco.mj_kinematics(plain, swung)
    stage.set_joint(door.id, (door.closed + door.open) / 2)
    assert stage.compile()[1].geom_xpos == pytest.approx(swung.geom_xpos, abs=1e-6)


def test_the_houses_own_thing_rides_with_its_drawer(house, tmp_path):
    first = audit.Stage(house)
    mug = first.place(MUG, DRAWER)
    second = audit.Stage(audit.scan(first.save(tmp_path / "saved.xml")))
    second.set_joint(DRAWER, 0.1)
    moved = second.compile()[1].body(mug.body).xpos - mug.position
    assert moved == pytest.approx([0, -0.1, 0], abs=1e-4)


def test_an_asset_whose_texture_is_damaged_is_named_and_the_next_is_tried(house, tmp_path):
    box = '<geom type="box" size=".04 .04 .04"/>'
    tree = library(tmp_path, Cup_1=box, Cup_2=box)
    file = tree / "objects/thor/Cup_1/Cup_1.xml"
    texture = '<mujoco><asset><texture type="2d" file="a.png"/></asset>'
    file.write_text(file.read_text().replace("<mujoco>", texture))
    file.with_name("a.png").write_text("not a picture")
    stage = audit.Stage(house, assets=tree)
    assert {stage.place("Cup", DRESSER).asset_id for _ in range(9)} == {"Cup_2"}
    assert list(stage.skipped) == ["Cup_1"]
    with pytest.raises(audit.NoPlacementError, match=r"Cup_1 was skipped: .*Cup_1\.xml"):
        stage.place("Cup_1", DRESSER)


def test_nothing_is_put_on_what_has_not_settled(tmp_path):
    kit = one_room()
    kit.place(furniture.table("DiningTable", 0.8, 0.75, 0.6), 2, 2, z=0.05, free=True)
    with pytest.raises(audit.NoPlacementError, match=r"not settled .*DiningTable_01"):
        audit.Stage(audit.scan(kit.write(tmp_path))).place("Cup", TABLE)


@pytest.mark.houses
def test_a_drawer_opens_only_after_the_door_in_front(data):
    stage = audit.Stage(audit.scan(houses_in(data)["val_0"]))
    drawer = next(joint for joint in stage.house.joints.values() if joint.in_front)
    with pytest.raises(audit.UsageError, match="is shut"):
        stage.set_joint(drawer.id, 0.1)
    stage.set_joint(drawer.in_front[0], "open")
    stage.set_joint(drawer.id, 0.1)
    with pytest.raises(audit.UsageError, match="is shut"):
        stage.set_joint(drawer.in_front[0], "closed")


def test_accept_turns_poses_down(house):
    stage = audit.Stage(house)
    assert stage.place("Pen", DRESSER, accept=lambda pen: pen.position[0] > 2.2).position[0] > 2.2
    with pytest.raises(audit.NoPlacementError, match="accept"):
        stage.place("Pen", DRESSER, accept=lambda pen: False)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda s: s.place("Cupp", TABLE), "Did you mean 'Cup'"),
        (lambda s: s.place("Cup", "Kitchen/Dreser_01"), "Did you mean 'Kitchen/Dresser_01'"),
        (lambda s: s.place("Cup", TABLE, "ontop"), "Choose from: on, in"),
        (lambda s: s.place("Cup", TABLE, "in"), "go on .* not in"),
        (lambda s: s.place("Cup", TABLE, colour="blu"), "Did you mean 'blue'"),
        (lambda s: s.place(DRESSER, TABLE), "cannot be moved"),
        (lambda s: s.place(MUG, MUG), "its own place"),
        (lambda s: s.place(MUG, MUG.lower()), "its own place"),
        (lambda s: s.place("tableware", TABLE), "Objaverse's assets, and none"),
        (lambda s: s.place_all("Cup", 2.0, TABLE), "whole number.* not 2.0 of Cup"),
        (lambda s: s.place_all(MUG, 2, TABLE), "type or asset"),
        (lambda s: s.set_joint(DRAWER, 5), "goes from 0 to"),
        (lambda s: (s.remove(MUG), s.place("Pen", MUG)), "has been removed"),
        (lambda s: s.save(s.house.files.xml), "only read"),
        (lambda s: audit.Stage(audit.House(s.house.manifest)), "needs the files"),
    ],
)
def test_bad_input_is_named(house, call, said):
    with pytest.raises(audit.AuditError, match=said):
        call(audit.Stage(house))


def test_keyframes_go_once_they_would_put_something_back(tmp_path):
    xml = furnished().write(tmp_path)
    xml.write_text(xml.read_text().replace("</mujoco>", "<keyframe><key/></keyframe></mujoco>"))
    house = audit.scan(xml)
    painted, moved, opened = (audit.Stage(house) for _ in range(3))
    painted.recolour(MUG, "red")
    moved.place(MUG, DRAWER)
    opened.set_joint(DRAWER, 0.1)
    assert [stage.compile()[0].nkey for stage in (painted, moved, opened)] == [1, 0, 0]
