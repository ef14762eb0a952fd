"""A scene's joints as moving parts."""

import math
from typing import NamedTuple

import numpy as np

from audit.mjcf.bodies import Bodies
from audit.mjcf.constraints import find_holds
from audit.mjcf.joints import closed_and_open, hinge_of, travel_transforms
from audit.mjcf.roots import Geom, RawJoint
from audit.scene.items import Item
from navmesh.packed import Floats, Ints
from standing_poses.world import STATIC, Part, opened_share, travel_stops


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
    """`parts` are numbered as `joints`. `carriers` has the innermost part that moves each solid."""

    joints: list[SceneJoint]
    parts: list[Part]
    carriers: Ints
    stops: Floats


def find_mechanisms(
    bodies: Bodies, items: list[Item], geoms: list[Geom], open_threshold: float
) -> Mechanisms:
    """`geoms` has the geom of each solid."""
    joints = [
        SceneJoint(raw, owner, *closed_and_open(raw, item.type))
        for owner, item in enumerate(items)
        for raw in item.root.joints
    ]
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
        parts.append(
            Part(
                owner=joint.owner,
                parent=number[joint.raw.parent],
                solids=np.array(moved[part], np.int64),
                transforms=transforms[part],
                turn_rad=joint.turn_rad,
                hinge=hinge_of(joint.raw),
                axes=joint.raw.axes,
                grip=np.array(grips[part], np.int64),
                opened_share=least[part],
                mass_kg=_mass_of(joint.raw, [geoms[solid] for solid in moved[part]]),
                held_share=0.0 if joint.closed == joint.open else share,
                drags={number[raw]: joints[number[raw]].share_at(q) for raw, q in dragged.items()},
            )
        )
    return Mechanisms(joints, parts, carriers, stops)


def _mass_of(joint: RawJoint, colliders: list[Geom]) -> float:
    """MuJoCo has weighed only probes in place of meshes."""
    if any(geom.meshes for geom in colliders):
        return math.inf
    return float(joint.chunk.model.body_subtreemass[joint.body_id])


def _names_a_grip(geom: Geom, item: Item) -> bool:
    names = item.entry.name_map if item.entry else None
    named = f"{geom.name} {geom.body} {names.bodies.get(geom.body, '') if names else ''}".lower()
    return "handle" in named or "knob" in named
