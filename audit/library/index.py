"""The little that a scan needs of THOR's library: each asset's type and number of joints."""

import hashlib
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from audit.library.walk import read_type_table, type_from_folder, walk_assets
from audit.mjcf.file_cache import FileCache, signature
from audit.mjcf.trees import source_folders
from audit.words.state_names import state_assets

# A long-running program sees a library change after this long at the most.
_FRESH_FOR_S = 60


@dataclass
class LibraryIndex:
    """By asset id. An asset that cannot be read has no entry in `joints`."""

    types: dict[str, str] = field(default_factory=dict)
    joints: dict[str, int] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.types, self.joints)).encode()).hexdigest()

    @cached_property
    def articulated(self) -> Counter[str]:
        """By type, how many of its assets have joints."""
        return Counter(self.types[asset] for asset, joints in self.joints.items() if joints)

    @cached_property
    def _hashes(self) -> dict[str, str]:
        return {asset_hash(asset): asset for asset in self.types}

    @cached_property
    def state_assets(self) -> dict[tuple[str, str], str]:
        return state_assets(self.types)

    def by_hash(self, digest: str) -> tuple[str, str] | None:
        asset = self._hashes.get(digest)
        return (asset, self.types[asset]) if asset else None


def asset_hash(asset_id: str) -> str:
    """What stands for a THOR asset in a body's name."""
    return hashlib.md5(asset_id.encode(errors="replace"), usedforsecurity=False).hexdigest()


def library_index(trees: list[Path]) -> LibraryIndex:
    folders = source_folders(trees, "objects", "thor")
    if not folders:
        return LibraryIndex()
    return _index(folders[0], signature(str(folders[0])), time.monotonic() // _FRESH_FOR_S)


@lru_cache(maxsize=4)
def _index(root: Path, _signature: object, _period: float) -> LibraryIndex:
    assets, types = list(walk_assets(root)), read_type_table(root)
    files = {asset.path: status for asset in assets if (status := signature(asset.path))}
    counts = _JOINT_COUNTS.get(files)
    types |= {asset.id: type_from_folder(asset) for asset in assets if asset.id not in types}
    return LibraryIndex(
        types=types,
        joints={a.id: counts[a.path] for a in assets if counts.get(a.path, -1) >= 0},
        files={asset.id: asset.path for asset in assets},
    )


def count_joints(path: str) -> int:
    """Hinges and slides, or -1 if MuJoCo cannot parse the file."""
    import mujoco  # With the counts cached, a check that a manifest is current never needs it.

    try:
        spec = mujoco.MjSpec.from_file(path)
    except ValueError:
        return -1
    moving = (mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE)
    return sum(joint.type in moving for joint in spec.joints)


_JOINT_COUNTS = FileCache("joints-1", lambda path: b"%d" % count_joints(path), int)
