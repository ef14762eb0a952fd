"""Tells a robot that stands in a scene from furniture that has motors."""

from collections.abc import Sequence

from audit.mjcf.document import Document
from audit.mjcf.roots import RawJoint, Root
from audit.words.type_words import type_hints, words_of
from audit.words.vocabulary import FURNITURE

# No furniture has this many motors one after another. A door and its handle are two.
_ARM_JOINTS = 3


class Motors:
    """What a scene's actuators drive."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._names: set[str] = set()
        for document in documents:
            tendons = {t.get("name"): t for t in document.root.iterfind("tendon/*")}
            for actuator in document.root.iterfind("actuator/*"):
                for element in (actuator, *tendons.get(actuator.get("tendon", ""), ())):
                    self._names |= {
                        element.get(key, "") for key in ("joint", "jointinparent", "site")
                    }
        self._names.discard("")
        self._prefixes = {
            "",
            *(a.get("prefix", "") for d in documents for a in d.root.iter("attach")),
        }

    def is_robot(self, root: Root) -> bool:
        if not root.joints:
            return False
        if "robot" in words_of(root.name) and len(root.joints) >= _ARM_JOINTS:
            return True
        if not self._names:
            return False
        steered = {site.joint for site in root.sites if self._drives(site.name)}
        driven = {j for j in root.joints if self._drives(j.name)}
        driven |= {above for joint in steered for above in _lineage(joint)}
        in_series = max(len(driven.intersection(_lineage(joint))) for joint in root.joints)
        if in_series >= _ARM_JOINTS:
            return True
        is_furniture = not FURNITURE.isdisjoint(type_hints(root.name).plain)
        roams = root.movable or any(j.limits is None and j.kind == "slide" for j in driven)
        return not is_furniture and in_series >= (1 if roams else 2)

    def _drives(self, name: str) -> bool:
        return any(name.removeprefix(prefix) in self._names for prefix in self._prefixes)


def _lineage(joint: RawJoint | None) -> list[RawJoint]:
    return [] if joint is None else [joint, *_lineage(joint.parent)]
