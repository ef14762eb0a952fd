"""The table of geodesics between poses."""

import numpy as np

from navmesh import NavMesh
from navmesh.packed import Floats


def cost_table(mesh: NavMesh, places: Floats) -> Floats:
    """Metres between all the (x, y) rows. Poses that share a spot share the work."""
    spots, which = np.unique(places.reshape(-1, 2) @ [1, 1j], return_inverse=True)
    return mesh.matrix(np.column_stack([spots.real, spots.imag]))[np.ix_(which, which)]
