"""The furniture to choose from: the library's, and then the kit's."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from audit.demo import furniture, kitchen
from audit.demo.assets import Asset, asset_document, xml_text
from audit.furnishing.spots import Size
from audit.library.index import count_joints, library_index
from audit.mjcf.asset_paths import AssetPaths
from audit.stage.importing import read_asset
from audit.things.catalogue import listing
from audit.things.shapes import read_shape
from audit.things.sources import Entry
from navmesh import AuditError
from navmesh.packed import Floats, bounds_of
from reports.files.disk import write_whole

# A library's assets of one type are much of a size, so a few show whether any will fit.
_MOST_FROM_LIBRARY = 2
# Usual, and then for a short wall.
_BAY_WIDTHS_M, _SINK_WIDTHS_M = (0.5, 0.42), (0.8, 0.56)
# What is lower than this was made to be built into something, or to hang on a wall.
_LEAST_HEIGHT_M = {"Sink": 0.7, "Cabinet": 0.4, "Drawer": 0.4}
_NEED_JOINTS = ("Cabinet", "Drawer", "Toaster")
# A raised lid leans back past its hinge.
_BEHIND_LID_M = 0.05


class Model(NamedTuple):
    """An asset that loads. `box` is round its colliders, in its own Y-up frame."""

    entry: Entry
    box: Floats
    is_ours: bool

    @property
    def size(self) -> Size:
        return Size(*(self.box[3:] - self.box[:3]).tolist())


class Unit(NamedTuple):
    """Models over one another, each with the height of its underside. `hung` may go above them."""

    parts: Sequence[tuple[Model, float]]
    hung: tuple[Model, float] | None = None
    off_wall: float = 0.0

    @property
    def size(self) -> Size:
        return Size(
            width=max(model.size.width for model, _ in self.parts),
            height=max(model.size.height + up for model, up in self.parts),
            depth=max(model.size.depth for model, _ in self.parts) + self.off_wall,
        )

    def has(self, kind: str) -> bool:
        return any(model.entry.type == kind for model, _ in self.parts)


class Showroom:
    """`skipped` gathers, by asset id, why the library's assets that were tried would not load.

    The kit's assets are written to `scratch`, so that they are read as the library's are.
    """

    def __init__(self, trees: list[Path], scratch: Path) -> None:
        self.skipped: dict[str, str] = {}
        self._trees, self._scratch = trees, scratch
        self._units: dict[tuple[str, bool], list[Unit]] = {}

    def units(self, kind: str, for_bathroom: bool = False) -> list[Unit]:
        """In the order in which to try them. The last is the kit's smallest."""
        if (kind, for_bathroom) not in self._units:
            models = islice(self._library_models(kind, for_bathroom), _MOST_FROM_LIBRARY)
            theirs = [_alone(model) for model in models]
            self._units[kind, for_bathroom] = theirs + self._kit_units(kind)
        return self._units[kind, for_bathroom]

    def _library_models(self, kind: str, for_bathroom: bool) -> Iterator[Model]:
        index = library_index(self._trees)
        for asset in index.types.keys() - index.files.keys():
            if index.types[asset] == kind:
                self.skipped[asset] = "The library's type table lists it, but its file is missing."
        for entry in listing(self._trees).of_type(kind):
            # THOR's sinks are all wash basins. An Objaverse asset has no joint and no receptacle.
            is_basin = any(part.startswith("BathroomSink") for part in Path(entry.path).parts)
            if entry.source == "objaverse" or (is_basin and not for_bathroom):
                continue
            try:
                model = _load(entry, is_ours=False)
            except AuditError as error:
                self.skipped[entry.asset_id] = str(error)
                continue
            is_rigid = kind in _NEED_JOINTS and count_joints(entry.path) == 0
            if not is_rigid and model.size.height >= _LEAST_HEIGHT_M.get(kind, 0):
                yield model

    def _kit_units(self, kind: str) -> list[Unit]:
        if kind == "Sink":
            return [_alone(self._ours(kitchen.sink(width))) for width in _SINK_WIDTHS_M]
        if kind in ("Cabinet", "Drawer"):
            return [self._bay(width) for width in _BAY_WIDTHS_M]
        build = {"Toaster": kitchen.toaster, "LaundryHamper": furniture.hamper}[kind]
        return [_alone(self._ours(build()))]

    def _bay(self, width: float) -> Unit:
        """A drawer over a cabinet, which gives both for the length of wall that one takes."""
        return Unit(
            parts=[
                (self._ours(kitchen.base_cabinet(width)), 0.0),
                (self._ours(kitchen.drawer(width)), kitchen.DRAWER_AT_M),
                (self._ours(kitchen.worktop(width)), kitchen.WORKTOP_AT_M),
            ],
            hung=(self._ours(kitchen.wall_cabinet(width)), kitchen.WALL_CABINET_AT_M),
        )

    def _ours(self, asset: Asset) -> Model:
        write_whole(file := self._scratch / f"{asset.id}.xml", xml_text(asset_document(asset)))
        return _load(Entry(asset.id, asset.type, "thor", str(file)), is_ours=True)


def _alone(model: Model) -> Unit:
    has_lid = model.entry.type == "LaundryHamper"
    return Unit([(model, 0.0)], off_wall=_BEHIND_LID_M if has_lid else 0.0)


def _load(entry: Entry, is_ours: bool) -> Model:
    shape = read_shape(entry.path, AssetPaths([]))
    read_asset(entry.path)  # This reads its textures too, any of which could stop the house.
    return Model(entry, bounds_of(shape.solids.boxes), is_ours)
