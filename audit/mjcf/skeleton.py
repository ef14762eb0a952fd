"""Cuts an MJCF document down to what places colliders, for MuJoCo to compile in a moment.

Nearly all of a load is meshes and textures. Here every mesh is swapped for one tiny probe, and mesh
geoms that differ only in their mesh are merged, so MuJoCo still resolves every default, frame and
orientation. The bodies are compiled a few at a time, as MuJoCo 3.5 parses in quadratic time,
unless the scene has rules that link one to another.
"""

import os
import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, tostring

import mujoco
import numpy as np

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import Document, read_document
from audit.mjcf.limits import check_size
from audit.mjcf.markup import attribute_text, refusal
from audit.mjcf.mesh_assets import MeshAsset, asset_name, read_mesh_assets, standalone_text
from audit.mjcf.roots import names_a_receptacle
from navmesh import AuditError

_PROBE = 'vertex="0 0 0 .1 0 0 0 .2 0 0 0 .3" face="0 2 1 0 1 3 0 3 2 1 2 3"'
_FLAT_FIELD = 'nrow="2" ncol="2" size="1 1 1 1"'
_OVERRIDES = (
    '<compiler boundmass="1e-3" boundinertia="1e-6" balanceinertia="true" fusestatic="false" '
    'discardvisual="false" usethread="false" strippath="false" alignfree="false"/>'
    '<size memory="256M" nuser_geom="1"/>'
    '<option jacobian="sparse"><flag constraint="disable"/></option>'
)
_ELEMENTS_PER_CHUNK = 150
_DROPPED_TAGS = {"light", "camera", "plugin"}
_DEFAULT_TAGS = {"default", "geom", "joint", "site", "material", "tendon", "equality", "pair"}
# Actuators that can hold a joint still with no control, and what says how hard.
_SERVO_TAGS = {"general", "position", "intvelocity"}
_SERVO_KEYS = {
    *("class", "joint", "tendon", "kp", "gear"),
    *("biastype", "biasprm", "forcerange", "forcelimited"),
}
_RULE_SECTIONS = ("contact", "equality", "tendon")
# What has no bearing on where a geom is, whether it collides or can be seen through, or its mass.
_DROPPED = {
    *("material", "user", "shellinertia", "solimp", "solref", "solmix"),
    *("friction", "margin", "gap", "condim", "priority"),
}
_GEOM_DROPPED = _DROPPED | {"name", "mesh", "rgba"}

_Settings = tuple[tuple[str, str], ...]


@dataclass(slots=True)
class GeomGroup:
    """The geoms that one compiled geom stands for. Its `user` value is this group's number."""

    name: str
    meshes: list[MeshAsset]
    paints: list[tuple[str | None, str | None]]


@dataclass
class Skeleton:
    """`fitted` are groups whose primitive takes its size from a mesh, which must then be real.

    `inherited_scale` scales the probes that stand for meshes which defaults name.
    """

    paths: AssetPaths
    fitted: set[int] = field(default_factory=set)
    inherited_scale: int = 1
    groups: list[GeomGroup] = field(default_factory=lambda: [GeomGroup("", [], [])])
    named_probes: list[MeshAsset] = field(default_factory=list)
    # The materials that defaults name. A geom's `priority` is the index of the one it inherits.
    materials: list[str | None] = field(default_factory=lambda: [None])
    documents: list[Document] = field(default_factory=list)
    _models: dict[str, bytes] = field(default_factory=dict)
    _attached: dict[Element, Document] = field(default_factory=dict)
    is_linked: bool = False

    def compile(self, document: Document) -> list[mujoco.MjModel]:
        head, chunks = self._rewrite(document, _ELEMENTS_PER_CHUNK)
        check_size(document, self._attached)
        chunks, rules = (["".join(chunks)], _rules(document)) if self.is_linked else (chunks, "")
        tail = f"</worldbody>{rules}</mujoco>"
        try:
            return [mujoco.MjModel.from_xml_string(head + c + tail, self._models) for c in chunks]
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
        self.is_linked |= _has_linking_rules(root, is_attached=len(self.documents) > 1)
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
        assets = [_probe("probe"), *writer.assets, *writer.materials.values()]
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
        document = self._attached[element] = read_document(path, self.paths)
        head, (bodies,) = self._rewrite(document, np.inf)
        file = f"model{len(self._models)}.xml"
        self._models[file] = f"{head}{bodies}</worldbody>{_rules(document)}</mujoco>".encode()
        name = element.get("name") or document.root.get("model", "MuJoCo Model")
        return f"<model{attribute_text({'name': name, 'file': file})}/>"


