"""A stage as MJCF: the house's own tree, changed no more than it must be."""

import copy
from collections.abc import Collection, Mapping
from typing import Any
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from audit.mjcf.joints import travel_transforms
from audit.stage.colours import Colour
from audit.stage.contents import Contents, Placed
from audit.stage.importing import import_asset, section, set_pose
from audit.stage.original import Original, frame_of
from audit.stage.settings import numbers, per_radian
from audit.stage.subjects import entry_of, loaded
from navmesh import AuditError
from navmesh.packed import Floats
from standing_poses.world import STATIC

_NAMING_SECTIONS = ("contact", "equality", "tendon", "actuator", "sensor")
# MuJoCo's contacts have no rolling friction unless asked, and a round thing would never stop.
_NO_ROLLING = {"condim": "6", "friction": "1 0.02 0.05"}
# What rides on a door creeps outwards, a centimetre a swing, in step with its contacts' softness.
_NO_CREEP = {"solref": "0.005 1", "priority": "1"}


class Motions:
    """Where parts, and what rides on them, are with some joints set. `values` are by part."""

    def __init__(self, original: Original, values: Mapping[int, float]) -> None:
        self._world, joints = original.scene.world, original.scene.joints
        ends = np.array([[value, value] for value in values.values()]).reshape(-1, 2)
        moves = travel_transforms([joints[part].raw for part in values], ends, np.zeros(1))
        self.own = dict(zip(values, moves[:, 0], strict=True))

    def of(self, part: int) -> Floats:
        """From where the file has it."""
        transform = np.eye(4)
        for each in self._world.lineage(part):
            transform = self.own.get(each, np.eye(4)) @ transform
        return transform

    def pose_of(self, placed: Placed) -> tuple[Floats, Floats]:
        """Its root body's position and quaternion."""
        return as_pose(self.of(placed.carrier) @ placed.frame @ placed.rest.transform)


def as_pose(transform: Floats) -> tuple[Floats, Floats]:
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, transform[:3, :3].ravel())
    return transform[:3, 3], quaternion


