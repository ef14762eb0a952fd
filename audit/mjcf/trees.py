"""MolmoSpaces asset trees: where they are, and their plain, symlinked and versioned layouts."""

import os
import re
from pathlib import Path

import platformdirs

from navmesh import AuditError
from reports.files.text import natural

VERSION_FOLDER = re.compile(r"\d{8}(_\w+)?")


def fetched_tree() -> Path:
    """Where `audit fetch` puts houses."""
    chosen = os.environ.get("HOUSE_AUDIT_DATA")
    return (Path(chosen) if chosen else platformdirs.user_data_path("house-audit")) / "assets"


def search_places(assets: Path | None) -> list[Path]:
    """Every place that is looked in, whether or not it exists. A named tree is the only one."""
    if assets is not None:
        if not assets.expanduser().is_dir():
            raise AuditError(f"The asset tree {assets} is not a folder.")
        return [Path(os.path.abspath(assets.expanduser()))]
    if named := os.environ.get("MLSPACES_ASSETS_DIR"):
        return [Path(os.path.abspath(os.path.expanduser(named))), fetched_tree()]
    installs = Path.home() / ".cache" / "molmospaces" / "assets"
    cache = os.environ.get("MLSPACES_CACHE_DIR") or "~/.cache/molmo-spaces-resources"
    downloads = Path(os.path.abspath(os.path.expanduser(cache)))
    return [installs, *sorted(installs.glob("*/")), downloads, fetched_tree()]


def find_trees(assets: Path | None) -> list[Path]:
    """The folders that hold `scenes` or `objects`. The bulk download has them under `mujoco`."""
    roots = (root for place in search_places(assets) for root in (place, place / "mujoco"))
    return [root for root in roots if (root / "scenes").is_dir() or (root / "objects").is_dir()]


def versions_of(source: Path) -> list[Path]:
    """The folders that hold one data set or object source, newest first."""
    # A versioned source has a few entries; a plain one can have a hundred thousand.
    try:
        with os.scandir(source) as entries:
            names = [entry.name for entry, _ in zip(entries, range(64), strict=False)]
    except OSError:
        return []
    versions = sorted(filter(VERSION_FOLDER.fullmatch, names), key=natural, reverse=True)
    return [source / version for version in versions] or [source]


def tree_of(scene: Path) -> Path | None:
    """The tree that a scene file lies in, going by its path as given."""
    return next((up.parent for up in scene.parents[1:3] if up.name == "scenes"), None)


def source_folders(trees: list[Path], kind: str, source: str) -> list[Path]:
    return [folder for tree in trees for folder in versions_of(tree / kind / source)]
