"""Audits asset libraries: the front door of `audit assets`."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from audit.library.annotations import Annotation, annotation_of, read_annotations
from audit.library.cached import facts_of
from audit.library.categories import ANNOTATIONS
from audit.library.facts import Facts
from audit.library.sources import Library, find_sources, type_table_folder
from audit.library.states import StateTable
from audit.library.stock import count_types, objaverse_groups, room_stock
from audit.library.walk import USER_INDEX, AssetFile, read_type_table, type_from_folder, walk_assets
from audit.words.type_words import camel_case
from audit.words.vocabulary import TYPE_OF_WORD
from navmesh import AuditError
from reports.files.disk import read_json
from reports.files.inventory import write_inventory
from reports.files.text import count, printable
from reports.progress import Progress, no_progress
from reports.records.inventory import OBJAVERSE_PREFIX, Asset, Fault, Inventory

__all__ = ["take_inventory", "write_inventory"]


def take_inventory(
    folder: Path | None = None,
    exclude: Sequence[str] = (),
    deep: bool = False,
    progress: Progress = no_progress,
) -> Inventory:
    """`folder` is a tree or a library, and None the default trees. `exclude` are folder globs."""
    sources, notes = find_sources(folder), list[str]()
    annotations = _annotations(sources.annotations, notes)
    listed = _list_assets(sources.libraries, exclude, notes)
    if not any(listed.values()) and not annotations:
        outside = " outside --exclude" if exclude else ""
        raise AuditError(
            f"No assets in {folder or 'the trees on disk'}{outside}. "
            f"An asset is <id>/<id>.xml at any depth, or an entry of {USER_INDEX}."
        )
    thor = [library for library in listed if library.source == "thor"]
    partial = bool(thor) and all(library.is_partial for library in thor)
    if partial:
        notes.append(
            "This is only the part of THOR's library that the fetched houses use, so any type may"
            " be mixed in the whole. `audit fetch --whole-library` brings the rest."
        )
    assets, states = list[Asset](), StateTable()
    for library, files in listed.items():
        table = read_type_table(type_table_folder(library.root))
        uses = Counter(file.id for file in files)
        for file, facts in progress(facts_of(files, deep), len(files), library.source):
            asset = _record(library, file, facts)
            annotation = annotations.get(file.id) or _own_metadata(file, asset)
            _set_type(asset, file, table, annotation)
            if uses[file.id] > 1:
                asset.faults.append(Fault("duplicate-id", "Another folder has the same id."))
            states.add(asset, facts, annotation.states)
            assets.append(asset)
    if untyped := sum(asset.type_source == "unknown" for asset in assets):
        notes.append(f"No category in {ANNOTATIONS} for {count(untyped, 'Objaverse asset')}.")
    types = count_types(assets)
    for each in types:
        if partial and each.source == "thor" and each.articulation != "mixed":
            each.articulation = "unknown"
    return Inventory(
        schema_version=1,
        sources=list(dict.fromkeys(asset.source for asset in assets)),
        excluded=list(exclude),
        deep=deep,
        notes=notes,
        types=types,
        rooms=room_stock(types),
        objaverse_groups=objaverse_groups(annotations, {asset.id for asset in assets}),
        states=states.rows(assets),
        toggles=states.toggles,
        assets=assets,
        partial=partial,
    )


def _annotations(path: Path | None, notes: list[str]) -> dict[str, Annotation]:
    try:
        return read_annotations(path) if path else {}
    except AuditError as error:
        notes.append(f"Objaverse's groups are unknown. {error}")
        return {}


def _list_assets(
    libraries: list[Library], exclude: Sequence[str], notes: list[str]
) -> dict[Library, list[AssetFile]]:
    """An asset that several trees have is taken from the first."""
    listed, taken, used = dict[Library, list[AssetFile]](), set[str](), set[str]()
    for library in dict.fromkeys(libraries):
        files = listed[library] = []
        for file in walk_assets(library.root):
            globs = [glob for glob in exclude if _is_under(glob, library, file)]
            used.update(globs)
            if not globs and file.id not in taken:
                files.append(file)
        taken.update(file.id for file in files)
    notes += [f"--exclude '{glob}' matches no folder." for glob in exclude if glob not in used]
    return listed


def _is_under(glob: str, library: Library, file: AssetFile) -> bool:
    path = "/".join(filter(None, (library.source, file.folder, file.id)))
    # A star stays within one folder's name, wherever in the path the pattern starts.
    names, patterns = path.split("/"), glob.strip("/").split("/")
    return any(
        all(map(fnmatchcase, names[start:], patterns))
        for start in range(len(names) - len(patterns) + 1)
    )


def _record(library: Library, file: AssetFile, facts: Facts) -> Asset:
    root = f"{library.root}/"
    inside = file.path.startswith(root)
    kinds = None if facts.joints is None else [joint.kind for joint in facts.joints]
    return Asset(
        id=printable(file.id),
        type="",
        type_source="unknown",
        source=library.source,
        group=printable(file.folder.partition("/")[0]),
        file=printable(
            file.path.removeprefix(root) if inside else os.path.relpath(file.path, root)
        ),
        size=facts.size,
        hinges=None if kinds is None else kinds.count("hinge"),
        slides=None if kinds is None else kinds.count("slide"),
        balls=facts.balls,
        receptacles=facts.receptacles,
        colliders=facts.colliders,
        faults=list(facts.faults),
    )


def _own_metadata(file: AssetFile, asset: Asset) -> Annotation:
    """The file that the library's index names, or else one beside the asset."""
    beside = (f"{os.path.dirname(file.path)}/{file.id}{end}.json" for end in ("_metadata", ""))
    path = file.metadata or next(filter(os.path.exists, beside), None)
    try:
        return annotation_of(read_json(Path(path), object)) if path else Annotation()
    except AuditError as error:
        message = str(error).replace(str(path), os.path.basename(str(path)))
        asset.faults.append(Fault("bad-metadata", message))
        return Annotation()


def _set_type(
    asset: Asset, file: AssetFile, table: Mapping[str, str], annotation: Annotation
) -> None:
    category = camel_case(annotation.category)
    if asset.source == "objaverse":
        asset.type = OBJAVERSE_PREFIX + (category or "Unknown")
        asset.type_source = "metadata" if category else "unknown"
    elif table.get(file.id):
        asset.type, asset.type_source = table[file.id], "table"
    elif category:
        asset.type, asset.type_source = TYPE_OF_WORD.get(category.lower(), category), "metadata"
    else:
        asset.type, asset.type_source = type_from_folder(file), "folder"
