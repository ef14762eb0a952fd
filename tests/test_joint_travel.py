"""`free_travel` follows MuJoCo's rules of contact and constraint, and agrees with a push."""

import math
import re

import numpy as np
import pytest

from tests.cabinets import (
    GHOST,
    body,
    by_body,
    carcass,
    door,
    drawer,
    dresser,
    joint_named,
    scan_room,
    site,
)
from tests.oracle import faults_of
from tests.pushing import pushed_share
from tests.small_scenes import box_geom, findings

SLIDE = "dresser_tray_slide"
CORD = f'<tendon><fixed name="cord"><joint joint="{SLIDE}" coef="2"/></fixed></tendon>'
# It stands 10 cm before the drawer's handle, so it stops it at a quarter of its travel.
POST = ((2.1, 2.5), (3.6, 3.85), (0, 1.0))


def travel(house, name, **options):
    """Ours, once it is seen to agree with MuJoCo's."""
    joint = joint_named(house, name)
    fronts = [house.joints[front] for front in joint.in_front]
    pushed = pushed_share(house.files.xml, joint, fronts, **options)
    assert joint.free_travel == pytest.approx(pushed, abs=0.04), joint
    return joint.free_travel


@pytest.mark.parametrize(
    ("part", "post", "head", "share"),
    [
        ("", "", "", 0.25),
        (GHOST, GHOST, "", 1),
        (GHOST, 'contype="8" conaffinity="15"', "", 1),
        (GHOST, 'contype="4" conaffinity="0"', "", 0.25),
        ("", "", '<contact><exclude body1="post" body2="dresser_tray"/></contact>', 1),
        ("", "", '<contact><exclude body1="post" body2="dresser"/></contact>', 0.25),
        ("", "", '<option><flag contact="disable"/></option>', 1),
    ],
)
def test_masks_and_excludes_decide_what_blocks(tmp_path, part, post, head, share):
    block = body("post", box_geom(*POST, post))
    house = scan_room(tmp_path, dresser(more=part), block, head=head)
    assert travel(house, SLIDE) == pytest.approx(share, abs=0.01)
    assert bool(findings(house, "joint-blocked")) == (share < 1)
    assert bool(findings(house, "joint-overlaps")) == (share == 1)
    # Free or not, the hand cannot follow the handle into the post.
    assert "Post_01" in house.why_not(joint_named(house, SLIDE).id, "open")


@pytest.mark.parametrize("copies", [0, 1])
def test_an_explicit_pair_collides_whatever_the_masks(tmp_path, copies):
    off = 'contype="0" conaffinity="0"'
    pin = box_geom((2.2, 2.3), (3.95, 3.97), (0.6, 0.7), f'name="pin" {off}')
    stop = body("stop", box_geom(*POST, f'name="catch" {off}'))
    pair = '<contact><pair geom1="catch" geom2="pin"/></contact>'
    # With a replicate anywhere, the pairs are taken from the compiled model and not from the text.
    more = '<replicate count="2" offset="0 1 0"><site pos="1 1 1"/></replicate>' * copies
    house = scan_room(tmp_path, dresser(inside=pin), stop, more, head=pair)
    assert travel(house, SLIDE) == pytest.approx(0.25, abs=0.01)
    assert house.navmesh.contains((2.3, 3.5))


@pytest.mark.parametrize(
    ("joint", "head", "share"),
    [
        ("", "", 0.25),
        ("<freejoint/>", "", 1),
        ("<freejoint/>", '<option><flag filterparent="disable"/></option>', 0.25),
    ],
)
def test_a_part_meets_its_own_carcass_unless_that_is_its_moving_parent(
    tmp_path, joint, head, share
):
    catch = box_geom((2.1, 2.5), (3.8, 3.85), (0.85, 1.0))
    house = scan_room(
        tmp_path, body("dresser", joint, carcass((2.0, 2.6)), catch, drawer("tray")), head=head
    )
    assert travel(house, "tray_slide") == pytest.approx(share, abs=0.01)


