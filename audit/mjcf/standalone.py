"""A document that can be compiled from its text alone, in any folder."""

import copy
from xml.etree.ElementTree import Element, tostring

import mujoco

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import Document
from audit.mjcf.markup import refusal
from audit.mjcf.mesh_assets import asset_name

_FOLDER_SETTINGS = {
    "mesh": "meshdir", "skin": "meshdir", "hfield": "meshdir", "texture": "texturedir", "model": ""
}  # fmt: skip


def file_attributes(root: Element) -> list[tuple[Element, str]]:
    """Each asset's attributes that name a file. A cube's texture can have six."""
    assets = (each for each in root.iterfind("asset/*") if each.tag in _FOLDER_SETTINGS)
    return [(each, key) for each in assets for key in each.attrib if key.startswith("file")]


def standalone(document: Document, paths: AssetPaths) -> Element:
    """A copy of its tree in which every file has its absolute path, and every asset its name."""
    root = copy.deepcopy(document.root)
    finders = {tag: document.files(setting, paths) for tag, setting in _FOLDER_SETTINGS.items()}
    pairs = zip(file_attributes(document.root), file_attributes(root), strict=True)
    for (original, key), (element, _) in pairs:
        if key == "file" and element.tag != "model" and element.get("type") != "skybox":
            element.set("name", asset_name(element))
        element.set(key, finders[element.tag](original, key))
    for compiler in root.findall("compiler"):
        for key in ("meshdir", "texturedir", "assetdir", "strippath"):
            compiler.attrib.pop(key, None)
    return root


def untextured(root: Element) -> Element:
    """The same tree, changed so that no picture is read: they are most of an asset's load."""
    for assets in root.findall("asset"):
        assets[:] = [each for each in assets if each.tag != "texture"]
    for material in root.iter("material"):
        material.attrib.pop("texture", None)
        material[:] = []
    return root


def compile_tree(root: Element, path: str) -> mujoco.MjModel:
    """`path` is what an error calls it."""
    try:
        return mujoco.MjModel.from_xml_string(tostring(root, "unicode"))
    except ValueError as error:
        raise refusal(path, error) from error
