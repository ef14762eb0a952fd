"""Keeps each asset's facts for as long as none of its files changes."""

import os
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from importlib.metadata import version
from itertools import islice

import msgspec

from audit.library.facts import Facts
from audit.library.walk import AssetFile
from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.file_cache import FileCache, signature
from navmesh.sources import source_digest, sources_behind

_BATCH = 500
_ABSENT = (0, 0, 0)


class _Stored(msgspec.Struct, array_like=True):
    """`files` were looked for, found or not, and `stamp` sums up how they stood."""

    files: list[bytes]
    stamp: int
    facts: Facts


def facts_of(assets: Iterable[AssetFile], deep: bool) -> Iterator[tuple[AssetFile, Facts]]:
    code = source_digest(sources_behind(__name__))
    name = f"assets-{code}-{version('mujoco')}-{'deep' if deep else 'quick'}"
    cache = FileCache(name, partial(_read, deep=deep), msgspec.msgpack.Decoder(_Stored).decode)
    waiting = iter(assets)
    while batch := list(islice(waiting, _BATCH)):
        found = cache.get({asset.path: signature(asset.path) or _ABSENT for asset in batch})
        stamps = {
            path: _stamp(signature(os.fsdecode(file)) for file in stored.files)
            for path, stored in found.items()
        }
        # The cache only watches the MJCF. Another signature makes it read the asset again.
        found |= cache.get({p: (-1, 0, now) for p, now in stamps.items() if now != found[p].stamp})
        cache.forget()
        yield from ((asset, found[asset.path].facts) for asset in batch)


def _stamp(signatures: Iterable[object]) -> int:
    return zlib.crc32(repr(list(signatures)).encode())


def _read(path: str, deep: bool) -> bytes:
    from audit.library.reading import read_asset  # With every asset cached, MuJoCo is not needed.

    paths = AssetPaths([])
    facts = read_asset(path, paths, deep)
    files = [os.fsencode(file) for file in paths.seen]
    return msgspec.msgpack.encode(_Stored(files, _stamp(paths.seen.values()), facts))
