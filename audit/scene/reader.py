"""Reads a house's files into a scene."""

import hashlib
import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from audit.library.index import LibraryIndex, library_index
from audit.scene.asset_paths import AssetPaths
from audit.scene.bodies import Bodies, Geom, RawJoint, Root, read_bodies
from audit.scene.floor import Floor, FloorFinder, is_floor_plane
from audit.scene.identity import ROOM_BODY, Identity, identify
from audit.scene.joints import closed_and_open, constrained_names, is_constrained, travel_transforms
from audit.scene.locate import HouseFiles
from audit.scene.shapes import Shapes
from audit.scene.sidecars import Entry, Plan, read_house_json, read_metadata
from audit.scene.vocabulary import FURNITURE, PICKUPS, STRUCTURE
from navmesh import AuditError
from navmesh.packed import Floats, Ints, Packed, from_starts
from reports.files import read_bytes
from standing_poses.world import STATIC, Part, World, place_each

# The longest side of a thing to pick up: of an unknown type, and of a known one from outside THOR.
_SMALL_M, _CARRIABLE_M = 0.5, 1.2

Kind = Literal["furniture", "pickup", "structure"]


@dataclass
class Item:
    """A root body. `box` and `size` are from its colliders, or else its visuals, or else None."""

    root: Root
    identity: Identity
    entry: Entry | None
    kind: Kind
    solids: Ints
    box: Floats | None
    size: Floats | None

    @property
    def type(self) -> str:
        return self.identity.type

    @property
    def is_listed(self) -> bool:
        """Whether it gets an address. Plain walls and floors do not."""
        root = self.root
        return self.kind != "structure" or bool(
            self.entry or root.joints or root.movable or root.sites
        )

    @property
    def centre(self) -> Floats:
        """Its origin, unless that lies outside it, as a built-in fixture's may."""
        position, box = self.root.position, self.box
        if (
            box is None
            or ((position[:2] >= box[:2] - 0.01) & (position[:2] <= box[3:5] + 0.01)).all()
        ):
            return position
        return (box[:3] + box[3:]) / 2

    @property
    def front(self) -> tuple[float, float]:
        """Assets are Y-up and face their own +z. Anything else has no known front."""
        rotation = self.root.rotation
        return (
            (float(rotation[0, 2]), float(rotation[1, 2])) if rotation[2, 1] > 0.9 else (0.0, 0.0)
        )

    @property
    def yaw(self) -> float:
        rotation = self.root.rotation
        level = rotation[:, np.abs(rotation[2]).argmin()]
        return math.atan2(level[1], level[0])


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
        return (
            (self.raw.value - self.closed) / (self.open - self.closed)
            if self.open != self.closed
            else 0.0
        )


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
    items = _items(roots, solids, owners, shapes, metadata or {}, library)

    loose = np.array([root.movable for root in roots], bool)
    walls = np.array([item.kind == "structure" for item in items], bool)
    fixtures = [item.root for item in items if item.kind == "structure" and item.type == "Floor"]
    floor = FloorFinder(roots, fixtures, shapes, solids, ~loose[owners], walls[owners]).find(
        files.name, plan
    )

    held = constrained_names(bodies.documents)
    joints = [
        SceneJoint(raw, owner, *closed_and_open(raw, item.type), is_constrained(raw, held))
        for owner, item in enumerate(items)
        for raw in item.root.joints
    ]
    carriers, parts = _parts(items, joints, geoms, sources, stops)
    small = np.array([item.kind == "pickup" for item in items], bool)
    world = World(solids, owners, carriers, loose, small, parts, stops, floor.z)
    inputs = [
        *(d.digest for d in bodies.documents),
        *map(read_bytes, sidecars),
        b"%d" % shapes.checksum,
    ]
    digest = hashlib.sha256(b"\0".join(inputs)).hexdigest()
    return Scene(
        files, items, joints, world, floor, bodies, shapes, metadata, plan, library, digest
    )


def _items(
    roots: list[Root],
    solids: Packed,
    owners: Ints,
    shapes: Shapes,
    metadata: dict[str, Entry],
    library: LibraryIndex,
) -> list[Item]:
    starts = np.searchsorted(owners, np.arange(len(roots) + 1)).tolist()
    boxes, sizes = measure(solids, owners, roots)
    items = []
    for owner, root in enumerate(roots):
        entry = metadata.get(root.name)
        identity = identify(root.name, entry, library.by_hash)
        own = np.arange(starts[owner], starts[owner + 1])
        box, size = boxes.get(owner), sizes.get(owner)
        if not len(own) and _kind(root, identity, None) != "structure":
            visuals = shapes.solids([geom for geom in root.geoms if not geom.collides])[0]
            box, size = (
                found.get(0) for found in measure(visuals, np.zeros(visuals.size, np.int64), [root])
            )
        items.append(Item(root, identity, entry, _kind(root, identity, size), own, box, size))
    return items


def measure(
    solids: Packed, owners: Ints, roots: list[Root]
) -> tuple[dict[int, Floats], dict[int, Floats]]:
    """By owner, its world box and its size along its own axes. `owners` must be sorted."""
    if not solids.size:
        return {}, {}
    present, firsts = np.unique(owners, return_index=True)
    to_local = np.zeros((len(roots), 3, 4))
    to_local[:, :, :3] = [root.rotation.T for root in roots]
    turned = solids._replace(points=solids.points.copy())
    place_each(turned, to_local[owners])
    world, local = (
        np.hstack(
            [np.minimum.reduceat(boxes[:, :3], firsts), np.maximum.reduceat(boxes[:, 3:], firsts)]
        )
        for boxes in (solids.boxes, from_starts(turned.points, turned.starts).boxes)
    )
    sizes = local[:, 3:] - local[:, :3]
    return dict(zip(present.tolist(), world, strict=True)), dict(
        zip(present.tolist(), sizes, strict=True)
    )


def _kind(root: Root, identity: Identity, size: Floats | None) -> Kind:
    if (
        not root.is_body
        or ROOM_BODY.fullmatch(root.name)
        or (not root.geoms
        and not root.joints
        and not root.sites)
    ):
        return "structure"
    if identity.type in STRUCTURE and not root.movable:
        return "structure"
    longest = 0.0 if size is None else float(size.max())
    if identity.type in PICKUPS:
        carriable = longest <= _CARRIABLE_M and (root.movable or identity.type_source == "metadata")
        return "pickup" if identity.source == "thor" or carriable else "furniture"
    small = identity.type not in FURNITURE and root.movable and longest <= _SMALL_M
    return "pickup" if small else "furniture"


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
