"""Makes an asset mean, under a house's compiler settings and defaults, what it meant alone."""

import math
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from audit.mjcf.document import Document
from audit.mjcf.standalone import compile_tree

_PER_RADIAN = {"radian": 1.0, "degree": 180 / math.pi}
_WEIGHING = ("inertiafromgeom", "inertiagrouprange", "boundmass")
# MuJoCo's own values for what a house's main default may set.
_BUILT_IN = {
    "geom": {
        "type": "sphere", "contype": "1", "conaffinity": "1", "condim": "3", "group": "0",
        "priority": "0", "friction": "1 0.005 0.0001", "density": "1000", "solmix": "1",
        "solref": "0.02 1", "solimp": "0.9 0.95 0.001 0.5 2", "margin": "0", "gap": "0",
        "rgba": "0.5 0.5 0.5 1", "material": "", "pos": "0 0 0", "quat": "1 0 0 0",
    },
    "joint": {
        "type": "hinge", "axis": "0 0 1", "pos": "0 0 0", "limited": "auto", "range": "0 0",
        "stiffness": "0", "damping": "0", "armature": "0", "frictionloss": "0", "ref": "0",
        "springref": "0",
    },
    "site": {"type": "sphere", "group": "0", "rgba": "0.5 0.5 0.5 1"},
    "mesh": {"scale": "1 1 1", "inertia": "legacy", "maxhullvert": "-1"},
    "material": {"rgba": "1 1 1 1", "specular": "0.5", "shininess": "0.5", "reflectance": "0"},
}  # fmt: skip


def numbers(values: ArrayLike) -> str:
    """As an attribute's text, the same on every run."""
    return " ".join(f"{value:.9g}" for value in np.round(np.ravel(values), 9) + 0.0)


def setting(root: Element, name: str, default: str = "") -> str:
    return Document("", root).setting(name) or default


def per_radian(root: Element) -> float:
    """What an angle in radians is multiplied by, to be written in this tree."""
    return _PER_RADIAN[setting(root, "angle", "degree")]


def shield_from_defaults(classes: Element, house: Element) -> None:
    """Every class inherits from the house's main one, so `classes` sets back what that changes."""
    for inherited in house.iterfind("default/*"):
        built_in = _BUILT_IN.get(inherited.tag, {})
        if undone := {key: built_in[key] for key in inherited.attrib if key in built_in}:
            own = classes.find(inherited.tag)
            own = SubElement(classes, inherited.tag) if own is None else own
            own.attrib = undone | own.attrib


def translate_settings(asset: Element, house: Element) -> None:
    """Rewrites the asset's angles, limits and masses. Its joints and bodies must have names."""
    if any(setting(asset, name, "0") != setting(house, name, "0") for name in _WEIGHING):
        _write_inertials(asset)
    scale = per_radian(house) / per_radian(asset)
    if scale != 1 or setting(house, "autolimits") == "false":
        _write_limits(asset, scale)
    sequence = setting(asset, "eulerseq", "xyz")
    for element in asset.iter():
        if "axisangle" in element.attrib:
            element.set("axisangle", numbers(_floats(element, "axisangle") * [1, 1, 1, scale]))
        if "euler" not in element.attrib:
            continue
        angles = _floats(element, "euler")
        if element.tag == "replicate" or sequence == setting(house, "eulerseq", "xyz"):
            element.set("euler", numbers(angles * scale))
        else:
            quaternion = np.empty(4)
            mujoco.mju_euler2Quat(quaternion, angles / per_radian(asset), sequence)
            del element.attrib["euler"]
            element.set("quat", numbers(quaternion))


def _floats(element: Element, key: str) -> np.ndarray:
    return np.array(element.attrib[key].split(), float)


def _write_limits(asset: Element, scale: float) -> None:
    """Only MuJoCo knows which joints turn, once classes have had their say."""
    elements = {each.get("name"): each for each in asset.iterfind("worldbody//joint")}
    spec = mujoco.MjSpec.from_string(tostring(_compilable(asset), "unicode")) if elements else None
    for joint in spec.joints if spec else ():
        if (element := elements.get(joint.name)) is not None:
            turns = joint.type != mujoco.mjtJoint.mjJNT_SLIDE
            for key in ("range", "ref", "springref"):
                element.set(key, numbers(np.multiply(getattr(joint, key), scale if turns else 1)))
            is_free = joint.limited == mujoco.mjtLimited.mjLIMITED_FALSE or not any(joint.range)
            element.set("limited", "false" if is_free else "true")


def _write_inertials(asset: Element) -> None:
    """For massless bodies too: MuJoCo would put `boundmass` as far from one as it is from its
    parent, which for a root is metres away."""
    model = compile_tree(_compilable(asset), asset.get("model", "an asset"))
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    for element in asset.iterfind("worldbody//body"):
        body = model.body(element.attrib["name"])
        frame = data.body(body.id)
        if element.find("inertial") is None:
            shared = (frame.subtree_com - frame.xpos) @ frame.xmat.reshape(3, 3)
            centre = body.ipos if body.mass[0] else shared if body.subtreemass[0] else np.zeros(3)
            attributes = {"pos": numbers(centre), "quat": numbers(body.iquat)}
            attributes["diaginertia"] = " ".join(f"{value:.9g}" for value in body.inertia)
            SubElement(element, "inertial", attributes, mass=f"{body.mass[0]:.9g}")


def _compilable(asset: Element) -> Element:
    """Less its keyframes and the like, which may count on the free joint that is gone."""
    kept = Element("mujoco")
    kept.extend(e for e in asset if e.tag in ("compiler", "default", "asset", "worldbody"))
    return kept
