"""Whether the robot can reach a placed thing, see it and lift it out, and get about as before."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely
from msgspec.structs import replace as changed

from audit.house import approaches
from audit.stage.contents import Contents, Placed, View
from audit.stage.places import Region
from audit.stage.refusals import Refusal, Why
from audit.stage.settling import UP
from navmesh.packed import Floats, Packed, bounds_of, join, pack
from reports.records.geometry import touches
from reports.records.poses import Pose
from standing_poses.dropping import free_run, shifted
from standing_poses.questions import Aim
from standing_poses.reaching import reached_columns
from standing_poses.results import NO_FRONT, Reason, Site
from standing_poses.sight import can_see
from standing_poses.spots import NO_ROOM
from standing_poses.world import Opened, apply

_DIRECTIONS = np.array(
    [
        (0, 0, 1),
        *((math.cos(turn), math.sin(turn), 0.3) for turn in np.arange(0.05, 6, math.pi / 4)),
    ]
)
# Of the nine points on a thing, so many must be in sight, through no gap narrower than this.
_ENOUGH_SEEN, _SEAM_M = 3, 0.004
# What lies under furniture is seen from further off, if at all.
_LOOK_UNDER_M = 4.0
# A pose serves what lies no further to the side than this.
_AHEAD_COS = math.cos(math.radians(60))
# A thing is out once it has been raised so far, or drawn back to the robot.
_RAISED_M = 0.3
_SLIVER_M2 = 0.01
# More than half a thing, and the travel of a drawer that it lies in.
_NEAR_M = 1.0


def serve(contents: Contents, region: Region, placed: Placed, in_sight: bool) -> Placed | Refusal:
    """The same, with the pose that reaches it and the view of it."""
    if refusal := _blocks_robot(contents, placed) or _hides(contents, placed):
        return refusal
    refusal, on_it = Refusal(Why.UNREACHED), _points_on(placed.solids)
    for poses in _by_what_is_open(region.poses):
        opened = contents.original.opened(poses[0].joint_values if poses else {})
        carried = contents.world.transform(placed.carrier, opened)
        points = apply(carried, on_it)
        for pose in _reaching(contents, region, placed, points, poses, opened):
            view = _view(contents, region, pose, points, opened)
            if in_sight and view is None:
                refusal = max(refusal, Refusal(Why.UNSEEN), key=Refusal.rank)
            elif not _comes_out(contents, region, placed.solids.moved(carried), pose, opened):
                refusal = Refusal(Why.TRAPPED)
            else:
                return replace(placed, pose=pose, view=view)
    return refusal


def _points_on(solids: Packed) -> Floats:
    """Just inside its colliders, at its top and all round its rim, and clear of the surface."""
    box = bounds_of(solids.boxes)
    scaled = (solids.points - box[:3]) / np.maximum(box[3:] - box[:3], 1e-6)
    corners = (scaled @ _DIRECTIONS.T).argmax(axis=0)
    pieces = np.searchsorted(solids.starts, corners, side="right") - 1
    middles = np.array([solids.shape(piece).mean(axis=0) for piece in pieces])
    points = middles + np.array([0.0, *[0.8] * 8])[:, None] * (solids.points[corners] - middles)
    points[:, 2] = np.maximum(points[:, 2], box[2] + 0.75 * _SEAM_M)
    return np.asarray(points)


def _by_what_is_open(poses: list[Pose]) -> list[list[Pose]]:
    groups: dict[tuple[tuple[str, float], ...], list[Pose]] = {}
    for pose in poses:
        groups.setdefault(tuple(sorted(pose.joint_values.items())), []).append(pose)
    return list(groups.values()) or [[]]


def _reaching(
    contents: Contents,
    region: Region,
    placed: Placed,
    points: Floats,
    poses: list[Pose],
    opened: Opened,
) -> Iterator[Pose]:
    """The scan's own poses that reach it, since their costs are known, and then new ones."""
    original = contents.original
    finder, house = original.finder, original.house
    aim = finder.aim(points[:, None], house.robot.reach_m, opened, [])
    if isinstance(aim, Reason):
        return
    aim = _with_pile(contents, aim, placed, opened)
    underfoot = _underfoot(contents, placed)
    for pose in itertools.chain(
        _stored(contents, aim, poses), _found(contents, aim, poses, opened)
    ):
        if not touches(underfoot, house.robot, pose.xy, pose.yaw):
            volume = region.address if region.address in house.volumes else None
            yield changed(pose, target=placed.subject.id, volume=volume, covers=None)


