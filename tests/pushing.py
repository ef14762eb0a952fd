"""How far a joint goes when it is pushed in MuJoCo's own simulation."""

import mujoco
import numpy as np

# What a hand gives, and its lever at a hinge.
PUSH_N, LEVER_M = 30.0, 0.4
STEP_S, FULL_TRAVEL_S = 0.002, 2.0


def pushed_share(xml, joint, opened=(), hold_others=True, push_n=PUSH_N, seconds=3):
    """The share of its range that a manifest's `joint` gets to. `opened` joints are set open first.

    The push is slow, so that nothing is got through by momentum. Other joints are held.
    """
    spec = mujoco.MjSpec.from_file(str(xml))
    model = spec.compile()
    model.opt.timestep, model.opt.gravity = STEP_S, (0, 0, 0)
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    data, pushed = mujoco.MjData(model), model.joint(joint.name)
    if hold_others:
        turns_or_slides = model.jnt_type[model.dof_jntid] >= mujoco.mjtJoint.mjJNT_SLIDE.value
        model.dof_armature[turns_or_slides & (model.dof_jntid != pushed.id)] = 1e9
    for other in opened:
        data.joint(other.name).qpos = other.closed + other.free_travel * (other.open - other.closed)
    travel, dof = joint.open - joint.closed, pushed.dofadr[0]
    push = push_n * (LEVER_M if joint.kind == "hinge" else 1)
    model.dof_damping[dof] = push * FULL_TRAVEL_S / abs(travel)
    data.qpos[pushed.qposadr[0]] = joint.closed
    data.qfrc_applied[dof] = np.sign(travel) * push
    for _ in range(seconds * 10):
        mujoco.mj_step(model, data, 50)
        if (share := (data.qpos[pushed.qposadr[0]] - joint.closed) / travel) >= 1:
            break
    return float(np.clip(share, 0, 1))
