"""The plan as GeoJSON. Coordinates are metres in the world's frame, not degrees."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec
import shapely
from shapely.geometry import mapping

from reports.records.geometry import blocking, islands_of
from reports.records.manifest import Manifest
from reports.records.usability import with_checked_poses


def geojson_files(manifest: Manifest) -> dict[str, bytes | str]:
    features = [
        {
            "type": "Feature",
            "geometry": mapping(shapely.orient_polygons(shape)),
            "properties": {"layer": layer, **properties},
        }
        for layer, shape, properties in _features(manifest)
    ]
    collection = {"type": "FeatureCollection", "name": manifest.house.name, "features": features}
    return {"house.geojson": msgspec.json.encode(collection) + b"\n"}


def _features(manifest: Manifest) -> Iterator[tuple[str, shapely.Geometry, dict[str, object]]]:
    for room in manifest.rooms:
        yield "room", shapely.Polygon(room.polygon), _fields(room, "name type area_m2 reachable")
    for number, shape in enumerate(islands_of(manifest)):
        island = manifest.navmesh.islands[number]
        yield "navmesh", shape, {"island": number, **_fields(island, "area_m2 rooms")}
    outlines = defaultdict(list)
    for solid in (manifest.solids[index] for index in blocking(manifest)):
        outlines[solid.owner, solid.kind].append(shapely.multipoints(solid.outline).convex_hull)
    for (owner, kind), shapes in outlines.items():
        yield "obstacle", shapely.union_all(shapes), {"id": owner, "kind": kind}
    for way in manifest.connections:
        yield "connection", shapely.LineString(way.span), _fields(way, "kind rooms object width_m")
    for number, pose in enumerate(with_checked_poses(manifest).poses):
        fields = _fields(pose, "target purpose yaw island usable")
        yield "pose", shapely.Point(pose.xy), {"pose": number, **fields}


def _fields(record: object, names: str) -> dict[str, object]:
    return {name: getattr(record, name) for name in names.split()}
