"""Free space as triangles, for files and for sampling."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from navmesh.packed import Floats, Ints


def triangulate(islands: Sequence[shapely.Polygon], vertices: Floats) -> Ints:
    """Counter-clockwise triangles that tile the islands, as indices of their own vertices."""
    corners = _corners(shapely.MultiPolygon(islands))
    keys = vertices @ [1, 1j]
    order = np.argsort(keys, kind="stable")
    triangles = order[np.searchsorted(keys[order], corners @ [1, 1j])]
    clockwise = _signed_areas(corners) < 0
    triangles[clockwise] = triangles[clockwise, ::-1]
    return triangles


def sample_triangles(region: BaseGeometry, count: int, random: np.random.Generator) -> Floats:
    corners = _corners(region)
    areas = np.abs(_signed_areas(corners))
    chosen = corners[random.choice(len(corners), count, p=areas / areas.sum())]
    return np.einsum("nk,nkd->nd", random.dirichlet(np.ones(3), count), chosen)


def _corners(region: BaseGeometry) -> Floats:
    rings = shapely.get_coordinates(shapely.constrained_delaunay_triangles(region))
    return rings.reshape(-1, 4, 2)[:, :3]


def _signed_areas(corners: Floats) -> Floats:
    one, other = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return (one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]) / 2
