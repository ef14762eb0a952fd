"""Copies an asset's MJCF into a house's, so that neither changes the other's meaning."""

import copy
import re
import zlib
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from numpy.typing import ArrayLike

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import read_document
from audit.mjcf.standalone import compile_tree, standalone
from audit.stage.settings import numbers, shield_from_defaults, translate_settings
from navmesh import AuditError

# Turns a Y-up asset upright, facing -y.
Y_UP = (0.5**0.5, 0.5**0.5, 0.0, 0.0)
# As MolmoSpaces' builder leaves a free joint. An asset's own damping would hold a light thing
# back in a moving drawer.
_FREE_JOINT = {"type": "free", "damping": "0.001", "frictionloss": "0.001", "armature": "0"}
_ROOT_NAME = re.compile(r"(.+_\d+)_0_(\d+)")
_SHARED_KEYS = ("mesh", "material", "texture", "hfield")
_OWN_KEY = re.compile(r"(body|joint|geom|site|tendon)[12]?|sidesite|target")
_RULES = ("contact", "equality", "tendon")
_ORIENTATIONS = ("quat", "euler", "axisangle", "xyaxes", "zaxis")


class Imported(NamedTuple):
    """`name_map` is as in a house's metadata: for bodies, joints and sites, new name to old.

    `rules` are the excludes and the like that came with it.
    """

    body: Element
    name_map: dict[str, dict[str, str]]
    rules: list[Element]


def read_asset(path: str) -> Element:
    """An asset's tree, with absolute paths. An AuditError says why MuJoCo will not load it."""
    paths = AssetPaths([])
    asset = standalone(read_document(path, paths), paths)
    compile_tree(asset, path)
    if len(asset.findall("worldbody/body")) != 1:
        raise AuditError(f"{path} is not one thing: it must have exactly one root body.")
    return asset


def import_asset(
    house: Element,
    asset: Element,
    name: str,
    position: ArrayLike,
    quaternion: ArrayLike = Y_UP,
    movable: bool = False,
) -> Imported:
    """Adds a copy of `asset` to the `house` tree, as the root body `name`.

    Copies of one asset share its meshes, materials and classes. Its files keep the paths that
    `asset` gives them. Only a `movable` one has a free joint.
    """
    asset, prefix = copy.deepcopy(asset), _prefix(asset)
    (body,) = asset.findall("worldbody/body")
    body[:] = [e for e in body if e.tag != "freejoint" and e.get("type") != "free"]
    for number, each in enumerate(body.iter()):
        if each.tag in ("body", "joint"):
            each.attrib.setdefault("name", f"{each.tag}{number}")
    translate_settings(asset, house)
    name_map = _rename(asset, body, name, prefix)
    if house.find(f"default//default[@class='{prefix}']") is None:
        _share(asset, house, prefix)
    body.attrib.setdefault("childclass", prefix)
    set_pose(body, position, quaternion)
    if movable:
        body.insert(0, Element("joint", {"name": f"{name}_jntfree_0", **_FREE_JOINT}))
    section(house, "worldbody").append(body)
    rules = []
    for tag in _RULES:
        for rule in asset.iterfind(f"{tag}/*"):
            if rule.tag != "exclude":
                rule.attrib.setdefault("class", prefix)
            section(house, tag).append(rule)
            rules.append(rule)
    return Imported(body, name_map, rules)


def set_pose(body: Element, position: ArrayLike, quaternion: ArrayLike) -> None:
    for key in _ORIENTATIONS:
        body.attrib.pop(key, None)
    body.set("pos", numbers(position))
    body.set("quat", numbers(quaternion))


def section(root: Element, tag: str) -> Element:
    """The last such section, made if there is none."""
    found = root.findall(tag)
    return found[-1] if found else SubElement(root, tag)


def _prefix(asset: Element) -> str:
    """The same for every copy, in any folder, and different for assets that differ."""
    parts = [e for tag in ("default", "asset") for top in asset.findall(tag) for e in top.iter()]
    told = [(e.tag, k, v.rpartition("/")[2]) for e in parts for k, v in e.items()]
    (body,) = asset.findall("worldbody/body")
    return f"{body.get('name', 'asset')}_{zlib.crc32(repr(told).encode()):08x}"


def _rename(asset: Element, body: Element, name: str, prefix: str) -> dict[str, dict[str, str]]:
    """Bodies are numbered as in MolmoSpaces' houses. The rest keep the words in their names."""
    parts, new = _ROOT_NAME.fullmatch(name), dict[tuple[str, str], str]()
    name_map: dict[str, dict[str, str]] = {"bodies": {}, "joints": {}, "sites": {}}
    for number, each in enumerate(body.iter("body")):
        old = each.attrib["name"]
        numbered = f"{parts[1]}_{number}_{parts[2]}" if parts else f"{name}_{old}"
        each.set("name", new.setdefault(("body", old), numbered if number else name))
        name_map["bodies"][each.attrib["name"]] = old
    rules = [rule for tag in _RULES for rule in asset.iterfind(f"{tag}//*")]
    for each in (*body.iter(), *rules):
        if each.tag != "body" and (own := each.get("name")):
            each.set("name", f"{name}_{own}")
            name_map.get(f"{each.tag}s", {})[f"{name}_{own}"] = own
        for key, value in each.items():
            if match := _OWN_KEY.fullmatch(key):
                is_body = match[1] == "body" or key == "target"
                each.set(key, new.get(("body", value), value) if is_body else f"{name}_{value}")
    for shared in asset.iterfind("asset/*[@name]"):
        shared.set("name", f"{prefix}_{shared.attrib['name']}")
    for top in asset.findall("default"):
        top.attrib.pop("class", None)
    for each in asset.iter():
        for key, value in each.items():
            if key in ("class", "childclass"):
                each.set(key, prefix if value == "main" else f"{prefix}_{value}")
            elif key in _SHARED_KEYS and value:
                each.set(key, f"{prefix}_{value}")
    return name_map


def _share(asset: Element, house: Element, prefix: str) -> None:
    classes = Element("default", {"class": prefix})
    classes.extend(child for top in asset.findall("default") for child in top)
    shield_from_defaults(classes, house)
    section(house, "default").append(classes)
    for shared in asset.iterfind("asset/*"):
        if shared.tag in ("mesh", "material"):
            shared.attrib.setdefault("class", prefix)
        if shared.get("type") != "skybox":
            section(house, "asset").append(shared)