class _Writer:
    def __init__(
        self, skeleton: Skeleton, document: Document, meshes: dict[str, MeshAsset]
    ) -> None:
        self._skeleton, self._document, self._meshes = skeleton, document, meshes
        self.assets: list[str] = []
        self._named_by_rules = {
            name
            for section in _RULE_SECTIONS
            for element in document.root.iterfind(f"{section}//*")
            for key, name in element.items()
            if key in ("geom", "geom1", "geom2")
        }
        # Only the materials that may be seen through are kept, and without their textures.
        inherits = document.root.find("default//material[@rgba]") is not None
        self.materials = {
            material.get("name"): f"<material{attribute_text(kept)}/>"
            for material in document.root.iterfind("asset/material")
            if inherits or _alpha_text(material.get("rgba", "1")) != "1"
            for kept in [{k: v for k, v in material.items() if k in ("name", "class", "rgba")}]
        }

    def default(self, element: Element) -> str:
        if element.tag in _SERVO_TAGS:
            return _servo(element)
        attributes = {k: v for k, v in element.items() if k not in _DROPPED}
        if element.tag == "geom":
            attributes |= self._material(element.attrib)
            if "material" in element.attrib:
                attributes["priority"] = str(len(self._skeleton.materials))
                self._skeleton.materials.append(element.get("material"))
        elif element.tag == "material":
            attributes = {k: v for k, v in attributes.items() if k == "rgba"}
        if "mesh" in attributes:  # Its own probe tells which mesh a geom inherited.
            probes = self._skeleton.named_probes
            probes.append(self._mesh(attributes["mesh"]))
            attributes["mesh"] = f"probe#{len(probes) - 1}"
            self.assets.append(_probe(attributes["mesh"], self._skeleton.inherited_scale))
        kept = (child for child in element if child.tag in _DEFAULT_TAGS | _SERVO_TAGS)
        inner = "".join(map(self.default, kept))
        return f"<{element.tag}{attribute_text(attributes)}>{inner}</{element.tag}>"

    def children(self, elements: Element | list[Element], out: list[str]) -> None:
        """Appends one piece of text for each element that is kept."""
        merged: dict[_Settings, GeomGroup] = {}
        for element in elements:
            tag, attributes = element.tag, element.attrib
            if tag == "geom":
                self._geom(attributes, merged, out)
            elif tag == "composite":
                out.append(tostring(element, "unicode"))
            elif tag not in _DROPPED_TAGS:
                if tag != "inertial":
                    attributes = {k: v for k, v in attributes.items() if k not in _DROPPED}
                if tag == "site" and "mesh" in attributes:
                    attributes["mesh"] = self._site_mesh(attributes)
                out.append(f"<{tag}{attribute_text(attributes)}>")
                self.children(element, out)
                out[-1] += f"</{tag}>"

    def _geom(
        self, attributes: dict[str, str], merged: dict[_Settings, GeomGroup], out: list[str]
    ) -> None:
        """`merged` has the siblings' meshes already written, by their other settings."""
        skeleton, mesh = self._skeleton, attributes.get("mesh")
        settings = [pair for pair in attributes.items() if pair[0] not in _GEOM_DROPPED]
        if "rgba" in attributes:  # Released colliders each have a colour, which would not merge.
            settings.append(("rgba", f"1 1 1 {_alpha_text(attributes['rgba'])}"))
        if self.materials:
            settings += self._material(attributes).items()
        if attributes.get("name") in self._named_by_rules:
            settings.append(("name", attributes["name"]))
        kept, paint = tuple(settings), (attributes.get("material"), attributes.get("rgba"))
        if mesh is not None and kept in merged:
            merged[kept].meshes.append(self._mesh(mesh))
            merged[kept].paints.append(paint)
            return
        meshes = [] if mesh is None else [self._mesh(mesh)]
        group = GeomGroup(attributes.get("name", ""), meshes, [paint])
        number, stand_in = len(skeleton.groups), ""
        skeleton.groups.append(group)
        if number in skeleton.fitted:
            stand_in = f' mesh="{self._real_mesh(group.meshes[0])}"'
        elif mesh is not None:
            stand_in = ' mesh="probe"'
        if mesh is not None and attributes.get("type") == "mesh":
            merged[kept] = group
        out.append(f'<geom{attribute_text(dict(kept))}{stand_in} user="{number}"/>')

    def _mesh(self, name: str) -> MeshAsset:
        if name not in self._meshes:
            raise AuditError(
                f"{self._document.path}: a geom uses the mesh '{name}', which is not defined."
            )
        return self._meshes[name]

    def _material(self, attributes: dict[str, str]) -> dict[str, str]:
        """One that is left out must still override the one that a default names."""
        if "material" not in attributes:
            return {}
        name = attributes["material"]
        return {"material": name if name in self.materials else ""}

    def _site_mesh(self, attributes: dict[str, str]) -> str:
        mesh = self._mesh(attributes["mesh"])
        return self._real_mesh(mesh) if names_a_receptacle(attributes.get("name", "")) else "probe"

    def _real_mesh(self, mesh: MeshAsset) -> str:
        name = f"real{len(self.assets)}"
        self.assets.append(standalone_text(self._document, mesh, name))
        return name


