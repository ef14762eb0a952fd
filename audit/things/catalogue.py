"""The things of a type that can be added to a house, each with the ways in which it rests."""

import time
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.file_cache import FileCache, signature
from audit.things.sources import Entry, Listing, Source, props, type_key
from navmesh import AuditError
from navmesh.packed import Floats
from navmesh.sources import ROOT, source_digest
from standing_poses.packing import Way

if TYPE_CHECKING:
    from audit.things.resting import Rest
    from audit.things.shapes import Shape

# Objaverse has thousands of some types, and each must be compiled to be measured.
MOST_OF_A_TYPE = 64
# A long-running program sees a library change after this long at the most.
_FRESH_FOR_S = 60
_MEASURING = ("audit/things/shapes.py", "audit/things/resting.py", "standing_poses/dropping.py")
_SEPARATOR = "\n"


class Thing(NamedTuple):
    """`ways` has the likeliest first. `path` is its MJCF file."""

    asset_id: str
    type: str
    source: Source
    path: str
    ways: tuple[Way, ...]


class Candidates(NamedTuple):
    """`skipped` says, by asset id, why each of the others cannot be used."""

    things: tuple[Thing, ...]
    skipped: dict[str, str]


def things_of(kind: str, trees: Sequence[Path] = ()) -> Candidates:
    """The libraries' things of a type or household group, or else our props. There may be none."""
    return _things_of(type_key(kind), *_library_key(trees))


def thing_with_id(asset_id: str, trees: Sequence[Path] = ()) -> Candidates:
    return _measured(filter(None, [listing(trees).with_id(asset_id)]))


def listing(trees: Sequence[Path]) -> Listing:
    return _listing(*_library_key(trees))


def up_of(source: Source) -> Floats:
    """MolmoSpaces' assets are Y-up, whatever their library."""
    return np.eye(3)[2 if source == "prop" else 1]


def measure(path: str, kind: str, source: Source) -> "tuple[Shape, list[Rest]]":
    # With every asset cached, MuJoCo is not needed.
    from audit.things.resting import rests_of
    from audit.things.shapes import read_shape

    shape = read_shape(path, AssetPaths([]))
    return shape, rests_of(shape, up_of(source), kind)


def _library_key(trees: Sequence[Path]) -> tuple[tuple[Path, ...], object]:
    states = tuple(signature(f"{tree}/objects/thor") for tree in trees)
    return tuple(trees), (states, time.monotonic() // _FRESH_FOR_S)


@lru_cache(maxsize=4)
def _listing(trees: tuple[Path, ...], _state: object) -> Listing:
    return Listing(trees)


@lru_cache(maxsize=256)
def _things_of(key: str, trees: tuple[Path, ...], state: object) -> Candidates:
    found = _measured(islice(_listing(trees, state).of_type(key), MOST_OF_A_TYPE))
    if found.things:
        return found
    ours = _measured(prop for prop in props() if type_key(prop.type) == key)
    return Candidates(ours.things, found.skipped | ours.skipped)


def _measured(entries: Iterable[Entry]) -> Candidates:
    by_key = {_SEPARATOR.join((e.type, e.source, e.path)): e for e in entries}
    stored = _ways_cache().get({k: signature(e.path) or (0, 0, 0) for k, e in by_key.items()})
    things, skipped = [], {}
    for key, entry in by_key.items():
        # What was missing may have been installed since, with no change to the MJCF.
        ways = _ways(key) if isinstance(stored[key], str) else stored[key]
        if isinstance(ways, str):
            skipped[entry.asset_id] = ways
        else:
            things.append(Thing(entry.asset_id, entry.type, entry.source, entry.path, ways))
    return Candidates(tuple(things), skipped)


def _ways(key: str) -> tuple[Way, ...] | str:
    kind, source, path = key.split(_SEPARATOR, 2)
    try:
        return tuple(rest.way for rest in measure(path, kind, msgspec.convert(source, Source))[1])
    except AuditError as error:
        return str(error)


@cache
def _ways_cache() -> FileCache[tuple[Way, ...] | str]:
    name = f"ways-{source_digest(ROOT / file for file in _MEASURING)}-{version('mujoco')}"
    decoder = msgspec.msgpack.Decoder(tuple[Way, ...] | str)
    return FileCache(name, lambda key: msgspec.msgpack.encode(_ways(key)), decoder.decode)
