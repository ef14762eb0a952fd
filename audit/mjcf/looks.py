"""A short code for how some geoms are coloured, so that look-alikes can be told."""

import os
import zlib
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from xml.etree.ElementTree import Element

from audit.mjcf.document import Document
from audit.mjcf.roots import Geom


class Looks:
    """Materials count by their colour and their textures' files, and not by their names."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self._material = cache(self._described)

    def of(self, geoms: Iterable[Geom], *more: object) -> str:
        """Of those that are drawn. Colliders count only where there is no visual."""
        drawn = [geom for geom in geoms if geom.is_drawn]
        paints = {
            (
                self._material(geom.paint.material if material is None else material),
                _rounded(map(float, rgba.split()) if rgba else geom.paint.rgba),
            )
            for geom in [geom for geom in drawn if not geom.collides] or drawn
            for material, rgba in geom.paint.stated
        }
        return f"{zlib.crc32(repr((sorted(paints), more)).encode()):08x}"

    @cached_property
    def _assets(self) -> dict[tuple[str, str | None], Element]:
        return {
            (tag, element.get("name")): element
            for document in self._documents
            for tag in ("material", "texture")
            for element in document.root.iterfind(f"asset/{tag}")
        }

    def _described(self, name: str | None) -> str:
        if not name or (material := self._assets.get(("material", name))) is None:
            return ""
        textures = [self._texture(each.get("texture")) for each in (material, *material)]
        colour = _rounded(map(float, material.get("rgba", "1 1 1 1").split()))
        return repr((material.get("class"), colour, textures))

    def _texture(self, name: str | None) -> object:
        if (texture := self._assets.get(("texture", name))) is None:
            return name
        stated = {key: value for key, value in texture.items() if key != "name"}
        return os.path.normpath(stated["file"]) if "file" in stated else sorted(stated.items())


def _rounded(colour: Iterable[float]) -> tuple[float, ...]:
    return tuple(round(channel, 2) for channel in colour)
