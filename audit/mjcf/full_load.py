"""MuJoCo's own complete load, meshes and textures too."""

import mujoco


def refusal_of(path: str) -> str | None:
    """What MuJoCo says against a file, on one line, or None if it loads."""
    try:
        mujoco.MjModel.from_xml_path(path)
    except (ValueError, mujoco.FatalError) as error:
        return " ".join(str(error).split())
    return None
