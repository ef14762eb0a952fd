"""Shows a model in an Open3D window, or saves a picture of it."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from navmesh import AuditError
from reports.files.disk import write_whole
from reports.view.model import Model

_WINDOW = (1280, 960)


def require_viewer() -> Any:
    """The Open3D module, if it loads and has a display to draw on."""
    try:
        import open3d
    except (ImportError, OSError) as error:
        if getattr(error, "name", None) == "open3d" and isinstance(error, ModuleNotFoundError):
            raise AuditError('The 3D view needs the extra `view`: pip install ".[view]"') from error
        raise AuditError(
            f"Open3D is installed, but does not load: {error}. It needs the system's OpenGL and "
            "libusb (on Debian: apt install libgl1 libegl1 libgomp1 libusb-1.0-0)."
        ) from error
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise AuditError(
            "The 3D view needs a display. Without one, run: "
            "xvfb-run -a audit view HOUSE --screenshot view.png"
        )
    return open3d


def show_model(model: Model, title: str) -> None:
    """Returns when the window is closed."""
    with _window(model, title) as window:
        window.run()


def save_screenshot(model: Model, file: Path) -> None:
    with _window(model, "house-audit", visible=False) as window:
        pixels = np.asarray(window.capture_screen_float_buffer(do_render=True))
    stream = io.BytesIO()
    Image.fromarray((pixels * 255).round().astype(np.uint8)).save(stream, "PNG")
    write_whole(file, stream.getvalue())


@contextmanager
def _window(model: Model, title: str, visible: bool = True) -> Iterator[Any]:
    open3d = require_viewer()
    # Open3D writes its warnings to standard output, where the result goes.
    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
    if not os.getenv("WAYLAND_DISPLAY"):  # Or GLFW tries Wayland first, and prints an error.
        os.environ.setdefault("XDG_SESSION_TYPE", "x11")
    window = open3d.visualization.Visualizer()
    if not window.create_window(title, *_WINDOW, visible=visible):
        raise AuditError(
            "Open3D could not open an OpenGL window on this display. For a picture, run: "
            "xvfb-run -a audit view HOUSE --screenshot view.png"
        )
    try:
        mesh = open3d.geometry.TriangleMesh(
            open3d.utility.Vector3dVector(model.vertices),
            open3d.utility.Vector3iVector(model.triangles.astype(np.int32)),
        )
        mesh.vertex_colors = open3d.utility.Vector3dVector(model.colours)
        window.add_geometry(mesh)
        options, camera = window.get_render_option(), window.get_view_control()
        options.light_on, options.mesh_show_back_face = False, True
        camera.set_front([0.12, -0.45, 1.0])
        camera.set_up([0.0, 0.0, 1.0])
        camera.set_zoom(0.7)
        yield window
    finally:
        window.destroy_window()
