"""What a body overlaps, by MuJoCo's own distances. Its contacts leave out fixed pairs."""

import mujoco
import numpy as np

TOUCH_M = 1e-4


def overlaps(xml, bodies):
    """Pairs of root bodies that overlap, as written and as each joint of `bodies` opens alone."""
    model = mujoco.MjModel.from_xml_path(str(xml))
    data, roots = mujoco.MjData(model), model.body_rootid[model.geom_bodyid]
    colliders = np.flatnonzero(model.geom_contype | model.geom_conaffinity)
    found = set()

    def check(geoms):
        mujoco.mj_kinematics(model, data)
        for geom in geoms:
            others = colliders[roots[colliders] != roots[geom]]
            apart = np.linalg.norm(data.geom_xpos[others] - data.geom_xpos[geom], axis=1)
            bounds = model.geom_rbound[others]
            for other in others[(bounds == 0) | (apart < bounds + model.geom_rbound[geom])]:
                if mujoco.mj_geomDistance(model, data, geom, other, 0.01, None) < -TOUCH_M:
                    found.add((model.body(roots[geom]).name, model.body(roots[other]).name))

    for root in (model.body(name).id for name in bodies):
        own = colliders[roots[colliders] == root]
        check(own)
        for joint in np.flatnonzero(model.body_rootid[model.jnt_bodyid] == root):
            for value in np.linspace(*model.jnt_range[joint], 10):
                data.qpos[model.jnt_qposadr[joint]] = value
                check(own[model.body_weldid[model.geom_bodyid[own]] != 0])
            data.qpos[:] = model.qpos0
    return found
