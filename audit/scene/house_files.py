"""One house's files, and the name and data set that it goes by."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from audit.mjcf.trees import VERSION_FOLDER, find_trees, tree_of

HOUSE_FILE = re.compile(r"((?:train|val|test)_\d+|FloorPlan\d+)(_physics)?(_ceiling)?\.xml")
PLAIN = "_plain"


@dataclass(frozen=True, slots=True)
class HouseFiles:
    """`xml` is absolute, with symlinks kept: relative paths start from where a scene is seen."""

    dataset: str
    name: str
    xml: Path
    assets: Path | None = None

    @property
    def label(self) -> str:
        return f"{self.dataset}/{self.name}"

    @property
    def trees(self) -> list[Path]:
        own = tree_of(self.xml)
        return [own] if own else find_trees(self.assets)

    @property
    def other_variant(self) -> "HouseFiles | None":
        """The `_ceiling` file beside a plain one, or the plain one beside that."""
        stem = self.xml.stem
        other = stem.removesuffix("_ceiling") if stem.endswith("_ceiling") else f"{stem}_ceiling"
        file = self.xml.with_name(other + self.xml.suffix)
        return from_path(file, self.assets) if file.is_file() else None

    @property
    def metadata(self) -> Path:
        return self.xml.with_name(f"{self.xml.stem.removesuffix('_ceiling')}_metadata.json")

    @property
    def house_json(self) -> Path:
        return self.xml.with_name(f"{self.xml.stem.removesuffix('_ceiling')}.json")

    @property
    def inherited_ids(self) -> Path:
        """A furnished house has beside it the ids of the house that it was made from."""
        return self.xml.with_name(f"{self.xml.stem.removesuffix('_ceiling')}_inherited_ids.json")


def from_path(path: Path, assets: Path | None = None) -> HouseFiles:
    path = Path(os.path.abspath(path))
    folder = path.parent
    if VERSION_FOLDER.fullmatch(folder.name) and tree_of(path):
        folder = folder.parent
    name = house_name(path.name)
    if path.with_stem(f"{path.stem}_ceiling").exists():
        name += PLAIN  # It can lack objects, so it is not the house that the bare name means.
    return HouseFiles(folder.name or "root", name, path, assets)


def house_name(file: str) -> str:
    match = HOUSE_FILE.fullmatch(file)
    return match[1] if match else Path(file).stem.removesuffix("_ceiling") or file
