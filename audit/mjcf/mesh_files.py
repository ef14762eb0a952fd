"""Vertices from the mesh formats that MuJoCo reads. A collider is the hull of its vertices."""

import re
import struct
import zlib
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np

from audit.mjcf.file_cache import FileCache
from navmesh import AuditError
from navmesh.packed import Floats
from reports.files.disk import read_bytes

_OBJ_VERTEX = re.compile(rb"^[ \t]*v[ \t]+(\S+[ \t]+\S+[ \t]+\S+)", re.MULTILINE)
_OBJ_FACE = re.compile(rb"^[ \t]*f[ \t]+(.*)", re.MULTILINE)
_STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
# Past this many vertices, finding the hull once is cheaper than carrying the inner ones.
_WORTH_A_HULL = 300
_HEADER = struct.Struct("<II")


class Mesh(NamedTuple):
    vertices: Floats
    flat: bool
    checksum: int


def is_flat(vertices: Floats) -> bool:
    """Whether it has too little volume for MuJoCo, which then refuses the whole house."""
    if len(vertices) < 4:
        return True
    offsets = vertices - vertices[0]
    thin, middle, wide = np.linalg.eigvalsh(offsets.T @ offsets / len(vertices)).tolist()
    return bool(thin < 1e-13 * wide or thin * middle * wide < 1e-33)


def read_triangles(path: str, kind: str) -> Floats:
    """Every face, as (n, 3, 3)."""
    data = read_bytes(Path(path))
    vertices = parse_vertices(path, kind, data)
    if kind == "stl":
        return vertices.reshape(-1, 3, 3)
    try:
        if kind == "msh":
            faces = struct.unpack_from("<4i", data)[3]
            return np.asarray(vertices[np.frombuffer(data[-12 * faces :], "<i4").reshape(-1, 3)])
        fans = []
        for line in _OBJ_FACE.findall(data):
            numbers = [int(corner.split(b"/")[0]) for corner in line.split(b"#")[0].split()]
            corners = [number - 1 if number > 0 else number for number in numbers]
            fans += [(corners[0], *pair) for pair in pairwise(corners[1:])]
        return np.asarray(vertices[np.array(fans, int).reshape(-1, 3)])
    except (ValueError, IndexError) as error:
        raise AuditError(f"The mesh {path} has a broken face: {error}.") from error


def parse_vertices(path: str, kind: str, data: bytes) -> Floats:
    try:
        if kind == "stl":
            facets = np.frombuffer(data, _STL_FACET, struct.unpack_from("<I", data, 80)[0], 84)
            vertices = facets["corners"].astype(float)
        elif kind == "msh":
            (count,) = struct.unpack_from("<i", data)
            vertices = np.frombuffer(data, "<f4", 3 * count, 16).astype(float)
        else:
            vertices = np.array(b" ".join(_OBJ_VERTEX.findall(data)).split(), float)
    except (ValueError, struct.error) as error:
        raise AuditError(
            f"The mesh {path} is cut short or is not binary STL, OBJ or MSH: {error}."
        ) from error
    if not vertices.size or not np.isfinite(vertices).all():
        raise AuditError(f"The mesh {path} has no vertices, or one that is not a number.")
    return vertices.reshape(-1, 3)


def _hull_of(vertices: Floats) -> Floats:
    vertices = np.unique(vertices, axis=0)
    spec = mujoco.MjSpec()
    spec.add_mesh(name="mesh", uservert=(vertices - vertices.mean(axis=0)).ravel())
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="mesh")
    try:
        model = spec.compile()
    except ValueError:
        return vertices
    corners, graph = model.mesh_graph[0], model.mesh_graph[2:]
    return (
        vertices[np.sort(graph[corners : 2 * corners])]
        if model.nmeshvert == len(vertices)
        else vertices
    )


def _encode(path: str, kind: str) -> bytes:
    """A header of status and checksum, then the vertices, or the error for an unreadable mesh."""
    data = read_bytes(Path(path))
    try:
        vertices = parse_vertices(path, kind, data)
        if kind == "obj" and b"\nf" not in data:
            raise AuditError(f"The mesh {path} has no faces: it may have been cut short.")
    except AuditError as error:
        return _HEADER.pack(2, 0) + str(error).encode(errors="replace")
    flat = is_flat(vertices)
    if len(vertices) > _WORTH_A_HULL and not flat:
        vertices = _hull_of(vertices)
    return _HEADER.pack(flat, zlib.crc32(data)) + vertices.tobytes()


def _decode(data: bytes) -> Mesh | str:
    status, checksum = _HEADER.unpack_from(data)
    if status == 2:
        return data[_HEADER.size :].decode()
    return Mesh(np.ndarray((len(data) // 24, 3), float, data, _HEADER.size), bool(status), checksum)


def _encode_triangles(path: str, kind: str) -> bytes:
    return read_triangles(path, kind).tobytes()


_FORMATS = ("obj", "stl", "msh")
TRIANGLES = {
    kind: FileCache(
        f"triangles-{kind}-1",
        partial(_encode_triangles, kind=kind),
        lambda data: np.frombuffer(data).reshape(-1, 3, 3),
    )
    for kind in _FORMATS
}
# By format. Each value is a mesh, or what is wrong with its file.
MESHES = {
    kind: FileCache(f"meshes-{kind}-1", partial(_encode, kind=kind), _decode) for kind in _FORMATS
}
