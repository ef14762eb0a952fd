"""The slow checks of one asset: MuJoCo's full compile, and its meshes' shapes."""

from collections.abc import Iterator

import numpy as np
import trimesh

from audit.mjcf.full_load import refusal_of
from audit.mjcf.roots import Geom
from audit.mjcf.shapes import Shapes
from navmesh.packed import Floats, bounds_of
from reports.records.inventory import Fault

_SAMPLES = 1000
# Colliders are rough by design. They may be this far off, or this share of the asset's size.
_SLACK_M, _SLACK_SHARE = 0.02, 0.1
_MOST_UNCOVERED = 0.25


def deep_faults(path: str, geoms: list[Geom], shapes: Shapes) -> Iterator[Fault]:
    if refusal := refusal_of(path):
        yield Fault("load-refused", f"MuJoCo does not load it: {refusal}")
    if not all(shapes.paths.note(m.path) for g in geoms for m in g.meshes if m.path):
        return
    colliders = [geom for geom in geoms if geom.collides]
    visuals = [geom for geom in geoms if not geom.collides]
    shapes.check_visuals(visuals)
    if flat := sorted(shapes.flat):
        solid = [
            n for n in flat if any(m.name == n and not m.is_shell for m in shapes.flat[n].meshes)
        ]
        if solid:
            yield Fault("flat-mesh", f"Meshes with no volume: {', '.join(solid[:3])}.")
    for name, mesh in _meshes(colliders, shapes):
        if (depth := _concavity(mesh)) > _SLACK_M:
            yield Fault(
                "concave-collider",
                f"MuJoCo collides '{name}' as its hull, filling a hollow of some {depth:.2f} m.",
            )
            break
    surfaces = [mesh for _, mesh in _meshes(visuals, shapes)]
    if colliders and surfaces:
        seen = shapes.solids(visuals)[0].boxes
        yield from _misfits(
            trimesh.util.concatenate(surfaces), seen, shapes.solids(colliders)[0].boxes
        )


def _meshes(geoms: list[Geom], shapes: Shapes) -> Iterator[tuple[str, trimesh.Trimesh]]:
    for geom in geoms:
        for asset in geom.meshes:
            if (triangles := shapes.triangles(geom, asset)) is not None:
                yield asset.name, trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))


def _concavity(mesh: trimesh.Trimesh) -> float:
    """How far a corner stands out over the plane of a neighbouring face."""
    if not mesh.is_volume:
        mesh.invert()  # A negative scale turns a mesh inside out.
    if not mesh.is_volume:
        return 0.0
    return float(mesh.face_adjacency_projections.max())


def _misfits(surface: trimesh.Trimesh, visuals: Floats, colliders: Floats) -> Iterator[Fault]:
    """Takes the solids' boxes, which hold the solids: what misses a box surely misses its solid."""
    low, high = bounds_of(visuals).reshape(2, 3)
    slack = max(_SLACK_M, _SLACK_SHARE * float((high - low).max()))
    if surface.area > 0:
        points = trimesh.sample.sample_surface(surface, _SAMPLES, seed=0)[0][:, None]
        outside = np.maximum(colliders[:, :3] - points, points - colliders[:, 3:]).clip(min=0)
        share = float((np.linalg.norm(outside, axis=2).min(axis=1) > slack).mean())
        if share > _MOST_UNCOVERED:
            yield Fault(
                "collider-misses-visual",
                f"{share:.0%} of its visible surface is over {slack:.2f} m from every collider.",
            )
    beyond = float(max((low - colliders[:, :3]).max(), (colliders[:, 3:] - high).max()))
    if beyond > slack:
        yield Fault("collider-past-visual", f"A collider reaches {beyond:.2f} m past its visuals.")
