"""A scene's joints as moving parts."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from audit.mjcf.bodies import Bodies
from audit.mjcf.constraints import find_holds
from audit.mjcf.joints import closed_and_open, hinge_of, other_way, travel_transforms
from audit.mjcf.roots import Geom, RawJoint
from audit.mjcf.springs import pulled_share
from audit.scene.items import Item
from navmesh.packed import Floats, Ints, Packed
from standing_poses.travel import unhindered_shares
from standing_poses.world import STATIC, Part, Physics, World, opened_share, travel_stops

# The lever that fingers have on a knob, however small it is.
_FINGERS_M = 0.05


class SceneJoint(NamedTuple):
    raw: RawJoint
    owner: int
    closed: float
    open: float

    def value_at(self, share: float) -> float:
        return self.closed + share * (self.open - self.closed)

    def share_at(self, values: Floats) -> Floats:
        travel = self.open - self.closed
        return (values - self.closed) / travel if travel else values * 0.0

    @property
    def share_open(self) -> float:
        return float(self.share_at(np.array(self.raw.value)))

    @property
    def turn_rad(self) -> float:
        return abs(self.open - self.closed) if self.raw.kind == "hinge" else 0.0


class Mechanisms(NamedTuple):
    """`parts` are numbered as the joints. `carriers` has the innermost part of each solid."""

    parts: list[Part]
    carriers: Ints
    stops: Floats


def find_joints(items: list[Item]) -> list[SceneJoint]:
    return [
        SceneJoint(raw, owner, *closed_and_open(raw, item.type))
        for owner, item in enumerate(items)
        for raw in item.root.joints
    ]


def facing_the_freer_way(
    joints: list[SceneJoint], built: Callable[[list[SceneJoint]], tuple[World, Physics]]
) -> list[SceneJoint]:
    """A joint whose range runs both ways from closed opens the way that it can go further."""
    ends = {k: other_way(joint.raw, joint.closed, joint.open) for k, joint in enumerate(joints)}
    turned = {k: joints[k]._replace(open=end) for k, end in ends.items() if end is not None}
    if not turned:
        return joints
    one_way = unhindered_shares(*built(joints), turned)
    turned = {k: joint for k, joint in turned.items() if min(one_way[k]) < 1}
    if not turned:
        return joints
    back = unhindered_shares(*built([turned.get(k, j) for k, j in enumerate(joints)]), turned)
    return [turned[k] if k in back and back[k] > one_way[k] else j for k, j in enumerate(joints)]


def find_mechanisms(
    bodies: Bodies,
    items: list[Item],
    joints: list[SceneJoint],
    solids: Packed,
    geoms: list[Geom],
    open_threshold: float,
) -> Mechanisms:
    """`geoms` has the geom of each solid."""
    raws = [joint.raw for joint in joints]
    number: dict[RawJoint | None, int] = {None: STATIC} | {raw: k for k, raw in enumerate(raws)}
    carriers = np.array([number[geom.joint] for geom in geoms], np.int64)
    least = [opened_share(open_threshold, joint.turn_rad) for joint in joints]
    stops = travel_stops(least)
    ends = np.array([(joint.closed, joint.open) for joint in joints]).reshape(-1, 2)
    transforms, holds = travel_transforms(raws, ends, stops), find_holds(bodies, raws, ends, stops)
    moved: list[list[int]] = [[] for _ in joints]
    grips: list[list[int]] = [[] for _ in joints]
    for solid in np.flatnonzero(carriers != STATIC).tolist():
        raw = geoms[solid].joint
        is_grip = _names_a_grip(geoms[solid], items[joints[number[raw]].owner])
        while raw is not None:
            moved[number[raw]].append(solid)
            if is_grip:
                grips[number[raw]].append(solid)
            raw = raw.parent
    parts = []
    for part, joint in enumerate(joints):
        share, dragged = holds.get(joint.raw, (1.0, {}))
        hinge = hinge_of(joint.raw)
        lever_m = _lever_m(solids.take(moved[part]).points, hinge) if joint.turn_rad else 1.0
        share = min(share, pulled_share(joint.raw, joint.closed, joint.open, lever_m))
        parts.append(
            Part(
                owner=joint.owner,
                parent=number[joint.raw.parent],
                solids=np.array(moved[part], np.int64),
                transforms=transforms[part],
                turn_rad=joint.turn_rad,
                hinge=hinge,
                axes=joint.raw.axes,
                grip=np.array(grips[part], np.int64),
                opened_share=least[part],
                mass_kg=_mass_of(joint.raw, [geoms[solid] for solid in moved[part]]),
                held_share=0.0 if joint.closed == joint.open else share,
                drags={number[raw]: joints[number[raw]].share_at(q) for raw, q in dragged.items()},
            )
        )
    return Mechanisms(parts, carriers, stops)


def _lever_m(points: Floats, hinge: Floats) -> float:
    """How far from its axis a hand can take hold of a part."""
    offsets = points - hinge[0]
    squares = (offsets * offsets).sum(axis=1) - (offsets @ hinge[1]) ** 2
    return math.sqrt(squares.max(initial=_FINGERS_M**2))


def _mass_of(joint: RawJoint, colliders: list[Geom]) -> float:
    """MuJoCo has weighed only probes in place of meshes."""
    if any(geom.meshes for geom in colliders):
        return math.inf
    return float(joint.chunk.model.body_subtreemass[joint.body_id])


def _names_a_grip(geom: Geom, item: Item) -> bool:
    names = item.entry.name_map if item.entry else None
    named = f"{geom.name} {geom.body} {names.bodies.get(geom.body, '') if names else ''}".lower()
    return "handle" in named or "knob" in named
