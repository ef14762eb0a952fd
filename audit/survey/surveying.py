"""Asks the geometry every question that a manifest answers."""

from dataclasses import dataclass

import numpy as np

from audit.scene.reader import Scene
from audit.survey.connections import Link, find_links
from audit.survey.roles import Role, find_roles
from audit.survey.storage import Storage
from navmesh import NavMesh, Robot, bake
from navmesh.packed import Floats
from standing_poses.finder import Finder
from standing_poses.gaps import Gap, find_gaps
from standing_poses.resting import FLOOR
from standing_poses.results import Poses, Site, Thing
from standing_poses.rooms import RoomAccess, find_room_access
from standing_poses.spots import Floorplan
from standing_poses.targets import Targets, find_poses
from standing_poses.world import STATIC

# Furniture that covers less floor than this hides nothing under it.
_LEAST_COVER_M2 = 0.35
_LARGE_THING_M = 0.12
_COMPASS = np.array([[1.0, 0.1, -1.0, -0.1], [-0.1, 1.0, 0.1, -1.0]])


@dataclass
class Survey:
    scene: Scene
    storage: Storage
    robot: Robot
    roles: list[Role]
    links: list[Link]
    mesh: NavMesh
    poses: Poses
    rooms: RoomAccess
    gaps: list[Gap]


def survey(scene: Scene, storage: Storage, robot: Robot) -> Survey:
    world, floor = scene.world, scene.floor
    roles, links = find_roles(scene, storage), find_links(scene)
    mesh = bake(floor.region, world.solids, robot.radius_m, robot.height_m, robot.step_m, floor.z)
    doorways = np.array([link.span for link in links if link.kind != "open"]).reshape(-1, 4)
    finder = Finder(world, Floorplan(mesh, [room.polygon for room in floor.rooms], doorways), robot)
    sites = [Site(*pair) for pair in zip(storage.nearest_rooms, storage.fronts, strict=True)]
    things = [
        _thing(scene, storage, k) for k, item in enumerate(scene.items) if item.kind == "pickup"
    ]
    levers = [k for k, role in enumerate(roles) if role == "lever"]
    poses = find_poses(
        finder, Targets(sites, storage.volumes, storage.access, storage.travels, things, levers)
    )
    structural = np.array([item.kind == "structure" for item in scene.items], bool)
    rooms = find_room_access(
        finder, structural, np.array([link.span for link in links]).reshape(-1, 4)
    )
    covers = {
        owner: item.yaw
        for owner, item in enumerate(scene.items)
        if item.kind == "furniture" and len(item.solids) and item.box is not None
        if np.prod(item.box[3:5] - item.box[:2]) > _LEAST_COVER_M2 and item.box[2] < floor.z + 0.3
    }
    return Survey(
        scene, storage, robot, roles, links, mesh, poses, rooms, find_gaps(finder, covers, sites)
    )


def _thing(scene: Scene, storage: Storage, owner: int) -> Thing:
    item, world = scene.items[owner], scene.world
    grasps = _grasps(scene, owner)
    rest, enclosure = storage.rests.get(owner), storage.enclosures.get(owner)
    support = rest.support if rest and rest.support != FLOOR else None
    host, carrier = (
        (None, STATIC)
        if support is None
        else (int(world.owners[support]), int(world.carriers[support]))
    )
    if rest and rest.volume is not None:
        host, carrier = storage.volumes[rest.volume].owner, storage.volumes[rest.volume].carrier
    # A thing in a bowl on a table is reached from the table's pose.
    for _ in range(4):
        under = (
            storage.rests.get(host)
            if host is not None and world.small[host] and not (enclosure and enclosure.guards)
            else None
        )
        if under is None or under.support in (None, FLOOR):
            break
        enclosure = storage.enclosures.get(host or 0, enclosure)
        host, carrier = int(world.owners[under.support]), int(world.carriers[under.support])
    return Thing(owner, grasps, host, enclosure, carrier)


def _grasps(scene: Scene, owner: int) -> Floats:
    """Its middle and, if it is large, points most of the way to its ends; each also at its top."""
    item = scene.items[owner]
    box = np.tile(item.centre, 2) if item.box is None else item.box
    middle = columns = (box[:3] + box[3:])[None] / 2
    if len(item.solids) and (box[3:5] - box[:2]).max() > _LARGE_THING_M:
        points = scene.world.solids.take(item.solids).points
        ends = points[(points[:, :2] @ _COMPASS).argmax(axis=0)]
        columns = np.vstack([middle, middle + 0.6 * (ends - middle)])
    grasps = np.repeat(columns[:, None], 2, axis=1)
    grasps[:, :, 2] = middle[0, 2], box[5] - min(0.005, (box[5] - box[2]) / 4)
    return grasps
