"""Keeps the results of a run until it is over, so that one that was cut short can go on."""

import hashlib
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from navmesh import AuditError
from navmesh.compiled import cache_folder
from navmesh.sources import source_digest, sources_behind
from reports.files.disk import read_bytes, write_whole


class Journal:
    """For the functions of one module. It lies in the cache: pickles are not for shared folders."""

    def __init__(self, module: str) -> None:
        self._code = source_digest(sources_behind(module)).encode()
        self._entries: list[Path] = []

    def entry(self, call: bytes, inputs: Iterable[Path]) -> Path:
        key = hashlib.sha256(self._code + call)
        for file in inputs:
            key.update(hashlib.sha256(read_bytes(file)).digest())
        self._entries.append(cache_folder() / "unfinished" / key.hexdigest())
        return self._entries[-1]

    def read(self, entry: Path) -> bytes | None:
        try:
            return zlib.decompress(entry.read_bytes())
        except (OSError, zlib.error):
            return None

    def write(self, entry: Path, answer: bytes) -> None:
        with suppress(AuditError):  # A cache that cannot be written only costs time.
            write_whole(entry, zlib.compress(answer, 1))

    def clear(self) -> None:
        for entry in self._entries:
            with suppress(OSError):
                entry.unlink()
