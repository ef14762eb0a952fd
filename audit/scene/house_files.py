"""One house's files, and the name and data set that it goes by."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from audit.mjcf.trees import VERSION_FOLDER, find_trees, tree_of
from audit.scene.origin import Origin, read_origin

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
        """A house that we wrote lies in no tree, and has its original's unless one is named."""
        if own := tree_of(self.xml):
            return [own]
        origin = None if self.assets else read_origin(self.xml)
        noted = [Path(tree) for tree in origin.trees if os.path.isdir(tree)] if origin else []
        return noted or find_trees(self.assets)

    @property
    def original_name(self) -> str:
        """Its own, or that of the house that it was furnished or staged from."""
        origin = read_origin(self.xml)
        return origin.house if origin else self.name

    @property
    def origin(self) -> Origin:
        """What a house that is made from this one says of it."""
        return Origin(self.original_name, [str(tree) for tree in self.trees])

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
        """A furnished or staged house has beside it the ids of the house that it was made from."""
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
