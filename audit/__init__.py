"""Audits MuJoCo houses and plans a robot's way through them."""

from importlib import import_module
from typing import TYPE_CHECKING

from audit.version import VERSION as __version__

if TYPE_CHECKING:
    from audit.api.calibrating import calibrate_houses as calibrate_houses
    from audit.api.furnishing import furnish as furnish
    from audit.api.house import calibrate as calibrate
    from audit.api.house import drive as drive
    from audit.api.house import load as load
    from audit.api.house import open_house as open_house
    from audit.api.house import scan as scan
    from audit.api.judging import judge_houses as judge_houses
    from audit.api.judging import split_houses as split_houses
    from audit.api.library import fetch_houses as fetch_houses
    from audit.api.library import inventory_assets as inventory_assets
    from audit.api.manifests import diff as diff
    from audit.api.manifests import export as export
    from audit.api.manifests import schema as schema
    from audit.api.manifests import view as view
    from audit.api.phase0 import run_phase0 as run_phase0
    from audit.api.reporting import draw_report as draw_report
    from audit.api.scanning import scan_houses as scan_houses
    from audit.batch.workspace import Workspace as Workspace
    from audit.house import House as House
    from audit.house import UnreachableError as UnreachableError
    from audit.options import UnknownNameError as UnknownNameError
    from audit.options import UsageError as UsageError
    from audit.stage.places import NoPlacementError as NoPlacementError
    from audit.stage.stage import Placement as Placement
    from audit.stage.stage import Stage as Stage
    from navmesh import AuditError as AuditError
    from navmesh import NoPathError as NoPathError
    from navmesh import OffMeshError as OffMeshError
    from navmesh import Robot as Robot
    from reports.files.failures import StaleManifestError as StaleManifestError
    from standing_poses.sight import Camera as Camera

_NAMES = {
    "audit.api.calibrating": ("calibrate_houses",),
    "audit.api.furnishing": ("furnish",),
    "audit.api.house": ("calibrate", "drive", "load", "open_house", "scan"),
    "audit.api.judging": ("judge_houses", "split_houses"),
    "audit.api.library": ("fetch_houses", "inventory_assets"),
    "audit.api.manifests": ("diff", "export", "schema", "view"),
    "audit.api.phase0": ("run_phase0",),
    "audit.api.reporting": ("draw_report",),
    "audit.api.scanning": ("scan_houses",),
    "audit.batch.workspace": ("Workspace",),
    "audit.house": ("House", "UnreachableError"),
    "audit.options": ("UnknownNameError", "UsageError"),
    "audit.stage.places": ("NoPlacementError",),
    "audit.stage.stage": ("Placement", "Stage"),
    "navmesh": ("AuditError", "NoPathError", "OffMeshError", "Robot"),
    "reports.files.failures": ("StaleManifestError",),
    "standing_poses.sight": ("Camera",),
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
__all__ = ["__version__", *_MODULE_OF]


def __getattr__(name: str) -> object:
    """Names load on first use, so that a command imports no more than it needs."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'audit' has no attribute '{name}'")
    return getattr(import_module(_MODULE_OF[name]), name)
