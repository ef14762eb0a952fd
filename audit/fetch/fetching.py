"""Works out which archives some houses need, and brings them into the tree."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from audit.fetch.catalogue import HOUSE_NAME, VERSIONS, Request
from audit.fetch.listing import Archive, list_archives
from audit.fetch.transfer import Mirror
from audit.fetch.tree import check_ours, check_space, move_files, staging
from audit.fetch.unpacking import check_archive, unpack
from audit.library.categories import ANNOTATIONS, ANNOTATIONS_FOLDER
from audit.library.references import missing_files
from audit.library.sources import WHOLE_LIBRARY
from audit.library.walk import TYPE_TABLE
from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import read_document
from navmesh import AuditError
from reports.files.text import count, natural

_HOUSES_AT_ONCE = 100
_DOWNLOADS_AT_ONCE = 4
_THOR = "objects/thor"
_ANNOTATIONS = f"objects/{ANNOTATIONS_FOLDER}/{ANNOTATIONS}"


class Fetched(Struct):
    """`megabytes` is what was downloaded. For a dry run it is what would be, before the objects.

    `unavailable` are files that a house names and the source does not have.
    """

    tree: Path
    dry_run: bool
    houses: list[str]
    archives: int = 0
    megabytes: float = 0.0
    unavailable: list[str] = []


@dataclass
class _House:
    """`scenes` are its MJCF files, as paths in a tree. `archives` are those still to fetch."""

    scenes: list[str]
    archives: list[Archive]


class Fetcher:
    def __init__(self, mirror: Mirror, tree: Path, tell: Callable[[str], object]) -> None:
        self._mirror, self._tree, self._tell = mirror, Path(os.path.abspath(tree)), tell

    def fetch(self, requests: Sequence[Request], whole_library: bool, dry_run: bool) -> Fetched:
        check_ours(self._tree)
        houses = self._find_houses(requests)
        labels = sorted(houses, key=natural)
        result = Fetched(self._tree, dry_run, labels)
        scenes = {archive for house in houses.values() for archive in house.archives}
        library = self._absent(_THOR)
        self._announce(f"{count(len(houses), 'house')} of {_datasets(labels)}", scenes)
        if whole_library:
            library += self._absent("objects/objathor_metadata")
            self._announce("THOR's library and Objaverse's annotations", library)
        elif scenes:
            self._tell(
                f"Their objects are known once they are here: at most {_size(library):,.1f} MB of "
                "THOR's, and any from Objaverse, with its annotations."
            )
        first = library if whole_library else []
        if dry_run:
            result.archives, result.megabytes = len(scenes) + len(first), _size([*scenes, *first])
            return result
        check_space(self._tree, _size([*scenes, *first]))
        self._install(first, self._tree, result)
        for start in range(0, len(labels), _HOUSES_AT_ONCE):
            self._fetch_houses([houses[n] for n in labels[start : start + _HOUSES_AT_ONCE]], result)
            if len(labels) > _HOUSES_AT_ONCE:
                self._tell(
                    f"Houses: {min(start + _HOUSES_AT_ONCE, len(labels)):,} of {len(labels):,}"
                )
        if not self._absent(_THOR):
            (self._tree / WHOLE_LIBRARY).touch()
        result.unavailable = sorted(set(result.unavailable))
        return result

    def _find_houses(self, requests: Sequence[Request]) -> dict[str, _House]:
        houses = defaultdict[str, _House](lambda: _House([], []))
        met = set[Request]()
        for dataset in dict.fromkeys(request.dataset for request in requests):
            own, folder = [r for r in requests if r.dataset == dataset], f"scenes/{dataset}"
            for archive, files in list_archives(self._mirror, folder):
                names = {m.groups() for file in files if (m := HOUSE_NAME.match(file))}
                for prefix, number in names:
                    if not (asking := {r for r in own if r.wants(prefix, int(number))}):
                        continue
                    house = houses[f"{dataset}/{prefix}{number}"]
                    endings = ("", "_ceiling", "_physics", "_physics_ceiling")
                    scenes = {f"{prefix}{number}{ending}.xml" for ending in endings} & set(files)
                    house.scenes += [f"{folder}/{scene}" for scene in sorted(scenes)]
                    house.archives += [] if self._has(folder, files) else [archive]
                    met |= asking if scenes else set()
        if unmet := [f"{r.text} in {r.dataset}" for r in requests if r not in met]:
            raise AuditError(f"{self._mirror.place} has no {', '.join(unmet)}.")
        return {label: house for label, house in houses.items() if house.scenes}

    def _fetch_houses(self, houses: list[_House], result: Fetched) -> None:
        """The houses wait outside the tree until their objects are in it."""
        with staging(self._tree) as stage:
            archives = {archive for house in houses for archive in house.archives}
            self._install(archives, stage, result)
            used = set[str]()
            for scene in (scene for house in houses for scene in house.scenes):
                used |= _files_of(scene, stage if (stage / scene).exists() else self._tree)
            needed = {f for f in used if not ((self._tree / f).exists() or (stage / f).exists())}
            objects = self._archives_with(needed)
            uses_objaverse = any(file.startswith("objects/objaverse/") for file in used)
            if uses_objaverse and not (self._tree / _ANNOTATIONS).exists():
                needed.add(_ANNOTATIONS)
                objects |= self._annotations()
            # The scan types assets by this table. It can do without.
            if not (self._tree / _THOR / TYPE_TABLE).exists():
                objects |= self._archives_with({f"{_THOR}/{TYPE_TABLE}"})
            if objects:
                self._announce("Their objects", objects)
                check_space(self._tree, _size(objects))
                self._install(objects, self._tree, result)
            result.unavailable += [file for file in needed if not (self._tree / file).exists()]
            move_files(stage, self._tree)

    def _annotations(self) -> set[Archive]:
        """They type Objaverse's objects. A mirror that lacks them can still give the houses."""
        try:
            return self._archives_with({_ANNOTATIONS})
        except AuditError as error:
            self._tell(str(error))
            return set()

    def _archives_with(self, files: set[str]) -> set[Archive]:
        archives = set()
        for folder in VERSIONS:
            wanted = {f.removeprefix(f"{folder}/") for f in files if f.startswith(f"{folder}/")}
            for archive, held in list_archives(self._mirror, folder) if wanted else ():
                if not wanted.isdisjoint(held):
                    archives.add(archive)
                    wanted.difference_update(held)
        return archives

    def _absent(self, folder: str) -> list[Archive]:
        listed = list_archives(self._mirror, folder)
        return [archive for archive, files in listed if not self._has(folder, files)]

    def _has(self, folder: str, files: list[str]) -> bool:
        return all(os.path.exists(f"{self._tree}/{folder}/{file}") for file in files)

    def _announce(self, what: str, archives: Iterable[Archive]) -> None:
        listed = list(archives)
        size = f"{_size(listed):,.1f} MB to download, in {count(len(listed), 'archive')}"
        self._tell(f"{what}: {size if listed else 'already here'}.")

    def _install(self, archives: Iterable[Archive], root: Path, result: Fetched) -> None:
        listed = sorted(archives)
        with staging(self._tree) as spool, ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
            try:
                jobs = [pool.submit(self._install_one, a, root, spool) for a in listed]
                for job in as_completed(jobs):
                    job.result()
            except BaseException:
                self._mirror.stopped.set()
                pool.shutdown(cancel_futures=True)
                raise
        result.archives += len(listed)
        result.megabytes = round(result.megabytes + _size(listed), 3)

    def _install_one(self, archive: Archive, root: Path, spool: Path) -> None:
        with tempfile.TemporaryDirectory(dir=spool) as workspace:
            file = Path(workspace, "archive")
            self._mirror.download(archive.remote, file, check_archive)
            unpack(file, Path(workspace, "files"))
            move_files(Path(workspace, "files"), root / archive.folder)


def _files_of(scene: str, root: Path) -> set[str]:
    """Those that it names, there or not, as paths in a tree."""
    paths = AssetPaths([])
    missing = missing_files([read_document(str(root / scene), paths)], paths)
    present = (path for path, status in paths.seen.items() if status)
    return {os.path.relpath(path, root) for path in (*missing, *present)}


def _size(archives: Iterable[Archive]) -> float:
    return round(sum(archive.megabytes for archive in archives), 3)


def _datasets(labels: list[str]) -> str:
    return " and ".join(dict.fromkeys(label.partition("/")[0] for label in labels))
