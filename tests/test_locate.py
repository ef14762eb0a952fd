"""Finding houses by name, in each layout of a tree."""

from pathlib import Path

import pytest

import audit
from audit.scene.locate import Locator
from navmesh import AuditError
from tests.small_scenes import PLANE, box, numbers, two_rooms

TEN_K, OBJAVERSE = "procthor-10k-val", "procthor-objaverse-val"
SCENE = f"""<mujoco><asset><mesh file="../../objects/thor/Big Things/crate.obj"/></asset>
<worldbody>{PLANE}<geom type="mesh" mesh="crate"/></worldbody></mujoco>"""
CRATE = "".join(f"v {numbers(corner)}\n" for corner in box((0, 1), (0, 1))) + "f 1 2 3\n"


def write(path, text=SCENE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def plain_tree(root):
    write(root / "objects/thor/Big Things/crate.obj", CRATE)
    write(root / f"scenes/{TEN_K}/val_7.xml")


def versioned_tree(root):
    write(root / "objects/thor/20251117/Big Things/crate.obj", CRATE)
    write(root / f"scenes/{TEN_K}/20250101/val_7.xml", "an older version")
    return write(root / f"scenes/{TEN_K}/20251217_with_occupancy/val_7.xml")


def bulk_download(root):
    versioned_tree(root / "mujoco")


def symlink_tree(root):
    cache = root.with_name("cache")
    scene = versioned_tree(cache)
    for folder in ("objects", f"scenes/{TEN_K}"):
        (root / folder).mkdir(parents=True)
    (root / "objects/thor").symlink_to(cache / "objects/thor/20251117")
    (root / f"scenes/{TEN_K}/val_7.xml").symlink_to(scene)


@pytest.fixture
def tree(tmp_path):
    for name in ("val_1", "val_2", "val_2_ceiling", "val_2_orig", "val_3_non_settled", "val_10"):
        write(tmp_path / f"scenes/{TEN_K}/{name}.xml")
    write(tmp_path / "scenes/ithor/FloorPlan1_physics.xml")
    return tmp_path


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("MLSPACES_ASSETS_DIR")
    monkeypatch.delenv("MLSPACES_CACHE_DIR", raising=False)
    return tmp_path


@pytest.mark.parametrize("build", [plain_tree, versioned_tree, bulk_download, symlink_tree])
def test_each_layout_scans_by_name_and_by_path(tmp_path, build):
    build(tmp_path / "tree")
    house = audit.scan("val_7", assets=tmp_path / "tree")
    assert house.label == f"{TEN_K}/val_7"
    assert not house.navmesh.contains((0.5, 0.5))
    assert audit.scan(house.files.xml).manifest == house.manifest


@pytest.mark.parametrize(
    ("build", "place"),
    [
        (symlink_tree, ".cache/molmospaces/assets/an-install"),
        (versioned_tree, ".cache/molmo-spaces-resources"),
    ],
)
def test_default_places(home, build, place):
    build(home / place)
    assert Locator().find("val_7")[0].xml.is_relative_to(home / place)


def test_the_flag_beats_the_variable_which_beats_the_default(home, monkeypatch):
    for place in ("flag", "variable", ".cache/molmospaces/assets/an-install"):
        plain_tree(home / place)
    monkeypatch.setenv("MLSPACES_ASSETS_DIR", str(home / "variable"))
    assert Locator().find("val_7")[0].xml.is_relative_to(home / "variable")
    assert Locator(home / "flag").find("val_7")[0].xml.is_relative_to(home / "flag")


@pytest.mark.parametrize(
    ("asked", "files"),
    [
        ("val_2", ["val_2_ceiling"]),
        (f"{TEN_K}/val_1", ["val_1"]),
        ("FloorPlan1", ["FloorPlan1_physics"]),
        ("FloorPlan1_physics", ["FloorPlan1_physics"]),
        ("val_2..99", ["val_2_ceiling", "val_10"]),
        ("val_0..val_2", ["val_1", "val_2_ceiling"]),
        (TEN_K, ["val_1", "val_2_ceiling", "val_10"]),
    ],
)
def test_names_ranges_and_splits(tree, asked, files):
    assert [house.xml.stem for house in Locator(tree).find(asked)] == files


def test_the_plain_variant_is_another_house(tree):
    files = (tree / f"scenes/{TEN_K}/{name}.xml" for name in ("val_2", "val_2_ceiling"))
    assert [Locator().find(str(file))[0].name for file in files] == ["val_2_plain", "val_2"]


def test_a_name_in_two_data_sets_asks_for_one(tree):
    kit = two_rooms()
    kit.name, kit.dataset = "val_1", OBJAVERSE
    kit.write(tree)
    with pytest.raises(AuditError, match=f"(?s)--dataset.*{TEN_K}.*{OBJAVERSE}: Kitchen, Bedroom"):
        Locator(tree).find("val_1")
    assert Locator(tree, OBJAVERSE).find("val_1")[0].dataset == OBJAVERSE


def test_a_missing_house_gets_the_places_and_the_nearest_names(tree):
    with pytest.raises(AuditError, match="Nearest names: val_10, val_2, val_1") as error:
        Locator(tree).find("val_9")
    assert str(tree) in str(error.value)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("scenes", "is a folder, not a house"),
        ("gone.xml", "does not exist"),
        ("dangling.xml", "link to a file that is gone"),
        ("Floorplan1", "FloorPlan1"),
        ("val_50..60", "No house"),
    ],
)
def test_what_is_no_house_says_why(tree, monkeypatch, asked, message):
    monkeypatch.chdir(tree)
    Path("dangling.xml").symlink_to("nowhere.xml")
    with pytest.raises(AuditError, match=message):
        Locator(tree).find(asked)
