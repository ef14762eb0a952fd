"""Geoms as convex solids in the world, and what is wrong with their meshes."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

import numpy as np

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.file_cache import Signature
from audit.mjcf.mesh_assets import MeshAsset
from audit.mjcf.mesh_files import MESHES, TRIANGLES, Mesh, is_flat
from audit.mjcf.primitives import BOX, CYLINDER, SPHERE, UNIT_BOX, round_vertices
from audit.mjcf.roots import MESH, PLANE, Geom
from navmesh import AuditError
from navmesh.packed import Floats, Ints, Packed, pack
from standing_poses.world import place_each

# A flat mesh is a decal of a few vertices. Larger visuals are only read where there is no collider.
_SMALL_VISUAL_BYTES = 4096
# A plane that is not the floor is a slab this wide and this thick.
_PLANE_SLAB = UNIT_BOX * [100.0, 100.0, 25.0] - [0.0, 0.0, 25.0]
_AS_STORED = MeshAsset("", Element("mesh"), None, np.eye(3), np.zeros(3))


@dataclass
class Shapes:
    """Reads meshes as they are needed. `flat` and `missing` are by mesh name."""

    paths: AssetPaths
    flat: dict[str, Geom] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    checksum: int = 0

    def solids(self, geoms: Sequence[Geom]) -> tuple[Packed, Ints]:
        """The solids, and the geom that each is from. An unreadable collider is an error."""
        meshes = self._read(geoms, np.inf)
        pieces, sources, assets = [], [], []
        for index, geom in enumerate(geoms):
            if geom.kind == MESH:
                for asset in geom.meshes:
                    if mesh := meshes.get(id(asset)):
                        pieces.append(mesh.vertices)
                        sources.append(index)
                        assets.append(asset)
            elif geom.kind == PLANE or SPHERE <= geom.kind <= BOX:
                pieces.append(_primitive(geom))
                sources.append(index)
                assets.append(_AS_STORED)
        checksums = np.array([mesh.checksum for mesh in meshes.values()], np.uint32)
        self.checksum = zlib.crc32(checksums.tobytes(), self.checksum)
        packed, which = pack(pieces, 3), np.array(sources, np.int64)
        if not pieces:
            return packed, which
        place_each(packed, _transforms(geoms, which, assets))
        return packed, which

    def check_visuals(self, geoms: Sequence[Geom]) -> None:
        self._read(geoms, _SMALL_VISUAL_BYTES)

    def triangles(self, geom: Geom, asset: MeshAsset) -> Floats | None:
        """A mesh's faces in the world, for what is concave. None if it has none."""
        if asset.inline is not None and asset.inline_faces is not None:
            corners = asset.inline[asset.inline_faces]
        elif asset.path and (status := self.paths.note(asset.path)):
            corners = TRIANGLES[asset.format].get({asset.path: status})[asset.path]
            self.checksum = zlib.crc32(corners.tobytes(), self.checksum)
        else:
            return None
        placed = (corners @ asset.linear.T + asset.offset) @ geom.rotation.T + geom.position
        return placed if len(placed) else None

    def _read(self, geoms: Sequence[Geom], most_bytes: float) -> dict[int, Mesh]:
        """By the asset's id. Files of more than `most_bytes` are only looked for."""
        seen = self.paths.seen
        used = {id(asset): (asset, geom) for geom in geoms for asset in geom.meshes}
        statuses = {asset.path: seen[asset.path] for asset, _ in used.values() if asset.path}
        wanted: dict[str, dict[str, Signature]] = defaultdict(dict)
        for asset, _ in used.values():
            if asset.path and (status := statuses[asset.path]) and status[0] <= most_bytes:
                wanted[asset.format][asset.path] = status
        files = {p: m for kind, some in wanted.items() for p, m in MESHES[kind].get(some).items()}
        meshes, lost = {}, []
        for key, (asset, geom) in used.items():
            if asset.path is None:
                mesh: Mesh | str | None = _inline_mesh(asset)
            elif statuses[asset.path]:
                mesh = files.get(asset.path)
            else:
                mesh = f"The mesh file {asset.path} is missing."
            if isinstance(mesh, Mesh):
                meshes[key] = mesh
                if mesh.flat:
                    self.flat[asset.name] = geom
            elif mesh is not None and geom.collides:
                lost.append(f"{mesh} It is a collider of '{geom.body}'.")
            elif mesh is not None:
                self.missing[asset.name] = asset.element.get("file", asset.name)
        if lost:
            more = f" {len(lost) - 1:,} more colliders cannot be read." if len(lost) > 1 else ""
            hint = " Objaverse objects are installed on demand." if "objaverse" in lost[0] else ""
            raise AuditError(f"{lost[0]}{more}{hint}")
        return meshes


def _transforms(geoms: Sequence[Geom], which: Ints, assets: list[MeshAsset]) -> Floats:
    """For each solid, the 3x4 transform from its stored vertices to the world."""
    rotations = np.array([geom.rotation for geom in geoms])[which]
    offsets = np.array([asset.offset for asset in assets])
    transforms = np.empty((len(which), 3, 4))
    transforms[:, :, :3] = rotations @ np.array([asset.linear for asset in assets])
    transforms[:, :, 3] = np.einsum("nij,nj->ni", rotations, offsets)
    transforms[:, :, 3] += np.array([geom.position for geom in geoms])[which]
    return transforms


def _inline_mesh(asset: MeshAsset) -> Mesh | str:
    if asset.inline is None or not len(asset.inline):
        return f"The mesh '{asset.name}' has no vertices."
    return Mesh(asset.inline, is_flat(asset.inline), 0)


def _primitive(geom: Geom) -> Floats:
    if geom.kind == PLANE:
        return _PLANE_SLAB
    return UNIT_BOX * geom.size if geom.kind > CYLINDER else round_vertices(geom.kind, *geom.size)
