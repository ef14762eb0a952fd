"""Checks a `.tar.zst` archive, and unpacks it."""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import zstandard

from navmesh import AuditError


@contextmanager
def _opened(path: Path) -> Iterator[tarfile.TarFile]:
    with (
        path.open("rb") as file,
        zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) as stream,
        tarfile.open(fileobj=stream, mode="r|") as tar,
    ):
        yield tar


def check_archive(path: Path) -> None:
    """The host gives no checksums, and zstandard's reader takes a cut stream for a short one."""
    try:
        if not _ends_with_its_frame(path):
            raise AuditError("it is cut short")
        with _opened(path) as tar:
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


def unpack(archive: Path, folder: Path) -> None:
    try:
        with _opened(archive) as tar:
            # Python has this from 3.11.4. `check_archive` has seen to the paths in any case.
            tar.extraction_filter = getattr(tarfile, "data_filter", None)
            tar.extractall(folder)
    except (OSError, tarfile.TarError) as error:
        raise AuditError(f"Cannot unpack into {folder}: {error}.") from error
