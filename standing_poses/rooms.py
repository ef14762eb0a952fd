"""Where to stand in each room, and the widest robot that gets to each room and door."""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely

from navmesh.bottlenecks import Bottleneck, find_bottlenecks
from navmesh.obstacles import FLOOR_EDGE, clearances, footprint_gaps
from navmesh.packed import Flags, Floats
from standing_poses.finder import Finder
from standing_poses.fitting import COMFORT_M, FOOTPRINT_MARGIN_M, MOST_YAW
from standing_poses.results import Failure, Reason, Solution, Stance, Target
from standing_poses.search import MOST_CLEARANCE_M, MOST_STANCES
from standing_poses.spots import Floorplan, Spots

# For a room with no free floor, which still has a widest place.
_LATTICE_M = 0.125
_MANY_SPOTS = 300
# Nearer than this to a room's centre, there is no point in facing it.
_CENTRAL_M = 0.3
_TURNS = np.radians([0, *(sign * 10 * k for k in range(1, 10) for sign in (1, -1))])
# The columns of a table of places, after x and y.
_FIT, _ISLAND = 2, 3
# A room is judged by its few most open places, which lie at least this far apart.
_PLACES_PER_ROOM, _PLACES_APART_M = 4, 1.0


class RoomAccess(NamedTuple):
    """A pose or a failure for each room, and bottlenecks whose `sources` are objects."""

    outcomes: list[Solution | Failure]
    rooms: list[Bottleneck]
    doorways: list[Bottleneck]


def find_room_access(finder: Finder, structural: Flags, spans: Floats) -> RoomAccess:
    """`structural` tells, by object, walls from what could be moved or opened.

    `spans` has a row of x0, y0, x1, y1 for each door or open wall.
    """
    floorplan = finder.floorplan
    places = [_open_places(finder, room) for room in range(len(floorplan.rooms))]
    outcomes = [_room_pose(finder, room, rows) for room, rows in enumerate(places)]
    goals = [_spread(rows) for rows in places] + [_widest_point(floorplan, door) for door in spans]
    every = np.concatenate([np.empty((0, 4)), *places])
    on_main = every[every[:, _ISLAND] == 0]
    if not len(on_main):  # With no main island, nothing can get anywhere.
        none = [Bottleneck(0.0, (0.0, 0.0), ())] * len(goals)
        return RoomAccess(outcomes, none[: len(places)], none[len(places) :])
    start = on_main[on_main[:, _FIT].argmax(), :2].copy()
    necks = iter(_bottlenecks(finder, structural, start, np.concatenate(goals)))
    widest = [max(islice(necks, len(rows)), key=lambda neck: neck.radius_m) for rows in goals]
    for room, outcome in enumerate(outcomes):
        if isinstance(outcome, Failure):
            blockers = tuple(sorted(set(widest[room].sources) - {FLOOR_EDGE}))
            outcomes[room] = Failure(outcome.target, "room", outcome.reason, blockers)
    return RoomAccess(outcomes, widest[: len(places)], widest[len(places) :])


def _bottlenecks(
    finder: Finder, structural: Flags, start: Floats, places: Floats
) -> list[Bottleneck]:
    """The narrowest gap on the widest way from `start` to each place."""
    mesh = finder.floorplan.mesh
    owners = np.append(finder.world.owners, FLOOR_EDGE)[mesh.obstacles.sources]
    obstacles, lasting = (
        mesh.obstacles._replace(sources=owners),
        np.append(structural, True)[owners],
    )
    on_main, necks = mesh.island(places[:, :2]) == 0, dict[int, Bottleneck]()
    # Within the main island, only the obstacles that border it can be the narrowest.
    for rows, which in ((on_main, mesh.bordering), (~on_main, np.arange(len(owners)))):
        if rows.any():
            found = find_bottlenecks(obstacles, start, places[rows, :2], lasting, which)
            necks |= dict(zip(np.flatnonzero(rows).tolist(), found, strict=True))
    # The disk must also fit inside the room itself, which an open wall does not stop it leaving.
    return [
        necks[row] if necks[row].radius_m <= fit else Bottleneck(fit, (x, y), ())
        for row, (x, y, fit, _) in enumerate(places.tolist())
    ]


