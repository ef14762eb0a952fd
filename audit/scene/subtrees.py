"""A root body's tree, with the colliders at each body, to measure its branches and cut them off."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from audit.mjcf.roots import PLANE, Body, Root
from audit.mjcf.shapes import Shapes
from audit.words.type_words import type_hints
from navmesh.packed import Floats, bounds_of


class Subtrees:
    def __init__(self, root: Root, shapes: Shapes) -> None:
        self.root = root
        self.children: dict[Body | None, list[Body]] = defaultdict(list)
        for body in root.tree:
            self.children[body.parent].append(body)
        self._contents = defaultdict[str, list[tuple[str, object]]](list)
        for field in ("geoms", "joints", "sites"):
            for member in getattr(root, field):
                self._contents[member.body].append((field, member))
        geoms = [geom for geom in root.geoms if geom.collides and geom.kind != PLANE]
        solids, sources = shapes.solids(geoms)
        self._solids, self._rows = solids, defaultdict[str, list[int]](list)
        for row, source in enumerate(sources.tolist()):
            self._rows[geoms[source].body].append(row)
        self._boxes = {body: list(solids.boxes[rows]) for body, rows in self._rows.items()}

    def under(self, body: Body) -> list[Body]:
        """It and all below it, parents first."""
        return [body, *(each for child in self.children[body] for each in self.under(child))]

    def own_boxes(self, body: Body) -> list[Floats]:
        return self._boxes.get(body.name, [])

    def boxes_of(self, bodies: Iterable[Body]) -> list[Floats]:
        return [box for body in bodies for box in self.own_boxes(body)]

    def boxes_under(self, body: Body) -> list[Floats]:
        return self.boxes_of(self.under(body))

    def aligned_sides(self, bodies: Iterable[Body]) -> Floats:
        """Of their colliders, along the axes that these lie on, the shortest first."""
        rows = [row for body in bodies for row in self._rows[body.name]]
        if not rows:
            return np.zeros(3)
        points = self._solids.take(np.array(rows)).points
        return np.sort(np.ptp(points @ np.linalg.eigh(np.cov(points.T))[1], axis=0))

    def cut_off(self, body: Body) -> Root:
        """From now on, its parent is without it."""
        self.children[body.parent].remove(body)
        return self.root_of(self.under(body))

    def root_of(self, tree: list[Body]) -> Root:
        top, names = tree[0], {body.name for body in tree}
        root = Root(top.name, top.position, top.quaternion, top.rotation, tree=tree)
        root.movable = self.root.movable and top.parent is None
        for body in tree:
            for field, member in self._contents[body.name]:
                getattr(root, field).append(member)
        root.ball_joints = {j: b for j, b in self.root.ball_joints.items() if b in names}
        return root


def sides_of(boxes: Sequence[Floats]) -> Floats:
    """Of the box round them all, along the world's axes. Zeros if there are none."""
    if not boxes:
        return np.zeros(3)
    box = bounds_of(np.array(boxes))
    return box[3:] - box[:3]


def named_type(body: Body) -> str | None:
    return next(iter(type_hints(body.name).plain), None)
