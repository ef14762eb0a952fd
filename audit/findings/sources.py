"""Checks of the MJCF against its own files, its metadata, its house JSON and the library."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from audit.findings.codes import finding
from audit.library.index import asset_hash
from audit.mjcf.roots import is_unnamed, names_a_receptacle
from audit.scene.reader import Item, Scene
from audit.words.vocabulary import DOORS, TYPE_OF_WORD
from reports.files.text import count, first_few
from reports.records.verdicts import Finding

# MolmoSpaces' house builder does these to every house.
_ALWAYS_STRIPPED = {"Book", "Faucet", "ShowerHead", "LightSwitch", "StoveKnob", "Toilet"}
_ALWAYS_DROPPED = {"KeyChain", "Watch", "CreditCard"}


def source_findings(scene: Scene, objects: list[str], joints: list[str]) -> Iterator[Finding]:
    planned = (
        {str(item.get("id")): item for item in scene.plan.every_object()} if scene.plan else {}
    )
    yield from _files(scene, objects)
    yield from _joints(scene, objects, joints, planned)
    for item, address in zip(scene.items, objects, strict=True):
        yield from _against_library(scene, item, address, planned)
    yield from _against_metadata(scene, objects)
    yield from _against_plan(scene, planned)


def _files(scene: Scene, objects: list[str]) -> Iterator[Finding]:
    owners = {
        body: address
        for item, address in zip(scene.items, objects, strict=True)
        for body in item.root.bodies
    }
    for name, geom in scene.shapes.flat.items():
        # MuJoCo needs a volume for a collider's hull, and by default for any mesh's inertia.
        asset = next(asset for asset in geom.meshes if asset.name == name)
        if geom.collides or not asset.is_shell:
            message = f"The mesh '{name}' is flat, and MuJoCo may refuse to load the house for it."
            yield finding("flat-mesh", owners.get(geom.body, geom.name), message)
    textures = [
        element.attrib[key]
        for document in scene.bodies.documents
        for find in [document.files("texturedir", scene.shapes.paths)]
        for element in document.root.iterfind("asset/texture")
        for key in element.attrib
        if key.startswith("file") and not scene.shapes.paths.note(find(element, key))
    ]
    for kind, files in (("visual mesh file", scene.shapes.missing.values()), ("texture", textures)):
        if names := sorted({file.replace("\\", "/").rpartition("/")[2] for file in files}):
            listed = first_few(names, 20)
            yield finding(
                "file-missing", f"{kind}s", f"{count(len(names), kind)} cannot be read: {listed}."
            )
    for site in scene.bodies.world_sites:
        if names_a_receptacle(site):
            yield finding(
                "receptacle-unowned", site, "It is a site of the world body, so it has no address."
            )


def _joints(
    scene: Scene, objects: list[str], joints: list[str], planned: dict[str, Any]
) -> Iterator[Finding]:
    for joint, part, address in zip(scene.joints, scene.world.parts, joints, strict=True):
        entry = scene.items[joint.owner].entry
        if part.held_share < 1 and joint.closed != joint.open:
            message = (
                f"A constraint, spring or friction stops it at {part.held_share:.0%} of its range."
            )
            yield finding(
                "joint-constrained", address, message, part.held_share > part.opened_share
            )
        dragged = [joints[k] for k in part.drags if len(scene.world.parts[k].solids)]
        if dragged and len(part.solids):
            message = f"It moves {', '.join(dragged)} along, which no pose allows for."
            yield finding("joint-constrained", address, message)
        if joint.raw.limits is None:
            yield finding(
                "joint-unlimited",
                address,
                f"It has no range, and is taken to open to {joint.open:.2f}.",
            )
        if not len(part.solids):
            yield finding(
                "joint-unmodelled", address, "Its part has no collider, so its travel is unknown."
            )
        openness = planned.get(entry.object_id or "", {}).get("openness") if entry else None
        if joint.raw.kind == "slide" and openness and joint.share_open == 0:
            yield finding(
                "opened-without-ref",
                address,
                f"The house JSON opens it by {openness}, but its joint is at zero.",
            )
    for item, address in zip(scene.items, objects, strict=True):
        for name in item.root.ball_joints:
            yield finding(
                "joint-unmodelled",
                address,
                f"'{name}' is a ball joint, and is left where the file has it.",
            )
        if item.is_listed and any(
            is_unnamed(n) for n in (item.root.name, *(j.name for j in item.root.joints))
        ):
            yield finding("unnamed", address, "Its body, or a joint of it, has no name.")


def _against_library(
    scene: Scene, item: Item, address: str, planned: dict[str, Any]
) -> Iterator[Finding]:
    library, asset = scene.library, item.identity.asset_id or ""
    has, had = len(item.root.joints), library.joints.get(asset)
    if had is None:
        return
    entry = planned.get(item.entry.object_id or "", {}) if item.entry else {}
    # A door that is not `openable`, such as the outer one, has no joints by design.
    if has < had and not (item.type in DOORS and not has and not entry.get("openable")):
        message = f"{asset} has {count(had, 'joint')} in the library, and {has} in this house."
        yield finding("joints-lost", address, message, item.type in _ALWAYS_STRIPPED)
    others = library.articulated[library.types[asset]]
    if not has and not had and others:
        message = (
            f"{asset} is rigid, though {count(others, f'other {library.types[asset]} asset')} can"
            " open."
        )
        yield finding("rigid-variant", address, message)


def _against_metadata(scene: Scene, objects: list[str]) -> Iterator[Finding]:
    roots = scene.bodies.roots
    bodies = {body for root in roots for body in root.bodies}
    joints = {name for root in roots for name in root.joint_names}
    known = {item.root.name: address for item, address in zip(scene.items, objects, strict=True)}
    for body, entry in (scene.metadata or {}).items():
        if body not in bodies:
            yield finding(
                "metadata-stale", body, "The metadata lists this object, and the MJCF lacks it."
            )
        elif entry.name_map and body in known:
            absent = [name for name in entry.name_map.bodies if name not in bodies]
            absent += [name for name in entry.name_map.joints if name not in joints]
            if absent:
                message = (
                    f"The metadata names bodies or joints that the MJCF lacks: {', '.join(absent)}."
                )
                yield finding("metadata-stale", known[body], message, usual=True)


def _against_plan(scene: Scene, planned: dict[str, Any]) -> Iterator[Finding]:
    """Matched by object id where the metadata has it, and otherwise by counting each asset."""
    names = {root.name for root in scene.bodies.roots}
    # One that the metadata has and the MJCF lacks has a finding already.
    present = {entry.object_id for entry in (scene.metadata or {}).values()}
    matched = {body for body, entry in (scene.metadata or {}).items() if entry.object_id in planned}
    spare = Counter(name.split("_")[-4] for name in names - matched if name.count("_") >= 4)
    spare.update(names - matched)
    for object_id, item in sorted(planned.items()):
        if object_id in present:
            continue
        asset = str(item.get("assetId", ""))
        tag = next((tag for tag in (object_id, asset, asset_hash(asset)) if spare[tag] > 0), None)
        if tag is not None:
            spare[tag] -= 1
            continue
        prefix = object_id.split("|")[0]  # Holodeck's is no type, but "small94".
        is_type = prefix.lower() in TYPE_OF_WORD or prefix.isalpha()
        kind = scene.library.types.get(asset) or (prefix if is_type else "object")
        message = f"The house JSON has this {kind} ({asset}), and the MJCF lacks it."
        yield finding("object-dropped", object_id, message, kind in _ALWAYS_DROPPED)
