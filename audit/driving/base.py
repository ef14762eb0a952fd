"""The robot in the simulation: our own box on MolmoSpaces' servos, or the user's model."""

import math
from pathlib import Path

import mujoco
import numpy as np

from navmesh import AuditError, Robot
from navmesh.se2_search import SE2

BASE_JOINTS = ("base_x", "base_y", "base_theta")
# The trajectory is sampled this often, and every pace's period is a multiple of it.
SAMPLE_S = 0.02
_STIFFNESS = (25_000, 25_000, 5_000)


def base_spec(robot: Robot, model_file: Path | None) -> mujoco.MjSpec:
    """A model with no servo on its base gets MolmoSpaces'."""
    if model_file is None:
        half_x, half_y = robot.half_footprint_m
        half_height = (robot.height_m - robot.step_m) / 2
        spec = mujoco.MjSpec.from_string(
            f"""<mujoco><option timestep="0.002" integrator="implicitfast"/><worldbody>
            <body name="base" pos="0 0 {robot.step_m + half_height}">
              <joint name="base_x" type="slide" axis="1 0 0"/>
              <joint name="base_y" type="slide" axis="0 1 0"/>
              <joint name="base_theta" axis="0 0 1"/>
              <geom type="box" size="{half_x} {half_y} {half_height}" mass="{robot.mass_kg}"/>
            </body></worldbody></mujoco>"""
        )
    else:
        try:
            spec = mujoco.MjSpec.from_file(str(model_file))
            spec.compile()
        except ValueError as error:
            raise AuditError(
                f"MuJoCo cannot load {model_file}: {' '.join(str(error).split())}"
            ) from error
    model = spec.compile()
    if not (model.geom_contype | model.geom_conaffinity)[model.geom_bodyid > 0].any():
        raise AuditError(f"{model_file} has no colliders, so the robot could never touch anything.")
    steps = SAMPLE_S / model.opt.timestep
    if (
        abs(steps - round(steps)) > 1e-6
    ):  # The nearest smaller step that the pace's period divides into.
        spec.option.timestep = SAMPLE_S / math.ceil(steps)
    joints = _base_joints(model)
    for joint, stiffness, servo in zip(joints, _STIFFNESS, _servos(model, joints), strict=True):
        if servo is None:
            actuator = spec.add_actuator(
                target=model.joint(joint).name, trntype=mujoco.mjtTrn.mjTRN_JOINT
            )
            actuator.set_to_position(kp=stiffness, dampratio=1.0 if robot.name == "franka" else 0.5)
    return spec


class Base:
    """Reads a model's base as a pose in the world, and sends its servos targets."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model, self._data = model, data
        joints = _base_joints(model)
        self._positions, dofs = model.jnt_qposadr[joints], model.jnt_dofadr[joints]
        self._servos = np.array(_servos(model, joints))
        # A yaw limited to ±π is what makes a base turn the long way, or stop short, at the wrap.
        model.jnt_limited[joints] = 0
        model.actuator_ctrllimited[self._servos] = 0
        mujoco.mj_resetData(model, data)
        mujoco.mj_forward(model, data)
        heading = data.xmat[model.jnt_bodyid[joints[2]]]
        self._rest = np.array([*data.xanchor[joints[2], :2], math.atan2(heading[3], heading[0])])
        self._axes = np.zeros((3, 3))
        self._axes[:2, :2], self._axes[2, 2] = (
            data.xaxis[joints[:2], :2].T,
            data.xaxis[joints[2], 2],
        )
        if abs(abs(np.linalg.det(self._axes)) - 1) > 0.01 or joints[2] < max(joints[:2]):
            raise AuditError(
                "base_x and base_y must be level slides at right angles, followed by an upright"
                " base_theta."
            )
        self._rest -= self._axes @ data.qpos[self._positions]
        self._inverse = np.linalg.inv(self._axes)
        self._gears = _moments(model, data)[np.ix_(self._servos, dofs)]
        # A servo on a site measures its angle within ±π, so its target must be renewed every step.
        self.on_sites = bool(
            (model.actuator_trntype[self._servos] != mujoco.mjtTrn.mjTRN_JOINT).any()
        )
        self._target = np.zeros(3)

    @property
    def pose(self) -> SE2:
        x, y, yaw = (self._rest + self._axes @ self._data.qpos[self._positions]).tolist()
        return x, y, yaw

    def place(self, pose: SE2) -> None:
        """At rest, with every other servo holding its joint where it is."""
        model, data = self._model, self._data
        mujoco.mj_resetData(model, data)
        data.qpos[self._positions] = self._target = self._inverse @ (pose - self._rest)
        mujoco.mj_forward(model, data)
        holding = _is_position_servo(model)
        data.ctrl[holding] = data.actuator_length[holding]

    def aim(self, pose: SE2) -> None:
        self._target = self._inverse @ (pose - self._rest)
        if not self.on_sites:
            self._data.ctrl[self._servos] = self._gears @ self._target

    def step(self) -> None:
        model, data = self._model, self._data
        mujoco.mj_step1(model, data)
        remaining = self._gears @ (self._target - data.qpos[self._positions])
        data.ctrl[self._servos] = data.actuator_length[self._servos] + remaining
        mujoco.mj_step2(model, data)


def _base_joints(model: mujoco.MjModel) -> list[int]:
    """They may carry a prefix, such as `robot_0/`."""
    names = [model.joint(joint).name.rpartition("/")[2] for joint in range(model.njnt)]
    for wanted in BASE_JOINTS:
        if names.count(wanted) != 1:
            raise AuditError(
                f"The robot model needs one joint named {wanted}. It has:"
                f" {', '.join(names[:12]) or 'none'}."
            )
    return [names.index(wanted) for wanted in BASE_JOINTS]


def _moments(model: mujoco.MjModel, data: mujoco.MjData) -> np.ndarray:
    dense = np.zeros((model.nu, model.nv))
    if model.nu:
        mujoco.mju_sparse2dense(
            dense, data.actuator_moment, data.moment_rownnz, data.moment_rowadr, data.moment_colind
        )
    return dense


def _is_position_servo(model: mujoco.MjModel) -> np.ndarray:
    affine = model.actuator_biastype == mujoco.mjtBias.mjBIAS_AFFINE
    return np.asarray(
        affine
        & (model.actuator_biasprm[:, 1] < 0)
        & np.isclose(model.actuator_gainprm[:, 0], -model.actuator_biasprm[:, 1])
    )


def _servos(model: mujoco.MjModel, joints: list[int]) -> list[int | None]:
    """The actuator that drives each base joint, whether through the joint or through a site."""
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    moments, dofs = np.abs(_moments(model, data)), model.jnt_dofadr[joints]
    base_only = np.delete(moments, dofs, axis=1).sum(axis=1) < 1e-6
    servos: list[int | None] = []
    for axis, name in enumerate(BASE_JOINTS):
        on_base = moments[:, dofs]
        own = np.flatnonzero(
            base_only & (on_base[:, axis] > 1e-6) & (on_base.argmax(axis=1) == axis)
        )
        if len(own) > 1 or (len(own) and not _is_position_servo(model)[own[0]]):
            raise AuditError(
                f"The robot model must drive {name} with one position servo, or with nothing."
            )
        servos.append(int(own[0]) if len(own) else None)
    return servos
