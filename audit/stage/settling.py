"""Lets a thing down at one spot, and says whether it would lie there as asked, and stay."""

import math

import numpy as np
import shapely

from audit.stage.contents import Contents, Placed, Subject
from audit.stage.places import NEXT_TO_M, Region
from audit.stage.refusals import Refusal, Why
from audit.stage.restless import WIDEST_STIR_M
from audit.things.resting import Rest
from navmesh.packed import Flags, Floats, Ints, Packed, bounds_of
from standing_poses.dropping import fall, is_steady, rotation_about, shifted, within
from standing_poses.rays import NO_HIT, first_hits
from standing_poses.sweeps import sweep
from standing_poses.world import STATIC

UP = np.array([0.0, 0.0, 1.0])
# Volumes are drawn loosely, so a thing is let down from each of these heights over the lowest face
# until it starts clear, and may land this far under it.
_LIFTS_M, _SUNKEN_M = (0.05, 0.015, 0.003, -0.012), 0.05
# What is left between a thing and all but its support. Released colliders have a 1 mm margin.
_GAP_M, _HEADROOM_M = 0.0025, 0.001
# A thing that is further than this from what is under it has not settled.
_SEATED_M = 0.004
# Contacts are as stiff as the lighter body is heavy, so a heavier load sinks in.
_MOST_LOAD = 8.0
# A drawer that is pulled open in a second or two pushes as a slope of about 7° would.
_FIRM_RIDING_RAD, _FIRM_PILED_RAD = math.radians(11), math.radians(6)
# A thing that is in another lies this far under its rim.
_SUNK_IN_M = 0.005
# How far a thing in a drawer may stick out of the drawer's own path.
_RIDER_M = 0.6


def settle(
    contents: Contents, region: Region, subject: Subject, rest: Rest, berth: Floats
) -> Placed | Refusal:
    """`berth` is x, y and yaw. `contents` must not have the thing."""
    world, frame = contents.world, np.eye(4)
    frame[:3, :3], frame[:3, 3] = rotation_about(UP, berth[2]), (*berth[:2], region.surface_z)
    solids, hosts = rest.solids.moved(frame), _pile_of(contents, region)
    box, lifts = bounds_of(solids.boxes), _lifts(contents, region, rest, hosts)
    near = world.near(
        box[:3] - (0.03, 0.03, 0.07), box[3:] + np.array([0.03, 0.03, lifts[0] + 0.05])
    )
    others = world.solids.take(near)
    for lift in lifts:
        fallen, stop = fall(shifted(solids, lift * UP), others, lift + _SUNKEN_M)
        if fallen:
            break
    if stop == NO_HIT:
        return Refusal(Why.NO_SUPPORT)
    support, carrier = int(world.owners[near[stop]]), int(world.carriers[near[stop]])
    if not fallen or (contents.is_thing[support] and support not in hosts):
        return Refusal(Why.NO_ROOM, support)
    frame[2, 3] += lift - fallen
    placed = Placed(
        subject=subject,
        rest=rest,
        frame=frame,
        support=support,
        carrier=carrier,
        on_floor=_is_on_floor(contents, support, frame[2, 3]),
    )
    # It may touch its own pile anywhere, other things nowhere, and furniture only from above.
    is_host, is_thing = np.isin(world.owners[near], hosts), contents.is_thing[world.owners[near]]
    crowding = within(shifted(placed.solids, (_GAP_M + _HEADROOM_M) * UP), others, _GAP_M)
    crowding |= is_thing & within(placed.solids, others, _GAP_M)
    if (crowding := crowding & ~is_host).any():
        return Refusal(Why.NO_ROOM, int(world.owners[near[crowding.argmax()]]))
    if not _lies_as_asked(contents, region, placed):
        return Refusal(Why.ASTRAY)
    bearing = _can_touch(contents, near, subject.shape.masks) & (is_host | ~is_thing)
    if not bearing[stop]:
        return Refusal(Why.NO_SUPPORT, support)
    supports = world.solids.take(near[bearing & (world.carriers[near] == carrier)])
    if not is_steady(placed.solids, placed.centre_of_mass, supports):
        return Refusal(Why.UNSTEADY)
    return (
        _upset(contents, region, placed)
        or _topples(contents, placed)
        or _obstructs(contents, placed)
        or placed
    )


