"""Checks an archive, and has molmospaces-resources unpack it.

Its manager gets a new, private folder for each archive. So its locks have nobody to wait for, a
failed `setup()` blocks no later one, and what it deletes or half writes is never in a tree.
"""

import io
import json
import tarfile
from pathlib import Path, PurePosixPath

import zstandard
from molmospaces_resources import RemoteStorage, ResourceManager
from molmospaces_resources.behaviors import InstallMode, LinkStrategy, SourceBehavior
from molmospaces_resources.constants import COMBINED_TRIES_NAME, REMOTE_MANIFEST_NAME

from navmesh import AuditError

_PACKAGE = "download.tar.zst"
_AT_SETUP = {"files": SourceBehavior(LinkStrategy.GLOBAL, InstallMode.EAGER)}
_BOOKKEEPING = (REMOTE_MANIFEST_NAME, COMBINED_TRIES_NAME, f".{_PACKAGE}_complete_extract")


def check_archive(path: Path) -> None:
    """The host gives no checksums, and zstandard's reader takes a cut stream for a short one."""
    try:
        if not _ends_with_its_frame(path):
            raise AuditError("it is cut short")
        with (
            path.open("rb") as file,
            zstandard.ZstdDecompressor().stream_reader(file) as stream,
            tarfile.open(fileobj=stream, mode="r|") as tar,
        ):
            for member in tar:
                names = map(PurePosixPath, (member.name, member.linkname))
                if member.isdev() or any(n.is_absolute() or ".." in n.parts for n in names):
                    raise AuditError(f"'{member.name}' in it is not a file within its folder")
    except (zstandard.ZstdError, tarfile.TarError) as error:
        raise AuditError(f"it is damaged or cut short ({error})") from error


def _ends_with_its_frame(path: Path) -> bool:
    frame = zstandard.ZstdDecompressor().decompressobj()
    with path.open("rb") as file:
        while piece := file.read(4096):
            while piece:
                if frame.eof:
                    frame = zstandard.ZstdDecompressor().decompressobj()
                frame.decompress(piece)
                piece = frame.unused_data if frame.eof else b""
    return frame.eof


def unpack(archive: Path, workspace: Path) -> Path:
    """Returns the folder, in `workspace`, that has the archive's files and nothing else."""
    manager = ResourceManager(
        _OneArchive(archive),
        {"files": {"archive": "1"}},
        workspace / "links",
        workspace / "cache",
        data_type_defaults=_AT_SETUP,
    )
    try:
        manager.setup()
    except RuntimeError as error:  # It logs the cause, and raises without it.
        raise AuditError(f"Cannot unpack into {workspace.parent}. Is the disk full?") from error
    folder: Path = manager.cache_path("files", "archive")
    for name in _BOOKKEEPING:
        (folder / name).unlink(missing_ok=True)
    return folder


class _OneArchive(RemoteStorage):
    """A source that holds one archive, which is on disk and has been checked."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def fetch_file(self, relative_path: Path, filename: str, dest: Path) -> None:
        if filename == REMOTE_MANIFEST_NAME:
            (dest / filename).write_text(json.dumps({_PACKAGE: self._path.stat().st_size / 1e6}))

    def stream_archive(self, relative_path: Path, archive_name: str) -> io.RawIOBase:
        return io.FileIO(self._path)
