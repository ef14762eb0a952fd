"""Objaverse's categories by uid. Its annotations are read once, and cached as a sorted table."""

import gzip
import io
import zlib
from collections.abc import Collection
from pathlib import Path

import msgspec
import numpy as np

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.file_cache import FileCache, signature
from audit.mjcf.trees import source_folders
from navmesh import AuditError
from reports.files.disk import read_bytes

ANNOTATIONS = "objects_metadata.json.gz"
ANNOTATIONS_FOLDER = "objathor_metadata"


class _Record(msgspec.Struct, gc=False):
    category: object = None


def categories_of(uids: Collection[str], trees: list[Path], paths: AssetPaths) -> dict[str, str]:
    """Those that the annotations have, if the trees have any."""
    if not uids:
        return {}
    # Looked for even where there is no folder, so that their arrival calls for a new scan.
    folders = [tree / "objects" / ANNOTATIONS_FOLDER for tree in trees]
    for folder in (*source_folders(trees, "objects", ANNOTATIONS_FOLDER), *folders):
        if status := paths.note(path := str(folder / ANNOTATIONS)):
            keys, codes, categories = _TABLES.get({path: status})[path]
            rows = {uid: int(np.searchsorted(keys, uid.encode())) for uid in sorted(uids)}
            return {
                uid: str(categories[codes[row]])
                for uid, row in rows.items()
                if row < len(keys) and keys[row] == uid.encode()
            }
    for folder in folders:
        paths.note(str(folder))
    return {}


def uids_by_category(trees: list[Path]) -> dict[str, np.ndarray]:
    """Every uid of the annotations, as bytes and in order, whether or not it is installed."""
    for folder in source_folders(trees, "objects", ANNOTATIONS_FOLDER):
        if status := signature(path := str(folder / ANNOTATIONS)):
            keys, codes, categories = _TABLES.get({path: status})[path]
            order = codes.argsort(kind="stable")
            ends = np.searchsorted(codes[order], np.arange(1, len(categories)))
            return dict(zip(categories.tolist(), np.split(keys[order], ends), strict=False))
    return {}


def _encode(path: str) -> bytes:
    try:
        text = gzip.decompress(read_bytes(Path(path)))
        records = msgspec.json.decode(text, type=dict[str, _Record | None])
    except (OSError, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise AuditError(f"The annotations {path} cannot be read: {error}.") from error
    known = {
        uid.encode(): record.category
        for uid, record in records.items()
        if record and isinstance(record.category, str)
    }
    keys, numbers, stream = sorted(known), dict[str, int](), io.BytesIO()
    codes = np.array([numbers.setdefault(known[key], len(numbers)) for key in keys], np.int32)
    for array in (np.array(keys, bytes), codes, np.array(list(numbers), str)):
        np.save(stream, array)
    return stream.getvalue()


def _decode(data: bytes) -> list[np.ndarray]:
    stream = io.BytesIO(data)
    return [np.load(stream) for _ in range(3)]


_TABLES = FileCache("annotations-1", _encode, _decode)
