"""From what a user calls a house to its files."""

import difflib
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from audit.mjcf.trees import find_trees, search_places, versions_of
from audit.scene.house_files import HOUSE_FILE, HouseFiles, from_path, house_name
from audit.scene.sidecars import read_house_json
from navmesh import AuditError
from reports.files.names import MANIFEST
from reports.files.text import natural

_RANGE = re.compile(r"(.*?)(\d+)\.\.(?:\1)?(\d+)")
_NOT_A_HOUSE = ("_orig", "_non_settled")


class Locator:
    """Lists each data set at most once, however many houses are asked for."""

    def __init__(self, assets: Path | None = None, dataset: str | None = None) -> None:
        self._assets, self._dataset = assets, dataset
        self._listings: dict[str, dict[str, str]] = {}

    def find(self, house: str) -> list[HouseFiles | Path]:
        """The houses that a name, range, split or path stands for. A manifest stays a path."""
        path = Path(house).expanduser()
        if os.path.isfile(path):
            return [path] if path.suffix.lower() == ".json" else [from_path(path, self._assets)]
        if os.path.isfile(path / MANIFEST):
            return [path / MANIFEST]
        dataset, _, name = house.rpartition("/")
        if name in self._datasets and not dataset:
            return self._whole(name)
        if os.path.isdir(path):
            raise AuditError(
                f"{path} is a folder, not a house. Give an MJCF file in it, or, if it is a "
                "MolmoSpaces tree, give it as --assets with a house's name."
            )
        if path.suffix.lower() in (".xml", ".json") or (dataset and dataset not in self._datasets):
            kind = "is a link to a file that is gone" if os.path.islink(path) else "does not exist"
            raise AuditError(f"{path} {kind}.")
        return self._named(name, dataset or self._dataset)

    @cached_property
    def _datasets(self) -> dict[str, list[Path]]:
        folders: dict[str, list[Path]] = {}
        for tree in find_trees(self._assets):
            for dataset in sorted(tree.glob("scenes/*/")):
                folders.setdefault(dataset.name, []).extend(versions_of(dataset))
        return folders

    def _listing(self, dataset: str) -> dict[str, str]:
        """Each house's file. The first folder that has a house wins, and in it `_ceiling`."""
        if dataset not in self._listings:
            houses = self._listings[dataset] = {}
            for folder in reversed(self._datasets.get(dataset, [])):
                for file in sorted(os.listdir(folder), key=lambda name: "_ceiling" in name):
                    if file.endswith(".xml") and not any(tag in file for tag in _NOT_A_HOUSE):
                        houses[house_name(file)] = os.path.join(folder, file)
        return self._listings[dataset]

    def _file_of(self, dataset: str, name: str) -> Path | None:
        """Looks for one house without listing a folder of a hundred thousand."""
        for folder in self._datasets.get(dataset, []):
            for ending in ("_physics_ceiling", "_ceiling", "_physics", ""):
                if os.path.lexists(folder / f"{name}{ending}.xml"):
                    return folder / f"{name}{ending}.xml"
        return None

    def _whole(self, dataset: str) -> list[HouseFiles | Path]:
        houses = self._listing(dataset)
        if not houses:
            raise AuditError(f"The data set {dataset} is on disk, but has no houses in it.")
        return [HouseFiles(dataset, n, Path(houses[n])) for n in sorted(houses, key=natural)]

    def _named(self, name: str, dataset: str | None) -> list[HouseFiles | Path]:
        datasets = [dataset] if dataset else list(self._datasets)
        found = {each: houses for each in datasets if (houses := self._matches(each, name))}
        if not found:
            raise AuditError(self._not_found(name, dataset, datasets))
        if len(found) > 1:
            lines = "".join(f"\n  {each}: {_describe(houses)}" for each, houses in found.items())
            raise AuditError(f"Several data sets have {name}. Choose one with --dataset:{lines}")
        return [*next(iter(found.values()))]

    def _matches(self, dataset: str, name: str) -> list[HouseFiles]:
        span = _RANGE.fullmatch(name)
        if not span:
            file = self._file_of(dataset, house_name(f"{name}.xml"))
            return [HouseFiles(dataset, house_name(file.name), file)] if file else []
        # Indices can have gaps, so a range is whatever is on disk within it.
        wanted, listing = range(int(span[2]), int(span[3]) + 1), self._listing(dataset)
        names = [each for each, number in _numbers(span[1], listing).items() if number in wanted]
        return [HouseFiles(dataset, n, Path(listing[n])) for n in sorted(names, key=natural)]

    def _not_found(self, name: str, dataset: str | None, datasets: list[str]) -> str:
        places = "".join(f"\n  {place}" for place in search_places(self._assets))
        message = f"No house '{name}'{f' in {dataset}' if dataset else ''}. Searched:{places}"
        if dataset and dataset not in self._datasets:
            message += f"\nData sets on disk: {', '.join(self._datasets) or 'none'}."
        known = {house for each in datasets for house in self._listing(each)} | {*self._datasets}
        if nearest := _nearest_names(name, known):
            message += f"\nNearest names: {', '.join(nearest)}."
        if HOUSE_FILE.fullmatch(re.sub(r"\.\..*", "", name) + ".xml") or "thor" in name:
            flag = f" --dataset {shlex.quote(dataset)}" if dataset else ""
            message += f"\nTo download it: audit fetch {shlex.quote(name)}{flag}"
            message += ", then scan without --assets." if self._assets else ""
        return message


def _numbers(prefix: str, names: Iterable[str]) -> dict[str, int]:
    """The names that are the prefix and a number."""
    endings = {name: name[len(prefix) :] for name in names if name.startswith(prefix)}
    return {name: int(ending) for name, ending in endings.items() if ending.isdecimal()}


def _nearest_names(name: str, known: set[str]) -> list[str]:
    match = re.fullmatch(r"(\D+)(\d+)", name)
    if match and (numbers := _numbers(match[1], known)):
        return sorted(numbers, key=lambda n: (abs(numbers[n] - int(match[2])), n))[:3]
    return difflib.get_close_matches(name, sorted(known, key=len)[:5000], cutoff=0.5)


def _describe(houses: list[HouseFiles]) -> str:
    first = houses[0]
    if len(houses) > 1:
        return f"{len(houses)} houses"
    try:
        plan = read_house_json(first.house_json)
    except AuditError:
        plan = None
    if plan is None:
        text = first.xml.read_bytes() if first.xml.exists() else b""
        rooms = len(re.findall(rb'<body name="room_\d+"', text))
        return f"{rooms} rooms, of unknown types"
    types = Counter(room.room_type or "unknown" for room in plan.rooms)
    return ", ".join(f"{n} {kind}" if n > 1 else kind for kind, n in types.items())
