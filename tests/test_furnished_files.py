"""What `audit furnish` reads, writes and prints."""

import json
from pathlib import Path

import pytest

import audit
from audit.demo import furniture
from tests.small_houses import one_room


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def bedroom(name="house", width=5.0):
    """It lacks only a hamper that it could be given, so it is quick to furnish."""
    return one_room(name, "Bedroom", width)


def test_the_originals_ids_hold_in_any_scan_of_the_new_house(tmp_path):
    kit = one_room("val_0")
    counter = kit.place(furniture.table("CounterTop", 1.0, 0.9, 0.6), 4.4, 3.65)
    xml, workspace = kit.write(tmp_path / "tree"), audit.Workspace(tmp_path / "out")
    (result,) = audit.furnish(xml, workspace).houses
    old = audit.open_house(xml, workspace)
    # Numbered afresh, one of these would come first.
    assert any(each.type == "CounterTop" and each.position[0] < 4 for each in result.added)
    for out in (None, tmp_path / "out", tmp_path / "elsewhere"):
        new = audit.scan(result.scene, out=out)
        assert new.objects["Kitchen/CounterTop_01"].body == counter
        assert out is None or new.file.parent == out / "small-furnished/val_0"
    assert audit.load(old.file).manifest == old.manifest
    metadata = json.loads(result.scene.with_name("val_0_metadata.json").read_text())["objects"]
    plan = json.loads(result.scene.with_name("val_0.json").read_text())
    assert set(metadata) == {counter, *(each.body for each in result.added)}
    assert [each["id"] for each in plan["objects"]] == [e["object_id"] for e in metadata.values()]


def test_twice_gives_the_same_bytes_and_the_tree_is_only_read(cli, tmp_path):
    one_room("val_0").write(tmp_path / "tree", [furniture.toaster()])
    bedroom("val_1").write(tmp_path / "tree", [furniture.toaster()])
    tree = contents(tmp_path / "tree")
    for out, jobs in (("one", 1), ("deeper/two", 2)):
        words = ("val_0..1", "--assets", "tree", "--out", out, "--jobs", jobs, "--json")
        listed = json.loads(cli("furnish", *words, env={"PYTHONHASHSEED": str(jobs)}).stdout)
        assert [each["house"] for each in listed] == ["small/val_0", "small/val_1"]
        assert all(Path(e["scene"]).is_relative_to(tmp_path / out) and e["added"] for e in listed)
    assert contents(tmp_path / "one/furnished") == contents(tmp_path / "deeper/two/furnished")
    assert contents(tmp_path / "tree") == tree


def test_assets_that_are_missing_or_broken_are_named_and_the_next_is_tried(cli, tmp_path):
    hampers = [furniture.hamper() for _ in range(4)]
    for number, hamper in enumerate(hampers):
        hamper.id = f"Hamper_{number}"
    xml = bedroom().write(tmp_path / "tree", hampers)
    files = sorted((tmp_path / "tree").rglob("Hamper_?.xml"))
    files[0].unlink()
    files[1].write_text("<mujoco")
    mesh = '<asset><mesh file="gone.obj"/></asset><worldbody>'
    files[2].write_text(files[2].read_text().replace("<worldbody>", mesh))
    done = cli("furnish", xml, "--json")
    (result,) = json.loads(done.stdout)
    assert [each["asset_id"] for each in result["added"]] == ["Hamper_3"]
    assert list(result["skipped"]) == ["Hamper_0", "Hamper_1", "Hamper_2"]
    assert all(asset in done.stderr for asset in result["skipped"]) and "gone.obj" in done.stderr


def test_one_house_failing_or_too_small_does_not_stop_the_rest(cli, tmp_path):
    scenes = [kit.write(tmp_path) for kit in (bedroom("a"), bedroom("b"), bedroom("c", 0.6))]
    scenes[1].write_text("<mujoco")
    good, broken, small = json.loads(cli("furnish", *scenes, "--json", code=1).stdout)
    assert good["added"] and good["reason"] is None
    assert broken["failed"] and "well-formed" in broken["reason"]
    assert (small["scene"], small["failed"]) == (None, False) and "Nothing fits" in small["reason"]
    assert "not add a LaundryHamper for finish-towels" in cli("furnish", scenes[2]).stdout


def test_houses_of_one_name_and_other_robots_get_folders_of_their_own(tmp_path):
    scenes = [bedroom(width=4 + k).write(tmp_path / f"tree{k}") for k in range(2)]
    results = [
        audit.furnish(xml, audit.Workspace(tmp_path / "out", robot=robot)).houses[0]
        for xml in scenes
        for robot in ("rby1", "franka")
    ]
    assert len({each.scene.parent for each in results}) == 4
    assert not any(each.replaced for each in results)


def test_a_different_result_is_not_replaced_in_silence(tmp_path):
    told = []
    workspace = audit.Workspace(tmp_path / "out", tell=told.append)
    xml = bedroom().write(tmp_path)
    assert not any(audit.furnish(xml, workspace).houses[0].replaced for _ in range(2))
    bedroom(width=4).write(tmp_path)
    assert audit.furnish(xml, workspace).houses[0].replaced and "Replaced" in told[-1]


def test_a_house_may_be_named_by_its_manifest_but_not_be_a_what_if(tmp_path):
    house = audit.scan(bedroom().write(tmp_path), out=tmp_path / "out")
    assert audit.furnish(house.file, audit.Workspace(tmp_path / "out")).houses[0].added
    (alone := tmp_path / "copy.json").write_bytes(house.file.read_bytes())
    with pytest.raises(audit.AuditError, match="Name the house"):
        audit.furnish(alone, audit.Workspace(tmp_path / "out"))
    with pytest.raises(audit.UsageError, match="as it is"):
        audit.furnish("demo", audit.Workspace(tmp_path / "out", doors="closed"))