def _with_pile(contents: Contents, aim: Aim, placed: Placed, opened: Opened) -> Aim:
    """The arm passes small things, but not the bowl that this lies deep in."""
    pile = [k for k in (placed.support, *contents.under(placed.support)) if contents.is_thing[k]]
    which = np.flatnonzero(np.isin(contents.world.owners, pile))
    if not pile or contents.world.solids.boxes[which, 5].max() < placed.solids.boxes[:, 5].max():
        return aim
    solids = join(aim.goal.solids, contents.world.posed(which, opened))
    order = np.arange(solids.size)
    goal = aim.goal._replace(solids=solids, order=order, blame=order * 0)
    return Aim(goal, np.append(aim.owners, contents.world.owners[which]))


def _stored(contents: Contents, aim: Aim, poses: list[Pose]) -> Iterator[Pose]:
    shoulders, points = contents.original.finder.body.shoulders, aim.goal.points[:, 0]
    for pose in (each for stored in poses for each in approaches(stored)):
        offsets = points[:, :2] - pose.xy
        ahead = offsets @ (math.cos(pose.yaw), math.sin(pose.yaw)) > _AHEAD_COS * np.hypot(
            *offsets.T
        )
        for shoulder in shoulders if ahead.any() else ():
            # The search takes two heights at the least.
            reached = ahead & reached_columns(aim.goal, pose.x, pose.y, np.full(2, shoulder))
            if reached.any():
                x, y, z = points[reached.argmax()].tolist()
                yield changed(
                    pose,
                    point=(x, y, z),
                    shoulder_m=_above(contents, shoulder),
                    alternatives=[],
                )
                break


def _found(contents: Contents, aim: Aim, poses: list[Pose], opened: Opened) -> Iterator[Pose]:
    finder, house = contents.original.finder, contents.original.house
    last = house.usability.opening_order(poses[0])[-1:] if poses else []
    previous = house.pose(last[0].id, "open").se2 if last else None
    question = finder.to_reach(Site(NO_ROOM, NO_FRONT), aim, opened, previous)
    answer = finder.ask(question)
    for stance in answer.stances if answer else ():
        pose = Pose(
            target="",
            purpose="reach",
            x=stance.x,
            y=stance.y,
            yaw=stance.yaw,
            point=stance.point,
            shoulder_m=_above(contents, stance.shoulder_z),
            clearance_m=round(stance.clearance_m, 3),
            joint_values=poses[0].joint_values if poses else {},
            island=0,
            usable=True,
            volume=poses[0].volume if poses else None,
            covers=None,
            alternatives=[],
            drivable=True,
        )
        if house.usability.fault(pose) is None:
            yield pose


def _above(contents: Contents, z: float) -> float:
    return round(float(z) - contents.world.floor_z, 4)


def _seen(contents: Contents, view: View, more: Packed | None = None, own: int = -1) -> Floats:
    """For each eye, how many of the points it sees. Glass and the thing itself hide nothing."""
    solids, world = contents.posed(view.opened), contents.world
    ends = np.vstack([view.eye.reshape(-1, 3), view.points])
    low, high = ends.min(axis=0) - _SEAM_M, ends.max(axis=0) + _SEAM_M
    near = ((solids.boxes[:, :3] <= high) & (solids.boxes[:, 3:] >= low)).all(axis=1)
    solids = solids.take(np.flatnonzero(near & ~world.glass & (world.owners != own)))
    solids = join(solids, more) if more else solids
    return can_see(solids, view.eye[..., None, :], view.points, seam_m=_SEAM_M).sum(axis=-1)


def _view(
    contents: Contents, region: Region, pose: Pose, points: Floats, opened: Opened
) -> View | None:
    finder, spots = contents.original.finder, np.array([pose.xy])
    if region.relation == "under":
        distances = np.hypot(*(finder.spots.xy - points[0, :2]).T)
        near = np.flatnonzero((finder.spots.islands == 0) & (distances < _LOOK_UNDER_M))
        spots = np.vstack([spots, finder.spots.xy[near[distances[near].argsort()][::12]]])
    height = contents.world.floor_z + finder.robot.eye_m
    # Well in from its rim, so that a sliver does not count.
    inner = points + (points.mean(axis=0) - points) * (0.35, 0.35, 0)
    view = View(np.column_stack([spots, np.full(len(spots), height)]), inner, opened)
    sees = _seen(contents, view) >= _ENOUGH_SEEN
    return view._replace(eye=view.eye[sees.argmax()]) if sees.any() else None


