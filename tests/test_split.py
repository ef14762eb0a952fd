import json
import random

import pytest

import audit
from audit.batch.split import Entry, choose, describe
from audit.demo import furniture
from audit.demo.kit import HouseKit
from tests.small_houses import furnished

SIZES = {"pilot": 3, "test": 10, "train": 50}


def entries(plans=80, copies=2):
    """Each plan comes several times, with a little noise."""
    rng = random.Random(0)
    return [
        Entry(
            f"{plan}/{copy}",
            20.0 + plan,
            (3 + plan + rng.uniform(0, 0.02), 4.0, 1.05**plan),
            (),
        )
        for plan in range(plans)
        for copy in range(copies)
    ]


def test_sets_are_seeded_disjoint_by_plan_and_spread_over_sizes():
    sets = choose(entries(), SIZES, seed=1)[0]
    plans = {name: {int(label.split("/")[0]) for label in labels} for name, labels in sets.items()}
    assert {name: len(labels) for name, labels in sets.items()} == SIZES
    assert len(set.union(*plans.values())) == sum(map(len, plans.values()))
    assert min(plans["test"]) < 10 and max(plans["test"]) > 70
    assert sets == choose(entries()[::-1], SIZES, seed=1)[0] != choose(entries(), SIZES, seed=2)[0]


def test_too_few_houses_says_how_many_and_what_rules_most_out():
    houses = [
        e._replace(ruled_out_by=("fetch-keys",) * (k % 4 > 0)) for k, e in enumerate(entries())
    ]
    with pytest.raises(audit.AuditError, match=r"40 of 160 qualify.*fetch-keys \(120\)"):
        choose(houses, SIZES, 0)
    with pytest.raises(audit.AuditError, match="only 5 different floor plans"):
        choose(entries(5, 20), SIZES, 0)


def test_a_turned_and_shifted_plan_is_a_near_duplicate(tmp_path):
    described = []
    for name, corners in (
        ("a", [(0, 0), (5, 0), (5, 2), (3, 2), (3, 4), (0, 4)]),
        ("b", [(9, 1), (9, 6), (7, 6), (7, 4), (5, 4), (5, 1.02)]),
    ):
        kit = HouseKit(name)
        kit.room("Kitchen", corners)
        kit.walls_round(corners)
        described.append(
            describe(audit.scan(kit.write(tmp_path)).manifest, name, [], "as-is", True)
        )
    with pytest.raises(audit.AuditError, match="only 1 different"):
        choose(described, {"test": 1, "train": 1}, 0)


def test_the_command_picks_only_houses_that_host_the_task(cli, tmp_path):
    for number in range(4):
        kit = furnished(f"val_{number}", width=5 + 2 * number)
        if number != 1:
            kit.place(furniture.desk(), 4, 3.65)
        audit.scan(kit.write(tmp_path / "tree"), out=tmp_path / "audit-out")
    words = ("split", "--task", "finish-desk", "--pilot", 1, "--test", 1)
    sets = json.loads(cli(*words, "--train", 1, "--json").stdout)["sets"]
    assert sorted(label for labels in sets.values() for label in labels) == [
        f"small/val_{k}" for k in (0, 2, 3)
    ]
    assert "finish-desk (1)" in cli(*words, "--train", 2, code=1).stderr
