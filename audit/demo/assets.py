"""Builds assets in MolmoSpaces' format, from boxes and posts.

Assets are Y-up and face their own +z, with their origin in the middle of their underside.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from audit.library.walk import TYPE_TABLE
from audit.words.vocabulary import PICKUPS

Span = tuple[float, float]
Colour = tuple[float, float, float]

_GHOSTLY = ("Doorway", "Fridge")
_DEFAULTS = {
    "__VISUAL_MJT__": {"contype": "0", "conaffinity": "0", "mass": "1e-8"},
    "__STRUCTURAL_MJT__": {"contype": "8", "conaffinity": "15", "group": "4"},
    "__DYNAMIC_MJT__": {"contype": "1", "conaffinity": "15", "group": "4", "density": "300"},
    "__ARTICULABLE_DYNAMIC_MJT__": {
        "contype": "0",
        "conaffinity": "7",
        "group": "4",
        "density": "300",
    },
}


def numbers_text(*numbers: float) -> str:
    return " ".join(f"{round(number, 6) + 0.0:.9g}" for number in numbers)


def box_shape(x: Span, y: Span, z: Span) -> dict[str, str]:
    spans = (x, y, z)
    centre, half = (sum(span) / 2 for span in spans), (abs(b - a) / 2 for a, b in spans)
    return {"type": "box", "pos": numbers_text(*centre), "size": numbers_text(*half)}


@dataclass
class Piece:
    """A body of an asset, in the asset's frame. With no `colour`, it has the asset's."""

    name: str = "body"
    joint: dict[str, str] | None = None
    shapes: list[dict[str, str]] = field(default_factory=list)
    volumes: list[dict[str, str]] = field(default_factory=list)
    children: list["Piece"] = field(default_factory=list)
    colour: Colour | None = None

    def box(self, x: Span, y: Span, z: Span) -> "Piece":
        self.shapes.append(box_shape(x, y, z))
        return self

    def post(self, radius: float, y: Span, x: float = 0.0, z: float = 0.0) -> "Piece":
        self.shapes.append(
            {
                "type": "cylinder",
                "size": numbers_text(radius),
                "fromto": numbers_text(x, y[0], z, x, y[1], z),
            }
        )
        return self

    def receptacle(self, x: Span, y: Span, z: Span) -> "Piece":
        self.volumes.append(box_shape(x, y, z))
        return self

    def part(self, name: str, joint: dict[str, str] | None = None) -> "Piece":
        self.children.append(Piece(name, joint))
        return self.children[-1]

    def slide(self, name: str, axis: Sequence[float], travel: float) -> "Piece":
        return self.part(
            name, {"type": "slide", "axis": numbers_text(*axis), "range": numbers_text(0, travel)}
        )

    def hinge(
        self, name: str, at: Sequence[float], axis: Sequence[float], turn: float = math.pi / 2
    ) -> "Piece":
        return self.part(
            name,
            {
                "type": "hinge",
                "pos": numbers_text(*at),
                "axis": numbers_text(*axis),
                "range": numbers_text(0, turn),
            },
        )

    def walk(self) -> Iterator["Piece"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Asset:
    type: str
    id: str
    body: Piece
    colour: Colour = (0.72, 0.58, 0.42)


def fill_root(
    root: Element, asset: Asset, name: str, suffix: str, free: bool, opened: bool
) -> dict[str, Any]:
    """Puts an asset's bodies under its root, and returns the metadata's `name_map`."""
    names: dict[str, dict[str, str]] = {
        "bodies": {root.attrib["name"]: asset.id},
        "joints": {},
        "sites": {},
    }
    # As in the release, where doors and fridges collide with nothing that is fixed.
    fixed = "__ARTICULABLE_DYNAMIC_MJT__" if asset.type in _GHOSTLY else "__STRUCTURAL_MJT__"
    kind = "__DYNAMIC_MJT__" if free or asset.type in PICKUPS else fixed
    if free:
        SubElement(root, "joint", name=f"{root.attrib['name']}_jntfree_0", type="free")

    def add(parent: Element, piece: Piece) -> None:
        own = f"{name}_{len(names['bodies'])}{suffix}"
        names["bodies"][own] = f"{asset.id}_{piece.name}"
        body = SubElement(parent, "body", name=own)
        if piece.joint:
            joint = SubElement(
                body, "joint", piece.joint, name=f"{own}_{piece.name}joint0", frictionloss="1"
            )
            names["joints"][joint.attrib["name"]] = f"{asset.id}_{piece.name}_joint_0"
            if opened:  # As MolmoSpaces writes an inner door: turned open, with `ref` to match.
                turn = float(piece.joint["range"].split()[1])
                x, _, z = map(float, piece.joint["pos"].split())
                turn_by = turn * float(piece.joint["axis"].split()[1])
                cos, sin = math.cos(turn_by), math.sin(turn_by)
                body.set("pos", numbers_text(x - cos * x - sin * z, 0, z + sin * x - cos * z))
                body.set("axisangle", numbers_text(0, 1, 0, turn_by))
                joint.set("ref", numbers_text(turn))
        rgba = numbers_text(*(piece.colour or asset.colour), 1)
        for k, shape in enumerate(piece.shapes):
            SubElement(body, "geom", shape | {"class": "__VISUAL_MJT__"}, rgba=rgba)
            SubElement(body, "geom", shape | {"class": kind}, name=f"{own}_collision_{k}")
        for k, volume in enumerate(piece.volumes):
            site = SubElement(
                body, "site", volume, name=f"{own}_{piece.name}Receptacle{k}_{k}", group="5"
            )
            names["sites"][site.attrib["name"]] = f"{asset.id}_{piece.name}_Receptacle_{k}"
        for child in piece.children:
            add(body, child)

    add(root, asset.body)
    return names


def new_document(name: str) -> Element:
    root = Element("mujoco", model=name)
    SubElement(root, "compiler", angle="radian", autolimits="true")
    defaults = SubElement(root, "default")
    for kind, attributes in _DEFAULTS.items():
        SubElement(SubElement(defaults, "default", {"class": kind}), "geom", attributes)
    return root


def xml_text(root: Element) -> str:
    indent(root)
    return tostring(root, "unicode") + "\n"


def asset_document(asset: Asset) -> Element:
    """The asset by itself, as a library has it."""
    document = new_document(asset.id)
    root = SubElement(SubElement(document, "worldbody"), "body", name=asset.id)
    fill_root(root, asset, asset.id, "", free=False, opened=False)
    return document


def library_files(assets: Sequence[Asset]) -> dict[str, str]:
    """By path within a tree."""
    files = {
        f"objects/thor/{TYPE_TABLE}": json.dumps(
            {asset.id: asset.type for asset in assets}, indent=1
        )
    }
    for asset in assets:
        path = f"objects/thor/Demo Objects/{asset.type}/Prefabs/{asset.id}/{asset.id}.xml"
        files[path] = xml_text(asset_document(asset))
    return files
