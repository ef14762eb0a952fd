"""A house as it was scanned: what every stage of it shares, read once."""

from functools import cached_property
from weakref import WeakKeyDictionary, proxy
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from audit.house import House
from audit.mjcf.primitives import UNIT_BOX
from audit.mjcf.roots import Body, Root
from audit.mjcf.standalone import standalone
from audit.scene.floor_level import is_floor_plane
from audit.scene.reader import read_scene
from audit.stage.restless import stir_m
from audit.things.catalogue import up_of
from audit.things.resting import Rest, rests_of
from audit.things.shapes import Shape, shape_of_body
from audit.things.sources import PROP_PREFIX
from navmesh import AuditError
from navmesh.packed import Flags, Floats, Ints, Packed, bounds_of, join, pack
from standing_poses.finder import Finder
from standing_poses.resting import FLOOR, find_rests
from standing_poses.spots import Floorplan
from standing_poses.sweeps import sweep
from standing_poses.world import STATIC, Opened

_SLAB_M = 0.5
_DEEPEST_PILE = 8
_READ: "WeakKeyDictionary[House, Original]" = WeakKeyDictionary()


def original_of(house: House) -> "Original":
    if house not in _READ:
        _READ[house] = Original(proxy(house))
    return _READ[house]


def frame_of(body: Body | Root | None) -> Floats:
    """In the world. None is the world body."""
    frame = np.eye(4)
    if body:
        frame[:3, :3], frame[:3, 3] = body.rotation, body.position
    return frame


