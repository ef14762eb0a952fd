"""Audits MuJoCo houses and plans a robot's way through them."""

from importlib import import_module
from typing import TYPE_CHECKING

from audit.version import VERSION as __version__

if TYPE_CHECKING:
    from audit.api import calibrate, drive, load, scan
    from audit.house import House, UnreachableError
    from audit.options import UnknownNameError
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


def __getattr__(name: str) -> object:
    """Names load on first use, so that the command line can set itself up before numpy starts."""
    if name in __all__:
        for module in map(import_module, ("navmesh", "audit.options", "audit.house", "audit.api")):
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'audit' has no attribute '{name}'")
