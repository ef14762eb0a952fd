"""How far a hand can move a joint against its springs, servos and friction."""

import mujoco
import numpy as np

from audit.mjcf.roots import RawJoint

# A hard pull with one arm.
HAND_N = 100.0
_SAMPLES = 41


def pulled_share(joint: RawJoint, closed: float, opened: float, lever_m: float) -> float:
    """The share of the way that it goes. `lever_m` is 1 for a slide."""
    model, data = joint.chunk
    dof = model.jnt_dofadr[joint.joint_id]
    spare = HAND_N * lever_m - float(model.dof_frictionloss[dof])
    if spare <= 0:
        return 0.0
    if not (model.jnt_stiffness[joint.joint_id] or model.nu or model.ntendon):
        return 1.0
    shares, resisting, lengths = np.linspace(0, 1, _SAMPLES), [], []
    for share in shares.tolist():
        data.qpos[joint.address] = closed + share * (opened - closed)
        for stage in _STAGES:
            stage(model, data)
        pulling = data.qfrc_spring[dof] + data.qfrc_actuator[dof]
        resisting.append(-np.sign(opened - closed) * pulling)
        lengths.append(data.ten_length.copy())
    data.qpos[joint.address] = joint.value
    mujoco.mj_kinematics(model, data)
    if model.ntendon and opened != closed:
        rates = np.abs(np.gradient(lengths, shares, axis=0) / (opened - closed))
        resisting = (resisting + rates @ model.tendon_frictionloss).tolist()
    return float(np.interp(spare, np.maximum.accumulate(resisting), shares))


_STAGES = (
    mujoco.mj_kinematics,
    mujoco.mj_comPos,
    mujoco.mj_tendon,
    mujoco.mj_transmission,
    mujoco.mj_passive,
    mujoco.mj_fwdActuation,
)
