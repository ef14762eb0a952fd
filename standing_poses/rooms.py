"""Where to stand in each room, and the widest robot that gets to each room and door."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from navmesh.bottlenecks import Bottleneck, find_bottlenecks
from navmesh.obstacles import FLOOR_EDGE, clearances, footprint_gaps
from navmesh.packed import Flags, Floats
from standing_poses.finder import Finder
from standing_poses.results import Failure, Pose, Reason, Stance, Target
from standing_poses.search import FOOTPRINT_MARGIN_M
from standing_poses.spots import Floorplan

_LATTICE_M = 0.25
# A room is judged by its few most open places, which lie at least this far apart.
_PLACES_PER_ROOM, _PLACES_APART_M = 4, 1.0


class RoomAccess(NamedTuple):
    """A pose or a failure for each room, and bottlenecks whose `sources` are objects."""

    outcomes: list[Pose | Failure]
    rooms: list[Bottleneck]
    doorways: list[Bottleneck]


def find_room_access(finder: Finder, structural: Flags, spans: Floats) -> RoomAccess:
    """`structural` tells, by object, walls from what could be moved or opened.

    `spans` has a row of x0, y0, x1, y1 for each door or open wall.
    """
    plan, world = finder.plan, finder.world
    places = [_open_places(finder, room) for room in range(len(plan.rooms))]
    outcomes = [_room_pose(finder, room, rows) for room, rows in enumerate(places)]
    goals = [_spread(rows) for rows in places] + [_widest_point(plan, door) for door in spans]
    every = np.concatenate([np.empty((0, 4)), *places])
    on_main = every[every[:, 3] == 0]
    if not len(on_main):  # With no main island, nothing can get anywhere.
        none = [Bottleneck(0.0, (0.0, 0.0), ())] * len(goals)
        return RoomAccess(outcomes, none[: len(places)], none[len(places) :])
    obstacles, flat = plan.mesh.obstacles, np.concatenate(goals)
    owners = np.append(world.owners, FLOOR_EDGE)[obstacles.sources]
    start = on_main[on_main[:, 2].argmax(), :2].copy()
    lasting = np.append(structural, True)[owners]
    owned, necks = obstacles._replace(sources=owners), dict[int, Bottleneck]()
    within = plan.mesh.island(flat[:, :2]) == 0
    for rows, which in ((within, plan.mesh.bordering), (~within, np.arange(len(owners)))):
        some = find_bottlenecks(owned, start, flat[rows, :2], lasting, which)
        necks |= dict(zip(np.flatnonzero(rows).tolist(), some, strict=True))
    # The disk must also fit inside the room itself, which an open wall does not stop it leaving.
    found = iter(
        necks[row] if necks[row].radius_m <= fit else Bottleneck(fit, (x, y), ())
        for row, (x, y, fit, _) in enumerate(flat.tolist())
    )
    widest = [max((next(found) for _ in rows), key=lambda neck: neck.radius_m) for rows in goals]
    for room, outcome in enumerate(outcomes):
        if isinstance(outcome, Failure):
            blockers = tuple(sorted(set(widest[room].sources) - {FLOOR_EDGE}))
            outcomes[room] = Failure(outcome.target, "room", outcome.reason, blockers)
    return RoomAccess(outcomes, widest[: len(places)], widest[len(places) :])


def _open_places(finder: Finder, room: int) -> Floats:
    """Rows of x, y, the largest disk that fits there inside the room, and island; largest first."""
    mesh, polygon, spots = finder.plan.mesh, finder.plan.rooms[room], finder.spots
    xy = spots.xy[spots.rooms == room]
    ample = spots.clearances[spots.rooms == room]
    if len(xy) > 300:  # In a roomy room, a sparse choice of the roomy spots is as good.
        sparse = (np.rint(xy * 10) % 2 == 0).all(axis=1) & (ample == ample.max())
        on_main = spots.islands[spots.rooms == room] == 0
        xy = xy[sparse | (on_main & ~(sparse & on_main).any())] if sparse.any() else xy
    if not len(xy):
        left, bottom, right, top = polygon.bounds
        lattice = (
            np.mgrid[left : right : _LATTICE_M / 2, bottom : top : _LATTICE_M / 2].reshape(2, -1).T
        )
        xy = np.vstack([lattice, shapely.point_on_surface(polygon).coords]).round(3)
        xy = xy[shapely.intersects_xy(polygon, *xy.T)]
    inside = shapely.distance(polygon.boundary, shapely.points(xy))
    fits = np.minimum(clearances(mesh.obstacles, xy, np.inf), inside).round(4)
    off_centre = np.hypot(*(xy - polygon.centroid.coords[0]).T).round(4)
    return np.column_stack([xy, fits, mesh.island(xy)])[np.lexsort((off_centre, -fits))]


def _spread(places: Floats) -> Floats:
    chosen = [places[places[:, 3] == 0][:1]]
    for _ in range(_PLACES_PER_ROOM):
        chosen.append(places[:1])
        places = places[np.hypot(*(places[:, :2] - places[:1, :2]).T) > _PLACES_APART_M]
    return np.concatenate(chosen)


def _widest_point(plan: Floorplan, door: Floats) -> Floats:
    xy = door[:2] + np.linspace(0, 1, 101)[:, None] * (door[2:] - door[:2])
    fits = clearances(plan.mesh.obstacles, xy, np.inf)
    return np.append(xy[fits.argmax()], [np.inf, 0])[None]


def _room_pose(finder: Finder, room: int, places: Floats) -> Pose | Failure:
    robot, plan, target = finder.robot, finder.plan, Target("room", room)
    # A robot that only pokes through the doorway has not entered the room.
    free = places[(places[:, 3] >= 0) & (places[:, 2] >= robot.radius_m - 0.005)]
    if not len(free):
        return Failure(target, "room", Reason.TOO_FAR)
    free = free[np.argsort(free[:, 3] > 0, kind="stable")]
    centre, stances, island = plan.rooms[room].centroid, list[Stance](), 0
    hand_z = finder.world.floor_z + min(sum(robot.reach_height_m), robot.height_m) / 2
    hand_z = round(float(np.clip(hand_z, *finder.hand_range)), 3)
    turns = np.radians([0, *(sign * 10 * k for k in range(1, 10) for sign in (1, -1))])
    while len(free) and len(stances) < 4:
        x, y, _, here = free[0].tolist()
        facing = (
            math.atan2(centre.y - y, centre.x - x)
            if centre.distance(shapely.Point(x, y)) > 0.3
            else 0
        )
        yaws = np.clip(((facing + turns + math.pi) % math.tau - math.pi).round(3), -3.141, 3.141)
        poses = np.column_stack([np.full(len(yaws), x), np.full(len(yaws), y), yaws])
        gaps = footprint_gaps(plan.mesh.obstacles, poses, robot.half_footprint_m, 0.5)
        best = int((gaps >= min(gaps.max(), 0.05)).argmax())
        if gaps[best] < FOOTPRINT_MARGIN_M:
            free = free[1:]
            continue
        shoulder = float(finder.body.shoulders[2])
        stances.append(Stance(x, y, float(yaws[best]), float(gaps[best]), (x, y, hand_z), shoulder))
        island = int(here)
        free = free[(free[:, 3] == here) & (np.hypot(*(free[:, :2] - (x, y)).T) > _PLACES_APART_M)]
    if not stances:
        return Failure(target, "room", Reason.NO_FOOTPRINT)
    return Pose(target, "room", stances, {}, island)