class Script:
    """`tree` is the MJCF, and `entries` the metadata of its objects, by root body."""

    def __init__(
        self, contents: Contents, values: Mapping[int, float], colours: Mapping[int, Colour]
    ) -> None:
        self._contents, original = contents, contents.original
        self._items = original.scene.items
        self.tree = copy.deepcopy(original.tree)
        self.entries: dict[str, Any] = {
            body: entry.fields for body, entry in (original.scene.metadata or {}).items()
        }
        self._bodies = {body.get("name"): body for body in self.tree.iterfind("worldbody//body")}
        self._parents = {child: each for each in self.tree.iter() for child in each}
        motions = Motions(original, values)
        joints_moved = self._set_joints(motions, values)
        self._carry_riders(motions)
        self._remove([owner for owner in sorted(contents.removed) if owner < original.ground])
        for placed in contents.placed.values():
            self._place(placed, motions)
        for owner, colour in colours.items():
            if owner not in contents.removed:
                self._paint(owner, colour)
        if contents.placed and self.tree.find("option/flag[@multiccd]") is None:
            # MuJoCo 3.5 would rest a mesh or a cylinder on one point, and it would wander.
            section(section(self.tree, "option"), "flag").set("multiccd", "enable")
        if contents.removed or contents.placed or joints_moved:
            # A keyframe lists every joint in order, and would put back what has been moved.
            self.tree[:] = [child for child in self.tree if child.tag != "keyframe"]

    def _element(self, name: str) -> Element:
        if name not in self._bodies:
            raise AuditError(
                f"The body '{name}' cannot be changed, as {self._contents.original.files.xml} does"
                " not write it out by that name. It is unnamed, replicated or attached."
            )
        return self._bodies[name]

    def _repose(self, name: str, transform: Floats) -> Element:
        """`transform` is in the frame of its parent body, so it leaves any <frame> it is in."""
        body = self._element(name)
        while (parent := self._parents[body]).tag == "frame":
            if "childclass" in parent.attrib:
                body.attrib.setdefault("childclass", parent.attrib["childclass"])
            parent.remove(body)
            self._parents[body] = self._parents[parent]
            self._parents[body].append(body)
        set_pose(body, *as_pose(transform))
        return body

    def _set_joints(self, motions: Motions, values: Mapping[int, float]) -> bool:
        """Says if any was set. As in MolmoSpaces, the body is moved and `ref` says by how much."""
        scene, moved = self._contents.original.scene, dict[str, Floats]()
        for part, joint in enumerate(scene.joints):
            raw, value = joint.raw, values.get(part, joint.raw.value)
            if abs(value - raw.chunk.model.qpos0[raw.address]) < 2e-5:
                continue
            body = next(b for b in scene.items[joint.owner].root.tree if b.name == raw.body)
            moved[body.name] = moved.get(body.name, np.eye(4)) @ motions.own.get(part, np.eye(4))
            local = np.linalg.inv(frame_of(body.parent)) @ moved[body.name] @ frame_of(body)
            elements = self._repose(body.name, local).findall("joint")
            ref = value * (per_radian(self.tree) if raw.kind == "hinge" else 1)
            elements[body.joint_names.index(raw.name)].set("ref", numbers(ref))
        return bool(moved or values)

    def _carry_riders(self, motions: Motions) -> None:
        contents = self._contents
        for owner in sorted(contents.original.supports.keys() - contents.placed.keys()):
            carrier = STATIC if owner in contents.removed else int(contents.original.riding[owner])
            if not motions.own.keys().isdisjoint(contents.original.scene.world.lineage(carrier)):
                root = self._items[owner].root
                self._repose(root.name, motions.of(carrier) @ frame_of(root))

    def _remove(self, owners: Collection[int]) -> None:
        """With the contacts, constraints, actuators and sensors that name what is gone."""
        gone: set[str | None] = set()
        for owner in owners:
            body = self._element(self._items[owner].root.name)
            self._parents[body].remove(body)
            self.entries.pop(body.attrib["name"], None)
            gone.update(each.get("name") for each in body.iter())
        for tag in _NAMING_SECTIONS if gone else ():
            for rule in self.tree.findall(f"{tag}/*"):
                named = (v for each in rule.iter() for k, v in each.items() if k != "name")
                if not gone.isdisjoint(named):
                    self._parents[rule].remove(rule)
                    gone.add(rule.get("name"))

    def _place(self, placed: Placed, motions: Motions) -> None:
        name, asset = placed.subject.body, placed.subject.asset
        position, quaternion = motions.pose_of(placed)
        if asset is None:
            body = self._repose(name, np.eye(4))
            set_pose(body, position, quaternion)
        else:
            tree = loaded(asset)[0]
            body, names, _ = import_asset(self.tree, tree, name, position, quaternion, movable=True)
            self._bodies[name], entry = body, entry_of(asset)
            self.entries[name] = {
                "asset_id": entry.asset_id,
                "object_id": name,
                "category": entry.category,
                "object_enum": entry.object_enum,
                "is_static": False,
                "name_map": names,
            }
        world = self._contents.original.scene.world
        swings = any(world.parts[part].turn_rad for part in world.lineage(placed.carrier))
        for geom in body.iter("geom"):
            geom.attrib |= (_NO_ROLLING if placed.rest.rolls else {}) | (
                _NO_CREEP if swings else {}
            )

    def _paint(self, owner: int, colour: Colour) -> None:
        """All of it, textures too. A prop keeps its trim, such as a key ring's keys."""
        placed = self._contents.placed.get(owner)
        asset = placed.subject.asset if placed else None
        body = self._element(placed.subject.body if placed else self._items[owner].root.name)
        for geom in body.iter("geom"):
            is_trim = asset and asset.source == "prop" and {"material", "rgba"} & geom.attrib.keys()
            if not is_trim:
                geom.attrib |= {"rgba": numbers([*colour, 1]), "material": ""}
