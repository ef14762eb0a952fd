"""Splits a body that only groups furniture, such as a whole kitchen, into its pieces."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

import numpy as np

from audit.mjcf.roots import PLANE, Body, Root
from audit.mjcf.shapes import Shapes
from audit.scene.robots import Motors
from audit.words.type_words import type_hints
from audit.words.vocabulary import FURNITURE, STRUCTURE
from navmesh.packed import Floats

# Legs, boards and trim are thinner than this one way or another. Furniture is not.
_BULKY_M = 0.2
# A wall or a floor is thin too, but longer than this both other ways.
_SHEET_M = 1.8
# The parts of one piece of furniture are no further apart, and make a whole no wider, than this.
_APART_M, _WIDEST_M = 0.05, 2.4


def split_groups(root: Root, shapes: Shapes, motors: Motors, known: Collection[str]) -> list[Root]:
    """`known` are bodies that have an address, or that the metadata lists: each stays an object."""
    if len(root.tree) < 2 or root.tree[0].joint_names:
        return [root]
    return list(_Splitter(root, shapes, motors, known).pieces(root.tree[0]))


class _Splitter:
    def __init__(self, root: Root, shapes: Shapes, motors: Motors, known: Collection[str]) -> None:
        self._root, self._motors, self._known = root, motors, known
        self._children: dict[Body | None, list[Body]] = defaultdict(list)
        for body in root.tree:
            self._children[body.parent].append(body)
        self._contents = defaultdict[str, list[tuple[str, object]]](list)
        for field in ("geoms", "joints", "sites"):
            for member in getattr(root, field):
                self._contents[member.body].append((field, member))
        geoms = [geom for geom in root.geoms if geom.collides and geom.kind != PLANE]
        solids, sources = shapes.solids(geoms)
        self._boxes: dict[str, list[Floats]] = defaultdict(list)
        for box, source in zip(solids.boxes, sources.tolist(), strict=True):
            self._boxes[geoms[source].body].append(box)
        self._is_group = cache(self._groups_pieces)

    def pieces(self, body: Body) -> Iterator[Root]:
        if not self._is_group(body):
            yield self._root_of(self._subtree(body))
            return
        # A body with colliders of its own is a piece too, and keeps its doors and its trim.
        is_solid, kept = body.name in self._boxes, [body]
        for child in self._children[body]:
            if is_solid and not (self._is_piece(child) or self._is_group(child)):
                kept += self._subtree(child)
            else:
                yield from self.pieces(child)
        yield self._root_of(kept)

    def _groups_pieces(self, body: Body) -> bool:
        if body.joint_names:
            return False
        if any(each.name in self._known for each in self._subtree(body)[1:]):
            return True
        if body.name in self._known:
            return False
        children = self._children[body]
        if any(map(self._is_group, children)) and not _furniture_type(body):
            return True
        pieces = [child for child in children if self._is_piece(child)]
        robots = [child for child in pieces if self._is_robot(child)]
        if robots:  # A torso with two arms is one robot, and a table with one on it is not.
            return len(robots) < len(pieces) or bool(_furniture_type(body))
        if len(pieces) + self._stands_alone(self._boxes.get(body.name, [])) < 2:
            return False
        if any(_type_of(piece) in STRUCTURE for piece in pieces):
            return True
        if self._falls_apart(body):
            return True
        if _furniture_type(body):
            return False
        box = _bounds(self._boxes_under(body))
        types = {_type_of(piece) for piece in pieces} - {None, "Drawer", "Door"}
        return len(types) > 1 or (box[3:5] - box[:2]).max() > _WIDEST_M

    def _is_piece(self, body: Body) -> bool:
        if body.name in self._known or self._is_robot(body):
            return True
        moves = all(each.weld for each in self._subtree(body) if each.name in self._boxes)
        return not moves and self._stands_alone(self._boxes_under(body))

    def _is_robot(self, body: Body) -> bool:
        return self._motors.is_robot(self._root_of(self._subtree(body)))

    @staticmethod
    def _stands_alone(boxes: list[Floats]) -> bool:
        if not boxes:
            return False
        box = _bounds(boxes)
        thin, middle, _ = np.sort(box[3:] - box[:3])
        return bool(thin >= _BULKY_M or middle >= _SHEET_M)

    def _falls_apart(self, body: Body) -> bool:
        """Whether two of its pieces are joined by nothing, not even by way of its other parts."""
        parts = [self._boxes.get(body.name, []), *map(self._boxes_under, self._children[body])]
        is_piece = np.array([self._stands_alone(part) for part in parts if part])
        boxes = np.array([_bounds(part) for part in parts if part])
        joined, newest = np.zeros(len(boxes), bool), np.flatnonzero(is_piece)[:1]
        while len(newest):
            joined[newest] = True
            low, high = boxes[newest, None, :3] - _APART_M, boxes[newest, None, 3:] + _APART_M
            meets = ((boxes[:, :3] < high) & (boxes[:, 3:] > low)).all(axis=2).any(axis=0)
            newest = np.flatnonzero(meets & ~joined)
        return bool((is_piece & ~joined).any())

    def _subtree(self, body: Body) -> list[Body]:
        return [body, *(each for child in self._children[body] for each in self._subtree(child))]

    def _boxes_under(self, body: Body) -> list[Floats]:
        return [box for each in self._subtree(body) for box in self._boxes.get(each.name, ())]

    def _root_of(self, tree: list[Body]) -> Root:
        top, names = tree[0], {body.name for body in tree}
        root = Root(top.name, top.position, top.quaternion, top.rotation, tree=tree)
        for body in tree:
            for field, member in self._contents[body.name]:
                getattr(root, field).append(member)
        root.ball_joints = {j: b for j, b in self._root.ball_joints.items() if b in names}
        return root


def _type_of(body: Body) -> str | None:
    return next(iter(type_hints(body.name).plain), None)


def _furniture_type(body: Body) -> str | None:
    return kind if (kind := _type_of(body)) in FURNITURE else None


def _bounds(boxes: Collection[Floats]) -> Floats:
    rows = np.array(boxes)
    return np.append(rows[:, :3].min(axis=0), rows[:, 3:].max(axis=0))
