"""The asset files of each type: in THOR's library, Objaverse, the user's own, and our props."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from audit.library.annotations import annotation_of
from audit.library.categories import uids_by_category
from audit.library.household import GROUP_NOUNS
from audit.library.index import library_index
from audit.library.stock import group_of
from audit.library.walk import USER_INDEX, AssetFile, type_from_folder, walk_assets
from audit.mjcf.trees import source_folders
from audit.words.type_words import camel_case, words_of
from audit.words.vocabulary import TYPE_OF_WORD
from navmesh import AuditError
from reports.files.disk import read_json
from reports.files.text import natural

Source = Literal["thor", "objaverse", "custom", "prop"]

PROP_PREFIX = "Prop_"
_PROPS = Path(__file__).with_name("props")
# What Objaverse's annotations call some of THOR's types.
_NOUNS = {
    "teacup": "Cup", "tumbler": "Cup", "wristwatch": "Watch", "smartwatch": "Watch",
    "keyring": "KeyChain", "notebook": "Book", "dish": "Plate", "phone": "CellPhone",
}  # fmt: skip


class Entry(NamedTuple):
    """`group` is the household group of an Objaverse asset."""

    asset_id: str
    type: str
    source: Source
    path: str
    group: str | None = None


def type_key(name: str) -> str:
    """One spelling for a type as users type it: `remote control`, `Remote`, `RemoteControl`."""
    word = "".join(filter(str.isalnum, name)).lower()
    return (_NOUNS.get(word) or TYPE_OF_WORD.get(word, word)).lower()


@cache
def props() -> list[Entry]:
    files = sorted(_PROPS.glob("*.xml"))
    return [Entry(PROP_PREFIX + file.stem, file.stem, "prop", str(file)) for file in files]


class Listing:
    """Nothing is opened until a type is asked for. Objaverse, the largest, comes last."""

    def __init__(self, trees: Sequence[Path]) -> None:
        index = library_index(list(trees))
        self._entries = [Entry(a, index.types[a], "thor", path) for a, path in index.files.items()]
        self._entries += [entry for tree in trees for entry in _own_library(tree)]
        self._by_type = defaultdict(list)
        keys = {kind: type_key(kind) for kind in {entry.type for entry in self._entries}}
        # A cracked egg is not what anyone means by an egg.
        altered = {(kind, asset) for (kind, _), asset in index.state_assets.items()}
        for entry in self._entries:
            if (entry.type, entry.asset_id) not in altered:
                self._by_type[keys[entry.type]].append(entry)
        self._folders = source_folders(list(trees), "objects", "objaverse")
        self._uids = uids_by_category(list(trees)) if self._folders else {}

    def of_type(self, kind: str) -> Iterator[Entry]:
        """`kind` may also be a household group, such as `tableware`."""
        key = type_key(kind)
        yield from sorted(self._by_type.get(key, ()), key=lambda entry: natural(entry.asset_id))
        for category, uids in self._uids.items():
            if key in _keys_of(category):
                yield from filter(None, (self._installed(uid.decode(), category) for uid in uids))

    def with_id(self, asset_id: str) -> Entry | None:
        for entry in (*self._entries, *props()):
            if entry.asset_id == asset_id:
                return entry
        if not self._installed(asset_id, ""):
            return None
        having = (name for name, uids in self._uids.items() if asset_id.encode() in uids)
        return self._installed(asset_id, next(having, ""))

    def names(self) -> list[str]:
        """What can be asked for, less Objaverse's own categories and ids."""
        entries = (*self._entries, *props())
        return sorted({*GROUP_NOUNS, *(name for e in entries for name in (e.type, e.asset_id))})

    def _installed(self, uid: str, category: str) -> Entry | None:
        files = (f"{folder}/{uid}/{uid}.xml" for folder in self._folders)
        file = next(filter(os.path.exists, files), None)
        return (
            Entry(uid, _type_of(category), "objaverse", file, group_of(category)) if file else None
        )


@cache
def _type_of(category: str) -> str:
    """By the noun that it ends in: a coffee mug is a Mug. A toy cup is no Cup."""
    words = words_of(category)
    endings = ["".join(words[start:]) for start in range(1 if "toy" in words else len(words))]
    known = (_NOUNS.get(ending) or TYPE_OF_WORD.get(ending) for ending in endings)
    return next(filter(None, known), camel_case(category) or "Unknown")


@cache
def _keys_of(category: str) -> set[str | None]:
    return {type_key(_type_of(category)), type_key(category), group_of(category)}


def _own_library(tree: Path) -> Iterator[Entry]:
    for index in (tree / USER_INDEX, *sorted(tree.glob(f"objects/*/{USER_INDEX}"))):
        for file in walk_assets(index.parent) if index.exists() else ():
            yield Entry(file.id, _own_type(file), "custom", file.path)


def _own_type(file: AssetFile) -> str:
    try:
        fields = read_json(Path(file.metadata), object) if file.metadata else None
    except AuditError:  # `audit assets` reports it. The asset itself may be sound.
        fields = None
    category = annotation_of(fields).category
    return _type_of(category) if category else type_from_folder(file)
