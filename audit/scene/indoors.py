"""The space that walls surround."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from audit.scene.floor_level import FLAT_M
from navmesh.packed import Flags, Floats, Packed
from navmesh.slicing import slice_solids
from standing_poses.surfaces import plan_widths

# Walls or room meshes that should meet can be this far apart.
SEAM_M = 0.002
# Anything smaller may be a closet or a crate.
ROOM_M2 = 6.0
# The widest gap in a wall that is a doorway with no lintel.
_DOORWAY_M = 2.0
# Walls are looked for up to the top of a door.
_WALL_TOP_M = 2.2
_LEAST_HOLLOW_M2 = 1.0
# A post or a leg is no wall.
_LEAST_PIECE_M = 0.12
# Walls on three sides make a room that is open on the fourth, as on a stage.
_WALLED_SHARE = 0.6
_PARTITION_HEIGHT_M, _PARTITION_THICKNESS_M = 0.8, 0.35


def indoors(solids: Packed, z: float, furniture: Floats) -> BaseGeometry:
    """These walls and what they surround, or nothing if that is no house.

    It is one if half the `furniture`, as (x, y) rows, is inside. Failing that, a closed room with
    any furniture is one, and the rest stands outdoors. A closet is not.
    """
    outlines, _ = slice_solids(solids, z + FLAT_M, z + _WALL_TOP_M)
    lengths = np.hypot(*(outlines.boxes[:, 2:] - outlines.boxes[:, :2]).T)
    outlines = outlines.take(np.flatnonzero(lengths >= _LEAST_PIECE_M))
    if not outlines.size:
        return shapely.Polygon()
    with np.errstate(divide="ignore", invalid="ignore"):  # GEOS raises these on mitred curves.
        walls = shapely.union_all(shapely.buffer(outlines.hulls(), SEAM_M, join_style="mitre"))
        # Widest first, or a sealed closet would be taken for a house whose front door is open.
        closed = [_enclosed(walls, gap) for gap in (_DOORWAY_M / 2, _DOORWAY_M / 4, SEAM_M)]

    def holds(region: BaseGeometry, pieces: float) -> bool:
        is_hollow = region.difference(walls).area > _LEAST_HOLLOW_M2
        return bool(is_hollow and shapely.intersects_xy(region, *furniture.T).sum() >= pieces)

    for region in (*closed, _stage(walls)):
        if holds(region, len(furniture) / 2):
            return polygons_of(region)
    for region in closed:
        if any(part.area >= ROOM_M2 and holds(part, 1) for part in shapely.get_parts(region)):
            return polygons_of(region)
    return shapely.Polygon()


def partitions(solids: Packed, z: float) -> Flags:
    """Which solids are thin, and run from the floor to waist height or more."""
    outlines, rows = slice_solids(solids, z, z + FLAT_M)
    is_thin = np.zeros(solids.size, bool)
    is_thin[rows] = plan_widths(outlines) <= _PARTITION_THICKNESS_M
    return is_thin & (solids.boxes[:, 5] >= z + _PARTITION_HEIGHT_M)


def _stage(walls: BaseGeometry) -> BaseGeometry:
    """What the walls bound on three sides, if they do."""
    hull = walls.convex_hull
    rim = shapely.line_interpolate_point(hull.boundary, np.linspace(0, 1, 100), normalized=True)
    is_walled = shapely.dwithin(walls, rim, 0.3).mean() >= _WALLED_SHARE
    # Two walls at a corner span a triangle, which says nothing of where the room ends.
    is_boxy = hull.area > 0.8 * shapely.oriented_envelope(hull).area
    return hull if is_walled and is_boxy else shapely.Polygon()


def _enclosed(walls: BaseGeometry, gap: float) -> BaseGeometry:
    # Part by part: GEOS takes quadratic time and memory to grow many into one another.
    grown = shapely.buffer(shapely.get_parts(walls), gap, join_style="mitre")
    grown = shapely.get_parts(shapely.union_all(grown))
    hollow = [shapely.Polygon(part.exterior) for part in grown if len(part.interiors)]
    return shapely.union_all(hollow).buffer(-gap - SEAM_M, join_style="mitre")


def closed_over(region: BaseGeometry, seam: float) -> BaseGeometry:
    """Without its gaps up to twice `seam` wide or, for a negative one, its strips."""
    return region.buffer(seam, join_style="mitre").buffer(-seam, join_style="mitre")


def polygons_of(region: BaseGeometry) -> BaseGeometry:
    return shapely.union_all([part for part in shapely.get_parts(region) if part.area > 0.01])
