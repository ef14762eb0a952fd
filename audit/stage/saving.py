"""A stage on disk: its MJCF, and the sidecars by which a scan knows it as the same house."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import tostring

from msgspec.structs import replace

from audit.library.index import asset_hash
from audit.options import UsageError
from audit.scene.house_files import HouseFiles, from_path
from audit.scene.items import Item
from audit.scene.origin import read_origin
from audit.stage.contents import Contents
from audit.stage.writing import Script
from navmesh import AuditError
from reports.files.disk import read_json, to_json, write_whole
from reports.records.layout import Navmesh
from reports.records.manifest import Manifest

Json = dict[str, Any]


def save_stage(path: Path, contents: Contents, script: Script, trees: Sequence[Path]) -> Path:
    """`trees` are those that its things came from."""
    original, saved = contents.original, from_path(path)
    _check_destination(saved, original.files, trees)
    sidecars = {saved.inherited_ids: inherited_ids(original.house.manifest)}
    if script.entries:
        sidecars[saved.metadata] = json_bytes({"objects": script.entries})
    if original.files.house_json.exists():
        sidecars[saved.house_json] = json_bytes(_house_json(contents))
    for file in _sidecars(saved):
        if file in sidecars:
            write_whole(file, sidecars[file])
        else:
            _delete(file)
    names = [file.name for file in (saved.xml, *sidecars)]
    comment = replace(original.files.origin, staged_files=names).comment()
    write_whole(saved.xml, [comment, tostring(script.tree, "unicode")])
    return saved.xml


def inherited_ids(manifest: Manifest) -> bytes:
    """The manifest, less what ties no address to anything."""
    ids = replace(
        manifest,
        house=replace(manifest.house, digest=""),
        navmesh=Navmesh(area_m2=0.0, islands=[], vertices=[], triangles=[]),
        solids=[],
        poses=[],
        unreachable=[],
        costs_m=[],
        gaps=[],
        hiding_places=[],
        findings=[],
        tasks=[],
        assets={},
    )
    return to_json(ids)


def json_bytes(value: object) -> bytes:
    return json.dumps(value, indent=1).encode() + b"\n"


def _sidecars(files: HouseFiles) -> tuple[Path, ...]:
    return files.inherited_ids, files.metadata, files.house_json


def _check_destination(saved: HouseFiles, own: HouseFiles, trees: Sequence[Path]) -> None:
    if saved.xml.suffix != ".xml":
        raise UsageError(f"A stage is saved as a file that ends in .xml, not as {saved.xml}.")
    read_only = (tree.resolve() for tree in (*own.trees, *trees))
    is_own = saved.metadata.resolve() == own.metadata.resolve()
    if is_own or any(map(saved.xml.parent.resolve().is_relative_to, read_only)):
        raise UsageError(f"{saved.xml} is among the house's own files, which are only read.")
    if other := saved.other_variant:
        raise UsageError(
            f"{saved.xml} would share its metadata and ids with {other.xml}. Choose another name."
        )
    earlier = read_origin(saved.xml)
    for file in (saved.xml, *_sidecars(saved)):
        if file.exists() and not (earlier and file.name in earlier.staged_files):
            raise UsageError(
                f"{file} is in the way, and is no part of a stage saved as {saved.xml.name}."
                " Choose another name, or move that file."
            )


def _delete(file: Path) -> None:
    try:
        file.unlink(missing_ok=True)
    except OSError as error:
        raise AuditError(f"Cannot remove {file}: {error.strerror}.") from error


def _house_json(contents: Contents) -> Json:
    """The house's own, less what was removed. What stood on that, and was moved, stays listed."""
    original = contents.original
    plan, scene = read_json(original.files.house_json, Json), original.scene
    lists = [plan.get(key, []) for key in ("objects", "doors", "windows")]
    claimed = {entry.object_id for entry in (scene.metadata or {}).values()}
    for item in (scene.items[k] for k in sorted(contents.removed) if k < original.ground):
        listed = [pair for each in lists for pair in _with_siblings(each)]
        by_id = [p for p in listed if item.entry and p[0].get("id", "") == item.entry.object_id]
        alike = [p for p in listed if str(p[0].get("id")) not in claimed and _is_like(p[0], item)]
        if found := by_id or alike:
            planned, siblings = min(found, key=lambda pair: _distance_m(pair[0], item))
            siblings.remove(planned)
            siblings += _children(planned)
    return plan


def _children(planned: Json) -> list[Any]:
    children = planned.get("children")
    return children if isinstance(children, list) else []


def _with_siblings(objects: list[Any]) -> Iterator[tuple[Json, list[Any]]]:
    """Each object, at any depth, with the list that holds it."""
    for each in objects:
        if isinstance(each, dict):
            yield each, objects
            yield from _with_siblings(_children(each))


def _is_like(planned: Json, item: Item) -> bool:
    asset, body = str(planned.get("assetId", "")), item.root.name
    return body in (planned.get("id"), asset) or not {asset, asset_hash(asset)}.isdisjoint(
        body.split("_")[-4:-3]
    )


def _distance_m(planned: Json, item: Item) -> float:
    """The house JSON's axes are Unity's."""
    position = planned.get("position") or {}
    return math.dist([position.get(axis, 0.0) for axis in "xzy"], item.centre)