def test_a_drawer_that_is_built_into_a_solid_block_is_jammed(tmp_path):
    block = box_geom((1.9, 2.7), (4.0, 4.6), (0, 1.2))
    house = scan_room(tmp_path, body("dresser", block, drawer("tray")))
    assert travel(house, "tray_slide") == 0


@pytest.mark.parametrize(("density", "opens"), [(10, True), (1000, False)])
def test_only_a_light_door_opens_with_its_corner_digging_into_its_frame(tmp_path, density, opens):
    leaf = door("leaf", (1.98, 2.62), more=f'density="{density}"')
    leaf = leaf.replace('pos="1.98 3.978 0"', 'pos="1.99 3.988 0"')  # Mid-way through its edge.
    house = scan_room(tmp_path, body("cabinet", carcass((2.0, 2.6)), leaf))
    joint = joint_named(house, "leaf_hinge")
    shares = joint.free_travel, pushed_share(house.files.xml, joint)
    assert min(shares) == 1 if opens else max(shares) < 0.3


def test_the_ground_stops_a_flap(tmp_path):
    joint = '<joint name="hinge" pos="0 3.97 .25" axis="1 0 0" range="0 3"/>'
    flap = body("flap", joint, box_geom((2, 2.6), (3.97, 3.99), (0.25, 0.75)))
    house = scan_room(tmp_path, body("cabinet", carcass((2.0, 2.6), z=(0.25, 0.73)), flap))
    assert travel(house, "hinge") == pytest.approx(math.acos(-0.5) / 3, abs=0.02)
    assert joint_named(house, "hinge").blockers == ["structure:ground"]
    assert faults_of(house) == []


def test_a_door_meets_another_door_of_its_own_cabinet(tmp_path):
    leaves = door("a", (2.0, 2.5), hinge="right", turn=3), door("b", (2.56, 3.0), turn=3)
    opened = leaves[1].replace('name="b"', 'name="b" pos="-1.418 6.538 0" euler="0 0 -1.5708"')
    opened = opened.replace('range="-3 0"', 'range="-3 0" ref="-1.5708"')
    house = scan_room(tmp_path, body("cabinet", carcass((2.0, 3.0)), leaves[0], opened))
    assert 0.4 < travel(house, "a_hinge") < 0.6


@pytest.mark.parametrize(("degrees", "opens"), [(92, True), (60, False)])
def test_a_hinge_with_a_wide_range_is_open_at_a_right_angle(tmp_path, degrees, opens):
    x, y = np.array([2.0, 3.978]) + 0.4 * np.array(
        [math.cos(a := -math.radians(degrees + 3)), math.sin(a)]
    )
    post = body("post", f'<geom type="cylinder" size=".02 .6" pos="{x} {y} .6"/>')
    inside = site("Receptacle", (2.0, 2.6), (4.0, 4.5), (0.5, 1.1))
    cabinet = body("cabinet", carcass((2.0, 2.6)), inside, door("leaf", (2.0, 2.6), turn=3))
    house = scan_room(tmp_path, cabinet, post)
    assert travel(house, "leaf_hinge") == pytest.approx(math.radians(degrees) / 3, abs=0.02)
    joint = joint_named(house, "leaf_hinge")
    assert (joint.usable, house.why_not(joint.id, "open") is None) == (opens, opens)
    assert faults_of(house) == []


ENDS = '<site name="back" pos="2.3 4.5 .9"/>', '<site name="tail" pos="2.3 4.4 .9"/>'
LEASH = '<spatial {}><site site="back"/><site site="tail"/></spatial>'
STRAP = '<fixed {}><joint joint="tray_slide" coef="2"/></fixed>'


