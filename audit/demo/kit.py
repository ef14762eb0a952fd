"""Builds houses in MolmoSpaces' format, for the demo and for small test scenes."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import SubElement

import shapely

from audit.demo.assets import (
    Asset,
    Span,
    box_shape,
    fill_root,
    library_files,
    new_document,
    numbers_text,
    xml_text,
)
from audit.demo.house_text import HouseText
from audit.library.index import asset_hash

XY = tuple[float, float]

_WALL_HEIGHT_M, _DOOR_HEIGHT_M = 2.5, 2.05


class HouseKit:
    """Rooms, walls and placed assets, in the world's x and y."""

    def __init__(self, name: str = "house", dataset: str = "small") -> None:
        self.name, self.dataset = name, dataset
        self.assets: dict[str, Asset] = {}
        self.document = new_document(name)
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
            f"v {numbers_text(x, y, z)}"
            for z in (0, -0.05)
            for x, y in faces.reshape(-1, 2).tolist()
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
            self.world,
            "body",
            name=name,
            pos=numbers_text(*start, 0),
            euler=numbers_text(0, 0, heading),
        )
        cuts = [
            across[0],
            *(edge for span in doorways for edge in span),
            math.dist(start, end) + across[1],
        ]
        for k, span in enumerate(pairwise(cuts)):
            shape = box_shape(span, across, (_DOOR_HEIGHT_M if k % 2 else 0.0, _WALL_HEIGHT_M))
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
            self.world,
            "body",
            name=name,
            pos=numbers_text(x, y, z),
            xyaxes=numbers_text(-sin, cos, 0, 0, 0, 1),
        )
        self.metadata[name] = {
            "asset_id": asset.id,
            "object_id": object_id,
            "category": asset.type,
            "object_enum": "thor_obj",
            "is_static": not free,
            "room_id": room,
            "name_map": fill_root(root, asset, stem, f"_{room}", free, opened),
        }
        for one, other in combinations(list(self.metadata[name]["name_map"]["bodies"])[1:], 2):
            SubElement(self._contacts, "exclude", body1=one, body2=other)
        self.plan["objects"].append({"id": object_id, "assetId": asset.id})
        return name

    def files(self) -> dict[str, str]:
        """By path within a tree."""
        own = self._files | {
            f"{self.name}.xml": xml_text(self.document),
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
