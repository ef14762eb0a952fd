"""Counts a library by type, by kind of room and by Objaverse's household groups."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from audit.library.annotations import Annotation
from audit.library.household import GROUP_NOUNS, ROOM_TYPES
from audit.words.type_words import words_of
from audit.words.vocabulary import PICKUPS, RECEPTACLES
from reports.records.inventory import (
    Articulation,
    Asset,
    ObjaverseGroup,
    RoomStock,
    Source,
    TypeCount,
)

_ARTICULATION: dict[tuple[bool, bool], Articulation] = {
    (True, True): "mixed",
    (True, False): "always",
    (False, True): "never",
    (False, False): "unknown",
}
_GROUP_OF_NOUN = {noun: group for group, nouns in GROUP_NOUNS.items() for noun in nouns}


def count_types(assets: Iterable[Asset]) -> list[TypeCount]:
    joints_of = defaultdict[tuple[str, Source], list[int | None]](list)
    for asset in assets:
        joints_of[asset.type, asset.source].append(asset.joints)
    counts = []
    for (kind, source), joints in sorted(joints_of.items()):
        moving, rigid = [number for number in joints if number], joints.count(0)
        counts.append(
            TypeCount(
                type=kind,
                source=source,
                assets=len(joints),
                articulated=len(moving),
                rigid=rigid,
                unreadable=joints.count(None),
                joints=sum(moving),
                min_joints=min(moving, default=0),
                max_joints=max(moving, default=0),
                articulation=_ARTICULATION[bool(moving), bool(rigid)],
            )
        )
    return counts


def room_stock(types: Iterable[TypeCount]) -> list[RoomStock]:
    """Objaverse is left to its groups."""
    by_name = {count.type: count for count in types if count.source != "objaverse"}
    rooms = []
    for room, usual in ROOM_TYPES.items() if by_name else ():
        have = {
            kind: by_name[kind].articulated + by_name[kind].rigid
            for kind in usual
            if kind in by_name
        }
        places = {kind: number for kind, number in have.items() if kind in RECEPTACLES}
        rooms.append(
            RoomStock(
                room,
                types=len(have),
                assets=sum(have.values()),
                pick_up={kind: number for kind, number in have.items() if kind in PICKUPS},
                places=places,
                closed={k: by_name[k].articulated for k in places if by_name[k].articulated},
                other={k: n for k, n in have.items() if k not in PICKUPS and k not in places},
                missing=[kind for kind in usual if kind not in have],
            )
        )
    return rooms


def objaverse_groups(
    annotations: Mapping[str, Annotation], downloaded: Collection[str]
) -> list[ObjaverseGroup]:
    categories = {group: Counter[str]() for group in GROUP_NOUNS}
    on_disk = Counter[str]()
    for uid, annotation in annotations.items():
        if group := group_of(annotation.category):
            categories[group][annotation.category.lower()] += 1
            on_disk[group] += uid in downloaded
    return [
        ObjaverseGroup(
            group,
            counts.total(),
            on_disk[group],
            dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))),
        )
        for group, counts in categories.items()
        if annotations
    ]


@cache
def group_of(category: str) -> str | None:
    """By the noun that a category ends in: a coffee mug is a mug, and a mug rack is not."""
    words = words_of(category)
    if words[:1] == ["toy"]:
        return "toys"
    endings = (" ".join(words[start:]) for start in range(len(words)))
    forms = (form for ending in endings for form in (ending, ending.removesuffix("s")))
    return next((_GROUP_OF_NOUN[form] for form in forms if form in _GROUP_OF_NOUN), None)
