"""Which colliders can be seen through. An object looks like its visuals, if it has any."""

from collections import defaultdict

import numpy as np

from audit.mjcf.roots import MESH, Geom, RawJoint
from audit.mjcf.shapes import Shapes
from audit.scene.identity import ROOM_BODY
from audit.scene.items import Item
from audit.words.vocabulary import GLASS
from navmesh.packed import Flags, Floats, Packed, from_starts, join
from standing_poses.sight import can_see

# What is less opaque than this hides nothing.
_GLASS_ALPHA = 0.6
# A handle or a hinge is narrower than this.
_PANEL_M = 0.1
# A collider is probed at its middle and this far out to its corners, for a visual this near.
_PROBE_SHARE, _SKIN_M = 0.5, 0.1
_DIAGONALS = np.array([[1, 0.9], [1, -0.9], [-1, 0.9], [-1, -0.9]])


def find_glass(items: list[Item], solids: Packed, geoms: list[Geom], shapes: Shapes) -> Flags:
    """`geoms` has the geom of each solid."""
    glass = np.zeros(solids.size, bool)
    # A wall's collider may be invisible only because another body is drawn in its place.
    has_scenery = any(
        item.root.geoms and not len(item.solids) and not _is_ground(item) for item in items
    )
    for item in items:
        visuals = [geom for geom in item.root.geoms if not geom.collides and geom.alpha > 0]
        if item.type in GLASS:
            glass[item.solids] = True
        elif not visuals:
            least = 0.0 if item.kind == "structure" and has_scenery else -1.0
            glass[item.solids] = [least < geoms[k].alpha < _GLASS_ALPHA for k in item.solids]
        elif item.kind != "pickup" or item.root.joints:  # Nothing is kept in a bottle.
            for joint, doubtful in _doubtful(item, solids, geoms, visuals).items():
                opaque = [g for g in visuals if g.joint is joint and g.alpha >= _GLASS_ALPHA]
                glass[doubtful] = _are_bare(solids.take(doubtful), opaque, shapes)
    return glass


def _is_ground(item: Item) -> bool:
    return item.type == "Floor" or bool(ROOM_BODY.fullmatch(item.root.name))


def _doubtful(
    item: Item, solids: Packed, geoms: list[Geom], visuals: list[Geom]
) -> dict[RawJoint | None, list[int]]:
    """By joint, the colliders that may have no opaque visual in their place.

    A panel that is not drawn itself is doubted. If it is fixed, and its object is drawn with
    meshes, it is taken to be made from them: reading every visual mesh is slow.
    """
    glazed = {geom.joint or geom.body for geom in visuals if geom.alpha < _GLASS_ALPHA}
    has_meshes, doubtful = any(geom.kind == MESH for geom in visuals), defaultdict(list)
    is_tinted = glazed or any(0 < geom.alpha < _GLASS_ALPHA for geom in item.root.geoms)
    if has_meshes and not (is_tinted or item.root.joints):
        return {}
    drawn = {_shape_key(g) for g in visuals if g.kind != MESH and g.alpha >= _GLASS_ALPHA}
    boxes = solids.boxes[item.solids]
    widths = np.sort(boxes[:, 3:] - boxes[:, :3], axis=1)[:, 1]
    for solid, width in zip(item.solids.tolist(), widths.tolist(), strict=True):
        geom = geoms[solid]
        is_panel = width >= _PANEL_M and not (geom.is_drawn or (has_meshes and geom.joint is None))
        is_glazed = 0 < geom.alpha < _GLASS_ALPHA or (geom.joint or geom.body) in glazed
        if (is_panel or is_glazed) and _shape_key(geom) not in drawn:
            doubtful[geom.joint].append(solid)
    return doubtful


def _shape_key(geom: Geom) -> tuple[object, ...]:
    return geom.kind, *geom.size, geom.position.tobytes(), geom.rotation.tobytes()


def _are_bare(colliders: Packed, opaque: list[Geom], shapes: Shapes) -> Flags:
    """Whether some line across each collider meets no opaque visual: a pane, and not its frame."""
    drawn = [shapes.solids([geom for geom in opaque if geom.kind != MESH])[0]]
    for geom in opaque:
        for asset in geom.meshes if geom.kind == MESH else ():
            if (faces := shapes.triangles(geom, asset)) is not None:
                drawn.append(from_starts(faces.reshape(-1, 3), np.arange(len(faces) + 1) * 3))
            elif asset.inline is not None:  # MuJoCo draws a mesh with no faces as its hull.
                drawn.append(shapes.solids([geom._replace(meshes=[asset])])[0])
            else:  # Its file is missing, and a finding says so.
                return np.zeros(colliders.size, bool)
    starts, reach = _probes(colliders.shapes())
    return np.asarray(can_see(join(*drawn), starts - reach, starts + reach).any(axis=1))


def _probes(hulls: list[Floats]) -> tuple[Floats, Floats]:
    """By hull and probe, the middle of a line across its thinnest way, and half of that line."""
    centres = np.array([points.sum(axis=0) / len(points) for points in hulls])
    offsets = [points - centre for points, centre in zip(hulls, centres, strict=True)]
    axes = np.linalg.eigh([each.T @ each.copy() for each in offsets])[1].transpose(0, 2, 1)
    across = axes[:, :1]
    ways = np.concatenate([across, -across, _DIAGONALS @ axes[:, 1:]], axis=1)
    ends = np.array([p[(p @ w.T).argmax(axis=0)] for p, w in zip(hulls, ways, strict=True)])
    thickness = ((ends[:, :1] - ends[:, 1:2]) * across).sum(axis=2, keepdims=True)
    middles = centres[:, None]
    starts = np.concatenate([middles, middles + _PROBE_SHARE * (ends[:, 2:] - middles)], axis=1)
    return starts, (thickness / 2 + _SKIN_M) * across
