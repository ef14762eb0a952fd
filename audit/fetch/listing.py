"""A source's two index files: the size of each archive, and the files in it."""

import os
import tempfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from molmospaces_resources import CompactPathTrie
from molmospaces_resources.constants import COMBINED_TRIES_NAME, REMOTE_MANIFEST_NAME

from audit.fetch.catalogue import VERSIONS
from audit.fetch.transfer import Mirror
from audit.library.json_stream import gzipped_entries
from navmesh import AuditError
from navmesh.compiled import cache_folder
from reports.files.disk import read_json


class Archive(NamedTuple):
    """`folder` is where it unpacks in a tree, such as `objects/thor`."""

    folder: str
    name: str
    megabytes: float

    @property
    def remote(self) -> str:
        return f"{self.folder}/{VERSIONS[self.folder]}/{self.name}"


def list_archives(mirror: Mirror, folder: str) -> Iterator[tuple[Archive, list[str]]]:
    """Each archive with its files, one at a time: a data set can have 110,000."""
    sizes_file = _index(mirror, folder, REMOTE_MANIFEST_NAME, _sizes)
    contents = _index(mirror, folder, COMBINED_TRIES_NAME, lambda file: deque(_contents(file), 0))
    try:
        sizes = _sizes(sizes_file)
        for name, files in _contents(contents):
            yield Archive(folder, name, sizes.get(name, 0.0)), files
    except AuditError as error:
        for path in (sizes_file, contents):
            path.unlink(missing_ok=True)
        raise AuditError(f"{error} The damaged copy is removed: run it again.") from error


def _sizes(path: Path) -> dict[str, float]:
    return read_json(path, dict[str, float])


def _contents(path: Path) -> Iterator[tuple[str, list[str]]]:
    for name, tree in gzipped_entries(path):
        try:
            files = CompactPathTrie.from_dict(tree).leaf_paths()
        except (AttributeError, TypeError) as error:
            raise AuditError(f"{path.name} does not list the files of {name}.") from error
        if any(text.startswith("/") or ".." in text.split("/") for text in (name, *files)):
            raise AuditError(f"{path.name} has a path that leaves its folder, for {name}.")
        yield name, files


def _index(mirror: Mirror, folder: str, name: str, check: Callable[[Path], Any]) -> Path:
    """A released version never changes, so a server's index is downloaded once."""
    remote = f"{folder}/{VERSIONS[folder]}/{name}"
    key = f"{zlib.crc32(os.fsencode(mirror.place)):08x}"
    path = cache_folder() / "fetch" / key / remote
    if not path.exists() or not mirror.is_url:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as spool:
            mirror.download(remote, Path(spool, name), check)
            os.replace(Path(spool, name), path)
    return path
