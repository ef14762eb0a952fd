"""Searches for a pose at every spot, yaw and joint value, in the full MuJoCo model."""

import math
from collections.abc import Iterator

import numba
import numpy as np
import shapely

from tests.oracle import BRUSH_M, INSET_M, TRAVEL_STEPS, Oracle

SPOT_M, YAW_DEGREES, POINT_M, JOINT_SHARE, SHOULDERS = 0.02, 10, 0.05, 0.05, 7
# A line that squeezes through the seam of a door is no way in.
LINE_MARGIN_M = 0.002
# Nor is one that passes this near to the axis of an open door's hinge.
HINGE_M = 0.05


@numba.njit
def _with_a_line(spots, shoulders, points, reach, planes, firsts):
    """Which spots have a line, from some shoulder to some point in reach, that misses each hull."""
    served, order = np.zeros(len(spots), np.bool_), np.arange(len(firsts) - 1)
    for k, (x, y) in enumerate(spots):
        for px, py, pz in points:
            if served[k] or math.hypot(px - x, py - y) > reach:
                continue
            for z in shoulders:
                clear = True
                for slot, hull in enumerate(order):
                    enter, leave = 0.0, 1.0
                    for row in range(firsts[hull], firsts[hull + 1]):
                        a, b, c = planes[row, 0], planes[row, 1], planes[row, 2]
                        height = a * x + b * y + c * z + planes[row, 3] - LINE_MARGIN_M
                        rate = a * (px - x) + b * (py - y) + c * (pz - z)
                        if rate < 0:
                            enter = max(enter, -height / rate)
                        else:
                            leave = min(leave, -height / max(rate, 1e-30))
                        if enter > leave:
                            break
                    if enter <= leave:
                        clear, order[slot], order[0] = False, order[0], hull
                        break
                served[k] |= clear
    return served


