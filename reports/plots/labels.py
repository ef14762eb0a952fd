"""Places the names of rooms and furniture on a plan so that none covers another."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from navmesh.packed import Floats
from reports.plots.shapes import Piece, PlanShapes
from reports.plots.style import short
from reports.records.coordinates import XY

ROOM_SCALE = 1.55
_KNOB_M2 = 0.02
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_AROUND = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
# In font sizes from the middle of the thing that is named.
_STEPS = np.array([1, 2, 3, 4, 5.5, 7, 9, 11, 14, 18])
_OFFSETS = np.vstack([[0, 0], (_STEPS[:, None, None] * _AROUND).reshape(-1, 2)])


@dataclass(frozen=True)
class Label:
    """`leader` runs from the label's edge to the thing, if the label does not lie on it."""

    text: str
    at: XY
    box: tuple[float, float, float, float]
    is_room: bool
    upright: bool = False
    leader: tuple[XY, XY] | None = None


def place_labels(shapes: PlanShapes, font_m: float, furniture: bool = True) -> list[Label]:
    """`font_m` is the size of furniture's labels, in metres of floor."""
    placer = _Placer(shapes, font_m)
    named = [piece for piece in shapes.pieces if _needs_a_label(piece, shapes.pieces)]
    labels = [
        placer.for_room(short(room.name, 28), shape)
        for room, shape in zip(shapes.manifest.rooms, shapes.rooms, strict=True)
        if shape.area > 0
    ]
    # What opens or holds things chooses first.
    named.sort(key=lambda piece: (not piece.opens, not piece.item.receptacle, piece.shape.area))
    labels += [placer.for_piece(text, piece) for text, piece in _stacked(named) if furniture]
    return [label for label in labels if label is not None]


def _needs_a_label(piece: Piece, pieces: list[Piece]) -> bool:
    """A knob or a filler panel, which neither opens nor holds things, would crowd out what does."""
    if piece.item.kind != "furniture" or piece.is_opening:
        return False
    if piece.opens or piece.item.receptacle or piece.item.movable:
        return True
    is_part = piece.item.type == "Carcass" or piece.item.type_source in ("guess", "unknown")
    is_part |= piece.item.type in ("Cabinet", "CounterTop")
    if piece.shape.area < _KNOB_M2:
        is_part |= sum(other.item.type == piece.item.type for other in pieces) > 2
    return not is_part or not any(
        other is not piece
        and other.item.kind == "furniture"
        and other.shape.intersects(piece.shape)
        for other in pieces
    )


def _stacked(pieces: list[Piece]) -> Iterator[tuple[str, Piece]]:
    """Drawers that lie over one another share a label: Drawer_01-03."""
    stacks: list[tuple[str, Piece, list[str]]] = []
    for piece in pieces:
        stem, _, number = piece.item.id.rpartition("_")
        for other_stem, other, numbers in stacks:
            alike = stem == other_stem and piece.overhead == other.overhead and number.isdecimal()
            if alike and (piece.shape & other.shape).area > 0.7 * (piece.shape | other.shape).area:
                numbers.append(number)
                break
        else:
            stacks.append((stem, piece, [number]))
    for stem, piece, numbers in stacks:
        numbers.sort()
        in_a_row = len(numbers) > 2 and int(numbers[-1]) - int(numbers[0]) == len(numbers) - 1
        ending = f"{numbers[0]}-{numbers[-1]}" if in_a_row else ",".join(numbers)
        yield short(f"{stem}_{ending}".rpartition("/")[2], 26), piece


