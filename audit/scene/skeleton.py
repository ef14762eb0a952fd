"""Cuts an MJCF document down to what places colliders, for MuJoCo to compile in a moment.

Nearly all of a load is meshes and textures. Here every mesh is swapped for one tiny probe, and mesh
geoms that differ only in their mesh are merged, so MuJoCo still resolves every default, frame and
orientation. The bodies are compiled a few at a time, as MuJoCo 3.5 parses in quadratic time.
"""

import os
import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, tostring

import mujoco
import numpy as np

from audit.scene.asset_paths import AssetPaths
from audit.scene.document import Document, read_document
from audit.scene.markup import attribute_text, refusal
from audit.scene.mesh_assets import MeshAsset, asset_name, read_mesh_assets, standalone_text
from navmesh import AuditError

MAX_GEOMS = 200_000
_PROBE = 'vertex="0 0 0 .1 0 0 0 .2 0 0 0 .3" face="0 2 1 0 1 3 0 3 2 1 2 3"'
_FLAT_FIELD = 'nrow="2" ncol="2" size="1 1 1 1"'
_OVERRIDES = (
    '<compiler boundmass="1e-3" boundinertia="1e-6" balanceinertia="true" fusestatic="false" '
    'discardvisual="false" usethread="false" strippath="false" alignfree="false"/>'
    '<size memory="4M" nuser_geom="1"/>'
    '<option jacobian="sparse"><flag constraint="disable"/></option>'
)
_ELEMENTS_PER_CHUNK = 150
_DROPPED_TAGS = {"light", "camera", "plugin", "material", "tendon", "general", "pair", "equality"}
# What has no bearing on where a geom is, whether it collides, or can be seen through.
_DROPPED = {
    *("material", "user", "mass", "density", "shellinertia", "solimp", "solref", "solmix"),
    *("friction", "margin", "gap", "condim", "priority", "group"),
}
_GEOM_DROPPED = _DROPPED | {"name", "mesh"}

_Settings = tuple[tuple[str, str], ...]


@dataclass(slots=True)
class GeomGroup:
    """The geoms that one compiled geom stands for. Its `user` value is this group's number."""

    name: str
    meshes: list[MeshAsset]


@dataclass
class Skeleton:
    """`fitted` are groups whose primitive takes its size from a mesh, which must then be real.

    `inherited_scale` scales the probes that stand for meshes which defaults name.
    """

    paths: AssetPaths
    fitted: set[int] = field(default_factory=set)
    inherited_scale: int = 1
    groups: list[GeomGroup] = field(default_factory=lambda: [GeomGroup("", [])])
    named_probes: list[MeshAsset] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    _models: dict[str, bytes] = field(default_factory=dict)
    geom_count: int = 0

    def compile(self, document: Document) -> list[mujoco.MjModel]:
        head, chunks = self._rewrite(document, _ELEMENTS_PER_CHUNK)
        try:
            return [
                mujoco.MjModel.from_xml_string(f"{head}{chunk}</worldbody></mujoco>", self._models)
                for chunk in chunks
            ]
        except ValueError as error:
            raise refusal(document.path, error) from error

    def _rewrite(self, document: Document, chunk_size: float) -> tuple[str, list[str]]:
        """The text up to the world body's children, and those children in chunks."""
        self.documents.append(document)
        root = document.root
        if root.find(".//flexcomp") is not None or root.find("deformable/flex") is not None:
            raise AuditError(
                f"{document.path} has a flex, a kind of collider that cannot be modelled."
            )
        writer = _Writer(self, document, read_mesh_assets(document, self.paths))
        defaults = "".join(writer.default(element) for element in root.findall("default"))
        chunks, pieces = [], list[str]()
        for world in root.findall("worldbody"):
            for child in world:
                writer.children([child], pieces)
                if len(pieces) > chunk_size:
                    chunks.append("".join(pieces))
                    pieces = []
        compilers = "".join(
            f"<compiler{attribute_text(c.attrib)}/>" for c in root.findall("compiler")
        )
        assets = [_probe("probe"), *writer.assets]
        assets += [
            f"<hfield{attribute_text({'name': asset_name(terrain)})} {_FLAT_FIELD}/>"
            for terrain in root.findall("asset/hfield")
        ]
        assets += [self._sub_model(document, model) for model in root.findall("asset/model")]
        head = (
            f"<mujoco>{compilers}{_OVERRIDES}{defaults}<asset>{''.join(assets)}</asset><worldbody>"
        )
        return head, [*chunks, "".join(pieces)]

    def _sub_model(self, parent: Document, element: Element) -> str:
        path = self.paths.find(element.get("file", ""), (os.path.dirname(parent.path),))
        if sum(path == document.path for document in self.documents) > 50:
            raise AuditError(f"{path} attaches itself.")
        document = read_document(path, self.paths)
        head, (bodies,) = self._rewrite(document, np.inf)
        file = f"model{len(self._models)}.xml"
        self._models[file] = f"{head}{bodies}</worldbody></mujoco>".encode()
        name = element.get("name") or document.root.get("model", "MuJoCo Model")
        return f"<model{attribute_text({'name': name, 'file': file})}/>"