class BruteForce(Oracle):
    """Each `find_*` gives a valid (x, y, yaw, joint values), or None."""

    def __init__(self, manifest, full):
        super().__init__(manifest, full)
        self._pulls: dict[tuple, tuple | None] = {}

    def find_open(self, joint):
        for values in self._openings([*joint.in_front, joint.id]):
            if found := self._pull(joint, values):
                return *found, values
        return None

    def _pull(self, joint, values):
        key = joint.id, values[joint.name]
        if key not in self._pulls:
            self._pulls[key] = None if joint.handle is None else self._find_pull(joint, values)
        return self._pulls[key]

    def _find_pull(self, joint, values):
        body = self.full.model.joint(joint.name).bodyid[0]
        travel = np.linspace(joint.closed, values[joint.name], TRAVEL_STEPS + 1)
        states = [values | {joint.name: value} for value in travel]
        handle = np.array([joint.handle])
        track = np.vstack([self._moved(body, handle, states[0], state) for state in states])
        if len(self._in_height(track)) < len(track) or self._pushes_furniture(joint, states):
            return None
        spots = self._spots(handle, self.robot.open_reach_m)
        for point in track:
            spots = spots[np.hypot(*(spots - point[:2]).T) <= self.robot.open_reach_m]
        spots = self._served(spots, handle, np.inf, states[0], self.solid_for(joint.id))
        return self._fit(spots, states)

    def find_volume(self, volume):
        for values in self._ways_in(volume.requires):
            centre, axes, half = self.volume_box(volume, values)
            inner = np.maximum(half - INSET_M, 0)
            sides = [np.linspace(-r, r, math.ceil(2 * r / POINT_M) + 1) for r in inner]
            points = centre + np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 3) @ axes.T
            if found := self._reach(points, values, self.solid_for(volume.id)):
                return *found, values
        return None

    def find_thing(self, thing):
        """The hand may go to its middle, or anywhere straight above that in it."""
        if thing.box is None:
            return None
        middle = np.mean(thing.box, axis=0)
        points = np.linspace(middle, [*middle[:2], thing.box[1][2] - 0.005], 3)
        solid = self.solid_for(thing.id)
        if thing.rests_on in self.objects:
            solid = solid | self.full.geoms_of(self.objects[thing.rests_on].body)
        guards = self.volumes[thing.in_volume].requires if thing.in_volume else thing.hidden_by
        for values in self._ways_in(guards):
            if found := self._reach(self.carried(thing, points, {}, values), values, solid):
                return *found, values
        return None

    def _ways_in(self, guards) -> Iterator[dict[str, float]]:
        """Each guard with what is in front of it, then all of them, if they can be opened."""
        if not guards:
            yield {}
            return
        inner = [k for k in guards if all(k not in self.joints[g].in_front for g in guards)]
        choices = [(*self.joints[k].in_front, k) for k in inner] + [tuple(guards)]
        for needed in dict.fromkeys(choices):
            last = self.joints[needed[-1]]
            yield from (values for values in self._openings(needed) if self._pull(last, values))

    def _widest(self, joint) -> float | None:
        """The furthest that the robot can pull it."""
        widest_first = reversed(list(self._openings([*joint.in_front, joint.id])))
        return next((each[joint.name] for each in widest_first if self._pull(joint, each)), None)

    def _openings(self, needed) -> Iterator[dict[str, float]]:
        """The last joint at each step of its range, with the others as wide as they are pulled."""
        *fronts, last = (self.joints[k] for k in needed)
        wide = {front.name: self._widest(front) for front in fronts}
        if (last.free_travel or 0) < last.opened_at or None in wide.values():
            return
        shares = np.arange(last.opened_at, last.free_travel, JOINT_SHARE)
        for share in (*shares, last.free_travel):
            values = wide | {last.name: last.closed + share * (last.open - last.closed)}
            if not list(self._clash_faults(values)):
                yield values

    def _in_height(self, points):
        low, high = self.floor_z + np.array(self.robot.reach_height_m)
        return points[(points[:, 2] >= low) & (points[:, 2] <= high)]

    def _reach(self, points, values, solid):
        points, reach = self._in_height(points), self.robot.reach_m
        if not len(points):
            return None
        spots = self._served(self._spots(points, reach), points, reach, values, solid)
        return self._fit(spots, [values])

    def _spots(self, points, reach):
        low = np.floor((points[:, :2].min(axis=0) - reach) / SPOT_M)
        high = np.ceil((points[:, :2].max(axis=0) + reach) / SPOT_M)
        spots = SPOT_M * np.mgrid[low[0] : high[0] + 1, low[1] : high[1] + 1].reshape(2, -1).T
        return spots[shapely.intersects_xy(self.islands[0], spots)] if self.islands else spots[:0]

    def _served(self, spots, points, reach, values, solid):
        if not len(spots):
            return spots
        self.full.set_joints(values)
        shoulders = self.floor_z + np.linspace(*self.robot.shoulder_m, SHOULDERS)
        ends = [[*spots.min(axis=0), shoulders[0]], [*spots.max(axis=0), shoulders[-1]], *points]
        geoms = self.full.near(np.min(ends, axis=0) - 0.01, np.max(ends, axis=0) + 0.01, solid)
        hulls = [np.unique(self.full.planes(geom).round(7), axis=0) for geom in geoms]
        hulls += self._hinges(values)
        planes, firsts = np.vstack([np.empty((0, 4)), *hulls]), np.cumsum([0, *map(len, hulls)])
        return spots[_with_a_line(spots, shoulders, points, reach, planes, firsts)]

    def _hinges(self, values):
        """The planes of a square post along each open hinge."""
        posts = []
        for joint in self.joints.values():
            if joint.kind == "hinge" and values.get(joint.name, joint.closed) != joint.closed:
                placed = self.full.data.joint(joint.name)
                across = np.linalg.svd(placed.xaxis[None])[2][1:]
                normals = np.vstack([across, -across])
                posts.append(np.column_stack([normals, -normals @ placed.xanchor - HINGE_M]))
        return posts

    def _pushes_furniture(self, joint, states):
        loose = (
            self._unyielding & ~self.full.fixed & ~self.full.geoms_of(self.owner_of(joint.id).body)
        )
        self.full.collide_only(self.full.moved_by(joint.name), loose)
        at_rest = self.full.contacts(states[0])
        return any(self._deeper(self.full.contacts(state), at_rest, BRUSH_M) for state in states)

    def _fit(self, spots, states):
        """A spot and a yaw at which the footprint is on the floor and clear in every state."""
        if not len(spots):
            return None
        band = self.floor_z + self.robot.step_m, self.floor_z + self.robot.height_m
        corner = self.robot.turning_radius_m
        low, high = [*spots.min(axis=0) - corner, band[0]], [*spots.max(axis=0) + corner, band[1]]
        outlines = {}
        for state in states:
            self.full.set_joints(state)
            for geom in self.full.near(np.array(low), np.array(high), self.full.colliders):
                if (key := (geom, self.full.data.geom_xpos[geom].tobytes())) not in outlines:
                    outlines[key] = _outline(self.full.corners(geom), *band)
        floor = shapely.MultiPolygon([(ring, holes) for ring, *holes in self.manifest.house.floor])
        taken = shapely.union_all([*outlines.values(), floor.boundary])
        shapely.prepare(taken)
        inner_disk = min(self.robot.half_footprint_m)
        spots = spots[~shapely.dwithin(taken, shapely.points(spots), inner_disk)]
        corners = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * self.robot.half_footprint_m
        for yaw in np.radians(np.arange(0, 180, YAW_DEGREES)):  # Half a turn repeats a rectangle.
            turned = corners @ [[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]]
            clear = ~shapely.intersects(taken, shapely.polygons(spots[:, None] + turned))
            if clear.any():
                return *spots[clear.argmax()].round(2).tolist(), round(float(yaw), 3)
        return None


def _outline(corners, low, high):
    """The shadow of the part of a hull that lies between two heights."""
    kept = [corners[(corners[:, 2] >= low) & (corners[:, 2] <= high)]]
    for level in (low, high):
        under, over = corners[corners[:, 2] < level][:, None], corners[corners[:, 2] > level]
        share = (level - under[..., 2:]) / (over[..., 2:] - under[..., 2:])
        kept.append((under + share * (over - under)).reshape(-1, 3))
    return shapely.MultiPoint(np.vstack(kept)[:, :2]).convex_hull
