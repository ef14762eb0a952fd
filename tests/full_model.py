"""A house in MuJoCo, to put questions to.

Contacts are MuJoCo's own. Lines are clipped against the faces of Qhull's hulls.
"""

import math
from types import SimpleNamespace

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

GEOM = mujoco.mjtGeom
BOXES = 4
MASKS = ("geom_contype", "geom_conaffinity", "body_contype", "body_conaffinity")


class FullModel:
    """A house as MuJoCo loads it, plus a box for a pose and for each of its alternatives."""

    def __init__(self, xml):
        spec = mujoco.MjSpec.from_file(str(xml))
        for k in range(BOXES):
            body = spec.worldbody.add_body(name=f"probe {k}", pos=[0, 0, 100])
            body.add_freejoint()  # MuJoCo reports no contact between two things that cannot move.
            body.add_geom(name=f"probe {k}", type=GEOM.mjGEOM_BOX, size=[1, 1, 1], contype=1)
        self.model = model = spec.compile()
        self.data = mujoco.MjData(model)
        self.boxes = np.array([model.geom(f"probe {k}").id for k in range(BOXES)])
        self.colliders = (model.geom_contype | model.geom_conaffinity) != 0
        self.colliders[self.boxes] = False
        self.planes_colliding = self.colliders & (model.geom_type == GEOM.mjGEOM_PLANE)
        self._masks = [getattr(model, name).copy() for name in MASKS]
        self.colliders &= model.geom_type != GEOM.mjGEOM_PLANE
        self.roots = model.body_rootid[model.geom_bodyid]
        free_roots = model.jnt_bodyid[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]
        self.fixed = self.colliders & ~np.isin(self.roots, free_roots)
        model.geom_margin[:] = model.geom_gap[:] = 0
        self._hulls = {}
        self.set_joints({})

    def set_joints(self, values):
        self.data.qpos[: -7 * BOXES] = self.model.qpos0[: -7 * BOXES]
        for name, value in values.items():
            self.data.joint(name).qpos = value
        mujoco.mj_kinematics(self.model, self.data)

    def geoms_of(self, body):
        return self.colliders & (self.roots == self.model.body(body).id)

    def moved_by(self, joint):
        bodies = [self.model.joint(joint).bodyid[0]]
        for body in np.flatnonzero(self.model.body_rootid == self.model.body_rootid[bodies[0]]):
            if self.model.body_parentid[body] in bodies:
                bodies.append(body)
        return self.colliders & np.isin(self.model.geom_bodyid, bodies)

    def name_of(self, geom):
        return self.model.body(self.roots[geom]).name

    def collide_as_written(self):
        for name, masks in zip(MASKS, self._masks, strict=True):
            getattr(self.model, name)[:] = masks
        self.data.qpos[-7 * BOXES :].reshape(BOXES, 7)[:, 2] = 100 + 10 * np.arange(BOXES)

    def collide_only(self, these, those):
        model = self.model
        for geom_bits, body_bits, chosen in (
            (model.geom_contype, model.body_contype, these),
            (model.geom_conaffinity, model.body_conaffinity, those),
        ):
            geom_bits[:] = body_bits[:] = 0
            geom_bits[chosen] = body_bits[model.geom_bodyid[chosen]] = 1

    def contacts(self, values):
        """The deepest overlap of each pair of geoms that `collide_only` chose."""
        self.set_joints(values)
        mujoco.mj_collision(self.model, self.data)
        depths = {}
        if self.data.ncon:
            contact = self.data.contact
            for pair, gap in zip(np.sort(contact.geom).tolist(), contact.dist, strict=True):
                depths[tuple(pair)] = max(depths.get(tuple(pair), 0.0), -gap)
        return depths

    def stand(self, stances, robot, floor_z):
        """Puts a box of the footprint at each stance, and the spare boxes far overhead."""
        half = [*np.divide(robot.footprint_m, 2), (robot.height_m - robot.step_m) / 2]
        self.model.geom_size[self.boxes] = half
        places = self.data.qpos[-7 * BOXES :].reshape(BOXES, 7)
        places[:] = 0, 0, 100, 1, 0, 0, 0
        for place, stance in zip(places, stances, strict=False):
            place[:3] = stance.x, stance.y, floor_z + robot.step_m + half[2]
            place[3:] = math.cos(stance.yaw / 2), 0, 0, math.sin(stance.yaw / 2)

    def frame(self, body):
        return self.data.xpos[body].copy(), self.data.xmat[body].reshape(3, 3).copy()

    def hull(self, geom):
        """In the geom's own frame."""
        if geom not in self._hulls:
            self._hulls[geom] = ConvexHull(_vertices(self.model, geom))
        return self._hulls[geom]

    def planes(self, geom):
        """Rows of (outward normal, offset) in the world: inside, every row gives under zero."""
        equations = self.hull(geom).equations
        normals = equations[:, :3] @ self.data.geom_xmat[geom].reshape(3, 3).T
        return np.column_stack([normals, equations[:, 3] - normals @ self.data.geom_xpos[geom]])

    def corners(self, geom):
        rotation = self.data.geom_xmat[geom].reshape(3, 3)
        return self.hull(geom).points @ rotation.T + self.data.geom_xpos[geom]

    def near(self, low, high, among):
        """The geoms whose bounding boxes meet the given one."""
        geoms = np.flatnonzero(among)
        centres, radii = self.data.geom_xpos[geoms], self.model.geom_rbound[geoms, None]
        geoms = geoms[((centres + radii >= low) & (centres - radii <= high)).all(axis=1)]
        rotations, boxes = self.data.geom_xmat[geoms].reshape(-1, 3, 3), self.model.geom_aabb[geoms]
        centres = self.data.geom_xpos[geoms] + np.einsum("gij,gj->gi", rotations, boxes[:, :3])
        halves = np.einsum("gij,gj->gi", np.abs(rotations), boxes[:, 3:])
        return geoms[((centres + halves >= low) & (centres - halves <= high)).all(axis=1)]

    def crossed(self, starts, ends, among):
        """The geoms that any of the segments passes through."""
        both = np.vstack([starts, ends])
        geoms = self.near(both.min(axis=0), both.max(axis=0), among)
        if not len(geoms):
            return []
        planes = [self.planes(geom) for geom in geoms]
        firsts, planes = np.cumsum([0, *map(len, planes[:-1])]), np.vstack(planes)
        height, rate = starts @ planes[:, :3].T + planes[:, 3], (ends - starts) @ planes[:, :3].T
        share = -height / np.where(rate == 0, 1e-30, rate)
        enter = np.maximum.reduceat(np.where(rate < 0, share, 0), firsts, axis=1).clip(min=0)
        leave = np.minimum.reduceat(np.where(rate >= 0, share, 1), firsts, axis=1).clip(max=1)
        return geoms[(enter < leave).any(axis=0)].tolist()

    def is_near(self, point, among, distance):
        geoms = self.near(point - distance, point + distance, among)
        return any((self.planes(geom) @ [*point, 1]).max() <= distance for geom in geoms)


