"""Judges placings by stepping the saved house in MuJoCo. It shares no code with the placer."""

import itertools
import math
from collections import defaultdict

import mujoco
import numpy as np

SINK_M, DRIFT_M, TURN_RAD = 0.002, 0.005, math.radians(5)
# After its drawer has been opened, and again after it has been shut.
RIDE_DRIFT_M = 0.01
SETTLE_S, SLIDE_S, SWING_S, LADEN_SWING_S = 1.0, 1.5, 0.6, 2.5
SHUT_SHARE, NEXT_TO_M = 0.02, 0.16
_SLIDE = mujoco.mjtJoint.mjJNT_SLIDE
_ONLY_GROUP_0 = np.array([1, 0, 0, 0, 0, 0], np.uint8)


class Trial:
    """`faults` has, by thing id, all that is wrong. `asked` gives each id's place and relation.

    Unless `as_is`, the no-slip solver is off, which is most of a step's time and only lets things
    slip more, and what has lain still for the first second may sleep until it is touched.
    """

    def __init__(self, xml, manifest, placements, asked, as_is=False):
        self.model = model = mujoco.MjModel.from_xml_path(str(xml))
        self.data, self.manifest, self.as_is = mujoco.MjData(model), manifest, as_is
        self.placements, self.asked, self.faults = list(placements), asked, defaultdict(list)
        self.bodies = {item.id: item.body for item in manifest.objects}
        self.bodies |= {each.id: each.body for each in self.placements}
        self.joints = {joint.id: joint for item in manifest.objects for joint in item.joints}
        self.collides = (model.geom_contype | model.geom_conaffinity) != 0
        self.geom_root = model.body_rootid[model.geom_bodyid]
        self.drifts = []
        if not as_is:
            model.opt.noslip_iterations = 0

    def run(self):
        model, data = self.model, self.data
        mujoco.mj_forward(model, data)
        start = {each.id: self._pose(each) for each in self.placements}
        self._check_sinking("as written")
        self._check_robot()
        mujoco.mj_step(model, data, round(SETTLE_S / model.opt.timestep))
        self._check_sinking("once settled")
        for each in self.placements:
            self.drifts.append(self._check_still(each, start[each.id], DRIFT_M, "at rest"))
            self._check_relation(each)
        if not self.as_is:
            model.opt.enableflags |= int(mujoco.mjtEnableBit.mjENBL_SLEEP)
        for group in self._groups():
            self._open_and_shut(group)
        if data.warning.number[mujoco.mjtWarning.mjWARN_BADQACC]:
            self.faults["the house"].append("it blew up")
        return dict(self.faults)

    def _root(self, placement):
        return self.model.body(placement.body).id

    def _geoms(self, body):
        """The colliders of a body and of all below it."""
        model, inside = self.model, {self.model.body(body).id}
        for other in range(min(inside), model.nbody):
            if model.body_parentid[other] in inside:
                inside.add(other)
        return np.flatnonzero(np.isin(model.geom_bodyid, list(inside)) & self.collides)

    def _carrier(self, placement):
        if placement.rides_on is None:
            return 0
        return self.model.joint(self.joints[placement.rides_on].name).bodyid[0]

    def _pose(self, placement):
        """In the frame of what it rides on."""
        data, body, carrier = self.data, self._root(placement), self._carrier(placement)
        axes = data.xmat[carrier].reshape(3, 3)
        position = (data.xpos[body] - data.xpos[carrier]) @ axes
        return position, axes.T @ data.xmat[body].reshape(3, 3)

    def _check_still(self, placement, before, most, when):
        position, axes = self._pose(placement)
        drift = float(np.linalg.norm(position - before[0]))
        turn = math.acos(np.clip((np.trace(axes.T @ before[1]) - 1) / 2, -1, 1))
        if drift > most or turn > TURN_RAD:
            moved = f"{drift * 1000:.1f} mm and {math.degrees(turn):.1f}°"
            self.faults[placement.id].append(f"it moved {moved} {when}")
        return drift

    def _check_sinking(self, when):
        contact, ids = self.data.contact, {self._root(each): each.id for each in self.placements}
        for k in np.flatnonzero(contact.dist < -SINK_M):
            pair = self.geom_root[contact.geom[k]]
            for own, other in (pair, pair[::-1]):
                if own in ids and own != other:
                    depth, name = -1000 * contact.dist[k], self.model.body(other).name
                    self.faults[ids[own]].append(f"it is {depth:.1f} mm into {name} {when}")

    def _gap(self, placement, address):
        pairs = itertools.product(self._geoms(placement.body), self._geoms(self.bodies[address]))
        return min(
            mujoco.mj_geomDistance(self.model, self.data, *pair, 0.3, None) for pair in pairs
        )

    def _check_relation(self, placement):
        place, relation = self.asked[placement.id]
        centre = self.data.subtree_com[self._root(placement)]
        volumes = {v.id: v for item in self.manifest.objects for v in item.volumes}
        if relation == "next_to":
            holds = 0 < self._gap(placement, place) < NEXT_TO_M
        elif relation == "under":
            host = np.isin(np.arange(self.model.ngeom), self._geoms(self.bodies[place]))
            holds = self._first_hits(self.data, host, centre, [np.add(centre, (0, 0, 2))])[0] >= 0
        elif volume := volumes.get(placement.place):
            local = complex(*(centre[:2] - volume.center[:2])) * np.exp(-1j * volume.yaw)
            holds = abs(local.real) < volume.size[0] / 2 and abs(local.imag) < volume.size[1] / 2
            holds &= 0 < centre[2] - volume.center[2] + volume.size[2] / 2 + 0.05 < 0.6
            holds &= place in (volume.id, volume.id.rpartition("/")[0], *volume.requires)
        elif placement.place in self.bodies:
            holds = self._gap(placement, placement.rests_on) < 0.003
        else:
            holds = centre[2] < self.manifest.house.floor_z + 0.3
        if not holds:
            self.faults[placement.id].append(f"it is not {relation} {place}")

    def _first_hits(self, data, among, start, ends):
        """The first of the chosen geoms on each line, or -1."""
        model, geom, hits = self.model, np.zeros(1, np.int32), []
        model.geom_group[:] = np.where(among, 0, 5)
        model.geom_rgba[:, 3], model.geom_matid[:] = 1, -1
        for end in ends:
            share = mujoco.mj_ray(model, data, start, end - start, _ONLY_GROUP_0, 1, -1, geom)
            hits.append(int(geom[0]) if 0 <= share <= 1 else -1)
        return hits

    def _check_robot(self):
        """With only each pose's own joints open, and the riders moved with them."""
        model, robot, floor = self.model, self.manifest.robot, self.manifest.house.floor_z
        alpha = model.geom_rgba[:, 3].copy()
        alpha[model.geom_matid >= 0] = model.mat_rgba[model.geom_matid[model.geom_matid >= 0], 3]
        is_drawn = np.isin(self.geom_root, self.geom_root[~self.collides])
        drawn = np.where(is_drawn, ~self.collides, self.collides)
        small = [item.body for item in self.manifest.objects if item.kind == "pickup"]
        names = {model.body(k).name: k for k in range(model.nbody)}
        things = [names[b] for b in (*small, *(e.body for e in self.placements)) if b in names]
        fixed = self.collides & ~np.isin(self.geom_root, things)
        bearing, data = {each.rests_on for each in self.placements}, mujoco.MjData(model)
        for each in self.placements:
            pose, faults, own = each.pose, [], self.geom_root == self._root(each)
            self._pose_statically(data, pose.joint_values)
            low, high = self._bounds(data, own & self.collides)
            point, shoulder = (
                np.array(pose.point),
                np.array([pose.x, pose.y, floor + pose.shoulder_m]),
            )
            if (point < low - 0.004).any() or (point > high + 0.004).any():
                faults.append("the hand's point is not on it")
            if math.dist(point[:2], pose.xy) > robot.reach_m + 1e-3 or not (
                robot.reach_height_m[0] <= point[2] - floor <= robot.reach_height_m[1]
                and robot.shoulder_m[0] - 1e-3 <= pose.shoulder_m <= robot.shoulder_m[1] + 1e-3
            ):
                faults.append("it is out of reach")
            if (hit := self._first_hits(data, fixed, shoulder, [point])[0]) >= 0:
                faults.append(f"{model.body(self.geom_root[hit]).name} is in the arm's way")
            if self._base_is_hit(data, pose, fixed | own & self.collides):
                faults.append("the base does not fit at its pose")
            if each.seen_from and each.id not in bearing:
                eye, among = (
                    np.array([*each.seen_from, floor + robot.eye_m]),
                    drawn & (own | (alpha > 0.9)),
                )
                grid = itertools.product(
                    (0.5, 0.3, 0.7, 0.12, 0.88), (0.5, 0.3, 0.7, 0.12, 0.88), (0.6, 0.9, 0.3)
                )
                ends = (eye + 1.2 * (low + share * (high - low) - eye) for share in grid)
                hits = (self._first_hits(data, among, eye, [end])[0] for end in ends)
                if not any(hit >= 0 and own[hit] for hit in hits):
                    faults.append("it cannot be seen")
            if faults:
                self.faults[each.id] += faults

    def _pose_statically(self, data, joint_values):
        model = self.model
        data.qpos[:] = model.qpos0
        for name, value in joint_values.items():
            data.joint(name).qpos[0] = value
        mujoco.mj_kinematics(model, data)
        for each in (each for each in self.placements if each.rides_on):
            (position, axes), carrier = self._pose(each), self._carrier(each)
            frame, address = data.xmat[carrier].reshape(3, 3), model.body(each.body).jntadr[0]
            qpos = data.qpos[model.jnt_qposadr[address] :][:7]
            qpos[:3] = data.xpos[carrier] + frame @ position
            mujoco.mju_mat2Quat(qpos[3:], (frame @ axes).ravel())
        mujoco.mj_kinematics(model, data)

    def _bounds(self, data, geoms):
        axes, boxes = data.geom_xmat[geoms].reshape(-1, 3, 3), self.model.geom_aabb[geoms]
        centres = data.geom_xpos[geoms] + np.einsum("nij,nj->ni", axes, boxes[:, :3])
        halves = np.einsum("nij,nj->ni", np.abs(axes), boxes[:, 3:])
        return (centres - halves).min(axis=0), (centres + halves).max(axis=0)

    def _base_is_hit(self, data, pose, among):
        robot, floor = self.manifest.robot, self.manifest.house.floor_z
        (length, width), turn = np.array(robot.footprint_m) / 2 - 0.002, np.exp(1j * pose.yaw)
        corners = [
            turn * complex(a * length, b * width) for a, b in ((1, 1), (-1, 1), (-1, -1), (1, -1))
        ]
        for height in (robot.step_m + 0.01, 0.4, 0.8, 1.3):
            ring = [np.array([pose.x + c.real, pose.y + c.imag, floor + height]) for c in corners]
            for start, end in zip(ring, ring[1:] + ring[:1], strict=True):
                if self._first_hits(data, among, start, [end])[0] >= 0:
                    return True
        return False

    def _groups(self):
        """Placings whose joints can all be worked at once: no two sets of them meet on the way."""
        sets = defaultdict(list)
        for each in self.placements:
            if each.pose.joint_values:
                sets[tuple(each.pose.joint_values.items())].append(each)
        groups, data = [], mujoco.MjData(self.model)
        for values, placements in sets.items():
            for group in groups:
                if not any(self._clash(data, dict(values), dict(other)) for other in group):
                    group[values] = placements
                    break
            else:
                groups.append({values: placements})
        return groups

    def _clash(self, data, ones, others):
        model = self.model
        if any(others.get(name, value) != value for name, value in ones.items()):
            return True
        moved = [
            [model.joint(n).bodyid[0] for n in a if n not in b]
            for a, b in ((ones, others), (others, ones))
        ]
        if not all(moved) or math.dist(*(self.data.xpos[bodies[0]] for bodies in moved)) > 2.5:
            return False
        if all(model.joint(name).type == _SLIDE for name in (*ones, *others)):
            axes = [self.data.joint(next(iter(names))).xaxis for names in (ones, others)]
            if (
                abs(axes[0] @ axes[1]) > 0.999
                and math.dist(*(self.data.xpos[b[0]] for b in moved)) < 0.9
            ):
                return False
        geoms = [np.concatenate([self._geoms(body) for body in bodies]) for bodies in moved]
        boxes = [[], []]
        for share in np.linspace(0.15, 1, 6):
            data.qpos[:] = model.qpos0
            for name, value in (ones | others).items():
                data.joint(name).qpos += share * (value - data.joint(name).qpos)
            mujoco.mj_kinematics(model, data)
            for side in (0, 1):
                boxes[side].append(self._bounds(data, geoms[side]))
        return any(
            (a[0] < b[1]).all() and (b[0] < a[1]).all() for a, b in itertools.product(*boxes)
        )

    def _open_and_shut(self, group):
        """Doors before drawers, as a hand would: along a smooth path, with a bounded force."""
        values = dict(pair for each in group for pair in each)
        placements = [each for some in group.values() for each in some]
        watched = {each.id: self._pose(each) for each in self.placements}
        closed = {j.name: j.closed for j in self.joints.values() if j.name in values}
        behind = {n for each in group for n, _ in each if self._is_behind(n, dict(each))}
        steps = [names for names in (values.keys() - behind, behind) if names]
        held = {name: float(self.data.joint(name).qpos[0]) for name in values}
        for targets, order, when in ((values, steps, "opened"), (closed, steps[::-1], "shut")):
            for names in order:
                self._drive(held, {name: targets[name] for name in names})
            self._check_sinking(f"once {when}")
            for each in placements:
                for name, value in each.pose.joint_values.items():
                    off = abs(self.data.joint(name).qpos[0] - targets[name])
                    if off > SHUT_SHARE * abs(value - closed[name]):
                        self.faults[each.id].append(f"{name} stopped {off:.3f} short of {when}")
            for each in self.placements:
                self._check_still(each, watched[each.id], RIDE_DRIFT_M, f"as joints were {when}")
        self.data.qfrc_applied[:] = 0

    def _is_behind(self, name, values):
        joint = next(joint for joint in self.joints.values() if joint.name == name)
        before = [*joint.in_front, *filter(None, [joint.carried_by])]
        return any(self.joints[other].name in values for other in before)

    def _drive(self, held, targets):
        model, data = self.model, self.data
        laden = {self.joints[each.rides_on].name for each in self.placements if each.rides_on}
        joints = [model.joint(name) for name in held]
        seconds = max(
            SLIDE_S
            if model.joint(name).type == _SLIDE
            else LADEN_SWING_S
            if name in laden
            else SWING_S
            for name in targets
        )
        dofs, places = [j.dofadr[0] for j in joints], [j.qposadr[0] for j in joints]
        start = np.array([*held.values()])
        held |= targets
        run = np.array([*held.values()]) - start
        # An arm's own inertia, which keeps so stiff a servo stable on a light door.
        armature, model.dof_armature[dofs] = model.dof_armature[dofs], 5.0
        for time in np.arange(0, seconds + 0.2, model.opt.timestep):
            phase = math.pi * min(time / seconds, 1)
            error = start + run * (1 - math.cos(phase)) / 2 - data.qpos[places]
            lag = run * math.sin(phase) * math.pi / seconds / 2 - data.qvel[dofs]
            data.qfrc_applied[dofs] = np.clip(20_000 * error + 600 * lag, -300, 300)
            mujoco.mj_step(model, data)
        model.dof_armature[dofs] = armature
