"""The space that walls surround."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from audit.scene.floor_level import FLAT_M
from navmesh.packed import Floats, Packed
from navmesh.slicing import slice_solids

# Walls that should meet can be this far apart, and further at a doorway with no lintel.
_SEAM_M, _DOORWAY_M = 0.002, 2.0
# Walls are looked for up to the top of a door.
_WALL_TOP_M = 2.2
_LEAST_ROOM_M2 = 1.0
# A post or a leg is no wall.
_LEAST_PIECE_M = 0.12
# Walls on three sides make a room that is open on the fourth, as on a stage.
_WALLED_SHARE = 0.6


def indoors(choices: Sequence[Packed], z: float, furniture: Floats) -> BaseGeometry:
    """Walls and what they surround, by the first of the `choices` of walls that surround a house.

    A closet does not count as one: half the `furniture`, as (x, y) rows, must be inside.
    """
    for solids in choices:
        for region in _surrounded(solids, z):
            if 2 * shapely.intersects_xy(region, *furniture.T).sum() >= len(furniture):
                return region
    return shapely.Polygon()


def _surrounded(solids: Packed, z: float) -> Iterator[BaseGeometry]:
    outlines, _ = slice_solids(solids, z + FLAT_M, z + _WALL_TOP_M)
    lengths = np.hypot(*(outlines.boxes[:, 2:] - outlines.boxes[:, :2]).T)
    outlines = outlines.take(np.flatnonzero(lengths >= _LEAST_PIECE_M))
    if not outlines.size:
        return
    with np.errstate(divide="ignore", invalid="ignore"):  # GEOS raises these on mitred curves.
        walls = shapely.union_all(shapely.buffer(outlines.hulls(), _SEAM_M, join_style="mitre"))
        # Widest first, or a sealed closet would be taken for a house whose front door is open.
        regions = [_enclosed(walls, gap) for gap in (_DOORWAY_M / 2, _DOORWAY_M / 4, _SEAM_M)]
    hull = walls.convex_hull
    rim = shapely.line_interpolate_point(hull.boundary, np.linspace(0, 1, 100), normalized=True)
    if shapely.dwithin(walls, rim, 0.3).mean() >= _WALLED_SHARE:
        # Two walls at a corner span a triangle, which says nothing of where the room ends.
        regions += [hull] if hull.area > 0.8 * shapely.oriented_envelope(hull).area else []
    yield from (polygons_of(r) for r in regions if r.difference(walls).area > _LEAST_ROOM_M2)


def _enclosed(walls: BaseGeometry, gap: float) -> BaseGeometry:
    # Part by part: GEOS takes quadratic time and memory to grow many into one another.
    grown = shapely.buffer(shapely.get_parts(walls), gap, join_style="mitre")
    grown = shapely.get_parts(shapely.union_all(grown))
    hollow = [shapely.Polygon(part.exterior) for part in grown if len(part.interiors)]
    return shapely.union_all(hollow).buffer(-gap - _SEAM_M, join_style="mitre")


def closed_over(region: BaseGeometry, seam: float) -> BaseGeometry:
    """Without its gaps up to twice `seam` wide or, for a negative one, its strips."""
    return region.buffer(seam, join_style="mitre").buffer(-seam, join_style="mitre")


def polygons_of(region: BaseGeometry) -> BaseGeometry:
    return shapely.union_all([part for part in shapely.get_parts(region) if part.area > 0.01])