def _vertices(model, geom):
    kind, size = model.geom_type[geom], model.geom_size[geom]
    if kind == GEOM.mjGEOM_MESH:
        first = model.mesh_vertadr[model.geom_dataid[geom]]
        return model.mesh_vert[first : first + model.mesh_vertnum[model.geom_dataid[geom]]]
    if kind == GEOM.mjGEOM_BOX:
        return size * [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    around = np.linspace(0, math.tau, 48, endpoint=False)
    ring = np.column_stack([np.cos(around), np.sin(around), 0 * around])
    if kind == GEOM.mjGEOM_CYLINDER:
        return np.vstack([ring * size[0] + (0, 0, end * size[1]) for end in (-1, 1)])
    ups = np.linspace(-math.pi / 2, math.pi / 2, 13)
    ball = np.vstack([ring[::2] * math.cos(up) + (0, 0, math.sin(up)) for up in ups])
    if kind == GEOM.mjGEOM_CAPSULE:
        return np.vstack([ball * size[0] + (0, 0, end * size[1]) for end in (-1, 1)])
    return ball * (size if kind == GEOM.mjGEOM_ELLIPSOID else size[0])


def touched_on_the_way(full, house, drive, every=5):
    """The bodies that MuJoCo finds the footprint in, at rows of the drive's trajectory."""
    rows = [SimpleNamespace(x=x, y=y, yaw=yaw) for _, x, y, yaw in drive.trajectory[::-every]]
    full.collide_only(full.boxes, full.colliders)
    touched = set()
    for first in range(0, len(rows), BOXES):
        full.stand(rows[first : first + BOXES], house.robot, house.manifest.house.floor_z)
        touched |= {full.name_of(geom) for geom, _ in full.contacts(drive.joint_values)}
    return touched
