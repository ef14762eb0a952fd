"""Checks a manifest's poses against the full MuJoCo model, with none of our own geometry."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
import shapely

from tests.full_model import FullModel

# The manifest rounds to the millimetre.
ROUNDING_M = 0.001
INSET_M = 0.03
# How far from its part the hand may be when it takes hold.
GRIP_M = 0.03
# A part may brush its neighbours this deep without being blocked.
BRUSH_M = 0.003
# A light door gives this much at its hinge: test_joint_travel pushes one.
DIG_M = 0.012
TRAVEL_STEPS = 30


class Oracle:
    """Each `*_faults` method yields a sentence for each promise that the manifest breaks."""

    def __init__(self, manifest, full: FullModel):
        self.manifest, self.full, self.robot = manifest, full, manifest.robot
        self.floor_z = manifest.house.floor_z
        self.objects = {item.id: item for item in manifest.objects}
        self.joints = {joint.id: joint for item in manifest.objects for joint in item.joints}
        self.volumes = {volume.id: volume for item in manifest.objects for volume in item.volumes}

    def faults(self) -> list[str]:
        gap_poses = [gap.pose for gap in self.manifest.gaps if gap.pose]
        self.full.collide_only(self.full.boxes, self.full.colliders)
        found = [
            f"{pose.target} ({pose.purpose}): {fault}"
            for pose in [*self.manifest.poses, *gap_poses]
            for fault in self.pose_faults(pose)
        ]
        return found + list(self.omissions())

    @cached_property
    def islands(self):
        """One polygon for each, in order."""
        mesh, first, polygons = self.manifest.navmesh, 0, []
        for island in mesh.islands:
            ends = first + np.cumsum([0, *island.rings])
            rings = [mesh.vertices[a:b] for a, b in pairwise(ends)]
            polygons.append(shapely.Polygon(rings[0], rings[1:]))
            first = ends[-1]
        shapely.prepare(polygons)
        return polygons

    def owner_of(self, address):
        return self.objects[address.rpartition("/")[0]]

    def pose_faults(self, pose) -> Iterator[str]:
        stances = [pose, *pose.alternatives]
        places, points = (
            np.array([(s.x, s.y) for s in stances]),
            np.array([s.point for s in stances]),
        )
        if not shapely.dwithin(self.islands[pose.island], shapely.points(places), 1e-4).all():
            yield "is off its island"
        if pose.usable != (pose.island == 0):
            yield "is usable off the main island"
        if not all(
            self.robot.shoulder_m[0] <= s.shoulder_m <= self.robot.shoulder_m[1] for s in stances
        ):
            yield "has its shoulder out of range"
        self.full.stand(stances, self.robot, self.floor_z)
        yield from self._footprint_faults(pose.joint_values)
        yield from self._joint_faults(pose)
        yield from self._clash_faults(pose.joint_values)
        values = pose.joint_values
        if pose.purpose == "open":
            joint = self.joints[pose.target]
            yield from self._pull_faults(joint, values, places, points)
            values = values | {joint.name: joint.closed}
        else:
            yield from self._reach_faults(places, points, self.robot.reach_m)
            yield from self._point_faults(pose, points)
            if pose.purpose == "reach" and any(map(self._stands_on_its_point, stances)):
                yield "stands on its own point"
        self.full.set_joints(values)
        shoulders = np.column_stack([places, [self.floor_z + s.shoulder_m for s in stances]])
        for geom in self.full.crossed(shoulders, points, self.solid_for(pose.target, pose.volume)):
            yield f"reaches through {self.full.name_of(geom)}"

    @cached_property
    def _unyielding(self):
        """What is fixed, and all furniture even if it has a free joint."""
        furniture = (item for item in self.objects.values() if item.kind != "pickup")
        return np.any(
            [self.full.fixed, *(self.full.geoms_of(o.body) for o in furniture if o.movable)], axis=0
        )

    def solid_for(self, target, volume=None):
        """What stops the arm: that, and a small thing that is reached into."""
        item = self.objects.get(target)
        if item is None:
            owner = self.objects.get(target.rpartition("/")[0])
            return self._unyielding | self.full.geoms_of(owner.body) if owner else self._unyielding
        if volume:
            return self._unyielding | self.full.geoms_of(item.body)
        return self._unyielding & ~self.full.geoms_of(item.body)

    def _footprint_faults(self, values):
        for geom, _ in self.full.contacts(values):
            yield f"touches {self.full.name_of(geom)}"

    def _reach_faults(self, places, points, reach):
        if np.hypot(*(points[:, :2] - places).T).max() > reach + 1e-9:
            yield "has its point out of reach"
        low, high = self.robot.reach_height_m
        heights = points[:, 2] - self.floor_z
        if heights.min() < low - ROUNDING_M or heights.max() > high + ROUNDING_M:
            yield "has its point too high or too low"

    @cached_property
    def openable(self):
        return {p.target: p for p in self.manifest.poses if p.purpose == "open" and p.usable}

    def _joint_faults(self, pose):
        """Whatever a pose has open, the robot must be able to open."""
        for joint in self.joints.values():
            if joint.name in pose.joint_values:
                share = (pose.joint_values[joint.name] - joint.closed) / (joint.open - joint.closed)
                if not joint.opened_at <= share <= joint.free_travel + 0.0011:
                    yield f"has {joint.id} at {share:.3f} of its range"
                if pose.usable and joint.id not in self.openable:
                    yield f"needs {joint.id} open, which has no usable pose to open it"
                pull = self.openable.get(joint.id)
                if pull and pull.joint_values[joint.name] != pose.joint_values[joint.name]:
                    yield f"has {joint.id} elsewhere than its open pose leaves it"
                if any(self.joints[k].name not in pose.joint_values for k in joint.in_front):
                    yield f"has {joint.id} open, but not what is in front of it"

    def _clash_faults(self, values):
        """A drawer that is out must be clear of the door in front of it."""
        if len(values) < 2:
            return
        full, parts = self.full, {name: self.full.moved_by(name) for name in values}
        for one, other in combinations(values, 2):
            if not (parts[one] & parts[other]).any():
                full.collide_only(parts[one], parts[other])
                at_rest = full.contacts({})
                if self._deeper(full.contacts(values), at_rest, BRUSH_M + ROUNDING_M):
                    yield f"has {one} inside {other}"
        full.collide_only(full.boxes, full.colliders)

    def _stands_on_its_point(self, stance):
        dx, dy = stance.point[0] - stance.x, stance.point[1] - stance.y
        cos, sin = math.cos(stance.yaw), math.sin(stance.yaw)
        inside = np.abs([dx * cos + dy * sin, dy * cos - dx * sin]) < self.robot.half_footprint_m
        return inside.all() and stance.point[2] < self.floor_z + self.robot.height_m

    def _pull_faults(self, joint, values, places, handles):
        full, body = self.full, self.full.model.joint(joint.name).bodyid[0]
        full.set_joints(values | {joint.name: joint.closed})
        if not all(full.is_near(point, full.moved_by(joint.name), GRIP_M) for point in handles):
            yield "takes hold of thin air"
        position, rotation = full.frame(body)
        local, faults = (handles - position) @ rotation, []
        for value in np.linspace(joint.closed, values[joint.name], TRAVEL_STEPS + 1):
            faults += self._footprint_faults(values | {joint.name: value})
            position, rotation = full.frame(body)
            faults += self._reach_faults(
                places, position + local @ rotation.T, self.robot.open_reach_m
            )
        yield from (f"{fault} on the way" for fault in dict.fromkeys(faults))

    def _point_faults(self, pose, points):
        item = self.objects.get(pose.target)
        if pose.volume:
            centre, axes, half = self.volume_box(self.volumes[pose.volume], pose.joint_values)
            inner = np.maximum(half - INSET_M, 0) + 2 * ROUNDING_M
            if (np.abs((points - centre) @ axes) > inner).any():
                yield f"has its point outside {pose.volume}"
        elif item is not None and item.box is not None:
            back = self.carried(item, points, pose.joint_values, {})
            if ((back < np.add(item.box[0], -0.002)) | (back > np.add(item.box[1], 0.002))).any():
                yield "has its point outside the thing"

    def volume_box(self, volume, values):
        """Centre, axes (columns) and half sizes, with the joints set."""
        self.full.set_joints(values)
        if volume.site:
            site, shape = self.full.data.site(volume.site), self.full.model.site(volume.site)
            return site.xpos.copy(), site.xmat.reshape(3, 3).copy(), shape.size.copy()
        cos, sin = math.cos(volume.yaw), math.sin(volume.yaw)
        axes = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        points = np.vstack([volume.center, volume.center + axes.T])
        surface = np.array([*volume.center[:2], self.floor_z + volume.height_m])
        body = self._body_under(surface, self.full.geoms_of(self.owner_of(volume.id).body))
        centre, *tips = self._moved(body, points, {}, values)
        return centre, (tips - centre).T, np.divide(volume.size, 2)

    def carried(self, thing, points, before, after):
        """A thing in a drawer goes with the drawer, though it is a body of its own."""
        while before != after and thing is not None and thing.kind == "pickup":
            site = self.volumes[thing.in_volume].site if thing.in_volume else None
            holder = self.objects.get(thing.rests_on)
            if holder is not None and holder.kind == "furniture":
                foot = np.array([*np.mean(thing.box, axis=0)[:2], thing.box[0][2]])
                under = self._body_under(foot, self.full.geoms_of(holder.body))
                body = self.full.model.site(site).bodyid[0] if site else under
                return self._moved(body, points, before, after)
            thing = holder
        return points

    def _body_under(self, point, among):
        self.full.set_joints({})
        geoms = self.full.crossed(point[None] + (0, 0, 0.002), point[None] - (0, 0, 0.025), among)
        top = max(geoms, key=lambda geom: self.full.corners(geom)[:, 2].max(), default=None)
        return 0 if top is None else self.full.model.geom_bodyid[top]

    def _moved(self, body, points, before, after):
        self.full.set_joints(before)
        position, rotation = self.full.frame(body)
        local = (points - position) @ rotation
        self.full.set_joints(after)
        position, rotation = self.full.frame(body)
        return position + local @ rotation.T

    def omissions(self) -> Iterator[str]:
        """Every target has a pose or a reason, and never both."""
        manifest = self.manifest
        posed = {(pose.target, pose.purpose) for pose in manifest.poses}
        refused = {(entry.target, entry.purpose) for entry in manifest.unreachable}
        wanted = {(room.name, "room") for room in manifest.rooms}
        wanted |= {(o.id, "reach") for o in manifest.objects if o.receptacle or o.kind == "pickup"}
        for joint in self.joints.values():
            if joint.role in ("door", "drawer", "lid", "lever"):
                wanted.add((joint.id, "open"))
            if joint.usable != (joint.id in self.openable):
                yield f"{joint.id} has usable {joint.usable}, against its poses"
        for volume in self.volumes.values():
            wanted |= {(joint, why) for joint in volume.requires for why in ("open", "reach")}
            if bool(volume.reason) == bool(volume.covered):
                yield f"{volume.id} is covered {volume.covered}, with the reason {volume.reason}"
        yield from (f"{key} has no pose and no reason" for key in sorted(wanted - posed - refused))
        yield from (f"{key} has a pose and a reason" for key in sorted(posed & refused))

    def travel_faults(self) -> Iterator[str]:
        """Under the scene's own rules of contact, each part is clear up to `free_travel`, and has
        hit what is named soon after.
        """
        self.full.collide_as_written()
        for joint in self.joints.values():
            if joint.free_travel is None:
                continue
            owner = self.owner_of(joint.id)
            at_rest = self._depths(joint, 0.0)
            body = self.full.model.joint(joint.name).bodyid[0]
            is_light = joint.kind == "hinge" and self.full.model.body_subtreemass[body] < 1
            by = (DIG_M if is_light else BRUSH_M) + ROUNDING_M
            for share in np.linspace(0, joint.free_travel, TRAVEL_STEPS + 1)[1:]:
                if hit := self._deeper(self._depths(joint, share), at_rest, by):
                    yield f"{joint.id} hits {hit} at {share:.3f}, before {joint.free_travel}"
                    break
            if joint.free_travel < 1 and joint.blockers != [owner.id]:
                # In steps: MuJoCo 3.5 loses a contact that is deeper than a thin wall is thick.
                past = np.minimum(joint.free_travel + np.linspace(0.005, 0.02, 4), 1.0)
                hit = set().union(*(self._deeper(self._depths(joint, s), {}, 0) for s in past))
                named = {self.objects[k].body for k in joint.blockers if k in self.objects}
                if not hit or not joint.blockers or not named <= hit:
                    yield f"{joint.id} meets {hit} past {joint.free_travel}, not {joint.blockers}"

    def _depths(self, joint, share):
        """Of the contacts between the joint's part and what is fixed, or is its own object's."""
        values = {
            front.name: front.closed + front.free_travel * (front.open - front.closed)
            for front in (self.joints[k] for k in joint.in_front)
        }
        values[joint.name] = joint.closed + share * (joint.open - joint.closed)
        full = self.full
        part, own = full.moved_by(joint.name), full.geoms_of(self.owner_of(joint.id).body)
        firm = (full.fixed | own | full.planes_colliding) & ~part
        return {
            (one, other) if part[one] else (other, one): depth
            for (one, other), depth in full.contacts(values).items()
            if (part[one] and firm[other]) or (part[other] and firm[one])
        }

    def _deeper(self, depths, at_rest, by):
        """The objects in overlaps that have grown."""
        pairs = [pair for pair, depth in depths.items() if depth > at_rest.get(pair, 0.0) + by]
        return {self.full.name_of(other) for _, other in pairs}


def faults_of(house, full=None):
    oracle = Oracle(house.manifest, full or FullModel(house.files.xml))
    return [*oracle.faults(), *oracle.travel_faults()]
