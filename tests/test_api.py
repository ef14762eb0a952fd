"""Each command is one documented call. docs/api.md's examples run most of them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import audit
from tests.small_houses import furnished, one_room


def test_every_name_is_documented_and_no_sub_package_hides_one():
    page = (Path(__file__).parents[1] / "docs/api.md").read_text()
    for name in set(audit.__all__) - {"__version__"}:
        assert callable(getattr(audit, name)) and f"`audit.{name}" in page
        assert not (Path(audit.__file__).parent / name).exists()


def test_many_houses_fail_one_by_one_and_print_nothing(tmp_path, capfd):
    scenes = [furnished(f"val_{n}").write(tmp_path) for n in range(2)]
    scenes[1].write_text("<mujoco")
    scans = audit.scan_houses(["val_0..1", "val_9"], audit.Workspace(tmp_path / "out", tmp_path))
    assert [house.failed for house in scans.houses] == [False, True] and len(scans.errors) == 2
    assert audit.load(scans.houses[0].file).name == "val_0"
    assert capfd.readouterr() == ("", "")


def test_a_house_with_no_free_floor_is_written_and_fails(cli, tmp_path):
    xml = one_room(width=0.6).write(tmp_path)
    assert "no free floor" in cli("scan", xml, code=1).stderr
    assert audit.load(tmp_path / "audit-out/small/house").manifest.navmesh.area_m2 == 0


def test_arguments_that_do_not_go_together(cli, demo):
    with pytest.raises(audit.UsageError, match="jobs is 0"):
        audit.Workspace(jobs=0)
    with pytest.raises(audit.UnknownNameError, match="as-is"):
        audit.split_houses(accept="asis")
    assert "give one" in cli("scan", "demo", "--frozen", demo.file, "--renumber", code=2).stderr


@pytest.mark.parametrize(
    ("words", "graphics"),
    [(["--help"], "egl"), (["schema"], "egl"), (["path", "{}", "Kitchen", "Bedroom"], "disable")],
)
def test_a_command_imports_and_sets_no_more_than_it_needs(demo, words, graphics):
    program = """
import atexit, os, sys
from audit.__main__ import main
heavy = {"mujoco", "matplotlib", "trimesh", "jinja2", "distributed", "audit.survey"}
atexit.register(lambda: print(os.environ["MUJOCO_GL"], *heavy.intersection(sys.modules)))
main()
"""
    command = [sys.executable, "-c", program, *(word.format(demo.file) for word in words)]
    environment = os.environ | {"MUJOCO_GL": "egl"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == graphics