def _open_places(finder: Finder, room: int) -> Floats:
    """Rows of x, y, the largest disk that fits there inside the room, and island; largest first."""
    mesh, polygon = finder.floorplan.mesh, finder.floorplan.rooms[room]
    xy = _spots_of(finder.spots, room)
    if not len(xy):
        left, bottom, right, top = polygon.bounds
        lattice = np.mgrid[left:right:_LATTICE_M, bottom:top:_LATTICE_M].reshape(2, -1).T
        xy = np.vstack([lattice, shapely.point_on_surface(polygon).coords]).round(3)
        xy = xy[shapely.intersects_xy(polygon, *xy.T)]
    inside = shapely.distance(polygon.boundary, shapely.points(xy))
    fits = np.minimum(clearances(mesh.obstacles, xy, np.inf), inside).round(4)
    off_centre = np.hypot(*(xy - polygon.centroid.coords[0]).T).round(4)
    return np.column_stack([xy, fits, mesh.island(xy)])[np.lexsort((off_centre, -fits))]


def _spots_of(spots: Spots, room: int) -> Floats:
    """In a large room, a sparse choice of the roomy spots is as good as all of them."""
    own = np.flatnonzero(spots.rooms == room)
    xy = spots.xy[own]
    if len(own) <= _MANY_SPOTS:
        return xy
    roomy, on_main = spots.clearances[own] == spots.clearances[own].max(), spots.islands[own] == 0
    chosen = roomy & (np.rint(xy * 10) % 2 == 0).all(axis=1)
    if not chosen.any():
        return xy
    return xy[chosen if (chosen & on_main).any() else chosen | on_main]


def _spread(places: Floats) -> Floats:
    """The best place on the main island, and the best few anywhere."""
    chosen = [places[places[:, _ISLAND] == 0][:1]]
    for _ in range(_PLACES_PER_ROOM):
        chosen.append(places[:1])
        places = _away_from_first(places)
    return np.concatenate(chosen)


def _away_from_first(places: Floats) -> Floats:
    return places[np.hypot(*(places[:, :2] - places[:1, :2]).T) > _PLACES_APART_M]


def _widest_point(floorplan: Floorplan, door: Floats) -> Floats:
    xy = door[:2] + np.linspace(0, 1, 101)[:, None] * (door[2:] - door[:2])
    fits = clearances(floorplan.mesh.obstacles, xy, np.inf)
    return np.append(xy[fits.argmax()], [np.inf, 0])[None]


def _room_pose(finder: Finder, room: int, places: Floats) -> Solution | Failure:
    target, centre = Target("room", room), finder.floorplan.rooms[room].centroid.coords[0]
    # A robot that only pokes through the doorway has not entered the room.
    free = places[(places[:, _ISLAND] >= 0) & (places[:, _FIT] >= finder.robot.radius_m - 0.005)]
    if not len(free):
        return Failure(target, "room", Reason.TOO_FAR)
    free = free[np.argsort(free[:, _ISLAND] > 0, kind="stable")]
    stances, island, reason = list[Stance](), 0, Reason.NO_FOOTPRINT
    while len(free) and len(stances) < MOST_STANCES:
        x, y, _, here = free[0].tolist()
        stance = _stance_facing(finder, x, y, centre)
        if stance is None:
            free = free[1:]
        elif here == 0 and not finder.has_way(stance.se2, {}):
            reason, free = Reason.NO_WAY, _away_from_first(free)
        else:
            stances.append(stance)
            island, free = int(here), _away_from_first(free[free[:, _ISLAND] == here])
    if not stances:
        return Failure(target, "room", reason)
    return Solution(target, "room", stances, {}, island)


def _stance_facing(finder: Finder, x: float, y: float, centre: tuple[float, ...]) -> Stance | None:
    """Turned as little from `centre` as leaves some room. The hand stays over the base."""
    robot, dx, dy = finder.robot, centre[0] - x, centre[1] - y
    facing = math.atan2(dy, dx) if math.hypot(dx, dy) > _CENTRAL_M else 0.0
    yaws = ((facing + _TURNS + math.pi) % math.tau - math.pi).round(3).clip(-MOST_YAW, MOST_YAW)
    poses = np.column_stack([np.full(len(yaws), x), np.full(len(yaws), y), yaws])
    obstacles = finder.floorplan.mesh.obstacles
    gaps = footprint_gaps(obstacles, poses, robot.half_footprint_m, MOST_CLEARANCE_M)
    best = int((gaps >= min(gaps.max(), COMFORT_M)).argmax())
    if gaps[best] < FOOTPRINT_MARGIN_M:
        return None
    lowest, highest = finder.hand_range
    hand = x, y, round(min(max(finder.world.floor_z + robot.height_m / 2, lowest), highest), 3)
    return Stance(x, y, float(yaws[best]), float(gaps[best]), hand, float(finder.body.shoulders[2]))