def _is_on_floor(contents: Contents, support: int, bottom: float) -> bool:
    """Or on a rug, or on a thing that lies there."""
    if support in contents.placed:
        return contents.placed[support].on_floor
    if contents.is_thing[support]:
        bottom = contents.solids_of(support).boxes[:, 2].min()
    elif contents.solids_of(support).boxes[:, 5].max() > bottom + 0.05:
        return False  # It is in something, such as a bin.
    return bool(bottom < contents.world.floor_z + contents.original.house.robot.step_m)


def _pile_of(contents: Contents, region: Region) -> list[int]:
    """The host, the things under it, which it may be nested in, and those on it."""
    if not region.pile:
        return []
    below = [owner for owner in contents.under(region.host) if contents.is_thing[owner]]
    return [region.host, *below, *contents.borne_by(region.host)]


def _lifts(contents: Contents, region: Region, rest: Rest, hosts: list[int]) -> list[float]:
    if hosts:
        top = contents.world.solids.boxes[np.isin(contents.world.owners, hosts), 5].max()
        return [float(top) - region.surface_z + 0.001]
    # A thin thing that started under the face could be under the shelf too.
    return [lift for lift in _LIFTS_M if lift > 0 or rest.way.height_m > 0.04]


def _can_touch(contents: Contents, which: Ints, masks: Ints) -> Flags:
    """Whether MuJoCo lets each of the chosen solids meet every one of a thing's."""
    theirs = contents.masks[which]
    meets = (theirs[:, :1] & masks[:, 1]) | (theirs[:, 1:] & masks[:, 0])
    return np.asarray(meets.all(axis=1))


def _lies_as_asked(contents: Contents, region: Region, placed: Placed) -> bool:
    box = bounds_of(placed.solids.boxes)
    if region.pile:
        rim = contents.solids_of(region.host).boxes[:, 5].max()
        is_piled = region.host in (placed.support, *contents.under(placed.support))
        return is_piled and (region.relation == "on" or box[2] < rim - _SUNK_IN_M)
    if region.relation == "next_to":
        is_near = within(placed.solids, contents.solids_of(region.host), NEXT_TO_M).any()
        is_apart = placed.support != region.host and not _roofed(contents, region, placed).any()
        return bool(is_near and is_apart)
    if region.relation == "under":
        return placed.support != region.host and bool(_roofed(contents, region, placed).all())
    return region.within is None or (
        placed.on_floor and region.within.contains(shapely.box(*box[:2], *box[3:5]))
    )


def _roofed(contents: Contents, region: Region, placed: Placed) -> Flags:
    """Whether the host is over its middle, and over each corner of its box."""
    length, width, height, _ = placed.rest.way
    corners = np.array([[0, 0], [1, 1], [1, -1], [-1, 1], [-1, -1]]) * (length / 2, width / 2)
    starts = corners @ placed.frame[:3, :2].T + placed.frame[:3, 3] + height * UP
    return first_hits(contents.solids_of(region.host), starts, starts + 2 * UP)[0] != NO_HIT


def _upset(contents: Contents, region: Region, placed: Placed) -> Refusal | None:
    """Whether it lies on, or close to, a thing that will move as soon as the house is stepped."""
    world, box = contents.world, bounds_of(placed.solids.boxes)
    near = world.near(box[:3] - WIDEST_STIR_M, box[3:] + WIDEST_STIR_M)
    relied_on = {region.host, placed.support, *contents.under(placed.support)}
    for owner in sorted({*world.owners[near].tolist(), *relied_on} - contents.placed.keys()):
        stir = contents.original.stir_m(owner) if world.loose[owner] else 0.0
        if stir and (
            owner in relied_on or within(placed.solids, contents.solids_of(owner), stir).any()
        ):
            return Refusal(Why.RESTLESS, owner)
    return None


