"""A survey's objects, with their joints and volumes, as records."""

import math
from collections import defaultdict

import numpy as np

from audit.mjcf.looks import Looks
from audit.scene.items import Item
from audit.survey.addresses import Addresses
from audit.survey.rounding import number, vector
from audit.survey.states import StateFinder
from audit.survey.surveying import Survey
from reports.records.objects import Joint, Object, Volume
from standing_poses.resting import FLOOR, Rest
from standing_poses.world import STATIC


def object_records(survey: Survey, addresses: Addresses) -> list[Object]:
    scene, storage, world = survey.scene, survey.storage, survey.scene.world
    joints, volumes = defaultdict(list), defaultdict(list)
    looks = Looks(scene.bodies.documents)
    for index, joint in enumerate(scene.joints):
        joints[joint.owner].append(_joint(survey, addresses, index, looks))
    for index, volume in enumerate(storage.volumes):
        volumes[volume.owner].append(_volume(survey, addresses, index))
    states, records = StateFinder(scene), []

    def owner_of(solid: int | None) -> str | None:
        if solid is None:
            return None
        return "floor" if solid == FLOOR else addresses.objects[world.owners[solid]]

    for owner, item in enumerate(scene.items):
        if not item.is_listed:
            continue
        identity, rest = item.identity, storage.rests.get(owner, Rest(None, None, None))
        enclosure = storage.enclosures.get(owner)
        holder = (
            None if rest.volume is None else addresses.objects[storage.volumes[rest.volume].owner]
        )
        rests_on = owner_of(rest.support) or holder
        if (
            rest.volume is not None
            and rests_on == addresses.objects[storage.carcasses[rest.volume]]
        ):
            rests_on = holder
        room, walled = addresses.rooms[storage.nearest_rooms[owner]], enclosure and enclosure.walled
        own_joints = sorted(joints[owner], key=lambda joint: joint.id)
        records.append(
            Object(
                id=addresses.objects[owner],
                body=item.root.name,
                kind=item.kind,
                type=identity.type,
                type_source=identity.type_source,
                asset_id=identity.asset_id,
                source=identity.source,
                room=None if storage.outside[owner] else room,
                position=vector(item.root.position),
                quaternion=vector(item.root.quaternion, 5),
                box=None if item.box is None else (vector(item.box[:3]), vector(item.box[3:])),
                size=None if item.size is None else vector(item.size),
                movable=item.root.movable,
                articulated=bool(own_joints),
                receptacle=bool(volumes[owner]),
                joints=own_joints,
                volumes=sorted(volumes[owner], key=lambda volume: volume.id),
                rests_on=rests_on,
                relation=None if rests_on is None else "in" if walled else "on",
                in_volume=None if rest.volume is None else addresses.volumes[rest.volume],
                under=owner_of(rest.roof),
                hidden=owner in survey.cover.hidden,
                hidden_by=[addresses.joints[k] for k in survey.cover.hidden.get(owner, ())],
                states=states.of(item, own_joints),
                look=_look(item, looks) if item.kind == "pickup" else None,
            )
        )
    return sorted(records, key=lambda record: (record.kind == "pickup", record.id))


def _look(item: Item, looks: Looks) -> str:
    size = None if item.size is None else sorted(item.size.round(2).tolist())
    return looks.of(item.root.geoms, item.identity.asset_id, size)


def _joint(survey: Survey, addresses: Addresses, index: int, looks: Looks) -> Joint:
    joint, travel = survey.scene.joints[index], survey.storage.travels[index]
    free = None if travel is None else math.floor(travel.free.share * 1000 + 1e-6) / 1000
    part = survey.scene.world.parts[index]
    geoms = survey.scene.items[joint.owner].root.geoms
    return Joint(
        id=addresses.joints[index],
        name=joint.raw.name,
        kind=joint.raw.kind,
        role=survey.roles[index],
        closed=number(joint.closed, 5),
        open=number(joint.open, 5),
        value=number(joint.raw.value, 5),
        free_travel=free,
        opened_at=part.opened_share,
        anchor=vector(part.hinge[0], 4),
        axis=vector(part.hinge[1], 5),
        carried_by=None if part.parent == STATIC else addresses.joints[part.parent],
        usable=index in survey.poses.openable,
        blockers=sorted(addresses.objects[k] for k in travel.free.blockers) if travel else [],
        in_front=[addresses.joints[k] for k in travel.fronts] if travel else [],
        handle=vector(travel.closed.handle[0]) if travel else None,
        size=vector(np.sort(travel.closed.size)[::-1]) if travel else None,
        look=looks.of(geom for geom in geoms if geom.joint is joint.raw),
    )


def _volume(survey: Survey, addresses: Addresses, index: int) -> Volume:
    volume, access = survey.storage.volumes[index], survey.storage.access[index]
    reason, blockers = survey.poses.refused.get(index, (None, ()))
    return Volume(
        id=addresses.volumes[index],
        site=survey.storage.sites[index],
        center=vector(volume.centre),
        size=vector(2 * volume.half),
        yaw=number(volume.yaw),
        height_m=number(volume.surface_z - survey.scene.floor.z),
        relation="in" if access.walled else "on",
        requires=[addresses.joints[k] for k in access.guards],
        opaque=survey.cover.opaque[index],
        covered=number(survey.poses.covered.get(index, 0.0)),
        reason=reason and reason.value,
        blockers=[addresses.objects[k] for k in blockers],
        reached_low=index in survey.poses.reached_low if survey.poses.covered.get(index) else None,
    )
