"""From a thing as a user names it to what is placed: one of the house's own, or an asset."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from audit.library.household import GROUP_NOUNS
from audit.library.index import asset_hash
from audit.mjcf.file_cache import signature
from audit.options import unknown_name
from audit.scene.identity import identify
from audit.scene.sidecars import Entry
from audit.stage.contents import Contents, Subject
from audit.stage.importing import read_asset
from audit.stage.places import NoPlacementError
from audit.survey.addresses import instance_prefix
from audit.things.catalogue import Candidates, Thing, listing, measure, thing_with_id, things_of
from audit.things.resting import Rest
from audit.things.shapes import Shape
from audit.things.sources import type_key

# So many are tried at random, and the rest from the smallest up.
_AT_RANDOM = 3
_ENUMS = {"thor": "thor_obj", "objaverse": "objaverse_obj"}


def own_subject(contents: Contents, owner: int) -> Subject:
    if placed := contents.placed.get(owner):
        return placed.subject
    item, name = contents.original.scene.items[owner], contents.name(owner)
    if not (item.loose and item.kind == "pickup"):
        lacks = "is furniture" if item.loose else "has no free joint"
        raise NoPlacementError(f"{name} {lacks}, so it cannot be moved.")
    shape, rests = contents.original.shape(owner), contents.original.rests(owner)
    return Subject(owner, name, item.root.name, item.type, shape, rests)


def assets_named(name: str, trees: Sequence[Path], rng: np.random.Generator) -> Candidates:
    """For an asset id, a type or a household group, in the order in which to try them."""
    # A type comes first, as a library's only `Cup` may be an asset of that name.
    things, skipped = things_of(name, trees)
    if not things:
        things, more = thing_with_id(name, trees)
        skipped = skipped | more
    if not things and not skipped:
        if type_key(name) in map(type_key, GROUP_NOUNS):
            raise NoPlacementError(
                f"'{name}' is a household group of Objaverse's assets, and none of them is"
                " installed. Install some, or name a type, such as Cup."
            )
        raise unknown_name("thing, asset or type", name, listing(trees).names())
    skipped = dict(skipped)  # The catalogue keeps its own.
    drawn = [things[k] for k in rng.permutation(len(things))]
    rest = sorted(
        drawn[_AT_RANDOM:], key=lambda thing: min(w.height_m * w.length_m for w in thing.ways)
    )
    return Candidates((*drawn[:_AT_RANDOM], *rest), skipped)


def new_subject(contents: Contents, asset: Thing, room: str) -> Subject:
    """Named as MolmoSpaces would, with the id that a scan of the saved stage gives it."""
    _, shape, rests = loaded(asset)
    is_uid = asset.source == "objaverse" and re.fullmatch("[0-9a-f]{32}", asset.asset_id)
    digest = asset.asset_id if is_uid else asset_hash(asset.asset_id)
    lemma = ("obja" if is_uid else "") + re.sub(r"\W", "", asset.type.lower())
    house, subjects = contents.original.house, [p.subject for p in contents.placed.values()]
    ids = {*house.objects, *house.manifest.retired_ids, *(each.id for each in subjects)}
    bodies = [
        *(item.root.name for item in contents.original.scene.items),
        *(s.body for s in subjects),
    ]
    count = 0
    while True:
        count += 1
        stem = f"{lemma}_{digest}_{count}_"
        identity = identify(f"{stem}0_{room}", entry_of(asset), lambda _: None, {})
        address = f"{instance_prefix(identity)}:{identity.number}"
        if address not in ids and not any(body.startswith(stem) for body in bodies):
            body = f"{stem}0_{room}"
            return Subject(contents.next_owner, address, body, asset.type, shape, rests, asset)


def entry_of(asset: Thing) -> Entry:
    """What a house's metadata says of it."""
    category = f"Obja{asset.type}" if asset.source == "objaverse" else asset.type
    kind = _ENUMS.get(asset.source, "custom_obj")
    return Entry(asset_id=asset.asset_id, category=category, object_enum=kind)


def loaded(asset: Thing) -> tuple[Element, Shape, list[Rest]]:
    """Its tree, made rigid, and its measures. An AuditError says why it will not load."""
    return _loaded(asset, signature(asset.path))


@lru_cache(maxsize=512)
def _loaded(asset: Thing, _signature: object) -> tuple[Element, Shape, list[Rest]]:
    tree = read_asset(asset.path)
    # It is placed as one piece, which a book with a swinging cover is not.
    for body in tree.iterfind("worldbody//body"):
        body[:] = [child for child in body if child.tag != "joint"]
    tree[:] = [
        child
        for child in tree
        if child.tag not in ("equality", "tendon", "keyframe", "actuator", "sensor")
    ]
    return tree, *measure(asset.path, asset.type, asset.source)
