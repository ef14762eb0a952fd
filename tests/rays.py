"""Sight by MuJoCo's own rays, against the colliders that cannot be seen through."""

import mujoco
import numpy as np

OPAQUE = np.array([1, 0, 0, 0, 0, 0], np.uint8)


def _stood_in_for(model):
    """Colliders that MuJoCo does not draw, on moving parts that have visuals."""
    parts, collides = (
        model.body_weldid[model.geom_bodyid],
        model.geom_contype | model.geom_conaffinity,
    )
    drawn_parts = parts[(collides == 0) & (parts > 0)]
    return (model.geom_group >= 3) & np.isin(parts, drawn_parts)


class Rays:
    """Things to pick up hide nothing, but for the one that is looked for."""

    def __init__(self, house):
        self.house = house
        self.model = model = mujoco.MjModel.from_xml_path(str(house.files.xml))
        self.data = mujoco.MjData(model)
        alphas, tinted = model.geom_rgba[:, 3].copy(), model.geom_matid >= 0
        alphas[tinted] = model.mat_rgba[model.geom_matid[tinted], 3]
        self._roots = model.body_rootid[model.geom_bodyid]
        things = [model.body(o.body).id for o in house.objects.values() if o.kind == "pickup"]
        model.geom_group[:] = (alphas < 0.5) | np.isin(self._roots, things) | _stood_in_for(model)
        self.set_joints({})

    def set_joints(self, values):
        self.data.qpos[:] = self.model.qpos0
        for name, value in values.items():
            self.data.joint(name).qpos = value
        mujoco.mj_kinematics(self.model, self.data)

    def eye(self, xy):
        return np.array([*xy[:2], self.house.manifest.house.floor_z + self.house.robot.eye_m])

    def is_clear(self, start, end, short_m=0.005):
        run, hit = np.subtract(end, start), np.zeros(1, np.int32)
        length = np.linalg.norm(run)
        distance = mujoco.mj_ray(self.model, self.data, start, run / length, OPAQUE, 1, -1, hit)
        return not 0 <= distance < length - short_m

    def eyes_on(self, item, seam_m=0.0, count=2000):
        """How many eyes on the navmesh see its middle, through a gap wider than `seam_m`."""
        centre, shifts = np.mean(item.box, axis=0), np.vstack([np.eye(3), -np.eye(3)]) * seam_m / 2
        return sum(
            self.is_clear(eye, centre) and all(self.is_clear(eye + s, centre + s) for s in shifts)
            for eye in map(self.eye, self.house.navmesh.sample(count))
        )
