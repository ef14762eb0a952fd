"""What equality constraints and limited tendons hold still, or move together.

MuJoCo states each constraint's error and its Jacobian. A joint can be at a value if the other
joints can be moved so that no error is left.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import mujoco
import numpy as np

from audit.mjcf.bodies import Bodies
from audit.mjcf.roots import RawJoint
from navmesh.packed import Floats

# Metres or radians. Constraints are soft, and give about this much.
_SLACK = 0.001
_NEWTON_STEPS, _HALVINGS = 12, 8
_OFF = mujoco.mjtDisableBit


class Hold(NamedTuple):
    """A joint can go `share` of its way. `dragged` are the others' values at each stop."""

    share: float
    dragged: dict[RawJoint, Floats]


def anchored_bodies(bodies: Bodies) -> set[str]:
    """Those with a free joint that a weld or a connect ties to the world, however indirectly."""
    if bodies.linked is None or bodies.documents[0].is_disabled("equality"):
        return set()
    model, ties = bodies.linked.model, []
    ties_bodies = np.isin(model.eq_type, [mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtEq.mjEQ_WELD])
    for k in np.flatnonzero(ties_bodies & model.eq_active0.astype(bool)):
        ends = [model.eq_obj1id[k], model.eq_obj2id[k]]
        on_sites = model.eq_objtype[k] == mujoco.mjtObj.mjOBJ_SITE
        ties.append(set(model.body_weldid[model.site_bodyid[ends] if on_sites else ends].tolist()))
    fixed = {0}
    while more := {body for tie in ties if tie & fixed for body in tie} - fixed:
        fixed |= more
    return {model.body(body).name for body in fixed}


def find_holds(
    bodies: Bodies, joints: Sequence[RawJoint], ends: Floats, stops: Floats
) -> dict[RawJoint, Hold]:
    """For each joint that a constraint stops short or ties to another. `ends`: closed and open."""
    if bodies.linked is None or not (bodies.linked.model.neq or bodies.linked.model.ntendon):
        return {}
    solver, holds = _Solver(bodies), {}
    for joint, (closed, opened) in zip(joints, ends.tolist(), strict=True):
        share, path = solver.travel(joint, closed, opened, stops)
        dragged = {
            other: path[:, other.address]
            for other in joints
            if other is not joint and np.ptp(path[:, other.address]) > _SLACK
        }
        if share < 1 or dragged:
            holds[joint] = Hold(share, dragged)
    return holds


class _Solver:
    def __init__(self, bodies: Bodies) -> None:
        assert bodies.linked is not None
        self._model = model = bodies.linked.model
        model.opt.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
        model.opt.disableflags = int(_OFF.mjDSBL_CONTACT) | int(_OFF.mjDSBL_FRICTIONLOSS)
        for flag, bit in (("equality", _OFF.mjDSBL_EQUALITY), ("limit", _OFF.mjDSBL_LIMIT)):
            model.opt.disableflags |= int(bit) if bodies.documents[0].is_disabled(flag) else 0
        self._data = mujoco.MjData(model)
        self._data.qpos[:] = bodies.linked.data.qpos
        # A file need not start where its constraints hold, and they may not all be able to.
        self._tolerance = _SLACK
        self._tolerance += self._settle(np.ones(model.nv, bool))
        self._rest = self._data.qpos.copy()

    def travel(
        self, joint: RawJoint, closed: float, opened: float, stops: Floats
    ) -> tuple[float, Floats]:
        """The share of the way that it can go, and `qpos` at each stop, as far as it gets."""
        model, data = self._model, self._data
        # A drawer has not opened if its whole dresser came along.
        above, body = [], int(model.body_parentid[joint.body_id])
        while body:
            above.append(body)
            body = int(model.body_parentid[body])
        free = ~np.isin(model.dof_bodyid, above)
        free[model.jnt_dofadr[joint.joint_id]] = False
        path = np.tile(self._rest, (len(stops), 1))

        def holds_at(share: float, start: Floats) -> bool:
            data.qpos[:] = start
            data.qpos[joint.address] = closed + share * (opened - closed)
            return self._settle(free) <= self._tolerance

        if not holds_at(0.0, self._rest):
            return 0.0, path
        path[:] = data.qpos
        for stop, (good, bad) in enumerate(pairwise(stops.tolist()), 1):
            if holds_at(bad, path[stop]):
                path[stop:] = data.qpos
                continue
            for _ in range(_HALVINGS):
                middle = (good + bad) / 2
                good, bad = (middle, bad) if holds_at(middle, path[stop]) else (good, middle)
            return good, path
        return 1.0, path

    def _settle(self, free: np.ndarray) -> float:
        """Moves the `free` degrees of freedom to meet the constraints. Returns the error left."""
        model, data = self._model, self._data
        for _ in range(_NEWTON_STEPS):
            for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_tendon):
                stage(model, data)
            mujoco.mj_makeConstraint(model, data)
            errors = np.array(data.efc_pos[: data.nefc])
            if (error := float(np.linalg.norm(errors))) < self._tolerance / 2:
                break
            jacobian = data.efc_J[: data.nefc * model.nv].reshape(data.nefc, model.nv)
            step = np.linalg.lstsq(jacobian * free, -errors, rcond=1e-9)[0]
            if np.abs(step).max(initial=0.0) < 1e-7:
                break
            mujoco.mj_integratePos(model, data.qpos, step, 1.0)
        return error
