"""The catalogue of things, the ways in which they rest, and the first cut of placing."""

import gzip
import itertools
import json
import math

import numpy as np
import pytest
import shapely

from audit.tasks.spec import builtin_tasks
from audit.things.catalogue import thing_with_id, things_of
from standing_poses.packing import Load, Space, Way, fit, free_berths
from tests.small_library import library


def test_every_thing_of_the_built_in_tasks_has_a_prop():
    kinds = {
        kind for task in builtin_tasks() for thing in task.things.values() for kind in thing.types
    }
    assert "KeyChain" in kinds
    for kind in (*kinds, "Watch"):
        ((prop,), skipped) = things_of(kind)
        assert (prop.type, prop.source, skipped) == (kind, "prop", {})


def test_a_y_up_asset_stands_or_lies_as_it_would(tmp_path):
    tall = '<geom type="box" size=".04 .1 .03"/>'
    pen = '<geom type="capsule" size=".005 .07" euler="90 0 0"/>'
    tree = library(tmp_path, Cup_1=tall, Bottle_1=tall, Book_1=tall, Pen_1=pen)

    def ways(kind):
        return np.array([way[:3] for way in things_of(kind, [tree]).things[0].ways])

    assert ways("Cup") == pytest.approx(np.array([(0.08, 0.06, 0.2)]))
    assert ways("Bottle") == pytest.approx(np.array([(0.08, 0.06, 0.2), (0.2, 0.08, 0.06)]))
    assert ways("Book") == pytest.approx(np.array([(0.2, 0.08, 0.06)]))
    assert ways("Pen") == pytest.approx(np.array([(0.15, 0.01, 0.01)]), abs=0.003)
    assert things_of("Pen", [tree]).things[0].ways[0].stack_m is None


def test_nested_plates_add_less_than_their_height():
    (way,) = things_of("plate").things[0].ways
    assert way.stack_m == pytest.approx(0.009, abs=1e-4)
    assert way.height_m > 0.018


def test_a_broken_asset_is_named_and_the_prop_comes_only_if_none_is_left(tmp_path):
    box, lost = '<geom type="box" size=".04 .04 .04"/>', '<geom type="mesh" mesh="absent"/>'
    tree = library(tmp_path, Cup_1=lost, Cup_2=box, Mug_1=lost)
    cups, mugs = things_of("cup", [tree]), things_of("Mug", [tree])
    assert [thing.asset_id for thing in (*cups.things, *mugs.things)] == ["Cup_2", "Prop_Mug"]
    assert "absent" in cups.skipped["Cup_1"]
    assert list(mugs.skipped) == ["Mug_1"]


def test_objaverse_is_found_by_type_group_and_uid(tmp_path):
    categories = {
        "a" * 32: "coffee mug",
        "b" * 32: "mug rack",
        "c" * 32: "mug",
        "d" * 32: "toy cup",
    }
    for uid in ("a" * 32, "b" * 32, "d" * 32):
        (folder := tmp_path / "objects/objaverse" / uid).mkdir(parents=True)
        (folder / f"{uid}.xml").write_text(
            '<mujoco><worldbody><body><geom type="box" size=".04 .05 .04"/></body>'
            "</worldbody></mujoco>"
        )
    (folder := tmp_path / "objects/objathor_metadata").mkdir()
    records = json.dumps({uid: {"category": name} for uid, name in categories.items()})
    (folder / "objects_metadata.json.gz").write_bytes(gzip.compress(records.encode()))

    def found(kind):
        return [thing.asset_id[0] for thing in things_of(kind, [tmp_path]).things]

    assert (found("Mug"), found("tableware"), found("toys"), found("Cup")) == (
        ["a"],
        ["a"],
        ["d"],
        ["P"],
    )
    assert thing_with_id("a" * 32, [tmp_path]).things[0].type == "Mug"


def outline(x, y, yaw, length, width):
    box = shapely.box(x - length / 2, y - width / 2, x + length / 2, y + width / 2)
    return shapely.affinity.rotate(box, yaw, use_radians=True)


def test_what_is_fitted_is_inside_and_apart():
    rng, fitted = np.random.default_rng(0), 0
    for _ in range(200):
        space = Space((1, 2, 0.5), (*rng.uniform(0.2, 0.6, 2), 0.2), rng.uniform(0, 7))
        corner = np.array([1, 2, 0.4]) + np.append(rng.uniform(-0.2, 0.2, 2), 0)
        loads = [Load(Way(*rng.uniform(0.03, 0.2, 2), 0.1), int(rng.integers(1, 4))) for _ in "ab"]
        if berths := fit(space, loads, [(corner, corner + 0.08)]):
            shapes = [outline(b.x, b.y, b.yaw, *loads[b.load].way[:2]) for b in berths]
            assert len(shapes) == sum(load.number for load in loads)
            assert outline(1, 2, space.yaw, *space.size[:2]).contains(shapely.union_all(shapes))
            shapes.append(shapely.box(*corner[:2], *corner[:2] + 0.08))
            assert not any(a.intersects(b) for a, b in itertools.combinations(shapes, 2))
            fitted += 1
    assert 50 < fitted < 190


def test_stacks_slants_and_headroom():
    shelf, plate = Space((0, 0, 0), (0.25, 0.25, 0.06), 0), Way(0.2, 0.2, 0.02, 0.01)
    assert [berth.number for berth in fit(shelf, [Load(plate, 4, stacked=True)])] == [4]
    assert fit(shelf, [Load(plate, 5, stacked=True)]) is None
    assert fit(shelf, [Load(plate, 2)]) is None
    assert not len(free_berths(shelf, Way(0.1, 0.1, 0.06)))
    assert fit(shelf, [Load(Way(0.3, 0.01, 0.01))])[0].yaw % (math.pi / 2) == pytest.approx(
        math.pi / 4
    )
