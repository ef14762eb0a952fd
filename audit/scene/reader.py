"""Reads a house's files into a scene."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from audit.library.categories import categories_of
from audit.library.index import LibraryIndex, library_index
from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.bodies import Bodies, read_bodies
from audit.mjcf.constraints import anchored_bodies
from audit.mjcf.contacts import ContactRules, explicit_pairs
from audit.mjcf.roots import Geom, Root
from audit.mjcf.shapes import Shapes
from audit.scene.classifying import classify
from audit.scene.floor import Floor, FloorFinder
from audit.scene.floor_level import is_floor_plane
from audit.scene.glass import find_glass
from audit.scene.house_files import HouseFiles
from audit.scene.identity import identify, is_converted, untyped_uid
from audit.scene.items import Item
from audit.scene.parts import SceneJoint, facing_the_freer_way, find_joints, find_mechanisms
from audit.scene.pieces import Pieces, split_root
from audit.scene.robots import Motors
from audit.scene.sidecars import Entry, HouseJson, read_house_json, read_metadata
from navmesh import AuditError
from reports.files.disk import read_bytes
from standing_poses.world import Physics, World


@dataclass
class Scene:
    """`items` are numbered as the world's objects, and `joints` as its parts.

    `robots` are the root bodies that were left out for being robots.
    """

    files: HouseFiles
    items: list[Item]
    joints: list[SceneJoint]
    world: World
    physics: Physics
    floor: Floor
    robots: list[Root]
    bodies: Bodies
    shapes: Shapes
    metadata: dict[str, Entry] | None
    plan: HouseJson | None
    library: LibraryIndex
    digest: str


def read_scene(
    files: HouseFiles,
    open_threshold: float = 1.0,
    without: Collection[str] = (),
    joint_values: dict[str, float] | None = None,
    known: Collection[str] = (),
) -> Scene:
    """`without` are the bodies of objects to leave out, and `known` of those with an address."""
    trees = files.trees
    paths, library = AssetPaths(trees), library_index(trees)
    sidecars = [path for path in (files.metadata, files.house_json) if paths.note(str(path))]
    bodies = read_bodies(str(files.xml), paths, joint_values)
    metadata, plan = read_metadata(files.metadata), read_house_json(files.house_json)
    entries, shapes = metadata or {}, Shapes(paths)
    roots, robots, groups = _objects_and_robots(bodies, paths, entries, {*known, *without})
    roots = [root for root in roots if root.name not in without]

    sourced, collider_count = _geoms_in_play(bodies, roots)
    every_solid, sources = shapes.solids([geom for _, geom in sourced])
    if not np.isfinite(every_solid.boxes).all():
        raise AuditError(f"{files.xml} places a collider at a position that is not a number.")
    shapes.check_visuals([geom for root in roots for geom in root.geoms if not geom.collides])
    count = int(np.searchsorted(sources, collider_count))
    solids, geoms = every_solid.first(count), [sourced[k][1] for k in sources.tolist()]
    owners = np.array([owner for owner, _ in sourced], np.int64)[sources]

    uids = {uid for root in roots if (uid := untyped_uid(root.name, entries.get(root.name)))}
    categories, anchored = categories_of(uids, trees, paths), anchored_bodies(bodies)
    starts = np.searchsorted(owners[:count], np.arange(len(roots) + 1)).tolist()
    items = [
        Item(
            root=root,
            identity=identify(root.name, entries.get(root.name), library.by_hash, categories),
            entry=entries.get(root.name),
            loose=root.movable and root.name not in anchored,
            known=root.name in known and root.name not in groups,
            solids=np.arange(starts[owner], starts[owner + 1]),
        )
        for owner, root in enumerate(roots)
    ]
    loose = np.array([item.loose for item in items], bool)
    moving = np.array([geom.joint is not None for geom in geoms[:count]], bool)
    fixed = ~loose[owners[:count]] & ~moving
    planes = [geom for _, geom in sourced[collider_count:] if geom.collides]
    finder = FloorFinder(items, planes, solids, owners[:count], fixed, shapes)
    classify(items, solids, moving, shapes, finder.level)
    floor = finder.find(files.original_name, plan)

    originals = np.array(
        [k if i.copy_of is None else i.copy_of for k, i in enumerate(items)], np.int64
    )
    glass, rules = find_glass(items, solids, geoms, shapes), [geom for _, geom in sourced]
    can_touch = ContactRules(bodies, rules, sources).can_touch

    def built(joints: list[SceneJoint]) -> tuple[World, Physics]:
        parts, carriers, stops = find_mechanisms(
            bodies, items, joints, every_solid, geoms, open_threshold
        )
        whole = World(
            solids=every_solid,
            owners=originals[owners],
            carriers=carriers,
            glass=glass,
            loose=loose,
            small=np.array([item.kind == "pickup" for item in items], bool),
            parts=parts,
            stops=stops,
            floor_z=floor.z,
        )
        return whole.first(count), Physics(whole, can_touch)

    joints = facing_the_freer_way(find_joints(items), built)
    world, physics = built(joints)
    inputs = [
        *(d.digest for d in bodies.documents),
        *map(read_bytes, sidecars),
        b"%d" % shapes.checksum,
    ]
    if categories:
        inputs.append(repr(categories).encode())
    return Scene(
        files=files,
        items=items,
        joints=joints,
        world=world,
        physics=physics,
        floor=floor,
        robots=robots,
        bodies=bodies,
        shapes=shapes,
        metadata=metadata,
        plan=plan,
        library=library,
        digest=hashlib.sha256(b"\0".join(inputs)).hexdigest(),
    )


def _objects_and_robots(
    bodies: Bodies, paths: AssetPaths, entries: Collection[str], known: Collection[str]
) -> Pieces:
    motors, found = Motors(bodies.documents), Pieces([], [], [])
    # Measured apart, so that how a scene is split does not change its digest.
    whole, shapes = {*entries, *known}, Shapes(paths)
    for root in bodies.roots:
        if root.name in entries or is_converted(root.name):
            found.objects.append(root)
            continue
        pieces = split_root(root, shapes, motors, whole)
        found.objects.extend(pieces.objects)
        found.robots.extend(pieces.robots)
        found.groups.extend(pieces.groups)
    found.objects.sort(key=lambda root: root.name)
    return found


def _geoms_in_play(bodies: Bodies, roots: list[Root]) -> tuple[list[tuple[int, Geom]], int]:
    """With owners: the colliders, and how many; then floor planes, and what only a pair names."""
    paired = {name for pair in explicit_pairs(bodies) for name in pair}
    colliders, others = [], []
    for owner, root in enumerate(roots):
        for geom in root.geoms:
            if geom.collides and not is_floor_plane(geom):
                colliders.append((owner, geom))
            elif geom.collides or geom.name in paired:
                others.append((owner, geom))
    return colliders + others, len(colliders)
