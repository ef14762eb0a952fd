"""Asks the geometry every question that a manifest answers."""

from dataclasses import dataclass

import numpy as np

from audit.scene.reader import Scene
from audit.survey.connections import Link, find_links
from audit.survey.cover import Cover, find_cover
from audit.survey.roles import Role, find_roles
from audit.survey.storage import Storage
from audit.survey.things import find_things
from navmesh import AuditError, NavMesh, Robot, bake
from standing_poses.finder import Finder
from standing_poses.gaps import Gap, find_gaps
from standing_poses.results import Outcomes, Site, Targets
from standing_poses.rooms import RoomAccess, find_room_access
from standing_poses.spots import Floorplan
from standing_poses.targets import find_poses

# The table of costs grows with the square of this. A ten-room house has about 250.
MAX_TARGETS = 4000
# Furniture that covers less floor than this, or hangs higher, hides nothing under it.
_LEAST_COVER_M2, _HIGHEST_COVER_M = 0.35, 0.3


@dataclass
class Survey:
    scene: Scene
    storage: Storage
    robot: Robot
    roles: list[Role]
    links: list[Link]
    mesh: NavMesh
    poses: Outcomes
    rooms: RoomAccess
    gaps: list[Gap]
    cover: Cover


def survey(scene: Scene, storage: Storage, robot: Robot) -> Survey:
    world, floor = scene.world, scene.floor
    targets = len(storage.volumes) + len(scene.joints) + int(world.small.sum())
    if targets > MAX_TARGETS:
        raise AuditError(
            f"{scene.files.xml} has {targets:,} receptacle volumes, joints and things to pick up, "
            f"past the limit of {MAX_TARGETS:,}."
        )
    roles, links = find_roles(scene, storage), find_links(scene)
    mesh = bake(floor.region, world.solids, robot.radius_m, robot.height_m, robot.step_m, floor.z)
    doorways = np.array([link.span for link in links if link.kind != "open"]).reshape(-1, 4)
    finder = Finder(world, Floorplan(mesh, [room.polygon for room in floor.rooms], doorways), robot)
    sites = [Site(*pair) for pair in zip(storage.nearest_rooms, storage.fronts, strict=True)]
    things = find_things(scene, storage)
    movable = [k for k, role in enumerate(roles) if role in ("door", "drawer", "lid", "lever")]
    poses = find_poses(
        finder, Targets(sites, storage.volumes, storage.access, storage.travels, things, movable)
    )
    structural = np.array([item.kind == "structure" for item in scene.items], bool)
    spans = np.array([link.span for link in links]).reshape(-1, 4)
    rooms = find_room_access(finder, structural, spans)
    gaps = find_gaps(finder, _covers(scene), sites)
    cover = find_cover(scene, storage, finder.spots.xy, robot.eye_m)
    return Survey(scene, storage, robot, roles, links, mesh, poses, rooms, gaps, cover)


def _covers(scene: Scene) -> dict[int, float]:
    """The furniture that things can hide under, with its yaw."""
    return {
        owner: item.square_yaw(scene.world.solids)
        for owner, item in enumerate(scene.items)
        if item.kind == "furniture" and len(item.solids) and item.box is not None
        if np.prod(item.box[3:5] - item.box[:2]) > _LEAST_COVER_M2
        if item.box[2] < scene.floor.z + _HIGHEST_COVER_M
    }
