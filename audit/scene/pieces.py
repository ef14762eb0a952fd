"""Takes the robots out of a root body, and splits what only groups furniture into its pieces."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from audit.mjcf.roots import Body, Root
from audit.mjcf.shapes import Shapes
from audit.scene.robots import Motors, find_robots
from audit.scene.subtrees import Subtrees, named_type, sides_of
from audit.words.vocabulary import FURNITURE, PARTS, SHELL, STRUCTURE
from navmesh.packed import Floats, bounds_of

# Legs, boards and trim are thinner than this one way or another. Furniture is not.
_BULKY_M = 0.2
# A wall or a floor is thin too, but longer than this both other ways.
_SHEET_M = 1.8
# The parts of one piece of furniture are no further apart, and make a whole no wider, than this.
_APART_M, _WIDEST_M = 0.05, 2.4


class Pieces(NamedTuple):
    """`groups` are the bodies that were split. What is left of each is among the `objects`."""

    objects: list[Root]
    robots: list[Root]
    groups: list[str]


def split_root(root: Root, shapes: Shapes, motors: Motors, known: Collection[str]) -> Pieces:
    """`known` are bodies that have an address, or that the metadata lists.

    Each stays an object, unless it holds a room's walls or floor.
    """
    driven = motors.driven(root)
    if not driven and (len(root.tree) < 2 or root.tree[0].joint_names):
        return Pieces([root], [], [])
    tree, top = Subtrees(root, shapes), root.tree[0]
    robots = find_robots(tree, driven)
    if top in robots:
        return Pieces([], [root], [])
    left_out = [tree.cut_off(robot) for robot in robots]
    splitter = _Splitter(tree, known, {robot.parent for robot in robots})
    objects = list(splitter.pieces(top))
    return Pieces(objects, left_out, [o.name for o in objects if splitter.is_group(o.tree[0])])


class _Splitter:
    def __init__(self, tree: Subtrees, known: Collection[str], hosts: set[Body | None]) -> None:
        """`hosts` are the bodies that a robot was cut from."""
        self._tree, self._known, self._hosts = tree, known, hosts
        self.is_group = cache(self._is_group)
        self._pieces_in = cache(self._child_pieces)

    def pieces(self, body: Body) -> Iterator[Root]:
        tree = self._tree
        if not self.is_group(body):
            yield tree.root_of(tree.under(body))
            return
        # A body with colliders of its own is a piece too, and keeps its doors and its trim.
        is_solid, kept, pieces = bool(tree.own_boxes(body)), [body], set(self._pieces_in(body))
        for child in tree.children[body]:
            if is_solid and not (child in pieces or self.is_group(child)):
                kept += tree.under(child)
            else:
                yield from self.pieces(child)
        yield tree.root_of(kept)

    def _is_group(self, body: Body) -> bool:
        if body.joint_names:
            return False
        keeps_its_address = body.name in self._known and not self._holds_a_room(body)
        return self._holds_a_known_object(body) or (
            not keeps_its_address and self._looks_like_a_group(body)
        )

    def _looks_like_a_group(self, body: Body) -> bool:
        """Any one rule is enough. A furniture's name outweighs the weak ones."""
        strong = self._holds_structure, self._falls_apart, self._holds_several_types
        weak = self._holds_a_group, self._is_too_wide, self._only_paired_a_robot
        rules = strong if named_type(body) in FURNITURE else (*strong, *weak)
        return any(rule(body) for rule in rules)

    def _holds_a_known_object(self, body: Body) -> bool:
        return any(each.name in self._known for each in self._tree.under(body)[1:])

    def _holds_a_room(self, body: Body) -> bool:
        """Walls or a floor, by name or by size. Taken for furniture, they would bound no floor."""
        tree = self._tree
        named = tree.boxes_of(
            part
            for each in tree.under(body)[1:]
            if named_type(each) in SHELL
            for part in tree.under(each)
        )
        sized = [box for box in tree.boxes_under(body) if _is_wall_or_floor_sized(box)]
        return bool(sides_of(named).max() > _WIDEST_M or sides_of(sized)[:2].min() > _SHEET_M)

    def _holds_structure(self, body: Body) -> bool:
        types = map(named_type, self._pieces_in(body))
        return self._has_several_pieces(body) and not STRUCTURE.isdisjoint(types)

    def _falls_apart(self, body: Body) -> bool:
        """Whether two of its pieces are joined by nothing, not even by way of its other parts."""
        if not self._has_several_pieces(body):
            return False
        tree = self._tree
        parts = [tree.own_boxes(body), *map(tree.boxes_under, tree.children[body])]
        is_piece = np.array([_stands_alone(part) for part in parts if part], bool)
        boxes = np.array([bounds_of(np.array(part)) for part in parts if part])
        joined, newest = np.zeros(len(boxes), bool), np.flatnonzero(is_piece)[:1]
        while len(newest):
            joined[newest] = True
            low, high = boxes[newest, None, :3] - _APART_M, boxes[newest, None, 3:] + _APART_M
            meets = ((boxes[:, :3] < high) & (boxes[:, 3:] > low)).all(axis=2).any(axis=0)
            newest = np.flatnonzero(meets & ~joined)
        return bool((is_piece & ~joined).any())

    def _holds_several_types(self, body: Body) -> bool:
        """A chair in an armchair is no second type, nor a pillow in a bed or a shelf in a desk."""
        types = self._types_in(body) - {"Drawer", "Door"}
        if named_type(body) not in FURNITURE:
            return len(types) > 1
        types = (types & FURNITURE) - PARTS
        return sum(not any(a != b and a.endswith(b) for b in types) for a in types) > 1

    def _holds_a_group(self, body: Body) -> bool:
        return any(map(self.is_group, self._tree.children[body]))

    def _is_too_wide(self, body: Body) -> bool:
        return (
            self._has_several_pieces(body)
            and sides_of(self._tree.boxes_under(body))[:2].max() > _WIDEST_M
        )

    def _only_paired_a_robot(self, body: Body) -> bool:
        """With the robot gone, it is a wrapper round one thing, which has the better name."""
        tree = self._tree
        return body in self._hosts and not tree.own_boxes(body) and len(tree.children[body]) == 1

    def _types_in(self, body: Body) -> set[str]:
        """Those of its pieces, through any groups, and its own if it is a piece itself."""
        own = named_type(body) if _stands_alone(self._tree.own_boxes(body)) else None
        types = {own} & FURNITURE
        for piece in self._pieces_in(body):
            types |= self._types_in(piece) if self.is_group(piece) else {named_type(piece)}
        return {kind for kind in types if kind}

    def _has_several_pieces(self, body: Body) -> bool:
        return len(self._pieces_in(body)) + _stands_alone(self._tree.own_boxes(body)) > 1

    def _child_pieces(self, body: Body) -> list[Body]:
        return [child for child in self._tree.children[body] if self._is_piece(child)]

    def _is_piece(self, body: Body) -> bool:
        tree = self._tree
        moves = all(each.weld for each in tree.under(body) if tree.own_boxes(each))
        return body.name in self._known or (not moves and _stands_alone(tree.boxes_under(body)))


def _stands_alone(boxes: list[Floats]) -> bool:
    thin, middle, _ = np.sort(sides_of(boxes))
    return bool(thin >= _BULKY_M or middle >= _SHEET_M)


def _is_wall_or_floor_sized(box: Floats) -> bool:
    x, y, height = box[3:] - box[:3]
    return bool(min(max(x, y), height) >= _SHEET_M or min(x, y) > _WIDEST_M)
