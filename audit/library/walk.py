"""Finds the assets in a THOR, Objaverse or user's library, and their types."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from audit.words.type_words import camel_case
from audit.words.vocabulary import TYPE_OF_WORD
from reports.files.disk import read_json

TYPE_TABLE = "asset_id_to_object_type.json"
USER_INDEX = "assets_index.json"
# The same asset with primitive and with mesh colliders.
VARIANTS = ("_prim", "_mesh")
_PREFAB_FOLDERS = ("Prefabs", "Prefab", "FramePrefabs")


class AssetFile(NamedTuple):
    """`folder` is the path from the library's root to the folder that holds the asset's own."""

    id: str
    path: str
    folder: str
    metadata: str | None = None


class _Indexed(msgspec.Struct):
    object_path: str | None = None
    metadata_path: str | None = None


def walk_assets(root: Path) -> Iterator[AssetFile]:
    """An asset is `<id>/<id>.xml` at any depth, or an entry of the library's own index."""
    if (root / USER_INDEX).exists():
        for uid, entry in sorted(read_json(root / USER_INDEX, dict[str, _Indexed]).items()):
            metadata = str(root / entry.metadata_path) if entry.metadata_path else None
            file = entry.object_path or f"{uid}/{uid}.xml"
            folder = "" if os.path.isabs(file) else os.path.dirname(os.path.dirname(file))
            yield AssetFile(uid, str(root / file), folder, metadata)
    elif own := _asset_file(str(root), root.name):
        yield AssetFile(root.name, own, "")
    else:
        yield from _walk(str(root), "", {os.path.realpath(root)})


def _asset_file(folder: str, name: str) -> str | None:
    files = (f"{folder}/{name}{ending}.xml" for ending in ("", *VARIANTS))
    return next(filter(os.path.lexists, files), None)


def _walk(folder: str, relative: str, visited: set[str]) -> Iterator[AssetFile]:
    with os.scandir(folder) as entries:
        children = sorted((e.name, e.path, e.is_symlink()) for e in entries if e.is_dir())
    for name, path, is_link in children:
        if file := _asset_file(path, name):
            yield AssetFile(name, file, relative)
        elif not is_link or os.path.realpath(path) not in visited:
            below = visited | {os.path.realpath(path)} if is_link else visited
            yield from _walk(path, f"{relative}/{name}".lstrip("/"), below)


def read_type_table(root: Path) -> dict[str, str]:
    return read_json(root / TYPE_TABLE, dict[str, str]) if (root / TYPE_TABLE).exists() else {}


def type_from_folder(asset: AssetFile) -> str:
    """For assets that the type table lacks. Folders are named loosely: `Box_Full`, `Sofas`."""
    from_id = camel_case(re.sub(r"[\d_]+$", "", asset.id))
    folders = [name for name in asset.folder.split("/") if name and name not in _PREFAB_FOLDERS]
    name = camel_case(folders[-1].removesuffix("_Full")) if folders else from_id
    known = TYPE_OF_WORD.get(name.lower()) or TYPE_OF_WORD.get(name.lower().removesuffix("s"))
    # One folder can hold several types: StoveKnob1 lies in Stove.
    narrower = TYPE_OF_WORD.get(from_id.lower()) if from_id.startswith(name) else None
    return narrower or known or name or asset.id