def _hides(contents: Contents, placed: Placed) -> Refusal | None:
    """A pile's upper things may hide its lower ones."""
    pile = {placed.support, *contents.under(placed.support)}
    middle = placed.frame[:2, 3]
    for owner, earlier in contents.placed.items():
        view = earlier.view
        if view is None or owner in pile:
            continue
        if math.dist(middle, view.points[0, :2]) < math.dist(view.eye, view.points[0]) + _NEAR_M:
            solids = placed.solids.moved(contents.world.transform(placed.carrier, view.opened))
            is_between = not can_see(solids, view.eye, view.points, seam_m=_SEAM_M).all()
            if is_between and _seen(contents, view, solids, owner) < _ENOUGH_SEEN:
                return Refusal(Why.HIDES, owner)
    return None


def _comes_out(
    contents: Contents, region: Region, solids: Packed, pose: Pose, opened: Opened
) -> bool:
    """Whether it can be raised a little or as far as it goes, drawn back, and raised clear."""
    world, box = contents.world, bounds_of(solids.boxes)
    everything, middle = contents.posed(opened), (box[:2] + box[3:5]) / 2
    apart = np.maximum(everything.boxes[:, :3] - box[3:], box[:3] - everything.boxes[:, 3:])
    near = (apart < contents.original.house.robot.reach_m).all(axis=1)
    others = everything.take(np.flatnonzero(near & ~contents.is_thing[world.owners]))
    solids = shifted(solids, 0.002 * UP)
    headroom = free_run(solids, others, _RAISED_M * UP)[0] * _RAISED_M
    if headroom == _RAISED_M:
        return True
    back = complex(*(pose.xy - middle))
    squarely = np.exp(1j * region.space.yaw) * np.array([1, 1j, -1, -1j])
    ways = [back, *(abs(back) * way for way in squarely if (way / back).real > 0)]
    for rise, way in itertools.product((0.0, max(headroom - 0.002, 0.0)), ways):
        raised, run = shifted(solids, rise * UP), np.array([way.real, way.imag, 0.0])
        share = free_run(raised, others, run)[0]
        drawn = shifted(raised, 0.98 * share * run)
        if share == 1 or free_run(drawn, others, _RAISED_M * UP)[0] == 1:
            return True
    return False


def _underfoot(contents: Contents, *more: Placed) -> Packed:
    """The outlines of the placed things that the base could run into."""
    floor_z, robot = contents.world.floor_z, contents.original.house.robot
    boxes = [
        bounds_of(each.solids.boxes) for each in (*contents.placed.values(), *more) if each.on_floor
    ]
    standing = [box for box in boxes if box[5] > floor_z + robot.step_m]
    return pack([box[[[0, 1], [3, 1], [3, 4], [0, 4]]] for box in standing], 2)


def _blocks_robot(contents: Contents, placed: Placed) -> Refusal | None:
    """A thing on the floor may lengthen a trip, but takes no pose and cuts off no floor."""
    if not placed.on_floor or not (outlines := _underfoot(contents, placed)).size:
        return None
    original, robot = contents.original, contents.original.house.robot
    poses = [each.pose for each in contents.placed.values() if each.pose]
    poses += original.house.usability.usable_poses
    near = placed.rest.way.length_m + 2 * robot.turning_radius_m
    spots = [
        each.xy
        for pose in poses
        if math.dist(pose.xy, placed.frame[:2, 3]) < near + 1
        for each in approaches(pose)
    ]
    taken = shapely.union_all(outlines.hulls()).buffer(robot.turning_radius_m, quad_segs=4)
    left = shapely.get_parts(original.free_floor.difference(taken))
    is_cut = np.count_nonzero(shapely.area(left) > _SLIVER_M2) > 1
    takes_a_pose = shapely.contains_xy(taken, np.reshape(spots, (-1, 2))).any()
    return Refusal(Why.BLOCKS_ROBOT) if is_cut or takes_a_pose else None