@pytest.mark.parametrize(
    ("head", "share"),
    [
        ("<tendon>" + LEASH.format('range="0 .2"') + "</tendon>", 0.25),
        (f"<tendon>{LEASH.format('')}</tendon>", 1),
        (
            '<default><default class="short"><tendon range="0 .14"/></default></default>'
            "<tendon>" + LEASH.format('class="short"') + "</tendon>",
            0.1,
        ),
        ('<default><tendon range="0 .4"/></default><tendon>' + STRAP.format("") + "</tendon>", 0.5),
        ("<tendon>" + STRAP.format('range="0 .4" limited="false"') + "</tendon>", 1),
        (
            "<tendon>"
            + STRAP.format('name="t"')
            + '</tendon><equality><tendon tendon1="t"/></equality>',
            0,
        ),
        ('<equality><connect site1="back" site2="tail"/></equality>', 0),
        ('<equality><weld body1="tray"/></equality><option><flag equality="disable"/></option>', 1),
    ],
)
def test_tendons_and_equalities_of_every_kind(tmp_path, head, share):
    chest = body("dresser", carcass((2.0, 2.6)), ENDS[0], drawer("tray", inside=ENDS[1]))
    house = scan_room(tmp_path, chest, head=head)
    assert travel(house, "tray_slide") == pytest.approx(share, abs=0.01)
    assert joint_named(house, "tray_slide").usable == (share == 1)
    assert bool(findings(house, "joint-constrained")) == (share < 1)


def test_a_coupled_part_stops_the_one_that_moves_it(tmp_path):
    other = body("chest", carcass((4.0, 4.6)), drawer("other", (4.0, 4.6)))
    geared = '<equality><joint joint1="other_slide" joint2="dresser_tray_slide"/></equality>'
    house = scan_room(tmp_path, dresser(), other, body("post", box_geom(*POST)), head=geared)
    assert travel(house, "other_slide", hold_others=False) == pytest.approx(0.25, abs=0.051)
    assert house.why_not(joint_named(house, "other_slide").id, "open")


@pytest.mark.parametrize(
    ("equality", "share"),
    [
        ("", 1),
        ('<weld body1="crate"/>', 0.25),
        ('<weld body1="crate" body2="anchor"/><weld body1="anchor" body2="walls"/>', 0.25),
        ('<weld body1="crate" active="false"/>', 1),
    ],
)
def test_a_free_body_that_is_welded_down_is_fixed(tmp_path, equality, share):
    crate = body("crate", "<freejoint/>", box_geom(*POST[:2], (0.01, 1), 'mass="1"'))
    anchor = body("anchor", "<freejoint/>", box_geom((5, 5.1), (1, 1.1), (0.01, 0.1)))
    house = scan_room(tmp_path, dresser(), crate, anchor, head=f"<equality>{equality}</equality>")
    assert joint_named(house, SLIDE).free_travel == pytest.approx(share, abs=0.01)
    assert (by_body(house)["anchor"].kind == "pickup") == ("anchor" not in equality)
    # Loose or not, the robot does not open a drawer into it.
    assert "Crate_01" in house.why_not(joint_named(house, SLIDE).id, "open")


NAMES = ["floor", "wall", "door", "drawer", "handle", "mug", "robot", "Sofa", "mesh", "x", "light"]
MASKS = [(1, 1), (1, 1), (1, 15), (8, 15), (0, 7), (2, 0), (0, 2), (4, 4)]


def random_furniture(rng):
    """A carcass with a drawer or a door, and posts near it. Any body may be called anything."""
    bodies = []

    def name():
        bodies.append(f"{rng.choice(NAMES)}_{len(bodies)}")
        return bodies[-1]

    def mask():
        return 'contype="{}" conaffinity="{}"'.format(*MASKS[rng.integers(len(MASKS))])

    def wrapped(text):
        return wrapped(body(name(), text)) if rng.random() < 0.4 else text

    x, part = (2.0, 2.0 + rng.uniform(0.4, 0.7)), name()
    if rng.random() < 0.5:
        moving, joint = drawer(part, x, mask(), travel=rng.uniform(0.2, 0.45)), f"{part}_slide"
    else:
        side, turn = rng.choice(["left", "right"]), rng.choice([1.57, 2.1, 3.0])
        moving, joint = door(part, x, hinge=side, turn=turn, more=mask()), f"{part}_hinge"
    pieces = [wrapped(moving), wrapped(body(name(), carcass(x, more=mask())))]
    for _ in range(rng.integers(1, 4)):
        at = rng.uniform((1.7, 3.5), (2.8, 3.8))
        post = box_geom((at[0], at[0] + 0.12), (at[1], at[1] + 0.12), (0, 1.3), mask())
        pieces.append(wrapped(body(name(), post)))
    rng.shuffle(pieces)
    together = rng.integers(len(pieces) + 1)
    world = body(name(), *pieces[:together]) + "".join(pieces[together:])
    excluded = [other for other in bodies if other != part and rng.random() < 0.15]
    excludes = "".join(f'<exclude body1="{part}" body2="{other}"/>' for other in excluded)
    turned = f'<frame pos="3 2.5 0" euler="0 0 {rng.uniform(-0.4, 0.4)}"><frame pos="-3 -3 0">'
    return f"{turned}{world}</frame></frame>", f"<contact>{excludes}</contact>", joint


