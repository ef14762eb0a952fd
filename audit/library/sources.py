"""From the folder that a user names to the libraries in it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from audit.library.categories import ANNOTATIONS, ANNOTATIONS_FOLDER
from audit.library.walk import TYPE_TABLE, USER_INDEX
from audit.mjcf.trees import VERSION_FOLDER, find_trees, search_places, versions_of
from navmesh import AuditError
from reports.records.inventory import Source

# In a tree: the folder that marks it as `audit fetch`'s, and the mark that all of THOR is there.
STAGING = ".house-audit-staging"
WHOLE_LIBRARY = ".house-audit-whole-library"


class Library(NamedTuple):
    source: Source
    root: Path

    @property
    def is_partial(self) -> bool:
        """Whether it is THOR's as `audit fetch` leaves it, with only what some houses use."""
        tree = next((up for up in self.root.parents if (up / STAGING).is_dir()), None)
        return self.source == "thor" and tree is not None and not (tree / WHOLE_LIBRARY).exists()


class Sources(NamedTuple):
    """`annotations` is Objaverse's file of them, if there is one."""

    libraries: list[Library]
    annotations: Path | None


def find_sources(folder: Path | None) -> Sources:
    """Takes a tree, its `objects`, one library or a part of one. None means the default trees."""
    places = search_places(folder)
    trees = [tree / "objects" for tree in find_trees(folder)]
    if folder is None:
        found = _in_objects(trees)
        if not found.libraries and not found.annotations:
            searched = "".join(f"\n  {place}" for place in places)
            raise AuditError(
                f"No asset library. Searched:{searched}\nName a folder, or try: audit assets demo"
            )
        return found
    root = places[0]
    if (root / USER_INDEX).exists():
        return Sources([Library("custom", root)], None)
    found = _in_objects([*trees, root])
    return found if found.libraries or found.annotations else _one_library(versions_of(root)[0])


def type_table_folder(root: Path) -> Path:
    """A part of THOR's library is typed by the table at the top of the whole."""
    return next((up for up in (root, *root.parents) if os.path.exists(up / TYPE_TABLE)), root)


def _in_objects(folders: Sequence[Path]) -> Sources:
    sources: tuple[Source, ...] = ("thor", "objaverse")
    libraries = [
        Library(source, newest)
        for source in sources
        for objects in folders
        for newest in versions_of(objects / source)[:1]
    ]
    return Sources(libraries, _annotations(folders))


def _one_library(root: Path) -> Sources:
    named = root.parent if VERSION_FOLDER.fullmatch(root.name) else root
    if named.name == "objaverse":
        return Sources([Library("objaverse", root)], _annotations([named.parent]))
    is_thor = named.name == "thor" or (type_table_folder(root) / TYPE_TABLE).exists()
    return Sources([Library("thor" if is_thor else "custom", root)], None)


def _annotations(folders: Sequence[Path]) -> Path | None:
    versions = (v for objects in folders for v in versions_of(objects / ANNOTATIONS_FOLDER))
    return next((v / ANNOTATIONS for v in versions if (v / ANNOTATIONS).exists()), None)
