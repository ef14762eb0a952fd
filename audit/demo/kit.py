"""Builds assets and houses in MolmoSpaces' format, for the demo and for small test scenes.

Assets are Y-up and face their own +z, with their origin in the middle of their underside.
"""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import shapely

from audit.demo.house_text import HouseText
from audit.library.index import asset_hash
from audit.library.walk import TYPE_TABLE

Span = tuple[float, float]
XY = tuple[float, float]

_WALL_HEIGHT_M, _DOOR_HEIGHT_M = 2.5, 2.05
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


def _text(*numbers: float) -> str:
    return " ".join(f"{round(number, 6) + 0.0:.9g}" for number in numbers)


def _box(x: Span, y: Span, z: Span) -> dict[str, str]:
    spans = (x, y, z)
    centre, half = (sum(span) / 2 for span in spans), (abs(b - a) / 2 for a, b in spans)
    return {"type": "box", "pos": _text(*centre), "size": _text(*half)}


@dataclass
class Piece:
    """A body of an asset. All its coordinates are in the asset's frame."""

    name: str = "body"
    joint: dict[str, str] | None = None
    shapes: list[dict[str, str]] = field(default_factory=list)
    volumes: list[dict[str, str]] = field(default_factory=list)
    children: list["Piece"] = field(default_factory=list)

    def box(self, x: Span, y: Span, z: Span) -> "Piece":
        self.shapes.append(_box(x, y, z))
        return self

    def post(self, radius: float, y: Span, x: float = 0.0, z: float = 0.0) -> "Piece":
        self.shapes.append(
            {"type": "cylinder", "size": _text(radius), "fromto": _text(x, y[0], z, x, y[1], z)}
        )
        return self

    def receptacle(self, x: Span, y: Span, z: Span) -> "Piece":
        self.volumes.append(_box(x, y, z))
        return self

    def part(self, name: str, joint: dict[str, str] | None = None) -> "Piece":
        self.children.append(Piece(name, joint))
        return self.children[-1]

    def slide(self, name: str, axis: Sequence[float], travel: float) -> "Piece":
        return self.part(name, {"type": "slide", "axis": _text(*axis), "range": _text(0, travel)})

    def hinge(
        self, name: str, at: Sequence[float], axis: Sequence[float], turn: float = math.pi / 2
    ) -> "Piece":
        return self.part(
            name,
            {"type": "hinge", "pos": _text(*at), "axis": _text(*axis), "range": _text(0, turn)},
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
    colour: tuple[float, float, float] = (0.72, 0.58, 0.42)


def _fill(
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
    kind = "__DYNAMIC_MJT__" if free else fixed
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
                body.set("pos", _text(x - cos * x - sin * z, 0, z + sin * x - cos * z))
                body.set("axisangle", _text(0, 1, 0, turn_by))
                joint.set("ref", _text(turn))
        for k, shape in enumerate(piece.shapes):
            SubElement(
                body, "geom", shape | {"class": "__VISUAL_MJT__"}, rgba=_text(*asset.colour, 1)
            )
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


def _document(name: str) -> Element:
    root = Element("mujoco", model=name)
    SubElement(root, "compiler", angle="radian", autolimits="true")
    defaults = SubElement(root, "default")
    for kind, attributes in _DEFAULTS.items():
        SubElement(SubElement(defaults, "default", {"class": kind}), "geom", attributes)
    return root


def _xml(root: Element) -> str:
    indent(root)
    return tostring(root, "unicode") + "\n"


def library_files(assets: Sequence[Asset]) -> dict[str, str]:
    """By path within a tree."""
    files = {
        f"objects/thor/{TYPE_TABLE}": json.dumps(
            {asset.id: asset.type for asset in assets}, indent=1
        )
    }
    for asset in assets:
        document = _document(asset.id)
        _fill(
            SubElement(SubElement(document, "worldbody"), "body", name=asset.id),
            asset,
            asset.id,
            "",
            False,
            False,
        )
        files[f"objects/thor/Demo Objects/{asset.type}/Prefabs/{asset.id}/{asset.id}.xml"] = _xml(
            document
        )
    return files


class HouseKit:
    """Rooms, walls and placed assets, in the world's x and y."""

    def __init__(self, name: str = "house", dataset: str = "small") -> None:
        self.name, self.dataset = name, dataset
        self.assets: dict[str, Asset] = {}
        self.document = _document(name)
        self._meshes = SubElement(self.document, "asset")
        self.world = SubElement(self.document, "worldbody")
        SubElement(
            self.world,
            "geom",
            {"class": "__STRUCTURAL_MJT__"},
            name="floor",
            type="plane",
            size="0 0 0.01",
        )
        SubElement(self.world, "light", pos="0 0 6", dir="0.3 0.3 -1", castshadow="false")
        self._contacts = SubElement(self.document, "contact")
        self.metadata: dict[str, dict[str, Any]] = {}
        self.plan: dict[str, list[dict[str, Any]]] = {"rooms": [], "objects": []}
        self._floors: dict[int, shapely.Polygon] = {}
        self._files: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def room(self, kind: str, corners: Sequence[XY]) -> None:
        number = len(self._floors) + 1
        name, floor = f"room_{number}", shapely.Polygon(corners)
        self._floors[number] = floor
        faces = shapely.get_coordinates(shapely.constrained_delaunay_triangles(floor)).reshape(
            -1, 4, 2
        )[:, :3]
        lines = [
            f"v {_text(x, y, z)}" for z in (0, -0.05) for x, y in faces.reshape(-1, 2).tolist()
        ]
        lines += [f"f {k + 3} {k + 2} {k + 1}" for k in range(0, len(lines), 3)]
        self._files[f"{self.name}_assets/{name}.obj"] = "\n".join(lines) + "\n"
        SubElement(
            self._meshes, "mesh", name=name, file=f"{self.name}_assets/{name}.obj", inertia="shell"
        )
        body = SubElement(self.world, "body", name=name)
        SubElement(
            body,
            "geom",
            {"class": "__VISUAL_MJT__"},
            type="mesh",
            mesh=name,
            pos="0 0 0.0005",
            rgba=".85 .78 .66 1",
        )
        polygon = [{"x": x, "y": 0, "z": y} for x, y in corners]
        self.plan["rooms"].append(
            {"id": f"room|{number}", "roomType": kind, "floorPolygon": polygon}
        )

    def wall(
        self, start: XY, end: XY, doorways: Sequence[Span] = (), thickness: float = 0.06
    ) -> None:
        """`doorways` are distances along it."""
        self._counts["wall"] += 1
        heading, across = (
            math.atan2(end[1] - start[1], end[0] - start[0]),
            (-thickness / 2, thickness / 2),
        )
        name = f"wall_{self._room_at(*start)}_{self._counts['wall']}"
        body = SubElement(
            self.world, "body", name=name, pos=_text(*start, 0), euler=_text(0, 0, heading)
        )
        cuts = [
            across[0],
            *(edge for span in doorways for edge in span),
            math.dist(start, end) + across[1],
        ]
        for k, span in enumerate(pairwise(cuts)):
            shape = _box(span, across, (_DOOR_HEIGHT_M if k % 2 else 0.0, _WALL_HEIGHT_M))
            SubElement(body, "geom", shape | {"class": "__VISUAL_MJT__"}, rgba=".93 .92 .88 1")
            SubElement(body, "geom", shape | {"class": "__STRUCTURAL_MJT__"})

    def walls_round(self, corners: Sequence[XY], thickness: float = 0.06) -> None:
        for start, end in zip(corners, [*corners[1:], corners[0]], strict=True):
            self.wall(start, end, thickness=thickness)

    def place(
        self,
        asset: Asset,
        x: float,
        y: float,
        facing: float = 270,
        z: float = 0.0,
        free: bool = False,
        opened: bool = False,
    ) -> str:
        """`facing` is in degrees from +x. Returns the root body's name."""
        self.assets[asset.id] = asset
        self._counts[asset.id] += 1
        room, cos, sin = (
            self._room_at(x, y),
            math.cos(math.radians(facing)),
            math.sin(math.radians(facing)),
        )
        stem = f"{asset.type.lower()}_{asset_hash(asset.id)}_{self._counts[asset.id]}"
        name, object_id = f"{stem}_0_{room}", f"{asset.type}|{room}|{len(self.metadata)}"
        root = SubElement(
            self.world, "body", name=name, pos=_text(x, y, z), xyaxes=_text(-sin, cos, 0, 0, 0, 1)
        )
        self.metadata[name] = {
            "asset_id": asset.id,
            "object_id": object_id,
            "category": asset.type,
            "object_enum": "thor_obj",
            "is_static": not free,
            "room_id": room,
            "name_map": _fill(root, asset, stem, f"_{room}", free, opened),
        }
        for one, other in combinations(list(self.metadata[name]["name_map"]["bodies"])[1:], 2):
            SubElement(self._contacts, "exclude", body1=one, body2=other)
        self.plan["objects"].append({"id": object_id, "assetId": asset.id})
        return name

    def files(self) -> dict[str, str]:
        """By path within a tree."""
        own = self._files | {
            f"{self.name}.xml": _xml(self.document),
            f"{self.name}.json": json.dumps(self.plan, indent=1),
            f"{self.name}_metadata.json": json.dumps({"objects": self.metadata}, indent=1),
        }
        return {f"scenes/{self.dataset}/{path}": text for path, text in own.items()}

    def write(self, tree: Path, spare_assets: Sequence[Asset] = ()) -> Path:
        return self.as_text(spare_assets).write(tree)

    def as_text(self, spare_assets: Sequence[Asset] = ()) -> HouseText:
        files = self.files() | library_files([*self.assets.values(), *spare_assets])
        return HouseText(f"scenes/{self.dataset}/{self.name}.xml", files)

    def _room_at(self, x: float, y: float) -> int:
        return min(
            self._floors, key=lambda k: self._floors[k].distance(shapely.Point(x, y)), default=0
        )
