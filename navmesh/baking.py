"""From a floor and convex solids to a navmesh."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from navmesh.errors import AuditError
from navmesh.free_space import free_islands
from navmesh.mesh import NavMesh
from navmesh.obstacles import gather_obstacles
from navmesh.packed import Packed, pack
from navmesh.robot import Robot
from navmesh.slicing import slice_solids


def bake(
    floor: BaseGeometry,
    solids: Sequence[ArrayLike] | Packed,
    radius: float = 0.35,
    height: float = 1.5,
    step: float = 0.03,
    floor_z: float = 0.0,
) -> NavMesh:
    """The navmesh of a disk that stays on the floor and clear of the solids.

    Each solid is the convex hull of its (n, 3) vertices, and blocks with whatever part of it is
    between `step` and `height` above `floor_z`.
    """
    Robot(radius_m=radius, height_m=height, step_m=step)  # Checks the numbers.
    if not floor.is_empty and floor.geom_type not in ("Polygon", "MultiPolygon"):
        raise AuditError(f"The floor must be a polygon, but is a {floor.geom_type}.")
    if not floor.is_valid:
        raise AuditError(f"The floor is not a valid polygon: {shapely.is_valid_reason(floor)}.")
    try:
        packed = solids if isinstance(solids, Packed) else pack(solids, 3)
    except (ValueError, TypeError) as error:
        raise AuditError(f"Each solid must be an (n, 3) array of vertices: {error}") from error
    if (np.diff(packed.starts) == 0).any():
        raise AuditError("A solid has no vertices.")
    if not np.isfinite(packed.points).all():
        raise AuditError("A solid has a vertex that is NaN or infinite.")
    outlines, sources = slice_solids(packed, floor_z + step, floor_z + height)
    tall = packed.boxes[sources, 5] >= floor_z + height
    obstacles = gather_obstacles(floor, outlines, sources, tall)
    islands, bordering = free_islands(floor, obstacles, float(radius))
    return NavMesh(islands, obstacles, float(radius), bordering)