def _alpha_text(rgba: str) -> str:
    """In one spelling for the usual value, and otherwise as written, for MuJoCo to judge."""
    alpha = "".join(rgba.split()[3:4])
    return "1" if re.fullmatch(r"(1(\.0*)?)?", alpha) else alpha


def _has_linking_rules(root: Element, is_attached: bool) -> bool:
    """Plain excludes and pairs can be read off the text, unless their names will gain affixes."""
    if root.find("equality/*") is not None or root.find("tendon/*") is not None or _servos(root):
        return True
    return root.find("contact/*") is not None and (
        is_attached or root.find("worldbody//replicate") is not None
    )


def _rules(document: Document) -> str:
    def text(element: Element) -> str:
        kept = {k: v for k, v in element.items() if k not in ("material", "user")}
        inner = "".join(map(text, element))
        return f"<{element.tag}{attribute_text(kept)}>{inner}</{element.tag}>"

    rules = "".join(text(child) for child in document.root if child.tag in _RULE_SECTIONS)
    return f"{rules}<actuator>{''.join(map(_servo, _servos(document.root)))}</actuator>"


def _servos(root: Element) -> list[Element]:
    driving = (*root.iterfind("actuator/*[@joint]"), *root.iterfind("actuator/*[@tendon]"))
    return [each for each in driving if each.tag in _SERVO_TAGS]


def _servo(element: Element) -> str:
    kept = {k: v for k, v in element.items() if k in _SERVO_KEYS}
    if kept.get("biastype") != "affine":  # A muscle's or a user's needs what is left out.
        kept.pop("biastype", None)
    return f"<{element.tag.replace('intvelocity', 'position')}{attribute_text(kept)}/>"


def _probe(name: str, scale: int = 1) -> str:
    return f'<mesh name="{name}" {_PROBE} scale="{scale} {scale} {scale}"/>'
