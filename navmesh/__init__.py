"""Exact free space and geodesics for a disk among convex solids."""

from navmesh.baking import bake
from navmesh.errors import AuditError, NoPathError, OffMeshError
from navmesh.mesh import NavMesh, Path
from navmesh.robot import ROBOTS, Robot

__all__ = [
    "ROBOTS",
    "AuditError",
    "NavMesh",
    "NoPathError",
    "OffMeshError",
    "Path",
    "Robot",
    "bake",
]
