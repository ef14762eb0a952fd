"""A survey's rooms, connections and navmesh as records."""

import math

import numpy as np
import shapely

from audit.survey.addresses import Addresses
from audit.survey.rounding import number, rings, rows, vector
from audit.survey.surveying import Survey
from navmesh.bottlenecks import Bottleneck
from navmesh.obstacles import FLOOR_EDGE
from reports.records.layout import Connection, Island, Narrowest, Navmesh, Room
from standing_poses.results import Solution


def room_records(survey: Survey, addresses: Addresses) -> list[Room]:
    records = []
    for index, room in enumerate(survey.scene.floor.rooms):
        outcome, neck = survey.rooms.outcomes[index], survey.rooms.rooms[index]
        reachable = isinstance(outcome, Solution) and outcome.island == 0
        owners = sorted(set(neck.sources) - {FLOOR_EDGE}, key=addresses.objects.__getitem__)
        narrowest = Narrowest(
            number(2 * neck.radius_m),
            vector(neck.point),
            [addresses.objects[k] for k in owners],
            [survey.scene.items[k].loose for k in owners],
        )
        records.append(
            Room(
                name=addresses.rooms[index],
                type=room.type,
                body=room.body,
                polygon=rings(room.polygon)[0],
                area_m2=number(room.polygon.area),
                widest_radius_m=_widest(neck),
                reachable=reachable,
                narrowest=None if reachable else narrowest,
            )
        )
    return sorted(records, key=lambda room: room.name)


def connection_records(survey: Survey, addresses: Addresses) -> list[Connection]:
    records = []
    for link, neck in zip(survey.links, survey.rooms.doorways, strict=True):
        start, end = sorted([vector(link.span[:2]), vector(link.span[2:])])
        rooms = sorted(addresses.rooms[k] for k in link.rooms)
        owner = None if link.owner is None else addresses.objects[link.owner]
        records.append(
            Connection(
                kind=link.kind,
                rooms=rooms,
                object=owner,
                span=(start, end),
                width_m=number(math.dist(start, end)),
                widest_radius_m=_widest(neck),
            )
        )
    return sorted(records, key=lambda link: (link.rooms, link.span))


def navmesh_record(survey: Survey, addresses: Addresses) -> Navmesh:
    mesh, polygons = survey.mesh, [room.polygon for room in survey.scene.floor.rooms]
    # An island that only pokes through a doorway is not in the room beyond.
    inner = shapely.buffer(polygons, -0.95 * mesh.radius, join_style="mitre")
    islands = []
    for island in mesh.islands:
        shapely.prepare(island)
        inside = shapely.intersects(island, inner)
        inside = inside if inside.any() else shapely.intersects(island, polygons)
        sizes = (shapely.get_num_coordinates(shapely.get_rings(island)) - 1).tolist()
        islands.append(
            Island(
                number(island.area, 4),
                sorted(addresses.rooms[k] for k in np.flatnonzero(inside)),
                sizes,
            )
        )
    return Navmesh(number(mesh.area_m2), islands, rows(mesh.vertices), rows(mesh.triangles))


def _widest(neck: Bottleneck) -> float:
    return math.floor(neck.radius_m * 1000 + 1e-3) / 1000
