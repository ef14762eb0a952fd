"""Nothing in an output folder is lost, or out of date, in silence."""

import json
import os
import shutil

import msgspec
import pytest

import audit
from audit.demo import furniture
from reports.files.store import read_deep_findings
from reports.records.diff import diff
from tests.small_houses import furnished, one_room


def refused_by_mujoco(xml):
    """A scan reads no texture, and so only warns of a missing one."""
    texture = '<asset><texture name="t" type="2d" file="no.png"/>'
    xml.write_text(xml.read_text().replace("<asset>", texture))
    return xml


def with_desk(tmp_path, number):
    kit = furnished(f"val_{number}", width=5 + 2 * number)
    kit.place(furniture.desk(), 4, 3.65)
    return kit.write(tmp_path / "tree")


def test_strict_loads_the_house_in_mujoco_and_a_plain_scan_does_not(cli, tmp_path):
    xml = refused_by_mujoco(furnished().write(tmp_path))
    assert "mujoco-refuses" not in cli("scan", xml).stdout
    assert "mujoco-refuses" in cli("scan", "audit-out/small/house", "--strict", code=1).stdout
    assert "mujoco-refuses" in cli("scan", xml, "--strict", code=1).stdout
    furnished().write(tmp_path)
    assert "have changed" in cli("scan", "audit-out/small/house", "--strict", code=1).stderr
    cli("scan", xml, "--strict")


def test_a_house_in_a_versioned_tree_is_loaded_as_it_would_be_installed(cli, tmp_path):
    mesh = tmp_path / "tree/objects/thor/20251117/m.obj"
    mesh.parent.mkdir(parents=True)
    mesh.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    built = one_room().write(tmp_path / "built")
    xml = shutil.copytree(built.parent, tmp_path / "tree/scenes/set/20251217") / built.name
    xml.write_text(
        xml.read_text().replace("<asset>", '<asset><mesh file="../../objects/thor/m.obj"/>')
    )
    cli("scan", xml, "--strict")
    errors = cli("scan", refused_by_mujoco(xml), "--strict", code=1).stdout
    assert "mujoco-refuses" in errors and "/scenes/set/no.png" not in errors


def test_a_rescan_looks_again_for_what_deep_found(cli, tmp_path):
    xml, out = refused_by_mujoco(furnished().write(tmp_path)), tmp_path / "audit-out"
    cli("scan", xml, "--deep")
    xml.write_text(xml.read_text() + "\n")
    folder = audit.scan(xml, out=out).file.parent
    assert [finding.code for finding in read_deep_findings(folder)] == ["mujoco-refuses"]


def test_split_takes_no_broken_refused_changed_or_demo_house(cli, tmp_path):
    scenes = [with_desk(tmp_path, number) for number in range(4)]
    refused_by_mujoco(scenes[0])
    for house in (*scenes, "demo"):
        audit.scan(house, out=tmp_path / "audit-out")
    scenes[1].write_text("<mujoco")
    furnished("val_2", width=9).write(tmp_path / "tree")
    words = ("split", "--task", "finish-desk", "--test", 0, "--train", 0, "--jobs", 1)
    done = cli(*words, "--pilot", 1, "--json", code=1)
    split = json.loads(done.stdout)
    assert (split["qualified"], split["sets"]["pilot"]) == (1, ["small/val_3"])
    assert "val_1.xml is not well-formed" in done.stderr
    errors = cli(*words, "--pilot", 2, code=1).stderr
    assert "mujoco-refuses (1)" in errors and "being the demo (1)" in errors


def test_split_leaves_out_a_house_whose_files_are_gone_and_its_manifest_still_opens(tmp_path):
    houses = [audit.scan(with_desk(tmp_path, n), out=tmp_path / "out") for n in range(2)]
    houses[0].files.xml.unlink()
    with pytest.raises(audit.AuditError, match="1 of 1 qualify"):
        audit.split_houses(None, audit.Workspace(tmp_path / "out"), pilot=2, test=0, train=0)
    run = audit.split_houses(None, audit.Workspace(tmp_path / "out"), pilot=1, test=0, train=0)
    assert run.split.sets["pilot"] == ["small/val_1"] and "cannot be checked" in run.errors[0]
    assert audit.load(houses[0].file).objects


def test_a_manifest_is_refused_after_a_failed_rescan_until_one_succeeds(cli, tmp_path):
    xml, out = furnished().write(tmp_path), tmp_path / "audit-out"
    file = audit.scan(xml, out=out).file
    xml.write_text("<mujoco")
    cli("scan", xml, code=1)
    with pytest.raises(audit.AuditError, match=r"(?s)out of date.*well-formed"):
        audit.load(file)
    assert "out of date" in cli("path", file, "Kitchen", "Kitchen", code=1).stderr
    assert "out of date" in cli("tasks", file, code=1).stderr
    assert audit.load(file, allow_stale=True).objects
    audit.scan(furnished().write(tmp_path), out=out)
    assert audit.load(file).objects and "failed" not in (out / "houses.csv").read_text()


def test_a_scan_that_is_timed_out_marks_the_manifest_too(cli, tmp_path):
    xml = furnished().write(tmp_path)
    file = audit.scan(xml, out=tmp_path / "audit-out").file
    (metadata := xml.with_name("house_metadata.json")).unlink()
    os.mkfifo(metadata)
    cli("scan", xml, with_desk(tmp_path, 0), "--timeout", 0.5, code=1)
    with pytest.raises(audit.AuditError, match=r"over 0\.5 s"):
        audit.load(file)


