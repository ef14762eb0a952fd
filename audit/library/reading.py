"""Reads one asset with the scene reader. Whatever is wrong with it becomes a fault."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from audit.library.facts import Facts, JointFacts
from audit.library.index import count_joints
from audit.library.references import missing_files
from audit.library.walk import VARIANTS
from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.bodies import Bodies, read_bodies
from audit.mjcf.document import Document
from audit.mjcf.joints import closed_and_open
from audit.mjcf.mesh_assets import MeshAsset
from audit.mjcf.mesh_files import parse_vertices
from audit.mjcf.roots import PLANE, Geom
from audit.mjcf.shapes import Shapes
from audit.words.state_names import states_named
from navmesh import AuditError
from navmesh.packed import bounds_of
from reports.files.disk import read_bytes
from reports.files.text import count, first_few, printable
from reports.records.inventory import Carrier, Fault

# In the order of MuJoCo's mjtGeom.
_GEOM_KINDS = ("plane", "hfield", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh")


def read_asset(path: str, paths: AssetPaths, deep: bool) -> Facts:
    facts = Facts()
    try:
        bodies = read_bodies(path, paths)
        _count_parts(bodies, facts)
        facts.faults += _variant_faults(path, paths, len(facts.joints or ()))
        geoms = [geom for root in bodies.roots for geom in root.geoms if geom.kind != PLANE]
        if missing := sorted(missing_files(bodies.documents, paths).values()):
            message = f"It lacks {count(len(missing), 'file')}: {first_few(missing, 3)}"
            facts.faults.append(Fault("missing-file", message))
        shapes = Shapes(paths)
        _measure(geoms, shapes, facts, bool(missing))
        if deep:
            from audit.library.deep import deep_faults  # trimesh takes a second to import.

            for fault in deep_faults(path, geoms, shapes):
                facts.faults.append(fault)
    except Exception as error:  # One bad asset is one record, however it is bad.
        code = "unreadable" if facts.joints is None else "bad-mesh"
        facts.faults.append(
            Fault(code, str(error) if isinstance(error, AuditError) else repr(error))
        )
    facts.faults = list({fault.message: fault for fault in facts.faults}.values())
    for fault in facts.faults:
        fault.message = printable(_relative_to_asset(fault.message, path))
    return facts


def _relative_to_asset(message: str, path: str) -> str:
    """Rewrites the absolute paths in a message to start from the asset's folder."""
    for steps, folder in enumerate(Path(path).parents[:-1]):
        message = re.sub(rf"(?<![\w./]){re.escape(str(folder))}/", "../" * steps, message)
    return message


def _count_parts(bodies: Bodies, facts: Facts) -> None:
    roots = bodies.roots
    facts.joints = [
        JointFacts(j.name, j.body, j.kind, *closed_and_open(j, ""), j.parent is not None)
        for root in roots
        for j in root.joints
    ]
    facts.balls = sum(len(root.ball_joints) for root in roots)
    facts.receptacles = sum(len(root.receptacle_sites) for root in roots)
    kinds = Counter[str]()
    for geom in (geom for root in roots for geom in root.geoms if geom.collides):
        kinds[_GEOM_KINDS[geom.kind]] += len(geom.meshes) or 1
    facts.colliders = dict(sorted(kinds.items()))
    facts.states = [state for document in bodies.documents for state in _data_states(document)]


def _data_states(document: Document) -> Iterator[tuple[str, Carrier, str]]:
    for element in document.root.iterfind("custom/*"):
        name = element.get("name", "")
        for state in states_named(f"{name} {element.get('data', '')[:200]}"):
            yield state, "custom data", f'<{element.tag} name="{name}">'
    if (user := document.root.find(".//*[@user]")) is not None:
        yield "unlabelled", "user data", f'<{user.tag} user="{user.attrib["user"][:40]}">'


def _variant_faults(path: str, paths: AssetPaths, own: int) -> Iterator[Fault]:
    stem = os.path.splitext(path)[0]
    stem = next((stem.removesuffix(end) for end in VARIANTS if stem.endswith(end)), stem)
    joints = {os.path.basename(path): own}
    for file in (f"{stem}{ending}.xml" for ending in VARIANTS):
        if file != path and paths.note(file):
            if (found := count_joints(file)) < 0:
                yield Fault("unreadable-variant", f"MuJoCo cannot parse {file}.")
            else:
                joints[os.path.basename(file)] = found
    if len(set(joints.values())) > 1:
        counts = ", ".join(f"{name} has {number}" for name, number in joints.items())
        yield Fault("variants-differ", f"Its files differ in joints: {counts}.")


def _measure(geoms: list[Geom], shapes: Shapes, facts: Facts, lacks_files: bool) -> None:
    """Its size is that of its colliders, or else of its visuals."""
    colliders = [geom for geom in geoms if geom.collides]
    if not colliders:
        facts.faults.append(Fault("no-collider", "Nothing in it collides."))
    try:
        measured = [g._replace(meshes=[*map(_inlined, g.meshes)]) for g in colliders or geoms]
        boxes = shapes.solids(measured)[0].boxes
    except AuditError as error:
        if not lacks_files:
            facts.faults.append(Fault("bad-mesh", str(error)))
        return
    if len(boxes):
        box = bounds_of(boxes)
        x, y, z = (box[3:] - box[:3]).round(4).tolist()
        facts.size = x, y, z


def _inlined(mesh: MeshAsset) -> MeshAsset:
    """A size needs no hull, which is most of the time, and no room in the scans' mesh cache."""
    if mesh.path is None:
        return mesh
    vertices = parse_vertices(mesh.path, mesh.format, read_bytes(Path(mesh.path)))
    return replace(mesh, path=None, inline=vertices)
