"""A scene's receptacle volumes, what guards each, and whose each is."""

from dataclasses import replace
from typing import NamedTuple

from audit.scene.items import Item
from audit.scene.reader import Scene
from audit.words.vocabulary import BASINS, FURNITURE, PICKUPS, RECEPTACLES
from standing_poses.surfaces import find_surfaces
from standing_poses.travel import Travel
from standing_poses.volumes import Access, Volume, find_access
from standing_poses.world import STATIC

# A bare top that is higher than this is a wardrobe's roof or a lamp's, and no place for things.
_HIGHEST_TOP_M = 2.0


class FoundVolume(NamedTuple):
    """`site` is None if the volume was found from colliders."""

    volume: Volume
    site: str | None
    access: Access


def find_receptacles(scene: Scene, travels: list[Travel | None]) -> list[FoundVolume]:
    """Each volume is still its carcass's own."""
    receptacles = []
    for owner, item in enumerate(scene.items):
        if item.copy_of is not None or (item.kind == "structure" and item.type == "Floor"):
            continue
        own = [
            FoundVolume(volume, site, find_access(scene.world, travels, volume))
            for volume, site in _volumes_of(scene, owner)
        ]
        if item.kind == "structure":  # Only a niche with a door is kept: it will be the door's.
            own = [each for each in own if keeper_of(scene, each) != owner]
        elif item.type in BASINS and not item.root.receptacle_sites:
            own = [each for each in own if each.access.walled] or own
        ceiling = scene.floor.z + _HIGHEST_TOP_M
        receptacles += [r for r in own if r.site or r.access.walled or r.volume.surface_z < ceiling]
    return receptacles


def keeper_of(scene: Scene, receptacle: FoundVolume) -> int:
    """The object whose address a volume takes: that of the door in front of it, if it has one.

    A bowl in a cabinet keeps its own, as it can be carried off.
    """
    if scene.items[receptacle.volume.owner].kind == "pickup":
        return receptacle.volume.owner
    owners = [scene.joints[part].owner for part in receptacle.access.nearest]
    keepers = [k for k in owners if scene.items[k].kind == "furniture"]
    return (
        receptacle.volume.owner if receptacle.volume.owner in owners or not keepers else keepers[0]
    )


def handed_to_doors(scene: Scene, receptacles: list[FoundVolume]) -> list[Volume]:
    return [replace(each.volume, owner=keeper_of(scene, each)) for each in receptacles]


def mark_carcasses(scene: Scene, built: list[Volume], handed: list[Volume]) -> None:
    """Retypes what is left with no volume and no joint, so that it passes for no cabinet."""
    emptied = {volume.owner for volume in built} - {volume.owner for volume in handed}
    for item in (scene.items[owner] for owner in emptied):
        is_vague = item.type == "Cabinet" or item.identity.type_source in ("guess", "unknown")
        if item.kind == "furniture" and is_vague and not item.root.joints:
            item.identity = item.identity._replace(type="Carcass", type_source="guess")


def _volumes_of(scene: Scene, owner: int) -> list[tuple[Volume, str | None]]:
    item, world = scene.items[owner], scene.world
    if not (sites := item.root.receptacle_sites):
        if not _may_hold_things(item):
            return []
        found = find_surfaces(world, item.solids, item.square_yaw(world.solids))
        return [(volume, None) for volume in found]
    part = {joint.raw: k for k, joint in enumerate(scene.joints) if joint.owner == owner}
    return [
        (
            Volume.upright(
                owner, part[s.joint] if s.joint else STATIC, s.position, s.rotation, s.half
            ),
            s.name,
        )
        for s in sorted(sites, key=lambda site: site.name)
    ]


def _may_hold_things(item: Item) -> bool:
    """A known type says whether its flat tops are meant for things: a television's is not."""
    unknown = item.type not in FURNITURE and item.type not in PICKUPS
    holds = item.type in RECEPTACLES or unknown
    return item.kind == "furniture" and len(item.solids) > 0 and holds