def test_each_robot_and_pace_keeps_its_calibration(cli, tmp_path):
    xml, out = with_desk(tmp_path, 0), tmp_path / "audit-out"
    words = ("calibrate", xml, "--drives", 16, "--episodes", 1)
    cli(*words, "--pace", "holonomic")
    first = {name: (out / name).read_bytes() for name in ("calibration.json", "episodes.json")}
    cli(*words)
    for _ in range(2):
        assert "calibration.franka.molmospaces.json" in cli(*words, "--robot", "franka").stdout
    assert {name: (out / name).read_bytes() for name in first} == first
    assert len(list(out.glob("calibration*"))) == len(list(out.glob("episodes*"))) == 3
    for folder, pace, found in (
        ("", None, ("rby1", "molmospaces")),
        ("", "holonomic", ("rby1", "holonomic")),
        ("franka", None, ("franka", "molmospaces")),
    ):
        house = audit.load(out / "small/val_0" / folder, pace=pace)
        assert house.travel_time("Kitchen/DiningTable_01", "Kitchen/Desk_01") > 1
        assert (house.calibration.robot.name, house.calibration.timing_model.pace) == found
    with pytest.raises(audit.AuditError, match="franka at the holonomic pace"):
        audit.load(out / "small/val_0/franka", pace="holonomic")
    page = audit.draw_report(audit.Workspace(out, jobs=1)).page.read_text()
    assert page.count("<h2>Calibration") == 3 and "franka.molmospaces_fit" in page


def test_diff_covers_hiding_places_gaps_and_solids(demo):
    old = demo.manifest
    new = msgspec.json.decode(msgspec.json.encode(old), type=type(old))
    new.solids.reverse()
    for solid in new.solids:
        solid.outline = [(x + 0.002, y) for x, y in solid.outline[::-1]]
    assert diff(old, new).changed == []
    place, gap = new.hiding_places.pop(), new.gaps[0]
    gap.size = (0.1, 0.1, 0.1)
    wall = next(solid for solid in new.solids if solid.kind == "wall")
    wall.outline = [(x + 0.02, y + 0.02) for x, y in wall.outline]
    found = diff(old, new)
    assert found.removed == [f"hiding place {place.volume}"]
    assert {(change.subject, change.field) for change in found.changed} == {
        (gap.id, "size"),
        (f"solids of {wall.owner}", "wall"),
    }


def test_a_drive_that_arrives_with_contact_exits_1(demo, monkeypatch):
    from typer.testing import CliRunner

    from audit.cli import app
    from audit.driving.driver import Driver

    monkeypatch.setenv("MUJOCO_GL", "disable")  # The command sets it, and this puts it back.
    words = ["drive", str(demo.file), "Kitchen", "Kitchen/Fridge_01"]
    assert CliRunner().invoke(app, words).exit_code == 0
    touched = msgspec.structs.replace(audit.drive(demo, *words[2:]), contacts=["Kitchen/Sink_01"])
    monkeypatch.setattr(Driver, "drive", lambda *_: touched)
    done = CliRunner().invoke(app, words)
    assert done.exit_code == 1 and "Arrived" in done.stdout


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_failed_rescan_marks_every_manifest_of_the_changed_scene(tmp_path, is_deleted):
    xml, out = furnished().write(tmp_path), tmp_path / "out"
    files = [audit.scan(xml, robot=robot, out=out).file for robot in ("rby1", "franka")]
    with pytest.raises(audit.AuditError, match="No object"):
        audit.scan(xml, out=out, without=["Kitchen/Piano_01"])
    assert all(audit.load(file).objects for file in files)
    xml.write_text("<mujoco")
    if is_deleted:
        xml.unlink()
    with pytest.raises(audit.AuditError):
        audit.scan(xml, out=out)
    for file in files:
        with pytest.raises(audit.StaleManifestError):
            audit.load(file)
        with pytest.raises(audit.StaleManifestError):
            audit.judge_houses(file, audit.Workspace(out))
    assert ",ok," not in (out / "houses.csv").read_text()
    assert audit.load(audit.scan(furnished().write(tmp_path), robot="franka", out=out).file).objects


def test_split_goes_by_stored_deep_findings_where_the_scenes_are_not(tmp_path):
    scenes = [with_desk(tmp_path, number) for number in range(2)]
    refused_by_mujoco(scenes[0])
    deep, plain = (audit.Workspace(tmp_path / name, jobs=1) for name in ("deep", "plain"))
    audit.scan_houses(scenes, deep, deep=True)
    audit.scan_houses(scenes, plain)
    shutil.rmtree(tmp_path / "tree")
    run = audit.split_houses(None, deep, pilot=1, test=0, train=0)
    assert (run.split.sets["pilot"], run.split.qualified, run.errors) == (["small/val_1"], 1, [])
    with pytest.raises(audit.AuditError, match=r"not on this machine.*scan --deep"):
        audit.split_houses(None, plain, pilot=1, test=0, train=0)


def test_a_rescan_writes_the_exports_in_its_folder_again(tmp_path):
    kit, workspace = furnished(), audit.Workspace(tmp_path / "out")
    formats = ["obj", "glb", "geojson", "molmospaces", "pynavmesh", "csv"]
    files = audit.export(kit.write(tmp_path), formats, workspace)
    before = [file.read_bytes() for file in files]
    kit.place(furniture.desk(), 4, 3.65)
    house = audit.scan(kit.write(tmp_path), out=workspace.folder)
    fresh = audit.export(house, formats, to=tmp_path / "fresh")
    assert [file.read_bytes() for file in files] == [file.read_bytes() for file in fresh] != before
