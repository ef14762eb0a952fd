"""The tree that `audit fetch` owns. Files enter it whole, by a rename, so it needs no lock."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from audit.library.sources import STAGING
from navmesh import AuditError

_ABANDONED_AFTER_S = 24 * 3600


def check_ours(tree: Path) -> None:
    """The staging folder is also the mark that a tree is ours."""
    if tree.exists() and any(tree.iterdir()) and not (tree / STAGING).is_dir():
        raise AuditError(
            f"{tree} has files that `audit fetch` did not put there, and will not be touched. "
            "Set HOUSE_AUDIT_DATA to another folder."
        )


def check_space(tree: Path, megabytes: float) -> None:
    free = shutil.disk_usage(next(up for up in (tree, *tree.parents) if up.exists())).free / 1e6
    if megabytes > free:
        raise AuditError(
            f"The download is {megabytes:,.0f} MB, and {tree} has {free:,.0f} MB free. "
            "Set HOUSE_AUDIT_DATA to a folder on a larger disk."
        )


@contextmanager
def staging(tree: Path) -> Iterator[Path]:
    """An empty folder on the tree's own disk."""
    (tree / STAGING).mkdir(parents=True, exist_ok=True)
    for left in (tree / STAGING).iterdir():
        with suppress(OSError):  # Another run may be clearing it too.
            if time.time() - left.stat().st_mtime > _ABANDONED_AFTER_S:
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(dir=tree / STAGING) as folder:
        yield Path(folder)


def move_files(source: Path, target: Path) -> None:
    """MJCF goes last, so that a house or an asset is only found once the rest of it is there."""
    files = [path for path in source.rglob("*") if path.is_symlink() or not path.is_dir()]
    for file in sorted(files, key=lambda f: (f.suffix == ".xml", "_ceiling" not in f.name)):
        place = target / file.relative_to(source)
        place.parent.mkdir(parents=True, exist_ok=True)
        os.replace(file, place)
