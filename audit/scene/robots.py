"""Tells a robot that stands in a scene from furniture that has motors, or carries a robot.

What is in doubt stays: a robot that is left in costs some floor, but paths would go through
furniture that was left out.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from audit.mjcf.document import Document
from audit.mjcf.roots import PLANE, Body, RawJoint, Root
from audit.scene.subtrees import Subtrees, named_type, sides_of
from audit.words.type_words import words_of
from audit.words.vocabulary import FURNITURE
from navmesh.packed import Floats

# An arm has this many motors one after another. A door and its handle are two.
_ARM_JOINTS = 3
# No side of an arm's own foot is longer. What is larger is furniture that the arm stands on.
_MOUNT_M = 0.35
# A link is less broad than this, or else thicker than a leaf and shorter than a table.
_BROAD_M, _LEAF_M, _TABLE_M = 0.3, 0.1, 1.0
_TOUCHING_M = 0.01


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

    def driven(self, root: Root) -> set[RawJoint]:
        """The joints that have a motor, or that are under a body which is called a robot."""
        if not root.joints:
            return set()
        called: set[str] = set()
        for body in root.tree:
            if "robot" in words_of(body.name) or (body.parent and body.parent.name in called):
                called.add(body.name)
        steered = {site.joint for site in root.sites if self._drives(site.name)}
        driven = {j for j in root.joints if j.body in called or self._drives(j.name)}
        return driven | {above for joint in steered for above in _lineage(joint)}

    def _drives(self, name: str) -> bool:
        return any(name.removeprefix(prefix) in self._names for prefix in self._prefixes)


def find_robots(tree: Subtrees, driven: set[RawJoint]) -> list[Body]:
    """The top body of each."""
    return list(_Finder(tree, driven).robots(tree.root.tree[0])) if driven else []


class _Finder:
    def __init__(self, tree: Subtrees, driven: set[RawJoint]) -> None:
        self._tree = tree
        self._motors: dict[str, list[RawJoint]] = defaultdict(list)
        for joint in driven:
            self._motors[joint.body].append(joint)
        self._grounds = {geom.body for geom in tree.root.geoms if geom.kind == PLANE}
        self._is_robot = cache(self._is_all_robot)

    def robots(self, body: Body) -> Iterator[Body]:
        if self._is_robot(body):
            yield body
        else:
            for child in self._tree.children[body]:
                yield from self.robots(child)

    def _is_all_robot(self, body: Body) -> bool:
        if self._motors[body.name]:
            return self._glides(body) or self._is_arm(body)
        return self._walks_or_rolls(body) or self._is_mount(body)

    def _glides(self, body: Body) -> bool:
        """All of it rides on two slides across the floor, which are endless or lead to more."""
        tree = self._tree
        solid = [each for each in tree.under(body) if tree.own_boxes(each)]
        carriers = {each.name for each in tree.under(body) if {*solid} <= {*tree.under(each)}}
        for chain in self._chains(body):
            slides = [j for j in chain if j.kind == "slide" and j.body in carriers]
            ways = np.array([j.chunk.data.xaxis[j.joint_id][:2] for j in slides]).reshape(-1, 2)
            roams = len(chain) >= _ARM_JOINTS or all(j.limits is None for j in slides)
            if roams and np.linalg.det(ways.T @ ways) > 0.5:
                return True
        return False

    def _is_arm(self, body: Body) -> bool:
        """A folding door, or a desk that rises with an arm on it, has as many motors."""
        if named_type(body) in FURNITURE or not self._has_a_limb(body):
            return False
        links = defaultdict[Body | None, list[Body]](list)
        for each in self._tree.under(body):
            links[each.weld].append(each)
        return not any(_is_leaf_or_top(self._tree.aligned_sides(link)) for link in links.values())

    def _walks_or_rolls(self, body: Body) -> bool:
        """A free body that stands on legs or wheels which it drives."""
        tree = self._tree
        if body.parent is not None or not tree.root.movable:
            return False
        lowest = min((box[2] for box in tree.boxes_under(body)), default=0.0)
        feet = [
            each
            for each in tree.under(body)
            if self._motors[each.name]
            and any(box[2] < lowest + _TOUCHING_M for box in tree.boxes_under(each))
        ]
        wheels = [foot for foot in feet if any(j.limits is None for j in self._motors[foot.name])]
        return len(wheels) + sum(map(self._has_a_limb, feet)) >= 2

    def _is_mount(self, body: Body) -> bool:
        """It is small, and carries nothing but robots."""
        tree = self._tree
        if named_type(body) in FURNITURE or sides_of(tree.own_boxes(body)).max() > _MOUNT_M:
            return False
        if any(each.name in self._grounds for each in tree.under(body)):
            return False
        others = [child for child in tree.children[body] if not self._is_robot(child)]
        return len(others) < len(tree.children[body]) and not any(map(tree.boxes_under, others))

    def _has_a_limb(self, body: Body) -> bool:
        return any(len(chain) >= _ARM_JOINTS for chain in self._chains(body))

    def _chains(self, body: Body) -> list[list[RawJoint]]:
        """For each motor at or below it, those that lead there from it, and that one."""
        motors = {joint for each in self._tree.under(body) for joint in self._motors[each.name]}
        return [[j for j in reversed(_lineage(last)) if j in motors] for last in motors]


def _is_leaf_or_top(sides: Floats) -> bool:
    thin, middle, long = sides
    return bool(middle >= _BROAD_M and (thin < _LEAF_M or long >= _TABLE_M))


def _lineage(joint: RawJoint | None) -> list[RawJoint]:
    return [] if joint is None else [joint, *_lineage(joint.parent)]