class Original:
    """Objects are numbered as the scene's, and the ground, `ground`, comes after them.

    `solids` are the scene's and then the ground's, and `masks` their contype and conaffinity.
    """

    def __init__(self, house: House) -> None:
        if house.files is None:
            raise AuditError(
                f"A stage needs the files of {house.name}, and a manifest does not say where they"
                " are. Open the house with audit.scan or audit.open_house."
            )
        self.house, self.files, manifest = house, house.files, house.manifest
        self.scene = scene = read_scene(
            house.files,
            house.robot.open_threshold,
            joint_values={joint.name: joint.value for joint in house.joints.values()},
            known={item.body for item in manifest.objects},
        )
        if scene.digest != manifest.house.digest and not manifest.house.without:
            raise AuditError(f"{house.files.xml} has changed since it was scanned. Scan it again.")
        ids = {item.body: item.id for item in manifest.objects}
        self.ground = len(scene.items)
        self.names = [*(ids.get(i.root.name, i.root.name) for i in scene.items), "the floor"]
        self.owners = {self.names[k]: k for k, i in enumerate(scene.items) if i.root.name in ids}
        self.parts = {joint.raw.name: part for part, joint in enumerate(scene.joints)}
        self.joint_ids = {self.parts[joint.name]: joint.id for joint in house.joints.values()}
        self.left_out = {
            owner
            for owner, item in enumerate(scene.items)
            if manifest.house.without and item.is_listed and item.root.name not in ids
        }
        geoms = [geom for item in scene.items for geom in item.root.geoms if geom.collides]
        planes = [geom for geom in geoms if is_floor_plane(geom)]
        colliders = [geom for geom in geoms if not is_floor_plane(geom)]
        self.solids = join(scene.world.solids, self._slabs([plane.position[2] for plane in planes]))
        masks = np.array([(g.contype, g.conaffinity) for g in colliders + planes], np.int64)
        self.masks = masks.reshape(-1, 2).repeat(
            [len(g.meshes) or 1 for g in colliders + planes], 0
        )
        self._shapes: dict[int, Shape] = {}
        self._stirs: dict[int, float] = {}
        self._rests: dict[int, list[Rest]] = {}

    def _slabs(self, heights: list[float]) -> Packed:
        low, high = np.reshape(self.scene.floor.region.bounds, (2, 2))
        slab = UNIT_BOX * np.append((high - low) / 2 + 1, _SLAB_M)
        return pack([slab + np.append((low + high) / 2, z - _SLAB_M) for z in heights], 3)

    @cached_property
    def tree(self) -> Element:
        return standalone(self.scene.bodies.documents[0], self.scene.shapes.paths)

    @cached_property
    def finder(self) -> Finder:
        house = self.house
        rooms = [shapely.Polygon(room.polygon) for room in house.manifest.rooms]
        spans = [link.span for link in house.manifest.connections if link.kind != "open"]
        floorplan = Floorplan(house.navmesh, rooms, np.array(spans, float).reshape(-1, 4))
        return Finder(self.scene.world, floorplan, house.robot)

    @cached_property
    def free_floor(self) -> shapely.Geometry:
        """The main island of the navmesh."""
        mesh = self.house.navmesh
        corners = mesh.vertices[mesh.triangles]
        return shapely.union_all(shapely.polygons(corners[mesh.island(corners.mean(axis=1)) == 0]))

    @cached_property
    def supports(self) -> dict[int, tuple[int, int]]:
        """For each loose object that rests on something: that object, and the part of it."""
        world, items = self.scene.world, self.scene.items
        boxes = np.array([np.zeros(6) if item.box is None else item.box for item in items])
        loose = np.flatnonzero(world.loose & [len(item.solids) > 0 for item in items])
        return {
            owner: (self.ground, STATIC)
            if rest.support == FLOOR
            else (int(world.owners[rest.support]), int(world.carriers[rest.support]))
            for owner, rest in find_rests(world, boxes, [], loose).items()
            if rest.support is not None
        }

    @cached_property
    def riding(self) -> Ints:
        """By object, the part that it rides on, if only by way of a pile."""
        parts = np.full(self.ground + 1, STATIC)
        for _ in range(_DEEPEST_PILE):
            for owner, (support, part) in self.supports.items():
                parts[owner] = parts[support] if part == STATIC else part
        return parts

    @cached_property
    def moves(self) -> Flags:
        """Whether each part moves each other. The last column, for STATIC, is false."""
        world = self.scene.world
        moves = np.zeros((len(world.parts), len(world.parts) + 1), bool)
        for part in range(len(world.parts)):
            moves[world.lineage(part), part] = True
        return moves

    @cached_property
    def last_stops(self) -> list[int]:
        """For each part, the first stop that is as far as it can go."""
        stops = self.scene.world.stops
        free = {joint.name: joint.free_travel for joint in self.house.joints.values()}
        shares = (free.get(joint.raw.name) for joint in self.scene.joints)
        return [
            int(np.searchsorted(stops, 1.0 if share is None else min(share, 1.0)).clip(1))
            for share in shares
        ]

    @cached_property
    def swept_boxes(self) -> Floats:
        """For each part, the box round all that it passes through."""
        world = self.scene.world
        boxes = np.full((len(world.parts), 6), np.inf)
        for index, part in enumerate(world.parts):
            if len(part.solids):
                boxes[index] = bounds_of(sweep(world, index, self.last_stops[index], {}).boxes)
        return boxes

    def opened(self, joint_values: dict[str, float]) -> Opened:
        """A pose's joint values, each as the stop that it was taken from."""
        stops, joints = self.scene.world.stops, self.scene.joints
        values = {self.parts[name]: np.array(value) for name, value in joint_values.items()}
        return {k: int(np.abs(stops - joints[k].share_at(q)).argmin()) for k, q in values.items()}

    def opened_before(self, part: int) -> Opened:
        """The parts that the robot has open when it opens this one."""
        poses = self.house.poses(self.joint_ids[part], "open") if part in self.joint_ids else []
        opened = self.opened(poses[0].joint_values) if poses else {}
        return {other: stop for other, stop in opened.items() if other != part}

    def stir_m(self, owner: int) -> float:
        """How far a loose object may move when the house is first stepped."""
        if owner not in self._stirs:
            self._stirs[owner] = stir_m(self.scene, self.solids, owner)
        return self._stirs[owner]

    def rests(self, owner: int) -> list[Rest]:
        """A converted asset is Y-up. Of anything else, up is as it stands in the file."""
        if owner not in self._rests:
            item = self.scene.items[owner]
            up = up_of("thor") if item.identity.source != "unknown" else item.root.rotation[2]
            if (item.identity.asset_id or "").startswith(PROP_PREFIX):
                up = up_of("prop")
            self._rests[owner] = rests_of(self.shape(owner), up, item.type)
        return self._rests[owner]

    def shape(self, owner: int) -> Shape:
        if owner not in self._shapes:
            self._shapes[owner] = shape_of_body(self.tree, self.scene.items[owner].root.name)
        return self._shapes[owner]
