"""Audits MuJoCo houses and plans a robot's way through them."""

from audit.api import calibrate, drive, load, scan
from audit.house import House, UnreachableError
from audit.options import UnknownNameError
from audit.version import VERSION as __version__
from navmesh import AuditError, NoPathError, OffMeshError, Robot

__all__ = [
    "AuditError",
    "House",
    "NoPathError",
    "OffMeshError",
    "Robot",
    "UnknownNameError",
    "UnreachableError",
    "__version__",
    "calibrate",
    "drive",
    "load",
    "scan",
]
