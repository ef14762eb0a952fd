"""Checks on where objects are, and whether they are solid."""

from collections.abc import Iterator

from audit.findings.codes import finding
from audit.scene.reader import Scene
from audit.survey.storage import Storage
from reports.records.verdicts import Finding
from standing_poses.resting import sunk_in

# Soft contacts let settled objects overlap by millimetres.
_SUNK_M = 0.03


def placement_findings(scene: Scene, storage: Storage, ids: list[str]) -> Iterator[Finding]:
    world = scene.world
    for owner, item in enumerate(scene.items):
        if storage.outside[owner]:
            x, y, z = item.centre
            message = f"It is outside the house or under its floor, at ({x:.2f}, {y:.2f}, {z:.2f})."
            yield finding("object-outside", ids[owner], message, usual=not item.root.movable)
        elif item.root.movable and item.box is not None and len(item.solids):
            others = [ids[other] for other in sunk_in(world, item.solids, item.box, _SUNK_M)]
            if item.box[2] < world.floor_z - _SUNK_M:
                others.append("the floor")
            if others:
                message = f"It is more than {_SUNK_M * 100:.0f} cm deep in {', '.join(others)}."
                yield finding("object-sunk", ids[owner], message)
        if item.copy_of is not None:
            message = (
                f"'{item.root.name}' has the same colliders in the same place, and is not counted."
            )
            yield finding("duplicate", ids[item.copy_of], message)
        is_floor = item.kind == "structure" and item.type != "Wall"
        if item.root.geoms and not any(geom.collides for geom in item.root.geoms) and not is_floor:
            message = "It has a visual and no collider, so it does not block the navmesh."
            # Each wall between two rooms is drawn twice, and pictures hang flat on walls.
            yield finding("no-collider", ids[owner], message, item.type in ("Wall", "Painting"))
    kept = set(storage.sites)
    for item in scene.items:
        if item.kind == "structure" and item.type != "Floor" and item.copy_of is None:
            for site in (site for site in item.root.receptacle_sites if site.name not in kept):
                message = (
                    f"It is a site of '{item.root.name}', which is structure, so it has no address."
                )
                yield finding("receptacle-unowned", site.name, message)
    if scene.floor.source == "unknown":
        message = (
            "Nothing shows where the floor ends, so it is taken to reach 2 m past the colliders."
        )
        yield finding("floor-unknown", scene.files.name, message)
    for drop in scene.floor.drops:
        x, y = drop.point_on_surface().coords[0]
        message = (
            f"Round ({x:.2f}, {y:.2f}), {drop.area:.2f} m² indoors is a hole, or a lower floor."
        )
        yield finding("floor-drop", scene.files.name, message)
    for robot in scene.robots:
        message = f"It is a robot with {len(robot.joints)} joints, and is left out of the scan."
        yield finding("robot-in-scene", robot.name, message)
    for body in scene.floor.unshaped:
        yield finding(
            "room-mesh-missing", body, "Its floor mesh is missing, or is not at floor level."
        )
    if any(room.type is None for room in scene.floor.rooms):
        yield finding(
            "room-types-unknown", scene.files.name, "The files do not give every room's type."
        )
