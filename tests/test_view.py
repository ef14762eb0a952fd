import importlib.util
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from reports.view.model import model_of

needs_open3d = pytest.mark.skipif(not importlib.util.find_spec("open3d"), reason="no open3d")


def test_the_model_is_cut_and_has_the_whole_navmesh(demo):
    model, floor_z = model_of(demo.manifest, cut_m=1.2), demo.manifest.house.floor_z
    assert model.vertices[:, 2].max() == pytest.approx(floor_z + 1.2)
    corners = model.vertices[model.triangles]
    a, b, c = corners[np.isclose(corners[..., 2], floor_z + 0.015).all(axis=1)].transpose(1, 0, 2)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    assert area == pytest.approx(demo.navmesh.area_m2)


@pytest.mark.parametrize(
    ("error", "advice"),
    [("ModuleNotFoundError(name='open3d')", ".[view]"), ("OSError('libusb')", "apt install")],
)
def test_without_open3d_it_says_how_to_get_it(cli, tmp_path, error, advice):
    (tmp_path / "open3d.py").write_text(f"raise {error}")
    assert advice in cli("view", "demo", code=1, env={"PYTHONPATH": str(tmp_path)}).stderr
    assert not (tmp_path / "audit-out").exists()


def test_a_screenshot_must_be_a_png(cli):
    assert ".png" in cli("view", "demo", "--screenshot", "view.jpg", code=1).stderr


@needs_open3d
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_without_a_display_it_points_to_xvfb(cli):
    done = cli("view", "demo", code=1, env={"DISPLAY": "", "WAYLAND_DISPLAY": ""})
    assert "xvfb-run" in done.stderr


@needs_open3d
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="no xvfb-run")
def test_a_screenshot_shows_the_navmesh_and_the_moving_parts(demo, tmp_path):
    file = tmp_path / "view.png"
    command = ["xvfb-run", "-a", sys.executable, "-m", "audit", "view", demo.file]
    done = subprocess.run(
        [*command, "--screenshot", file, "--json"], capture_output=True, cwd=tmp_path, check=True
    )
    assert json.loads(done.stdout)["screenshot"] == str(file)
    red, _, blue = np.asarray(Image.open(file), int).T
    assert (blue - red > 60).mean() > 0.03
    assert (red - blue > 100).mean() > 0.002
