"""The scan of one house, from its files to its manifest."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import shapely

from audit.findings.checks import find_findings
from audit.options import ByAddress, ScanOptions, unknown_name
from audit.scene.locate import HouseFiles
from audit.scene.reader import Scene, read_scene
from audit.survey.addresses import Addresses, assign_addresses
from audit.survey.connections import find_links
from audit.survey.object_records import object_records
from audit.survey.plan_records import connection_records, navmesh_record, room_records
from audit.survey.pose_records import gap_records, pose_records
from audit.survey.prisms import solid_records
from audit.survey.registry import frozen_ids
from audit.survey.roles import find_roles
from audit.survey.rounding import rings
from audit.survey.storage import Storage, find_storage
from audit.survey.surveying import Survey, survey
from audit.tasks.hiding import find_hiding_places, find_look_alikes
from audit.tasks.judge import judge_tasks
from audit.tasks.spec import builtin_tasks
from audit.tasks.supply import assets_for
from audit.version import VERSION
from reports.files.store import read_manifest
from reports.records.manifest import SCHEMA_VERSION, HouseInfo, Manifest
from standing_poses.costs import cost_table


def scan_house(
    files: HouseFiles, options: ScanOptions, frozen: Sequence[Manifest]
) -> tuple[Manifest, Scene]:
    inherited = [read_manifest(files.inherited_ids)] if files.inherited_ids.exists() else []
    earlier = frozen_ids([*frozen, *inherited])
    scene = read_scene(files, options.robot.open_threshold, known=earlier.bodies)
    scene.shapes.paths.note(str(files.inherited_ids))
    storage = find_storage(scene)
    addresses = assign_addresses(scene, storage, earlier)
    if options.is_what_if:
        options = replace(options, without=_spelled(options.without, addresses, files))
        scene, storage, addresses = _what_if(scene, storage, addresses, options)
    found = survey(scene, storage, options.robot)
    manifest = _manifest(found, addresses, options)
    manifest.findings = find_findings(found, addresses, manifest)
    manifest.hiding_places = find_hiding_places(manifest, found.mesh)
    manifest.look_alikes = find_look_alikes(manifest)
    manifest.assets = assets_for(builtin_tasks(), files.trees)
    manifest.tasks = judge_tasks(manifest)
    return manifest, scene


def _manifest(found: Survey, addresses: Addresses, options: ScanOptions) -> Manifest:
    scene, files = found.scene, found.scene.files
    poses, unreachable = pose_records(found, addresses)
    costs = cost_table(found.mesh, np.array([pose.xy for pose in poses])).round(3)
    house = HouseInfo(
        name=files.name,
        dataset=files.dataset,
        file=files.xml.name,
        digest=scene.digest,
        tool_version=VERSION,
        has_metadata=scene.metadata is not None,
        has_house_json=scene.plan is not None,
        doors=options.doors,
        without=sorted(options.without),
        floor_z=scene.floor.z,
        floor_source=scene.floor.source,
        floor=[rings(part) for part in shapely.get_parts(shapely.normalize(scene.floor.region))],
    )
    return Manifest(
        schema_version=SCHEMA_VERSION,
        house=house,
        robot=found.robot,
        rooms=room_records(found, addresses),
        connections=connection_records(found, addresses),
        objects=object_records(found, addresses),
        retired_ids=addresses.frozen.retired,
        navmesh=navmesh_record(found, addresses),
        solids=solid_records(found, addresses),
        poses=poses,
        unreachable=unreachable,
        costs_m=(
            np.where(np.isinf(costs), np.array(None), costs) if np.isinf(costs).any() else costs
        ).tolist(),
        gaps=gap_records(found, addresses),
        hiding_places=[],
        look_alikes=[],
        findings=[],
        tasks=[],
    )


def _spelled(given: Sequence[str], addresses: Addresses, files: HouseFiles) -> tuple[str, ...]:
    known, spelled = ByAddress({address: address for address in addresses.objects}), set()
    for address in given:
        if known.spelled(address) is None:
            raise unknown_name("object", address, known, files.name)
        spelled.add(known[address])
    return tuple(sorted(spelled))


def _what_if(
    scene: Scene, storage: Storage, addresses: Addresses, options: ScanOptions
) -> tuple[Scene, Storage, Addresses]:
    """The house read again with the changes made, under the addresses that it has without them."""
    bodies = {
        address: item.root.name
        for address, item in zip(addresses.objects, scene.items, strict=True)
    }
    without = {bodies[address] for address in options.without}
    known = addresses.frozen.bodies
    read_again = partial(
        read_scene, scene.files, options.robot.open_threshold, without, known=known
    )
    changed = read_again() if without else scene
    if options.doors != "as-is":
        values = _door_values(changed, options.doors == "open")
        changed = read_again(values)
    changed_storage = find_storage(changed)
    kept = assign_addresses(changed, changed_storage, addresses.frozen)
    return changed, changed_storage, replace(kept, frozen=addresses.frozen)


def _door_values(scene: Scene, opened: bool) -> dict[str, float]:
    """Doors between rooms, closed or as wide open as they go."""
    storage, doors = find_storage(scene), {link.owner for link in find_links(scene)}
    values = {}
    for joint, role, travel in zip(
        scene.joints, find_roles(scene, storage), storage.travels, strict=True
    ):
        if joint.owner in doors and role == "door" and travel is not None:
            values[joint.raw.name] = joint.value_at(
                max(travel.by_hand.share, joint.share_open) if opened else 0.0
            )
    return values