class _Writer:
    def __init__(
        self, skeleton: Skeleton, document: Document, meshes: dict[str, MeshAsset]
    ) -> None:
        self._skeleton, self._document, self._meshes = skeleton, document, meshes
        self.assets: list[str] = []
        # Materials are left out, but one that can be seen through lends its colour to its geoms.
        self._tints = {
            material.get("name"): rgba
            for material in document.root.iterfind("asset/material")
            if not re.fullmatch(r".* 1(\.0*)?", rgba := material.get("rgba", "1 1 1 1"))
        }

    def default(self, element: Element) -> str:
        attributes = {k: v for k, v in element.attrib.items() if k not in _DROPPED}
        if "mesh" in attributes:  # Its own probe tells which mesh a geom inherited.
            probes = self._skeleton.named_probes
            probes.append(self._mesh(attributes["mesh"]))
            attributes["mesh"] = f"probe#{len(probes) - 1}"
            self.assets.append(_probe(attributes["mesh"], self._skeleton.inherited_scale))
        kept = (child for child in element if child.tag in ("default", "geom", "joint", "site"))
        inner = "".join(map(self.default, kept))
        return f"<{element.tag}{attribute_text(attributes)}>{inner}</{element.tag}>"

    def children(self, elements: Element | list[Element], out: list[str]) -> None:
        """Appends one piece of text for each element that is kept."""
        merged: dict[_Settings, list[MeshAsset]] = {}
        for element in elements:
            tag, attributes = element.tag, element.attrib
            if tag == "geom":
                self._geom(attributes, merged, out)
            elif tag == "composite":
                out.append(tostring(element, "unicode"))
            elif tag not in _DROPPED_TAGS:
                if tag != "inertial":
                    attributes = {k: v for k, v in attributes.items() if k not in _DROPPED}
                out.append(f"<{tag}{attribute_text(attributes)}>")
                self.children(element, out)
                out[-1] += f"</{tag}>"
        if self._skeleton.geom_count > MAX_GEOMS:
            raise AuditError(f"{self._document.path} is past the limit of {MAX_GEOMS:,} geoms.")

    def _geom(
        self, attributes: dict[str, str], merged: dict[_Settings, list[MeshAsset]], out: list[str]
    ) -> None:
        """`merged` has the meshes of the siblings already written, by their other settings."""
        skeleton, mesh = self._skeleton, attributes.get("mesh")
        skeleton.geom_count += 1
        if self._tints and attributes.get("material") in self._tints:
            attributes = {"rgba": self._tints[attributes["material"]]} | attributes
        kept = tuple([pair for pair in attributes.items() if pair[0] not in _GEOM_DROPPED])
        if mesh is not None and kept in merged:
            merged[kept].append(self._mesh(mesh))
            return
        group = GeomGroup(attributes.get("name", ""), [] if mesh is None else [self._mesh(mesh)])
        number, stand_in = len(skeleton.groups), ""
        skeleton.groups.append(group)
        if number in skeleton.fitted:
            stand_in = f' mesh="{self._real_mesh(group, number)}"'
        elif mesh is not None:
            stand_in = ' mesh="probe"'
        if mesh is not None and attributes.get("type") == "mesh":
            merged[kept] = group.meshes
        out.append(f'<geom{attribute_text(dict(kept))}{stand_in} user="{number}"/>')

    def _mesh(self, name: str) -> MeshAsset:
        if name not in self._meshes:
            raise AuditError(
                f"{self._document.path}: a geom uses the mesh '{name}', which is not defined."
            )
        return self._meshes[name]

    def _real_mesh(self, group: GeomGroup, number: int) -> str:
        self.assets.append(standalone_text(self._document, group.meshes[0], f"real{number}"))
        return f"real{number}"


def _probe(name: str, scale: int = 1) -> str:
    return f'<mesh name="{name}" {_PROBE} scale="{scale} {scale} {scale}"/>'
