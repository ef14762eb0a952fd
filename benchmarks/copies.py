"""Larger inputs made from one house: a scene of many of it, or a data set of turned copies."""

import copy
import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import audit
from audit.scene.locate import HouseFiles


def _document(house: HouseFiles) -> Element:
    """With absolute mesh paths, so that it can be written anywhere."""
    root = ElementTree.parse(house.xml).getroot()
    for element in root.iterfind("asset/*[@file]"):
        element.set("file", str((house.xml.parent / element.attrib["file"]).resolve()))
    for section in root.findall("contact"):
        root.remove(section)
    return root


def _tree(folder: Path, house: HouseFiles, dataset: str) -> Path:
    scenes = folder / "scenes" / dataset
    scenes.mkdir(parents=True, exist_ok=True)
    if not (folder / "objects").exists():
        (folder / "objects").symlink_to(house.trees[0] / "objects")
    return scenes


def write_tiled(house: HouseFiles, folder: Path, times: int = 10) -> Path:
    """Copies in two rows on one slab, connected by taking off their outer doors."""
    root, manifest = _document(house), audit.scan(house.xml).manifest
    outer = {link.object for link in manifest.connections if len(link.rooms) == 1}
    shut = {item.body for item in manifest.objects if item.id in outer}
    pitch = 3 + max(max(corner) for room in manifest.rooms for corner in room.polygon)
    world = root.find("worldbody")
    bodies = [body for body in world.findall("body") if body.get("name") not in shut]
    world[:] = world.findall("geom")
    old_metadata, old_plan = (
        json.loads(path.read_text()) for path in (house.metadata, house.house_json)
    )
    metadata, plan = {}, {"rooms": []}
    for tile in range(times):

        def renamed(name: str, tile: int = tile) -> str:
            if re.fullmatch(r"room[_|]\d+", name):
                return f"{name}{tile:03d}"
            return (
                re.sub(r"_([0-9a-f]{32})_", rf"_\1_{tile + 1}0", name)
                if re.search("[0-9a-f]{32}", name)
                else f"{name}_{tile}"
            )

        for body in map(copy.deepcopy, bodies):
            for element in body.iterfind(".//*[@name]"):
                element.set("name", renamed(element.attrib["name"]))
            entry = old_metadata["objects"].get(body.get("name"))
            body.set("name", renamed(body.attrib["name"]))
            if entry:
                metadata[body.get("name")] = {
                    key: entry[key] for key in ("asset_id", "category", "object_enum")
                }
            SubElement(world, "frame", pos=f"{tile // 2 * pitch} {tile % 2 * pitch} 0").append(body)
        plan["rooms"] += [
            {"id": renamed(room["id"]), "roomType": room["roomType"]} for room in old_plan["rooms"]
        ]
    half = (pitch * ((times + 1) // 2) + 3) / 2, (2 * pitch + 3) / 2
    yard = SubElement(world, "body", name="room_0", pos=f"{half[0] - 3} {half[1] - 3} -0.05")
    SubElement(
        yard, "geom", type="box", size=f"{half[0]} {half[1]} 0.05", contype="0", conaffinity="0"
    )
    file = _tree(folder, house, "tiled") / "tiled.xml"
    ElementTree.ElementTree(root).write(file)
    file.with_suffix(".json").write_text(json.dumps(plan))
    file.with_name("tiled_metadata.json").write_text(json.dumps({"objects": metadata}))
    return file


def write_turned(houses: list[HouseFiles], folder: Path, count: int) -> None:
    """The data set `turned`: the houses in rotation, each time turned and shifted at random."""
    rng = random.Random(0)
    for offset, house in enumerate(houses):
        root, scenes = _document(house), _tree(folder, house, "turned")
        world, frame = root.find("worldbody"), Element("frame")
        frame[:], world[:] = list(world), [frame]
        frame.attrib = {"pos": "@POS@", "axisangle": "@TURN@"}
        text = ElementTree.tostring(root, "unicode")
        for number in range(offset, count, len(houses)):
            place = f"{rng.uniform(-50, 50):.3f} {rng.uniform(-50, 50):.3f} 0"
            turned = text.replace("@POS@", place).replace(
                "@TURN@", f"0 0 1 {rng.uniform(0, 6.28):.4f}"
            )
            (scenes / f"val_{number}.xml").write_text(turned)
            (scenes / f"val_{number}_metadata.json").symlink_to(house.metadata)
            (scenes / f"val_{number}.json").symlink_to(house.house_json)