class _Placer:
    def __init__(self, shapes: PlanShapes, font_m: float) -> None:
        self.font_m, self.frame = font_m, np.array([shapes.bounds])
        self.walls, self.pieces = shapes.walls, shapes.pieces
        rooms = zip(shapes.manifest.rooms, shapes.rooms, strict=True)
        floor = shapely.union_all(shapes.rooms)
        self.elsewhere = {room.name: floor - shape.buffer(0.05) for room, shape in rooms}
        shapely.prepare([self.walls, *self.elsewhere.values()])
        self.taken, self.leaders = np.empty((0, 4)), shapely.MultiLineString()
        self.furniture = shapely.bounds([piece.shape for piece in shapes.pieces]).reshape(-1, 4)
        stances = np.array(list(shapes.stances)).reshape(-1, 3)[:, :2]
        self.arrows = _boxes(stances, np.full(2, font_m * 0.7))
        crosses = np.array([at for _, at in shapes.missed]).reshape(-1, 2)
        self.crosses = _boxes(crosses, np.full(2, font_m * 0.5))

    def for_room(self, name: str, shape: BaseGeometry) -> Label | None:
        half = _half_size(name, self.font_m * ROOM_SCALE) * [1.13, 1]  # Bold is wider.
        middle = np.array(shape.point_on_surface().coords[0])
        west, south, east, north = shape.bounds
        grid = np.meshgrid(np.linspace(west, east, 21), np.linspace(south, north, 21))
        spots = np.vstack([middle, np.stack(grid, axis=-1).reshape(-1, 2)])
        boxes = _boxes(spots, half)
        costs = (
            0.15 * np.hypot(*(spots - middle).T)
            + 3 * _covered(boxes, self.furniture)
            + 3 * _covered(boxes, self.arrows)
            + 5 * ~shapely.contains(shape, shapely.box(*boxes.T))
            + 50 * ~shapely.contains_xy(shape, spots)
        )
        best = self._take(boxes, costs)
        return None if best is None else Label(name, _xy(spots[best]), tuple(boxes[best]), True)

    def for_piece(self, text: str, piece: Piece) -> Label | None:
        shape = self._in_sight(piece)
        middle = shape.centroid if shape.contains(shape.centroid) else shape.point_on_surface()
        half, offsets = _half_size(text, self.font_m), _OFFSETS * self.font_m
        spots = np.tile(np.array(middle.coords[0]) + offsets, (2, 1))
        upright = np.arange(len(spots)) >= len(offsets)
        boxes = _boxes(spots, np.where(upright[:, None], half[::-1], half))
        own = _covered(boxes, np.array([piece.shape.bounds]))
        on_it = shapely.contains_xy(shape, spots)
        costs = (
            0.12 * np.hypot(*(spots - spots[0]).T) / self.font_m
            + 1.2 * (_covered(boxes, self.furniture) - own).clip(0, 1.5)
            + 0.8 * (1 - own)
            + 5 * _covered(boxes, self.arrows).clip(0, 0.6)
            + 12 * _covered(boxes, self.crosses)
            + 1.2 * shapely.intersects(self.walls, shapely.box(*boxes.T))
            + 2.5 * shapely.intersects(self.leaders, shapely.box(*boxes.T))
            + upright * np.where(on_it, 0.3, 0.6)
        )
        # A name on the far side of a wall would seem to belong to the next room.
        lines = shapely.linestrings(np.stack([spots, np.broadcast_to(spots[0], spots.shape)], 1))
        costs += 3 * shapely.intersects(self.elsewhere.get(piece.item.room or ""), lines)
        crossed = shapely.STRtree(shapely.box(*_near(boxes, self.taken).T)).query(
            lines, "intersects"
        )[0]
        costs += 0.9 * np.bincount(crossed, minlength=len(costs)) * ~on_it
        best = self._take(boxes, costs)
        if best is None:
            return None
        leader, box = None, shapely.box(*boxes[best])
        if not on_it[best] and not box.intersects(middle):
            start, end = shapely.get_coordinates(shapely.shortest_line(box, middle))
            leader = _xy(start), _xy(end)
            self.leaders = shapely.MultiLineString([*self.leaders.geoms, leader])
        return Label(text, _xy(spots[best]), tuple(boxes[best]), False, bool(upright[best]), leader)

    def _in_sight(self, piece: Piece) -> BaseGeometry:
        """The largest part that nothing is drawn over, so that it is clear whose name it is."""
        after = next(k for k, other in enumerate(self.pieces) if other is piece) + 1
        over = [other.shape for other in self.pieces[after:] if other.shape.intersects(piece.shape)]
        parts = shapely.get_parts(piece.shape - shapely.union_all(over)) if over else []
        largest = max(parts, key=shapely.area, default=piece.shape)
        return largest if largest.area > 0.2 * piece.shape.area else piece.shape

    def _take(self, boxes: Floats, costs: Floats) -> int | None:
        free = (_covered(boxes, self.taken) == 0) & (_covered(boxes, self.frame) > 0.999)
        if not free.any():
            return None
        best = int(np.where(free, costs, np.inf).argmin())
        self.taken = np.vstack([self.taken, boxes[best]])
        return best


def _half_size(text: str, font_m: float) -> Floats:
    """Close to DejaVu Sans, which is wider than most fonts."""
    ems = sum(0.36 if c in "fijlrtI/. " else 0.96 if c in "mwMW" else 0.64 for c in text)
    return np.array([ems + 0.4, 1.25]) * font_m / 2


def _boxes(centres: Floats, half: Floats) -> Floats:
    return np.hstack([centres - half, centres + half])


def _near(boxes: Floats, others: Floats) -> Floats:
    """Those of `others` that meet the bounds of all the boxes."""
    low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    return others[((others[:, 2:] >= low) & (others[:, :2] <= high)).all(axis=1)]


def _covered(boxes: Floats, others: Floats) -> Floats:
    """The share of each box that the others cover, with overlaps counted twice."""
    others = _near(boxes, others)
    sides = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(
        boxes[:, None, :2], others[:, :2]
    )
    return sides.clip(0).prod(axis=2).sum(axis=1) / (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)


def _xy(point: Floats) -> XY:
    return float(point[0]), float(point[1])
