"""The robot and human models in the asset trees."""

from pathlib import Path

import mujoco

from audit.driving.base import BASE_JOINTS
from audit.mjcf.trees import versions_of

_MODELS_DESCRIBED = 3


def installed_models(trees: list[Path]) -> dict[str, list[Path]]:
    """The MJCF files under each folder of `robots`, shallowest first."""
    found: dict[str, list[Path]] = {}
    for source in (source for tree in trees for source in sorted(tree.glob("robots/*/"))):
        files = [
            file
            for folder in versions_of(source)[:1]
            for file in folder.rglob("*.xml")
            if file.is_file()
        ]
        found.setdefault(source.name, sorted(files, key=lambda file: (len(file.parts), file)))
    return found


def describe_robot(name: str, files: list[Path]) -> list[str]:
    """What its models offer. The folder also holds parts, so those with most joints are told."""
    described = []
    for file in files[:20]:
        try:
            spec = mujoco.MjSpec.from_file(str(file))
        except ValueError:
            described.append((-1, f"{name}/{file.name}: MuJoCo cannot parse it."))
            continue
        joints = [joint.name.rpartition("/")[2] for joint in spec.joints]
        base = (
            "a holonomic base"
            if set(BASE_JOINTS) <= set(joints)
            else "no base_x, base_y, base_theta"
        )
        text = (
            f"{len(joints)} joints, {len(spec.actuators)} actuators, {len(spec.cameras)} cameras,"
            f" {base}"
        )
        described.append((len(joints), f"{name}/{file.name}: {text}."))
    best = sorted(described, key=lambda pair: -pair[0])[:_MODELS_DESCRIBED]
    return [text for _, text in best] or [f"{name}: the folder is there, with no MJCF file in it."]
