"""Refuses a scene that is too large, before MuJoCo is asked to expand it."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from audit.mjcf.document import Document
from navmesh import AuditError

# Of geoms, of bodies and of sites. The largest released house has 5,150 geoms.
MAX_ELEMENTS = 200_000
_COUNTED = {"geom": "geoms", "body": "bodies", "site": "sites"}


def check_size(document: Document, attached: Mapping[Element, Document]) -> None:
    """`attached` has the document of each <model> element, at any depth."""
    for tag, plural in _COUNTED.items():
        worlds = document.root.findall("worldbody")
        if (
            total := sum(_count(tag, world, document, attached) for world in worlds)
        ) > MAX_ELEMENTS:
            raise AuditError(
                f"{document.path} has {total:,} {plural}, past the limit of {MAX_ELEMENTS:,}."
            )


def _count(
    tag: str, element: Element, document: Document, attached: Mapping[Element, Document]
) -> int:
    if element.tag == "attach":
        for model in document.root.iterfind("asset/model"):
            other = attached[model]
            if model.get("name", other.root.get("model")) == element.get("model"):
                bodies = [
                    b for b in other.root.iter("body") if b.get("name") == element.get("body")
                ]
                parts = bodies or other.root.findall("worldbody")
                return sum(_count(tag, part, other, attached) for part in parts)
    multiplies = element.find(".//replicate") is not None or element.find(".//attach") is not None
    if not multiplies:
        inside = len(list(element.iter(tag)))
    else:
        inside = (element.tag == tag) + sum(_count(tag, c, document, attached) for c in element)
    copies = element.get("count", "").strip() if element.tag == "replicate" else ""
    return inside * int(copies) if copies.isdecimal() else inside
