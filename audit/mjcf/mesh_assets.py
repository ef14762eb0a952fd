"""A document's meshes: where each one's vertices are, and how MuJoCo scales and turns them."""

import os
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import Document
from audit.mjcf.markup import attribute_text, refusal
from navmesh.packed import Floats, Ints

# In the order of MuJoCo's mjtMeshInertia.
_INERTIAS = ("convex", "exact", "legacy", "shell")
_FORMATS = {"model/obj": "obj", "model/stl": "stl", "model/vnd.mujoco.msh": "msh"}
_ENDINGS = {".stl": "stl", ".msh": "msh"}


@dataclass(slots=True)
class MeshAsset:
    """`linear` and `offset` take its stored vertices into its geom's frame."""

    name: str
    element: Element
    path: str | None
    linear: Floats
    offset: Floats
    is_shell: bool = False
    inline: Floats | None = None
    inline_faces: Ints | None = None

    @property
    def format(self) -> str:
        """ "obj", "stl" or "msh": by its `content_type`, or else its file's ending."""
        stated = _FORMATS.get(self.element.get("content_type", ""))
        return stated or _ENDINGS.get((self.path or "")[-4:].lower(), "obj")


class _Settings(NamedTuple):
    scale: Floats
    refpos: Floats
    refquat: Floats
    inertia: str
    vertices: Floats
    faces: Ints


def asset_name(element: Element) -> str:
    return element.get("name") or os.path.splitext(os.path.basename(element.get("file", "")))[0]


def read_mesh_assets(document: Document, paths: AssetPaths) -> dict[str, MeshAsset]:
    """MuJoCo resolves each distinct set of mesh settings once. Most houses have two or three."""
    find = document.files("meshdir", paths)
    alike: dict[object, list[Element]] = {}
    for element in document.root.iterfind("asset/mesh"):
        get = element.get
        key = get("class"), get("scale"), get("refpos"), get("refquat"), get("inertia")
        alike.setdefault(key if get("file") else element, []).append(element)
    assets = {}
    examples = [elements[0] for elements in alike.values()]
    for settings, elements in zip(_settings(document, examples), alike.values(), strict=True):
        rotation = np.empty(9)
        mujoco.mju_quat2Mat(rotation, settings.refquat / np.linalg.norm(settings.refquat))
        linear = settings.scale[:, None] * rotation.reshape(3, 3).T
        offset = -linear @ settings.refpos
        is_shell = settings.inertia == "shell"
        for element in elements:
            name = asset_name(element)
            assets[name] = asset = MeshAsset(name, element, None, linear, offset, is_shell)
            if element.get("file"):
                asset.path = find(element)
            else:
                asset.inline, asset.inline_faces = settings.vertices, settings.faces
    return assets


def standalone_text(document: Document, mesh: MeshAsset, name: str) -> str:
    """The mesh's element with its defaults written in, for a model that has none for meshes."""
    (settings,) = _settings(document, [mesh.element])
    attributes = _own_attributes(mesh.element, name)
    for key in ("scale", "refpos", "refquat"):
        attributes[key] = " ".join(map(str, getattr(settings, key)))
    attributes["inertia"] = settings.inertia
    if mesh.path:
        attributes["file"] = mesh.path
    return f"<mesh{attribute_text(attributes)}/>"


def _own_attributes(element: Element, name: str) -> dict[str, str]:
    return {key: text for key, text in element.items() if key != "material"} | {"name": name}


def _mesh_defaults(element: Element) -> str:
    kept = "".join(_mesh_defaults(child) for child in element if child.tag in ("default", "mesh"))
    return f"<{element.tag}{attribute_text(element.attrib)}>{kept}</{element.tag}>"


def _settings(document: Document, elements: list[Element]) -> list[_Settings]:
    """Parsed and not compiled, so no file is opened."""
    if not elements:
        return []
    defaults = "".join(map(_mesh_defaults, document.root.findall("default")))
    meshes = "".join(
        f"<mesh{attribute_text(_own_attributes(element, str(number)))}/>"
        for number, element in enumerate(elements)
    )
    try:
        spec = mujoco.MjSpec.from_string(f"<mujoco>{defaults}<asset>{meshes}</asset></mujoco>")
    except ValueError as error:
        raise refusal(document.path, error) from error
    # Copies, as MuJoCo 3.5 frees a spec's meshes with the spec, even while they are referred to.
    return [
        _Settings(
            np.array(mesh.scale),
            np.array(mesh.refpos),
            np.array(mesh.refquat),
            _INERTIAS[int(mesh.inertia)],
            np.array(list(mesh.uservert), float).reshape(-1, 3),
            np.array(list(mesh.userface), np.int64).reshape(-1, 3),
        )
        for mesh in spec.meshes
    ]
