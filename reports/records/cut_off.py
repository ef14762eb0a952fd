"""What keeps the robot from a place off the main island."""

import shapely

from navmesh import NavMesh
from reports.records.coordinates import XY
from reports.records.manifest import Manifest


def why_cut_off(manifest: Manifest, mesh: NavMesh, xy: XY) -> str:
    """`mesh` is the manifest's own, whose obstacles' sources are its solids."""
    spot = shapely.Point(xy)
    room = min(manifest.rooms, key=lambda room: shapely.Polygon(room.polygon).distance(spot))
    if room.narrowest is not None:
        return f"{room.name} is cut off from the main island; {room.narrowest.describe()}"
    on_main = (pose.xy for pose in manifest.poses if pose.island == 0 and pose.purpose == "room")
    neck = mesh.narrowest(next(on_main, xy), xy)
    between = sorted({manifest.solids[k].owner for k in neck.sources if k >= 0})
    text = f"that part of {room.name} is cut off from the main island"
    if not between:
        return text
    return f"{text}; the way in is {2 * neck.radius_m:.2f} m wide, by {' and '.join(between)}"
