"""The doors and open walls that join rooms."""

import math
from typing import Literal, NamedTuple

import numpy as np
import shapely

from audit.scene.reader import Scene
from audit.words.vocabulary import DOORS
from navmesh.packed import Floats
from navmesh.slicing import slice_solids
from standing_poses.world import STATIC

# Rooms this close are neighbours: the thickness of a wall.
_WALL_M = 0.15
_LEAST_OPENING_M = 0.3


class Link(NamedTuple):
    kind: Literal["door", "doorframe", "open"]
    rooms: list[int]
    owner: int | None
    span: Floats


def find_links(scene: Scene) -> list[Link]:
    polygons = np.array([room.polygon for room in scene.floor.rooms])
    doors = [
        link
        for owner, item in enumerate(scene.items)
        if item.type in DOORS and item.copy_of is None and item.identity.source != "objaverse"
        if len(item.solids) and (link := _door(scene, owner, polygons))
    ]
    # A leaf and its frame may be two objects, and are one way through.
    leaves = [link.span.reshape(2, 2).mean(axis=0) for link in doors if link.kind == "door"]
    doors = [
        link
        for link in doors
        if link.kind == "door"
        or all(math.dist(link.span.reshape(2, 2).mean(axis=0), at) > 2 * _WALL_M for at in leaves)
    ]
    return doors + _open_walls(scene, polygons, doors)


def _door(scene: Scene, owner: int, polygons: np.ndarray) -> Link | None:
    world, item = scene.world, scene.items[owner]
    closed = {k: 0 for k, joint in enumerate(scene.joints) if joint.owner == owner}
    frame = item.solids[world.carriers[item.solids] == STATIC]
    points = world.posed(frame if len(frame) else item.solids, closed).points[:, :2]
    axes = np.array([[np.cos(item.yaw), np.sin(item.yaw)], [-np.sin(item.yaw), np.cos(item.yaw)]])
    local = points @ axes.T
    low, high = local.min(axis=0), local.max(axis=0)
    ends = np.tile((low + high) / 2, (2, 1))
    long = (high - low).argmax()
    ends[:, long] = low[long], high[long]
    span = ends @ axes
    distances = shapely.distance(polygons, shapely.Point(span.mean(axis=0)))
    rooms = [
        int(k)
        for k in np.argsort(distances.round(3), kind="stable")[:2]
        if distances[k] < 2 * _WALL_M
    ]
    kind: Literal["door", "doorframe"] = "doorframe" if item.type == "Doorframe" else "door"
    return Link(kind, rooms, owner, span.ravel()) if rooms else None


def _open_walls(scene: Scene, polygons: np.ndarray, doors: list[Link]) -> list[Link]:
    world = scene.world
    is_wall = np.array([item.kind == "structure" for item in scene.items], bool)
    walls = world.solids.take(np.flatnonzero(is_wall[world.owners]))
    outlines = slice_solids(walls, world.floor_z + 0.3, world.floor_z + 1.0)[0]
    barriers = np.array(
        [*outlines.hulls(), *(shapely.LineString(d.span.reshape(2, 2)) for d in doors)]
    )
    tree, links = shapely.STRtree(barriers), []
    for one, other in shapely.STRtree(polygons).query(polygons, "dwithin", 0.01).T.tolist():
        if one >= other:
            continue
        shared = polygons[one].boundary & polygons[other].buffer(0.01, join_style="mitre")
        near = barriers[tree.query(shared, "dwithin", 0.05)]
        # A doorway with no frame is a gap in the wall, and so an open stretch like any other.
        free = shared - shapely.union_all(
            shapely.buffer(near, 0.05, cap_style="square", join_style="mitre")
        )
        if free.length < _LEAST_OPENING_M:
            continue
        for line in shapely.get_parts(shapely.simplify(shapely.line_merge(free), 0.02)):
            corners = shapely.get_coordinates(line)
            for span in np.hstack([corners[:-1], corners[1:]]):
                if np.hypot(*(span[2:] - span[:2])) > _LEAST_OPENING_M:
                    links.append(Link("open", [one, other], None, span))
    return links