def _topples(contents: Contents, placed: Placed) -> Refusal | None:
    """Whether it would fall over in a moving drawer, or bring down the pile that it is put on."""
    world, rest = contents.world, placed.rest
    firm = _FIRM_PILED_RAD if placed.carrier == STATIC else _FIRM_RIDING_RAD
    if placed.carrier != STATIC:
        tilts = (world.parts[part].transforms[:, 2, 2] for part in world.lineage(placed.carrier))
        if any(upright.min() < 0.9999 for upright in tilts):
            return Refusal(Why.UNSTEADY, placed.support)
        if rest.tip_rad < firm and not rest.rolls:
            return Refusal(Why.UNSTEADY)
    for bearer in (placed.support, *contents.under(placed.support)):
        if not contents.is_thing[bearer]:
            break
        weights = [contents.weight_of(owner) for owner in (bearer, *contents.borne_by(bearer))]
        weights.append((placed.subject.shape.mass_kg, placed.centre_of_mass))
        masses, centres = (np.array(column) for column in zip(*weights, strict=True))
        if masses[1:].sum() > _MOST_LOAD * masses[0]:
            return Refusal(Why.TOO_HEAVY, bearer)
        if not _bears(contents, bearer, masses @ centres / masses.sum(), firm):
            return Refusal(Why.UNSTEADY, bearer)
    return None


def _bears(contents: Contents, bearer: int, centre_of_mass: Floats, firm_rad: float) -> bool:
    world, solids = contents.world, shifted(contents.solids_of(bearer), _SEATED_M * UP)
    box = bounds_of(solids.boxes)
    near = world.near(box[:3] - 0.03, box[3:])
    owners = world.owners[near]
    near = near[~contents.is_thing[owners] | np.isin(owners, list(contents.under(bearer)))]
    supports = world.solids.take(near)
    fallen, stop = fall(solids, supports, 2 * _SEATED_M)
    if stop == NO_HIT or not fallen:
        return False
    return is_steady(shifted(solids, -fallen * UP), centre_of_mass, supports, firm_rad)


def _obstructs(contents: Contents, placed: Placed) -> Refusal | None:
    """Whether any part would hit it, or it would hit anything as it rides, on all the way."""
    world, original = contents.world, contents.original
    riding = world.lineage(placed.carrier)
    shut = placed.solids.moved(world.transform(placed.carrier, dict.fromkeys(riding, 0)))
    box = bounds_of(np.vstack([placed.solids.boxes, shut.boxes]))
    boxes = original.swept_boxes
    is_near = ((boxes[:, :3] < box[3:] + _RIDER_M) & (boxes[:, 3:] > box[:3] - _RIDER_M)).all(
        axis=1
    )
    for part in np.flatnonzero(is_near).tolist():
        if part not in riding and (swept := contents.swept(part)).size:
            # What rides on the same part keeps its place beside the thing.
            together = set(world.lineage(part)) & set(riding)
            for solids in (placed.solids,) if together or not riding else (placed.solids, shut):
                if within(solids, swept, _GAP_M).any():
                    return Refusal(Why.IN_THE_WAY, world.parts[part].owner)
    for part in riding:
        if (blocker := _hit_on_the_ride(contents, placed.solids, part)) is not None:
            return Refusal(Why.IN_THE_WAY, blocker)
    return None


def _hit_on_the_ride(contents: Contents, solids: Packed, part: int) -> int | None:
    world, original = contents.world, contents.original
    opened = original.opened_before(part)
    swept = sweep(world, part, original.last_stops[part], opened, solids)
    box = bounds_of(swept.boxes)
    near = world.near(box[:3] - _GAP_M, box[3:] + _GAP_M)
    near = np.union1d(near, np.flatnonzero(np.isin(world.carriers, list(opened))))
    near = near[~contents.carried_by(part)[near]]
    hits = within(swept, world.posed(near, opened), _GAP_M)
    return int(world.owners[near[hits.argmax()]]) if hits.any() else None