def test_random_furniture_travels_as_far_as_a_push_takes_it(tmp_path):
    shares = []
    for seed in range(60):
        world, head, joint = random_furniture(np.random.default_rng(seed))
        shares.append(travel(scan_room(tmp_path, world, head=head, name=f"seed{seed}"), joint))
    assert 15 < sum(share < 1 for share in shares) < 45


@pytest.mark.parametrize(
    ("joint", "head", "share"),
    [
        ('stiffness="500"', "", 0.5),
        ('stiffness="500" springref="0.1"', "", 0.75),
        ('stiffness="100" frictionloss="30"', "", 1),
        ('frictionloss="5000"', "", 0),
        ("", f'<actuator><position joint="{SLIDE}" kp="1000"/></actuator>', 0.25),
        ("", f'<actuator><position joint="{SLIDE}" kp="1e4" forcerange="-20 20"/></actuator>', 1),
        ("", f'{CORD}<actuator><position tendon="cord" kp="250"/></actuator>', 0.25),
        ("", CORD.replace("name=", 'frictionloss="5000" name='), 0),
        ("", f'<actuator><motor joint="{SLIDE}" gear="500"/></actuator>', 1),
        (
            "",
            '<default><default class="lock"><position kp="1000"/></default></default>'
            f'<actuator><general class="lock" joint="{SLIDE}"/></actuator>',
            0.25,
        ),
        (
            "",
            f'<tendon><fixed stiffness="500"><joint joint="{SLIDE}" coef="1"/></fixed></tendon>',
            0.5,
        ),
    ],
)
def test_springs_servos_and_friction_hold_against_a_hand(tmp_path, joint, head, share):
    if "5000" in joint + head:  # MuJoCo's friction is soft, and creeps unless it is told not to.
        head += '<option noslip_iterations="5"/>'
    furniture = dresser().replace('type="slide"', f'type="slide" {joint}')
    house = scan_room(tmp_path, furniture, head=head)
    assert travel(house, SLIDE, push_n=100, seconds=12) == pytest.approx(share, abs=0.02)
    assert bool(findings(house, "joint-constrained")) == (share < 1)


@pytest.mark.parametrize("hinge", ["left", "right"])
@pytest.mark.parametrize("limits", ['range="-1.57 1.57"', 'range="-1.2 1.6"', ""])
def test_a_door_that_could_swing_both_ways_opens_the_way_that_is_free(tmp_path, hinge, limits):
    leaf = re.sub(r'range="[^"]*"', limits, door("leaf", (1.98, 2.62), hinge=hinge))
    house = scan_room(tmp_path, body("cabinet", carcass((2.0, 2.6)), leaf))
    assert travel(house, "leaf_hinge") == 1
    assert (joint_named(house, "leaf_hinge").open < 0) == (hinge == "left")


@pytest.mark.parametrize(("bed_y", "share"), [(3.55, 0.45), (2.5, 1)])
def test_a_drawer_pushes_a_box_until_that_meets_something_fixed(tmp_path, bed_y, share):
    box = body("box", "<freejoint/>", box_geom((2.03, 2.18), (3.65, 3.9), (0.55, 0.75)))
    bed = body("bed", box_geom((1.5, 3.0), (bed_y - 1, bed_y), (0, 0.9)))
    house = scan_room(tmp_path, dresser(), box, bed)
    assert travel(house, SLIDE) == pytest.approx(share, abs=0.04)
