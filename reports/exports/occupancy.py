"""The floor as MolmoSpaces' `_map.png`. Like theirs, it is not eroded by any radius."""

import io
import json
import math
import re
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo

from navmesh import AuditError
from reports.files.text import file_name
from reports.records.coordinates import XY
from reports.records.geometry import blocking, floor_of
from reports.records.manifest import HouseInfo, Manifest

_PX_PER_M = 200.0
_MARGIN_M = 1.0
# Past this Pillow, which MolmoSpaces reads it with, suspects a decompression bomb.
_MOST_PIXELS = 80e6
_ROOM_CODES = range(1, 256)


def map_files(manifest: Manifest) -> dict[str, bytes | str]:
    """Red and green are 255 where the floor is free, and blue is the room's code there.

    An iTHOR scene's map is one grey channel, with no rooms.
    """
    floor = floor_of(manifest)
    if floor.is_empty:
        raise AuditError(f"{manifest.house.name} has no floor to draw.")
    left, bottom, right, top = np.add(floor.bounds, [-_MARGIN_M] * 2 + [_MARGIN_M] * 2).tolist()
    scale = min(_PX_PER_M, math.sqrt(_MOST_PIXELS / ((right - left) * (top - bottom))))
    # As in theirs, rows run along -x and columns along -y.
    size = math.ceil((top - bottom) * scale), math.ceil((right - left) * scale)
    free, codes = Image.new("L", size), Image.new("L", size)

    def fill(image: Image.Image, ring: Sequence[XY], value: int) -> None:
        pixels = [(round((top - y) * scale), round((right - x) * scale)) for x, y in ring]
        if pixels:  # The outline keeps a wall thinner than a pixel unbroken.
            ImageDraw.Draw(image).polygon([*pixels, pixels[0]], fill=value, outline=value)

    # Largest first, as one piece of floor can lie in another's hole.
    for polygon in sorted(floor.geoms, key=lambda polygon: -polygon.envelope.area):
        fill(free, polygon.exterior.coords, 255)
        for hole in polygon.interiors:
            fill(free, hole.coords, 0)
    for index in blocking(manifest):
        fill(free, manifest.solids[index].outline, 0)
    rooms = dict(zip(_ROOM_CODES, sorted(manifest.rooms, key=lambda r: -r.area_m2), strict=False))
    for code, room in rooms.items():
        fill(codes, room.polygon, code)
    chunks = {
        "world_to_map": [[-scale, 0.0, 0.0, right * scale], [0.0, -scale, 0.0, top * scale]],
        "map_to_world": [[-1 / scale, 0.0, right], [0.0, -1 / scale, top], [0.0, 0.0, 0.0]],
        "px_per_m": scale,
        "room_ids_to_name": {code: room.body or room.name for code, room in rooms.items()},
    }
    if _is_ithor(manifest.house):
        image, chunks["room_ids_to_name"] = free, None
    else:
        image = Image.merge("RGB", (free, free, Image.composite(codes, free, free)))
    info, stream = PngInfo(), io.BytesIO()
    for key, value in chunks.items():
        info.add_text(key, json.dumps(value))
    image.save(stream, "PNG", pnginfo=info)
    # MolmoSpaces looks for it under the name of the scene's file.
    stem = manifest.house.file.removesuffix(".xml").replace("_ceiling", "")
    return {f"{file_name(stem)}_map.png": stream.getvalue()}


def _is_ithor(house: HouseInfo) -> bool:
    """MolmoSpaces picks its reader by "ithor" in the path, where a copied scene would go back."""
    return "ithor" in house.dataset or bool(re.match(r"FloorPlan\d+_physics", house.file))
