"""Steps a base among colliders, and notes what it touches."""

from pathlib import Path

import mujoco
import numpy as np

from audit.driving.base import Base, base_spec
from audit.driving.colliders import Colliders
from navmesh import AuditError, Robot
from navmesh.covering import uncovered
from navmesh.packed import Floats
from navmesh.se2_search import SE2
from navmesh.slicing import slice_solids

# Colliders further than this from the footprint's turning circle are left out; for a user's model,
# whose arms may stick out, the second.
_NEAR_M, _NEAR_OWN_MODEL_M = 0.15, 1.2
_EVERY_GROUP = 2**31 - 1
# Gives a flat collider just enough volume for MuJoCo to find its hull.
_THICKENING = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]) * 2e-4


class Simulator:
    """Each route gets a model of its own, as a step's time grows with the geoms in the model."""

    def __init__(self, colliders: Colliders, robot: Robot, model_file: Path | None = None) -> None:
        self._robot, self._spec = robot, base_spec(robot, model_file)
        self._is_box = model_file is None
        self._reach = robot.turning_radius_m + (_NEAR_M if self._is_box else _NEAR_OWN_MODEL_M)
        self.touched: dict[str, None] = {}
        self.label = model_file.name if model_file else f"{robot.name} footprint"
        self.set_colliders(colliders)

    def set_colliders(self, colliders: Colliders) -> None:
        """For the next `start`."""
        self._colliders, self._candidates = colliders, np.arange(colliders.solids.size)
        if self._is_box:  # An upright box cannot get to a solid that another one surrounds.
            robot = self._robot
            outlines, sources = slice_solids(colliders.solids, robot.step_m, robot.height_m)
            self._candidates = sources[uncovered(outlines, np.zeros((len(sources), 2)))]

    @property
    def pose(self) -> SE2:
        return self._base.pose

    def start(self, pose: SE2, route: Floats) -> None:
        """Puts the base at rest at `pose`, among the colliders near the route's rows."""
        boxes, points = self._colliders.solids.boxes[self._candidates], route[:, None, :2]
        apart = np.maximum(boxes[:, :2] - points, points - boxes[:, 3:5]).clip(0)
        near = (apart**2).sum(axis=2) < self._reach**2
        self._build(self._candidates[near.any(axis=0)].tolist())
        self._base.place(pose)

    def hold(self, target: SE2, seconds: float) -> None:
        """Simulates with the servos aimed at one target. Every step is checked for contact."""
        model, data, base = self._model, self._data, self._base
        base.aim(target)
        for _ in range(round(seconds / self._timestep)):
            if base.on_sites:
                base.step()
            else:
                mujoco.mj_step(model, data)
            if data.ncon:
                for geom in data.contact.geom[data.contact.dist < 0].ravel().tolist():
                    if geom in self._owners:
                        self.touched[self._owners[geom]] = None
        if data.warning.number[mujoco.mjtWarning.mjWARN_BADQACC]:
            raise AuditError(
                f"The simulation of {self.label} blew up. Check its masses, gains and time step."
            )

    def _build(self, which: list[int]) -> None:
        spec, solids = self._spec.copy(), self._colliders.solids
        house = spec.worldbody.add_body(name="house-audit colliders")
        for index in which:
            vertices = solids.shape(index)
            centre = vertices.mean(axis=0)
            local = vertices - centre
            if len(local) < 4 or np.linalg.eigvalsh(local.T @ local)[0] < 1e-8 * len(local):
                local = (local[:, None] + _THICKENING).reshape(-1, 3)
            name = f"house-audit {index}"
            mesh = spec.add_mesh(name=name, uservert=local.ravel(), scale=[1, 1, 1])
            mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            house.add_geom(
                type=mujoco.mjtGeom.mjGEOM_MESH,
                meshname=name,
                pos=centre,
                contype=_EVERY_GROUP,
                conaffinity=_EVERY_GROUP,
                margin=0,
                gap=0,
            )
        spec.compiler.fusestatic = spec.compiler.usethread = False
        self._model = model = spec.compile()
        model.opt.disableflags &= ~int(
            mujoco.mjtDisableBit.mjDSBL_CONTACT | mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
        )
        self._data, self._timestep = mujoco.MjData(model), float(model.opt.timestep)
        first = int(model.body_geomadr[model.body("house-audit colliders").id])
        self._owners = {first + k: self._colliders.owners[index] for k, index in enumerate(which)}
        self._base = Base(model, self._data)
