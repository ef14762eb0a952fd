"""Remembers what was worked out from a file, for as long as the file is unchanged."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from typing import Generic, TypeVar

from audit.version import VERSION
from navmesh.compiled import cache_folder

T = TypeVar("T")

Signature = tuple[int, int, int]

_MEMORY_BYTES = 150_000_000
_ROWS_PER_QUERY = 900


def signature(path: str) -> Signature | None:
    """None if there is no such file. The change time catches a file put back with its old date."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


class FileCache(Generic[T]):
    """In memory, and in a database that runs can share. Any fault in it only costs time."""

    def __init__(
        self, name: str, compute: Callable[[str], bytes], decode: Callable[[bytes], T]
    ) -> None:
        self._name, self._compute, self._decode = name, compute, decode
        self._memory: dict[str, tuple[Signature, T]] = {}
        self._bytes = 0

    def get(self, files: Mapping[str, Signature]) -> dict[str, T]:
        if self._bytes > _MEMORY_BYTES:
            self.forget()
        memory = self._memory
        missed = [path for path, now in files.items() if memory.get(path, (None,))[0] != now]
        if missed:
            stored, fresh = self._load(missed), []
            for path in missed:
                seed = zlib.crc32(repr((VERSION, path, files[path])).encode())
                check, data = stored.get(path, (None, b""))
                if not isinstance(data, bytes) or check != zlib.crc32(data, seed):
                    data = self._compute(path)
                    fresh.append((path, zlib.crc32(data, seed), data))
                memory[path] = files[path], self._decode(data)
                self._bytes += len(data) + 800
            self._save(fresh)
        return {path: memory[path][1] for path in files}

    def forget(self) -> None:
        self._memory, self._bytes = {}, 0

    def _connect(self) -> sqlite3.Connection:
        cache_folder().mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(cache_folder() / f"{self._name}.sqlite", timeout=2)
        database.execute("PRAGMA synchronous = OFF")  # Each row has its own checksum.
        database.execute(
            "CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, crc INT, data BLOB)"
        )
        return database

    def _load(self, paths: list[str]) -> dict[str, tuple[int, bytes]]:
        rows: dict[str, tuple[int, bytes]] = {}
        try:
            with closing(self._connect()) as database:
                for start in range(0, len(paths), _ROWS_PER_QUERY):
                    some = paths[start : start + _ROWS_PER_QUERY]
                    query = f"SELECT * FROM files WHERE path IN ({','.join('?' * len(some))})"
                    rows |= {row[0]: row[1:] for row in database.execute(query, some)}
        except (sqlite3.OperationalError, OSError, UnicodeError):
            pass  # Busy, full or read-only.
        except sqlite3.DatabaseError:
            with suppress(OSError):
                (cache_folder() / f"{self._name}.sqlite").unlink()
        return rows

    def _save(self, rows: list[tuple[str, int, bytes]]) -> None:
        if rows:
            with (
                suppress(sqlite3.Error, OSError, UnicodeError),
                closing(self._connect()) as database,
                database,
            ):
                database.executemany("REPLACE INTO files VALUES (?, ?, ?)", rows)
