"""Reads a house's files into a scene."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from audit.library.index import LibraryIndex, library_index
from audit.scene.asset_paths import AssetPaths
from audit.scene.bodies import Bodies, read_bodies
from audit.scene.floor import Floor, FloorFinder
from audit.scene.floor_level import is_floor_plane
from audit.scene.items import GLASS_ALPHA, Item, make_items
from audit.scene.joints import closed_and_open, constrained_joints, travel_transforms
from audit.scene.locate import HouseFiles
from audit.scene.roots import Geom, RawJoint
from audit.scene.shapes import Shapes
from audit.scene.sidecars import Entry, Plan, read_house_json, read_metadata
from audit.scene.vocabulary import GLASS
from navmesh import AuditError
from navmesh.packed import Floats, Ints
from reports.files.disk import read_bytes
from standing_poses.world import STATIC, Part, World


class SceneJoint(NamedTuple):
    raw: RawJoint
    owner: int
    closed: float
    open: float
    constrained: bool

    def value_at(self, share: float) -> float:
        return self.closed + share * (self.open - self.closed)

    @property
    def share_open(self) -> float:
        travel = self.open - self.closed
        return (self.raw.value - self.closed) / travel if travel else 0.0


@dataclass
class Scene:
    """`items` are numbered as the world's objects, and `joints` as its parts."""

    files: HouseFiles
    items: list[Item]
    joints: list[SceneJoint]
    world: World
    floor: Floor
    bodies: Bodies
    shapes: Shapes
    metadata: dict[str, Entry] | None
    plan: Plan | None
    library: LibraryIndex
    digest: str


def read_scene(
    files: HouseFiles,
    stops: Floats,
    without: Collection[str] = (),
    joint_values: dict[str, float] | None = None,
) -> Scene:
    """`stops` are shares of a joint's range. `without` are root bodies to leave out."""
    trees = files.trees
    paths, library = AssetPaths(trees), library_index(trees)
    sidecars = [path for path in (files.metadata, files.house_json) if paths.note(str(path))]
    bodies = read_bodies(str(files.xml), paths, joint_values)
    metadata, plan = read_metadata(files.metadata), read_house_json(files.house_json)
    roots = [root for root in bodies.roots if root.name not in without]
    shapes = Shapes(paths)
    colliders = [
        (k, g)
        for k, root in enumerate(roots)
        for g in root.geoms
        if g.collides and not is_floor_plane(g)
    ]
    geoms = [geom for _, geom in colliders]
    solids, sources = shapes.solids(geoms)
    if not np.isfinite(solids.boxes).all():
        raise AuditError(f"{files.xml} places a collider at a position that is not a number.")
    shapes.check_visuals([geom for root in roots for geom in root.geoms if not geom.collides])
    owners = np.array([owner for owner, _ in colliders], np.int64)[sources]
    items = make_items(roots, solids, owners, shapes, metadata or {}, library)

    loose = np.array([root.movable for root in roots], bool)
    walls = np.array([item.kind == "structure" for item in items], bool)
    fixtures = [item.root for item in items if item.kind == "structure" and item.type == "Floor"]
    finder = FloorFinder(roots, fixtures, shapes, solids, ~loose[owners], walls[owners])
    floor = finder.find(files.name, plan)

    held = constrained_joints(bodies.documents, roots)
    joints = [
        SceneJoint(raw, owner, *closed_and_open(raw, item.type), raw in held)
        for owner, item in enumerate(items)
        for raw in item.root.joints
    ]
    carriers, parts = _parts(items, joints, geoms, sources, stops)
    small = np.array([item.kind == "pickup" for item in items], bool)
    glass = np.array([_is_glass(items[owner], geom) for owner, geom in colliders], bool)[sources]
    world = World(solids, owners, carriers, glass, loose, small, parts, stops, floor.z)
    inputs = [
        *(d.digest for d in bodies.documents),
        *map(read_bytes, sidecars),
        b"%d" % shapes.checksum,
    ]
    digest = hashlib.sha256(b"\0".join(inputs)).hexdigest()
    return Scene(
        files, items, joints, world, floor, bodies, shapes, metadata, plan, library, digest
    )


def _is_glass(item: Item, collider: Geom) -> bool:
    """Whether it can be seen through. An object looks like its visuals, if it has any."""
    if item.type in GLASS:
        return True
    if item.glass_bodies is not None:
        return collider.body in item.glass_bodies
    # A wall's collider may be invisible only because another body is drawn in its place.
    return collider.alpha < GLASS_ALPHA and (collider.alpha > 0 or item.kind != "structure")


def _parts(
    items: list[Item], joints: list[SceneJoint], geoms: list[Geom], sources: Ints, stops: Floats
) -> tuple[Ints, list[Part]]:
    number = {joint.raw: index for index, joint in enumerate(joints)}
    carriers = np.array([number[g.joint] if g.joint else STATIC for g in geoms], np.int64)[sources]
    ends = np.array([(joint.closed, joint.open) for joint in joints]).reshape(-1, 2)
    transforms = travel_transforms([joint.raw for joint in joints], ends, stops)
    moved: list[list[int]] = [[] for _ in joints]
    grips: list[list[int]] = [[] for _ in joints]
    for solid in np.flatnonzero(carriers != STATIC).tolist():
        geom = geoms[sources[solid]]
        joint = geom.joint
        while joint is not None:
            part = number[joint]
            moved[part].append(solid)
            entry = items[joints[part].owner].entry
            original = entry.name_map.bodies.get(geom.body, "") if entry and entry.name_map else ""
            named = f"{geom.name} {geom.body} {original}".lower()
            if "handle" in named or "knob" in named:
                grips[part].append(solid)
            joint = joint.parent
    return carriers, [
        Part(
            joint.owner,
            number[joint.raw.parent] if joint.raw.parent else STATIC,
            np.array(moved[part], np.int64),
            transforms[part],
            abs(joint.open - joint.closed) if joint.raw.kind == "hinge" else 0.0,
            joint.raw.axes,
            np.array(grips[part], np.int64),
            joint.constrained or joint.closed == joint.open,
        )
        for part, joint in enumerate(joints)
    ]
